/* What NVIDIA's forms share: the names of their types, and copies into local memory that pass by the registers. */

#if CELL_BYTES == 1
#define PTX_DEPTH "k32"
#define PTX_SUM ".s32"
#define PTX_TYPES ".s32.s8.s8"
#define PTX_REGISTER(sum) "+r"(sum)
#else
#define PTX_SUM ".f32"
#define PTX_REGISTER(sum) "+f"(sum)
#if CELL_BYTES == 4
#define PTX_DEPTH "k8"
#define PTX_TYPES ".f32.tf32.tf32"
#elif BFLOAT_CELLS
#define PTX_DEPTH "k16"
#define PTX_TYPES ".f32.bf16.bf16"
#else
#define PTX_DEPTH "k16"
#define PTX_TYPES ".f32.f16.f16"
#endif
#endif

/* Fills `size` bytes with `bytes` from memory, and then zeros. Both addresses are multiples of the size. */
#if MODEL
#define COPY_ASYNC(cache, size, to, from, bytes) \
    for (int byte = 0; byte < (size); byte++)    \
    (to)[byte] = byte < (bytes) ? ((global const uchar *)((size_t)(from) / (size) * (size)))[byte] : 0
#define COMMIT_COPIES()
#define AWAIT_COPIES(pending)
#else
#define COPY_ASYNC(cache, size, to, from, bytes)                           \
    asm volatile("cp.async." cache ".shared.global [%0], [%1], %2, %3;"    \
                 : : "r"(ADDRESS_OF(to)), "l"(from), "n"(size), "r"(bytes) : "memory")
#define COMMIT_COPIES() asm volatile("cp.async.commit_group;" : : : "memory")
#define AWAIT_COPIES(pending) asm volatile("cp.async.wait_group %0;" : : "n"(pending) : "memory")
#endif
