/* Python's objects other than numbers and arrays: sequences, strings and dtypes. */
#ifndef EVI_LANG_OBJECTS_H
#define EVI_LANG_OBJECTS_H

#include "io/python_format.h"
#include "lang/functions.h"

/* iterables.c */

/* Of a tuple, a list, a range, a zip or an array with axes. */
bool evi_length_of(evi_machine *m, const evi_value *iterable, int64_t *length);

/* `position` is in range, and may be on the device. */
evi_value *evi_item_at(evi_machine *m, evi_value *iterable, evi_value *position);

/* A new tuple or list of them all. */
evi_value *evi_items_of(evi_machine *m, evi_value *iterable, evi_value_kind kind);

/* What NumPy's functions take it for: a range is a list or an array, and a zip a list. Others stay as they
 * are. */
evi_value *evi_without_iterators(evi_machine *m, evi_value *value);

/* *iterable, as an item of a tuple or a list, or as an argument. */
evi_value *evi_starred(evi_machine *m, evi_value *iterable);

/* Replaces each *value among the top of the stack by its items, and changes the count to match. */
bool evi_spread_stars(evi_machine *m, int *count);

/* lists.c. A list or a dict that is changed becomes a new value, which takes its place wherever the program
 * has it. */

bool evi_list_extend(evi_machine *m, evi_value *list, evi_value *const *items, int count);
bool evi_list_set(evi_machine *m, evi_value *list, int position, evi_value *item);

/* dicts.c. The items of a dict are its keys and values in turn. */

evi_value *evi_dict_of(evi_machine *m, evi_value *pairs);
/* dict(), whose keywords are its keys. */
evi_value *evi_dict_of_arguments(evi_machine *m, evi_value *const *arguments, int count);
/* The position of the key among the items, or -1. */
int evi_dict_find(evi_machine *m, const evi_value *dict, evi_value *key);
evi_value *evi_dict_get(evi_machine *m, const evi_value *dict, evi_value *key);
bool evi_dict_set(evi_machine *m, evi_value *dict, evi_value *key, evi_value *value);

/* object_operators.c */

/* Python's ==, for what the host knows. */
bool evi_are_equal(evi_machine *m, evi_value *x, evi_value *y);

/* Python's operator, where NumPy has no say. NULL without an error if it has. */
evi_value *evi_operate_on_objects(evi_machine *m, evi_op op, evi_value *x, evi_value *y);
evi_value *evi_run_intrinsic(evi_machine *m, evi_intrinsic intrinsic, evi_value *const *operands, int count);

/* strings.c */

/* How a value in a string is to be shown. */
typedef struct evi_placeholder {
    evi_format_spec spec;
    bool as_repr;
} evi_placeholder;

/* These give a string. Where it shows values that only the device has, its items are its pieces: plain
 * strings, and arrays with a placeholder. */
evi_value *evi_string_of(evi_machine *m, evi_value *value, const evi_placeholder *how);
evi_value *evi_join_strings(evi_machine *m, evi_value *const *strings, int count);

/* formatting.c */

/* `field` is what follows an expression in its braces, such as "!r:>10". */
evi_value *evi_format_field(evi_machine *m, evi_value *value, const char *field);
evi_value *evi_format_by_percent(evi_machine *m, const evi_value *format, evi_value *values);

/* print.c */

bool evi_print(evi_machine *m, const evi_value *string);

/* Fails the program: at once, or when the device gets there. */
bool evi_raise(evi_machine *m, const char *what, evi_value *message);

/* dtypes.c */

/* NULL without an error if there is none of that name. */
evi_value *evi_dtype_attribute(evi_machine *m, const evi_value *type, const char *name);

typedef enum evi_casting {
    EVI_CAST_SAFE = 2,
    EVI_CAST_SAME_KIND,
    EVI_CAST_UNSAFE
} evi_casting;

/* `casting` is NumPy's name for a rule, or NULL. False also after an error. */
bool evi_can_cast(evi_machine *m, evcl_dtype from, evcl_dtype to, const evi_value *casting,
                  evi_casting usual);

/* index_tricks.c */

/* Whether it is mgrid or one of its kin, whose handler takes a subscript. */
bool evi_takes_subscript(const evi_value *value);

/* python.c */

/* Python's own function of a bare name that NumPy has too. NULL without an error where NumPy's applies. */
evi_value *evi_call_as_python(evi_machine *m, const char *name, evi_value *const *arguments, int count);

extern const evi_builtin evi_iterable_builtins[], evi_list_builtins[], evi_format_builtins[],
    evi_print_builtins[], evi_dtype_builtins[], evi_index_builtins[], evi_math_builtins[],
    evi_ufunc_builtins[], evi_dict_builtins[], evi_inspection_builtins[];

#endif
