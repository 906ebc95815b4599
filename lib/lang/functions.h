/* The functions of expressions. All but a few builtins are operations. */
#ifndef EVI_FUNCTIONS_H
#define EVI_FUNCTIONS_H

#include "lang/machine.h"
#include "ops/operation.h"

/* One of the language's own functions, which work on values. The first fields are as in a descriptor. */
typedef struct evi_builtin {
    const char *names;
    const evi_parameter *parameters;
    /* `arguments` has one entry for each parameter. That of an optional one is NULL if it was omitted, or
     * None. */
    evi_value *(*handler)(evi_machine *m, const struct evi_builtin *self, evi_value *const *arguments);
    int variant;
} evi_builtin;

/* Each table ends with a zeroed row, and the list of them with NULL. */
extern const evi_builtin evi_builtins[];
extern const evi_builtin *const evi_builtin_tables[];

static inline const char *evi_keywords_of(const evi_parameter *parameter)
{
    return parameter->keywords + (*parameter->keywords == '?' || *parameter->keywords == '*');
}

/* Whether None differs from leaving it out. */
static inline bool evi_takes_none(const evi_parameter *parameter)
{
    return parameter->kind == EVI_TAKES_AXIS_OR_NONE || parameter->kind == EVI_TAKES_AXES_OR_NONE;
}

/* functions.c */

/* Calls a function or a type by its listed name, for a builtin that is made of others. */
evi_value *evi_call_named(evi_machine *m, const char *name, evi_value *const *arguments, int count);
#define evi_call_by_name(m, name, ...)                         \
    evi_call_named(m, name, (evi_value *const[]){__VA_ARGS__}, \
                   (int)EVI_COUNT(((evi_value *const[]){__VA_ARGS__})))

/* With an argument, or NULL, for each parameter. */
evi_value *evi_call_placed(evi_machine *m, const evi_value *function, evi_value *const *placed);

/* keywords.c */

typedef struct evi_shared_keywords {
    evi_value *out, *where, *initial, *dtype, *casting, *order;
} evi_shared_keywords;

/* False if it is none of them, or is there already. */
bool evi_place_shared_keyword(evi_shared_keywords *shared, const evi_value *keyword);
evi_value *evi_call_with_shared_keywords(evi_machine *m, const evi_value *function, evi_value **placed,
                                         const evi_shared_keywords *shared);

/* fetch.c. A rehearsal guesses 1. */

bool evi_may_fetch(const evi_machine *m, const evi_value *value);
bool evi_fetch(evi_machine *m, const evi_value *value, evcl_array *scalar);

/* In requests.c. `arguments` is as for a handler. */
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

evi_value *evi_integer_value(evi_machine *m, evi_wide_integer value);
evi_value *evi_bool_value(evi_machine *m, bool value);
evi_value *evi_string_value(evi_machine *m, const char *text);
/* name=value, or name=None for NULL. */
evi_value *evi_keyword(evi_machine *m, const char *name, evi_value *value);

/* Of an array, or that asarray() would give a number. */
evcl_dtype evi_value_dtype(const evi_machine *m, const evi_value *value);

/* A number or an array as it is, and nested lists of numbers as an array. */
evi_value *evi_as_operand(evi_machine *m, evi_value *value, const char *name);

/* The same, but a number gets a dtype: it and a list have `dtype`, unless that is 0. */
evi_value *evi_as_array_value(evi_machine *m, evi_value *value, const char *name, evcl_dtype dtype);

/* A number or an array without axes as one of NumPy's scalars. */
evi_value *evi_as_typed_scalar(evi_machine *m, const evi_value *x, evcl_dtype dtype);

/* An input for an operation; a number is a weak scalar. */
bool evi_as_array(evi_machine *m, evi_value *value, const char *name, evcl_array *result);

/* An array for an operation to change in place. Take it before the inputs. */
bool evi_as_writable(evi_machine *m, evi_value *value, const char *name, evcl_array *result);

/* An operation's output, which is zeroed after an error. Without axes it is immutable, as NumPy's are. */
evi_value *evi_result_value(evi_machine *m, evcl_array out);

/* x[index] and x[index] = value, where the index has an array in it, and its lists have become arrays. */
evi_value *evi_get_by_arrays(evi_machine *m, evi_value *x, evi_value *const *indices, int count);
/* `whole` is x, or the array that x has the windows of. */
bool evi_set_by_arrays(evi_machine *m, const evi_operation *operation, const evi_value *whole, evi_value *x,
                       evi_value *const *indices, int count, evi_value *value);

/* x[indices], where they are only integers, slices, None and '...'. */
evi_value *evi_basic_view(evi_machine *m, const evi_value *x, evi_value *const *indices, int count);

/* Nested tuples or lists of numbers and arrays as an array, of their own dtype if `dtype` is 0. */
evi_value *evi_array_of_numbers(evi_machine *m, const evi_value *lists, evcl_dtype dtype);

/* The real or the imaginary parts, as a view where NumPy's are one. */
evi_value *evi_complex_part(evi_machine *m, evi_value *x, bool imaginary);

/* A new array with the values of x, converted as by evcl_astype(). */
evi_value *evi_converted(evi_machine *m, const evi_value *x, evcl_dtype dtype);

#endif
