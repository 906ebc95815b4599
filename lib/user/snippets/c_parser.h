/* Reads the plain subset of OpenCL C into expression nodes: arithmetic, variables, if, return, and functions
 * of those. Both sides of every branch are evaluated, which is harmless, as nothing in it can trap. Whatever
 * else it meets sets c.refused. */
#ifndef EVI_C_PARSER_H
#define EVI_C_PARSER_H

#include "user/snippets/c_arithmetic.h"
#include "user/snippets/parameters.h"

enum {
    EVI_C_MAX_VARIABLES = 128,
    EVI_C_MAX_FUNCTIONS = 16,
    EVI_C_MAX_ARGUMENTS = 8
};

typedef struct evi_c_variable {
    evi_c_token name;
    evcl_dtype dtype;
    bool indexed; /* it is spelt x[i] */
    bool assignable;
    bool outlives; /* its value matters after a return */
    evi_ref value;
} evi_c_variable;

typedef struct evi_c_definition {
    evi_c_token name;
    evcl_dtype result;
    evi_c_reader parameters; /* just past the parenthesis */
} evi_c_definition;

/* A function that is being read, or the part itself. */
typedef struct evi_c_frame {
    int first;            /* of the variables that it sees */
    int result, returned; /* variables; a part has no result, which is -1 */
} evi_c_frame;

typedef struct evi_c_parser {
    evi_c_arithmetic c;
    evi_c_reader reader;
    const evi_type_table *types;
    int depth, steps;
    evi_c_frame frame;
    int count, function_count;
    evi_c_variable variables[EVI_C_MAX_VARIABLES];
    evi_c_definition functions[EVI_C_MAX_FUNCTIONS];
} evi_c_parser;

/* Whether the next token is this one, which is then taken. */
bool evi_c_accept(evi_c_parser *p, const char *spelling);
void evi_c_expect(evi_c_parser *p, const char *spelling);

/* 0 unless the next word is a real type. */
evcl_dtype evi_c_accept_type(evi_c_parser *p);

/* NULL if there is none. It takes the [i] of an element too. */
evi_c_variable *evi_c_take_variable(evi_c_parser *p, evi_c_token name);

/* False if the text is too deep or too long. Lower `depth` again either way. */
bool evi_c_descend(evi_c_parser *p);

evi_ref evi_c_expression(evi_c_parser *p);

/* Returns its index, which is valid even after a refusal. */
int evi_c_add_variable(evi_c_parser *p, evi_c_variable variable);

/* The statements of a part, to the end of the text. */
void evi_c_statements(evi_c_parser *p);

/* Reads a function's definition again for these arguments, or with a count of -1 for any. Returns its value,
 * and leaves the reader after the definition. */
evi_ref evi_c_expand(evi_c_parser *p, const evi_c_definition *function, const evi_ref *arguments, int count);

/* NULL if there is none. */
const evi_c_definition *evi_c_find_function(const evi_c_parser *p, evi_c_token name);

/* Takes the functions of a preamble, which must have nothing else. */
void evi_c_definitions(evi_c_parser *p);

#endif
