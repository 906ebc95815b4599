/* Array arithmetic for plans that lower, so that one reads as its formula does.
 *
 * Arrays here stand for operands of the call, as evi_input() gives them. After an error every function does
 * nothing and gives a zeroed array, and a view that failed is reported by whatever receives it. */
#ifndef EVI_COMPOSE_H
#define EVI_COMPOSE_H

#include "base/scalar.h"
#include "operations.h"
#include "runtime/order/faults.h"

#include <evcl/indexing.h>
#include <evcl/view.h>

/* These use the plan's `call`. */
#define UNARY(id, x) evi_compose(call, &evi_operation_##id, (const evcl_array[]){x}, 1)
#define BINARY(id, x, y) evi_compose(call, &evi_operation_##id, (const evcl_array[]){x, y}, 2)
#define WHERE(condition, x, y) \
    evi_compose(call, &evi_operation_where, (const evcl_array[]){condition, x, y}, 3)
#define ADD(x, y) BINARY(add, x, y)
#define SUB(x, y) BINARY(subtract, x, y)
#define MUL(x, y) BINARY(multiply, x, y)
#define DIV(x, y) BINARY(divide, x, y)
#define AND(x, y) BINARY(logical_and, x, y)
#define OR(x, y) BINARY(logical_or, x, y)
#define NOT(x) UNARY(logical_not, x)
#define FOLD(id, x, axes, keepdims) evi_fold_over(call, &evi_operation_##id, x, axes, keepdims)

evcl_array evi_compose(evi_call *call, const evi_operation *operation, const evcl_array *inputs, int count);

/* For sum, min, any and their kin. */
evcl_array evi_fold_over(evi_call *call, const evi_operation *operation, evcl_array x, evcl_axes axes,
                         bool keepdims);

/* Whether an optional array, of the params or among the arguments, is there. */
static inline bool evi_is_given(const evcl_array *array)
{
    return !evi_array_is_zeroed(array) && array->flags != EVCL_ARRAY_NONE;
}

/* Whether it is one number that a plan may look at. */
static inline bool evi_is_known(const evcl_array *array)
{
    return evi_is_scalar(array) && !evi_is_variable(array) && !array->ndim;
}

/* As evi_input(), but a scalar becomes an array of its own dtype, as from asarray(). */
evcl_array evi_array_input(evi_call *call, const char *argument, const evcl_array *array);

/* The same as one row, in C order. */
evcl_array evi_flat_input(evi_call *call, const char *argument, const evcl_array *given);

/* evi_array_input() of each of one or more. They last as long as the graph; NULL after an error. */
evcl_array *evi_list_input(evi_call *call, const evcl_arguments *list);

/* x in that dtype, which is then not weak. */
evcl_array evi_cast(evi_call *call, evcl_array x, evcl_dtype dtype);

evcl_dtype evi_common_dtype(const evi_call *call, evcl_array x, evcl_array y);

/* x's own if it is inexact, and else the default float. */
evcl_dtype evi_inexact_dtype(const evi_call *call, evcl_dtype dtype);

/* The dtype that a builtin with this promotion gives x. It refuses complex numbers, and gives 0 after an
 * error. */
evcl_dtype evi_real_result(evi_call *call, const char *argument, evi_promotion promotion,
                           const evcl_array *x);

/* float64 where the device has it. */
evcl_dtype evi_widest_float(const evi_call *call);

/* start, start + 1 ... */
evcl_array evi_count_from(evi_call *call, int64_t start, int64_t length, evcl_dtype dtype);

/* A new array whose parts evi_store_into() is to fill in. */
evcl_array evi_blank(evi_call *call, evcl_dtype dtype, evcl_shape shape);

/* target[...] = values, converted as by evcl_astype(). */
bool evi_store_into(evi_call *call, evcl_array target, evcl_array values);

evcl_array evi_joined(evi_call *call, const evcl_array *arrays, size_t count, int axis);

/* A view if there is one, and else a copy. */
evcl_array evi_reshaped(evi_call *call, evcl_array x, evcl_shape shape);

/* The axes are counted from 0. */
evcl_array evi_axis_moved(evcl_array x, int from, int to);

/* With axes of length 1 at its front, or at its back, until it has `ndim`. */
evcl_array evi_padded_front(evcl_array x, int ndim);
evcl_array evi_padded_back(evcl_array x, int ndim);

/* Gives the first output. A program gets the view itself, and C a copy. */
bool evi_give_view(evi_call *call, const evi_request *request, evcl_array view);

/* Gives the first output, which may be any view. */
bool evi_give_result(evi_call *call, const evi_request *request, evcl_array result);

/* These refuse at once. */
bool evi_check_real(evi_call *call, const char *argument, const evcl_array *x);
bool evi_check_integers(evi_call *call, const char *argument, const evcl_array *x);

/* These fail the call once it runs: unless all are true, and unless all are from 0 to length - 1. */
bool evi_require(evi_call *call, evcl_array conditions, evi_fault_kind kind);
bool evi_require_within(evi_call *call, evcl_array indices, int64_t length);

/* As int64, with a negative one counted from the end. One that lies before the start stays as it is. */
evcl_array evi_from_start(evi_call *call, evcl_array indices, int64_t length);

/* The indices as int64 from 0 to length - 1. One that is not, even if it is negative, fails the call once it
 * runs, unless the mode mends it. */
evcl_array evi_index_by_mode(evi_call *call, evcl_array indices, int64_t length, evcl_index_mode mode);

/* Lets a C call use operations that wait for a length. A program's params decide that for it. */
void evi_permit_waits(evi_call *call);

#endif
