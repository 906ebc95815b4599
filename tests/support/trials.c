#include "trials.h"

#include "commands.h"

example_inputs in;
float host_floats[LENGTH];
struct trial trial;
evcl_array out[EVI_MAX_OUTPUTS];

enum {
    INPUTS = EXAMPLE_INPUTS,
    RESULTS = INPUTS + COUNT(out) + 1 /* with host_floats */
};

static evcl_array whole[INPUTS];
static void *values[INPUTS];

typedef struct results {
    void *bytes[RESULTS];
    size_t sizes[RESULTS];
} results;

static struct {
    place at;
    const char *function;
    int traits;
    enum {
        BEGUN,
        PLAIN,
        BEHIND_GATE,
        BEHIND_COMMAND,
        HOLDING
    } run;
    evcl_event gate, inputs_ready;
    evcl_wait_list wait_for;
    uint64_t earlier_waits;
    int held, commands;
    bool started_early;
    results expected;
} now;

static void open_gates(void)
{
    evcl_gate_open(now.gate);
    let_delayed_command_go();
}

int open_trials(void **state)
{
    memset(out, 0, sizeof out);
    open_device(state);
    use_queue(EXPLICIT);
    in = make_example_inputs(LENGTH, whole, values);
    trial.expects_flaws = false;
    return 0;
}

int close_trials(void **state)
{
    /* A trial that failed is still in the middle of a run. */
    end_watching();
    open_gates();
    release_commands();
    return close_device(state);
}

static void flaw_if(bool condition, const char *flaw)
{
    if (condition && !trial.expects_flaws)
        fail_at(now.at, "%s %s", now.function, flaw);
    if (condition && !strstr(trial.flaws, flaw))
        strncat(trial.flaws, flaw, sizeof trial.flaws - strlen(trial.flaws) - 1);
}

/* Their values, or zeros. On a queue of its own, so that no shared lane stands in for an edge. */
static evcl_event upload_inputs(bool zeros, evcl_event after)
{
    static float nothing[LENGTH];
    evcl_queue *other = new_queue(EVCL_PARAMS(queue, .in_order = true));
    for (int i = 0; i < INPUTS; i++)
        after = evcl_upload(other, &whole[i], whole[i].dtype, evcl_shape_of(whole[i]),
                            zeros ? nothing : values[i], evcl_nbytes(whole[i]), EVCL_AFTER(after));
    evcl_queue_destroy(other);
    return after;
}

/* Everything that the call could have written, as work that follows only its event sees it. */
static results read_results(void)
{
    results found = {0};
    evcl_queue *reader = new_queue(EXPLICIT);
    for (size_t i = 0; i < INPUTS + (now.traits & UNDEFINED ? 0 : COUNT(out)); i++) {
        evcl_array array = i < INPUTS ? whole[i] : out[i - INPUTS];
        found.bytes[i] = allocate(found.sizes[i] = evcl_nbytes(array));
        if (array.dtype)
            evcl_download(reader, found.bytes[i], found.sizes[i], array, EVCL_AFTER(trial.event));
    }
    open_gates();
    check_status(now.at, evcl_wait(trial.event), EVCL_OK, q, "");
    found.bytes[RESULTS - 1] =
        memcpy(allocate(sizeof host_floats), host_floats, found.sizes[RESULTS - 1] = sizeof host_floats);
    assert_finishes(reader);
    evcl_queue_destroy(reader);
    return found;
}

static void free_results(results *found)
{
    for (int i = 0; i < RESULTS; i++)
        free(found->bytes[i]);
}

static void note_early_start(void)
{
    now.started_early = any_command_has_started();
}

static void before_opening(void)
{
    note_early_start();
    let_delayed_command_go();
}

static void start_run(void)
{
    bool gated = now.run != PLAIN;
    for (int i = 0; i < LENGTH; i++)
        host_floats[i] = (float)-i;
    now.gate = evcl_gate_create(ctx);
    assert_ok(evcl_wait(now.inputs_ready = upload_inputs(gated, (evcl_event){0})));
    if (now.run > BEHIND_GATE)
        delay_next_command();
    if (gated)
        now.inputs_ready = upload_inputs(false, now.run == BEHIND_GATE ? now.gate : (evcl_event){0});
    now.wait_for = (evcl_wait_list){1, &now.inputs_ready};
    trial.wait_for = &now.wait_for;
    now.earlier_waits = counters().host_waits;
    if (gated && now.traits & WAITS)
        open_once_blocked(now.gate, before_opening);
    if (gated)
        begin_watching(now.run == HOLDING ? now.held : HOLD_NO_COMMAND);
}

static bool has_ended_by_now(evcl_event event)
{
    pass_unrelated_work();
    return evcl_done(event);
}

static void judge_gated_run(void)
{
    if (now.traits & WAITS) {
        flaw_if(!was_blocked(), "returned before its gate opened");
    } else {
        flaw_if(counters().host_waits != now.earlier_waits, "waited for the device");
        flaw_if(has_ended_by_now(trial.event), "ended before its gate opened");
        note_early_start();
    }
    flaw_if(now.started_early, "started before its gate opened");
    results found = read_results();
    for (int i = 0; i < RESULTS; i++)
        flaw_if(found.sizes[i] != now.expected.sizes[i] ||
                    (found.sizes[i] && memcmp(found.bytes[i], now.expected.bytes[i], found.sizes[i]) != 0),
                "gave other results behind a gate");
    free_results(&found);
    if (now.run == BEHIND_COMMAND)
        free_results(&now.expected);
    now.commands = watched_commands();
    now.held = now.traits & WAITS ? commands_up_to_last_download() : 0;
}

static void judge_held_run(void)
{
    if (now.traits & WAITS)
        was_blocked();
    open_gates();
    assert_ok(evcl_wait(now.inputs_ready));
    flaw_if(watched_commands() != now.commands, "does not always enqueue the same commands");
    wait_for_commands_before(now.held++);
    flaw_if(has_ended_by_now(trial.event), "ended before all its work had");
}

static void end_run(void)
{
    end_watching();
    check_status(now.at, evcl_event_status(trial.event), EVCL_OK, q, "");
    if (now.run == PLAIN) {
        check_status(now.at, evcl_finish(q), EVCL_OK, q, "");
        now.expected = read_results();
    } else if (now.run != HOLDING) {
        judge_gated_run();
    } else {
        judge_held_run();
    }
    open_gates();
    release_commands();
    check_status(now.at, evcl_finish(q), EVCL_OK, q, "");
    for (size_t i = 0; i < COUNT(out); i++)
        evcl_free(&out[i]);
}

void begin_trial(place at, const char *function, int traits)
{
    now.at = at;
    now.function = function;
    now.traits = traits;
    now.run = BEGUN;
    trial.flaws[0] = '\0';
}

bool next_run(void)
{
    if (now.run != BEGUN)
        end_run();
    if (now.run != HOLDING)
        now.run++;
    if (now.run == HOLDING && now.held >= now.commands) {
        if (!trial.expects_flaws)
            log_gated(now.function);
        return false;
    }
    start_run();
    return true;
}
