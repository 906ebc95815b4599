/* Which dtypes a call of a snippet has. */
#include "user/snippets/binding.h"

#include "base/scalar.h"
#include "ir/promote.h"

static bool takes_exact_dtype(const evi_parameter *parameter)
{
    return parameter->written || parameter->passing != EVI_PASS_PLAIN;
}

static evcl_dtype generic_dtype(const evi_call *call, const evi_snippet *snippet, const evcl_array *values,
                                evi_type type)
{
    const evcl_array *plain[EVI_MAX_PARAMETERS];
    int count = 0;
    for (int a = 0; a < snippet->argument_count; a++) {
        if (snippet->arguments[a].type != type || evi_is_new_output(&values[a]))
            continue;
        if (takes_exact_dtype(&snippet->arguments[a]))
            return values[a].dtype;
        plain[count++] = &values[a];
    }
    return count ? evi_promote(EVI_PROMOTE_COMMON, plain, count, call->context->default_float) : 0;
}

static bool refuse(evi_call *call, const char *name, const evcl_array *value, evcl_dtype dtype)
{
    return evi_fail(&call->error, EVCL_ERROR_DTYPE, "%s must be %s, but is %s of %s", name,
                    evcl_dtype_name(dtype), evi_is_scalar(value) ? "a scalar" : "an array",
                    evcl_dtype_name(value->dtype));
}

static bool check_value(evi_call *call, const char *name, const evcl_array *value, evcl_dtype dtype)
{
    if (!evi_is_scalar(value)) {
        /* Without doubles, this is what a generic type promotes to. */
        evcl_dtype promoted =
            evi_promote(EVI_PROMOTE_COMMON, (const evcl_array *[]){value, &(evcl_array){.dtype = dtype}}, 2,
                        call->context->default_float);
        return promoted == dtype || refuse(call, name, value, dtype);
    }
    if (evi_dtype_category(value->dtype) > evi_dtype_category(dtype))
        return refuse(call, name, value, dtype);
    return !evi_dtype_is_integer(value->dtype) || !evi_dtype_is_integer(dtype) ||
           !evi_scalar_outside(value, dtype) ||
           evi_fail(&call->error, EVCL_ERROR_DTYPE, "the scalar for %s does not fit in %s", name,
                    evcl_dtype_name(dtype));
}

static bool settle_argument(evi_call *call, const evi_snippet *snippet, const evcl_array *values, int a,
                            evi_type_table *types)
{
    const evi_parameter *parameter = &snippet->arguments[a];
    uint8_t *settled = &types->of[parameter->type];
    if (!*settled && !(*settled = (uint8_t)generic_dtype(call, snippet, values, parameter->type)))
        return evi_fail(&call->error, EVCL_ERROR_DTYPE,
                        "no argument tells the type %c of %s; pass an array for it",
                        'A' + parameter->type - EVI_TYPE_GENERIC, parameter->name);
    evcl_dtype dtype = (evcl_dtype)*settled;
    if (!evi_call_check_dtype(call, dtype))
        return false;
    if (evi_is_new_output(&values[a]) || values[a].dtype == dtype)
        return true;
    return takes_exact_dtype(parameter) ? refuse(call, parameter->name, &values[a], dtype)
                                        : check_value(call, parameter->name, &values[a], dtype);
}

static bool has_accumulator(const evi_snippet *snippet)
{
    for (int p = 0; p < snippet->text.part_count; p++)
        if (snippet->text.forms[p].result)
            return true;
    return false;
}

bool evi_snippet_settle_types(evi_call *call, const evi_snippet *snippet, const evcl_array *values,
                              evi_type_table *types)
{
    *types = (evi_type_table){0};
    for (int dtype = EVCL_BOOL; dtype < EVI_DTYPE_END; dtype++)
        types->of[dtype] = (uint8_t)dtype;
    int first_array = -1;
    for (int a = 0; a < snippet->argument_count; a++) {
        if (!settle_argument(call, snippet, values, a, types))
            return false;
        if (first_array < 0 && !evi_is_scalar(&values[a]))
            first_array = a;
    }
    if (!has_accumulator(snippet))
        return true;
    const evi_snippet_text *text = &snippet->text;
    uint8_t *accumulator = &types->of[EVI_TYPE_ACCUMULATOR];
    *accumulator = text->accumulator ? (uint8_t)text->accumulator
                                     : types->of[snippet->arguments[EVI_MAX(first_array, 0)].type];
    types->of[EVI_TYPE_RESULT] = text->result ? (uint8_t)text->result : *accumulator;
    return true;
}
