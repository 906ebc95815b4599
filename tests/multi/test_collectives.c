/* The results of collectives, against plain C. */
#include "support/members.h"

#include <pthread.h>

typedef enum kind {
    ALL_REDUCE,
    REDUCE_SCATTER,
    ALL_GATHER,
    BROADCAST,
    KINDS
} kind;

/* Host memory and the array over the same values. With gaps, every other float belongs to the view. */
typedef struct pair {
    float *host;
    evcl_array whole, view;
} pair;

static pair random_pair(evcl_shape shape, bool gaps)
{
    int64_t count = shape_size(&shape) * (1 + gaps);
    pair made = {.host = allocate((size_t)count * sizeof(float))};
    for (int64_t i = 0; i < count; i++) /* of which any other order of adding changes the last bits */
        made.host[i] = (float)random_between(-1000000, 1000000) / (float)random_between(1, 999);
    shape.dims[shape.ndim] = 1 + gaps;
    shape.ndim++;
    evcl_upload_now(q, &made.whole, EVCL_FLOAT32, shape, made.host, (size_t)count * sizeof(float), NULL);
    made.view = evcl_index(made.whole, -1, 0);
    return made;
}

typedef struct trial {
    kind kind;
    bool gaps, in_place, allocates;
    int root;
    evcl_shape shape; /* of the largest array: a reduction's input, or a gather's result */
    int64_t row, starts[MOST_MEMBERS + 1]; /* elements in a row, and the members' first rows */
    pair inputs[MOST_MEMBERS], outputs[MOST_MEMBERS];
    evcl_array xs[MOST_MEMBERS], outs[MOST_MEMBERS];
} trial;

static void choose_shape(trial *t)
{
    t->shape.ndim = (int)random_between(t->kind == ALL_REDUCE || t->kind == BROADCAST ? 0 : 1, 3);
    t->row = 1;
    for (int axis = 0; axis < t->shape.ndim; axis++) {
        t->shape.dims[axis] = axis        ? random_between(!one_in(10), 7)
                              : one_in(3) ? random_between(0, members)
                                          : random_between(1, t->shape.ndim == 1 ? 3000 : 40);
        t->row *= axis ? t->shape.dims[axis] : 1;
    }
    int64_t rows = t->shape.ndim ? t->shape.dims[0] : 1;
    for (int m = 0; m < members;
         m++) /* a gather takes any lengths, and a scatter deals the rows out like cards */
        t->starts[m + 1] = t->kind == ALL_GATHER && m < members - 1 ? random_between(t->starts[m], rows)
                           : t->kind == ALL_GATHER                  ? rows
                                                   : t->starts[m] + (rows + members - 1 - m) / members;
}

static void make_arrays(trial *t)
{
    for (int m = 0; m < members; m++) {
        become(m);
        t->inputs[m] = random_pair(t->shape, t->gaps);
        t->outputs[m] = t->in_place ? t->inputs[m] : random_pair(t->shape, t->gaps);
        evcl_array x = t->inputs[m].view, out = t->outputs[m].view;
        t->xs[m] = t->kind == ALL_GATHER ? part(x, t->starts[m], t->starts[m + 1]) : x;
        t->outs[m] = t->allocates                ? (evcl_array){0}
                     : t->kind == REDUCE_SCATTER ? evcl_shard(out, m, members)
                                                 : out;
    }
}

static evcl_event start(trial *t)
{
    uint64_t bytes = one_in(4) ? 0 : (uint64_t)(shape_size(&t->shape) * 4 / random_between(1, 12) + 1);
    const evcl_all_reduce_params *reducing = EVCL_PARAMS(all_reduce, .segment_bytes = bytes);
    const evcl_all_gather_params *moving = EVCL_PARAMS(all_gather, .segment_bytes = bytes);
    return t->kind == ALL_REDUCE       ? evcl_all_reduce(&group, t->outs, t->xs, reducing, NULL)
           : t->kind == REDUCE_SCATTER ? evcl_reduce_scatter(&group, t->outs, t->xs, reducing, NULL)
           : t->kind == ALL_GATHER
               ? evcl_all_gather(&group, t->outs, t->xs, moving, NULL)
               : evcl_broadcast_from(&group, t->outs, t->xs[t->root], t->root, moving, NULL);
}

static float expected_at(const trial *t, int64_t i)
{
    int64_t at = i * (1 + t->gaps);
    int giver = t->kind == BROADCAST ? t->root : 0;
    while (t->kind == ALL_GATHER && i >= t->starts[giver + 1] * t->row)
        giver++;
    require(t->inputs[giver].host);
    float value = t->inputs[giver].host[at];
    for (int m = 1; m < members && t->kind <= REDUCE_SCATTER; m++)
        value += t->inputs[m].host[at];
    return value;
}

static void check_member(const trial *t, int m)
{
    become(m);
    require(t->outputs[m].host);
    bool scatters = t->kind == REDUCE_SCATTER;
    int64_t first = scatters ? t->starts[m] * t->row : 0;
    int64_t end = scatters ? t->starts[m + 1] * t->row : shape_size(&t->shape), step = 1 + t->gaps;
    evcl_shape shape = t->shape;
    if (scatters)
        shape.dims[0] = t->starts[m + 1] - t->starts[m];
    check_shape(HERE, t->outs[m], shape);
    /* All of an existing buffer, since what lies outside the output must not change. */
    float *found = fetch(HERE, t->allocates ? t->outs[m] : t->outputs[m].whole);
    for (int64_t i = first; t->allocates && i < end; i++)
        require(found[i - first] == expected_at(t, i));
    for (int64_t i = 0; !t->allocates && i < shape_size(&t->shape) * step; i++)
        require(found[i] == (i % step == 0 && i >= first * step && i < end * step ? expected_at(t, i / step)
                                                                                  : t->outputs[m].host[i]));
    free(found);
}

static void try_one(kind which, bool gaps)
{
    trial t = {
        .kind = which, .gaps = gaps, .in_place = one_in(3), .root = (int)random_between(0, members - 1)};
    t.allocates = !t.in_place && !gaps && one_in(2);
    choose_shape(&t);
    make_arrays(&t);
    start(&t); /* and no wait: the downloads must find their own way behind it */
    for (int m = 0; m < members; m++)
        check_member(&t, m);
    for (int m = 0; m < members; m++) {
        free(t.inputs[m].host);
        if (!t.in_place)
            free(t.outputs[m].host);
        evcl_free(&t.inputs[m].whole);
        evcl_free(&t.outputs[m].whole);
        evcl_free(&t.outs[m]);
    }
    finish_all();
}

TEST(random_collectives_match_the_host_bit_for_bit)
{
    for (int count = 1; count <= 4; count++)
        for (placement where = 0; where < (count > 1 ? PLACEMENTS : 1); where++) {
            form_group(count, where, EVCL_PARAMS(queue, .in_order = where == ONE_OPENCL_CONTEXT));
            char name[64];
            snprintf(name, sizeof name, "%d members in placement %d", count, where);
            for (int round = 0; round < test_rounds(16); round++) {
                begin_round(name, round);
                kind which = (kind)(round % KINDS);
                /* Each way of mixing layouts among the terms of a sum is a kernel to compile. */
                try_one(which, (which > REDUCE_SCATTER || count == 2) && one_in(2));
            }
        }
}

static double reduce_on_host(evcl_reduce_op op, evcl_dtype dtype, const double *terms)
{
    double a = terms[0], b = terms[1];
    double results[] = {a + b, a * b, isnan(b) || b < a ? b : a, isnan(b) || b > a ? b : a, (a + b) / 2};
    return dtype == EVCL_BOOL ? results[op] != 0 : results[op];
}

/* The first few pairs have every reduction and every kind of dtype, and 70 are all that there are. */
TEST(reductions_and_dtypes)
{
    static const evcl_dtype dtypes[] = {
        EVCL_BOOL,  EVCL_INT16, EVCL_FLOAT32, EVCL_UINT64,  EVCL_COMPLEX64, EVCL_INT8,   EVCL_INT32,
        EVCL_INT64, EVCL_UINT8, EVCL_FLOAT16, EVCL_FLOAT64, EVCL_UINT16,    EVCL_UINT32, EVCL_COMPLEX128};
    form_group(2, MIXED, NULL);
    for (int round = 0; round < test_rounds(5) && round < 70; round++) {
        evcl_dtype dtype = dtypes[round % COUNT(dtypes)];
        evcl_reduce_op op = (evcl_reduce_op)(round % 5);
        if ((op == EVCL_REDUCE_MEAN && dtype < EVCL_FLOAT16) ||
            ((dtype == EVCL_FLOAT64 || dtype == EVCL_COMPLEX128) && !device_info().has_float64))
            continue;
        note_case("reduction %d of %s", op, evcl_dtype_name(dtype));
        double odd = dtype >= EVCL_FLOAT16 && dtype <= EVCL_FLOAT64 ? NAN : 1,
               big = dtype == EVCL_BOOL ? 1 : 11;
        const double terms[][2] = {{0, 0}, {0, big}, {big, 0}, {big, big}, {odd, 1}, {1, odd}};
        double values[COUNT(terms)];
        evcl_array xs[2];
        for (int m = 0; m < 2; m++) {
            become(m);
            for (size_t i = 0; i < COUNT(terms); i++)
                values[i] = terms[i][m];
            xs[m] = vector_of(dtype, values, COUNT(terms));
        }
        evcl_all_reduce(&group, xs, xs,
                        EVCL_PARAMS(all_reduce, .reduction = op, .segment_bytes = 3 * evcl_dtype_size(dtype)),
                        NULL);
        for (size_t i = 0; i < COUNT(terms); i++)
            values[i] = reduce_on_host(op, dtype, terms[i]);
        for (int m = 0; m < 2; m++) {
            become(m);
            check_values(HERE, xs[m], values, COUNT(terms));
        }
    }
}

/* More members than one kernel takes. In float16, 2048 + 1 is 2048. */
TEST(a_mean_of_ten_halves_is_rounded_once)
{
    form_group(10, ONE_CONTEXT, NULL);
    evcl_array xs[10] = {{0}};
    for (int m = 0; m < members; m++)
        xs[m] = VECTOR(EVCL_FLOAT16, m == 0 ? 2048 : m == 9 ? 4 : 1, m);
    evcl_all_reduce(&group, xs, xs, EVCL_PARAMS(all_reduce, .reduction = EVCL_REDUCE_MEAN), NULL);
    for (int m = 0; m < members; m++)
        assert_values(xs[m], 206, 4.5);
}

/* One member may flush denormals and divide roughly, and the other may not. */
TEST(members_that_round_differently_get_the_same_bits)
{
    form_group(2, MIXED, NULL);
    evcl_context *sloppy;
    evcl_queue *trio[] = {queues[0], queues[1], NULL};
    assert_ok(
        evcl_context_create(&sloppy, EVCL_PARAMS(context, .fast_math = true, .schedule = EVCL_SCHEDULE_GPU)));
    assert_ok(evcl_queue_create(&trio[2], sloppy, NULL));
    evcl_array xs[3];
    float *results[3];
    for (int m = 0; m < 3; m++) {
        q = trio[m];
        xs[m] = ramp(EVCL_FLOAT32, EVCL_SHAPE(3000), m == 1 ? 1e5 : -1e5 * m / 2, 0.37 * (m + 1));
    }
    evcl_all_reduce(&(evcl_queue_list){3, trio}, xs, xs,
                    EVCL_PARAMS(all_reduce, .reduction = EVCL_REDUCE_MEAN, .segment_bytes = 2000), NULL);
    for (int m = 0; m < 3; m++) {
        q = trio[m];
        results[m] = fetch(HERE, xs[m]);
        assert_memory_equal(results[m], results[0], 3000 * sizeof(float));
    }
    for (int i = 0; i < 3000; i++)
        require(fabs(results[0][i] - 0.74 * i) < 0.02);
    for (int m = 0; m < 3; m++)
        free(results[m]);
    evcl_context_destroy(sloppy);
}

TEST(outputs_that_overlap_inputs_elsewhere_see_them_as_they_were)
{
    const evcl_all_reduce_params *small = EVCL_PARAMS(all_reduce, .segment_bytes = 400);
    for (placement where = 0; where <= ONE_CONTEXT; where++) {
        form_group(2, where, NULL);
        evcl_array wholes[2], xs[2], outs[2];
        make_ramps(wholes, 1100);
        for (int m = 0; m < 2; m++) { /* in one context, each even overwrites the other's input */
            xs[m] = part(wholes[m], 0, 1000);
            outs[m] = part(wholes[where == ONE_CONTEXT ? 1 - m : m], 100, 1100);
        }
        evcl_all_reduce(&group, outs, xs, small, NULL);
        for (int m = 0; m < 2; m++)
            assert_sum_of_ramps(m, outs[m]);
    }
}

TEST(a_gather_of_single_elements_makes_a_vector)
{
    form_group(3, MIXED, NULL);
    evcl_array xs[3], outs[3] = {{0}};
    make_ramps(xs, 2);
    for (int m = 0; m < 3; m++)
        xs[m] = evcl_index(xs[m], 0, 1);
    evcl_all_gather(&group, outs, xs, NULL, NULL);
    for (int m = 0; m < 3; m++) {
        become(m);
        assert_shape(outs[m], 3);
        assert_values(outs[m], 1, 11, 21);
    }
}

static void sum_long_ramps(int count, placement where)
{
    form_group(count, where, NULL);
    evcl_array xs[MOST_MEMBERS];
    make_ramps(xs, 3 * MIB + 1);
    evcl_all_reduce(&group, xs, xs, NULL, NULL);
    for (int m = 0; m < count; m++) {
        assert_sum_of_ramps(m, xs[m]);
        require(pool_stats().cached_bytes <= 6 * MIB);
    }
}

TEST(the_library_chooses_segments_for_a_long_array)
{
    sum_long_ramps(2, OWN_CONTEXTS);
    sum_long_ramps(3, MIXED);
}

TEST(scratch_memory_is_small_and_is_used_again)
{
    form_group(3, STAGED, NULL);
    evcl_array xs[3], outs[3] = {{0}};
    make_ramps(xs, MIB);
    const evcl_all_reduce_params *params = EVCL_PARAMS(all_reduce, .segment_bytes = MIB / 4);
    assert_ok(evcl_wait(evcl_all_reduce(&group, outs, xs, params, NULL)));
    const evcl_counters before = counters();
    for (int i = 0; i < 4; i++)
        evcl_all_reduce(&group, outs, xs, params, NULL);
    assert_int_equal(counters().allocations, before.allocations);
    assert_int_equal(counters().host_waits, before.host_waits);
    assert_int_equal(pool_stats().peak_bytes, 8 * MIB + 2 * MIB / 4);
    for (int m = 0; m < 3; m++)
        assert_sum_of_ramps(m, outs[m]);
}

typedef struct worker {
    pthread_t thread;
    evcl_queue *queues[2];
    evcl_array xs[2];
} worker;

static void *double_ten_times(void *argument)
{
    worker *own = argument;
    for (int i = 0; i < 10; i++)
        evcl_all_reduce(&(evcl_queue_list){2, own->queues}, own->xs, own->xs,
                        EVCL_PARAMS(all_reduce, .segment_bytes = 100), NULL);
    return NULL;
}

TEST(threads_use_the_same_contexts_in_opposite_orders)
{
    for (placement where = OWN_CONTEXTS; where <= STAGED; where++) {
        form_group(2, where, NULL);
        worker workers[4];
        for (int w = 0; w < 4; w++) {
            for (int m = 0; m < 2; m++) {
                become((w + m) % 2);
                workers[w].queues[m] = new_queue(NULL);
                workers[w].xs[m] = ramp(EVCL_FLOAT32, EVCL_SHAPE(100), w, 1);
            }
            assert_int_equal(pthread_create(&workers[w].thread, NULL, double_ten_times, &workers[w]), 0);
        }
        for (int w = 0; w < 4; w++)
            pthread_join(workers[w].thread, NULL);
        for (int i = 0; i < 8; i++) {
            int w = i / 2;
            q = workers[w].queues[i % 2];
            assert_ramp(workers[w].xs[i % 2], 1024 * w, 1024);
        }
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        GROUP_TEST(random_collectives_match_the_host_bit_for_bit),
        GROUP_TEST(reductions_and_dtypes),
        GROUP_TEST(a_mean_of_ten_halves_is_rounded_once),
        GROUP_TEST(members_that_round_differently_get_the_same_bits),
        GROUP_TEST(outputs_that_overlap_inputs_elsewhere_see_them_as_they_were),
        GROUP_TEST(a_gather_of_single_elements_makes_a_vector),
        GROUP_TEST(the_library_chooses_segments_for_a_long_array),
        GROUP_TEST(scratch_memory_is_small_and_is_used_again),
        GROUP_TEST(threads_use_the_same_contexts_in_opposite_orders),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
