/* Attention, between its checks and its kernels. */
#ifndef EVI_NETWORKS_ATTENTION_H
#define EVI_NETWORKS_ATTENTION_H

#include "ops/networks/layer.h"

enum {
    EVI_QUERY,
    EVI_KEY,
    EVI_VALUE,
    EVI_ATTENDED,
    EVI_ATTENTION_ARRAYS,
    EVI_HEAD_AXES = 3,
    EVI_ROWS = EVI_HEAD_AXES,
    EVI_COLUMNS
};

/* The arrays have one dtype and the same EVI_HEAD_AXES leading axes. There are keys, and the result has
 * elements and is apart from the inputs. */
typedef struct evi_attention {
    evi_operand arrays[EVI_ATTENTION_ARRAYS];
    double scale;
    bool causal;
} evi_attention;

bool evi_attention_launch(evi_call *call, evi_attention *attention);

/* For the pass that finds attention in a program; see evi_attender. */
bool evi_attend(evi_call *call, const evcl_array *arrays, evcl_dtype dtype, double scale);

/* For the forms. */

static inline int64_t evi_attention_length(const evi_attention *attention, int array, int axis)
{
    return attention->arrays[array].view.shape[axis];
}

static inline evcl_dtype evi_attention_dtype(const evi_attention *attention)
{
    return attention->arrays[EVI_ATTENDED].view.dtype;
}

/* The scale in the dtype of the sums. */
int64_t evi_attention_scale_bits(const evi_attention *attention);

/* How many work-groups it takes if each has a block of the result. */
int64_t evi_attention_groups(const evi_attention *attention, int64_t block_queries, int64_t block_columns);

/* Passes the arguments that all forms take, and launches those work-groups. */
bool evi_attention_add_kernel(evi_routine *routine, const evi_attention *attention, int64_t block_queries,
                              int span);

/* NVIDIA's matrix units. */
bool evi_attention_suits_units(evi_call *call, const evi_attention *attention);
bool evi_attention_launch_on_units(evi_call *call, const evi_attention *attention);

#endif
