/* Raw kernels: whole OpenCL C programs, launched with sizes of your choice. They take wait lists, join the
 * dependency tracker, share the kernel cache, and can be recorded like any operation.
 *
 * With #include <evcl/device.h> a source gets complex numbers, strided indexing and work-group reductions and
 * scans. That header is their reference. */
#ifndef EVCL_RAW_KERNEL_H
#define EVCL_RAW_KERNEL_H

#include <evcl/arguments.h>
#include <evcl/event.h>

/* It belongs to a context. Any of its queues and threads may launch it at the same time. */
typedef struct evcl_raw_kernel evcl_raw_kernel;

typedef struct evcl_raw_kernel_params {
    size_t size;

    /* For the compiler, such as "-DTILE=16 -cl-mad-enable". Quotes keep spaces within one option. They follow
     * the context's own, and -cl-std=CL1.2 unless they name another standard. */
    const char *options;

    /* Where #include looks, after the folder of a header that includes with quotes and before any -I of the
     * options. Headers are read during creation, and a change to one makes a new kernel. */
    size_t include_folder_count;
    const char *const *include_folders;

    /* What the compiler's messages call the source. By default "source". */
    const char *source_name;
} evcl_raw_kernel_params;

/* Compiles the kernel called `name` in `source`, or takes it from the cache. It may have up to 32 pointers to
 * global or constant memory, and 16 images. Images and samplers are EVCL_ERROR_UNSUPPORTED on a device
 * without them.
 *
 * On a failure *kernel is NULL, and evcl_message(NULL) has the cause: for EVCL_ERROR_COMPILE, the first
 * errors. */
EVCL_API evcl_status evcl_raw_kernel_create(evcl_raw_kernel **kernel, evcl_context *ctx, const char *source,
                                            const char *name, const evcl_raw_kernel_params *params);

/* Never blocks, and is safe with launches in flight or recorded. NULL and a destroyed kernel are ignored. */
EVCL_API void evcl_raw_kernel_destroy(evcl_raw_kernel *kernel);

/* The compiler's whole log for the last kernel, of any kind, that failed to build on this thread, or "". Line
 * numbers are those of your own text. It is valid until the thread's next such failure. */
EVCL_API const char *evcl_build_log(void);

/* What a launch on this device can ask for. Set `size` before asking. */
typedef struct evcl_raw_kernel_info {
    size_t size;
    int64_t largest_group;      /* work-items in one work-group */
    int64_t preferred_multiple; /* of that number, for speed */
    int64_t local_memory_bytes; /* what the kernel's own variables leave for evcl_local_memory() */
} evcl_raw_kernel_info;

EVCL_API evcl_status evcl_raw_kernel_describe(const evcl_raw_kernel *kernel, evcl_raw_kernel_info *info);

/* Each has 1 to 3 dimensions, in OpenCL's order: .global_size = EVCL_SHAPE(columns, rows). */
typedef struct evcl_raw_run_params {
    size_t size;

    /* Work-items in all. By default, one for each element of the first array that a pointer takes. With a
     * size of 0 nothing runs. */
    evcl_shape global_size;

    /* Work-items in a work-group, which must divide the global size. By default the kernel's
     * reqd_work_group_size, or else any size that does. */
    evcl_shape local_size;

    /* The first global id. By default 0. */
    evcl_shape global_offset;
} evcl_raw_run_params;

/* The number and the types of the arguments are checked against the kernel's parameters:
 *
 *     global T *, constant T *   An existing array of T's dtype, which arrives as a pointer to its first
 *                                element; an empty array and evcl_none() arrive as NULL. It counts as read if
 *                                the pointer is to const or constant, and else as read and written. A view
 *                                that is not contiguous needs its evcl_layout_of() among the arguments.
 *                                T may be a vector of the dtype, or of a complex dtype's parts; char or uchar
 *                                for bool; or void or a struct for any dtype. The view must be aligned for T.
 *     local T *                  evcl_local_memory().
 *     a number or cfloat_t       A scalar of the same kind or a lower one, in the order bool, integer, float,
 *                                complex. It is converted, and an integer must fit.
 *     evcl_layout                evcl_layout_of().
 *     image1d_t to image3d_t     An array with as many axes, the width last, and perhaps one more for 1, 2
 *                                or 4 channels: any view of float32, float16 or integers of up to 32 bits.
 *                                Each launch copies it in, and if the image is write_only, back out.
 *     sampler_t                  evcl_sampler().
 *     any other type, by value   evcl_by_value() of the same size, which also suits a number.
 *
 * Nothing checks the kernel's own accesses, which must stay within the arrays that it is given. Arguments may
 * overlap, and the kernel then sees the same memory through both pointers. */
EVCL_API evcl_event evcl_raw_run(evcl_queue *q, const evcl_raw_kernel *kernel,
                                 const evcl_arguments *arguments, const evcl_raw_run_params *params,
                                 const evcl_wait_list *wait_for);

/* These make arguments for evcl_raw_run(), and nothing else takes them. */

/* That much local memory for each work-group. */
EVCL_API evcl_array evcl_local_memory(size_t bytes);

/* A struct or a vector, laid out as on the device. evcl_raw_run() copies the bytes. */
EVCL_API evcl_array evcl_by_value(const void *value, size_t bytes);

/* The shape and the strides of a view. */
EVCL_API evcl_array evcl_layout_of(evcl_array view);

/* These have OpenCL's meanings. */
typedef enum evcl_sampler_filter {
    EVCL_FILTER_NEAREST = 0,
    EVCL_FILTER_LINEAR /* whose weights may have as few as 8 bits */
} evcl_sampler_filter;

typedef enum evcl_sampler_addressing {
    EVCL_ADDRESS_CLAMP_TO_EDGE = 0,
    EVCL_ADDRESS_CLAMP,  /* to a border of zeros */
    EVCL_ADDRESS_REPEAT, /* this and the next need normalized coordinates */
    EVCL_ADDRESS_MIRRORED_REPEAT
} evcl_sampler_addressing;

/* Normalized coordinates cross an image from 0 to 1. Others count pixels, whose centres are at i + 0.5. */
EVCL_API evcl_array evcl_sampler(evcl_sampler_filter filter, evcl_sampler_addressing addressing,
                                 bool normalized_coordinates);

/* The same view of 8-bit or 16-bit integers, marked so that as an image it holds floats from 0, or -1, to 1.
 * Those can be filtered, as integers cannot. Anywhere else the mark means nothing. */
EVCL_API evcl_array evcl_normalized(evcl_array view);

#endif
