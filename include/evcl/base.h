/* What every other header needs: statuses, dtypes, shapes, axis lists and params structs. */
#ifndef EVCL_BASE_H
#define EVCL_BASE_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define EVCL_VERSION_MAJOR 0
#define EVCL_VERSION_MINOR 2
#define EVCL_VERSION_PATCH 0

#ifdef __cplusplus
#define EVCL_LINKAGE extern "C"
#else
#define EVCL_LINKAGE extern
#endif

/* A DLL's functions need no mark, so on Windows the same headers serve the static library. */
#if defined(__GNUC__) && !defined(_WIN32)
#define EVCL_API EVCL_LINKAGE __attribute__((visibility("default")))
#else
#define EVCL_API EVCL_LINKAGE
#endif

/* The version of the library in use, as "major.minor.patch". */
EVCL_API const char *evcl_version(void);

/* Releases a text that evcl has handed over, such as that of evcl_format(); NULL is allowed. free() does the
 * same where the program and evcl share one C library, which on Windows they often do not. */
EVCL_API void evcl_free_text(char *text);

typedef struct evcl_context evcl_context;
typedef struct evcl_queue evcl_queue;

/* The kind of a failure. evcl_message() has its details. Values of all enums are only ever appended. */
typedef enum evcl_status {
    EVCL_OK = 0,
    EVCL_ERROR_ARGUMENT,      /* a NULL pointer, or a value out of range */
    EVCL_ERROR_SHAPE,         /* shapes that do not fit together, a bad axis, or a size that overflows */
    EVCL_ERROR_DTYPE,         /* a dtype that the operation or the output cannot take */
    EVCL_ERROR_HANDLE,        /* something freed or destroyed, or of another context */
    EVCL_ERROR_BOUNDS,        /* a view that reaches outside its buffer, or an index outside its axis */
    EVCL_ERROR_OUT_OF_MEMORY, /* on the host, on the device, or under the pool's cap */
    EVCL_ERROR_NO_DEVICE,     /* no OpenCL platform, or no device that matches */
    EVCL_ERROR_UNSUPPORTED,   /* the device lacks something, such as doubles */
    EVCL_ERROR_COMPILE,       /* the driver refused a kernel */
    EVCL_ERROR_DEVICE,        /* an OpenCL call, or work on the device, failed */
    EVCL_ERROR_DEPENDENCY,    /* a missing edge, found by EVCL_DEPENDENCIES_CHECKED */
    EVCL_ERROR_IO,            /* a file could not be read or written */
    EVCL_ERROR_FORMAT,        /* a file is damaged or of another format */
    EVCL_ERROR_FORKED,        /* OpenCL does not work in the child of a process that has used it */
    EVCL_ERROR_SYNTAX,        /* the text of an expression, or of an argument list, cannot be read */
    EVCL_ERROR_PEER,          /* another process has died, has refused a call or disagrees about it */
    EVCL_ERROR_LIMIT,         /* a loop had not ended after the most rounds that its params allow */
    EVCL_ERROR_NUMERICAL,  /* a matrix is singular or not positive definite, or a method did not converge */
    EVCL_ERROR_INTERRUPTED /* evcl_interrupt_loops() has ended a loop */
} evcl_status;

/* A fixed phrase for a status; never NULL. */
EVCL_API const char *evcl_status_string(evcl_status status);

/* Element types, with NumPy's names and memory layouts. */
typedef enum evcl_dtype {
    EVCL_DTYPE_DEFAULT = 0, /* as an argument: let the operation choose, as NumPy's dtype=None does */
    EVCL_BOOL,              /* one byte */
    EVCL_INT8,
    EVCL_INT16,
    EVCL_INT32,
    EVCL_INT64,
    EVCL_UINT8,
    EVCL_UINT16,
    EVCL_UINT32,
    EVCL_UINT64,
    EVCL_FLOAT16, /* stored as half, computed as float */
    EVCL_FLOAT32,
    EVCL_FLOAT64,
    EVCL_COMPLEX64, /* the real part, then the imaginary part */
    EVCL_COMPLEX128,
    EVCL_BFLOAT16 /* the upper half of a float32. It works as float16 does, except in images and .npy files */
} evcl_dtype;

/* Bytes in one element, or 0 for a value that is no dtype. */
EVCL_API size_t evcl_dtype_size(evcl_dtype dtype);

/* NumPy's name, such as "float32"; never NULL. */
EVCL_API const char *evcl_dtype_name(evcl_dtype dtype);

/* The dtype of that name, or EVCL_DTYPE_DEFAULT if there is none. */
EVCL_API evcl_dtype evcl_dtype_from_name(const char *name);

#define EVCL_MAX_DIMS 16

/* A shape: EVCL_SHAPE(3, 4), or EVCL_SHAPE_0D for a single element without axes. */
typedef struct evcl_shape {
    int ndim;
    int64_t dims[EVCL_MAX_DIMS];
} evcl_shape;

/* A list of axes: EVCL_AXES(0, -1). Negative axes count from the end. A zeroed list (EVCL_DEFAULT_AXES) is
 * the function's default, mostly "all"; EVCL_NO_AXES is Python's axis=(). */
typedef struct evcl_axes {
    int count;
    int axis[EVCL_MAX_DIMS];
} evcl_axes;

/* EVCL_PARAMS(sum, .axes = EVCL_AXES(0)) makes a `const evcl_sum_params *` with its size filled in and every
 * other field zero, which always means the default. NULL in its place is all defaults. The size lets later
 * releases append fields: a struct that you fill yourself needs `.size = sizeof params`.
 *
 * What EVCL_PARAMS, EVCL_AFTER and EVCL_OUT point to lives to the end of the block in C, and to the end of
 * the statement in C++. */
#ifdef __cplusplus

namespace evcl_detail
{
template <class List, class Item, class... Items> inline List list(Items... items)
{
    static_assert(sizeof...(items) <= EVCL_MAX_DIMS, "an array has at most 16 axes");
    return List{static_cast<int>(sizeof...(items)), {static_cast<Item>(items)...}};
}
template <class T> inline T *address(T &&temporary)
{
    return &temporary;
}
} // namespace evcl_detail

#define EVCL_SHAPE(...) (evcl_detail::list<evcl_shape, int64_t>(__VA_ARGS__))
#define EVCL_SHAPE_0D (evcl_shape{0, {0}})
#define EVCL_AXES(...) (evcl_detail::list<evcl_axes, int>(__VA_ARGS__))
#define EVCL_DEFAULT_AXES (evcl_axes{0, {0}})
#define EVCL_NO_AXES (evcl_axes{-1, {0}})
#define EVCL_PARAMS(name, ...) \
    (evcl_detail::address(evcl_##name##_params{.size = sizeof(evcl_##name##_params), __VA_ARGS__}))

#else

#define EVCL_COUNT_OF(type, ...) (sizeof((type[]){__VA_ARGS__}) / sizeof(type))
#define EVCL_SHAPE(...) ((evcl_shape){(int)EVCL_COUNT_OF(int64_t, __VA_ARGS__), {__VA_ARGS__}})
#define EVCL_SHAPE_0D ((evcl_shape){0, {0}})
#define EVCL_AXES(...) ((evcl_axes){(int)EVCL_COUNT_OF(int, __VA_ARGS__), {__VA_ARGS__}})
#define EVCL_DEFAULT_AXES ((evcl_axes){0, {0}})
#define EVCL_NO_AXES ((evcl_axes){-1, {0}})
#define EVCL_PARAMS(name, ...) (&(evcl_##name##_params){.size = sizeof(evcl_##name##_params), __VA_ARGS__})

#endif

#endif
