/* What a name or a part of an expression stands for: Python's objects, as far as programs have them. */
#ifndef EVI_VALUE_H
#define EVI_VALUE_H

#include "base/scalar.h"
#include "graph/graph.h"
#include "graph/tape.h"
#include "ir/number.h"

/* The elements that an array and all its views share. */
typedef struct evi_storage {
    int buffer;
    const char *name; /* if the memory is the caller's, the name that it was bound to */
    bool held_back;   /* `buffer` is a copy for now, of the caller's `original`; see waits.c */
    bool changed;     /* while held back */
    int original;

    /* See homes.c. */
    uint64_t home_of; /* a join's id, or 0 */
    bool frozen, has_several_names;
    const char *seen_as; /* the name of the caller's array that it is, or stands in for, if the caller would
                            miss a change */
    bool aliased;        /* another of the caller's arrays may overlap it */
    struct evi_storage *copy_of;      /* for what would be a view of that, if the host knew its index */
    uint64_t version, copied_version; /* which count changes in place */
    uint64_t stamp;
} evi_storage;

typedef enum evi_value_kind {
    EVI_VALUE_NONE,
    EVI_VALUE_ELLIPSIS,
    EVI_VALUE_NUMBER,
    EVI_VALUE_ARRAY,
    EVI_VALUE_DTYPE, /* one that is named by a type of Python's has that in `text` */
    EVI_VALUE_STRING,
    EVI_VALUE_TUPLE, /* its items may have names, in `text` and split by '|' */
    EVI_VALUE_LIST,
    EVI_VALUE_DICT,     /* its items are keys and values in turn */
    EVI_VALUE_SLICE,    /* its items are start, stop and step */
    EVI_VALUE_RANGE,    /* its items are start and step, and `number` is its length */
    EVI_VALUE_ZIP,      /* of its items, with its length in `number` */
    EVI_VALUE_KEYWORD,  /* an argument, which is its one item, with the name in `text` */
    EVI_VALUE_FUNCTION, /* its items are its first arguments, or the defaults of the program's own */
    EVI_VALUE_MODULE,
    EVI_VALUE_SPARSE, /* for these two, see sparse.h */
    EVI_VALUE_OPERATOR,
    EVI_VALUE_CONFLICT /* of paths that have joined; `status` and `text` are the error of using it */
} evi_value_kind;

/* What a rehearsal knows of a value; see rehearsal.c. */
typedef enum evi_certainty {
    EVI_CERTAIN,
    EVI_GUESSED, /* its lengths may be wrong, but not its kind, dtype or number of axes */
    EVI_UNKNOWN
} evi_certainty;

/* None changes once it is made, but for being pinned, though an array's elements can. */
typedef struct evi_value {
    evi_value_kind kind;
    evi_certainty certainty;
    evcl_array view; /* of an array within its storage; a scalar, which is weak for a number; or a dtype */
    evi_storage *storage;
    bool immutable;  /* an array that NumPy would give as a scalar, which `+=` replaces rather than changes */
    bool literal;    /* a number that the program's text alone decides */
    bool is_pythons; /* a function that was named without a module, or the list of a generator's items */
    bool is_raised;  /* the None that a function gives after `raise`, when the device has failed already */
    evi_number number;
    evi_tape_ref taped; /* of a number that another run may change */
    const char *text;
    const struct evi_builtin *function;
    const struct evi_operation *operation;
    const struct evi_instruction *definition;
    uint64_t maker;                            /* the call of the function whose names this one reads, or 0 */
    const struct evi_linked *linked;           /* of a function of the library */
    const struct evi_placeholder *placeholder; /* of an array in a string */
    const struct evi_derivation *derivation;   /* see windows.h */
    evcl_status status;
    int count, depth, capacity;
    struct evi_value **items;
    uint64_t stamp;
    struct evi_value *successor; /* see lists.c */
} evi_value;

enum {
    EVI_MOST_LISTED = 1 << 20 /* items of a tuple or a list */
};

/* For messages: "a tuple". */
const char *evi_value_kind_name(const evi_value *value);

/* An integer of more than 64 bits, which only a float can take. */
static inline bool evi_value_is_too_wide(const evi_value *value)
{
    return value->kind == EVI_VALUE_NUMBER && value->number.kind == EVI_KIND_SIGNED &&
           evi_dtype_is_inexact(value->view.dtype);
}

/* The value of a number, or of a scalar such as int32(3), which the host knows too. */
bool evi_known_scalar(const evi_value *value, evcl_array *scalar);

static inline bool evi_value_is_sequence(const evi_value *value)
{
    return value->kind == EVI_VALUE_TUPLE || value->kind == EVI_VALUE_LIST;
}

static inline bool evi_value_is_linear_map(const evi_value *value)
{
    return value->kind == EVI_VALUE_SPARSE || value->kind == EVI_VALUE_OPERATOR;
}

/* These give NULL after an error, and take NULL for that in turn. */

evi_value *evi_value_create(evi_graph *graph, evi_value_kind kind);
evi_value *evi_value_number(evi_graph *graph, evi_number number, bool literal);
evi_value *evi_value_sequence(evi_graph *graph, evi_value_kind kind, evi_value *const *items, int count);

/* An array over memory, or a scalar. */
evi_value *evi_value_over(evi_graph *graph, const evi_operand *memory);

/* Of an array or a number. */
evi_operand evi_value_operand(const evi_value *value);

/* To become an element, an integer must fit, and a complex number needs a complex or bool dtype. */
bool evi_value_check_storable(evi_graph *graph, const evi_value *value, evcl_dtype dtype);

/* The host's part of the first of those checks. */
bool evi_value_check_fits(evi_graph *graph, const evi_value *value, evcl_dtype dtype);

/* The values converted to `dtype`, which a number that is an integer must fit. */
const evi_term *evi_value_read(evi_graph *graph, const evi_value *value, evcl_dtype dtype);

#endif
