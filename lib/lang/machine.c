/* Runs the instructions. An instruction's operands stay on the stack while it runs, so that they count as
 * live. */
#include "graph/summary.h"
#include "lang/flow.h"
#include "lang/library.h"
#include "lang/names.h"
#include "lang/objects.h"

#include <stdio.h>

enum {
    DEEPEST_BLOCKS = 4 * EVCL_MAX_PROGRAM_NESTING /* of all functions that are running */
};

static evi_value **top(const evi_machine *m, int count)
{
    return m->stack.items + m->stack.count - count;
}

static bool replace(evi_machine *m, int count, evi_value *result)
{
    m->stack.count -= (size_t)count;
    return result && (evi_vector_push(&m->stack, result) || evi_fail_host_memory(&m->call->error));
}

/* A name lets go of its value at its last use, so that a temporary is not kept, or computed, for nothing. */
static void set_name(evi_machine *m, const evi_instruction *instruction, evi_value *value)
{
    evi_slot *slot = &m->slots[instruction->operand];
    slot->first_value = NULL;
    slot->value = !instruction->last_use || (instruction->final_value && slot->output) ? value : NULL;
}

static evi_value *load(evi_machine *m, const evi_instruction *instruction)
{
    evi_slot *slot = &m->slots[instruction->operand];
    const char *name = slot->name->text;
    evi_value *value = slot->first_value ? evi_bindings_load(m, slot) : slot->value;
    if (value && !evi_check_usable(m, value))
        return NULL;
    if (!value && !slot->first_value && !slot->name->is_foreign &&
        evi_script_find_word(m->script, name, strlen(name)) != instruction->operand)
        return evi_refuse(m, EVCL_ERROR_ARGUMENT, "the function's own '%.100s' has no value yet", name);
    if (value)
        set_name(m, instruction, value);
    else if (evi_call_ok(m->call) && !(value = evi_find_builtin(m, name)))
        return slot->output
                   ? evi_refuse(m, EVCL_ERROR_ARGUMENT, "'%.100s' is an output, and has no value yet", name)
                   : evi_refuse_unknown(m, NULL, name);
    return value;
}

static evi_value *with_text(const evi_machine *m, evi_value *value, int word)
{
    if (value)
        value->text = m->script->words.items[word].text;
    return value;
}

/* The items from `first` on that the target with a '*' gets. */
static evi_value *rest_of(evi_machine *m, evi_value *whole, int first, int64_t count)
{
    const evi_value *all = evi_items_of(m, whole, EVI_VALUE_LIST);
    return all ? evi_value_sequence(&m->graph, EVI_VALUE_LIST, all->items + first, (int)count) : NULL;
}

static bool unpack(evi_machine *m, int count, int starred)
{
    evi_value *whole = *top(m, 1);
    int64_t length;
    if (!evi_length_of(m, whole, &length)) {
        evi_error_init(&m->call->error, m->call->error.operation);
        return evi_fail(&m->call->error, EVCL_ERROR_ARGUMENT, "%s cannot be unpacked",
                        whole->kind == EVI_VALUE_ARRAY ? "an array without axes"
                                                       : evi_value_kind_name(whole));
    }
    const int64_t more = length - count;
    if (starred < 0 ? more != 0 : more < -1)
        return evi_fail(&m->call->error, EVCL_ERROR_SHAPE, "%lld values cannot be unpacked into %d",
                        (long long)length, count);
    m->graph.lengths_decide_form = starred >= 0; /* or else the text does */
    size_t at = m->stack.count - 1;
    while (count-- > 0) {
        const evi_number position = evi_number_integer(count > starred ? count + more : count);
        if (!replace(m, 0,
                     count == starred ? rest_of(m, whole, count, more + 1)
                                      : evi_item_at(m, whole, evi_value_number(&m->graph, position, true))))
            return false;
    }
    evi_vector_splice(&m->stack, at, 1, 0);
    return true;
}

static bool shuffle(evi_machine *m, const evi_instruction *instruction)
{
    for (int i = 0; instruction->code == EVI_CODE_DUPLICATE && i < instruction->operand; i++)
        if (!replace(m, 0, *top(m, instruction->operand)))
            return false;
    if (instruction->code == EVI_CODE_ROTATE) {
        evi_value **three = top(m, 3), *last = three[2];
        three[2] = three[1];
        three[1] = three[0];
        three[0] = last;
    }
    m->stack.count -= instruction->code == EVI_CODE_DROP;
    return true;
}

void evi_pin(evi_machine *m, evi_value *value)
{
    evi_tape_pin(m->tape, value->taped);
    value->taped = 0;
}

/* Only the instructions that are known to pass a number on to a kernel, or to the tape, leave it free. */
static void pin_operands(evi_machine *m, const evi_instruction *instruction)
{
    evi_code code = instruction->code;
    bool moves = code == EVI_CODE_STORE || code == EVI_CODE_DUPLICATE || code == EVI_CODE_ROTATE ||
                 code == EVI_CODE_DROP;
    bool computes =
        (code == EVI_CODE_OPERATOR || code == EVI_CODE_IN_PLACE) && instruction->operand != EVI_MATMUL;
    int count = (int)evi_instruction_takes(instruction);
    if (moves || computes || (code == EVI_CODE_CALL && (*top(m, count))->operation))
        return;
    for (int i = 0; i < count; i++)
        evi_pin(m, top(m, count)[i]);
}

bool evi_execute(evi_machine *m, const evi_instruction *instruction)
{
    if (m->tape && m->tape->entries.count)
        pin_operands(m, instruction);
    for (size_t i = m->cuts || m->probes ? evi_instruction_takes(instruction) : 0; i > 0; i--)
        if (!evi_check_usable(m, *top(m, (int)i)))
            return false;
    evi_graph *graph = &m->graph;
    int operand = instruction->operand;
    switch (instruction->code) {
    case EVI_CODE_NUMBER:
        return replace(m, 0, evi_value_number(graph, *instruction->number, true));
    case EVI_CODE_STRING:
        return replace(m, 0, with_text(m, evi_value_create(graph, EVI_VALUE_STRING), operand));
    case EVI_CODE_NONE:
        return replace(m, 0, evi_value_create(graph, EVI_VALUE_NONE));
    case EVI_CODE_ELLIPSIS:
        return replace(m, 0, evi_value_create(graph, EVI_VALUE_ELLIPSIS));
    case EVI_CODE_LOAD:
        return replace(m, 0, load(m, instruction));
    case EVI_CODE_IMPORT:
        return replace(m, 0, evi_import(m, m->script->words.items[operand].text));
    case EVI_CODE_STORE:
        set_name(m, instruction, m->stack.items[--m->stack.count]);
        return true;
    case EVI_CODE_OPERATOR: {
        int arity = operand == EVI_MATMUL ? 2 : evi_op_describe((evi_op)operand)->arity;
        return replace(m, arity, evi_operate(m, operand, top(m, arity)));
    }
    case EVI_CODE_IN_PLACE:
        return replace(m, 0, evi_operate_in_place(m, operand));
    case EVI_CODE_TUPLE:
        return replace(m, operand, evi_value_sequence(graph, EVI_VALUE_TUPLE, top(m, operand), operand));
    case EVI_CODE_LIST:
        return replace(m, operand, evi_value_sequence(graph, EVI_VALUE_LIST, top(m, operand), operand));
    case EVI_CODE_SLICE:
        return replace(m, 3, evi_value_sequence(graph, EVI_VALUE_SLICE, top(m, 3), 3));
    case EVI_CODE_GET_ITEM:
        return replace(m, 2, evi_get_item(m, *top(m, 2), *top(m, 1)));
    case EVI_CODE_SET_ITEM:
        return evi_set_item(m);
    case EVI_CODE_ATTRIBUTE:
        return replace(m, 1, evi_get_attribute(m, *top(m, 1), m->script->words.items[operand].text));
    case EVI_CODE_KEYWORD:
        return replace(m, 1,
                       with_text(m, evi_value_sequence(graph, EVI_VALUE_KEYWORD, top(m, 1), 1), operand));
    case EVI_CODE_CALL:
        return replace(m, operand + 1, evi_call_function(m, *top(m, operand + 1), top(m, operand), operand));
    case EVI_CODE_TRUTH:
        return replace(m, 1, evi_truth(m, *top(m, 1), operand));
    case EVI_CODE_INTRINSIC:
        return replace(m, operand, evi_run_intrinsic(m, instruction->intrinsic, top(m, operand), operand));
    case EVI_CODE_DEFINE:
        return replace(m, operand, evi_define(m, instruction));
    case EVI_CODE_UNPACK:
        return unpack(m, operand, instruction->starred - 1);
    default:
        return shuffle(m, instruction);
    }
}

bool evi_is_exhausted(const evi_machine *m)
{
    return m->steps > EVI_MOST_STEPS + m->script->instructions.count;
}

bool evi_take_step(evi_machine *m)
{
    m->steps++;
    return !evi_is_exhausted(m) || evi_fail(&m->call->error, EVCL_ERROR_ARGUMENT,
                                            "planning the program takes more than the limit of %d steps; a "
                                            "loop whose shapes or slices change is planned round by round",
                                            EVI_MOST_STEPS);
}

/* NOLINTBEGIN(misc-no-recursion): bounded by DEEPEST_BLOCKS */

static evi_flow steer(evi_machine *m, const evi_scope *scope, const evi_instruction *instruction)
{
    m->branches = true;
    if (!evi_can_see_on(m))
        return EVI_STOPS;
    switch (instruction->code) {
    case EVI_CODE_CALL:
        return evi_run_call(m, scope, instruction);
    case EVI_CODE_IF:
        return evi_run_if(m, scope, instruction);
    case EVI_CODE_BREAK:
        return evi_leave_for(m, scope->after_loop);
    case EVI_CODE_CONTINUE:
        return evi_leave_for(m, scope->after_round);
    case EVI_CODE_RETURN:
        return evi_run_return(m, scope);
    default:
        return evi_run_loop(m, scope, instruction);
    }
}

static evi_flow run_instruction(evi_machine *m, const evi_scope *scope, const evi_instruction *instruction)
{
    /* The library's work counts as that of the program's call. */
    const size_t index =
        evi_is_librarys(scope) ? m->graph.origin : (size_t)(instruction - m->script->instructions.items);
    m->subject = NULL;
    m->instruction = instruction;
    m->scope = scope;
    m->graph.origin = index;
    m->older_buffers = m->graph.buffers.count;
    if (!evi_take_step(m))
        return EVI_STOPS;
    evi_instruction spread;
    if (instruction->code == EVI_CODE_TUPLE || instruction->code == EVI_CODE_LIST ||
        instruction->code == EVI_CODE_CALL) {
        spread = *instruction;
        instruction = &spread;
        if (!evi_spread_stars(m, &spread.operand))
            return EVI_STOPS;
    }
    if (instruction->code >= EVI_CODE_IF ||
        (instruction->code == EVI_CODE_CALL && (*top(m, instruction->operand + 1))->definition))
        return steer(m, scope, instruction);
    const size_t height = m->stack.count;
    bool ran = m->rehearsing ? evi_rehearse(m, instruction)
                             : evi_execute(m, instruction) && evi_call_ok(m->call) &&
                                   (index + 1 != m->waits_end || evi_release_writes(m));
    if (!ran && instruction->code == EVI_CODE_CALL && evi_hand_to_extension(m, height, instruction->operand))
        return steer(m, scope, instruction);
    m->subject = ran ? NULL : m->subject;
    return evi_goes_on_if(ran);
}

evi_flow evi_run_block(evi_machine *m, const evi_scope *scope, const evi_instruction *first, int count)
{
    if (m->depth == DEEPEST_BLOCKS)
        return evi_goes_on_if(evi_fail(&m->call->error, EVCL_ERROR_ARGUMENT,
                                       "calls and blocks are nested deeper than the limit of %d",
                                       DEEPEST_BLOCKS));
    evi_flow flow = EVI_GOES_ON;
    m->depth++;
    for (int at = 0; flow == EVI_GOES_ON && at < count; at += 1 + first[at].length) {
        flow = run_instruction(m, scope, &first[at]);
        if (evi_is_librarys(scope))
            continue;
        if (!evi_call_ok(m->call) && !m->located)
            evi_error_locate(&m->call->error, first[at].place, m->subject);
        m->located = !evi_call_ok(m->call);
        if (flow == EVI_LEAVES && m->depth == 1) {
            (void)evi_fail_at(&m->call->error, first[at].place, EVCL_ERROR_ARGUMENT, "a loop never ends");
            flow = EVI_STOPS;
        }
    }
    m->depth--;
    return flow;
}

/* NOLINTEND(misc-no-recursion) */

/* False without an error for a rehearsal that has ended early. */
static bool execute_all(evi_machine *m)
{
    return evi_run_block(m, &(evi_scope){0}, m->script->instructions.items,
                         (int)m->script->instructions.count) == EVI_GOES_ON &&
           (m->waits_end != SIZE_MAX || evi_release_writes(m));
}

static bool needs_second_run(const evi_machine *m)
{
    return m->rehearsing && (m->call->guesses || m->cuts);
}

static bool explain(evi_call *call, evi_text *explanation, char **text)
{
    evi_text_add(explanation, explanation->length ? "" : "/* The program needs no kernel. */\n");
    if (explanation->failed)
        return evi_fail_host_memory(&call->error);
    *text = explanation->data;
    *explanation = (evi_text){0};
    return true;
}

/* Work goes by the name that its statement assigns, and its line. */
static void name_work(const evi_graph *graph, size_t origin, char *name, size_t room)
{
    const evi_machine *m = graph->summary->subject;
    const evi_instruction *instructions = m->script->instructions.items;
    size_t at = origin, count = m->script->instructions.count;
    if (origin >= count) {
        snprintf(name, room, "the outputs");
        return;
    }
    const int line = instructions[origin].place.line;
    while (at < count && instructions[at].code != EVI_CODE_STORE && instructions[at].code != EVI_CODE_DROP &&
           instructions[at].code != EVI_CODE_SET_ITEM && instructions[at].code < EVI_CODE_IF)
        at++;
    if (at < count && instructions[at].code == EVI_CODE_STORE)
        snprintf(name, room, "%.16s@%d", m->slots[instructions[at].operand].name->text, line);
    else
        snprintf(name, room, "line %d", line);
}

static bool describe(evi_machine *m)
{
    evi_call *call = m->call;
    evi_graph_summary *summary = m->graph.summary;
    if (summary)
        evi_summarise_totals(summary);
    if (summary && summary->text.failed)
        return evi_fail_host_memory(&call->error);
    return (!call->explanation || explain(call, call->explanation, m->params.explanation)) &&
           (!summary || explain(call, &summary->text, m->params.summary));
}

/* A rehearsal that needs no guess and no cut has built the very graph, and launches it. */
static bool plan(evi_machine *m, const evcl_names *names)
{
    evi_call *call = m->call;
    evi_text explanation = {0};
    evi_graph_summary summary = {.name = name_work, .subject = m};
    evi_graph_begin(&m->graph, call);
    m->graph.summary = m->params.summary ? &summary : NULL;
    m->graph.may_wait = m->params.allow_wait;
    m->graph.before_wait = m->rehearsing ? NULL : evi_launch_before_wait;
    m->format = *m->params.format;
    evi_small_vector_init(&m->stack);
    call->tape_uses = m->tape ? &m->tape->uses : NULL;
    call->explanation = m->params.explanation ? &explanation : NULL;
    call->nested = true;
    bool planned = evi_bindings_take(m, names) && execute_all(m) && evi_bindings_give(m) &&
                   (needs_second_run(m) || (evi_bindings_launch(m) && describe(m)));
    if (!planned)
        evi_poison_held_writes(m);
    call->nested = false;
    call->explanation = NULL;
    call->tape_uses = NULL;
    m->graph.summary = NULL;
    evi_text_free(&explanation);
    evi_text_free(&summary.text);
    evi_vector_free(&m->stack);
    evi_vector_free(&m->paths);
    evi_vector_free(&m->frozen);
    evi_graph_release(&m->graph);
    return evi_call_ok(call);
}

/* Rolling a loop can stand in the way of what follows it, so a refused program is tried again with less of
 * that. A number that was left on the device cannot be a shape, and the home of an array with two names is
 * frozen. */
static bool rehearse(evi_machine *m, const evcl_names *names)
{
    evi_call *call = m->call;
    evi_machine blank = *m;
    evi_error earlier;
    evi_error_init(&earlier, NULL);
    while (!plan(m, names) && call->error.status != EVCL_ERROR_OUT_OF_MEMORY) {
        if (evi_is_exhausted(m)) {
            call->error = earlier.status == EVCL_OK ? call->error : earlier;
            return false;
        }
        if (m->met_frozen && !m->peels)
            blank.peels = true;
        else if (m->moved_numbers && !m->keeps_numbers)
            blank.keeps_numbers = true;
        else
            return false;
        earlier = call->error;
        evi_error_init(&call->error, call->error.operation);
        evi_call_restart(call);
        *m = blank;
    }
    return evi_call_ok(call);
}

bool evi_machine_run(evi_call *call, const evi_script *script, const evcl_names *names,
                     const evcl_eval_params *params, evi_tape *tape)
{
    evi_machine m = {.call = call, .script = script, .params = *params, .tape = tape, .rehearsing = true};
    if (!rehearse(&m, names) || !needs_second_run(&m))
        return evi_call_ok(call);
    bool waits = call->guesses;
    if (tape) {
        evi_tape_release(tape);
        tape->unusable = waits;
    }
    evi_call_restart(call);
    m = (evi_machine){.call = call,
                      .script = script,
                      .params = *params,
                      .tape = waits ? NULL : tape,
                      .waits_end = waits && m.branches ? SIZE_MAX : m.waits_end,
                      .keeps_numbers = m.keeps_numbers,
                      .peels = m.peels};
    return plan(&m, names);
}
