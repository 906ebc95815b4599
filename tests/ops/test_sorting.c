/* Sorts and top-k against qsort() on the host. */
#include "support/replays.h"
#include "support/system.h"

#define I32 EVCL_INT32
#define INTS(...) VECTOR(I32, __VA_ARGS__)
#define SORT(...) EVCL_PARAMS(sort, __VA_ARGS__)

typedef struct item {
    int32_t key, position;
} item;

/* Random keys, and each row's in order. */
typedef struct sample {
    int64_t rows, length;
    bool descending;
    int32_t *keys;
    item *sorted;
} sample;

static int direction;

static int compare_items(const void *left, const void *right)
{
    const item *a = left, *b = right;
    return a->key != b->key ? (a->key < b->key ? -direction : direction) : a->position - b->position;
}

/* Some have many ties, and some have digits that never vary. */
static sample make_sample(int64_t rows, int64_t length)
{
    const int32_t masks[] = {-1, -1, 3, INT32_MIN | 0x10101, 0xff00, 0};
    int32_t mask = masks[random_between(0, COUNT(masks) - 1)];
    size_t size = (size_t)(rows * length);
    sample made = {rows, length, one_in(2), allocate(size * sizeof(int32_t)), allocate(size * sizeof(item))};
    for (size_t i = 0; i < size; i++) {
        made.keys[i] = one_in(500) ? (one_in(2) ? INT32_MIN : INT32_MAX)
                                   : (int32_t)random_between(INT32_MIN, INT32_MAX) & mask;
        made.sorted[i] = (item){made.keys[i], (int32_t)((int64_t)i % length)};
    }
    direction = made.descending ? -1 : 1;
    for (int64_t row = 0; row < rows; row++)
        qsort(made.sorted + row * length, (size_t)length, sizeof(item), compare_items);
    return made;
}

static void free_sample(sample *made)
{
    free(made->keys);
    free(made->sorted);
}

static void upload_into(evcl_array *x, const sample *made)
{
    evcl_upload(q, x, I32, EVCL_SHAPE(made->rows, made->length), made->keys,
                (size_t)(made->rows * made->length) * sizeof(int32_t), NULL);
}

static evcl_array upload(const sample *made)
{
    evcl_array x = {0};
    upload_into(&x, made);
    return x;
}

/* The first `columns` of each sorted row: its keys, or their positions. */
static void check_rows(place at, evcl_array actual, const sample *made, int64_t columns, bool positions)
{
    check_shape(at, actual, EVCL_SHAPE(made->rows, columns));
    void *host = fetch(at, actual);
    for (int64_t i = 0; i < made->rows * columns; i++) {
        const item *expected = &made->sorted[i / columns * made->length + i % columns];
        if (load_element(host, actual.dtype, i) != (positions ? expected->position : expected->key))
            fail_at(at, "element %lld of %lld rows of %lld is wrong", (long long)i, (long long)made->rows,
                    (long long)made->length);
    }
    free(host);
}

#define assert_keys(actual, made) check_rows(HERE, actual, made, (made)->length, false)
#define assert_positions(actual, made) check_rows(HERE, actual, made, (made)->length, true)

/* Around each change of kernel, and of tile and chunk. */
static const int64_t shapes[][2] = {{1, 1},    {1, 2},    {1000, 3},  {700, 9},   {300, 10},  {50, 128},
                                    {50, 129}, {9, 257},  {5, 1153},  {3, 2304},  {3, 4353},  {40, 5000},
                                    {3, 8192}, {2, 8193}, {1, 65537}, {3, 70001}, {1, 300007}};

TEST(rows_of_every_length_are_sorted_stably)
{
    for (int round = 0; round < test_rounds(2 * (int)COUNT(shapes)); round++) {
        begin_round("rows", round);
        const int64_t *shape = shapes[(size_t)round % COUNT(shapes)];
        sample made = make_sample(shape[0], shape[1]);
        const evcl_sort_params *params = SORT(.descending = made.descending);
        evcl_array x = upload(&made), sorted = {0}, order = {0}, keys = {0}, values = {0};
        evcl_sort(q, &sorted, x, params, NULL);
        evcl_argsort(q, &order, x, params, NULL);
        evcl_sort_by_key(q, &keys, &values, x, ramp(I32, EVCL_SHAPE(made.length), 0, 1), params, NULL);
        evcl_sort(q, &x, x, params, NULL);
        assert_keys(sorted, &made);
        assert_positions(order, &made);
        assert_keys(keys, &made);
        assert_positions(values, &made);
        assert_keys(x, &made);
        free_sample(&made);
    }
}

TEST(a_million_short_rows_are_sorted)
{
    begin_round("million", 0);
    sample made = make_sample(1000000, 3);
    evcl_array x = upload(&made);
    evcl_sort(q, &x, x, SORT(.descending = made.descending), NULL);
    assert_keys(x, &made);
    free_sample(&made);
}

TEST(nan_comes_last_and_signs_count)
{
    evcl_array floats = FLOATS(3, NAN, -1, 2, 0.5), integers = INTS(3, -1, 2, -5, 0), down = {0};
    evcl_sort(q, &down, floats, SORT(.descending = true), NULL);
    evcl_sort(q, &floats, floats, NULL, NULL);
    evcl_sort(q, &integers, integers, NULL, NULL);
    assert_values(floats, -1, 0.5, 2, 3, NAN);
    assert_values(down, 3, 2, 0.5, -1, NAN);
    assert_values(integers, -5, -1, 0, 2, 3);
}

TEST(zeros_and_nans_keep_their_order_and_their_bits)
{
    const uint32_t bits[] = {0xffc00001, 0, 0x7f800000, 0x80000000, 0x7f800001, 0, 0x80000001, 0xff800000};
    const uint32_t expected[] = {0xff800000, 0x80000001, 0,          0x80000000,
                                 0,          0x7f800000, 0xffc00001, 0x7f800001};
    evcl_array x = {0};
    evcl_upload(q, &x, EVCL_FLOAT32, EVCL_SHAPE(8), bits, sizeof bits, NULL);
    evcl_sort(q, &x, x, NULL, NULL);
    void *actual = fetch(HERE, x);
    assert_memory_equal(actual, expected, sizeof expected);
    free(actual);
}

/* A view of shape (rows, length) somewhere in a vector of 4 * rows * length elements. */
static evcl_array random_view(evcl_array memory, int64_t rows, int64_t length)
{
    int64_t gap = one_in(3) ? 2 : 1, size = rows * length;
    int64_t start = (const int64_t[]){0, 0, 1, 2 * size}[random_between(0, 3)];
    evcl_array view = evcl_slice(memory, 0, start, start + gap * size, gap);
    view = one_in(2) ? evcl_reshape(view, EVCL_SHAPE(rows, length))
                     : evcl_matrix_transpose(evcl_reshape(view, EVCL_SHAPE(length, rows)));
    return one_in(4) ? evcl_flip(view, EVCL_AXES(1)) : view;
}

TEST(any_views_may_overlap_along_either_axis)
{
    for (int round = 0; round < test_rounds(60); round++) {
        begin_round("views", round);
        sample made = make_sample(3, (const int64_t[]){17, 300, 9000, 66000}[round % 15 ? round % 3 : 3]);
        evcl_array memory = ramp(I32, EVCL_SHAPE(4 * made.rows * made.length), 0, 0);
        evcl_array x = random_view(memory, made.rows, made.length),
                   out = random_view(memory, made.rows, made.length);
        upload_into(&x, &made);
        if (one_in(2))
            evcl_sort(q, &out, x, SORT(.descending = made.descending), NULL);
        else
            evcl_sort(q, EVCL_OUT(evcl_matrix_transpose(out)), evcl_matrix_transpose(x),
                      SORT(.axes = EVCL_AXES(0), .descending = made.descending), NULL);
        assert_keys(out, &made);
        free_sample(&made);
    }
}

TEST(outputs_may_take_the_place_of_either_input)
{
    begin_round("swapped", 0);
    sample made = make_sample(1, 70001);
    const evcl_sort_params *params = SORT(.descending = made.descending);
    evcl_array a = upload(&made), b = ramp(I32, EVCL_SHAPE(1, made.length), 0, 1);
    evcl_sort_by_key(q, &b, &a, a, b, params, NULL);
    assert_keys(b, &made);
    assert_positions(a, &made);

    evcl_array order = ramp(EVCL_INT64, EVCL_SHAPE(1, made.length), 0, 0);
    evcl_array inside = evcl_slice(evcl_reinterpret(order, I32), 1, 0, made.length, 1);
    upload_into(&inside, &made);
    evcl_argsort(q, &order, inside, params, NULL);
    assert_positions(order, &made);
    free_sample(&made);
}

TEST(top_k_is_the_start_of_a_sort)
{
    const int64_t cases[][3] = {{4, 30, 30},  {4, 30, 0},     {3, 256, 2},
                                {2, 5003, 7}, {2, 4999, 900}, {2, 100003, 100}};
    for (int round = 0; round < test_rounds(4 * (int)COUNT(cases)); round++) {
        begin_round("top", round);
        const int64_t *size = cases[(size_t)round % COUNT(cases)];
        sample made = make_sample(size[0], size[1]);
        const evcl_top_k_params *params = EVCL_PARAMS(top_k, .smallest = !made.descending);
        evcl_array x = upload(&made), values = {0}, indices = {0}, front = evcl_slice(x, 1, 0, size[2], 1);
        evcl_top_k(q, &values, &indices, x, size[2], params, NULL);
        evcl_top_k(q, &front, NULL, x, size[2], params, NULL);
        check_rows(HERE, values, &made, size[2], false);
        check_rows(HERE, indices, &made, size[2], true);
        check_rows(HERE, front, &made, size[2], false);
        assert_finishes(q); /* with k of 0, nothing above waits for the upload */
        free_sample(&made);
    }
}

TEST(empty_arrays_follow_their_wait_lists)
{
    evcl_array none = ramp(I32, EVCL_SHAPE(3, 0), 0, 0), out[5] = {{0}};
    evcl_event gate = evcl_gate_create(ctx);
    const evcl_event events[] = {evcl_sort(q, &out[0], none, NULL, EVCL_AFTER(gate)),
                                 evcl_argsort(q, &out[1], none, SORT(.axes = EVCL_AXES(0)), EVCL_AFTER(gate)),
                                 evcl_sort_by_key(q, &out[2], &out[3], none, none, NULL, EVCL_AFTER(gate)),
                                 evcl_top_k(q, NULL, &out[4], none, 0, NULL, EVCL_AFTER(gate))};
    for (size_t i = 0; i < COUNT(events); i++)
        assert_held(events[i]);
    assert_ok(evcl_gate_open(gate));
    assert_finishes(q);
    for (size_t i = 0; i < COUNT(out); i++)
        assert_shape(out[i], 3, 0);
}

TEST(bad_input_is_refused_and_changes_nothing)
{
    evcl_array x = INTS(2, 1, 3), out = INTS(7, 7, 7), fresh = {0};
    assert_refused(evcl_sort(q, &out, evcl_int(1), NULL, NULL), EVCL_ERROR_SHAPE, "x has no axis");
    assert_refused(evcl_sort(q, &out, x, SORT(.axes = EVCL_AXES(1)), NULL), EVCL_ERROR_SHAPE, "axis 1");
    assert_refused(evcl_sort(q, &out, x, SORT(.axes = EVCL_AXES(0, 1)), NULL), EVCL_ERROR_SHAPE, "one axis");
    assert_refused(evcl_sort(q, &out, x, SORT(.reserved = {0, 1}), NULL), EVCL_ERROR_ARGUMENT, "reserved");
    assert_refused(evcl_sort(q, &out, FLOATS(1, 2, 3), NULL, NULL), EVCL_ERROR_DTYPE, "same_kind");
    assert_refused(evcl_argsort(q, &out, INTS(1, 2), NULL, NULL), EVCL_ERROR_SHAPE, "out has shape (3,)");
    assert_refused(evcl_argsort(q, NULL, x, NULL, NULL), EVCL_ERROR_ARGUMENT, "out is NULL");
    assert_refused(evcl_sort_by_key(q, &out, &fresh, x, INTS(1, 2), NULL, NULL), EVCL_ERROR_SHAPE,
                   "does not broadcast");
    assert_refused(evcl_sort_by_key(q, &fresh, NULL, x, x, NULL, NULL), EVCL_ERROR_ARGUMENT,
                   "sorted_values is NULL");
    assert_refused(evcl_sort_by_key(q, &out, &out, x, x, NULL, NULL), EVCL_ERROR_ARGUMENT,
                   "overlap each other");
    assert_refused(evcl_sort_by_key(q, &fresh, &fresh, x, x, NULL, NULL), EVCL_ERROR_ARGUMENT,
                   "the same evcl_array");
    assert_refused(evcl_top_k(q, &out, NULL, x, 4, NULL, NULL), EVCL_ERROR_ARGUMENT, "k is 4");
    assert_refused(evcl_top_k(q, &out, NULL, x, -1, NULL, NULL), EVCL_ERROR_ARGUMENT, "k is -1");
    assert_refused(evcl_top_k(q, NULL, NULL, x, 1, NULL, NULL), EVCL_ERROR_ARGUMENT, "both NULL");
    assert_values(out, 7, 7, 7);
    assert_int_equal(fresh.dtype, 0);
}

TEST(a_refused_call_poisons_its_second_output_for_other_queues)
{
    evcl_array x = INTS(2, 1), keys = {0}, values = INTS(0, 0);
    evcl_sort_by_key(new_queue(NULL), &keys, &values, x, INTS(1, 2, 3), NULL, NULL);
    assert_refused(evcl_sort(q, &keys, values, NULL, NULL), EVCL_ERROR_SHAPE, "was not written");
}

TEST(every_pass_waits_for_the_gate_with_only_listed_edges)
{
    begin_round("gated", 0);
    sample made = make_sample(1, 70001);
    use_queue(CHECKED);
    evcl_array x = ramp(I32, EVCL_SHAPE(1, made.length), 0, 0), sorted = {0};
    evcl_event gate = evcl_gate_create(ctx);
    evcl_event filled =
        evcl_upload(q, &x, I32, evcl_shape_of(x), made.keys, evcl_nbytes(x), EVCL_AFTER(gate));
    evcl_event done = evcl_sort(q, &sorted, x, SORT(.descending = made.descending), EVCL_AFTER(filled));
    assert_held(done);
    assert_ok(evcl_gate_open(gate));
    assert_ok(evcl_wait(done));
    assert_keys(sorted, &made);
    free_sample(&made);
}

TEST(a_replay_sorts_other_arrays_at_other_offsets)
{
    const evcl_shape shape = EVCL_SHAPE(1, 70001);
    evcl_array x = ramp(I32, shape, 0, 0), sorted = {0};
    begin_recording();
    evcl_sort(q, &sorted, x, SORT(.descending = true), NULL);
    evcl_recording *recording = end_recording();
    for (int first = 1; first < 3; first++) {
        evcl_array other = evcl_slice(ramp(I32, EVCL_SHAPE(1, 70001 + first), 0, 1), 1, first, EVCL_NONE, 1);
        evcl_replay(q, recording, SWAPS({x, other}), NULL);
        assert_ramp(sorted, 70000 + first, -1);
    }
}

/* Each with new outputs, for keys and values of 4 bytes. */
static void sort_keys(evcl_array x, const evcl_sort_params *params)
{
    evcl_sort(q, &(evcl_array){0}, x, params, NULL);
}

static void sort_positions(evcl_array x, const evcl_sort_params *params)
{
    evcl_argsort(q, &(evcl_array){0}, x, params, NULL);
}

static void sort_pairs(evcl_array x, const evcl_sort_params *params)
{
    evcl_sort_by_key(q, &(evcl_array){0}, &(evcl_array){0}, x, x, params, NULL);
}

TEST(a_sort_needs_one_more_copy_and_a_tenth)
{
    const struct {
        void (*sort)(evcl_array, const evcl_sort_params *);
        double output_bytes, record_bytes;
    } sorts[] = {{sort_keys, 4, 4}, {sort_positions, 8, 12}, {sort_pairs, 8, 8}};
    for (int round = 0; round < 2 * (int)COUNT(sorts); round++) {
        note_case("round %d", round);
        evcl_array x = ramp(I32, round % 2 ? EVCL_SHAPE(MIB / 8, 2) : EVCL_SHAPE(MIB / 4), 0, -1);
        assert_ok(evcl_pool_trim(ctx));
        uint64_t before = pool_stats().used_bytes;
        sorts[round / 2].sort(x, SORT(.axes = EVCL_AXES(0)));
        assert_finishes(q);
        double taken =
            (double)(pool_stats().used_bytes + pool_stats().cached_bytes - before) / (double)evcl_size(x);
        require(taken <= sorts[round / 2].output_bytes + 1.1 * sorts[round / 2].record_bytes);
    }
}

static void sort_in_small_groups(void)
{
    const int64_t sizes[][2] = {{5, 1}, {7, 9}, {3, 70}, {2, 1000}, {1, 70001}};
    open_device(NULL);
    for (int round = 0; round < (int)COUNT(sizes); round++) {
        begin_round("small groups", round);
        sample made = make_sample(sizes[round][0], sizes[round][1]);
        evcl_array x = upload(&made);
        evcl_sort(q, &x, x, SORT(.descending = made.descending), NULL);
        assert_keys(x, &made);
        free_sample(&made);
    }
    close_device(NULL);
}

TEST(work_groups_may_be_small)
{
    if (evcl_context_schedule(ctx) != EVCL_SCHEDULE_GPU)
        skip(); /* the other schedule's work-groups always have one work-item */
    assert_child_succeeds("sort_in_small_groups", "POCL_MAX_WORK_GROUP_SIZE=1");
    assert_child_succeeds("sort_in_small_groups", "POCL_MAX_WORK_GROUP_SIZE=12");
}

int main(int argc, char **argv)
{
    const role roles[] = {ROLE(sort_in_small_groups)};
    const struct CMUnitTest tests[] = {
        DEVICE_TEST(rows_of_every_length_are_sorted_stably),
        DEVICE_TEST(a_million_short_rows_are_sorted),
        DEVICE_TEST(nan_comes_last_and_signs_count),
        DEVICE_TEST(zeros_and_nans_keep_their_order_and_their_bits),
        DEVICE_TEST(any_views_may_overlap_along_either_axis),
        DEVICE_TEST(outputs_may_take_the_place_of_either_input),
        DEVICE_TEST(top_k_is_the_start_of_a_sort),
        DEVICE_TEST(empty_arrays_follow_their_wait_lists),
        DEVICE_TEST(bad_input_is_refused_and_changes_nothing),
        DEVICE_TEST(a_refused_call_poisons_its_second_output_for_other_queues),
        DEVICE_TEST(every_pass_waits_for_the_gate_with_only_listed_edges),
        DEVICE_TEST(a_replay_sorts_other_arrays_at_other_offsets),
        DEVICE_TEST(a_sort_needs_one_more_copy_and_a_tenth),
        DEVICE_TEST(work_groups_may_be_small),
    };
    return play_role(argc, argv, roles, COUNT(roles)) ? 0 : cmocka_run_group_tests(tests, NULL, NULL);
}
