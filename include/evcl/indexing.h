/* Reading, writing and counting through arrays of indices.
 *
 * Indices are of any integer dtype, and may be a scalar. A negative one counts from the end. One that is out
 * of range touches no memory: it reads as zero, and its write is dropped. The call's event then fails with
 * EVCL_ERROR_BOUNDS and names one such index, as does all that depends on it. */
#ifndef EVCL_INDEXING_H
#define EVCL_INDEXING_H

#include <evcl/array.h>
#include <evcl/event.h>

/* What becomes of an index outside its axis, as NumPy's `mode`. */
typedef enum evcl_index_mode {
    EVCL_INDEX_CHECK = 0, /* it is reported */
    EVCL_INDEX_WRAP,      /* it is taken modulo the length */
    EVCL_INDEX_CLIP       /* it becomes the first or the last; so does any negative index become the first */
} evcl_index_mode;

typedef struct evcl_take_params {
    size_t size;
    evcl_axes axes; /* one axis; each function gives its default */
    evcl_index_mode mode;
} evcl_take_params;

typedef evcl_take_params evcl_take_along_axis_params, evcl_scatter_add_params,
    evcl_scatter_add_along_axis_params;

/* x[:, ..., indices] on one axis, which the result has the axes of `indices` in place of. By default x is
 * read as one row, in C order. */
EVCL_API evcl_event evcl_take(evcl_queue *q, evcl_array *out, evcl_array x, evcl_array indices,
                              const evcl_take_params *params, const evcl_wait_list *wait_for);

/* Each row of x along the axis, by default the last, is indexed by its own row of `indices`, such as
 * evcl_argsort() gives. The two have the same number of axes, and broadcast on the others. */
EVCL_API evcl_event evcl_take_along_axis(evcl_queue *q, evcl_array *out, evcl_array x, evcl_array indices,
                                         const evcl_take_along_axis_params *params,
                                         const evcl_wait_list *wait_for);

typedef struct evcl_put_params {
    size_t size;
    evcl_axes axes;
    evcl_index_mode mode;

    /* A promise that no element is named twice, which saves finding the last of its values and the memory for
     * that. If it is broken, such an element gets parts of any of them. */
    bool unique;

    uint8_t reserved[7]; /* zero */
} evcl_put_params;

typedef evcl_put_params evcl_put_along_axis_params;

/* Write to the elements of an existing `out` that the take of the same name would read. `values` broadcasts
 * to the shape of that take, and is converted under same_kind casting. Of several values for one element, the
 * last in C order stays. */
EVCL_API evcl_event evcl_put(evcl_queue *q, evcl_array *out, evcl_array indices, evcl_array values,
                             const evcl_put_params *params, const evcl_wait_list *wait_for);
EVCL_API evcl_event evcl_put_along_axis(evcl_queue *q, evcl_array *out, evcl_array indices, evcl_array values,
                                        const evcl_put_along_axis_params *params,
                                        const evcl_wait_list *wait_for);

/* The same, but every value is converted and added, as by numpy.add.at. On a CPU they are added in C order.
 * On a GPU the order is not fixed, so float results may differ from run to run in their rounding. float64 and
 * complex128 need the device's 64-bit atomics, and are EVCL_ERROR_UNSUPPORTED without. */
EVCL_API evcl_event evcl_scatter_add(evcl_queue *q, evcl_array *out, evcl_array indices, evcl_array values,
                                     const evcl_scatter_add_params *params, const evcl_wait_list *wait_for);
EVCL_API evcl_event evcl_scatter_add_along_axis(evcl_queue *q, evcl_array *out, evcl_array indices,
                                                evcl_array values,
                                                const evcl_scatter_add_along_axis_params *params,
                                                const evcl_wait_list *wait_for);

typedef struct evcl_bincount_params {
    size_t size;
    int64_t minlength; /* the least number of bins */
    int64_t capacity;  /* the length of a new output of the bounded form; refused otherwise */

    /* A real array that broadcasts to x. Each element then adds its weight instead of 1, and the result is of
     * the default float, or float64 if they are. Such sums may differ from run to run in their rounding. */
    evcl_array weights;
} evcl_bincount_params;

typedef evcl_bincount_params evcl_bincount_bounded_params;

/* How often each of 0, 1, ... occurs in x, as int64. x has bools or integers, of which none may be negative.
 *
 * It WAITS for its wait list and its inputs, to learn the largest, and cannot be recorded. */
EVCL_API evcl_event evcl_bincount(evcl_queue *q, evcl_array *out, evcl_array x,
                                  const evcl_bincount_params *params, const evcl_wait_list *wait_for);

/* The same without waiting, in as many bins as an existing output has, else params.capacity. Larger values
 * are dropped; a negative one fails the event. The 0-d int64 `count` gets the length that
 * evcl_bincount() would give; NULL saves a pass over x. */
EVCL_API evcl_event evcl_bincount_bounded(evcl_queue *q, evcl_array *out, evcl_array *count, evcl_array x,
                                          const evcl_bincount_bounded_params *params,
                                          const evcl_wait_list *wait_for);

typedef struct evcl_histogram_params {
    size_t size;

    /* This many bins of one width, by default 10, from `low` to `high`: two real scalars or 0-d arrays, by
     * default the extremes of x. If they are equal, both move out by 0.5. */
    int64_t bins;
    evcl_array low, high;

    /* In place of those three: a vector of edges that does not descend. */
    evcl_array edges;

    /* As for evcl_bincount(), but the result has their dtype. */
    evcl_array weights;

    /* Divide each bin by its width and by the sum of all, which gives the default float. */
    bool density;

    uint8_t reserved[7]; /* zero */
} evcl_histogram_params;

/* How many elements of the real x lie in each bin, as int64. A bin has its lower edge, and only the last has
 * its upper one too; NaN lies in none. `edges`, which may be NULL, gets the edges, which are NumPy's to the
 * bit.
 *
 * It never waits. So if a range on the device is not finite or runs backwards, if it is too narrow for its
 * bins, or if edges descend, the event fails with EVCL_ERROR_ARGUMENT. */
EVCL_API evcl_event evcl_histogram(evcl_queue *q, evcl_array *out, evcl_array *edges, evcl_array x,
                                   const evcl_histogram_params *params, const evcl_wait_list *wait_for);

#endif
