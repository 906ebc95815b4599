/* What the layers share: their dtypes, their pairs of parameters, and the start of their kernels. */
#ifndef EVI_NETWORKS_LAYER_H
#define EVI_NETWORKS_LAYER_H

#include "launch/routine.h"

enum {
    EVI_LONGEST_SIDE = 1 << 30 /* so that kernels can add two coordinates in 32 bits */
};

static inline int64_t evi_blocks_of(int64_t count, int64_t block)
{
    return count / block + (count % block != 0);
}

/* The real float that checked operands promote to. */
bool evi_layer_dtype(evi_call *call, const evcl_array *const *operands, int count, evcl_dtype *dtype);

/* Copies an input unless it has this dtype. What the view repeats is copied once. */
bool evi_layer_convert(evi_call *call, evi_operand *input, evcl_dtype dtype);

/* The array for kernels to write: `out` itself if it has the dtype and overlaps no input, or else a
 * temporary, which evi_layer_deliver() copies to it. */
bool evi_layer_result(evi_call *call, const evi_operand *out, evcl_dtype dtype, const evi_operand *inputs,
                      int count, evi_operand *result);
bool evi_layer_deliver(evi_call *call, const evi_operand *out, const evi_operand *result);

/* Reads one number or two, each at least `least`. Without any, `pair` stays as it is. */
bool evi_layer_pair(evi_call *call, const char *name, const evcl_shape *given, int64_t least,
                    int64_t pair[2]);

/* How many windows of `span` elements fit along a padded axis. It refuses none. */
bool evi_layer_count_windows(evi_call *call, int64_t length, int64_t span, int64_t stride, int64_t padding,
                             int64_t *count);

/* Begins a routine with element_t, stored_t, and number_t for sums. */
void evi_layer_begin(evi_routine *routine, evi_call *call, const char *file, int group_size,
                     evcl_dtype dtype);

/* Passes each stride of an operand under its name. */
void evi_layer_strides(evi_routine *routine, const char *const *names, const evi_operand *operand);

#endif
