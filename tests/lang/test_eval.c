/* Expressions from C: bindings, fusion, events and errors. tests/numpy/ checks the language against Python.
 */
#include "support/programs.h"

#include <pthread.h>

#define F32 EVCL_FLOAT32

static const char step[] =
    "c = a; d = b; a = (c + d) * fac1 / k; b = c * fac2; f += a*b + a*a; k = sqrt(sum(a * b))";

static float value_of(evcl_array x)
{
    float *elements = fetch(HERE, x), first = *elements;
    free(elements);
    return first;
}

TEST(the_recurrence_is_one_pass_and_stays_on_the_device)
{
    enum {
        LENGTH = 1 << 18,
        ROUNDS = 5
    };
    evcl_array a = ramp(F32, EVCL_SHAPE(LENGTH), 1, 0), b = ramp(F32, EVCL_SHAPE(LENGTH), 2, 0);
    evcl_array f = ramp(F32, EVCL_SHAPE(LENGTH), 0, 0), k = ramp(F32, EVCL_SHAPE_0D, 4, 0);
    const evcl_array fac1 = evcl_float(300), fac2 = evcl_float(0.5);
    evcl_program *program;
    assert_ok(evcl_program_create(&program, ctx, step));
    const evcl_counters before = counters();
    double host_a = 1, host_b = 2, host_f = 0, host_k = 4;
    for (int round = 0; round < ROUNDS; round++) {
        evcl_program_run(q, program, EVCL_NAMES(BIND(a), BIND(b), BIND(f), BIND(k), LET(fac1), LET(fac2)),
                         NULL, NULL);
        double c = host_a;
        host_a = (c + host_b) * 300 / host_k;
        host_b = c * 0.5;
        host_f += host_a * host_b + host_a * host_a;
        host_k = sqrt(LENGTH * host_a * host_b);
    }
    const evcl_counters after = counters();
    /* A sum takes a second launch, and a third in a GPU's work-groups of one. */
    const char *largest_group = getenv("POCL_MAX_WORK_GROUP_SIZE");
    bool lone =
        largest_group && strcmp(largest_group, "1") == 0 && evcl_context_schedule(ctx) == EVCL_SCHEDULE_GPU;
    assert_int_equal(after.launches - before.launches, (lone ? 3 : 2) * ROUNDS);
    require(after.downloads == before.downloads && after.uploads == before.uploads &&
            after.host_waits == before.host_waits);
    require(pool_stats().peak_bytes < 3.03 * LENGTH * sizeof(float));
    require(fabs(value_of(k) / host_k - 1) < 1e-5 && fabs(value_of(part(f, -1, LENGTH)) / host_f - 1) < 1e-5);
    require(fabs(value_of(a) / host_a - 1) < 1e-5 && fabs(value_of(b) / host_b - 1) < 1e-5);
}

TEST(temporaries_never_reach_memory_and_outputs_share_a_kernel)
{
    evcl_array x = FLOATS(1, 2, 3, 4), y = {0}, z = {0};
    const evcl_counters before = counters();
    eval("t = x * x; unused = t - 1; y = t + x; z = t[::-1] * 2", EVCL_NAMES(LET(x), BIND(y), BIND(z)));
    require(counters().launches - before.launches == 1 && counters().allocations - before.allocations == 2);
    assert_values(y, 2, 6, 12, 20);
    assert_values(z, 32, 18, 8, 2);
}

TEST(a_long_program_reuses_its_temporaries)
{
    char text[4096] = "t = x + x\n";
    for (int i = 0; i < 40; i++)
        snprintf(text + strlen(text), sizeof text - strlen(text), "t = t + x; t[0] = 0\n");
    evcl_array x = ramp(F32, EVCL_SHAPE(MIB), 0, 1), t = {0};
    eval(text, EVCL_NAMES(LET(x), BIND(t)));
    assert_values(part(t, 0, 3), 0, 42, 84);
    require(pool_stats().peak_bytes <= 4 * evcl_nbytes(x));
}

TEST(scalars_and_sizes_need_no_new_kernel)
{
    evcl_array x = ramp(F32, EVCL_SHAPE(100), 0, 1);
    for (int i = 0; i < 4; i++) {
        evcl_array z = {0};
        eval("z = x * a + b", EVCL_NAMES(evcl_let("x", part(x, 0, 100 - i)), evcl_let("a", evcl_int(2)),
                                         evcl_let("b", evcl_int(i)), BIND(z)));
        assert_ramp(z, i, 2);
    }
    assert_int_equal(counters().compiles + counters().cache_loads, 1);
}

TEST(bound_names_get_their_last_values_all_at_once)
{
    evcl_array a = FLOATS(1, 2), b = FLOATS(10, 20), first = a;
    eval("c = a; a = c + b; b = c * 2", EVCL_NAMES(BIND(a), BIND(b)));
    assert_values(first, 11, 22);
    assert_values(b, 2, 4);
    eval("a, b = b, a", EVCL_NAMES(BIND(a), BIND(b)));
    assert_values(a, 2, 4);
    assert_values(b, 11, 22);

    /* Each needs the other's old values, and they cannot share a kernel. */
    evcl_array c = FLOATS(5, 6, 7);
    eval("a, c = c[1:], broadcast_to(a[0], 3)", EVCL_NAMES(BIND(a), BIND(c)));
    assert_values(a, 6, 7);
    assert_values(c, 2, 2, 2);
}

TEST(a_let_is_only_changed_in_place)
{
    evcl_array x = FLOATS(1, 2), last = {0};
    eval("x += x; x = x[0]", EVCL_NAMES(LET(x), evcl_bind("x", &last)));
    assert_values(x, 2, 4);
    assert_int_equal(last.ndim, 0);
    assert_values(last, 2);
}

TEST(new_outputs_never_share_memory)
{
    evcl_array x = FLOATS(1, 2), y = {0}, z = {0}, w = {0}, result = {0};
    evcl_eval(q, "y = z = arange(2, dtype=float32); w = x; y", EVCL_NAMES(LET(x), BIND(y), BIND(z), BIND(w)),
              EVCL_PARAMS(eval, .result = &result), NULL);
    evcl_fill(q, &y, evcl_int(9), NULL);
    evcl_fill(q, &x, evcl_int(9), NULL);
    assert_values(z, 0, 1);
    assert_values(result, 0, 1);
    assert_values(w, 1, 2);
}

TEST(names_over_the_same_memory_see_each_others_changes)
{
    evcl_array x = FLOATS(1, 2, 3, 4), tail = part(x, 2, 4), before = {0}, after = {0};
    eval("before = tail + tail; x += x; after = tail + tail",
         EVCL_NAMES(BIND(x), BIND(tail), BIND(before), BIND(after)));
    assert_values(before, 6, 8);
    assert_values(after, 12, 16);
    assert_refused(eval("x = x + x; tail = tail + tail", EVCL_NAMES(BIND(x), BIND(tail))),
                   EVCL_ERROR_ARGUMENT, "both get new values, but overlap");
    assert_values(x, 2, 4, 6, 8);
}

TEST(a_refused_program_changes_nothing)
{
    evcl_array x = FLOATS(1, 2), whole = VECTOR(EVCL_INT32, 1, 2), z = {0}, freed = FLOATS(1), stale = freed;
    evcl_array scalar = evcl_int(1), fixed = evcl_read_only(FLOATS(1, 2));
    evcl_free(&freed);
    const struct {
        const char *text, *cause;
        evcl_status status;
    } rows[] = {
        {"z = x; x[0] = 9; x +", "line 1, column 21", EVCL_ERROR_SYNTAX},
        {"z = x; x[0] = 9; nothing", "line 1, column 18: unknown name 'nothing'", EVCL_ERROR_ARGUMENT},
        {"z = x; x[0] = 9\nx = x[0]", "line 2, column 1: x has shape (2,), but the result has shape ()",
         EVCL_ERROR_SHAPE},
        {"z = whole = x", "cannot go into whole", EVCL_ERROR_DTYPE},
        {"z = stale", "stale was freed", EVCL_ERROR_HANDLE},
        {"z = z + x", "'z' is an output, and has no value yet", EVCL_ERROR_ARGUMENT},
        {"z = x; scalar = 2", "scalar is a scalar", EVCL_ERROR_ARGUMENT},
        {"z = fixed = x", "fixed is read-only", EVCL_ERROR_ARGUMENT},
        {"z = x; fixed += x", "fixed is read-only", EVCL_ERROR_ARGUMENT},
        {"z = sum", "z must be an array or a number, not a function", EVCL_ERROR_ARGUMENT},
        {NULL, "text is NULL", EVCL_ERROR_ARGUMENT},
    };
    const uint64_t launches = counters().launches, used = pool_stats().used_bytes;
    for (size_t i = 0; i < COUNT(rows); i++) {
        note_case("row %zu", i);
        assert_refused(eval(rows[i].text, EVCL_NAMES(BIND(x), BIND(whole), BIND(z), BIND(stale), BIND(scalar),
                                                     BIND(fixed))),
                       rows[i].status, rows[i].cause);
    }
    assert_refused(eval("x", EVCL_NAMES(LET(x), LET(x))), EVCL_ERROR_ARGUMENT, "'x' is bound twice");
    assert_refused(eval("x", EVCL_NAMES(evcl_let(NULL, x))), EVCL_ERROR_ARGUMENT, "name is NULL");
    assert_refused(eval("x", &(evcl_names){1, NULL}), EVCL_ERROR_ARGUMENT, "bindings is NULL");
    assert_refused(eval("y = z = x", EVCL_NAMES(LET(x), BIND(z), evcl_bind("y", &z))), EVCL_ERROR_ARGUMENT,
                   "the same evcl_array");
    require(z.dtype == 0 && counters().launches == launches && pool_stats().used_bytes == used);
    assert_values(x, 1, 2);
}

TEST(another_queue_cannot_read_what_a_refused_program_should_have_written)
{
    evcl_array x = FLOATS(1, 2), y = FLOATS(3, 4), copy = {0};
    eval("y = x + nothing", EVCL_NAMES(BIND(x), BIND(y)));
    evcl_queue *refusing = q;
    q = new_queue(NULL);
    assert_values(x, 1, 2);
    assert_refused(evcl_copy(q, &copy, y, NULL), EVCL_ERROR_ARGUMENT, "because of an error on another queue");
    assert_int_equal(evcl_take_error(refusing), EVCL_ERROR_ARGUMENT);
}

TEST(programs_are_checked_when_they_are_made_and_when_they_are_run)
{
    evcl_program *program;
    assert_fails(evcl_program_create(&program, ctx, "x = (1"), EVCL_ERROR_SYNTAX, "line 1, column 5");
    require(program == NULL);
    assert_fails(evcl_program_create(NULL, ctx, "1"), EVCL_ERROR_ARGUMENT, "program is NULL");
    assert_refused(evcl_program_run(q, NULL, NULL, NULL, NULL), EVCL_ERROR_ARGUMENT, "the program is NULL");
    assert_ok(evcl_program_create(&program, ctx, "x += x"));
    evcl_array x = FLOATS(1, 2);
    evcl_event gate = evcl_gate_create(ctx);
    evcl_program_run(q, program, EVCL_NAMES(BIND(x)), NULL, EVCL_AFTER(gate));
    evcl_program_destroy(program);
    evcl_program_destroy(program);
    assert_refused(evcl_program_run(q, program, NULL, NULL, NULL), EVCL_ERROR_HANDLE, "was destroyed");
    evcl_gate_open(gate);
    assert_values(x, 2, 4);
}

TEST(a_program_joins_the_graph)
{
    evcl_array x = FLOATS(1, 2), y = FLOATS(3, 4), z = {0};
    evcl_event gate = evcl_gate_create(ctx);
    evcl_event gated =
        evcl_eval(q, "z = x + x; y += y", EVCL_NAMES(LET(x), LET(y), BIND(z)), NULL, EVCL_AFTER(gate));
    evcl_event empty = evcl_eval(q, "", NULL, NULL, EVCL_AFTER(gate));
    assert_ok(evcl_wait(evcl_eval(new_queue(NULL), "z = x + x",
                                  EVCL_NAMES(LET(x), evcl_bind("z", &(evcl_array){0})), NULL, NULL)));
    assert_held(gated);
    assert_held(empty);
    assert_held(evcl_fill(new_queue(NULL), &x, evcl_int(9), NULL));
    use_queue(CHECKED);
    assert_refused(eval("y += y", EVCL_NAMES(LET(y))), EVCL_ERROR_DEPENDENCY, "evcl_eval");
    evcl_gate_open(gate);
    assert_ok(evcl_wait(gated));
    assert_values(z, 2, 4);
    assert_values(y, 6, 8);
}

TEST(a_recorded_program_takes_swaps)
{
    evcl_array x = FLOATS(1, 2), other = FLOATS(0, 5, 6), z = {0}, a = evcl_variable(7, evcl_float(1));
    evcl_recording *recording;
    evcl_record_begin(q);
    eval("z = x * (a + 1) + [10, 20]; z = astype(z, float32)", EVCL_NAMES(LET(x), LET(a), BIND(z)));
    assert_ok(evcl_record_end(q, &recording));
    evcl_replay(q, recording, NULL, NULL);
    assert_values(z, 12, 24);
    const evcl_swap swaps[] = {{x, part(other, 1, 3)}, {a, evcl_float(9)}};
    evcl_replay(q, recording, EVCL_PARAMS(replay, .swap_count = 2, .swaps = swaps), NULL);
    assert_values(z, 60, 80);
}

TEST(without_doubles_defaults_are_float32)
{
    use_context(EVCL_PARAMS(context, .default_float = F32));
    evcl_array x = FLOATS(1, -2), z = {0};
    eval("z = (x > 0) * 0.5 + sqrt(4.0) + zeros(2)", EVCL_NAMES(LET(x), BIND(z)));
    assert_int_equal(z.dtype, F32);
    assert_values(z, 2.5, 2);
}

typedef struct worker {
    const evcl_program *program;
    evcl_queue *queue;
    evcl_array x;
} worker;

static void *run_often(void *argument)
{
    worker *own = argument;
    for (int i = 0; i < 500; i++)
        evcl_program_run(own->queue, own->program,
                         EVCL_NAMES(evcl_bind("x", &own->x), evcl_let("i", evcl_int(i))), NULL, NULL);
    return NULL;
}

TEST(threads_share_a_program)
{
    evcl_program *program;
    assert_ok(evcl_program_create(&program, ctx, "x += i"));
    worker workers[3];
    pthread_t threads[COUNT(workers)];
    for (size_t i = 0; i < COUNT(workers); i++)
        workers[i] = (worker){program, new_queue(NULL), FLOATS((double)i)};
    for (size_t i = 0; i < COUNT(workers); i++)
        require(pthread_create(&threads[i], NULL, run_often, &workers[i]) == 0);
    for (size_t i = 0; i < COUNT(workers); i++)
        pthread_join(threads[i], NULL);
    for (size_t i = 0; i < COUNT(workers); i++)
        assert_values(workers[i].x, (double)i + 124750);
}

TEST(a_result_goes_straight_into_an_existing_output)
{
    const char *const texts[] = {"z = cumsum(x, axis=0)", "z[...] = sort(x); w = z + 1"};
    for (size_t i = 0; i < COUNT(texts); i++) {
        note_case("%s", texts[i]);
        evcl_array x = ramp(EVCL_FLOAT32, EVCL_SHAPE(2, 2), 4, -1),
                   z = ramp(EVCL_FLOAT32, EVCL_SHAPE(2, 2), 0, 0);
        evcl_array padded = ramp(EVCL_FLOAT32, EVCL_SHAPE(3, 2), 0, 0), shifted = part(padded, 1, 3);
        uint64_t launches[2];
        for (int k = 0; k < 2; k++) {
            launches[k] = counters().launches;
            evcl_eval(q, texts[i], EVCL_NAMES(evcl_let("x", x), evcl_bind("z", k ? &shifted : &z)), NULL,
                      NULL);
            launches[k] = counters().launches - launches[k];
        }
        require(launches[0] == launches[1]);
        float *direct = fetch(HERE, z);
        assert_values(shifted, direct[0], direct[1], direct[2], direct[3]);
        free(direct);
    }
    evcl_array x = FLOATS(3, 1, 2), z = FLOATS(7, 8, 9), old = FLOATS(0, 0, 0), twin = FLOATS(0, 0, 0);
    const evcl_names *names =
        EVCL_NAMES(evcl_let("x", x), evcl_bind("z", &z), evcl_bind("old", &old), evcl_bind("twin", &twin));
    evcl_eval(q, "old = z * 2; z = sort(x); twin = z", names, NULL, NULL);
    assert_values(old, 14, 16, 18);
    assert_values(z, 1, 2, 3);
    assert_values(twin, 1, 2, 3);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        DEVICE_TEST(the_recurrence_is_one_pass_and_stays_on_the_device),
        DEVICE_TEST(temporaries_never_reach_memory_and_outputs_share_a_kernel),
        DEVICE_TEST(a_long_program_reuses_its_temporaries),
        DEVICE_TEST(scalars_and_sizes_need_no_new_kernel),
        DEVICE_TEST(bound_names_get_their_last_values_all_at_once),
        DEVICE_TEST(a_let_is_only_changed_in_place),
        DEVICE_TEST(new_outputs_never_share_memory),
        DEVICE_TEST(names_over_the_same_memory_see_each_others_changes),
        DEVICE_TEST(a_refused_program_changes_nothing),
        DEVICE_TEST(another_queue_cannot_read_what_a_refused_program_should_have_written),
        DEVICE_TEST(programs_are_checked_when_they_are_made_and_when_they_are_run),
        DEVICE_TEST(a_program_joins_the_graph),
        DEVICE_TEST(a_recorded_program_takes_swaps),
        DEVICE_TEST(without_doubles_defaults_are_float32),
        DEVICE_TEST(threads_share_a_program),
        DEVICE_TEST(a_result_goes_straight_into_an_existing_output),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
