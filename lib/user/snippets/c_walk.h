/* Goes through OpenCL C token by token, with enough of the surroundings to tell how a name is used. */
#ifndef EVI_C_WALK_H
#define EVI_C_WALK_H

#include "ir/c_tokens.h"

#define EVI_ASSIGNMENTS "= += -= *= /= %= &= |= ^= <<= >>= ++ --"
#define EVI_JUMPS "return goto continue break PYOPENCL_ELWISE_CONTINUE"

/* Start with just the reader. */
typedef struct evi_c_walk {
    evi_c_reader reader;
    evi_c_token token, previous;
    int depth;          /* of all kinds of bracket, outside directives */
    bool after_address; /* only opening parentheses lie between the token and a unary & */
    bool at_address, after_operand, only_names;
} evi_c_walk;

/* False at the end. */
bool evi_c_walk_next(evi_c_walk *walk);

/* Whether the token is this name, and not a member that is called so. */
bool evi_c_walk_is_at(const evi_c_walk *walk, const char *name);

/* Whether the token is followed by [i], which `after` is then past. */
bool evi_c_walk_has_plain_index(const evi_c_walk *walk, evi_c_reader *after);

#endif
