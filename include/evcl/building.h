/* Arrays that follow a pattern, and arrays that are made of the parts of others.
 *
 * A dtype of EVCL_DTYPE_DEFAULT takes that of an existing output, and else the one that NumPy gives.
 * EVCL_NONE as a number of columns makes a square matrix. */
#ifndef EVCL_BUILDING_H
#define EVCL_BUILDING_H

#include <evcl/arguments.h>
#include <evcl/indexing.h>

/* evcl_concat() along the first axis, the second or the third, of arrays that may lack some. For
 * evcl_vstack() a vector is a row, and for evcl_column_stack() a column. evcl_hstack() joins vectors end to
 * end. */
EVCL_API evcl_event evcl_vstack(evcl_queue *q, evcl_array *out, const evcl_arguments *arrays,
                                const evcl_wait_list *wait_for);
EVCL_API evcl_event evcl_hstack(evcl_queue *q, evcl_array *out, const evcl_arguments *arrays,
                                const evcl_wait_list *wait_for);
EVCL_API evcl_event evcl_column_stack(evcl_queue *q, evcl_array *out, const evcl_arguments *arrays,
                                      const evcl_wait_list *wait_for);
EVCL_API evcl_event evcl_dstack(evcl_queue *q, evcl_array *out, const evcl_arguments *arrays,
                                const evcl_wait_list *wait_for);

/* Of a vector, the square matrix that has it at [i, i + diagonal] and zeros elsewhere. Of a matrix, a copy of
 * that diagonal. */
EVCL_API evcl_event evcl_diag(evcl_queue *q, evcl_array *out, evcl_array x, int64_t diagonal,
                              const evcl_wait_list *wait_for);

typedef struct evcl_trace_params {
    size_t size;
    int64_t offset;   /* positive ones lie above the main diagonal */
    evcl_axes axes;   /* the two of the matrices; by default the last two */
    evcl_dtype dtype; /* as for evcl_sum() */
} evcl_trace_params;

/* The sum of a diagonal of each matrix. */
EVCL_API evcl_event evcl_trace(evcl_queue *q, evcl_array *out, evcl_array x, const evcl_trace_params *params,
                               const evcl_wait_list *wait_for);

/* Ones at and below [i, i + diagonal], and zeros above. */
EVCL_API evcl_event evcl_tri(evcl_queue *q, evcl_array *out, evcl_dtype dtype, int64_t rows, int64_t columns,
                             int64_t diagonal, const evcl_wait_list *wait_for);

/* The powers of a vector, from 0 to columns - 1, as columns. The highest comes first unless `increasing`. */
EVCL_API evcl_event evcl_vander(evcl_queue *q, evcl_array *out, evcl_array x, int64_t columns,
                                bool increasing, const evcl_wait_list *wait_for);

typedef struct evcl_logspace_params {
    size_t size;
    evcl_axes axes;    /* the result's axis that the values run along; by default the first */
    uint32_t reserved; /* zero */
    evcl_array base;   /* by default 10; evcl_geomspace() refuses one */
} evcl_logspace_params;

typedef evcl_logspace_params evcl_geomspace_params;

/* `count` powers of a base, with evenly spaced exponents from start to stop. The last is stop if `endpoint`.
 * The ends and the base are scalars, or arrays that broadcast together. */
EVCL_API evcl_event evcl_logspace(evcl_queue *q, evcl_array *out, evcl_dtype dtype, evcl_array start,
                                  evcl_array stop, int64_t count, bool endpoint,
                                  const evcl_logspace_params *params, const evcl_wait_list *wait_for);

/* The same between the values start and stop, which are met exactly. An end of 0 is an error; on the device
 * it fails the event. */
EVCL_API evcl_event evcl_geomspace(evcl_queue *q, evcl_array *out, evcl_dtype dtype, evcl_array start,
                                   evcl_array stop, int64_t count, bool endpoint,
                                   const evcl_geomspace_params *params, const evcl_wait_list *wait_for);

/* Symmetric windows of that length, as NumPy's. A length below 1 gives an empty one. Kaiser's beta is at most
 * 10^6 in magnitude. */
EVCL_API evcl_event evcl_bartlett(evcl_queue *q, evcl_array *out, evcl_dtype dtype, int64_t length,
                                  const evcl_wait_list *wait_for);
EVCL_API evcl_event evcl_blackman(evcl_queue *q, evcl_array *out, evcl_dtype dtype, int64_t length,
                                  const evcl_wait_list *wait_for);
EVCL_API evcl_event evcl_hamming(evcl_queue *q, evcl_array *out, evcl_dtype dtype, int64_t length,
                                 const evcl_wait_list *wait_for);
EVCL_API evcl_event evcl_hanning(evcl_queue *q, evcl_array *out, evcl_dtype dtype, int64_t length,
                                 const evcl_wait_list *wait_for);
EVCL_API evcl_event evcl_kaiser(evcl_queue *q, evcl_array *out, evcl_dtype dtype, int64_t length, double beta,
                                const evcl_wait_list *wait_for);

/* The coordinates of each element of `shape`: out[k] has those along axis k. By default they are int64. */
EVCL_API evcl_event evcl_indices(evcl_queue *q, evcl_array *out, evcl_dtype dtype, evcl_shape shape,
                                 const evcl_wait_list *wait_for);

typedef struct evcl_ravel_multi_index_params {
    size_t size;
    evcl_index_mode mode; /* evcl_unravel_index() always checks */
    bool fortran_order;   /* the first axis runs fastest */
    uint8_t reserved[3];  /* zero */
} evcl_ravel_multi_index_params;

typedef evcl_ravel_multi_index_params evcl_unravel_index_params;

/* The int64 positions among the elements of `shape`, from one array of coordinates for each axis. They
 * broadcast together. One that is negative or too large fails the event, unless the mode mends it. */
EVCL_API evcl_event evcl_ravel_multi_index(evcl_queue *q, evcl_array *out, const evcl_arguments *coordinates,
                                           evcl_shape shape, const evcl_ravel_multi_index_params *params,
                                           const evcl_wait_list *wait_for);

/* The reverse: out[k] has the int64 coordinates along axis k. */
EVCL_API evcl_event evcl_unravel_index(evcl_queue *q, evcl_array *out, evcl_array positions, evcl_shape shape,
                                       const evcl_unravel_index_params *params,
                                       const evcl_wait_list *wait_for);

/* The int64 rows, in out[0], and columns, in out[1], of the elements that evcl_tril() or evcl_triu() keeps.
 */
EVCL_API evcl_event evcl_tril_indices(evcl_queue *q, evcl_array *out, int64_t rows, int64_t diagonal,
                                      int64_t columns, const evcl_wait_list *wait_for);
EVCL_API evcl_event evcl_triu_indices(evcl_queue *q, evcl_array *out, int64_t rows, int64_t diagonal,
                                      int64_t columns, const evcl_wait_list *wait_for);

typedef struct evcl_insert_params {
    size_t size;
    evcl_axes axes;    /* one axis; by default x is read as one row, in C order */
    uint32_t reserved; /* zero */
} evcl_insert_params;

typedef evcl_insert_params evcl_delete_params, evcl_append_params;

/* x and then `values`, in the dtype that they promote to. */
EVCL_API evcl_event evcl_append(evcl_queue *q, evcl_array *out, evcl_array x, evcl_array values,
                                const evcl_append_params *params, const evcl_wait_list *wait_for);

/* x with `values`, converted to its dtype, before the given places on an axis. `places` is an integer or a
 * vector of them, from minus the length to the length. With a mask in their place it WAITS. */
EVCL_API evcl_event evcl_insert(evcl_queue *q, evcl_array *out, evcl_array x, evcl_array places,
                                evcl_array values, const evcl_insert_params *params,
                                const evcl_wait_list *wait_for);

/* x without the given places on an axis: integers, which may repeat, or a mask. Unless that is one integer it
 * WAITS for its wait list and its inputs, to learn the length, and cannot be recorded. */
EVCL_API evcl_event evcl_delete(evcl_queue *q, evcl_array *out, evcl_array x, evcl_array places,
                                const evcl_delete_params *params, const evcl_wait_list *wait_for);

/* Fills `shape` with the elements of x in C order, again and again; with zeros if it has none. */
EVCL_API evcl_event evcl_resize(evcl_queue *q, evcl_array *out, evcl_array x, evcl_shape shape,
                                const evcl_wait_list *wait_for);

typedef struct evcl_cross_params {
    size_t size;
    evcl_axes axes;    /* of the vectors: one for x, y and the result, or one for each; by default the last */
    uint32_t reserved; /* zero */
} evcl_cross_params;

/* The cross products of vectors of 3 elements. The other axes broadcast. */
EVCL_API evcl_event evcl_cross(evcl_queue *q, evcl_array *out, evcl_array x, evcl_array y,
                               const evcl_cross_params *params, const evcl_wait_list *wait_for);

/* The sum of conj(x) * y, over two arrays of any shapes that have as many elements. */
EVCL_API evcl_event evcl_vdot(evcl_queue *q, evcl_array *out, evcl_array x, evcl_array y,
                              const evcl_wait_list *wait_for);

#endif
