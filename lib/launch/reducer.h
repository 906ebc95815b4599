/* The arithmetic of each reduction, apart from where its elements come from and where its result goes.
 * Builtins and fused expressions both use it. */
#ifndef EVI_REDUCER_H
#define EVI_REDUCER_H

#include "launch/fold.h"

typedef enum evi_reducer_kind {
    EVI_REDUCE_SUM,
    EVI_REDUCE_PROD,
    EVI_REDUCE_MIN,
    EVI_REDUCE_MAX,
    EVI_REDUCE_ARGMIN,
    EVI_REDUCE_ARGMAX,
    EVI_REDUCE_ANY,
    EVI_REDUCE_ALL,
    EVI_REDUCE_COUNT_NONZERO,
    EVI_REDUCE_MEAN,
    EVI_REDUCE_NORM,
    EVI_REDUCE_HALF_OFFSET, /* a variance's first pass, of the elements and the first of them */
    EVI_REDUCE_VAR,         /* of those two, and the first pass's result */
    EVI_REDUCE_STD,
    EVI_REDUCE_DOT, /* of two factors */
    EVI_REDUCE_VECDOT
} evi_reducer_kind;

typedef struct evi_reducer {
    evi_reducer_kind kind;
    double parameter; /* a norm's order, or a variance's correction */
    evcl_dtype element, result;
    bool in_doubles; /* squares of narrower floats are summed so, which needs no scaling and no first pass */
} evi_reducer;

/* Sums and products of bools and integers are taken in 64 bits. */
static inline evcl_dtype evi_dtype_of_sums(evcl_dtype dtype)
{
    return evi_dtype_is_inexact(dtype)                  ? dtype
           : evi_dtype_kind(dtype) == EVI_KIND_UNSIGNED ? EVCL_UINT64
                                                        : EVCL_INT64;
}

/* Sets the dtypes, and refuses what has no result. `y` is NULL but for a product; `requested` may be 0. */
bool evi_reducer_resolve(evi_reducer *reducer, evi_call *call, const evcl_array *x, const evcl_array *y,
                         evcl_dtype requested, evi_axis_set axes);

static inline bool evi_reducer_is_spread(const evi_reducer *reducer)
{
    return reducer->kind == EVI_REDUCE_VAR || reducer->kind == EVI_REDUCE_STD;
}

static inline evi_reducer evi_reducer_first_pass(const evi_reducer *variance)
{
    return (evi_reducer){.kind = EVI_REDUCE_HALF_OFFSET,
                         .element = variance->element,
                         .result = evi_dtype_widened(variance->element)};
}

/* The first of the elements that go into each result; a scalar if there are none. */
evcl_array evi_first_elements(const evcl_array *x, evi_axis_set axes);

/* Upper bounds on what it adds to a task. */
typedef struct evi_reducer_cost {
    int fields, scalar_words, nodes, callees;
} evi_reducer_cost;

evi_reducer_cost evi_reducer_cost_of(const evi_reducer *reducer);

/* Adds its fields to a task, and returns its result. The first operand has the element dtype. */
evi_ref evi_reducer_build(const evi_reducer *reducer, evi_task *task, const evi_ref *operands, int count);

#endif
