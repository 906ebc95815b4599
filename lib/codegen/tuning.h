/* The numbers that fit the schedules to each family of devices. None of them affects whether a kernel is
 * right. */
#ifndef EVI_TUNING_H
#define EVI_TUNING_H

#include "codegen/target.h"

typedef struct evi_tuning {
    int vector_bytes;    /* of the widest operand in memory */
    int groups_per_unit; /* work-groups to aim for on each compute unit, to even out their load */
    int short_sum;       /* reductions up to this long put their lanes across outputs instead */

    int scan_groups_per_unit;
    int sort_groups_per_unit;
    int window_bytes; /* of an array, that a scatter serves at a time */

    /* Maps in tiles. */
    int short_row;       /* rows with fewer elements are joined into longer runs */
    int widest_table;    /* the most columns of a tile whose places come from a table */
    int tile_bytes;      /* for the copies of all its operands together */
    int tile_side_bytes; /* of a transposing tile: what a CPU reads at a stretch, and a GPU writes */

    /* Only for the CPU schedule. */
    int totals_bytes;  /* of the running results of a column reduction or scan */
    int largest_cache; /* a larger last level is shared with too many cores to count on */

    /* Of the block of a product that a CPU's work-item keeps on its stack, with a share of y. */
    int product_block_rows, product_row_bytes, product_depth;

    /* Only for the GPU schedule. */
    int reduction_strip;    /* neighbouring vectors of a column reduction */
    int mixed_strip;        /* the same if its operands lie in different orders, */
    int mixed_rows;         /* and the neighbouring rows of such a row reduction */
    int shifted_row;        /* a map's rows of at least this many vectors are shifted into alignment */
    int scan_strip;         /* neighbouring columns that a group scans together */
    int product_sums_bytes; /* that a work-item of a portable product keeps in registers */
    int product_tile_area;  /* the most results of a work-group's tile */
} evi_tuning;

/* The GPU schedule on a CPU gets NVIDIA's, so that tests reach it. */
const evi_tuning *evi_builtin_tuning(const evi_target *target);

const evi_tuning *evi_tuning_of(const evi_target *target);

/* Whether a CPU should write an output of this size past its caches. */
bool evi_tuning_bypasses_caches(const evi_target *target, int64_t bytes);

#endif
