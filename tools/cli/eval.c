/* `evcl eval`: runs a program over files and numbers. */
#include "../os/system.h"
#include "base/os_thread.h"
#include "commands.h"
#include "eval_inputs.h"
#include "eval_options.h"
#include "eval_outputs.h"
#include "interrupt.h"
#include "progress.h"

#include <evcl/evcl.h>

#include <stdio.h>
#include <stdlib.h>

enum {
    MOST_PRINTED_VALUES = 1 << 16
};

typedef struct session {
    const eval_options *options;
    evcl_context *ctx;
    evcl_queue *q;
    evcl_program *program;
    binding_list names; /* the inputs', and then the outputs' */
    output_value *outputs;
    evcl_array *results;
    FILE *text; /* where results are printed */
} session;

static bool finish(evcl_queue *q)
{
    return evcl_finish(q) == EVCL_OK || complain("%s", without_function(evcl_message(q)));
}

/* Text must then stay out of the way of the array. A terminal shows both anyway. */
static bool saves_to_standard_output(const eval_options *options)
{
    for (int i = 0; i < options->output_count; i++)
        if (is_dash(options->outputs[i].text) || is_standard_output(options->outputs[i].text))
            return true;
    return false;
}

static bool open_session(session *s)
{
    const eval_options *options = s->options;
    s->outputs = calloc((size_t)options->output_count + 1, sizeof *s->outputs);
    s->results = calloc(MOST_PRINTED_VALUES + 1, sizeof *s->results);
    s->text = saves_to_standard_output(options) ? stderr : stdout;
    if (!s->outputs || !s->results)
        return complain("out of host memory");
    /* The calls here list no events, so their edges must be inferred whatever EVCL_DEPENDENCIES says. */
    return (evcl_context_create(&s->ctx, EVCL_PARAMS(context, .device = options->device)) == EVCL_OK &&
            evcl_queue_create(&s->q, s->ctx,
                              EVCL_PARAMS(queue, .dependencies = EVCL_DEPENDENCIES_INFERRED,
                                          .timing = options->time)) == EVCL_OK &&
            evcl_program_create(&s->program, s->ctx, options->program) == EVCL_OK) ||
           complain("%s", without_function(evcl_message(NULL)));
}

static bool bind_names(session *s)
{
    const eval_options *options = s->options;
    bool bound = bind_inputs(s->q, s->program, options, &s->names);
    for (int i = 0; bound && i < options->output_count; i++)
        bound = add_binding(&s->names, evcl_bind(options->outputs[i].name, &s->outputs[i].array)) &&
                add_binding(&s->names, evcl_bind_csr(options->outputs[i].name, &s->outputs[i].matrix));
    return bound && finish(s->q);
}

static bool report_time(const session *s, evcl_event event, double elapsed)
{
    double on_device;
    evcl_counters counters = {.size = sizeof counters};
    evcl_device_info device = {.size = sizeof device};
    if (evcl_device_time(event, &on_device) != EVCL_OK ||
        evcl_context_counters(s->ctx, &counters) != EVCL_OK ||
        evcl_context_device(s->ctx, &device) != EVCL_OK)
        return complain("%s", evcl_message(NULL));
    fprintf(stderr, "time: %.3f ms on %s, %.3f ms in all; kernels compiled: %llu\n", 1e3 * on_device,
            device.name, 1e3 * elapsed, (unsigned long long)counters.compiles);
    return true;
}

/* Once nobody reads the text, a loop that prints has no reason to go on. */
static void print_text(const char *text, void *user)
{
    const session *s = user;
    if (is_terminal(s->text))
        progress_clear();
    if (fputs(text, s->text) < 0 || fflush(s->text) != 0)
        evcl_interrupt_loops(s->ctx, NULL);
}

static bool run_program(session *s)
{
    const eval_options *options = s->options;
    char *explanation = NULL, *summary = NULL;
    const evcl_names names = {s->names.count, s->names.bindings};
    progress line;
    progress_begin(&line, s->ctx);
    interrupt_begin(s->ctx);
    const int64_t start = evi_os_now();
    evcl_event event =
        evcl_program_run(s->q, s->program, &names,
                         EVCL_PARAMS(eval, .result = s->results, .result_capacity = MOST_PRINTED_VALUES,
                                     .explanation = options->source ? &explanation : NULL,
                                     .summary = options->explain ? &summary : NULL, .allow_wait = true,
                                     .print = print_text, .user = s, .donates_inputs = true),
                         NULL);
    evcl_wait(event);
    interrupt_end();
    progress_end(&line);
    bool ran =
        finish(s->q) && (!options->time || report_time(s, event, 1e-9 * (double)(evi_os_now() - start)));
    if (ran && explanation)
        fputs(explanation, s->text);
    if (ran && summary)
        fputs(summary, s->text);
    interrupt_pass_on();
    evcl_free_text(explanation);
    evcl_free_text(summary);
    for (int i = 0; ran && i < options->output_count; i++)
        ran = s->outputs[i].array.dtype || s->outputs[i].matrix.indptr.dtype ||
              complain("the program gives no value to '%s'", options->outputs[i].name);
    return ran;
}

static bool print_results(const session *s)
{
    bool printed = true;
    for (const evcl_array *result = s->results; printed && result->dtype; result++) {
        char *text = NULL;
        evcl_format(s->q, &text, *result, &s->options->printing, NULL);
        printed = finish(s->q) && fprintf(s->text, "%s\n", text) >= 0;
        evcl_free_text(text);
    }
    return printed;
}

int eval_command(int argc, char **argv)
{
    eval_options options;
    int status = eval_options_parse(&options, argc, argv);
    if (status == EXIT_SUCCESS && !options.help) {
        session s = {.options = &options};
        /* Nothing is saved if the printing fails, which main() then reports. */
        bool done = open_session(&s) && bind_names(&s) && run_program(&s) && print_results(&s) &&
                    fflush(stdout) == 0 && save_outputs(s.q, &options, s.outputs);
        status = done ? EXIT_SUCCESS : EXIT_FAILURE;
        evcl_context_destroy(s.ctx);
        free(s.names.bindings);
        free(s.names.matrices);
        free(s.outputs);
        free(s.results);
    }
    eval_options_release(&options);
    return status;
}
