/* What a name or a part of an expression stands for: Python's objects, as far as programs have them. */
#ifndef EVI_VALUE_H
#define EVI_VALUE_H

#include "base/scalar.h"
#include "graph/term.h"
#include "ir/number.h"
#include "lang/tape.h"

/* The elements that an array and all its views share. */
typedef struct evi_storage {
    evi_operand memory;  /* C order, unless it is the caller's; it has no buffer until it needs one */
    evi_term *content;   /* its values, if `memory` does not have them yet */
    const char *name;    /* if the memory is the caller's, the name that it was bound to */
    bool writes_at_once; /* other views of the caller's memory are about, so it cannot have `content` */
    bool held_back; /* `memory` is a copy for now, of the caller's buffer `original`; see held_writes.c */
    bool changed;   /* while held back */
    int original;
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
    EVI_VALUE_SLICE,    /* its items are start, stop and step */
    EVI_VALUE_KEYWORD,  /* an argument, which is its one item, with the name in `text` */
    EVI_VALUE_FUNCTION, /* a method's array is its one item */
    EVI_VALUE_MODULE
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
    evcl_array view; /* of an array, within its storage; a number as a weak scalar; or just a dtype */
    evi_storage *storage;
    bool immutable; /* an array that NumPy would give as a scalar, which `+=` replaces rather than changes */
    bool literal;   /* a number that the program's text alone decides */
    evi_number number;
    evi_tape_ref taped; /* of a number that another run may change */
    const char *text;
    const struct evi_builtin *function;
    const struct evi_operation *operation;
    int count, depth;
    struct evi_value **items;
    uint64_t stamp;
} evi_value;

/* For messages: "a tuple". */
const char *evi_value_kind_name(const evi_value *value);

/* An integer of more than 64 bits, which only a float can take. */
static inline bool evi_value_is_too_wide(const evi_value *value)
{
    return value->kind == EVI_VALUE_NUMBER && value->number.kind == EVI_KIND_SIGNED &&
           evi_dtype_is_inexact(value->view.dtype);
}

/* A weak integer whose value only the device knows, so that the host cannot tell what it fits. */
static inline bool evi_value_is_unknown_integer(const evi_value *value)
{
    return value->kind == EVI_VALUE_ARRAY && evi_is_weak_integer(&value->view);
}

/* The value of a number, or of a scalar such as int32(3), which the host knows too. */
bool evi_known_scalar(const evi_value *value, evcl_array *scalar);

static inline bool evi_value_is_sequence(const evi_value *value)
{
    return value->kind == EVI_VALUE_TUPLE || value->kind == EVI_VALUE_LIST;
}

/* These give NULL after an error, and take NULL for that in turn. */

evi_value *evi_value_create(evi_terms *terms, evi_value_kind kind);
evi_value *evi_value_number(evi_terms *terms, evi_number number, bool literal);
evi_value *evi_value_sequence(evi_terms *terms, evi_value_kind kind, evi_value *const *items, int count);

/* A new array. A result without axes is immutable, as NumPy's are. */
evi_value *evi_value_array(evi_terms *terms, evi_term *content);
evi_value *evi_value_result(evi_terms *terms, evi_term *content);

/* An array over memory that has its values. */
evi_value *evi_value_over(evi_terms *terms, const evi_operand *memory);

/* The present values of an array or a number. This never writes to an array's memory. */
evi_term *evi_value_term(evi_terms *terms, const evi_value *value);

/* Makes the call fail, once it runs, unless the integer part of this real array fits `dtype`. */
bool evi_value_check_fits_on_device(evi_terms *terms, const evi_value *value, evcl_dtype dtype);

/* To become an element, an integer must fit, and a complex number needs a complex or bool dtype. */
bool evi_value_check_storable(evi_terms *terms, const evi_value *value, evcl_dtype dtype);

/* The present values converted to `dtype`, which a number that is an integer must fit. */
evi_term *evi_value_term_as(evi_terms *terms, const evi_value *value, evcl_dtype dtype);

static inline bool evi_value_is_whole(const evi_value *array)
{
    return evi_same_elements(&array->view, &array->storage->memory.view);
}

#endif
