/* Comparing arrays, choosing among them, sets, and bits. */
#ifndef EVCL_LOGIC_H
#define EVCL_LOGIC_H

#include <evcl/arguments.h>
#include <evcl/indexing.h>

typedef struct evcl_isclose_params {
    size_t size;
    evcl_array rtol, atol; /* scalars or arrays; by default 1e-5 and 1e-8 */
    bool equal_nan;        /* NaN is close to NaN */
    uint8_t reserved[7];   /* zero */
} evcl_isclose_params;

typedef evcl_isclose_params evcl_allclose_params;

/* Where abs(x - y) <= atol + rtol * abs(y). An infinity is only close to itself. */
EVCL_API evcl_event evcl_isclose(evcl_queue *q, evcl_array *out, evcl_array x, evcl_array y,
                                 const evcl_isclose_params *params, const evcl_wait_list *wait_for);

/* Whether that holds everywhere, as a 0-d bool. */
EVCL_API evcl_event evcl_allclose(evcl_queue *q, evcl_array *out, evcl_array x, evcl_array y,
                                  const evcl_allclose_params *params, const evcl_wait_list *wait_for);

/* Whether the shapes and all elements are equal, as a 0-d bool. */
EVCL_API evcl_event evcl_array_equal(evcl_queue *q, evcl_array *out, evcl_array x, evcl_array y,
                                     bool equal_nan, const evcl_wait_list *wait_for);

/* The choice of the first bool condition that holds: EVCL_ARGS(condition, choice, condition, choice ...).
 * Where none does it is `fallback`, or 0 for evcl_none(). All broadcast together. */
EVCL_API evcl_event evcl_select(evcl_queue *q, evcl_array *out, const evcl_arguments *conditions_and_choices,
                                evcl_array fallback, const evcl_wait_list *wait_for);

typedef struct evcl_choose_params {
    size_t size;
    evcl_index_mode mode; /* by default a negative index fails the event, as one that is too large does */
    uint32_t reserved;    /* zero */
} evcl_choose_params;

/* Each element comes from the choice that its index names. All broadcast together. */
EVCL_API evcl_event evcl_choose(evcl_queue *q, evcl_array *out, evcl_array indices,
                                const evcl_arguments *choices, const evcl_choose_params *params,
                                const evcl_wait_list *wait_for);

typedef struct evcl_isin_params {
    size_t size;
    bool invert;
    uint8_t reserved[7]; /* zero */
} evcl_isin_params;

/* Whether each element of x equals any of `set`, which has any shape. NaN equals nothing. */
EVCL_API evcl_event evcl_isin(evcl_queue *q, evcl_array *out, evcl_array x, evcl_array set,
                              const evcl_isin_params *params, const evcl_wait_list *wait_for);

typedef struct evcl_set_params {
    size_t size;

    /* A promise that neither array repeats a value, which saves finding the distinct ones. A difference then
     * keeps the order of x. */
    bool assume_unique;

    uint8_t reserved[7]; /* zero */
} evcl_set_params;

typedef evcl_set_params evcl_intersect1d_params, evcl_union1d_params, evcl_setdiff1d_params,
    evcl_setxor1d_params;

/* The distinct values, in ascending order, that are in both arrays, in either, only in x, or in just one. The
 * arrays have any shape. `x_indices` and `y_indices`, which may be NULL, get the int64 position of each
 * value's first occurrence.
 *
 * Each WAITS for its wait list and its inputs, to learn the length, and cannot be recorded. */
EVCL_API evcl_event evcl_intersect1d(evcl_queue *q, evcl_array *out, evcl_array *x_indices,
                                     evcl_array *y_indices, evcl_array x, evcl_array y,
                                     const evcl_intersect1d_params *params, const evcl_wait_list *wait_for);
EVCL_API evcl_event evcl_union1d(evcl_queue *q, evcl_array *out, evcl_array x, evcl_array y,
                                 const evcl_union1d_params *params, const evcl_wait_list *wait_for);
EVCL_API evcl_event evcl_setdiff1d(evcl_queue *q, evcl_array *out, evcl_array x, evcl_array y,
                                   const evcl_setdiff1d_params *params, const evcl_wait_list *wait_for);
EVCL_API evcl_event evcl_setxor1d(evcl_queue *q, evcl_array *out, evcl_array x, evcl_array y,
                                  const evcl_setxor1d_params *params, const evcl_wait_list *wait_for);

typedef struct evcl_lexsort_params {
    size_t size;
    evcl_axes axes;    /* one axis; by default the last */
    uint32_t reserved; /* zero */
} evcl_lexsort_params;

/* The int64 positions that sort by the last key, its ties by the one before, and so on. The keys have one
 * shape. */
EVCL_API evcl_event evcl_lexsort(evcl_queue *q, evcl_array *out, const evcl_arguments *keys,
                                 const evcl_lexsort_params *params, const evcl_wait_list *wait_for);

typedef struct evcl_packbits_params {
    size_t size;
    evcl_axes axes;      /* one axis; by default x is read as one row, in C order */
    bool little_endian;  /* the first element is the lowest bit of its byte, and not the highest */
    uint8_t reserved[3]; /* zero */

    /* Only for unpacking: an integer scalar, the length of the result's axis. A negative one leaves so many
     * out. */
    evcl_array count;
} evcl_packbits_params;

typedef evcl_packbits_params evcl_unpackbits_params;

/* A uint8 for each eight bools or integers, with a bit set for each that is not zero. Zeros fill the last. */
EVCL_API evcl_event evcl_packbits(evcl_queue *q, evcl_array *out, evcl_array x,
                                  const evcl_packbits_params *params, const evcl_wait_list *wait_for);

/* Eight uint8 of 0 or 1 for each uint8. */
EVCL_API evcl_event evcl_unpackbits(evcl_queue *q, evcl_array *out, evcl_array x,
                                    const evcl_unpackbits_params *params, const evcl_wait_list *wait_for);

#endif
