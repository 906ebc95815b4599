/* The descriptor of an operation: all that the library knows about it.
 *
 * tools/api/entries.py finds each EVI_OPERATION() under lib/ops/ at build time. It lists it for expressions,
 * the tests and the manual, and writes its C function if a public header declares evcl_<id>. */
#ifndef EVI_OPERATION_H
#define EVI_OPERATION_H

#include "graph/graph.h"

#include <evcl/arguments.h>

enum {
    EVI_MAX_OUTPUTS = EVCL_MAX_DIMS,
    EVI_MAX_INPUTS = 6,
    EVI_MAX_PARAMETERS = 12,
    EVI_MAX_PARAMS_BYTES = 1536
};

/* The arguments of one call. Those of each type are in the order of the C function's. */
typedef struct evi_request {
    const struct evi_operation *operation;
    evcl_array *out[EVI_MAX_OUTPUTS];
    const evcl_array *in[EVI_MAX_INPUTS];
    const evcl_shape *shapes[2];
    const evcl_arguments *list;
    const char *text;    /* only for plans that lower */
    int64_t integers[3]; /* and bools */
    double real;
    evcl_dtype dtype;
    bool flattens;      /* a program gave axis=None */
    const void *params; /* whole, with its reserved bytes checked */
} evi_request;

/* What a program may pass, and the type that it arrives as. */
typedef enum evi_parameter_kind {
    EVI_TAKES_ARRAY, /* evcl_array; a number is a weak scalar, and an omitted input is evcl_none() */
    EVI_TAKES_DATA,  /* the same, where a number only goes to a kernel, so that its value needs no new plan */
    EVI_TAKES_LOW,   /* data, of which a huge negative integer counts as omitted */
    EVI_TAKES_HIGH,  /* or a huge positive one */
    EVI_TAKES_TYPED, /* evcl_array; a number gets a dtype, as from asarray() */
    EVI_TAKES_VIEWED,  /* the same, in memory; a result in that memory is a view of it */
    EVI_TAKES_INDICES, /* evcl_array; an empty list is of integers */
    EVI_TAKES_SCALAR,  /* evcl_array, of a number that the host knows */
    EVI_TAKES_PAIR,    /* two evcl_array fields in a row */
    EVI_TAKES_TARGET,  /* the first output, which is changed in place and is no result */
    EVI_TAKES_VALUES,  /* evcl_array, converted to the target's dtype as in an assignment */
    EVI_TAKES_STREAM,  /* evcl_array, an input that is changed in place */
    EVI_TAKES_LIST,    /* evcl_arguments, from a tuple or a list of arrays */
    EVI_TAKES_TEXT,    /* const char *, from a string */
    EVI_TAKES_UNUSED,  /* anything, for IGNORED() */
    EVI_TAKES_INTEGER, /* int64_t; a default of None is EVCL_NONE */
    EVI_TAKES_COUNT,   /* int64_t, which must be positive if it is given */
    EVI_TAKES_FLAG,    /* bool; from a string if there are two choices */
    EVI_TAKES_REAL,    /* double */
    EVI_TAKES_NONZERO, /* double, which must not be 0 if it is given */
    EVI_TAKES_DTYPE,
    EVI_TAKES_CHOICE, /* an enum, from a string */
    EVI_TAKES_SHAPE,
    EVI_TAKES_MARGINS, /* two shapes, from numpy.pad's widths */
    EVI_TAKES_AXES,
    EVI_TAKES_AXES_OR_NONE, /* None sets `flattens` */
    EVI_TAKES_AXIS,         /* evcl_axes of one axis */
    EVI_TAKES_AXIS_OR_NONE, /* the same; None sets `flattens` */
    EVI_TAKES_SUMMED_AXES   /* two evcl_axes fields in a row, from numpy.tensordot's */
} evi_parameter_kind;

typedef struct evi_parameter {
    /* Split by '|', with a default that is not zero after '=': "x|a", "num=50", "axis=None". A '?' before
     * them starts the optional parameters, and a '*' those that only have keywords. One that ends in "..."
     * takes all further arguments without a keyword. */
    const char *keywords;
    evi_parameter_kind kind;
    enum {
        EVI_IN_REQUEST,
        EVI_IN_PARAMS,
        EVI_IGNORED
    } place;
    size_t offset;
    const char *choices; /* the enum's values in order, split by '|' */
} evi_parameter;

/* ARGUMENT() takes the request's next place of its type. FIELD() and CHOICE() are fields of the struct that
 * the macro PARAMS names. Every array among those must be listed. */
/* clang-format off */
#define ARGUMENT(kind, keywords) {keywords, EVI_TAKES_##kind, EVI_IN_REQUEST, 0, NULL}
#define FIELD(kind, keywords, field) {keywords, EVI_TAKES_##kind, EVI_IN_PARAMS, offsetof(PARAMS, field), NULL}
#define CHOICE(keywords, field, choices) {keywords, EVI_TAKES_CHOICE, EVI_IN_PARAMS, offsetof(PARAMS, field), choices}
#define IGNORED(kind, keywords, choices) {keywords, EVI_TAKES_##kind, EVI_IGNORED, 0, choices}
#define TAKES(...) (const evi_parameter[]){__VA_ARGS__, {0}}
/* clang-format on */

/* Checks the arguments, takes the outputs and adds the work to the call. It has no other effect, so running
 * it with launches left out infers the outputs' dtypes and shapes. */
typedef bool evi_plan(evi_call *call, const evi_request *request);

typedef struct evi_operation {
    /* In programs, split by '|': "concat|concatenate", "evcl.top_k". One that starts with '.' is a method. */
    const char *names;
    evi_plan *plan;
    int variant; /* for a plan that serves several operations */
    const evi_parameter *parameters;
    /* A call on the arrays of tests/support/examples.h, which the tests run and the manual shows. */
    const char *example;
    const char
        *results; /* their names, split by '|', if there are several; "..." for one for each listed array */
    bool lowers;  /* the plan launches nothing itself: it only adds statements and other operations */
    bool keeps_plans;  /* of C calls; it may take nothing but arrays */
    bool gives_arrays; /* also without axes, where most of NumPy's functions give a scalar */
    bool picks;        /* it only touches the elements of its first array that indices name */
    bool unstacks;     /* a program gets the rows of the first result as a tuple */
} evi_operation;

#define EVI_OPERATION(id, id_names, ...) \
    const evi_operation evi_operation_##id = {.names = id_names, __VA_ARGS__}

/* Generated. The list ends with NULL. */
extern const evi_operation *const evi_operations[];

/* By one of its names, or NULL. */
const evi_operation *evi_find_operation(const char *name);

/* For plans that lower, and for programs. Their arrays stand for operands of the call, as evi_input() gives
 * them, and may be viewed in any way. After an error all these do nothing. */
evcl_array evi_input(evi_call *call, const char *argument, const evcl_array *array);

/* Adds an operation to the call's graph. Its zeroed outputs become temporaries. `params` may be NULL. */
bool evi_perform(evi_call *call, const evi_request *request);

/* The same for one with a single output, which it returns: evi_do(call, add, .in = {&x, &y}). */
evcl_array evi_result_of(evi_call *call, const evi_operation *operation, evi_request request);
#define evi_do(call, id, ...) evi_result_of(call, &evi_operation_##id, (evi_request){__VA_ARGS__})

/* Its elements in one row: a view if there is one, and else a copy. */
evcl_array evi_as_row(evi_call *call, const evcl_array *array);

/* Makes such an array one of the plan's outputs. */
bool evi_give(evi_call *call, evcl_array *out, evcl_array result);

/* Makes the first output `source`, broadcast to `shape` and converted to `dtype`. */
bool evi_produce(evi_call *call, evcl_dtype dtype, const evcl_shape *shape, const char *argument,
                 const evi_operand *source);

/* For a plan that finds that it cannot lower: hands its request, untouched, to one that launches. */
bool evi_perform_whole(evi_call *call, const evi_request *request, evi_plan *plan);

/* All of a C function after its call has begun and its params were read. */
evcl_event evi_call_end_performing(evi_call *call, const evi_request *request);

#endif
