/* Discrete Fourier transforms of any length, with the signs, scales, shapes and dtypes of numpy.fft. The
 * forward transform is sum(x[j] * exp(-2 pi i j k / n)). The other axes are batches.
 *
 * float16, float32 and complex64 are transformed in single precision, float64 and complex128 in double, and
 * bool and integers in the context's default float. `out` may be x.
 *
 * The first transform of a shape may make a plan and compile its kernels. The context keeps the latest plans,
 * which any number of queues, threads and recordings may use at once.
 *
 * The transforms need VkFFT when evcl is built, and give EVCL_ERROR_UNSUPPORTED if it was missing. The shifts
 * and the frequencies always work. */
#ifndef EVCL_FFT_H
#define EVCL_FFT_H

#include <evcl/array.h>
#include <evcl/event.h>

/* Which direction is divided by n, the product of the transformed lengths. */
typedef enum evcl_fft_norm {
    EVCL_FFT_BACKWARD = 0, /* the inverse */
    EVCL_FFT_ORTHO,        /* both, by sqrt(n) */
    EVCL_FFT_FORWARD
} evcl_fft_norm;

typedef struct evcl_fft_params {
    size_t size;
    evcl_axes axes; /* one axis, by default the last */
    evcl_fft_norm norm;

    /* The length of the signal. x is cut, or padded with zeros, at its end: to n elements, or for irfft to
     * n / 2 + 1. By default it is the length m of the axis, or for irfft 2 * (m - 1). */
    int64_t n;
} evcl_fft_params;

typedef evcl_fft_params evcl_ifft_params, evcl_rfft_params, evcl_irfft_params;

/* The result is complex, whatever x is. */
EVCL_API evcl_event evcl_fft(evcl_queue *q, evcl_array *out, evcl_array x, const evcl_fft_params *params,
                             const evcl_wait_list *wait_for);
EVCL_API evcl_event evcl_ifft(evcl_queue *q, evcl_array *out, evcl_array x, const evcl_ifft_params *params,
                              const evcl_wait_list *wait_for);

/* The first n / 2 + 1 terms of the transform of x, which must not be complex. */
EVCL_API evcl_event evcl_rfft(evcl_queue *q, evcl_array *out, evcl_array x, const evcl_rfft_params *params,
                              const evcl_wait_list *wait_for);

/* The n real samples whose rfft is x. Pass n to get an odd length back. The imaginary parts of the first
 * term, and of term n / 2 if n is even, do not count. */
EVCL_API evcl_event evcl_irfft(evcl_queue *q, evcl_array *out, evcl_array x, const evcl_irfft_params *params,
                               const evcl_wait_list *wait_for);

typedef evcl_fft_params evcl_hfft_params, evcl_ihfft_params;

/* The n real terms of the transform of a signal with Hermitian symmetry, of which x is the first half.
 * Lengths are as for irfft. */
EVCL_API evcl_event evcl_hfft(evcl_queue *q, evcl_array *out, evcl_array x, const evcl_hfft_params *params,
                              const evcl_wait_list *wait_for);

/* Its inverse. Lengths are as for rfft. */
EVCL_API evcl_event evcl_ihfft(evcl_queue *q, evcl_array *out, evcl_array x, const evcl_ihfft_params *params,
                               const evcl_wait_list *wait_for);

typedef struct evcl_fftn_params {
    size_t size;
    evcl_axes axes; /* each at most once; by default the last s.ndim, or all without s */
    evcl_fft_norm norm;
    evcl_shape s; /* n for each of the axes, in their order; -1 stands for the length of the axis */
} evcl_fftn_params;

typedef evcl_fftn_params evcl_ifftn_params, evcl_rfftn_params, evcl_irfftn_params;

/* The transform along each of the axes. */
EVCL_API evcl_event evcl_fftn(evcl_queue *q, evcl_array *out, evcl_array x, const evcl_fftn_params *params,
                              const evcl_wait_list *wait_for);
EVCL_API evcl_event evcl_ifftn(evcl_queue *q, evcl_array *out, evcl_array x, const evcl_ifftn_params *params,
                               const evcl_wait_list *wait_for);

/* rfft or irfft along the axis that is listed last, and fft or ifft along the others. */
EVCL_API evcl_event evcl_rfftn(evcl_queue *q, evcl_array *out, evcl_array x, const evcl_rfftn_params *params,
                               const evcl_wait_list *wait_for);
EVCL_API evcl_event evcl_irfftn(evcl_queue *q, evcl_array *out, evcl_array x,
                                const evcl_irfftn_params *params, const evcl_wait_list *wait_for);

typedef struct evcl_fftshift_params {
    size_t size;
    evcl_axes axes;    /* by default all */
    uint32_t reserved; /* zero */
} evcl_fftshift_params;

typedef evcl_fftshift_params evcl_ifftshift_params;

/* Rolls frequency 0 from the start of each axis to position n / 2, and back. x may have any dtype. */
EVCL_API evcl_event evcl_fftshift(evcl_queue *q, evcl_array *out, evcl_array x,
                                  const evcl_fftshift_params *params, const evcl_wait_list *wait_for);
EVCL_API evcl_event evcl_ifftshift(evcl_queue *q, evcl_array *out, evcl_array x,
                                   const evcl_ifftshift_params *params, const evcl_wait_list *wait_for);

/* The frequency of each term of the fft, or of the rfft, of n samples that lie d apart: 0, 1, ..., -2, -1 or
 * 0, 1, ..., n / 2, each over n * d. `dtype` is a real float; by default that of an existing `out`, else the
 * context's default float. */
EVCL_API evcl_event evcl_fftfreq(evcl_queue *q, evcl_array *out, evcl_dtype dtype, int64_t n, double d,
                                 const evcl_wait_list *wait_for);
EVCL_API evcl_event evcl_rfftfreq(evcl_queue *q, evcl_array *out, evcl_dtype dtype, int64_t n, double d,
                                  const evcl_wait_list *wait_for);

#endif
