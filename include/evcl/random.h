/* Random numbers from Philox4x32-10. They are not fit for cryptography.
 *
 * A stream is a uint64 array of shape (3,) on the device: a key, a position and a substream. Copy it, save it
 * and free it like any other. Each draw reads it and then advances it. So a replay draws fresh numbers, the
 * same that repeating the calls would.
 *
 * The calls on one stream take effect in the order that they were made, on any queues and in every dependency
 * mode, without listed edges. Draws that should overlap, or that come from several threads, need streams of
 * their own from evcl_random_split().
 *
 * The values are evcl's own, not NumPy's. Those of the functions up to evcl_random_shuffle() never change
 * between releases, devices or schedules; normals only agree within rounding.
 *
 * Block b of a draw is the four words that Philox gives for the key and the 128-bit counter
 * (position + b) % 2^64 + substream * 2^64, each with its low word first. Element i of the result, in C
 * order, takes the 32 bits of word i of the blocks laid end to end, or the 64 bits of words 2i and 2i + 1.
 * The position then moves past every block that the draw has touched. */
#ifndef EVCL_RANDOM_H
#define EVCL_RANDOM_H

#include <evcl/array.h>
#include <evcl/event.h>

/* The stream (seed % 2^64, 0, 0), for an integer scalar or 0-d array. An existing output starts afresh. */
EVCL_API evcl_event evcl_random_seed(evcl_queue *q, evcl_array *out, evcl_array seed,
                                     const evcl_wait_list *wait_for);

/* `count` new streams, in shape (count, 3): evcl_index(out, 0, i) is one. Each is (a, 0, b) for the next two
 * 64-bit values of `stream`, and can be split in turn. */
EVCL_API evcl_event evcl_random_split(evcl_queue *q, evcl_array *out, evcl_array stream, int64_t count,
                                      const evcl_wait_list *wait_for);

/* Floats in [0, 1): the high 8, 11 or 24 of 32 bits for bfloat16, float16 or float32, or the high 53 of 64
 * for float64, as a binary fraction. By default the dtype is that of an existing output, else the default
 * float. A narrower output is refused, since it could round them up to 1. */
EVCL_API evcl_event evcl_random_uniform(evcl_queue *q, evcl_array *out, evcl_array stream, evcl_dtype dtype,
                                        evcl_shape shape, const evcl_wait_list *wait_for);

/* Floats of mean 0 and deviation 1, always finite. From their bits a and b, of which there are n = 32 or 64
 * as above, elements 2j and 2j + 1 are r cos t and r sin t, for r = sqrt(-2 log((a + 1) / 2^n)) and
 * t = 2 pi b / 2^n. That is computed in the dtype, or in float32 for float16. */
EVCL_API evcl_event evcl_random_normal(evcl_queue *q, evcl_array *out, evcl_array stream, evcl_dtype dtype,
                                       evcl_shape shape, const evcl_wait_list *wait_for);

/* Integers from `low` up to `high`, which is included if `endpoint`, each exactly as likely. Both are integer
 * scalars, not variables, and every result must fit the dtype: by default that of an existing output, else
 * int64. It may be bool, and has no bearing on the values. They must fit an existing integer output too.
 *
 * A span of up to 2^32 values takes n = 32 bits w for each element, and a wider one 64. The result is
 * low + w * span / 2^n, rounded down. While w * span % 2^n is below 2^n % span, w is taken again from the
 * same place, with 0x9e3779b97f4a7c15 added to the substream each time. So a span of 2^n gives the bits as
 * they are. */
EVCL_API evcl_event evcl_random_integers(evcl_queue *q, evcl_array *out, evcl_array stream, evcl_dtype dtype,
                                         evcl_shape shape, evcl_array low, evcl_array high, bool endpoint,
                                         const evcl_wait_list *wait_for);

/* 0 to count - 1 in random order, as int64: the stable argsort of `count` 64-bit values. */
EVCL_API evcl_event evcl_random_permutation(evcl_queue *q, evcl_array *out, evcl_array stream, int64_t count,
                                            const evcl_wait_list *wait_for);

typedef struct evcl_random_shuffle_params {
    size_t size;
    evcl_axes axes; /* one axis, by default the first */

    /* Each row along the axis gets its own order, as from NumPy's Generator.permuted: the stable argsort,
     * along that axis, of 64-bit values in x's shape. */
    bool independent;

    uint8_t reserved[3]; /* zero */
} evcl_random_shuffle_params;

/* The slices of x along an axis, in the order of an evcl_random_permutation(). `out` may be x. */
EVCL_API evcl_event evcl_random_shuffle(evcl_queue *q, evcl_array *out, evcl_array stream, evcl_array x,
                                        const evcl_random_shuffle_params *params,
                                        const evcl_wait_list *wait_for);

/* The distributions of NumPy's Generator. Their parameters are real scalars or arrays, which broadcast to the
 * shape; EVCL_SHAPE_0D stands for the shape that they broadcast to. One that is out of range is
 * EVCL_ERROR_ARGUMENT: of the call for a scalar, and of its event for an array or a variable. The dtype of
 * floats is by default that of an existing output, else the default float. They are computed in that, or in
 * float32 for float16.
 *
 * These two are formulas of an evcl_random_uniform() u. The first is -scale * log(1 - u). The second is
 * loc - scale * log(2 - 2u) from u = 1/2 on, and loc + scale * log(1 - 2u) below. evcl_none() is a scale of
 * 1, or a loc of 0. */
EVCL_API evcl_event evcl_random_exponential(evcl_queue *q, evcl_array *out, evcl_array stream,
                                            evcl_dtype dtype, evcl_shape shape, evcl_array scale,
                                            const evcl_wait_list *wait_for);
EVCL_API evcl_event evcl_random_laplace(evcl_queue *q, evcl_array *out, evcl_array stream, evcl_dtype dtype,
                                        evcl_shape shape, evcl_array loc, evcl_array scale,
                                        const evcl_wait_list *wait_for);

/* Normal vectors with that mean, along one more axis than `shape` has. Unless the matrix of covariances is
 * symmetric and positive semidefinite, within the square root of its dtype's epsilon, the event fails. */
EVCL_API evcl_event evcl_random_multivariate_normal(evcl_queue *q, evcl_array *out, evcl_array stream,
                                                    evcl_dtype dtype, evcl_shape shape, evcl_array mean,
                                                    evcl_array covariances, const evcl_wait_list *wait_for);

/* In the rest, element i takes as many 64-bit values as it needs: the two of block i, then those of the same
 * block with 0x9e3779b97f4a7c15 added to the substream, and so on. The position moves by one for each
 * element. Most reject some candidates, so that rounding can, rarely, give an element quite another value on
 * another device.
 *
 * The gamma distribution of shape k >= 0; evcl_none() is a scale of 1. With k = df / 2 and a scale of 2 it is
 * chi-square. */
EVCL_API evcl_event evcl_random_gamma(evcl_queue *q, evcl_array *out, evcl_array stream, evcl_dtype dtype,
                                      evcl_shape shape, evcl_array k, evcl_array scale,
                                      const evcl_wait_list *wait_for);

/* The beta distribution, and Student's t. Their parameters are positive. */
EVCL_API evcl_event evcl_random_beta(evcl_queue *q, evcl_array *out, evcl_array stream, evcl_dtype dtype,
                                     evcl_shape shape, evcl_array a, evcl_array b,
                                     const evcl_wait_list *wait_for);
EVCL_API evcl_event evcl_random_standard_t(evcl_queue *q, evcl_array *out, evcl_array stream,
                                           evcl_dtype dtype, evcl_shape shape, evcl_array df,
                                           const evcl_wait_list *wait_for);

/* Vectors that sum to 1, along one more axis than `shape` has. `alpha` is a vector, of which none is
 * negative. */
EVCL_API evcl_event evcl_random_dirichlet(evcl_queue *q, evcl_array *out, evcl_array stream, evcl_dtype dtype,
                                          evcl_shape shape, evcl_array alpha, const evcl_wait_list *wait_for);

/* Counts, as int64: of events with a mean from 0 to 2^62; of successes in an integer n of trials; and of
 * trials up to the first success. They are computed in the default float, or in float64 if a parameter is. */
EVCL_API evcl_event evcl_random_poisson(evcl_queue *q, evcl_array *out, evcl_array stream, evcl_shape shape,
                                        evcl_array lam, const evcl_wait_list *wait_for);
EVCL_API evcl_event evcl_random_binomial(evcl_queue *q, evcl_array *out, evcl_array stream, evcl_shape shape,
                                         evcl_array n, evcl_array p, const evcl_wait_list *wait_for);
EVCL_API evcl_event evcl_random_geometric(evcl_queue *q, evcl_array *out, evcl_array stream, evcl_shape shape,
                                          evcl_array p, const evcl_wait_list *wait_for);

/* How often each outcome comes up in n trials, along one more axis. `p` is a vector, whose last element
 * counts as what the others leave of 1. */
EVCL_API evcl_event evcl_random_multinomial(evcl_queue *q, evcl_array *out, evcl_array stream,
                                            evcl_shape shape, evcl_array n, evcl_array p,
                                            const evcl_wait_list *wait_for);

/* evcl_random_integers() for bounds that may also be variables or arrays, and by default as int64. Those must
 * fit int64, as must their span, and take bits as above. With evcl_none() for `high`, the range is from 0 to
 * `low`. */
EVCL_API evcl_event evcl_random_integers_between(evcl_queue *q, evcl_array *out, evcl_array stream,
                                                 evcl_dtype dtype, evcl_shape shape, evcl_array low,
                                                 evcl_array high, bool endpoint,
                                                 const evcl_wait_list *wait_for);

typedef struct evcl_random_choice_params {
    size_t size;
    evcl_axes axes;    /* one axis of a, by default the first */
    uint32_t reserved; /* zero */

    /* The probability of each, by default equal. They must sum to 1, within the square root of their dtype's
     * epsilon. Those below 2^-62 count as 0 with replacement. Without it, each pick follows the probabilities
     * of those that are left. */
    evcl_array p;
} evcl_random_choice_params;

/* Slices of `a` along an axis, which the result has `shape` in place of; or for an integer scalar, int64
 * values below that. Without `replace`, none is picked twice, and they come in the order that they were
 * picked. */
EVCL_API evcl_event evcl_random_choice(evcl_queue *q, evcl_array *out, evcl_array stream, evcl_array a,
                                       evcl_shape shape, bool replace,
                                       const evcl_random_choice_params *params,
                                       const evcl_wait_list *wait_for);

#endif
