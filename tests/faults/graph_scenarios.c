/* The passes over graphs, kept plans, fused recordings, and loops. */
#include "turns.h"

/* A text that reads x, m (the matrix) and order, and leaves four values in z. */
typedef struct program {
    const char *text;
    double z[4];
    const char *step; /* what the summary of its plan has, if the point is a pass */
    double tolerance;
} program;

static void play_program(void)
{
    const program *given = playing->subject;
    char *summary = NULL;
    evcl_eval(q, given->text,
              EVCL_NAMES(evcl_let("x", in.x), evcl_let("m", in.matrix), evcl_let("order", in.order),
                         evcl_bind("z", &out[0])),
              EVCL_PARAMS(eval, .summary = given->step ? &summary : NULL, .max_rounds = 20), NULL);
    if (finished(q)) {
        void *z = fetch(HERE, out[0]);
        require(evcl_size(out[0]) == COUNT(given->z));
        for (int64_t i = 0; i < evcl_size(out[0]); i++) {
            const double found = load_element(z, out[0].dtype, i);
            if (!(fabs(found - given->z[i]) <= given->tolerance))
                fail_at(HERE, "z[%d] is %g instead of %g", (int)i, found, given->z[i]);
        }
        free(z);
        if (given->step && !layer_has_struck() && !strstr(summary, given->step))
            fail_at(HERE, "the plan has no \"%s\":\n%s", given->step, summary);
    }
    free(summary);
}

static const program shared_and_dead_work = {
    "a = copy(x); dead = sort(x); s = sum(a * 2); t = max(x * 2); z = (roll(a, 1) + s + t)[:4]",
    .z = {60, 55, 56, 57}};

static const program a_chain_over_rows = {
    "d = m - mean(m, axis=1, keepdims=True); z = (d / max(d, axis=1, keepdims=True))[:, ::2]",
    .z = {-1, 1, -1, 1}, .step = "row kernel", .tolerance = 1e-6};

/* Point i is (i, i), and feels the sum over j of 2 (i - j)^3. */
static const program sums_over_pairs = {
    "p = stack([arange(16, dtype=float32)] * 2, axis=1); d = p[:, None] - p\n"
    "z = sum(d * sum(d * d, axis=2)[..., None], axis=1)[::15]",
    .z = {-28800, -28800, 28800, 28800}};

static const program maps_around_a_product = {
    "a = tile(m, (8, 8)); z = maximum((a * 2) @ a.T - 300, 0)[:2, :2]", .z = {0, 212, 212, 932},
    .step = "product"};

static const program einsum_of_three = {"z = einsum('ij,kj,k->ik', m, m, x[:2])", .z = {14, 64, 32, 154}};

/* All scores are equal, so each row is the mean of the values. */
static const program written_attention = {
    "k = ones((32, 24), float32); v = tile(arange(64, dtype=float32).reshape(32, 2), 8)\n"
    "z = (special.softmax(tile(m, (8, 8)) @ k.mT * 0.5, axis=-1) @ v)[:2, :2]",
    .z = {31, 32, 31, 32}, .step = "attention", .tolerance = 1e-4};

static const program a_convolution_and_its_gradient = {
    "image = broadcast_to(m, (1, 8, 2, 3)); w = ones((8, 8, 1, 2), float32); y = evcl.conv2d(image, w)\n"
    "z = evcl.max_pool2d(evcl.conv2d_input_gradient(y, w, image.shape), (1, 2), stride=1)[0, 7]",
    .z = {512, 512, 1280, 1280}};

/* The matrix is {{14, 32}, {32, 77}}, so the answers are its inverse times 54, and 1 and 1. */
static const program factors_and_least_squares = {"g = m @ m.T; z = linalg.inv(linalg.cholesky(g)); z = z.T "
                                                  "@ z * 54 * linalg.lstsq(m.T, sum(m, axis=0))[0]",
                                                  .z = {77, -32, -32, 14}, .tolerance = 0.05};

static const program a_while_on_the_device = {"z = x[:4]; k = 0\n"
                                              "while sum(z) < 1000:\n"
                                              "    k += 1\n"
                                              "    if k == 2: continue\n"
                                              "    z = z * 2\n"
                                              "    if z[0] > 3: break",
                                              .z = {4, 8, 12, 16}};

static const program nested_loops_over_rows = {"z = zeros(4, float32)\n"
                                               "for i in range(5):\n"
                                               "    while z[0] < x[i]: z += x[i:i + 2][1] - x[i]\n"
                                               "z = z * x[:4]",
                                               .z = {5, 10, 15, 20}};

/* The second run replays the kept plan, with another number. */
static void a_kept_plan(void)
{
    evcl_program *kept;
    if (!went_well(evcl_program_create(&kept, ctx, "z = x * (a + 1) + sum(x)")))
        return;
    for (int i = 0; i < 3; i++)
        evcl_program_run(
            q, kept, EVCL_NAMES(evcl_let("x", in.x), evcl_let("a", evcl_float(i)), evcl_bind("z", &out[i])),
            NULL, NULL);
    evcl_program_destroy(kept);
    if (!finished(q))
        return;
    for (int i = 0; i < 3; i++)
        assert_ramp(out[i], 22 + i, 1 + i);
}

static void note_text(const char *text, void *printed)
{
    strncat(printed, text, 8);
}

static void printing_in_a_loop(void)
{
    char printed[64] = "";
    evcl_eval(q, "k = order[1]\nwhile k < 2:\n    print(f'{k:2d}')\n    k = k + 1",
              EVCL_NAMES(evcl_let("order", in.order)), EVCL_PARAMS(eval, .print = note_text, .user = printed),
              NULL);
    if (finished(q))
        assert_string_equal(printed, " 0\n 1\n");
}

static void a_fused_recording(void)
{
    evcl_recording *recording;
    evcl_array scaled = {0}, squares = {0}, weight = evcl_variable(0, evcl_float(1));
    evcl_record_begin(q);
    evcl_multiply(q, &scaled, in.matrix, weight, NULL);
    evcl_multiply(q, &squares, scaled, scaled, NULL);
    evcl_sum(q, &out[0], squares, NULL, NULL);
    evcl_matmul(q, &out[1], scaled, evcl_matrix_transpose(in.matrix), NULL, NULL);
    evcl_free(&scaled);
    evcl_free(&squares);
    const uint64_t launches = counters().launches;
    if (evcl_record_end(q, &recording) == EVCL_OK)
        evcl_replay(q, recording,
                    EVCL_PARAMS(replay, .swap_count = 1, .swaps = &(evcl_swap){weight, evcl_float(2)}), NULL);
    evcl_recording_destroy(recording);
    if (!finished(q))
        return;
    require(layer_has_struck() || counters().launches - launches < 4);
    assert_values(out[0], 364);
    assert_values(out[1], 28, 64, 64, 154);
}

/* Each round of the outer loop doubles twice, and it ends once the first element is 16. */
static void loops_over_recordings(void)
{
    evcl_recording *doubling, *round = NULL;
    evcl_copy(q, &out[0], in.x, NULL);
    evcl_ones(q, &out[1], EVCL_BOOL, EVCL_SHAPE_0D, NULL);
    evcl_record_begin(q);
    evcl_add(q, &out[0], out[0], out[0], NULL);
    if (evcl_record_end(q, &doubling) == EVCL_OK) {
        evcl_record_begin(q);
        evcl_replay_times(q, doubling, 2, NULL, NULL);
        evcl_less(q, &out[1], evcl_index(out[0], 0, 0), evcl_int(16), NULL);
        if (evcl_record_end(q, &round) == EVCL_OK)
            evcl_replay_while(q, round, out[1], EVCL_PARAMS(replay, .max_rounds = 20), NULL);
    }
    evcl_recording_destroy(doubling);
    evcl_recording_destroy(round);
    if (finished(q))
        assert_ramp(out[0], 16, 16);
}

/* It has more rounds than are enqueued at once, and work that follows it. */
static void a_counted_loop_behind_a_gate(void)
{
    evcl_recording *step;
    evcl_copy(q, &out[0], in.x, NULL);
    evcl_record_begin(q);
    evcl_add(q, &out[0], out[0], evcl_float(1), NULL);
    if (evcl_record_end(q, &step) == EVCL_OK) {
        const evcl_event gate = evcl_gate_create(ctx);
        if (went_well(evcl_event_status(gate))) {
            evcl_replay_times(q, step, 40, NULL, EVCL_AFTER(gate));
            evcl_add(q, &out[1], out[0], evcl_float(1), NULL);
            went_well(evcl_gate_open(gate));
        }
        evcl_gate_open(gate);
    }
    evcl_recording_destroy(step);
    if (finished(q))
        assert_ramp(out[1], 42, 1);
}

#define PROGRAM(given) .name = #given, .play = play_program, .subject = &(given)

const scenario graph_scenarios[] = {
    {PROGRAM(shared_and_dead_work), .is_long = true},
    {PROGRAM(a_chain_over_rows), .is_long = true},
    {PROGRAM(sums_over_pairs), .is_long = true},
    {PROGRAM(maps_around_a_product), .is_long = true},
    {PROGRAM(einsum_of_three), .is_long = true},
    {PROGRAM(written_attention), .is_long = true},
    {PROGRAM(a_convolution_and_its_gradient), .is_long = true},
    {PROGRAM(factors_and_least_squares), .is_long = true},
    {PROGRAM(a_while_on_the_device), .is_long = true},
    {PROGRAM(nested_loops_over_rows), .is_long = true},
    {SCENARIO(a_kept_plan), .is_long = true},
    {SCENARIO(printing_in_a_loop), .is_long = true},
    {SCENARIO(a_fused_recording), .is_long = true},
    {SCENARIO(loops_over_recordings)},
    {SCENARIO(a_counted_loop_behind_a_gate), .is_long = true},
    {0},
};
