/* Users' snippets against the builtins that do the same. */
#include "areas.h"

#include "stopwatch.h"

#include <math.h>

enum {
    CHECKED_ELEMENTS = 1000
};

typedef enum builtin {
    ADD,
    SIN,
    MAXIMUM,
    DIFFERENCE,
    COMPLEX_PRODUCT,
    SUM,
    DOT,
    MAX
} builtin;

typedef struct snippet {
    const char *name;
    builtin rival;
    const char *arguments, *code, *preamble;
    const char *neutral, *reduce; /* of a reduction, whose map is `code` */
} snippet;

#define POINTERS "const float *x, const float *y, float *z"
#define INPUTS "const float *x, const float *y"

/* Those with a neighbour or a complex number are compiled as text, and called for each lane. */
static const snippet snippets[] = {
    {"add", ADD, POINTERS, .code = "z[i] = x[i] + y[i]"},
    {"add_generic", ADD, "T x, T y, out T z", .code = "z = x + y"},
    {"add_macro", ADD, POINTERS, .code = "z[i] = SUM(x[i], y[i])",
     .preamble = "#define SUM(a, b) ((a) + (b))"},
    {"sin", SIN, POINTERS, .code = "z[i] = sin(x[i])"},
    {"sin_function", SIN, POINTERS, .code = "z[i] = wave(x[i])",
     .preamble = "float wave(float x) { return sin(x); }"},
    {"sin_macro", SIN, POINTERS, .code = "z[i] = WAVE(x[i])", .preamble = "#define WAVE(x) sin(x)"},
    {"maximum_if", MAXIMUM, POINTERS, .code = "if (x[i] > y[i]) z[i] = x[i]; else z[i] = y[i];"},
    {"neighbours", DIFFERENCE, POINTERS, .code = "z[i] = x[i + 1] - x[i]"},
    {"complex_product", COMPLEX_PRODUCT, "const cfloat_t *x, const cfloat_t *y, cfloat_t *z",
     .code = "z[i] = cfloat_mul(x[i], y[i])"},
    {"sum", SUM, INPUTS, .code = "x[i]", .neutral = "0", .reduce = "a + b"},
    {"dot", DOT, INPUTS, .code = "x[i] * y[i]", .neutral = "0", .reduce = "a + b"},
    {"dot_macro", DOT, INPUTS, .code = "x[i] * y[i]", .neutral = "0", .reduce = "SUM(a, b)",
     .preamble = "#define SUM(a, b) ((a) + (b))"},
    {"max", MAX, INPUTS, .code = "x[i]", .neutral = "-INFINITY", .reduce = "fmax(a, b)"},
};

typedef struct trial {
    const workload *data;
    const snippet *timed;
    evcl_elementwise_kernel *elementwise;
    evcl_reduction_kernel *reduction;
    evcl_array x, y, z;
} trial;

static void enqueue_builtin(const trial *t)
{
    evcl_queue *q = t->data->q;
    evcl_array z = t->z;
    switch (t->timed->rival) {
    case ADD:
        evcl_add(q, &z, t->x, t->y, NULL);
        break;
    case SIN:
        evcl_sin(q, &z, t->x, NULL);
        break;
    case MAXIMUM:
        evcl_maximum(q, &z, t->x, t->y, NULL);
        break;
    case DIFFERENCE:
        evcl_subtract(q, &z, evcl_slice(t->data->x, 0, 1, t->data->count + 1, 1), t->x, NULL);
        break;
    case COMPLEX_PRODUCT:
        evcl_multiply(q, &z, t->x, t->y, NULL);
        break;
    case SUM:
        evcl_sum(q, &z, t->x, NULL, NULL);
        break;
    case DOT:
        evcl_dot(q, &z, t->x, t->y, NULL, NULL);
        break;
    case MAX:
        evcl_max(q, &z, t->x, NULL, NULL);
    }
}

static bool run_trial(const void *subject, int as_snippet)
{
    const trial *t = subject;
    evcl_queue *q = t->data->q;
    evcl_array x = t->timed->rival == DIFFERENCE ? t->data->x : t->x;
    if (!as_snippet)
        enqueue_builtin(t);
    else if (t->reduction)
        evcl_reduction_run(q, EVCL_OUT(t->z), t->reduction, EVCL_ARGS(x, t->y), NULL, NULL);
    else
        evcl_elementwise_run(q, t->elementwise, EVCL_ARGS(x, t->y, t->z), NULL, NULL);
    return finish(q);
}

static evcl_array operand(const trial *t, evcl_array whole)
{
    evcl_array used = evcl_slice(whole, 0, 0, t->data->count, 1);
    return t->timed->rival == COMPLEX_PRODUCT ? evcl_reinterpret(used, EVCL_COMPLEX64) : used;
}

static evcl_status create(trial *t)
{
    const snippet *s = t->timed;
    if (!s->reduce)
        return evcl_elementwise_kernel_create(&t->elementwise, t->data->ctx,
                                              EVCL_PARAMS(elementwise_kernel, .arguments = s->arguments,
                                                          .body = s->code, .preamble = s->preamble));
    return evcl_reduction_kernel_create(&t->reduction, t->data->ctx,
                                        EVCL_PARAMS(reduction_kernel, .arguments = s->arguments,
                                                    .neutral = s->neutral, .map = s->code,
                                                    .reduce = s->reduce, .preamble = s->preamble));
}

/* The builtins are checked against the host elsewhere. */
static bool agrees_with_builtin(const trial *t)
{
    evcl_queue *q = t->data->q;
    const int64_t count = t->reduction ? 1 : t->data->count;
    const evcl_array sample =
        evcl_slice(t->data->z, 0, count - 1, EVCL_NONE, -(count / CHECKED_ELEMENTS + 1));
    float values[2][CHECKED_ELEMENTS];
    bool right = true;
    for (int as_snippet = 0; right && as_snippet < 2; as_snippet++) {
        evcl_fill(q, EVCL_OUT(t->data->z), evcl_float(NAN), NULL);
        right = run_trial(t, as_snippet);
        evcl_download(q, values[as_snippet], evcl_nbytes(sample), sample, NULL);
    }
    right = right && finish(q);
    for (int64_t i = 0; right && i < evcl_size(sample); i++)
        right = fabsf(values[1][i] - values[0][i]) <= 1e-5F * (1 + fabsf(values[0][i]));
    return check_result(right, t->timed->name);
}

static bool measure(const workload *data, const snippet *timed, int repeats)
{
    trial t = {.data = data, .timed = timed};
    t.x = operand(&t, data->x);
    t.y = operand(&t, data->y);
    t.z = timed->reduce ? evcl_index(data->z, 0, 0) : operand(&t, data->z);
    double seconds[2];
    bool ok = check_unqueued(create(&t)) && agrees_with_builtin(&t) &&
              race((entrant[]){{run_trial, &t, 0}, {run_trial, &t, 1}}, 2, repeats, seconds);
    if (ok)
        report((finding){.seconds = seconds[1], .rival = "builtin", .rival_seconds = seconds[0]},
               "snippet_%s", timed->name);
    evcl_elementwise_kernel_destroy(t.elementwise);
    evcl_reduction_kernel_destroy(t.reduction);
    return ok;
}

bool bench_snippets(const ceiling *kernels, int repeats)
{
    bool ok = true;
    for (size_t i = 0; ok && i < sizeof snippets / sizeof *snippets; i++)
        ok = measure(kernels->data, &snippets[i], repeats);
    return ok;
}
