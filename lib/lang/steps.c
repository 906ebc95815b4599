#include "lang/steps.h"

#include "ops/indexing/operands.h"

bool evi_as_one_axis(evi_machine *m, const evi_value *value, evcl_axes *axes)
{
    *axes = (evcl_axes){.count = value != NULL};
    return evi_as_axis(m, value, "axis", &axes->axis[0]);
}

bool evi_as_capacity(evi_machine *m, const evi_value *value, int64_t *capacity)
{
    return evi_as_integer(m, value, "capacity", capacity) &&
           (!value || *capacity > 0 ||
            evi_fail(&m->call->error, EVCL_ERROR_ARGUMENT, "capacity must be positive"));
}

bool evi_flatten_input(evi_machine *m, evcl_array *x)
{
    evi_operand row = evi_nested_operand(x);
    if (!evi_flatten(m->call, &row))
        return false;
    *x = evi_nested_array(&row);
    return true;
}

evi_value *evi_step_results(evi_machine *m, const evcl_array *outputs, int count)
{
    evi_value *items[EVCL_MAX_DIMS] = {NULL};
    int made = 0;
    for (int i = 0; i < count; i++)
        if (outputs[i].dtype && !(items[made++] = evi_step_result(m, &outputs[i])))
            return NULL;
    return made == 1 ? items[0] : evi_value_sequence(&m->terms, EVI_VALUE_TUPLE, items, made);
}
