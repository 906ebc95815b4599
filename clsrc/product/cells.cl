/* Plain arithmetic on the cells of matrix units, for their models and their probe. */

INLINE total_t value_of(cell_t cell)
{
#if CELL_BYTES == 1
    return as_char(cell);
#elif BFLOAT_CELLS
    return as_float((uint)cell << 16);
#elif CELL_BYTES == 2
    return vload_half(0, (const half *)&cell);
#elif CELL_BYTES == 4
    return as_float(as_uint(cell) & 0xffffe000); /* TF32 */
#else
    return cell;
#endif
}

/* `value` must fit exactly. */
INLINE cell_t cell_of(total_t value)
{
#if BFLOAT_CELLS
    return as_uint(value) >> 16;
#elif CELL_BYTES == 2
    ushort cell;
    vstore_half(value, 0, (half *)&cell);
    return cell;
#else
    return value;
#endif
}

INLINE total_t product_of(total_t x, total_t y)
{
#if COMPLEX_SUMS
    return (total_t)(x.x * y.x - x.y * y.y, x.x * y.y + x.y * y.x);
#else
    return x * y;
#endif
}
