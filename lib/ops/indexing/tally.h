/* Counting elements into bins, for evcl_bincount() and evcl_histogram(). */
#ifndef EVI_TALLY_H
#define EVI_TALLY_H

#include "runtime/submit/call.h"

typedef struct evi_tally {
    evi_operand x, weights; /* rows of one length; the weights are zeroed if there are none */
    const evi_operand *
        edges; /* dense, in the dtype to compare in, which is not float16; or NULL if each value is its bin */
} evi_tally;

/* `weights` may be zeroed. */
bool evi_tally_take(evi_tally *tally, evi_call *call, const evcl_array *x, const evcl_array *weights);

/* The float that weights are summed in. */
evcl_dtype evi_tally_float(const evi_call *call, const evi_tally *tally);

/* Gives each element of the vector `out` its bin's sum, rounded to `dtype`. It may overlap the inputs. */
bool evi_tally_into(evi_call *call, const evi_operand *out, evcl_dtype dtype, const evi_tally *tally);

#endif
