/* Each operation starts after its wait list, and its event covers all its work. support/trials.h says how
 * that is shown. */
#include "support/examples.h" /* first, since it has the library's own headers */

#include "codegen/rare_builtins.h"
#include "ops/elementwise/elementwise.h"
#include "support/raw.h"
#include "support/replays.h"
#include "support/system.h"
#include "support/trials.h"
#include "support/user_kernels.h"

#define EMPTY part(in.x, 2, 2)

static evcl_event starting_early(evcl_queue *queue, evcl_array *result, const evcl_wait_list *wait_for)
{
    evcl_event work = evcl_negative(queue, result, in.x, NULL);
    return evcl_join(queue, EVCL_AFTER(work, wait_for->events[0]));
}

static evcl_event ending_early(evcl_queue *queue, evcl_array *result, const evcl_wait_list *wait_for)
{
    evcl_event first = evcl_negative(queue, result, in.x, wait_for);
    evcl_negative(queue, result, *result, EVCL_AFTER(first));
    return first;
}

TEST(trials_notice_flaws)
{
    trial.expects_flaws = true;
    TRY(0, starting_early, out);
    require(strstr(trial.flaws, "started before its gate opened"));
    TRY(0, ending_early, out);
    require(strstr(trial.flaws, "ended before all its work had"));
    TRY(WAITS, evcl_negative, out, in.x);
    require(strstr(trial.flaws, "returned before its gate opened"));
}

/* The builtins share one plan, and each costs a compilation. So a quick run gives the rare ones no elements.
 */
static const example_inputs *inputs_for(const evi_operation *operation)
{
    static example_inputs empty;
    empty = in;
    empty.n = part(in.n, 0, 0);
    const bool is_rare = evi_is_elementwise(operation) && evi_is_rare_builtin((evi_op)operation->variant);
    return is_rare && !getenv("EVCL_TEST_FULL") ? &empty : &in;
}

/* Whether a call waits is part of its contract, so the examples must not decide that alone. */
static bool is_documented_to_wait(const evi_operation *operation)
{
    const char *waiting =
        "delete|intersect1d|union1d|setdiff1d|setxor1d|compress|extract|trim_zeros|"
        "nonzero|flatnonzero|argwhere|evcl.select_by_mask|evcl.assign_by_mask|bincount|repeat|unique|"
        "unique_values|unique_counts|unique_inverse|unique_all|evcl.reduce_by_key";
    char name[64];
    snprintf(name, sizeof name, "%.*s", (int)strcspn(operation->names, "|"), operation->names);
    return evi_find_choice(name, waiting) >= 0;
}

/* Each descriptor's example: its C function, and with EVCL_TEST_FULL or without such a function the program.
 */
TEST(examples)
{
    static example tried;
    for (const evi_operation *const *operation = evi_operations; *operation; operation++) {
        if (!read_example(&tried, *operation, inputs_for(*operation)))
            continue;
        note_progress();
        require(tried.waits == is_documented_to_wait(*operation));
        int traits = (tried.waits ? WAITS : 0) | (strstr(tried.operation->names, "empty") ? UNDEFINED : 0);
        if (tried.function)
            for (begin_trial(HERE, tried.function->name, traits); next_run();)
                trial.event = run_in_c(&tried, out, trial.wait_for);
        if (!tried.function || getenv("EVCL_TEST_FULL"))
            for (begin_trial(HERE, "evcl_eval", traits); next_run();)
                trial.event = run_as_program(&tried, out, trial.wait_for);
    }
}

TEST(other_forms_of_operations)
{
    TRY(0, evcl_copy, &in.x, in.x);
    TRY(0, evcl_add, EVCL_OUT(part(in.x, 4, LENGTH)), part(in.x, 0, -4), part(in.x, 0, -4));
    TRY(0, evcl_assign_by_mask, &in.v, in.mask, evcl_int(0), NULL);
    TRY(0, evcl_repeat, out, in.v, evcl_int(2), NULL);
}

TEST(transfers)
{
    const evcl_shape shape = EVCL_SHAPE(LENGTH);
    TRY(0, evcl_upload, out, F32, shape, host_floats, sizeof host_floats);
    TRY(0, evcl_upload, EVCL_OUT(evcl_flip(in.x, EVCL_AXES(0))), F32, shape, host_floats, sizeof host_floats);
    TRY(0, evcl_upload_now, &in.x, F32, shape, host_floats, sizeof host_floats);
    TRY(0, evcl_upload_cached, out, F32, shape, host_floats, sizeof host_floats);
    TRY(0, evcl_download, host_floats, sizeof host_floats, in.x);
    TRY(0, evcl_download, host_floats, sizeof host_floats, evcl_flip(in.x, EVCL_AXES(0)));

    path file = path_of("%s/x.npy", scratch_folder().text);
    assert_ok(evcl_save(q, file.text, FLOATS(4, 5), NULL));
    TRY(0, evcl_load, out, file.text);
    evcl_file *table;
    static const char *const columns[] = {"b", "a"};
    file = path_of("%s/x.csv", scratch_folder().text);
    write_file(file.text, "a,b\n1,2\n", 8);
    assert_ok(evcl_file_open(&table, file.text, NULL));
    TRY(0, evcl_file_load, out, table, "b");
    TRY(0, evcl_file_load_columns, out, table, columns, 2);
    evcl_file_close(table);

    void *pinned;
    assert_ok(evcl_host_alloc(&pinned, ctx, sizeof host_floats));
    TRY(UNDEFINED, evcl_mirror, out, F32, shape, pinned);
}

TEST(no_work)
{
    TRY_CALL(0, evcl_join, (q, trial.wait_for));
    TRY_CALL(0, evcl_mark, (q, trial.wait_for));
    TRY(0, evcl_zeros, out, F32, EVCL_SHAPE(0));
    TRY(0, evcl_arange, out, F32, evcl_int(3), evcl_int(3), evcl_int(1));
    TRY(0, evcl_multiply, out, EMPTY, evcl_int(2));
    TRY(0, evcl_sum, out, EMPTY, NULL);
    TRY(0, evcl_upload, out, F32, EVCL_SHAPE(0), NULL, 0);
    TRY(0, evcl_download, NULL, 0, EMPTY);
}

TEST(programs_and_kernels)
{
    const char *text = "y = -x; x[...] = y[::-1]";
    evcl_program *program;
    assert_ok(evcl_program_create(&program, ctx, text));
    TRY(0, evcl_eval, text, EVCL_NAMES(evcl_let("x", in.x), evcl_bind("y", out)), NULL);
    TRY(0, evcl_program_run, program, EVCL_NAMES(evcl_let("x", in.x), evcl_bind("y", out)), NULL);

    evcl_elementwise_kernel *axpy = AXPY;
    evcl_reduction_kernel *dot = DOT;
    evcl_raw_kernel *raw = axpy_kernel();
    evcl_array y = part(in.x, SHORT, 2L * SHORT), a = evcl_float(2);
    TRY(0, evcl_elementwise_run, axpy, EVCL_ARGS(a, in.x, in.x, evcl_output(out)), NULL);
    TRY(0, evcl_reduction_run, out, dot, EVCL_ARGS(in.x, in.x), NULL);
    TRY(0, evcl_raw_run, raw, EVCL_ARGS(a, in.v, y), NULL);

    evcl_scan_kernel *sums;
    assert_ok(
        evcl_scan_kernel_create(&sums, ctx,
                                EVCL_PARAMS(scan_kernel, .arguments = "const float *x, float *z",
                                            .combine = "a + b", .neutral = "0", .output = "z[i] = item")));
    TRY(0, evcl_scan_run, sums, EVCL_ARGS(in.x, evcl_output(out)), NULL);

    evcl_list_kernel *picks;
    assert_ok(
        evcl_list_kernel_create(&picks, ctx,
                                EVCL_PARAMS(list_kernel, .arguments = "const float *x", .lists = "float high",
                                            .body = "if (x[i] > 6) APPEND_high(x[i])")));
    evcl_lists *lists = (evcl_lists *)(void *)out; /* its first two arrays */
    TRY(WAITS, evcl_list_run, lists, picks, SHORT, EVCL_ARGS(in.v));
    TRY(0, evcl_list_run_bounded, lists, picks, SHORT, EVCL_ARGS(in.v),
        EVCL_PARAMS(list_run_bounded, .capacity = SHORT));

    evcl_prepared *prepared;
    assert_ok(evcl_elementwise_prepare(q, &prepared, axpy, EVCL_ARGS(a, in.v, in.v, y), NULL));
    TRY(0, evcl_prepared_run, prepared);
}

TEST(replays)
{
    evcl_array cleared = VECTOR(EVCL_BOOL, 0);
    /* Two branches, both of which the one event has to cover. */
    begin_recording();
    evcl_negative(q, EVCL_OUT(part(in.x, SHORT, 2L * SHORT)), in.v, NULL);
    evcl_negative(q, EVCL_OUT(part(in.x, 2L * SHORT, 3L * SHORT)), in.v, NULL);
    evcl_recording *recording = end_recording();
    TRY(0, evcl_replay, recording, NULL);
    TRY(0, evcl_replay_times, recording, 2, NULL);
    TRY(0, evcl_replay_while, recording, cleared, NULL);
}

/* The remaining functions give no event, or cannot be repeated alone. */

static evcl_event gate;

/* *x is 1 1 until the gate opens, and then 2 3. */
static evcl_event change_behind_gate(evcl_array *x)
{
    static const float later[] = {2, 3};
    *x = FLOATS(1, 1);
    gate = evcl_gate_create(ctx);
    return evcl_upload(new_queue(NULL), x, F32, EVCL_SHAPE(2), later, sizeof later, EVCL_AFTER(gate));
}

TEST(waiting_saving_and_formatting)
{
    evcl_array x, loaded = {0};
    evcl_event changed = change_behind_gate(&x);
    GATED_BLOCKING(gate, evcl_wait_all, EVCL_AFTER(evcl_join(q, NULL), changed));
    require(evcl_done(changed));

    path file = path_of("%s/x.npy", scratch_folder().text);
    changed = change_behind_gate(&x);
    GATED_BLOCKING(gate, evcl_save, q, file.text, x, EVCL_AFTER(changed));
    assert_ok(evcl_wait(evcl_load(q, &loaded, file.text, NULL)));
    assert_values(loaded, 2, 3);
    changed = change_behind_gate(&x);
    GATED_BLOCKING(gate, evcl_save_all, q, (const char *[]){file.text}, &x, 1, EVCL_AFTER(changed));
    assert_ok(evcl_wait(evcl_load(q, &loaded, file.text, NULL)));
    assert_values(loaded, 2, 3);
    changed = change_behind_gate(&x);
    GATED_BLOCKING(gate, evcl_save_files, q, &(evcl_saved_array){.path = file.text, .array = x}, 1, NULL,
                   EVCL_AFTER(changed));
    assert_ok(evcl_wait(evcl_load(q, &loaded, file.text, NULL)));
    assert_values(loaded, 2, 3);

    char *text = NULL;
    changed = change_behind_gate(&x);
    GATED_BLOCKING(gate, evcl_format, q, &text, x, NULL, EVCL_AFTER(changed));
    assert_string_equal(text, "[2. 3.]");
    free(text);
}

TEST(reading)
{
    evcl_array x;
    double real, parts[2];
    int64_t integer;
    bool truth;
    evcl_event changed = change_behind_gate(&x);
    GATED_BLOCKING(gate, evcl_read_double, q, &real, part(x, 0, 1), EVCL_AFTER(changed));
    changed = change_behind_gate(&x);
    GATED_BLOCKING(gate, evcl_read_int64, q, &integer, part(x, 1, 2), EVCL_AFTER(changed));
    changed = change_behind_gate(&x);
    GATED_BLOCKING(gate, evcl_read_complex, q, parts, part(x, 0, 1), EVCL_AFTER(changed));
    changed = change_behind_gate(&x);
    /* The third byte of a float is 0x80 in 1, and 0 in 2. */
    GATED_BLOCKING(gate, evcl_read_bool, q, &truth, part(evcl_reinterpret(x, EVCL_UINT8), 2, 3),
                   EVCL_AFTER(changed));
    require(real == 2 && integer == 3 && parts[0] == 2 && !truth);
}

TEST(mapping)
{
    evcl_array x;
    void *first = NULL;
    evcl_event changed = change_behind_gate(&x);
    GATED_BLOCKING(gate, evcl_map, q, &first, x, EVCL_MAP_READ_WRITE, EVCL_AFTER(changed));
    ((float *)first)[0] += 10;

    gate = evcl_gate_create(ctx);
    evcl_event unmapped = GATED(evcl_unmap, q, first, EVCL_AFTER(gate));
    evcl_gate_open(gate);
    assert_ok(evcl_wait(unmapped));
    assert_values(x, 12, 3);
}

TEST(foreign_work)
{
    for (int last_to_open = 0; last_to_open < 2; last_to_open++) {
        evcl_array x;
        evcl_foreign foreign;
        float seen[2] = {0};
        evcl_event changed = change_behind_gate(&x), gates[] = {gate, evcl_gate_create(ctx)};
        GATED(evcl_foreign_begin, q, &foreign, EVCL_PARAMS(foreign, .read_count = 1, .reads = &x),
              EVCL_AFTER(changed));
        require(clEnqueueReadBuffer(foreign.queue, evcl_array_cl(x), CL_FALSE, 0, sizeof seen, seen, 0, NULL,
                                    NULL) == CL_SUCCESS);
        evcl_event ended = GATED(evcl_foreign_end, q, &foreign, EVCL_AFTER(gates[1]));
        evcl_gate_open(gates[!last_to_open]);
        assert_held(ended);
        evcl_gate_open(gates[last_to_open]);
        assert_ok(evcl_wait(ended));
        require(seen[0] == 2 && seen[1] == 3);
    }
}

TEST(deferred_work)
{
    evcl_array x;
    evcl_deferred work;
    evcl_event changed = change_behind_gate(&x);
    evcl_event event = GATED(evcl_defer, q, &work, NULL, EVCL_AFTER(changed));
    assert_held(work.ready);
    evcl_gate_open(gate);
    assert_ok(evcl_wait(work.ready));
    assert_values(x, 2, 3);
    assert_held(event);
    evcl_gate_open(work.gate);
    assert_ok(evcl_wait(event));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        TRIALS(trials_notice_flaws),
        TRIALS(examples),
        TRIALS(other_forms_of_operations),
        TRIALS(transfers),
        TRIALS(no_work),
        TRIALS(programs_and_kernels),
        TRIALS(replays),
        TRIALS(waiting_saving_and_formatting),
        TRIALS(reading),
        TRIALS(mapping),
        TRIALS(foreign_work),
        TRIALS(deferred_work),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
