/* Arrays and scalars. Both are plain values: copy them and pass them freely. Only a buffer is ever freed. */
#ifndef EVCL_ARRAY_H
#define EVCL_ARRAY_H

#include <evcl/base.h>

/* Bits of evcl_array.flags. Later releases may add more. */
enum {
    EVCL_ARRAY_READ_ONLY = 1 << 0, /* refused as an output */
    EVCL_ARRAY_SCALAR = 1 << 1,    /* a host value that travels as a kernel argument; it has no buffer */
    EVCL_ARRAY_WEAK = 1 << 2,      /* takes the other operands' dtype, as Python's numbers do */
    EVCL_ARRAY_FAILED = 1 << 3,    /* a view that could not be made; whatever receives it reports why */
    EVCL_ARRAY_NONE = 1 << 4       /* evcl_none() */
};

/* A strided view of a device buffer. Element (i, j, ...) is element `offset + i * strides[0] + j * strides[1]
 * + ...` of the buffer. Read the fields, and change them through <evcl/view.h>.
 *
 * Every call checks the handle and the bounds, so a freed array, a destroyed context or a view past its
 * buffer is an error and never a crash.
 *
 * As an output:
 *  - A zeroed array (`evcl_array a = {0};`) is allocated in C order, with NumPy's result shape and dtype.
 *  - Any other is written in place under NumPy's same_kind casting. It must have exactly the result's shape,
 *    and be neither read-only nor overlap itself. Overlap with an input acts as if all inputs were read
 *    first.
 *  - An integer output must hold every value of an integer result's dtype. Only a call that asks for a
 *    conversion wraps: astype, copy, fill, put, scatter_add, assigning by a mask, and one whose output is
 *    also one of its operands. */
typedef struct evcl_array {
    evcl_dtype dtype;
    int ndim;
    int64_t shape[EVCL_MAX_DIMS];
    int64_t strides[EVCL_MAX_DIMS]; /* in elements, of any sign */
    int64_t offset;                 /* in elements */
    uint32_t flags;
    struct {
        uint32_t context, slot, generation;
        uint64_t payload[3];
    } private_;
} evcl_array;

/* A view as an output: evcl_fill(q, EVCL_OUT(evcl_index(a, 0, 0)), evcl_int(1), NULL). */
#ifdef __cplusplus
#define EVCL_OUT(view) (evcl_detail::address(evcl_array(view)))
#else
#define EVCL_OUT(view) ((evcl_array[]){view})
#endif

/* Gives up one share of the buffer behind any view of it, and zeroes *array. With the last share the buffer
 * returns to the pool, and all views of it become errors. It never blocks and is safe with work in flight.
 * NULL, a zeroed array, a scalar and an array that is gone already are ignored. */
EVCL_API void evcl_free(evcl_array *array);

/* Adds a share of the buffer, which needs an evcl_free() of its own, and returns the same view. */
EVCL_API evcl_array evcl_retain(evcl_array array);

/* EVCL_OK if an operation could take `array` now. Otherwise evcl_message(NULL) has the cause. */
EVCL_API evcl_status evcl_array_status(evcl_array array);

/* The number of elements, and the bytes that a download needs. Both are 0 for a zeroed or failed array. */
EVCL_API int64_t evcl_size(evcl_array array);
EVCL_API size_t evcl_nbytes(evcl_array array);

EVCL_API evcl_shape evcl_shape_of(evcl_array array);

/* Whether the elements lie side by side in C order. */
EVCL_API bool evcl_is_contiguous(evcl_array array);

/* Weakly typed scalars: a float32 array times evcl_float(0.5) is float32. An integer that does not fit the
 * dtype it meets is an error in arithmetic, and compares correctly. */
EVCL_API evcl_array evcl_bool(bool value);
EVCL_API evcl_array evcl_int(int64_t value);
EVCL_API evcl_array evcl_uint(uint64_t value);
EVCL_API evcl_array evcl_float(double value);
EVCL_API evcl_array evcl_complex(double real, double imag);

/* A scalar that promotes as an array of `dtype` does, from one element of that dtype at `value`. */
EVCL_API evcl_array evcl_scalar(evcl_dtype dtype, const void *value);

/* An omitted operand, where a function says that it takes one. */
EVCL_API evcl_array evcl_none(void);

#endif
