/* Intel's cl_intel_subgroup_matrix_multiply_accumulate, on sub-groups of 8 or 16. A lane has a column of y and of the
 * sums, and its share of 32 bytes of terms from each row of x. */

#define UNIT_ROWS 8
#define UNIT_COLUMNS TEAM_LANES
#define UNIT_DEPTH (32 / CELL_BYTES)
#define UNIT_SUMS 8
#define unit_row(lane, i) (i)
#define unit_column(lane, i) (lane)

#if TEAM_LANES == 8
typedef int share_t;
typedef int8 x_fragment_t;
#else
typedef short share_t;
typedef short8 x_fragment_t;
#endif
typedef int8 y_fragment_t;
MAY_ALIAS(share_t);

INLINE x_fragment_t load_x_fragment(local const uchar *tile, uint row, uint term, uint lane)
{
#define SHARE(i) LOCAL_AS(share_t, tile + X_OFFSET(row + i, term + lane * (UNIT_DEPTH / TEAM_LANES)))
    return (x_fragment_t)(SHARE(0), SHARE(1), SHARE(2), SHARE(3), SHARE(4), SHARE(5), SHARE(6), SHARE(7));
}

INLINE y_fragment_t load_y_fragment(local const uchar *tile, uint column, uint term, uint lane)
{
    return as_int8((uint8)(LOCAL_AS(uint4, tile + Y_OFFSET(column + lane, term)),
                           LOCAL_AS(uint4, tile + Y_OFFSET(column + lane, term + UNIT_DEPTH / 2))));
}

#if !MODEL
#undef KERNEL
#define KERNEL ROOMY __attribute__((intel_reqd_sub_group_size(TEAM_LANES), reqd_work_group_size(GROUP, 1, 1))) kernel

INLINE void multiply_unit(total_t *sums, x_fragment_t x, y_fragment_t y)
{
#if CELL_BYTES == 1
    vstore8(intel_sub_group_i8_i8_matrix_mad_k32(x, y, vload8(0, sums)), 0, sums);
#elif BFLOAT_CELLS
    vstore8(intel_sub_group_bf16_bf16_matrix_mad_k16(x, y, vload8(0, sums)), 0, sums);
#else
    vstore8(intel_sub_group_f16_f16_matrix_mad_k16(x, y, vload8(0, sums)), 0, sums);
#endif
}
#endif
