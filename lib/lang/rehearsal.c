/* Finding a program's errors before anything compiles or runs.
 *
 * Where the real run waits for a length, a rehearsal guesses it. An error that may come from a guess is
 * forgiven, and the result is then unknown, as is all that is made from it. */
#include "lang/machine.h"

bool evi_forgive(evi_machine *m, evi_certainty certainty)
{
    evi_error *error = &m->call->error;
    bool by_lengths = error->status == EVCL_ERROR_SHAPE || error->status == EVCL_ERROR_BOUNDS ||
                      error->status == EVCL_ERROR_ARGUMENT;
    if (certainty != EVI_CERTAIN && by_lengths && !error->for_any_lengths)
        evi_error_init(error, error->operation);
    return evi_call_ok(m->call);
}

typedef struct stack_effect {
    size_t takes, gives;
} stack_effect;

/* Zero for the instructions that do not look at a value. */
static stack_effect effect_of(const evi_instruction *instruction)
{
    size_t operand = (size_t)instruction->operand;
    switch (instruction->code) {
    case EVI_CODE_OPERATOR:
        return (stack_effect){
            instruction->operand == EVI_MATMUL ? 2 : (size_t)evi_op_describe((evi_op)operand)->arity, 1};
    case EVI_CODE_IN_PLACE:
    case EVI_CODE_GET_ITEM:
        return (stack_effect){2, 1};
    case EVI_CODE_TUPLE:
    case EVI_CODE_LIST:
    case EVI_CODE_DEFINE:
    case EVI_CODE_INTRINSIC:
        return (stack_effect){operand, 1};
    case EVI_CODE_SLICE:
        return (stack_effect){3, 1};
    case EVI_CODE_SET_ITEM:
        return (stack_effect){3, 0};
    case EVI_CODE_ATTRIBUTE:
    case EVI_CODE_KEYWORD:
    case EVI_CODE_TRUTH:
        return (stack_effect){1, 1};
    case EVI_CODE_CALL:
        return (stack_effect){operand + 1, 1};
    case EVI_CODE_UNPACK:
        return (stack_effect){1, operand};
    default:
        return (stack_effect){0};
    }
}

static bool give_unknowns(evi_machine *m, size_t base, size_t count)
{
    evi_value *unknown = evi_value_create(&m->graph, EVI_VALUE_NONE);
    if (!unknown)
        return false;
    unknown->certainty = EVI_UNKNOWN;
    for (m->stack.count = base; count > 0; count--)
        if (!evi_vector_push(&m->stack, unknown))
            return evi_fail_host_memory(&m->call->error);
    return true;
}

/* A number that is made from a guessed array is one of its lengths, unless it only passes through. */
static bool has_lengths(const evi_instruction *instruction, const evi_value *result)
{
    bool computed = instruction->code == EVI_CODE_ATTRIBUTE || instruction->code == EVI_CODE_CALL;
    bool shape =
        result->kind == EVI_VALUE_TUPLE && result->count && result->items[0]->kind == EVI_VALUE_NUMBER;
    return computed && (result->kind == EVI_VALUE_NUMBER || shape);
}

size_t evi_instruction_takes(const evi_instruction *instruction)
{
    return effect_of(instruction).takes;
}

bool evi_can_see_on(const evi_machine *m)
{
    return !m->rehearsing || !m->call->guesses;
}

bool evi_rehearse(evi_machine *m, const evi_instruction *instruction)
{
    evi_call *call = m->call;
    const stack_effect effect = effect_of(instruction);
    size_t base = m->stack.count - effect.takes, guesses = call->guesses;
    evi_certainty certainty = EVI_CERTAIN;
    for (size_t i = base; guesses && i < m->stack.count; i++)
        certainty = EVI_MAX(certainty, m->stack.items[i]->certainty);
    m->graph.lengths_decide_form = false;
    bool executed = certainty != EVI_UNKNOWN && evi_execute(m, instruction) && evi_call_ok(call);
    if (call->guesses != guesses && (m->paths.count || m->probes)) {
        call->guesses = guesses;
        evi_error_init(&call->error, call->error.operation);
        return evi_check_may_wait(m);
    }
    certainty = EVI_MAX(certainty, call->guesses != guesses ? EVI_GUESSED : EVI_CERTAIN);
    if (certainty == EVI_CERTAIN)
        return executed;
    m->waits_end = m->graph.origin + 1;
    if (!executed || m->graph.lengths_decide_form ||
        (effect.gives && has_lengths(instruction, m->stack.items[base])))
        return evi_forgive(m, certainty) && give_unknowns(m, base, effect.gives);
    for (size_t i = base; i < m->stack.count; i++)
        if (m->stack.items[i]->kind != EVI_VALUE_NUMBER && m->stack.items[i]->kind != EVI_VALUE_DTYPE)
            m->stack.items[i]->certainty = EVI_GUESSED;
    return true;
}
