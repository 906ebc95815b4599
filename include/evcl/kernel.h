/* Elementwise and reduction kernels from snippets of OpenCL C. docs/kernels.md has examples.
 *
 * An argument list declares each argument in one of these ways:
 *
 *     const float *x    an array that is read, as x[i]
 *     float *z          an array that is written, and may be read
 *     float a           a plain value: a scalar, or the element of an array
 *     out float z       the element of an array that is written, and may be read
 *
 * Types have the names of C, OpenCL C, <stdint.h> or NumPy, or are cfloat_t or cdouble_t. One capital letter
 * is a generic type, which each call settles: as the dtype of the pointers and outputs that have it, else as
 * what its plain values promote to.
 *
 * Pointers and outputs take arrays of exactly their dtype. A plain value takes an array whose dtype promotes
 * to its own, or a scalar of the same kind or a lower one; an integer must fit.
 *
 * Plain values, and arrays that only ever appear as x[i], may be any views and broadcast together. That is
 * the call's shape; without any such array it is the first array's. `n` is its size and `i` counts its
 * elements in C order; both are long. An array that is used in any other way, such as x[i + 1] or &x[i], is a
 * global pointer to all its elements in C order, through a copy unless it is contiguous. Nothing checks
 * those indices.
 *
 * Inputs are read as they were before the call. Written arrays must not overlap each other. Elements run in
 * any order, and at the same time.
 *
 * Everything here is thread-safe. A kernel is compiled when a call first needs it, and an error in its text
 * is that call's EVCL_ERROR_COMPILE. Destroying never blocks, and is safe with work in flight, recordings and
 * prepared calls; NULL and what was destroyed already are ignored. */
#ifndef EVCL_KERNEL_H
#define EVCL_KERNEL_H

#include <evcl/arguments.h>
#include <evcl/event.h>
#include <evcl/view.h>

typedef struct evcl_elementwise_kernel evcl_elementwise_kernel;
typedef struct evcl_reduction_kernel evcl_reduction_kernel;
typedef struct evcl_prepared evcl_prepared;

/* The values of `i` that run: those of range(n)[start:stop:step] in Python, where EVCL_NONE omits a bound. A
 * zeroed range is all of them; any other needs a step. */
typedef struct evcl_range {
    int64_t start, stop, step;
} evcl_range;

#ifdef __cplusplus
#define EVCL_RANGE(start, stop, step) \
    (evcl_range{static_cast<int64_t>(start), static_cast<int64_t>(stop), static_cast<int64_t>(step)})
#else
#define EVCL_RANGE(start, stop, step) ((evcl_range){start, stop, step})
#endif

/* The text is copied. */
typedef struct evcl_elementwise_kernel_params {
    size_t size;
    const char *arguments; /* "float a, const float *x, float *z"; at most 48 */
    const char *body;      /* "z[i] = a * x[i]": statements, where `return` ends one element */
    const char *preamble;  /* optional: functions, types, macros and #include lines */
    const char *name;      /* optional: an identifier that stands for the calls in messages and traces */

    /* Where #include looks. Headers are read during creation, and a change to one makes a new kernel. */
    size_t include_folder_count;
    const char *const *include_folders;
} evcl_elementwise_kernel_params;

/* On a failure *kernel is NULL, and evcl_message(NULL) has the cause. */
EVCL_API evcl_status evcl_elementwise_kernel_create(evcl_elementwise_kernel **kernel, evcl_context *ctx,
                                                    const evcl_elementwise_kernel_params *params);
EVCL_API void evcl_elementwise_kernel_destroy(evcl_elementwise_kernel *kernel);

typedef struct evcl_elementwise_run_params {
    size_t size;
    evcl_range range;
    evcl_shape shape; /* one more shape to broadcast with, for a call whose arrays do not give one */
} evcl_elementwise_run_params;

/* A written array must have the call's shape, unless it is a global pointer. Elements that the body does not
 * assign keep their values. evcl_output() allocates an array of the call's shape, in which those are zero. It
 * needs params.shape if only global pointers give one, and they differ in size. */
EVCL_API evcl_event evcl_elementwise_run(evcl_queue *q, const evcl_elementwise_kernel *kernel,
                                         const evcl_arguments *arguments,
                                         const evcl_elementwise_run_params *params,
                                         const evcl_wait_list *wait_for);

/* Each of the four expressions is converted to its dtype as by assignment in C. */
typedef struct evcl_reduction_kernel_params {
    size_t size;
    const char *arguments; /* all are only read, const or not */
    const char *neutral;   /* "0": what `reduce` leaves anything unchanged with, and the result of nothing */
    const char *map;       /* "x[i] * y[i]"; by default the first argument's element */
    const char *reduce;    /* "a + b": associative and commutative; it sees no arguments */
    const char *final;     /* "sqrt(a / n)", of `a`, the number of terms `n`, and scalars; by default `a` */
    const char *preamble;
    const char *name;
    size_t include_folder_count;
    const char *const *include_folders;
    evcl_dtype accumulator; /* by default the first array's dtype; float16 accumulates as float32 */
    evcl_dtype result;      /* by default the accumulator's */
} evcl_reduction_kernel_params;

EVCL_API evcl_status evcl_reduction_kernel_create(evcl_reduction_kernel **kernel, evcl_context *ctx,
                                                  const evcl_reduction_kernel_params *params);
EVCL_API void evcl_reduction_kernel_destroy(evcl_reduction_kernel *kernel);

typedef struct evcl_reduction_run_params {
    size_t size;
    evcl_axes axes; /* of the call's shape; by default all */
    bool keepdims;
    evcl_range range; /* only when all axes are reduced */
    evcl_shape shape;
} evcl_reduction_run_params;

/* Terms are combined in a fixed order, as by the builtin reductions. */
EVCL_API evcl_event evcl_reduction_run(evcl_queue *q, evcl_array *out, const evcl_reduction_kernel *kernel,
                                       const evcl_arguments *arguments,
                                       const evcl_reduction_run_params *params,
                                       const evcl_wait_list *wait_for);

/* Checks, plans and compiles a call without running it. Its outputs must exist. It does not own its arrays:
 * running it after one was freed is an error. A failure is kept by `q` like that of any operation, and leaves
 * *prepared NULL. */
EVCL_API evcl_status evcl_elementwise_prepare(evcl_queue *q, evcl_prepared **prepared,
                                              const evcl_elementwise_kernel *kernel,
                                              const evcl_arguments *arguments,
                                              const evcl_elementwise_run_params *params);
EVCL_API evcl_status evcl_reduction_prepare(evcl_queue *q, evcl_prepared **prepared, evcl_array out,
                                            const evcl_reduction_kernel *kernel,
                                            const evcl_arguments *arguments,
                                            const evcl_reduction_run_params *params);

/* These change the later runs, of which the first checks the new value. Arguments count from 0, and a
 * reduction's output comes after its last. A new scalar, or another array of the same layout, needs no new
 * plan; anything else costs that one run as much as an unprepared call. */
EVCL_API evcl_status evcl_prepared_set_argument(evcl_prepared *prepared, size_t index, evcl_array value);
EVCL_API evcl_status evcl_prepared_set_range(evcl_prepared *prepared, evcl_range range);

/* On any queue of the context. */
EVCL_API evcl_event evcl_prepared_run(evcl_queue *q, evcl_prepared *prepared, const evcl_wait_list *wait_for);

EVCL_API void evcl_prepared_destroy(evcl_prepared *prepared);

#endif
