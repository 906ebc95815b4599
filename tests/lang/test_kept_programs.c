/* A program that keeps its plans gives what the same text gives when it is read afresh. */
#include "support/programs.h"

static evcl_program *program_of(const char *text)
{
    evcl_program *program;
    assert_ok(evcl_program_create(&program, ctx, text));
    return program;
}

static void assert_same_outcome(const evcl_program *program, const char *text, evcl_array x, evcl_array k)
{
    evcl_array z[2] = {{0}, {0}};
    evcl_eval(q, text, EVCL_NAMES(LET(x), LET(k)), EVCL_PARAMS(eval, .result = &z[0], .allow_wait = true),
              NULL);
    evcl_status expected = evcl_finish(q);
    evcl_program_run(q, program, EVCL_NAMES(LET(x), LET(k)),
                     EVCL_PARAMS(eval, .result = &z[1], .allow_wait = true), NULL);
    require(evcl_finish(q) == expected);
    if (expected != EVCL_OK)
        return;
    require(z[0].dtype == z[1].dtype && z[0].flags == z[1].flags && evcl_size(z[0]) == evcl_size(z[1]));
    void *afresh = fetch(HERE, z[0]), *kept = fetch(HERE, z[1]);
    require(!evcl_size(z[0]) || memcmp(afresh, kept, evcl_nbytes(z[0])) == 0);
    free(afresh);
    free(kept);
}

TEST(numbers_of_every_role_may_change)
{
    const char *const texts[] = {"x * k",
                                 "x + (k - 1) * 2",
                                 "x < k",
                                 "x * (6 // k)",
                                 "clip(x, -5, k)",
                                 "x[:k] * k",
                                 "zeros(12).reshape(k, -1)",
                                 "k + 1",
                                 "x ** k",
                                 "where(x > 1, k, 0)",
                                 "x * float32(k)",
                                 "x + [k, 1, 2]",
                                 "x * k.real",
                                 "x * real(k)",
                                 "x[:clip(k, 0)]",
                                 "x[:clip(k)]",
                                 "x[x > k]",
                                 "t = copy(x); t[0] = k; t",
                                 "x + [4, 5, 6]"};
    const evcl_array x = VECTOR(EVCL_INT8, 1, 2, 3);
    const evcl_array numbers[] = {evcl_int(2),   evcl_int(3),  evcl_int(1), evcl_int(0),     evcl_int(100),
                                  evcl_int(200), evcl_int(-1), evcl_int(2), evcl_float(0.5), evcl_float(1.5)};
    for (size_t t = 0; t < COUNT(texts); t++) {
        evcl_program *program = program_of(texts[t]);
        for (size_t n = 0; n < COUNT(numbers); n++) {
            note_case("%s, with number %zu", texts[t], n);
            assert_same_outcome(program, texts[t], x, numbers[n]);
        }
        evcl_program_destroy(program);
    }
}

TEST(typed_scalars_and_other_arrays_are_followed)
{
    const char *text = "x * k";
    evcl_program *program = program_of(text);
    for (int round = 0; round < 40; round++) {
        const float k = (float)round;
        assert_same_outcome(program, text, ramp(EVCL_FLOAT32, EVCL_SHAPE(2), round, 1),
                            evcl_scalar(EVCL_FLOAT32, &k));
        assert_same_outcome(program, text, part(FLOATS(1, 2, round), round % 2, 2 + round % 2),
                            evcl_float(round));
    }
}

TEST(a_change_of_overlap_is_noticed)
{
    evcl_program *program = program_of("a += 1; z = a + b");
    for (int round = 0; round < 6; round++) {
        evcl_array a = FLOATS(1, 2), b = round % 3 == 2 ? a : FLOATS(1, 2), z = {0};
        evcl_program_run(q, program, EVCL_NAMES(LET(a), LET(b), BIND(z)), NULL, NULL);
        assert_values(z, 3 + (round % 3 == 2), 5 + (round % 3 == 2));
    }
}

TEST(names_are_matched_by_their_text_and_arrays_are_checked_again)
{
    evcl_program *program = program_of("z = a - b");
    evcl_array x = FLOATS(5), y = FLOATS(3), z = FLOATS(0), freed = y;
    for (int round = 0; round < 4; round++) {
        char first[] = {"ab"[round % 2], 0}, second[] = {"ba"[round % 2], 0};
        evcl_program_run(q, program, EVCL_NAMES(evcl_let(first, x), evcl_let(second, y), BIND(z)), NULL,
                         NULL);
        assert_values(z, round % 2 ? -2 : 2);
    }
    evcl_free(&y);
    assert_refused(
        evcl_program_run(q, program, EVCL_NAMES(evcl_let("a", x), evcl_let("b", freed), BIND(z)), NULL, NULL),
        EVCL_ERROR_HANDLE, "freed");
}

TEST(a_kept_plan_holds_no_array_and_compiles_nothing)
{
    evcl_program *program = program_of("z = sum(x * (1 - rate))");
    uint64_t used = pool_stats().used_bytes, compiles = 0;
    for (int round = 0; round < 4; round++) {
        evcl_array x = FLOATS(1, 3), z = {0};
        evcl_program_run(q, program, EVCL_NAMES(LET(x), evcl_let("rate", evcl_float(round)), BIND(z)), NULL,
                         NULL);
        assert_values(z, 4 * (1 - round));
        require(!round || counters().compiles == compiles);
        compiles = counters().compiles;
        evcl_free(&x);
        evcl_free(&z);
    }
    assert_int_equal(pool_stats().used_bytes, used);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        DEVICE_TEST(numbers_of_every_role_may_change),
        DEVICE_TEST(typed_scalars_and_other_arrays_are_followed),
        DEVICE_TEST(a_change_of_overlap_is_noticed),
        DEVICE_TEST(names_are_matched_by_their_text_and_arrays_are_checked_again),
        DEVICE_TEST(a_kept_plan_holds_no_array_and_compiles_nothing),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
