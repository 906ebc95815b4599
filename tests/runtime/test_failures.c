/* A failure that the device finds reaches all that depends on it, and nothing else. */
#include "support/programs.h"
#include "support/system.h"

#define INDICES(...) VECTOR(EVCL_INT32, __VA_ARGS__)

static evcl_event take_out_of_range(evcl_array *out, const evcl_wait_list *wait_for)
{
    return evcl_take(q, out, FLOATS(1, 2, 3), INDICES(0, 7), NULL, wait_for);
}

TEST(a_bad_index_fails_its_event_and_the_queue_once)
{
    evcl_array y = {0};
    evcl_event taken = take_out_of_range(&y, NULL);
    assert_fails(evcl_wait(taken), EVCL_ERROR_BOUNDS, "index 7 is out of range for length 3");
    check_status(HERE, evcl_finish(q), EVCL_ERROR_BOUNDS, q, "evcl_take");
    assert_finishes(q);
    assert_int_equal(evcl_event_status(taken), EVCL_ERROR_BOUNDS);
}

TEST(dependents_fail_on_any_queue_whenever_they_were_enqueued)
{
    for (int early = 0; early <= 1; early++) {
        note_case("early: %d", early);
        evcl_queue *other = new_queue(NULL), *third = new_queue(NULL);
        evcl_array y = {0}, z = {0}, unrelated = {0};
        float host[2];
        evcl_event gate = evcl_gate_create(ctx), taken = take_out_of_range(&y, EVCL_AFTER(gate));
        if (!early) {
            evcl_gate_open(gate);
            assert_int_equal(evcl_wait(taken), EVCL_ERROR_BOUNDS);
        }
        evcl_event doubled = evcl_add(other, &z, y, y, NULL);
        evcl_event read = evcl_download(third, host, sizeof host, early ? z : y, NULL);
        evcl_gate_open(gate);
        require(evcl_wait(doubled) == EVCL_ERROR_BOUNDS && evcl_wait(read) == EVCL_ERROR_BOUNDS);
        assert_int_equal(evcl_finish(q), EVCL_ERROR_BOUNDS);
        check_status(HERE, evcl_finish(other), EVCL_ERROR_BOUNDS, other, "index 7");
        check_status(HERE, evcl_finish(third), EVCL_ERROR_BOUNDS, third, "index 7");
        assert_ok(evcl_wait(evcl_add(other, &unrelated, FLOATS(1, 2), FLOATS(3, 4), NULL)));
    }
}

TEST(bad_data_are_never_saved_or_formatted_until_they_are_overwritten)
{
    path folder = scratch_folder(), file = path_of("%s/y.npy", folder.text);
    evcl_array y = {0};
    char *text;
    take_out_of_range(&y, NULL);
    for (int attempt = 0; attempt < 2; attempt++) {
        assert_kept(evcl_save(q, file.text, y, NULL), EVCL_ERROR_BOUNDS, "index 7");
        evcl_finish(q);
        assert_kept(evcl_format(q, &text, y, NULL, NULL), EVCL_ERROR_BOUNDS, "index 7");
    }
    assert_int_equal(list_folder(folder.text).count, 0);
    evcl_fill(q, &y, evcl_int(5), NULL);
    assert_ok(evcl_save(q, file.text, y, NULL));
}

TEST(what_is_made_from_bad_data_is_not_saved_either)
{
    path file = path_of("%s/z.npy", scratch_folder().text);
    evcl_array y = {0}, z = {0};
    take_out_of_range(&y, NULL);
    assert_int_equal(evcl_finish(q), EVCL_ERROR_BOUNDS);
    evcl_add(q, &z, y, y, NULL);
    assert_int_equal(evcl_save(q, file.text, z, NULL), EVCL_ERROR_BOUNDS);
    require(!file_exists(file.text));
}

TEST(a_failure_does_not_reach_the_next_user_of_its_memory)
{
    evcl_array x = FLOATS(1, 2, 3), indices = INDICES(0, 7), y = {0}, z = {0};
    evcl_queue *other = new_queue(NULL);
    evcl_event gate = evcl_gate_create(ctx);
    evcl_event taken = evcl_take(q, &y, x, indices, NULL, EVCL_AFTER(gate));
    evcl_event replaced = evcl_fill(other, &x, evcl_int(0), NULL); /* which only waits for the read */
    evcl_gate_open(gate);
    assert_int_equal(evcl_wait(taken), EVCL_ERROR_BOUNDS);
    assert_ok(evcl_wait(replaced));
    evcl_free(&y);
    evcl_add(other, &z, part(x, 0, 2), part(x, 0, 2), NULL);
    assert_ok(evcl_save(other, "/dev/null", z, NULL));
}

TEST(each_of_many_operations_has_its_own_outcome)
{
    evcl_array x = FLOATS(1, 2, 3), good = INDICES(0, 1), bad = INDICES(0, 7);
    evcl_event gate = evcl_gate_create(ctx), events[300];
    for (size_t i = 0; i < COUNT(events); i++)
        events[i] = evcl_take(q, &(evcl_array){0}, x, i % 3 ? good : bad, NULL, EVCL_AFTER(gate));
    evcl_gate_open(gate);
    for (size_t i = 0; i < COUNT(events); i++)
        assert_int_equal(evcl_wait(events[i]), i % 3 ? EVCL_OK : EVCL_ERROR_BOUNDS);
}

static void assert_fails_on_device(evcl_event event, evcl_status status, const char *cause)
{
    assert_fails(evcl_wait(event), status, cause);
    assert_int_equal(evcl_finish(q), status);
}

TEST(counting_fails_its_event_too)
{
    evcl_array counts = {0}, bins = {0};
    assert_fails_on_device(evcl_bincount_bounded(q, &counts, NULL, INDICES(1, -4),
                                                 EVCL_PARAMS(bincount_bounded, .capacity = 3), NULL),
                           EVCL_ERROR_BOUNDS, "-4");
    assert_fails_on_device(evcl_histogram(q, &bins, NULL, FLOATS(1, INFINITY), NULL, NULL),
                           EVCL_ERROR_ARGUMENT, "finite");
    assert_fails_on_device(evcl_histogram(q, &bins, NULL, FLOATS(1, 1 + 0x1p-23), NULL, NULL),
                           EVCL_ERROR_ARGUMENT, "no width");
    if (device_info().has_float64)
        assert_fails_on_device(eval("histogram([1, 1+2e-16], 10)", NULL), EVCL_ERROR_ARGUMENT, "no width");
}

TEST(indices_are_checked_even_where_they_pick_nothing)
{
    assert_fails_on_device(eval("zeros((3, 0))[[5]]", NULL), EVCL_ERROR_BOUNDS, "index 5");
    assert_fails_on_device(eval("zeros((3, 0))[[5]] = 1", NULL), EVCL_ERROR_BOUNDS, "index 5");
    assert_shape(result_of("zeros((3, 0))[[2]]", NULL), 1, 0);
}

TEST(a_replay_fails_only_when_its_data_are_bad)
{
    evcl_array x = FLOATS(1, 2, 3), indices = INDICES(0, 7), y = {0};
    evcl_recording *recording;
    evcl_record_begin(q);
    evcl_take(q, &y, x, indices, NULL, NULL);
    assert_ok(evcl_record_end(q, &recording));
    assert_fails_on_device(evcl_replay(q, recording, NULL, NULL), EVCL_ERROR_BOUNDS, "index 7");
    evcl_fill(q, &indices, evcl_int(2), NULL);
    assert_ok(evcl_wait(evcl_replay(q, recording, NULL, NULL)));
    assert_values(y, 3, 3);
}

TEST(an_in_order_queue_goes_on_once_it_has_reported_a_failure)
{
    evcl_queue *ordered = new_queue(EVCL_PARAMS(queue, .in_order = true));
    evcl_array x = FLOATS(1, 2, 3), y = {0}, z = {0};
    evcl_take(ordered, &y, x, INDICES(0, 7), NULL, NULL);
    assert_int_equal(evcl_finish(ordered), EVCL_ERROR_BOUNDS);
    evcl_add(ordered, &z, x, x, NULL);
    assert_finishes(ordered);
    assert_values(z, 2, 4, 6);
}

TEST(an_overwrite_clears_a_failure_that_is_still_to_come)
{
    evcl_queue *other = new_queue(NULL);
    evcl_array y = FLOATS(0, 0);
    evcl_event gate = evcl_gate_create(ctx), taken = take_out_of_range(&y, EVCL_AFTER(gate));
    evcl_event filled = evcl_fill(other, EVCL_OUT(part(y, 0, 1)), evcl_int(7), NULL);
    evcl_gate_open(gate);
    assert_ok(evcl_wait(filled));
    assert_int_equal(evcl_wait(taken), EVCL_ERROR_BOUNDS);
    assert_ok(evcl_save(other, "/dev/null", part(y, 0, 1), NULL));
    assert_int_equal(evcl_save(other, "/dev/null", y, NULL), EVCL_ERROR_BOUNDS);
}

TEST(a_program_clears_a_failure_only_if_it_ignores_the_old_values)
{
    const struct {
        const char *text;
        evcl_status status;
    } cases[] = {{"y[:] = 3; z = y * 2", EVCL_OK},
                 {"y[...] = arange(2); z = ones(2)", EVCL_OK},
                 {"z = y * 2; y[:] = 3", EVCL_ERROR_BOUNDS},
                 {"z = cumsum(y); y[:] = 3", EVCL_ERROR_BOUNDS},
                 {"y += 1; z = y", EVCL_ERROR_BOUNDS}};
    for (size_t i = 0; i < COUNT(cases); i++) {
        note_case("%s", cases[i].text);
        evcl_array y = {0}, z = {0};
        take_out_of_range(&y, NULL);
        assert_int_equal(evcl_finish(q), EVCL_ERROR_BOUNDS);
        eval(cases[i].text, EVCL_NAMES(LET(y), BIND(z)));
        require(evcl_save(q, "/dev/null", z, NULL) == cases[i].status);
        evcl_finish(q);
        require(evcl_save(q, "/dev/null", y, NULL) == cases[i].status);
        evcl_finish(q);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        DEVICE_TEST(a_bad_index_fails_its_event_and_the_queue_once),
        DEVICE_TEST(dependents_fail_on_any_queue_whenever_they_were_enqueued),
        DEVICE_TEST(bad_data_are_never_saved_or_formatted_until_they_are_overwritten),
        DEVICE_TEST(what_is_made_from_bad_data_is_not_saved_either),
        DEVICE_TEST(a_failure_does_not_reach_the_next_user_of_its_memory),
        DEVICE_TEST(each_of_many_operations_has_its_own_outcome),
        DEVICE_TEST(counting_fails_its_event_too),
        DEVICE_TEST(indices_are_checked_even_where_they_pick_nothing),
        DEVICE_TEST(a_replay_fails_only_when_its_data_are_bad),
        DEVICE_TEST(an_in_order_queue_goes_on_once_it_has_reported_a_failure),
        DEVICE_TEST(an_overwrite_clears_a_failure_that_is_still_to_come),
        DEVICE_TEST(a_program_clears_a_failure_only_if_it_ignores_the_old_values),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
