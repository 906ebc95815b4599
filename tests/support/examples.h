/* The examples in the descriptors, as programs and as calls of the C functions. Programs that use this are
 * linked with the static library, wrapped as `example_links` in meson.build says. */
#ifndef TESTS_EXAMPLES_H
#define TESTS_EXAMPLES_H

#include "device.h"
#include "ops/operation.h"

enum {
    SIDE = 16,
    SHORT = SIDE * SIDE,
    EXAMPLE_INPUTS = 4
};

/* The arrays that examples name. */
typedef struct example_inputs {
    evcl_array x; /* small whole numbers, as float32 */
    evcl_array v, m,
        first;          /* views of its start: a vector of SHORT, a matrix of SIDE by SIDE, and 3 elements */
    evcl_array n, mask; /* SHORT of int64 below SIDE, and of bool */
    evcl_array stream;
} example_inputs;

/* Uploads them on `q`. `whole` gets x, n, mask and stream, and `values` their elements. */
example_inputs make_example_inputs(int64_t length, evcl_array *whole, void **values);

/* Generated. The list ends with a zeroed entry. */
typedef struct c_function {
    const evi_operation *operation;
    const char *name;
    size_t params_size;
    evcl_event (*call)(evcl_queue *q, const evi_request *request, const evcl_wait_list *wait_for);
} c_function;
extern const c_function c_functions[];

typedef struct example {
    const evi_operation *operation;
    const c_function *function; /* or NULL */
    bool waits;
    example_inputs inputs;
    evi_request request; /* as the program made it, but on the arrays themselves */
    evcl_array arrays[EVI_MAX_INPUTS + 1], listed[EVI_MAX_OUTPUTS];
    evcl_arguments list;
    char text[64];
    evcl_shape shapes[2];
    uint64_t params[EVI_MAX_PARAMS_BYTES / sizeof(uint64_t)];
} example;

/* Runs it once on `q`, to find its arguments. False if it needs a part that evcl was built without. */
bool read_example(example *found, const evi_operation *operation, const example_inputs *inputs);

/* To other arrays of the same shapes. */
void move_example(example *tried, const example_inputs *inputs);

/* `out` has room for EVI_MAX_OUTPUTS zeroed arrays. */
evcl_event run_as_program(const example *tried, evcl_array *out, const evcl_wait_list *wait_for);
evcl_event run_in_c(example *tried, evcl_array *out, const evcl_wait_list *wait_for);

#endif
