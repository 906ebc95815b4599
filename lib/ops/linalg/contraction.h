/* Sums of products of arrays whose axes have labels, as in Einstein's notation. */
#ifndef EVI_LINALG_CONTRACTION_H
#define EVI_LINALG_CONTRACTION_H

#include "ops/operation.h"

enum {
    EVI_MAX_LABELS = 64,
    EVI_MAX_FACTORS = 64
};

/* Bit i stands for label i. */
typedef uint64_t evi_label_set;

typedef struct evi_labels {
    int count;
    uint8_t of_axis[EVCL_MAX_DIMS];
} evi_labels;

/* `array` is from evi_input(). An axis of length 1 broadcasts, and a repeated label takes a diagonal. */
typedef struct evi_factor {
    evcl_array array;
    evi_labels labels;
} evi_factor;

typedef struct evi_contraction {
    int count;
    const evi_factor *factors;
    evi_labels result;            /* each of them once, and each in some factor; all others are summed over */
    evcl_dtype dtype;             /* as in evcl_matmul_params */
    char letters[EVI_MAX_LABELS]; /* for messages; 0 for a label of the leading axes, which broadcast */
} evi_contraction;

/* Gives the call its output. */
bool evi_contract(evi_call *call, const evi_contraction *contraction);

/* Factor `into` becomes the product of itself and factor `from`, with only the labels in `kept`. */
typedef struct evi_pairing {
    int into, from;
    evi_label_set kept;
} evi_pairing;

/* Finds count - 1 steps with few multiplications, which leave the result in factor 0. Each factor's labels
 * must all be in another or in the result. */
void evi_order_contraction(const evi_label_set *factors, int count, evi_label_set result,
                           const int64_t *lengths, evi_pairing *steps);

#endif
