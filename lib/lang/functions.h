/* The functions of expressions: a table row and a handler each.
 *
 * A handler that is not fused runs an operation's plan as a step:
 *
 *     evcl_array x, out = {0};
 *     return evi_as_array(m, arguments[0], "x", &x) && evi_plan_sort(evi_begin_step(m, &out), &x, &params)
 *                ? evi_step_result(m, &out) : NULL;
 *
 * Steps run in the program's order, once each, whether their results are used or not. */
#ifndef EVI_FUNCTIONS_H
#define EVI_FUNCTIONS_H

#include "lang/machine.h"
#include "ops/operation.h"

typedef struct evi_builtin evi_builtin;

/* `arguments` has one entry for each parameter. That of an optional one is NULL if it was omitted, or None.
 */
typedef evi_value *evi_handler(evi_machine *m, const evi_builtin *self, evi_value *const *arguments);

struct evi_builtin {
    /* Its names, split by '|': "concat|concatenate", "evcl.top_k". One that starts with '.' is a method. */
    const char *names;

    /* Split by ' ', each with its keywords split by '|': "x|a ? axis * keepdims". Those after '?' are
     * optional, and those after '*' only have keywords. A first one that ends in "..." gets a tuple of all
     * the arguments without a keyword. One such as "axis|None" keeps a None, which is not its default. */
    const char *parameters;

    evi_handler *handler;
    int variant; /* for a handler that serves several rows */
};

/* Each ends with a zeroed row. */
extern const evi_builtin evi_math_builtins[], evi_reduction_builtins[], evi_view_builtins[],
    evi_creation_builtins[];
extern const evi_builtin evi_scan_builtins[], evi_selection_builtins[], evi_sorting_builtins[],
    evi_indexing_builtins[], evi_shaping_builtins[], evi_random_builtins[];

extern const evi_builtin evi_fft_builtins[], evi_linalg_builtins[], evi_convolution_builtins[],
    evi_interpolation_builtins[];

evi_value *evi_call_operation(evi_machine *m, const evi_operation *operation, evi_value *const *arguments);

/* convert.c. `name` is the parameter's, for messages. Where `value` is NULL, *result keeps its default. */

bool evi_as_integer(evi_machine *m, const evi_value *value, const char *name, int64_t *result);
bool evi_as_axis(evi_machine *m, const evi_value *value, const char *name, int *result);
bool evi_as_bool(evi_machine *m, const evi_value *value, const char *name, bool *result);
bool evi_as_real(evi_machine *m, const evi_value *value, const char *name, double *result);
bool evi_as_scalar(evi_machine *m, const evi_value *value, const char *name, evcl_array *result);
bool evi_as_dtype(evi_machine *m, const evi_value *value, const char *name, evcl_dtype *result);
bool evi_as_shape(evi_machine *m, const evi_value *value, const char *name, evcl_shape *result);
bool evi_as_axes(evi_machine *m, const evi_value *value, const char *name, evcl_axes *result);

/* The position of a string among `choices`, which '|' splits, from 0. */
bool evi_as_choice(evi_machine *m, const evi_value *value, const char *name, const char *choices,
                   int *result);

/* The position of `text` among `choices`, which end at a space or with the string; or -1. */
int evi_find_choice(const char *text, const char *choices);

/* A number or an array as it is, and nested lists of numbers as an array. */
evi_value *evi_as_operand(evi_machine *m, evi_value *value, const char *name);

/* The same, but a number becomes an array too; and a list has `dtype`, unless that is 0. */
evi_value *evi_as_array_value(evi_machine *m, evi_value *value, const char *name, evcl_dtype dtype);

/* An input for a plan: an array, which this computes if need be; or a number, as a weak scalar. */
bool evi_as_array(evi_machine *m, evi_value *value, const char *name, evcl_array *result);

/* An array for a plan to read and change in place. Take it before the plan's inputs. */
bool evi_as_writable(evi_machine *m, evi_value *value, const char *name, evcl_array *result);

/* The call, with `out` as the output of the next plan. */
static inline evi_call *evi_begin_step(evi_machine *m, evcl_array *out)
{
    evi_call_nest(m->call, out);
    return m->call;
}

/* An output that a plan has allocated. Several go into evi_value_sequence(). */
evi_value *evi_step_result(evi_machine *m, const evcl_array *out);

/* For a result whose shape depends on data: refuses it unless the caller allows a wait. */
bool evi_check_may_wait(evi_machine *m);

/* x[index] and x[index] = value, where the index is one bool array; and where it is any other with an array
 * in it, whose lists have become arrays. All their values are live. */
evi_value *evi_get_by_mask(evi_machine *m, evi_value *x, evi_value *mask);
bool evi_set_by_mask(evi_machine *m, evi_value *x, evi_value *mask, evi_value *value);
evi_value *evi_get_by_arrays(evi_machine *m, evi_value *x, evi_value *const *indices, int count);
bool evi_set_by_arrays(evi_machine *m, evi_value *x, evi_value *const *indices, int count, evi_value *value);

/* x[indices], where they are only integers, slices, None and '...'. */
evi_value *evi_basic_view(evi_machine *m, const evi_value *x, evi_value *const *indices, int count);

/* numpy.moveaxis */
evi_value *evi_move_axes(evi_machine *m, const evi_value *x, const evcl_axes *from, const evcl_axes *to);

/* Nested tuples or lists of numbers and arrays as an array, of their own dtype if `dtype` is 0. */
evi_value *evi_array_of_numbers(evi_machine *m, const evi_value *lists, evcl_dtype dtype);

/* sum(x * y, axis=-1) in their common dtype, where that axis does not broadcast. */
evi_value *evi_sum_of_products(evi_machine *m, const evi_value *x, const evi_value *y);

/* x @ y */
evi_value *evi_matmul(evi_machine *m, evi_value *x, evi_value *y);

/* The real or the imaginary parts, as a view where NumPy's are one. */
evi_value *evi_complex_part(evi_machine *m, evi_value *x, bool imaginary);

/* A new array with the values of x, converted as by evcl_astype(). */
evi_value *evi_converted(evi_machine *m, evi_value *x, evcl_dtype dtype);

/* Whether its numbers only go to kernels, or it pins them itself. */
bool evi_takes_numbers_as_data(const evi_value *function);

#endif
