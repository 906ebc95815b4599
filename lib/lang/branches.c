/* `if`, and the conditional expressions, `and`, `or` and `not` that are made of it. */
#include "lang/flow.h"

#include "lang/functions.h"

#include <evcl/view.h>

static evi_value *truth_on_device(evi_machine *m, evi_value *value, bool negated)
{
    if (evi_array_size(&value->view) != 1)
        return evi_refuse(m, EVCL_ERROR_SHAPE,
                          "an array of shape %s is neither true nor false; use any() or all(), or & | ~ and "
                          "where() for each element",
                          EVI_ARRAY_SHAPE_TEXT(&value->view));
    while (value && value->view.ndim)
        value = evi_view(m, value, evcl_index(value->view, 0, 0));
    value = value ? evi_converted(m, value, EVCL_BOOL) : NULL;
    value = value && negated ? evi_apply(m, EVI_OP_LOGICAL_NOT, &value) : value;
    if (value) {
        value->immutable = true;
        value->view.flags |= EVCL_ARRAY_WEAK;
    }
    return value;
}

evi_value *evi_truth(evi_machine *m, evi_value *value, bool negated)
{
    evcl_array scalar;
    bool truth;
    evi_pin(m, value);
    if (evi_known_scalar(value, &scalar)) {
        const evi_number number = evi_number_from_scalar(&scalar);
        truth = number.real != 0 || number.imag != 0;
    } else if (value->kind == EVI_VALUE_ARRAY) {
        return truth_on_device(m, value, negated);
    } else {
        truth = value->kind == EVI_VALUE_RANGE                                  ? value->number.integer > 0
                : evi_value_is_sequence(value) || value->kind == EVI_VALUE_DICT ? value->count > 0
                : value->kind == EVI_VALUE_STRING                               ? *value->text != '\0'
                                                  : value->kind != EVI_VALUE_NONE;
    }
    truth ^= negated;
    return evi_value_number(&m->graph, (evi_number){.kind = EVI_KIND_BOOL, .integer = truth, .real = truth},
                            value->literal);
}

evi_flow evi_run_if(evi_machine *m, const evi_scope *scope, const evi_instruction *header)
{
    const evi_instruction *taken = header + 1, *other = taken + header->operand;
    int other_count = header->length - header->operand;
    evi_value *flag = evi_truth(m, m->stack.items[--m->stack.count], false);
    if (!flag)
        return EVI_STOPS;
    if (flag->kind == EVI_VALUE_NUMBER)
        return flag->number.integer ? evi_run_block(m, scope, taken, header->operand)
                                    : evi_run_block(m, scope, other, other_count);
    evi_join otherwise = {.source = header}, end = {.source = header, .subject = "the branches"};
    evi_flow flow =
        evi_fork(m, flag, &otherwise) ? evi_run_block(m, scope, taken, header->operand) : EVI_STOPS;
    if (flow == EVI_GOES_ON)
        flow = evi_leave_for(m, &end);
    if (evi_pass_join(m, &otherwise, flow) == EVI_STOPS)
        return EVI_STOPS;
    return evi_pass_join(m, &end, evi_run_block(m, scope, other, other_count));
}
