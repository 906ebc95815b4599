/* Checks of fused programs and recordings, and of loops that the device decides. */
#include "check.h"

static evcl_event evaluate(const char *text, evcl_array x, const evcl_wait_list *after)
{
    return evcl_eval(q, text, EVCL_NAMES(evcl_let("x", x)),
                     EVCL_PARAMS(eval, .result = fresh(), .max_rounds = 1000), after);
}

/* Short rows and long ones have different kernels. */
static void chains_over_rows(void)
{
    const int64_t rows = 37;
    for (int64_t length = 10; length <= 3001; length += 2991) {
        const double *x = whole_numbers(rows * length, -5, 5);
        double *sums = scratch(rows, sizeof *sums);
        for (int64_t at = 0; at < rows * length; at++)
            sums[at / length] += exp(x[at]);
        evaluate("e = exp(x - max(x, axis=1, keepdims=True)); e / sum(e, axis=1, keepdims=True)",
                 to_device(F32, EVCL_SHAPE(rows, length), x), NULL);
        EXPECT("softmax", result, rows * length, WITHIN_ULPS(64, FLT_EPSILON), exp(x[i]) / sums[i / length]);
    }
}

static void fusion(void)
{
    enum {
        POINTS = 300,
        PAIRS = POINTS * POINTS
    };
    const double *x = whole_numbers((int64_t)POINTS * 3, -9, 9);
    double *spread = scratch(POINTS, sizeof *spread), *dots = scratch(PAIRS, sizeof *dots);
    for (int pair = 0; pair < PAIRS; pair++)
        for (int k = 0; k < 3; k++) {
            const double a = x[pair / POINTS * 3 + k], b = x[pair % POINTS * 3 + k];
            spread[pair / POINTS] += (a - b) * (a - b) * (pair % POINTS % 2);
            dots[pair] += a * b;
        }
    const evcl_array points = to_device(F32, EVCL_SHAPE(POINTS, 3), x);
    evaluate("d = x[:, None] - x; sum(sum(d * d, axis=2) * (arange(len(x), dtype=float32) % 2), axis=1)",
             points, NULL);
    expect_values("nested sums over pairs", result, spread, POINTS, EXACTLY);
    evaluate("maximum((2 * x) @ x.T + x[:, 0], 0)", points, NULL);
    EXPECT("maps around a product", result, PAIRS, EXACTLY, fmax(2 * dots[i] + x[i % POINTS * 3], 0));
    evaluate("roll(x, 1, axis=0) - 2 * x", points, NULL);
    EXPECT("a periodic stencil", result, (int64_t)POINTS * 3, EXACTLY,
           x[(i / 3 + POINTS - 1) % POINTS * 3 + i % 3] - 2 * x[i]);
}

static void loops(void)
{
    const char *collatz = "steps = 0\n"
                          "while x[0] > 1:\n"
                          "    x = 3 * x + 1 if x[0] % 2 else x // 2\n"
                          "    steps += 1\n"
                          "steps";
    const evcl_array start = VECTOR(I32, 27);
    const evcl_event gate = evcl_gate_create(ctx);
    expect_held("a loop", evaluate(collatz, start, EVCL_AFTER(gate)));
    evcl_gate_open(gate);
    EXPECT_LIST("the rounds of a while with a branch", result, 111);

    const int64_t rows = 200;
    const double *x = whole_numbers(rows * 2, -9, 9);
    double totals[2] = {0};
    for (int64_t at = 0; at < rows * 2; at++)
        totals[at % 2] = x[at] - totals[at % 2];
    evaluate("s = 0 * x[0]\nfor i in range(len(x)): s = x[i] - s\ns", to_device(F32, EVCL_SHAPE(rows, 2), x),
             NULL);
    expect_values("a for over rows", result, totals, 2, EXACTLY);
}

static void recorded_loops(void)
{
    evcl_array x = VECTOR(F32, 0, 1, 2), doubled = {0}, goes_on = {0};
    evcl_recording *step;
    evcl_record_begin(q);
    evcl_add(q, &doubled, x, x, NULL);
    evcl_add(q, &x, doubled, evcl_float(1), NULL);
    evcl_free(&doubled);
    evcl_less(q, &goes_on, evcl_index(x, 0, 0), evcl_float(1000), NULL);
    evcl_record_end(q, &step);
    must_finish(q);
    evcl_replay_times(q, step, 3, NULL, NULL);
    EXPECT_LIST("three rounds of a fused recording", x, 7, 15, 23);
    evcl_replay_while(q, step, goes_on, EVCL_PARAMS(replay, .max_rounds = 100), NULL);
    EXPECT_LIST("rounds until a flag falls", x, 1023, 2047, 3071);
}

const check program_checks[] = {
    {"rows", "softmax of short and long rows, each as one kernel", chains_over_rows},
    {"fusion", "sums over pairs, maps around a product, and a stencil", fusion},
    {"loops", "while, if and for in a program, behind a gate", loops},
    {"recorded-loops", "a fused recording, repeated by a count and by a flag", recorded_loops},
    {0},
};
