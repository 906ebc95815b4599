/* Arrays of one value, or of none yet. */
#include "launch/copy.h"
#include "ops/operation.h"

enum {
    ZEROS,
    ONES,
    FULL,
    EMPTY
};

static bool plan_filled(evi_call *call, const evi_request *request)
{
    int filling = request->operation->variant;
    const bool has_model = request->operation->parameters->kind != EVI_TAKES_SHAPE;
    const evcl_array *like = has_model ? request->in[0] : NULL;
    /* As weak floats, 0 and 1 give the default float, and convert to anything. */
    const evcl_array value = filling == FULL ? *request->in[has_model] : evcl_float(filling == ONES);
    evi_operand operand;
    if ((like && !evi_call_check_array(call, "like", like)) ||
        !evi_call_input(call, "value", &value, &operand))
        return false;
    const evcl_shape shape = like ? evi_array_shape(like) : *request->shapes[0];
    evcl_dtype dtype = evi_creation_dtype(call, request->dtype, like ? like : &value);
    /* A program must not show what was in memory before. */
    return filling == EMPTY && !call->nested ? evi_call_output(call, dtype, &shape, &operand)
                                             : evi_produce(call, dtype, &shape, "value", &operand);
}

static const evi_parameter by_shape[] = {ARGUMENT(SHAPE, "shape"), ARGUMENT(DTYPE, "?dtype"), {0}};
static const evi_parameter by_model[] = {ARGUMENT(TYPED, "x|a"), ARGUMENT(DTYPE, "?dtype"), {0}};

#define CREATES .lowers = true, .gives_arrays = true
EVI_OPERATION(empty, "empty", plan_filled, EMPTY, by_shape, "empty(3)", CREATES);
EVI_OPERATION(zeros, "zeros", plan_filled, ZEROS, by_shape, "zeros((2, 3), float32)", CREATES);
EVI_OPERATION(ones, "ones", plan_filled, ONES, by_shape, "ones(3, int32)", CREATES);
EVI_OPERATION(full, "full", plan_filled, FULL,
              TAKES(ARGUMENT(SHAPE, "shape"), ARGUMENT(DATA, "fill_value"), ARGUMENT(DTYPE, "?dtype")),
              "full((2, 3), first)", CREATES);
EVI_OPERATION(empty_like, "empty_like", plan_filled, EMPTY, by_model, "empty_like(x)", CREATES);
EVI_OPERATION(zeros_like, "zeros_like", plan_filled, ZEROS, by_model, "zeros_like(x)", CREATES);
EVI_OPERATION(ones_like, "ones_like", plan_filled, ONES, by_model, "ones_like(x)", CREATES);
EVI_OPERATION(full_like, "full_like", plan_filled, FULL,
              TAKES(ARGUMENT(TYPED, "x|a"), ARGUMENT(DATA, "fill_value"), ARGUMENT(DTYPE, "?dtype")),
              "full_like(x, 7)", CREATES);
