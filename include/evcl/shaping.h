/* Joining, repeating, rolling and padding. Unlike the views of <evcl/view.h>, these copy elements. */
#ifndef EVCL_SHAPING_H
#define EVCL_SHAPING_H

#include <evcl/arguments.h>
#include <evcl/event.h>

typedef struct evcl_concat_params {
    size_t size;
    evcl_axes axes;      /* one axis, by default the first */
    bool flatten;        /* join the arrays as rows in C order, whatever their shapes: NumPy's axis=None */
    uint8_t reserved[3]; /* zero */
} evcl_concat_params;

/* Joins one or more arrays, EVCL_ARGS(a, b), along an axis, in their promoted dtype. Their other lengths must
 * agree. */
EVCL_API evcl_event evcl_concat(evcl_queue *q, evcl_array *out, const evcl_arguments *arrays,
                                const evcl_concat_params *params, const evcl_wait_list *wait_for);

typedef struct evcl_stack_params {
    size_t size;
    evcl_axes axes;    /* the new axis, counted among the result's; by default the first */
    uint32_t reserved; /* zero */
} evcl_stack_params;

/* Joins arrays of one shape along a new axis. */
EVCL_API evcl_event evcl_stack(evcl_queue *q, evcl_array *out, const evcl_arguments *arrays,
                               const evcl_stack_params *params, const evcl_wait_list *wait_for);

typedef struct evcl_tile_params {
    size_t size;
} evcl_tile_params;

/* Lays copies of x side by side, so many along each axis. The shorter of x's shape and `repetitions` starts
 * with ones. */
EVCL_API evcl_event evcl_tile(evcl_queue *q, evcl_array *out, evcl_array x, evcl_shape repetitions,
                              const evcl_tile_params *params, const evcl_wait_list *wait_for);

typedef struct evcl_repeat_params {
    size_t size;
    int64_t capacity;  /* the length of the axis in a new output of the bounded form; refused otherwise */
    evcl_axes axes;    /* one axis; by default x is read as one row, in C order */
    uint32_t reserved; /* zero */
} evcl_repeat_params;

typedef evcl_repeat_params evcl_repeat_bounded_params;

/* Repeats each element along an axis. `repeats` has one integer for all, or one for each.
 *
 * With a scalar it does not wait, and takes no variable. With an array it WAITS for its wait list and its
 * inputs, to learn the length, and cannot be recorded. */
EVCL_API evcl_event evcl_repeat(evcl_queue *q, evcl_array *out, evcl_array x, evcl_array repeats,
                                const evcl_repeat_params *params, const evcl_wait_list *wait_for);

/* The same without ever waiting. The axis is as long as that of an existing output, else params.capacity:
 * elements beyond that are dropped, and places to spare become zero. The 0-d int64 `count`, which may be
 * NULL, gets the true length. A negative number fails the event. */
EVCL_API evcl_event evcl_repeat_bounded(evcl_queue *q, evcl_array *out, evcl_array *count, evcl_array x,
                                        evcl_array repeats, const evcl_repeat_bounded_params *params,
                                        const evcl_wait_list *wait_for);

typedef struct evcl_roll_params {
    size_t size;
    evcl_axes axes;    /* by default x is rolled as one row, in C order */
    uint32_t reserved; /* zero */
} evcl_roll_params;

/* Moves elements towards higher indices, and those that fall off to the front. `shifts` has one number for
 * all the axes, or one for each: EVCL_SHAPE(1, -2). Several for one axis add up. */
EVCL_API evcl_event evcl_roll(evcl_queue *q, evcl_array *out, evcl_array x, evcl_shape shifts,
                              const evcl_roll_params *params, const evcl_wait_list *wait_for);

/* What two places on each side of 1 2 3 become. Each has the value of the evcl_border that does the same. */
typedef enum evcl_pad_mode {
    EVCL_PAD_CONSTANT = 0, /* 0 0 1 2 3 0 0 */
    EVCL_PAD_EDGE,         /* 1 1 1 2 3 3 3 */
    EVCL_PAD_SYMMETRIC,    /* 2 1 1 2 3 3 2 */
    EVCL_PAD_WRAP,         /* 2 3 1 2 3 1 2 */
    EVCL_PAD_REFLECT       /* 3 2 1 2 3 2 1 */
} evcl_pad_mode;

typedef struct evcl_pad_params {
    size_t size;
    evcl_axes axes; /* by default all, in order */
    evcl_pad_mode mode;
    evcl_array value; /* the constant: a scalar or a 0-d array, converted as by evcl_astype(); by default 0 */
} evcl_pad_params;

/* Widens x. `before` and `after` each have one margin for all the axes, or one for each. A margin may be
 * wider than its axis, but only a constant can widen an empty one. */
EVCL_API evcl_event evcl_pad(evcl_queue *q, evcl_array *out, evcl_array x, evcl_shape before,
                             evcl_shape after, const evcl_pad_params *params, const evcl_wait_list *wait_for);

typedef struct evcl_meshgrid_params {
    size_t size;
    bool matrix_indexing; /* NumPy's "ij". By default, as with its "xy", the first two axes are swapped */
    uint8_t reserved[7];  /* zero */
} evcl_meshgrid_params;

/* outs[i] gets vector i, with its own dtype, along axis i of a grid that has an axis for each vector. Where
 * the grids are only read, evcl_expand_dims() and broadcasting do the same without any memory. */
EVCL_API evcl_event evcl_meshgrid(evcl_queue *q, evcl_array *outs, const evcl_arguments *vectors,
                                  const evcl_meshgrid_params *params, const evcl_wait_list *wait_for);

typedef struct evcl_tril_params {
    size_t size;
    int64_t diagonal; /* the last one that is kept: 0 is the main one, and positive ones lie above it */
} evcl_tril_params;

typedef evcl_tril_params evcl_triu_params;

/* The matrices in the last two axes, with zeros above or below a diagonal. A vector counts as each row of a
 * square matrix. */
EVCL_API evcl_event evcl_tril(evcl_queue *q, evcl_array *out, evcl_array x, const evcl_tril_params *params,
                              const evcl_wait_list *wait_for);
EVCL_API evcl_event evcl_triu(evcl_queue *q, evcl_array *out, evcl_array x, const evcl_triu_params *params,
                              const evcl_wait_list *wait_for);

#endif
