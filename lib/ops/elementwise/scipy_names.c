/* Functions that NumPy and scipy.special both have. SciPy's never compute in float16, where exp2 of a uint8
 * would overflow. */
#include "ops/compose.h"

enum {
    CBRT,
    EXP2,
    EXPM1,
    I0,
    LOG1P
};

static bool plan_widened(evi_call *call, const evi_request *request)
{
    static const evi_operation *const of_numpy[] = {[CBRT] = &evi_operation_cbrt,
                                                    [EXP2] = &evi_operation_exp2,
                                                    [EXPM1] = &evi_operation_expm1,
                                                    [I0] = &evi_operation_i0,
                                                    [LOG1P] = &evi_operation_log1p};
    evcl_array x = evi_input(call, "x", request->in[0]);
    if (!evi_dtype_is_complex(x.dtype))
        x = evi_cast(call, x, evi_real_result(call, "x", EVI_PROMOTE_TO_SINGLE, &x));
    return evi_give_result(call, request, evi_compose(call, of_numpy[request->operation->variant], &x, 1));
}

static const evi_parameter alone[] = {ARGUMENT(DATA, "x"), {0}};

EVI_OPERATION(special_cbrt, "special.cbrt", plan_widened, CBRT, alone, "special.cbrt(v)", .lowers = true);
EVI_OPERATION(special_exp2, "special.exp2", plan_widened, EXP2, alone, "special.exp2(v)", .lowers = true);
EVI_OPERATION(special_expm1, "special.expm1", plan_widened, EXPM1, alone, "special.expm1(v)", .lowers = true);
EVI_OPERATION(special_i0, "special.i0", plan_widened, I0, alone, "special.i0(v)", .lowers = true);
EVI_OPERATION(special_log1p, "special.log1p", plan_widened, LOG1P, alone, "special.log1p(v)", .lowers = true);
