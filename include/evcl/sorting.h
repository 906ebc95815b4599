/* Sorting, searching in sorted arrays, and what follows from runs of equal keys.
 *
 * Every dtype has NumPy's order: false before true, -0.0 equal to 0.0, complex numbers by real part and then
 * by imaginary part, and NaN after all numbers, whichever the direction. Sorts are stable in both directions,
 * and move elements bit for bit.
 *
 * Besides its outputs a sort needs at most one more copy of its keys and values, plus 10%; for evcl_argsort()
 * the values are the indices. An existing output with gaps, or of another dtype, can cost a further copy. */
#ifndef EVCL_SORTING_H
#define EVCL_SORTING_H

#include <evcl/reduction.h>

typedef struct evcl_sort_params {
    size_t size;
    evcl_axes axes;      /* one axis, such as EVCL_AXES(0); by default the last */
    bool descending;     /* equal elements still keep their order */
    uint8_t reserved[3]; /* zero */
} evcl_sort_params;

typedef evcl_sort_params evcl_argsort_params, evcl_sort_by_key_params;

/* x needs at least one axis. With x itself as `out` it is sorted in place. */
EVCL_API evcl_event evcl_sort(evcl_queue *q, evcl_array *out, evcl_array x, const evcl_sort_params *params,
                              const evcl_wait_list *wait_for);

/* The int64 positions along the axis that put x in order. */
EVCL_API evcl_event evcl_argsort(evcl_queue *q, evcl_array *out, evcl_array x,
                                 const evcl_argsort_params *params, const evcl_wait_list *wait_for);

/* Sorts the keys, and moves each value with its key. The values have any dtype, and broadcast to the shape of
 * the keys. The outputs must not overlap each other. */
EVCL_API evcl_event evcl_sort_by_key(evcl_queue *q, evcl_array *sorted_keys, evcl_array *sorted_values,
                                     evcl_array keys, evcl_array values,
                                     const evcl_sort_by_key_params *params, const evcl_wait_list *wait_for);

typedef struct evcl_top_k_params {
    size_t size;
    evcl_axes axes;      /* one axis; by default the last */
    bool smallest;       /* in place of the largest */
    uint8_t reserved[3]; /* zero */
} evcl_top_k_params;

/* The first k elements of a descending sort, or of an ascending one for the smallest, and their int64
 * positions. So the best comes first, ties go to the lower position, and NaN is only taken when the numbers
 * run out. k is from 0 to the length of the axis. One of the outputs may be NULL. */
EVCL_API evcl_event evcl_top_k(evcl_queue *q, evcl_array *values, evcl_array *indices, evcl_array x,
                               int64_t k, const evcl_top_k_params *params, const evcl_wait_list *wait_for);

typedef enum evcl_side {
    EVCL_SIDE_LEFT = 0, /* before equal elements */
    EVCL_SIDE_RIGHT     /* after them */
} evcl_side;

typedef struct evcl_searchsorted_params {
    size_t size;
    evcl_side side;
    uint32_t reserved; /* zero */

    /* Integers of the vector's shape that put it in order, as from evcl_argsort(). They are indices as in
     * evcl_take(), so one that is out of range fails the event. */
    evcl_array sorter;
} evcl_searchsorted_params;

/* For each of the values, the int64 place in an ascending vector where it could be inserted. They are
 * compared in their promoted dtype, to which a weak scalar counts as int64 or as the default float, as in
 * NumPy. If the vector is not in order, the places mean nothing but still lie between 0 and its length. */
EVCL_API evcl_event evcl_searchsorted(evcl_queue *q, evcl_array *out, evcl_array sorted, evcl_array values,
                                      const evcl_searchsorted_params *params, const evcl_wait_list *wait_for);

/* The length of the remaining results depends on the data, so each has two forms, as in <evcl/selection.h>:
 *  - The plain one WAITS for its wait list and its inputs, to learn that length, and cannot be recorded.
 *  - The one that ends in _bounded never waits. Its results have a fixed capacity, and the 0-d int64 `count`,
 *    which may be NULL, gets their true length, even if that is more. Results beyond the capacity are
 *    dropped. Places beyond the count keep their values, and are zero in a new array.
 *
 * Outputs must not overlap each other. */

typedef struct evcl_unique_params {
    size_t size;

    /* For bounded results; by default the length of an existing output, or else the size of x, which is
     * always enough. The plain forms refuse one. */
    int64_t capacity;

    bool equal_nan;      /* all NaNs count as one value, as in numpy.unique(); by default each is its own */
    uint8_t reserved[7]; /* zero */
} evcl_unique_params;

typedef evcl_unique_params evcl_unique_values_params, evcl_unique_values_bounded_params,
    evcl_unique_counts_params, evcl_unique_counts_bounded_params, evcl_unique_inverse_params,
    evcl_unique_inverse_bounded_params, evcl_unique_all_params, evcl_unique_all_bounded_params;

/* A vector of the distinct elements of x, which has any shape, in ascending order. Each has the bits of its
 * first occurrence in C order. */
EVCL_API evcl_event evcl_unique_values(evcl_queue *q, evcl_array *values, evcl_array x,
                                       const evcl_unique_values_params *params,
                                       const evcl_wait_list *wait_for);
EVCL_API evcl_event evcl_unique_values_bounded(evcl_queue *q, evcl_array *values, evcl_array *count,
                                               evcl_array x, const evcl_unique_values_bounded_params *params,
                                               const evcl_wait_list *wait_for);

/* With how often each occurs, as int64. */
EVCL_API evcl_event evcl_unique_counts(evcl_queue *q, evcl_array *values, evcl_array *counts, evcl_array x,
                                       const evcl_unique_counts_params *params,
                                       const evcl_wait_list *wait_for);
EVCL_API evcl_event evcl_unique_counts_bounded(evcl_queue *q, evcl_array *values, evcl_array *counts,
                                               evcl_array *count, evcl_array x,
                                               const evcl_unique_counts_bounded_params *params,
                                               const evcl_wait_list *wait_for);

/* With each element's int64 place among the values, in the shape of x. All of these are written, whatever the
 * capacity. */
EVCL_API evcl_event evcl_unique_inverse(evcl_queue *q, evcl_array *values, evcl_array *inverse_indices,
                                        evcl_array x, const evcl_unique_inverse_params *params,
                                        const evcl_wait_list *wait_for);
EVCL_API evcl_event evcl_unique_inverse_bounded(evcl_queue *q, evcl_array *values,
                                                evcl_array *inverse_indices, evcl_array *count, evcl_array x,
                                                const evcl_unique_inverse_bounded_params *params,
                                                const evcl_wait_list *wait_for);

/* With both, and with the int64 position in C order of each value's first occurrence. */
EVCL_API evcl_event evcl_unique_all(evcl_queue *q, evcl_array *values, evcl_array *indices,
                                    evcl_array *inverse_indices, evcl_array *counts, evcl_array x,
                                    const evcl_unique_all_params *params, const evcl_wait_list *wait_for);
EVCL_API evcl_event evcl_unique_all_bounded(evcl_queue *q, evcl_array *values, evcl_array *indices,
                                            evcl_array *inverse_indices, evcl_array *counts,
                                            evcl_array *count, evcl_array x,
                                            const evcl_unique_all_bounded_params *params,
                                            const evcl_wait_list *wait_for);

typedef struct evcl_reduce_by_key_params {
    size_t size;
    int64_t capacity;         /* as in evcl_unique_params */
    evcl_reduce_op reduction; /* any but the mean */

    /* That values are converted to and accumulated in; by default the one that evcl_sum(), evcl_prod(),
     * evcl_min() or evcl_max() would give. */
    evcl_dtype dtype;

    bool equal_nan;      /* NaN keys that follow each other form one run; by default each is its own */
    uint8_t reserved[7]; /* zero */
} evcl_reduce_by_key_params;

typedef evcl_reduce_by_key_params evcl_reduce_by_key_bounded_params;

/* For each run of equal neighbours in a vector of keys, its first key and the reduction of its values. Sort
 * by key first to gather all equal keys into one run. The values have one element for each key along their
 * first axis, and keep any other axes; a 0-d one stands for all, so the sum of evcl_int(1) gives the runs'
 * lengths. */
EVCL_API evcl_event evcl_reduce_by_key(evcl_queue *q, evcl_array *run_keys, evcl_array *reduced,
                                       evcl_array keys, evcl_array values,
                                       const evcl_reduce_by_key_params *params,
                                       const evcl_wait_list *wait_for);
EVCL_API evcl_event evcl_reduce_by_key_bounded(evcl_queue *q, evcl_array *run_keys, evcl_array *reduced,
                                               evcl_array *count, evcl_array keys, evcl_array values,
                                               const evcl_reduce_by_key_bounded_params *params,
                                               const evcl_wait_list *wait_for);

#endif
