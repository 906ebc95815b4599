/* How work-groups share small matrices, as in clsrc/dense/team.cl, and long columns, as in
 * clsrc/dense/columns.cl. */
#ifndef EVI_DENSE_TEAMS_H
#define EVI_DENSE_TEAMS_H

#include "ops/dense/stacks.h"

enum {
    /* The columns that a blocked factorisation takes in one step. Their square always fits a tile. */
    EVI_PANEL = 32,

    EVI_REGISTER_GROUP = 64,
    EVI_GPU_RUN = 4 /* the elements of a long column that a work-item takes at once */
};

/* What one unit of work keeps in fast memory. */
typedef struct evi_tile {
    evcl_dtype dtype;
    int64_t rows, columns;
    int64_t members; /* that it can keep busy */
    bool iterates;   /* so long that a CPU's widest vectors pay, though the tile then outgrows its cache */
} evi_tile;

bool evi_tile_fits(const evi_call *call, const evi_tile *tile);

/* Begins a kernel over tiles that fit, and gives its number of work-groups. */
int64_t evi_tiles_begin(evi_routine *routine, evi_call *call, const char *file, const evi_tile *tile,
                        int64_t units);

/* Whether the device suits the kernels of clsrc/dense/registers.cl, whose matrices are at most a panel wide.
 */
bool evi_has_registers(const evi_call *call);

/* The least team for such a matrix. */
int evi_register_team(int64_t order);

typedef struct evi_register_tile {
    evcl_dtype dtype;
    int64_t order;
    int team; /* a power of two, from the least up to EVI_REGISTER_GROUP */
} evi_register_tile;

/* Begins such a kernel, with a team for each of a matrix's strips, and gives its number of work-groups. */
int64_t evi_registers_begin(evi_routine *routine, evi_call *call, const char *file,
                            const evi_register_tile *tile, int64_t matrices, int64_t strips);

/* Begins a kernel over columns. `lone` if it has so few work-groups that each should fill a compute unit. */
void evi_columns_begin(evi_routine *routine, evi_call *call, const char *file, evcl_dtype dtype, bool lone);

/* How many of a panel's columns one work-group can keep in its cache. */
int64_t evi_cached_columns(const evi_call *call, const evi_operand *panel);

/* The columns of a block, after which a factorisation updates the rest of its matrix by one product. */
int64_t evi_block_columns(const evi_call *call);

/* The first part of a recursion over `length`: a multiple of the panel. */
static inline int64_t evi_first_half(int64_t length, int64_t panel)
{
    return evi_divide_up(length, 2 * panel) * panel;
}

#endif
