/* The argument list of a snippet, and the names of types. */
#ifndef EVI_PARAMETERS_H
#define EVI_PARAMETERS_H

#include "base/dtype.h"
#include "base/text.h"
#include "ir/c_tokens.h"

/* A dtype, or one of these, which a call settles. */
typedef uint8_t evi_type;
enum {
    EVI_TYPE_GENERIC = EVI_DTYPE_END, /* A, and then the other capitals */
    EVI_TYPE_ACCUMULATOR = EVI_TYPE_GENERIC + 26,
    EVI_TYPE_RESULT,
    EVI_TYPE_END
};

/* The dtype of each type in one call, or 0. */
typedef struct evi_type_table {
    uint8_t of[EVI_TYPE_END];
} evi_type_table;

/* The dtype that snippets hold an element in. */
static inline evcl_dtype evi_computed_dtype(const evi_type_table *types, evi_type type)
{
    return evi_dtype_widened((evcl_dtype)types->of[type]);
}

typedef enum evi_passing {
    EVI_PASS_PLAIN,   /* float x */
    EVI_PASS_ELEMENT, /* float *x, only used as x[i] */
    EVI_PASS_POINTER  /* float *x, used in any way */
} evi_passing;

enum {
    EVI_MAX_PARAMETERS = 48
};

typedef struct evi_parameter {
    char name[EVI_NAME_BYTES];
    evi_type type;
    evi_passing passing;
    bool constant, written;
    bool read;         /* false only if it is certainly assigned first */
    bool indexed_by_i; /* x[i] appears somewhere */
} evi_parameter;

/* Reads up to `limit` declarations, and returns their number or -1. Arrays start as EVI_PASS_ELEMENT. Only
 * the library's own lists are `trusted`: they may use reserved names, accumulator_t and result_t. */
int evi_parameters_parse(const char *list, bool trusted, evi_parameter *parameters, int limit,
                         evi_error *error);

/* The type that one word names within a body, or 0. */
evi_type evi_type_in_code(evi_c_token word);

#endif
