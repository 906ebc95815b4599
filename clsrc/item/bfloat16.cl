/* bfloat16 in memory, also for users' snippets. */

/* A structure, so that code which takes it for a number does not compile. */
typedef struct {
    ushort bits;
} evcl_bfloat16_t;

INLINE float evcl_load_bfloat16(size_t i, global const evcl_bfloat16_t *array)
{
    return as_float((uint)array[i].bits << 16);
}

INLINE void evcl_store_bfloat16(float value, size_t i, global evcl_bfloat16_t *array)
{
    array[i].bits = (ushort)(NEAREST_BFLOAT(value, as_uint(value)) >> 16);
}
