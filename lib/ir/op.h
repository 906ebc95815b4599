/* The kinds of expression node. */
#ifndef EVI_OP_H
#define EVI_OP_H

#include "base/dtype.h"
#include "ir/op_table.h"

#define EVI_OP_ENUMERATOR(upper, ...) EVI_OP_##upper,

typedef enum evi_op {
    /* Leaves. Their first argument is a number, not a node. */
    EVI_OP_LOAD,     /* a stream's element */
    EVI_OP_POSITION, /* where a stream without memory stands */
    EVI_OP_SCALAR,   /* a kernel argument, by its first word */
    EVI_OP_CONSTANT, /* an evi_constant */
    EVI_OP_LEFT,     /* a field of a reduction's state */
    EVI_OP_RIGHT,    /* a field of the state that it is combined with */

    EVI_OP_POINTER, /* to a stream's first element, as the argument of a call */
    EVI_OP_NO_ARGUMENTS,

    EVI_OP_ARGUMENT, /* a list of arguments, and one more */
    EVI_OP_CALL,     /* on a list of arguments; then the number of the callee */
    EVI_OP_RESULT,   /* of a call; then the number of the argument that it left the result in */

    EVI_OP_BROADCAST, /* a row's value, for each of its elements; then the sweep that it is known after */

    /* Reduces its argument along the inner axis; then the scalar word of that axis's length, and the builtin
     * that combines. See clsrc/item/inner.cl. */
    EVI_OP_INNER,

    EVI_OP_GATHER,  /* from a pointer, at int32 or int64 offsets */
    EVI_OP_CONVERT, /* C's conversion between real types */
    EVI_OP_ROUND_TO_HALF,
    EVI_OP_NEXTAFTER_HALF,
    EVI_OP_ROUND_TO_BFLOAT,
    EVI_OP_NEXTAFTER_BFLOAT,
    EVI_OP_COMPLEX, /* from its two parts */
    EVI_OP_WHERE,

    EVI_ELEMENTWISE_OPS(EVI_OP_ENUMERATOR)
} evi_op;

/* How operands reach the dtype that an operation computes in. */
typedef enum evi_promotion {
    EVI_PROMOTE_COMMON,
    EVI_PROMOTE_TO_NUMBER,    /* bool becomes int8 */
    EVI_PROMOTE_BOOL_TO_HALF, /* as numpy.round does */
    EVI_PROMOTE_TO_FLOAT,     /* each integer becomes the smallest float that holds it */
    EVI_PROMOTE_TO_QUOTIENT,  /* integers become the default float */
    EVI_PROMOTE_TO_COMPARE,   /* integers stay exact */
    EVI_PROMOTE_TO_BOOL,
    EVI_PROMOTE_TO_SINGLE, /* as TO_FLOAT, but float32 at least, as in scipy.special */
    EVI_PROMOTE_TO_DOUBLE, /* as numpy.float_power does */
    /* One operand is an integer. It has no say in the dtype, and arrives as a float32 or float64. */
    EVI_PROMOTE_WITH_ORDER,   /* the first; the other is promoted TO_SINGLE */
    EVI_PROMOTE_WITH_EXPONENT /* the second; the other is promoted TO_FLOAT */
} evi_promotion;

/* Sets of evi_kind. */
typedef enum evi_kinds {
    EVI_KINDS_INTEGER = 1 << EVI_KIND_UNSIGNED | 1 << EVI_KIND_SIGNED,
    EVI_KINDS_BITS = 1 << EVI_KIND_BOOL | EVI_KINDS_INTEGER,
    EVI_KINDS_NOT_COMPLEX = EVI_KINDS_BITS | 1 << EVI_KIND_FLOAT,
    EVI_KINDS_ANY = EVI_KINDS_NOT_COMPLEX | 1 << EVI_KIND_COMPLEX,
    EVI_KINDS_NOT_BOOL = EVI_KINDS_ANY & ~(1 << EVI_KIND_BOOL)
} evi_kinds;

typedef enum evi_result {
    EVI_RESULT_SAME,
    EVI_RESULT_REAL,
    EVI_RESULT_BOOL,
    EVI_RESULT_UINT8,
    EVI_RESULT_INT32
} evi_result;

typedef struct evi_op_facts {
    const char *name;
    int arity; /* 0 for a leaf */
    evi_promotion promotion;
    evi_kinds kinds;
    evi_result result;
} evi_op_facts;

const evi_op_facts *evi_op_describe(evi_op op);

/* The dtype that an elementwise builtin gives when it computes in `dtype`. */
evcl_dtype evi_op_result(evi_op op, evcl_dtype dtype);

/* Whether it takes far longer than arithmetic does. */
bool evi_op_is_transcendental(evi_op op);

/* The operation that rounds a float to float16 or bfloat16. */
static inline evi_op evi_op_rounding_to(evcl_dtype dtype)
{
    return dtype == EVCL_FLOAT16 ? EVI_OP_ROUND_TO_HALF : EVI_OP_ROUND_TO_BFLOAT;
}

#endif
