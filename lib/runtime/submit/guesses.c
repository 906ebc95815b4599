#include "runtime/submit/controller.h"

#include "codegen/routine.h"
#include "runtime/order/lanes.h"

#include <stdlib.h>

enum {
    /* Of one test in a stretch. More would save little, and waste more launches at a loop's end. */
    MOST_ROUNDS_AHEAD = 8,
    WORDS_OF_A_GUESS = 5
};

typedef struct evi_habit {
    bool is_true;
    unsigned char streak; /* how often in a row the test has gone that way */
} habit;

cl_kernel evi_guess_kernel(evi_call *call)
{
    if (!call->context->device.runs_ahead || call->inferring || !evi_call_ok(call))
        return NULL;
    evi_routine_form form = {.file = "group/guess.cl",
                             .group_size = 1,
                             .part_count = WORDS_OF_A_GUESS - 1,
                             .parts = {{EVI_PART_INPUT, EVCL_UINT8, 0, "flag"},
                                       {EVI_PART_NUMBER, 0, 0, "bytes"},
                                       {EVI_PART_NUMBER, 0, 0, "expected"},
                                       {EVI_PART_NUMBER, 0, 0, "number"}}};
    const evi_recipe recipe = evi_routine_recipe(&form);
    const evi_program *program = evi_programs_get(call->context, &recipe, &call->error);
    return program ? program->kernel : NULL;
}

bool evi_guesses_open(evi_context *context, evi_controller *c)
{
    evi_guesses *g = &c->stretch->guesses;
    g->count = 0;
    g->allowed = true;
    g->first_word = c->words.count;
    return !context->device.runs_ahead ||
           (evi_vector_reserve(&c->words, (size_t)EVI_MOST_GUESSES * WORDS_OF_A_GUESS) &&
            (g->habits = calloc(c->commands.count, sizeof(habit)))) ||
           evi_fail_host_memory(&c->error);
}

void evi_guesses_close(evi_guesses *guesses)
{
    free(guesses->habits);
    guesses->habits = NULL;
}

static bool takes_guard(const evi_command *command)
{
    return command->kind == EVI_COMMAND_KERNEL && command->group_size; /* a raw kernel has none */
}

bool evi_may_follow_guess(const evi_controller *c, const evi_command *command)
{
    if (command->kind < EVI_COMMAND_TEST || command->kind == EVI_COMMAND_PRINT)
        return takes_guard(command);
    return c->stretch->guesses.changed_counts < EVI_MOST_UNDONE_COUNTS &&
           (command->kind != EVI_COMMAND_LIMIT || c->words.items[command->first_word + 1]);
}

static void go_on_from(evi_controller *c, size_t test, bool is_true)
{
    c->next = is_true ? test + 1 : (size_t)((ptrdiff_t)test + c->commands.items[test].jump);
}

bool evi_guess_test(evi_controller *c, const evi_command *test)
{
    evi_stretch *s = c->stretch;
    evi_guesses *g = &s->guesses;
    const size_t index = (size_t)(test - c->commands.items);
    if (!g->habits || !g->allowed || g->count == EVI_MOST_GUESSES)
        return false;
    const habit *usual = &g->habits[index];
    int ahead = 0;
    for (size_t i = 0; i < g->count; i++)
        ahead += g->items[i].test == index;
    if (ahead >= usual->streak / 2)
        return false;
    const size_t first_word = g->first_word + g->count * WORDS_OF_A_GUESS;
    g->changed_counts = g->count ? g->changed_counts : 0;
    g->items[g->count++] = (evi_guess){index, s->length, g->changed_counts};
    const uint64_t words[WORDS_OF_A_GUESS] = {1, test->offset, test->bytes, usual->is_true, g->count};
    memcpy(c->words.items + first_word, words, sizeof words);
    s->commands[s->length++] = (evi_command){.kind = EVI_COMMAND_KERNEL,
                                             .buffer_count = 1,
                                             .buffers = {test->buffers[0]},
                                             .kernel = test->kernel,
                                             .first_word = first_word,
                                             .word_count = WORDS_OF_A_GUESS,
                                             .groups = 1,
                                             .group_size = 1};
    go_on_from(c, index, usual->is_true);
    return true;
}

void evi_guesses_remember(evi_guesses *guesses, uint64_t *word)
{
    if (!guesses->count)
        return;
    guesses->counts[guesses->changed_counts].word = word;
    guesses->counts[guesses->changed_counts++].before = *word;
}

void evi_guesses_undo(evi_controller *c, size_t guess)
{
    evi_guesses *g = &c->stretch->guesses;
    for (; g->changed_counts > g->items[guess].counts; g->changed_counts--)
        *g->counts[g->changed_counts - 1].word = g->counts[g->changed_counts - 1].before;
    c->stretch->length = g->items[guess].length;
    c->next = g->items[guess].test + 1;
    g->count = guess;
}

static void note(habit *usual, bool is_true)
{
    usual->streak =
        usual->is_true == is_true ? (unsigned char)EVI_MIN(usual->streak + 1, 2 * MOST_ROUNDS_AHEAD) : 1;
    usual->is_true = is_true;
}

void evi_follow_test(evi_controller *c, const evi_command *test, bool is_true)
{
    const size_t index = (size_t)(test - c->commands.items);
    if (c->stretch->guesses.habits)
        note(&c->stretch->guesses.habits[index], is_true);
    go_on_from(c, index, is_true);
}

static bool give_guard(evi_controller *c, cl_mem guard)
{
    const evi_stretch *s = c->stretch;
    bool given = true;
    for (const evi_command *command = s->commands; command < s->commands + s->length; command++) {
        cl_int code = CL_SUCCESS;
        if (takes_guard(command))
            EVI_CL_INSIST(code, clSetKernelArg(command->kernel, (cl_uint)command->buffer_count + 1,
                                               sizeof(cl_mem), &guard));
        given &= evi_cl_check(&c->error, "setting a kernel's guard", code);
    }
    return given;
}

bool evi_guesses_arm(evi_context *context, evi_controller *c)
{
    static const cl_uint zero = 0;
    evi_guesses *g = &c->stretch->guesses;
    cl_int code = CL_SUCCESS;
    if (!g->guard) {
        g->guard = clCreateBuffer(context->cl, CL_MEM_READ_WRITE, sizeof zero, NULL, &code);
        g->guard_is_set = true;
    }
    /* A trace puts another queue in the lane's place, which must come before the fill. */
    if (code == CL_SUCCESS && g->guard_is_set &&
        (!context->trace || evi_lanes_start_timing(&c->stretch->queue, 0, &c->error)))
        code = clEnqueueFillBuffer(c->stretch->queue.lanes.items->cl, g->guard, &zero, sizeof zero, 0,
                                   sizeof zero, 0, NULL, NULL);
    g->guard_is_set = false;
    g->wrong = 0;
    return evi_cl_check(&c->error, "making a loop's guard", code) && c->error.status == EVCL_OK &&
           give_guard(c, g->guard);
}

void evi_guesses_disarm(evi_controller *c)
{
    evi_stretch *s = c->stretch;
    cl_command_queue lane = s->queue.lanes.items->cl;
    if (!give_guard(c, NULL) || c->error.status != EVCL_OK)
        return;
    cl_int code;
    EVI_CL_INSIST(code, clEnqueueReadBuffer(lane, s->guesses.guard, CL_FALSE, 0, sizeof s->guesses.wrong,
                                            &s->guesses.wrong, 0, NULL, &s->events[s->node.event_count]));
    s->node.event_count += evi_cl_check(&c->error, "reading a loop's guard", code);
    evi_cl_flush(lane);
}

bool evi_guesses_settle(evi_controller *c)
{
    evi_guesses *g = &c->stretch->guesses;
    const size_t right = g->wrong && g->wrong <= g->count ? g->wrong - 1 : g->count;
    for (size_t i = 0; i < right; i++)
        note(&g->habits[g->items[i].test], g->habits[g->items[i].test].is_true);
    if (right == g->count)
        return true;
    const size_t test = g->items[right].test;
    g->guard_is_set = true;
    evi_guesses_undo(c, right);
    evi_follow_test(c, &c->commands.items[test], !g->habits[test].is_true);
    return false;
}
