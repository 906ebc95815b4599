/* A recurrence in which each step needs a sum over the whole of the last one, run in four ways. In none of
 * them does that sum, k, visit the host. Each is timed, and checked against a plain loop.
 *
 * recurrence [ROUNDS [LENGTH]] */
#include "system.h"

#include <evcl/evcl.h>

#include <float.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

#define FAC1 1.25F
#define FAC2 0.75F

static const char step_text[] = "c = a; d = b; a = (c + d) * fac1 / k; b = c * fac2\n"
                                "f += a*b + a*a; k = sqrt(sum(a * b))";

/* All rounds in one launch. Only a work-group can agree on a sum, so one group has the whole problem. */
static const char loop_source[] =
    "#include <evcl/device.h>\n"
    "kernel void recur(global float *a, global float *b, global float *f, global float *last_k,\n"
    "                  float fac1, float fac2, int n, int rounds, local float *scratch)\n"
    "{\n"
    "    float k = *last_k;\n"
    "    for (int round = 0; round < rounds; round++) {\n"
    "        for (int i = evcl_group_rank(); i < n; i += evcl_group_size()) {\n"
    "            float c = a[i], d = b[i];\n"
    "            a[i] = (c + d) * fac1 / k;\n"
    "            b[i] = c * fac2;\n"
    "            f[i] += a[i] * b[i] + a[i] * a[i];\n"
    "        }\n"
    "        k = sqrt(evcl_group_dot_n(a, b, n, scratch));\n"
    "    }\n"
    "    if (evcl_group_rank() == 0)\n"
    "        *last_k = k;\n"
    "}\n";

typedef struct problem {
    evcl_queue *q;
    evcl_program *step;
    evcl_raw_kernel *loop;
    int64_t length, group;
    evcl_array a, b, f, k;
} problem;

static void as_builtins(problem *p, long rounds)
{
    evcl_array t = {0}, u = {0};
    for (long round = 0; round < rounds; round++) {
        evcl_add(p->q, &t, p->a, p->b, NULL);
        evcl_multiply(p->q, &t, t, evcl_float(FAC1), NULL);
        evcl_multiply(p->q, &p->b, p->a, evcl_float(FAC2), NULL);
        evcl_divide(p->q, &p->a, t, p->k, NULL);
        evcl_multiply(p->q, &t, p->a, p->b, NULL);
        evcl_multiply(p->q, &u, p->a, p->a, NULL);
        evcl_add(p->q, &u, t, u, NULL);
        evcl_add(p->q, &p->f, p->f, u, NULL);
        evcl_sum(p->q, &p->k, t, NULL, NULL);
        evcl_sqrt(p->q, &p->k, p->k, NULL);
    }
    evcl_free(&t);
    evcl_free(&u);
}

static void fused(problem *p, long rounds)
{
    const evcl_names *names =
        EVCL_NAMES(evcl_bind("a", &p->a), evcl_bind("b", &p->b), evcl_bind("f", &p->f), evcl_bind("k", &p->k),
                   evcl_let("fac1", evcl_float(FAC1)), evcl_let("fac2", evcl_float(FAC2)));
    for (long round = 0; round < rounds; round++)
        evcl_program_run(p->q, p->step, names, NULL, NULL);
}

static void replayed(problem *p, long rounds)
{
    evcl_recording *one_round;
    evcl_record_begin(p->q);
    fused(p, 1);
    evcl_record_end(p->q, &one_round);
    for (long round = 0; round < rounds; round++)
        evcl_replay(p->q, one_round, NULL, NULL);
    evcl_recording_destroy(one_round);
}

static void in_one_kernel(problem *p, long rounds)
{
    evcl_raw_run(
        p->q, p->loop,
        EVCL_ARGS(p->a, p->b, p->f, p->k, evcl_float(FAC1), evcl_float(FAC2), evcl_int(p->length),
                  evcl_int(rounds), evcl_local_memory((size_t)p->group * sizeof(float))),
        EVCL_PARAMS(raw_run, .global_size = EVCL_SHAPE(p->group), .local_size = EVCL_SHAPE(p->group)), NULL);
}

static double ramp(int64_t i, int64_t length, double from, double to)
{
    return from + (to - from) * (double)i / (double)length;
}

static void reset(problem *p)
{
    evcl_linspace(p->q, &p->a, EVCL_FLOAT32, evcl_int(1), evcl_int(2), p->length, false, NULL);
    evcl_linspace(p->q, &p->b, EVCL_FLOAT32, evcl_int(3), evcl_int(1), p->length, false, NULL);
    evcl_zeros(p->q, &p->f, EVCL_FLOAT32, EVCL_SHAPE(p->length), NULL);
    evcl_ones(p->q, &p->k, EVCL_FLOAT32, EVCL_SHAPE_0D, NULL);
}

typedef struct element {
    double a, b, f;
} element;

/* Returns the last k. */
static double solve_on_host(element *x, int64_t length, long rounds)
{
    double k = 1;
    for (int64_t i = 0; i < length; i++)
        x[i] = (element){.a = ramp(i, length, 1, 2), .b = ramp(i, length, 3, 1)};
    for (long round = 0; round < rounds; round++) {
        double sum = 0;
        for (element *e = x; e < x + length; e++) {
            double c = e->a;
            e->a = (c + e->b) * FAC1 / k;
            e->b = c * FAC2;
            e->f += e->a * e->b + e->a * e->a;
            sum += e->a * e->b;
        }
        k = sqrt(sum);
    }
    return k;
}

typedef struct method {
    const char *label;
    void (*enqueue)(problem *p, long rounds);
} method;

static bool finish(evcl_queue *q)
{
    return evcl_finish(q) == EVCL_OK || (fprintf(stderr, "%s\n", evcl_message(q)), false);
}

static bool time_method(evcl_context *ctx, problem *p, method how, long rounds)
{
    reset(p);
    how.enqueue(p, 1); /* compiles ahead of the clock */
    reset(p);
    if (!finish(p->q))
        return false;
    evcl_counters before = {.size = sizeof before}, after = before;
    evcl_context_counters(ctx, &before);
    double start = now_in_milliseconds();
    how.enqueue(p, rounds);
    if (!finish(p->q))
        return false;
    double elapsed = now_in_milliseconds() - start;
    evcl_context_counters(ctx, &after);
    printf("%-10s %9.2f ms %7llu launches %llu transfers", how.label, elapsed,
           (unsigned long long)(after.launches - before.launches),
           (unsigned long long)(after.uploads + after.downloads - before.uploads - before.downloads));
    return true;
}

/* Every round adds a rounding error to f. */
static bool check(problem *p, float *f, const element *expected, double expected_k, long rounds)
{
    double k;
    evcl_download(p->q, f, (size_t)p->length * sizeof *f, p->f, NULL);
    evcl_read_double(p->q, &k, p->k, NULL);
    if (!finish(p->q))
        return false;
    printf("   k = %.7g, f[0] = %.7g\n", k, f[0]);
    const double tolerance = 1e-4 + (double)rounds * FLT_EPSILON;
    bool right = fabs(k / expected_k - 1) < tolerance;
    for (int64_t i = 0; i < p->length; i++)
        right &= fabs(f[i] / expected[i].f - 1) < tolerance;
    return right || (fputs("recurrence: the result differs from the host's\n", stderr), false);
}

static bool set_up(evcl_context *ctx, problem *p)
{
    evcl_raw_kernel_info limits = {.size = sizeof limits};
    if (evcl_queue_create(&p->q, ctx, EVCL_PARAMS(queue, .in_order = true)) != EVCL_OK ||
        evcl_program_create(&p->step, ctx, step_text) != EVCL_OK ||
        evcl_raw_kernel_create(&p->loop, ctx, loop_source, "recur", NULL) != EVCL_OK ||
        evcl_raw_kernel_describe(p->loop, &limits) != EVCL_OK)
        return fprintf(stderr, "%s\n", evcl_message(NULL)), false;
    p->group = limits.largest_group < 256 ? limits.largest_group : 256;
    return true;
}

/* 0 for anything but a count up to 100,000. */
static long read_count(const char *text)
{
    char *end;
    long count = strtol(text, &end, 10);
    return *end || count < 1 || count > 100000 ? 0 : count;
}

int main(int argc, char **argv)
{
    const long rounds = argc > 1 ? read_count(argv[1]) : 10000,
               length = argc > 2 ? read_count(argv[2]) : 4096;
    if (argc > 3 || !rounds || !length)
        return fputs("usage: recurrence [ROUNDS [LENGTH]], from 1 to 100000\n", stderr), 2;
    evcl_context *ctx;
    if (evcl_context_create(&ctx, NULL) != EVCL_OK)
        return fprintf(stderr, "%s\n", evcl_message(NULL)), 1;

    const method methods[] = {
        {"builtins", as_builtins}, {"fused", fused}, {"replayed", replayed}, {"raw", in_one_kernel}};
    problem p = {.length = length};
    element *expected = calloc((size_t)length, sizeof *expected);
    float *f = calloc((size_t)length, sizeof *f);
    bool ok = ((expected && f) || (perror("recurrence"), false)) && set_up(ctx, &p);
    const double expected_k = ok ? solve_on_host(expected, length, rounds) : 0;
    for (size_t i = 0; ok && i < sizeof methods / sizeof *methods; i++)
        ok = time_method(ctx, &p, methods[i], rounds) && check(&p, f, expected, expected_k, rounds);
    evcl_context_destroy(ctx);
    free(expected);
    free(f);
    return !ok;
}
