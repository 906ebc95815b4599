/* Python's numbers and their arithmetic, for the parts of an expression that have no array in them. */
#ifndef EVI_NUMBER_H
#define EVI_NUMBER_H

#include "base/error.h"
#include "base/scalar.h"
#include "ir/op.h"

typedef struct evi_number {
    evi_wide_integer integer; /* of a bool or an int, which has 127 bits */
    double real, imag;        /* of any kind */
    evi_kind kind;            /* never unsigned */
} evi_number;

evi_number evi_number_integer(evi_wide_integer value);
evi_number evi_number_from_scalar(const evcl_array *scalar);

/* As a weak scalar. An integer that needs more than 64 bits becomes a float. */
evcl_array evi_number_to_scalar(const evi_number *number);

/* The operator that `op` is the function of. `y` is ignored for a unary one. */
bool evi_number_apply(evi_op op, const evi_number *x, const evi_number *y, evi_number *result,
                      evi_error *error);

#endif
