/* The arithmetic of each reduction, apart from where its elements come from and where its result goes.
 * Builtins and fused expressions both use it. */
#ifndef EVI_REDUCER_H
#define EVI_REDUCER_H

#include "ops/task.h"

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
    /* These take two operands: the elements and their mean, or two factors. */
    EVI_REDUCE_VAR,
    EVI_REDUCE_STD,
    EVI_REDUCE_DOT,
    EVI_REDUCE_VECDOT
} evi_reducer_kind;

typedef struct evi_reducer {
    evi_reducer_kind kind;
    double parameter; /* a norm's order, or a variance's correction */
    evcl_dtype element, result;
} evi_reducer;

/* Sums and products of bools and integers are taken in 64 bits. */
static inline evcl_dtype evi_dtype_of_sums(evcl_dtype dtype)
{
    return evi_dtype_is_inexact(dtype)                  ? dtype
           : evi_dtype_kind(dtype) == EVI_KIND_UNSIGNED ? EVCL_UINT64
                                                        : EVCL_INT64;
}

/* float16 would stall after 2048 terms. */
static inline evcl_dtype evi_accumulator_for(evcl_dtype dtype)
{
    return dtype == EVCL_FLOAT16 ? EVCL_FLOAT32 : dtype;
}

/* Sets the dtypes, and refuses what has no result. `y` is NULL but for a product; `requested` may be 0. */
bool evi_reducer_resolve(evi_reducer *reducer, evi_call *call, const evcl_array *x, const evcl_array *y,
                         evcl_dtype requested, evi_axis_set axes);

/* The first pass of a variance. */
static inline evi_reducer evi_reducer_mean_for(const evi_reducer *variance)
{
    return (evi_reducer){.kind = EVI_REDUCE_MEAN,
                         .element = variance->element,
                         .result = evi_accumulator_for(variance->element)};
}

/* Adds its fields to a task, and returns its result. `x` has the element dtype. */
evi_ref evi_reducer_build(const evi_reducer *reducer, evi_task *task, evi_ref x, evi_ref y);

#endif
