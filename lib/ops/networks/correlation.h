/* The sum that a convolution and both of its gradients come down to:
 *
 *     out[g, n, m, y, x] = sum over c, i, j of filter[g, m, c, i, j] * in[g, n, c, Y, X]
 *
 * where Y = start[0] + y * step[0] + i * dilation[0], X likewise, and `in` is zero outside its shape. */
#ifndef EVI_NETWORKS_CORRELATION_H
#define EVI_NETWORKS_CORRELATION_H

#include "ops/networks/layer.h"

/* The arrays have one dtype and have elements, and `out` is apart from the others. */
typedef struct evi_correlation {
    evi_operand in, filter, out;
    int64_t start[2], step[2], dilation[2];
    bool taps_innermost; /* the filter is as large as an image, so the sum follows its rows and not the
                            channels */
} evi_correlation;

bool evi_correlation_launch(evi_call *call, evi_correlation c);

/* The axes of `in` and `out`. */
enum {
    EVI_GROUPS,
    EVI_IMAGES,
    EVI_CHANNELS,
    EVI_HEIGHT,
    EVI_WIDTH
};

/* Those of the filter, once they are in the order of the sum. */
enum {
    EVI_FILTERS = 1,
    EVI_OUTER,
    EVI_MIDDLE,
    EVI_INNER
};

/* A kernel that sees the sum as a product of the filters by the columns (n, y, x). */
typedef struct evi_correlation_form {
    const char *file;
    int group_size, tile_rows, tile_columns;
    int wanted_tiles; /* for each compute unit; with fewer, sums are split into parts */
    int64_t steps;    /* the length of the sum, in what the kernel counts its parts by */
    int run;          /* terms in a run of a tile in local memory */
    bool on_units;
    void (*define)(evi_routine *routine, const evi_correlation *c, const struct evi_correlation_form *form);
} evi_correlation_form;

/* Also copies the inputs that the form would read badly. */
bool evi_correlation_choose(evi_call *call, evi_correlation *c, evi_correlation_form *form);

static inline int64_t evi_correlation_columns(const evi_correlation *c)
{
    const int64_t *shape = c->out.view.shape;
    return shape[EVI_IMAGES] * shape[EVI_HEIGHT] * shape[EVI_WIDTH];
}

static inline int64_t evi_correlation_terms(const evi_correlation *c)
{
    const int64_t *shape = c->filter.view.shape;
    return shape[EVI_OUTER] * shape[EVI_MIDDLE] * shape[EVI_INNER];
}

static inline int64_t evi_correlation_tiles(const evi_correlation *c, const evi_correlation_form *form)
{
    const int64_t *shape = c->filter.view.shape;
    return shape[EVI_GROUPS] * evi_blocks_of(shape[EVI_FILTERS], form->tile_rows) *
           evi_blocks_of(evi_correlation_columns(c), form->tile_columns);
}

#endif
