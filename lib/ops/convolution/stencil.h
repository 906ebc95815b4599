/* The kernels behind convolutions. Their operands share one of six dtypes: uint32, uint64, and the floats and
 * complex numbers of 32 and 64 bits. */
#ifndef EVI_STENCIL_H
#define EVI_STENCIL_H

#include "ops/convolution/convolution.h"

enum {
    EVI_STENCIL_AXES = 4
};

/* out[i] = sum over j of weights[j] * x[i + j - lead]. All three have EVI_STENCIL_AXES axes and are not
 * empty, and `out` overlaps neither of the others. */
typedef struct evi_stencil {
    evi_operand out, x, weights;
    int64_t lead[EVI_STENCIL_AXES];
    evcl_border border;
    bool conjugate; /* the weights */
} evi_stencil;

bool evi_stencil_launch(evi_call *call, const evi_stencil *stencil);

/* One axis of the dense `extended` has `before` elements of border, `length` others, and more border. Adds
 * the border onto the elements that it stands for. */
bool evi_gather_border(evi_call *call, const evi_operand *extended, int axis, int64_t before, int64_t length,
                       evcl_border border);

#endif
