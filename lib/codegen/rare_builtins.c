#include "codegen/rare_builtins.h"

#include "codegen/library.h"

enum {
    ELEMENTARY = 1,
    ERROR_FUNCTIONS = 2,
    BESSEL = 4
};

static unsigned family_of(evi_op op)
{
    switch (op) {
    case EVI_OP_ERF:
    case EVI_OP_ERFC:
    case EVI_OP_ERFCINV:
    case EVI_OP_ERFCX:
    case EVI_OP_ERFINV:
    case EVI_OP_NDTR:
    case EVI_OP_NDTRI:
        return ERROR_FUNCTIONS;
    case EVI_OP_I0:
    case EVI_OP_J0:
    case EVI_OP_J1:
    case EVI_OP_JN:
    case EVI_OP_Y0:
    case EVI_OP_Y1:
    case EVI_OP_YN:
        return BESSEL;
    case EVI_OP_ACOSPI:
    case EVI_OP_ASINPI:
    case EVI_OP_ATAN2PI:
    case EVI_OP_ATANPI:
    case EVI_OP_BITWISE_COUNT:
    case EVI_OP_CBRT:
    case EVI_OP_COSPI:
    case EVI_OP_DEG2RAD:
    case EVI_OP_EXP10:
    case EVI_OP_EXP2:
    case EVI_OP_EXPIT:
    case EVI_OP_FMAX:
    case EVI_OP_FMIN:
    case EVI_OP_FMOD:
    case EVI_OP_GCD:
    case EVI_OP_HEAVISIDE:
    case EVI_OP_ILOGB:
    case EVI_OP_LCM:
    case EVI_OP_LDEXP:
    case EVI_OP_LGAMMA:
    case EVI_OP_LOGADDEXP2:
    case EVI_OP_LOGB:
    case EVI_OP_LOGIT:
    case EVI_OP_RAD2DEG:
    case EVI_OP_SINC:
    case EVI_OP_SINPI:
    case EVI_OP_SPACING:
    case EVI_OP_TANPI:
    case EVI_OP_TGAMMA:
    case EVI_OP_XLOGY:
        return ELEMENTARY;
    default:
        return 0;
    }
}

bool evi_is_rare_builtin(evi_op op)
{
    return family_of(op);
}

static void add_families(evi_text *source, unsigned families, evcl_dtype dtype, int lanes)
{
    if (evi_dtype_kind(dtype) != EVI_KIND_FLOAT) {
        evi_library_add_template(
            source, evi_dtype_is_complex(dtype) ? "item/complex_rare.cl" : "item/integer_rare.cl", dtype,
            lanes);
        return;
    }
    evi_library_add_template(source, "item/math_forms.cl", dtype, lanes);
    if (families & ELEMENTARY)
        evi_library_add_template(source, "item/float_rare.cl", dtype, lanes);
    if (families & (ERROR_FUNCTIONS | BESSEL))
        evi_library_add_template(source, "item/polynomials.cl", dtype, lanes);
    if (families & ERROR_FUNCTIONS)
        evi_library_add_template(source, "item/error_functions.cl", dtype, lanes);
    if (families & BESSEL)
        evi_library_add_template(source, "item/bessel.cl", dtype, lanes);
}

void evi_add_rare_builtins(evi_text *source, const evi_body *body, int width)
{
    unsigned families[EVI_DTYPE_END] = {0};
    for (const evi_expression *node = body->nodes; node < body->nodes + body->count; node++)
        if (family_of(node->op))
            families[evi_body_dtype(body, node->arguments[0])] |= family_of(node->op);
    for (int dtype = EVCL_BOOL; dtype < EVI_DTYPE_END; dtype++) {
        if (families[dtype])
            add_families(source, families[dtype], (evcl_dtype)dtype, 1);
        if (families[dtype] && width > 1)
            add_families(source, families[dtype], (evcl_dtype)dtype, width);
    }
}
