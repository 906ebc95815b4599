/* Kernels from snippets whose results vary in length: each element appends any number of values to lists of
 * its own. docs/kernels.md has an example.
 *
 * Arguments are declared as in <evcl/kernel.h>, but are only read, so pointers must be const. Each is a
 * global pointer to all its array's elements in C order. `i` runs from 0 up to `n`, the call's count, and a
 * plain value may be an array of that length.
 *
 * The body runs twice for each i, to count and then to store, and must append as many values both times.
 * What <evcl/kernel.h> says of threads, compiling and destroying holds here too. */
#ifndef EVCL_LISTS_H
#define EVCL_LISTS_H

#include <evcl/arguments.h>
#include <evcl/event.h>

typedef struct evcl_list_kernel evcl_list_kernel;

/* The lists of all elements, end to end. That of element i is values[starts[i]:starts[i + 1]], in the order
 * that they were appended. Both are outputs, so start them zeroed. */
typedef struct evcl_lists {
    evcl_array starts; /* int64, one longer than the count. The last is the total */
    evcl_array values; /* a vector, of exactly the declared dtype */
} evcl_lists;

/* The text is copied. */
typedef struct evcl_list_kernel_params {
    size_t size;
    const char *arguments; /* "const float *x, float limit"; may be NULL */

    /* "int index, float distance": a type and a name for each kind of list, of which there are at most 8.
     * float16 and bfloat16 are refused. */
    const char *lists;

    const char *body; /* "if (x[i] < limit) APPEND_index(i)": statements, where `return` ends one element */
    const char *preamble;
    const char *name;
    size_t include_folder_count;
    const char *const *include_folders;
} evcl_list_kernel_params;

/* On a failure *kernel is NULL, and evcl_message(NULL) has the cause. */
EVCL_API evcl_status evcl_list_kernel_create(evcl_list_kernel **kernel, evcl_context *ctx,
                                             const evcl_list_kernel_params *params);
EVCL_API void evcl_list_kernel_destroy(evcl_list_kernel *kernel);

/* Runs the body for `count` elements. `lists` has one entry for each kind that the kernel declares.
 *
 * It WAITS for its wait list and its inputs, to learn the totals, and cannot be recorded. */
EVCL_API evcl_event evcl_list_run(evcl_queue *q, evcl_lists *lists, const evcl_list_kernel *kernel,
                                  int64_t count, const evcl_arguments *arguments,
                                  const evcl_wait_list *wait_for);

typedef struct evcl_list_run_bounded_params {
    size_t size;
    int64_t capacity; /* the length of new values. That of existing ones is their capacity */
} evcl_list_run_bounded_params;

/* The same without waiting. Values beyond the capacity are dropped, but `starts` still counts them, so its
 * last element tells how much room they need. Places beyond the total keep their values, and are zero in a
 * new array. */
EVCL_API evcl_event evcl_list_run_bounded(evcl_queue *q, evcl_lists *lists, const evcl_list_kernel *kernel,
                                          int64_t count, const evcl_arguments *arguments,
                                          const evcl_list_run_bounded_params *params,
                                          const evcl_wait_list *wait_for);

#endif
