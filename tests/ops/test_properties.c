/* Random shapes, layouts and dtypes against plain C.
 *
 * A round draws what decides a kernel: dtypes, axes and the kinds of strides. Its trials then draw lengths
 * and values, until they have needed a few kernels. EVCL_TEST_SEED and EVCL_TEST_ROUNDS choose other and more
 * rounds. */
#include "support/device.h"

enum {
    ROUNDS = 4,
    TRIALS = 12,
    KERNELS_PER_ROUND = 3,
    MOST_ELEMENTS = 300000,
    UNTOUCHED = 0x5a
};

typedef enum operation {
    COPY,
    ASTYPE,
    ADD,
    WHERE,
    SUM,
    MAX,
    ARGMAX
} operation;

/* How an operand lies in its buffer. */
typedef struct recipe {
    evcl_dtype dtype;
    int order[EVCL_MAX_DIMS]; /* its axes, from the slowest in memory to the fastest */
    int step[EVCL_MAX_DIMS], padding[EVCL_MAX_DIMS];
    bool repeated[EVCL_MAX_DIMS]; /* has length 1, to be broadcast */
    int margin;
} recipe;

typedef struct plan {
    operation op;
    int ndim, input_count, long_axis;
    recipe inputs[3], output;
    bool existing_output, keepdims, reduced[EVCL_MAX_DIMS];
    evcl_axes axes;
} plan;

/* An array on the device, with a copy of its whole buffer. */
typedef struct operand {
    evcl_array buffer, view;
    int64_t strides[EVCL_MAX_DIMS], offset, length;
    void *host;
} operand;

static bool is_unsigned(evcl_dtype dtype)
{
    return dtype >= EVCL_UINT8 && dtype <= EVCL_UINT64;
}

static evcl_dtype random_dtype(void)
{
    for (bool doubles = device_info().has_float64;;) {
        evcl_dtype dtype = (evcl_dtype)random_between(EVCL_BOOL, EVCL_COMPLEX128);
        if (doubles || (dtype != EVCL_FLOAT64 && dtype != EVCL_COMPLEX128))
            return dtype;
    }
}

static recipe random_recipe(evcl_dtype dtype, int ndim, bool may_repeat)
{
    static const int steps[] = {1, 1, 1, -1, 2, -2};
    recipe made = {.dtype = dtype, .margin = (int)random_between(0, 5)};
    bool plain = one_in(3), permuted = !plain && one_in(2);
    random_permutation(made.order, ndim);
    for (int axis = 0; axis < ndim; axis++) {
        bool may_spread = !plain && (ndim <= 4 || one_in(ndim));
        made.order[axis] = permuted ? made.order[axis] : axis;
        made.step[axis] = plain ? 1 : steps[random_between(0, may_spread ? 5 : 3)];
        made.padding[axis] = may_spread && one_in(3);
        made.repeated[axis] = may_repeat && one_in(4);
    }
    return made;
}

static void choose_axes(plan *p)
{
    int order[EVCL_MAX_DIMS];
    bool all = one_in(5);
    random_permutation(order, p->ndim);
    p->keepdims = one_in(2);
    for (int i = 0; i < p->ndim; i++) {
        p->reduced[order[i]] = all || i == 0 || one_in(3);
        if (p->reduced[order[i]] && !all)
            p->axes.axis[p->axes.count++] = one_in(2) ? order[i] : order[i] - p->ndim;
    }
    p->long_axis = p->ndim && !one_in(4) ? order[0] : p->long_axis;
}

static plan random_plan(operation op, int round)
{
    static const int ranks[] = {2, 1, 3, 16, 2, 4, 0, 3};
    plan p = {.op = op, .input_count = op == WHERE ? 3 : op == ADD ? 2 : 1, .existing_output = one_in(2)};
    p.ndim = round < (int)COUNT(ranks) ? ranks[round] : (int)random_between(0, one_in(3) ? EVCL_MAX_DIMS : 4);
    p.long_axis = p.ndim ? (int)random_between(0, p.ndim - 1) : 0;
    evcl_dtype dtype = random_dtype();
    if (op == SUM && dtype == EVCL_FLOAT16) /* whose sums are not exact */
        dtype = EVCL_FLOAT32;
    for (int i = 0; i < p.input_count; i++)
        p.inputs[i] = random_recipe(op == WHERE && i == 2 ? EVCL_BOOL : dtype, p.ndim, i > 0);
    if (op == ASTYPE)
        dtype = random_dtype();
    else if (op == ARGMAX || (op == SUM && dtype < EVCL_FLOAT16))
        dtype = op == SUM && is_unsigned(dtype) ? EVCL_UINT64 : EVCL_INT64;
    if (op >= SUM)
        choose_axes(&p);
    int kept = 0;
    for (int axis = 0; axis < p.ndim; axis++)
        kept += p.keepdims || !p.reduced[axis];
    p.output = random_recipe(dtype, kept, false);
    return p;
}

/* The first trial is long enough for a reduction in stages, and the second is empty. */
static evcl_shape random_shape(const plan *p, int trial)
{
    static const int lengths[] = {2,  3,  4,  5,  7,   15,  16,  17,  31,   32,
                                  33, 63, 64, 65, 127, 129, 255, 257, 1025, 4099};
    evcl_shape shape = {.ndim = p->ndim};
    int64_t room = trial == 0 ? MOST_ELEMENTS / 2000 : MOST_ELEMENTS / 4, size = 1;
    for (int i = 1; i <= p->ndim; i++) {
        int axis = (p->long_axis + i) % p->ndim;
        int64_t length = p->ndim > 4 ? random_between(1, 3) : lengths[random_between(0, COUNT(lengths) - 1)];
        if (trial == 0 && axis == p->long_axis)
            length = MOST_ELEMENTS / size - random_between(0, 40);
        else if (length * size > room)
            length = room / size >= 2 ? 2 : 1;
        size *= shape.dims[axis] = length;
    }
    int emptied = p->ndim ? (int)random_between(0, p->ndim - 1) : 0;
    if (trial == 1 && p->ndim && !(p->op >= MAX && p->reduced[emptied]))
        shape.dims[emptied] = 0;
    return shape;
}

static operand lay_out(const recipe *how, evcl_shape *shape)
{
    operand x = {.offset = how->margin};
    int64_t span = 1;
    for (int i = shape->ndim; i-- > 0;) {
        int axis = how->order[i];
        int64_t length = shape->dims[axis] = how->repeated[axis] ? 1 : shape->dims[axis];
        x.strides[axis] = span * how->step[axis];
        if (x.strides[axis] < 0 && length)
            x.offset -= x.strides[axis] * (length - 1);
        span *= (length > 1 ? length * abs(how->step[axis]) : 1) + how->padding[axis];
    }
    x.length = how->margin + span + 20;
    x.host = allocate((size_t)x.length * evcl_dtype_size(how->dtype));
    return x;
}

static void send(operand *x, evcl_dtype dtype, const evcl_shape *shape)
{
    evcl_upload_now(q, &x->buffer, dtype, EVCL_SHAPE(x->length), x->host,
                    (size_t)x->length * evcl_dtype_size(dtype), NULL);
    x->view = evcl_as_strided(part(x->buffer, x->offset, EVCL_NONE), *shape, x->strides);
}

static int64_t position_in(const operand *x, const int64_t *coordinates)
{
    int64_t position = x->offset;
    for (int axis = 0; axis < x->view.ndim; axis++)
        position += x->view.shape[axis] == 1 ? 0 : coordinates[axis] * x->strides[axis];
    return position;
}

/* Small whole numbers keep every result exact. Rare peaks put a maximum anywhere in a long run. */
static operand random_input(const plan *p, const recipe *how, evcl_shape shape)
{
    operand x = lay_out(how, &shape);
    bool negatives = !is_unsigned(how->dtype) && !is_unsigned(p->output.dtype);
    bool nans = p->op >= MAX && how->dtype >= EVCL_FLOAT16 && how->dtype <= EVCL_FLOAT64 && one_in(3);
    for (int64_t i = 0; i < x.length; i++) {
        double value = (double)(how->dtype == EVCL_BOOL ? random_between(0, 1)
                                                        : random_between(negatives ? -50 : 0, 49));
        if (p->op >= MAX && one_in(1500))
            value = nans && one_in(8) ? NAN : (double)random_between(50, 127);
        store_element(x.host, how->dtype, i, value);
    }
    send(&x, how->dtype, &shape);
    return x;
}

static evcl_shape result_shape(const plan *p, const evcl_shape *shape)
{
    evcl_shape result = {0};
    for (int axis = 0; axis < p->ndim; axis++)
        if (p->keepdims || !p->reduced[axis])
            result.dims[result.ndim++] = p->reduced[axis] ? 1 : shape->dims[axis];
    return result;
}

/* The results in C order. */
static double *reference(const plan *p, const evcl_shape *shape, const operand *inputs, int64_t count)
{
    double *results = allocate((size_t)count * sizeof *results),
           *best = allocate((size_t)count * sizeof *best);
    for (int64_t i = 0, size = shape_size(shape); i < size; i++) {
        int64_t at[EVCL_MAX_DIMS] = {0}, result = 0, term = 0;
        double v[3] = {0};
        unravel(shape, i, at);
        for (int k = 0; k < p->input_count; k++)
            v[k] = load_element(inputs[k].host, p->inputs[k].dtype, position_in(&inputs[k], at));
        for (int axis = 0; axis < p->ndim; axis++) {
            int64_t *counter = p->reduced[axis] ? &term : &result;
            *counter = *counter * shape->dims[axis] + at[axis];
        }
        if (p->op == WHERE) {
            results[result] = v[2] != 0 ? v[0] : v[1];
        } else if (p->op < MAX) {
            results[result] += v[0] + v[1];
        } else if (term == 0 || (!isnan(best[result]) && !(v[0] <= best[result]))) {
            best[result] = v[0];
            results[result] = p->op == MAX ? v[0] : (double)term;
        }
    }
    free(best);
    return results;
}

static evcl_event run(const plan *p, evcl_array *out, const operand *in)
{
    const evcl_reduce_params *params = EVCL_PARAMS(reduce, .axes = p->axes, .keepdims = p->keepdims);
    switch (p->op) {
    case COPY:
        return evcl_copy(q, out, in[0].view, NULL);
    case ASTYPE:
        return evcl_astype(q, out, in[0].view, p->output.dtype, NULL);
    case ADD:
        return evcl_add(q, out, in[0].view, in[1].view, NULL);
    case WHERE:
        return evcl_where(q, out, in[2].view, in[0].view, in[1].view, NULL);
    default:
        return (p->op == SUM   ? evcl_sum
                : p->op == MAX ? evcl_max
                               : evcl_argmax)(q, out, in[0].view, params, NULL);
    }
}

/* Compares the whole buffer, so that a write beside the view shows. */
static void compare(operand *out, evcl_dtype dtype, const evcl_shape *shape, const double *expected)
{
    char *found = fetch(HERE, out->buffer);
    size_t item = evcl_dtype_size(dtype);
    for (int64_t i = 0, count = shape_size(shape); i < count; i++) {
        int64_t at[EVCL_MAX_DIMS] = {0};
        unravel(shape, i, at);
        int64_t position = out->host ? position_in(out, at) : i;
        double value = load_element(found, dtype, position),
               wanted = dtype == EVCL_BOOL ? expected[i] != 0 : expected[i];
        if (!same_value(value, wanted))
            fail_at(HERE, "%s element %lld of %lld is %g instead of %g", evcl_dtype_name(dtype), (long long)i,
                    (long long)count, value, wanted);
        memset(found + (size_t)position * item, UNTOUCHED, item);
    }
    require(!out->host || memcmp(found, out->host, (size_t)out->length * item) == 0);
    free(found);
}

static void run_trial(const plan *p, int trial)
{
    evcl_shape shape = random_shape(p, trial), result = result_shape(p, &shape);
    operand inputs[3] = {0}, out = {0};
    for (int k = 0; k < p->input_count; k++)
        inputs[k] = random_input(p, &p->inputs[k], shape);
    if (p->existing_output) {
        out = lay_out(&p->output, &result);
        memset(out.host, UNTOUCHED, (size_t)out.length * evcl_dtype_size(p->output.dtype));
        send(&out, p->output.dtype, &result);
    }
    run(p, &out.view, inputs);
    assert_finishes(q);
    check_shape(HERE, out.view, result);
    require(out.view.dtype == p->output.dtype);
    if (!p->existing_output) {
        require(evcl_is_contiguous(out.view));
        out.buffer = out.view;
    }
    double *expected = reference(p, &shape, inputs, shape_size(&result));
    compare(&out, p->output.dtype, &result, expected);
    free(expected);
    free(out.host);
    evcl_free(&out.buffer);
    for (size_t k = 0; k < COUNT(inputs); k++) {
        free(inputs[k].host);
        evcl_free(&inputs[k].buffer);
    }
}

static uint64_t kernels_so_far(void)
{
    return counters().compiles + counters().cache_loads;
}

static void run_rounds(const char *name, operation op, int usual_rounds)
{
    for (int round = 0; round < test_rounds(usual_rounds); round++) {
        begin_round(name, round);
        plan p = random_plan(op, round);
        uint64_t enough = kernels_so_far() + KERNELS_PER_ROUND;
        for (int trial = 0; trial < TRIALS && kernels_so_far() < enough; trial++)
            run_trial(&p, trial);
    }
}

TEST(copy_and_astype)
{
    run_rounds("copy", COPY, ROUNDS / 2);
    run_rounds("astype", ASTYPE, ROUNDS);
}

TEST(add)
{
    run_rounds("add", ADD, ROUNDS);
}

TEST(where)
{
    run_rounds("where", WHERE, ROUNDS / 2);
}

TEST(sum)
{
    run_rounds("sum", SUM, ROUNDS);
}

TEST(max)
{
    run_rounds("max", MAX, ROUNDS / 2);
}

TEST(argmax)
{
    run_rounds("argmax", ARGMAX, ROUNDS);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        DEVICE_TEST(copy_and_astype),
        DEVICE_TEST(add),
        DEVICE_TEST(where),
        DEVICE_TEST(sum),
        DEVICE_TEST(max),
        DEVICE_TEST(argmax),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
