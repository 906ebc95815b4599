/* A program is refused as early as its error can be known, and has then changed nothing. */
#include "support/programs.h"

TEST(errors_that_need_no_data_come_before_any_work)
{
    static const struct {
        const char *last_line;
        evcl_status status;
        const char *cause;
    } cases[] = {
        {"y + nosuch", EVCL_ERROR_ARGUMENT, "nosuch"},
        {"y[5] + y.nosuch", EVCL_ERROR_ARGUMENT, "nosuch"},
        {"zeros(len(y)) + linalg.nosuch(y)", EVCL_ERROR_ARGUMENT, "nosuch"},
        {"sum(y, axes=0)", EVCL_ERROR_ARGUMENT, "axes"},
        {"sum(y, axis=1)", EVCL_ERROR_SHAPE, "axis 1"},
        {"y[0, 0]", EVCL_ERROR_SHAPE, "too many"},
        {"y << 1", EVCL_ERROR_DTYPE, "float32"},
        {"x + ones(7)", EVCL_ERROR_SHAPE, "broadcast"},
        {"x = ones(7)", EVCL_ERROR_SHAPE, "(7,)"},
    };
    evcl_array x = FLOATS(1, -2, 3);
    const evcl_counters before = counters();
    for (size_t i = 0; i < COUNT(cases); i++) {
        char text[200];
        snprintf(text, sizeof text, "x[0] = 100; s = sort(tanh(x)); y = x[x > 0]\n%s", cases[i].last_line);
        note_case("%s", cases[i].last_line);
        assert_refused(eval_waiting(text, EVCL_NAMES(BIND(x))), cases[i].status, cases[i].cause);
        require(strstr(evcl_message(q), "line 2"));
    }
    const evcl_counters after = counters();
    require(after.compiles + after.cache_loads == before.compiles + before.cache_loads &&
            after.operations == before.operations);
    assert_values(x, 1, -2, 3);
}

TEST(lengths_that_are_not_known_yet_refuse_nothing)
{
    evcl_array x = FLOATS(1, -2, 3, 4, 5);
    assert_values(
        result_of("y = x[x > 0]; a, b = y.reshape(2, 2); c, d = unstack(a); a + b[::-1] + y[3] - d + c",
                  EVCL_NAMES(LET(x))),
        9, 10);
    assert_values(result_of("y = x[x > 0]; squeeze(y[None])[len(y) - 3:]", EVCL_NAMES(LET(x))), 3, 4, 5);
    assert_shape(result_of("y = x[x > 0]; zeros(y.shape[0] - 2, uint8) + (y.size - 3)", EVCL_NAMES(LET(x))),
                 2);
}

TEST(writes_are_held_back_until_the_last_wait)
{
    static const char *const writes[] = {"x[0] = 100", "x += 1", "x[x < 0] = 9", "v = x[::-1]; v *= 2",
                                         "alias[0] = 100"};
    evcl_array x = part(FLOATS(0, 1, -2, 3), 1, 4), alias = part(x, 0, 2);
    for (size_t i = 0; i < COUNT(writes); i++) {
        char text[200];
        snprintf(text, sizeof text, "%s; y = x[x > 0]; y + ones(7)", writes[i]);
        note_case("%s", writes[i]);
        assert_refused(
            eval_waiting(text, i + 1 < COUNT(writes) ? EVCL_NAMES(LET(x)) : EVCL_NAMES(LET(x), LET(alias))),
            EVCL_ERROR_SHAPE, "broadcast");
        assert_values(x, 1, -2, 3);
    }
}

TEST(held_writes_are_seen_by_the_program_and_arrive)
{
    evcl_array all = FLOATS(7, 1, -2, 3), x = part(all, 1, 4), alias = part(all, 0, 3);
    assert_values(
        result_of("old = x + 0; x += 1; y = x[x > 0]; x[1] = y[1]; y + old[:2]", EVCL_NAMES(LET(x))), 3, 2);
    assert_values(all, 7, 2, 4, 4);
    assert_values(
        result_of("x[0] = -5; y = alias[alias > 0]; alias[2] += 1; y", EVCL_NAMES(LET(x), LET(alias))), 7, 4);
    assert_values(all, 7, -5, 5, 4);
    eval_waiting("x[x > 0] = x[x > 0][::-1]", EVCL_NAMES(BIND(x)));
    assert_values(all, 7, -5, 4, 5);
}

TEST(ordinary_programs_are_not_refused)
{
    evcl_array x = FLOATS(1, 2, 3), unused = {0};
    assert_shape(
        result_of("x[zeros(0, dtype=bool)] = 5; x[zeros(0, dtype=bool)]", EVCL_NAMES(LET(x), BIND(unused))),
        0);
    assert_values(x, 1, 2, 3);
    assert_int_equal(unused.dtype, 0);
    assert_values(result_of("\xef\xbb\xbfy = x # a comment\ry = (y +\r1)\r\ny\r", EVCL_NAMES(LET(x))), 2, 3,
                  4);
}

TEST(the_values_of_a_tuple_keep_their_dtypes)
{
    evcl_array x = FLOATS(1, 5, 3), values[4] = {{0}};
    const char *text = "mean(x), (argmax(x), x)";
    assert_refused(evcl_eval(q, text, EVCL_NAMES(LET(x)),
                             EVCL_PARAMS(eval, .result = values, .result_capacity = 2), NULL),
                   EVCL_ERROR_ARGUMENT, "more than the 2");
    evcl_eval(q, text, EVCL_NAMES(LET(x)), EVCL_PARAMS(eval, .result = values, .result_capacity = 4), NULL);
    require(values[0].dtype == EVCL_FLOAT32 && values[1].dtype == EVCL_INT64 && !values[3].dtype);
    assert_values(values[0], 3);
    assert_values(values[1], 1);
    assert_values(values[2], 1, 5, 3);
}

TEST(a_member_is_a_name_until_its_owner_is_assigned)
{
    const evcl_binding bindings[] = {evcl_let("d['a b']", FLOATS(1, 2)), evcl_let("e", FLOATS(5))};
    const evcl_names names = {COUNT(bindings), bindings};
    assert_values(result_of("def f(): return d[\"a b\"]\nf() + d['a b']", &names), 2, 4);
    assert_values(result_of("d = d['a b']; d + d", &names), 2, 4);
    static const char *const refused[] = {"d = e; d['a b']", "def f(d): return d['a b']\nf(e)",
                                          "def f(): return d['a b']\nd = e; f()",
                                          "for i in range(2): y = d['a b']; d = e"};
    for (size_t i = 0; i < COUNT(refused); i++)
        assert_refused(evcl_eval(q, refused[i], &names, NULL, NULL), EVCL_ERROR_ARGUMENT, "");

    evcl_program *program;
    assert_ok(evcl_program_create(&program, ctx, "d = d['a']\nif c: e = d\nsum(e + d + c)"));
    static const char *const inputs[] = {"d['a']", "c", "sum", "e"};
    for (size_t i = 0; i < COUNT(inputs); i++)
        assert_string_equal(evcl_program_input(program, i), inputs[i]);
    assert_null(evcl_program_input(program, COUNT(inputs)));
    evcl_program_destroy(program);
    assert_null(evcl_program_input(program, 0));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        DEVICE_TEST(errors_that_need_no_data_come_before_any_work),
        DEVICE_TEST(lengths_that_are_not_known_yet_refuse_nothing),
        DEVICE_TEST(writes_are_held_back_until_the_last_wait),
        DEVICE_TEST(held_writes_are_seen_by_the_program_and_arrive),
        DEVICE_TEST(ordinary_programs_are_not_refused),
        DEVICE_TEST(a_member_is_a_name_until_its_owner_is_assigned),
        DEVICE_TEST(the_values_of_a_tuple_keep_their_dtypes),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
