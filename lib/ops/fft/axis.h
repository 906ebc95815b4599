/* Transforms along one axis. Their operands are dense, not empty, and of one precision. */
#ifndef EVI_FFT_AXIS_H
#define EVI_FFT_AXIS_H

#include "ops/fft/plan.h"

typedef struct evi_fft_direction {
    bool inverse;
    bool normalised; /* only for an inverse: it divides by the length */
} evi_fft_direction;

/* The operands are the same elements, or do not overlap. */
bool evi_fft_complex(evi_call *call, const evi_operand *target, const evi_operand *source, int axis,
                     evi_fft_direction direction);

/* Between a real signal and half its spectrum, which do not overlap. */
bool evi_fft_real(evi_call *call, const evi_operand *target, const evi_operand *source, int axis,
                  evi_fft_direction direction);

/* Whether evi_fft_in_lines() takes this length on the call's device; and whether it takes a real signal of
 * it. */
bool evi_fft_suits_lines(const evi_call *call, int64_t length);
bool evi_fft_is_one_line(int64_t length);

/* A CPU's own transform, of at least two points. */
bool evi_fft_in_lines(evi_call *call, const evi_operand *target, const evi_operand *source,
                      const evi_fft_form *form);

/* A complex transform without VkFFT, for what that cannot do. Any device can run it, at any length. */
bool evi_fft_in_passes(evi_call *call, const evi_operand *target, const evi_operand *source,
                       const evi_fft_form *form);

/* Copies `source` to the start of each axis of `target`, which may be longer, and fills the rest with zeros.
 * They may be any views. */
bool evi_fft_copy_padded(evi_call *call, const evi_operand *target, const evi_operand *source);

/* target = source * factor, for any views. */
bool evi_fft_copy_scaled(evi_call *call, const evi_operand *target, const evi_operand *source, double factor);

#endif
