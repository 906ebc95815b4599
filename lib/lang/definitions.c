/* The program's own functions. A call runs the body in its place, so fusion does not see it. */
#include "lang/flow.h"

evi_value *evi_define(evi_machine *m, const evi_instruction *header)
{
    evi_value *function = evi_value_sequence(
        &m->graph, EVI_VALUE_FUNCTION, m->stack.items + m->stack.count - header->operand, header->operand);
    m->branches = true;
    if (function)
        function->definition = header;
    return function;
}

#define refuse(m, ...) evi_fail(&(m)->call->error, EVCL_ERROR_ARGUMENT, __VA_ARGS__)

static bool bind_keyword(evi_machine *m, const evi_definition *function, const evi_value *keyword)
{
    evi_slot *slot = m->slots + function->first_local, *end = slot + function->parameter_count;
    if (keyword->kind != EVI_VALUE_KEYWORD)
        return evi_fail(&m->call->error, EVCL_ERROR_SYNTAX,
                        "an argument without a keyword follows one with a keyword");
    while (slot < end && strcmp(slot->name->text, keyword->text) != 0)
        slot++;
    if (slot == end || slot->value)
        return refuse(m, slot == end ? "it takes no keyword '%.100s'" : "'%.100s' is given twice",
                      keyword->text);
    slot->value = keyword->items[0];
    return true;
}

static bool bind_arguments(evi_machine *m, const evi_value *callee, evi_value *const *given, int count)
{
    const evi_definition *function = callee->definition->definition;
    evi_slot *parameters = m->slots + function->first_local;
    int at = 0, required = function->parameter_count - function->default_count;
    for (; at < count && given[at]->kind != EVI_VALUE_KEYWORD; at++) {
        if (at == function->parameter_count)
            return refuse(m, "it takes at most %d arguments, not %d", at, count);
        parameters[at].value = given[at];
    }
    for (; at < count; at++)
        if (!bind_keyword(m, function, given[at]))
            return false;
    for (at = 0; at < function->parameter_count; at++) {
        if (!parameters[at].value && at < required)
            return refuse(m, "it needs the argument '%.100s'", parameters[at].name->text);
        if (!parameters[at].value)
            parameters[at].value = callee->items[at - required];
    }
    return true;
}

evi_flow evi_run_call(evi_machine *m, const evi_scope *scope, const evi_instruction *call)
{
    evi_value *const *operands = m->stack.items + m->stack.count - call->operand - 1;
    const evi_instruction *header = operands[0]->definition;
    evi_join end = {.source = header, .subject = "the returns of the function"};
    const evi_scope own = {.after_call = &end, .function = header->definition, .caller = scope};
    m->subject = own.function->name;
    for (; scope; scope = scope->caller)
        if (scope->function == own.function)
            return evi_goes_on_if(
                refuse(m, "it is called while it runs, but there is no recursion; use a loop"));
    if (!bind_arguments(m, operands[0], operands + 1, call->operand))
        return EVI_STOPS;
    m->stack.count -= (size_t)call->operand + 1;
    return evi_pass_join(m, &end, evi_run_block(m, &own, header + 1, header->length));
}

evi_flow evi_run_return(evi_machine *m, const evi_scope *scope)
{
    for (int i = 0; i < scope->function->local_count; i++)
        m->slots[scope->function->first_local + i].value = NULL;
    return evi_leave_for(m, scope->after_call);
}
