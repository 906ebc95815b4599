/* Lists from snippets. tests/numpy/test_examples.py compares a large run with SciPy's neighbours. */
#include "support/replays.h"

#define INTS(...) VECTOR(EVCL_INT32, __VA_ARGS__)
#define TEXT(own, kinds, ...) \
    EVCL_PARAMS(list_kernel, .arguments = (own), .lists = (kinds), .body = __VA_ARGS__)
#define WITH_ROOM(room) EVCL_PARAMS(list_run_bounded, .capacity = (room))

static evcl_list_kernel *make(const evcl_list_kernel_params *params)
{
    evcl_list_kernel *kernel;
    assert_ok(evcl_list_kernel_create(&kernel, ctx, params));
    return kernel;
}

/* Element i gives x[i] values, from `first` on. The value changes the loop's variable. */
static evcl_list_kernel *make_runs(void)
{
    return make(TEXT("const int *x, int first", "int run",
                     "for (int k = 0; k < x[i];) APPEND_run(first + k++); // end"));
}

TEST(lists_keep_their_order)
{
    const evcl_list_kernel *kernel = make_runs();
    evcl_lists lists = {0}, none = {0}, empty = {0};
    evcl_list_run(q, &lists, kernel, 4, EVCL_ARGS(evcl_flip(INTS(9, 1, 3, 0, 2), EVCL_AXES(0)), evcl_int(5)),
                  NULL);
    assert_values(lists.starts, 0, 2, 2, 5, 6);
    assert_values(lists.values, 5, 6, 5, 6, 7, 5);
    evcl_list_run(q, &empty, kernel, 2, EVCL_ARGS(INTS(0, 0), evcl_int(5)), NULL);
    assert_values(empty.starts, 0, 0, 0);
    assert_shape(empty.values, 0);
    evcl_list_run(q, &none, kernel, 0, EVCL_ARGS(INTS(1), evcl_int(5)), NULL);
    assert_values(none.starts, 0);
    assert_shape(none.values, 0);
}

TEST(several_generic_lists_come_from_one_body)
{
    const evcl_list_kernel *kernel =
        make(TEXT("const T *x, const int *unused, T limit", "T low, bool odd",
                  "if (x[i] == 0) return; if (x[i] < limit) APPEND_low(twice(x[i])); APPEND_odd(i & 1 ? 256 "
                  ": 0); APPEND_odd(n)",
                  .preamble = "T twice(T x) { return x + x; }"));
    evcl_lists lists[2] = {0};
    evcl_list_run(q, lists, kernel, 4, EVCL_ARGS(FLOATS(1.5, 7, 0, 2), INTS(1, 2), FLOATS(2, 2, 2, 3)), NULL);
    assert_values(lists[0].starts, 0, 1, 1, 1, 2);
    assert_values(lists[0].values, 3, 4);
    assert_values(lists[1].starts, 0, 2, 4, 4, 6);
    assert_values(lists[1].values, 0, 1, 1, 1, 1, 1);
}

TEST(a_bounded_run_drops_what_has_no_room)
{
    const evcl_list_kernel *kernel = make_runs();
    const evcl_array x = INTS(2, 3, 1), room = INTS(9, 9, 9, 9, 9);
    evcl_lists roomy = {0}, tight = {.values = part(room, 0, 4)}, in_place = {.values = x};
    evcl_list_run_bounded(q, &roomy, kernel, 3, EVCL_ARGS(x, evcl_int(1)), WITH_ROOM(8), NULL);
    assert_values(roomy.values, 1, 2, 1, 2, 3, 1, 0, 0);
    evcl_list_run_bounded(q, &tight, kernel, 3, EVCL_ARGS(x, evcl_int(1)), NULL, NULL);
    assert_values(tight.starts, 0, 2, 5, 6);
    assert_values(room, 1, 2, 1, 2, 9);
    evcl_list_run_bounded(q, &in_place, kernel, 3, EVCL_ARGS(x, evcl_int(7)), NULL, NULL);
    assert_values(x, 7, 8, 7);
}

TEST(a_replay_finds_other_lengths)
{
    evcl_list_kernel *kernel = make_runs();
    const evcl_array recorded = INTS(1, 1, 1), other = INTS(0, 3, 1);
    evcl_lists lists = {VECTOR(EVCL_INT64, 9, 9, 9, 9), INTS(9, 9, 9, 9, 9)};
    begin_recording();
    evcl_list_run_bounded(q, &lists, kernel, 3, EVCL_ARGS(recorded, evcl_int(1)), NULL, NULL);
    evcl_recording *recording = end_recording();
    evcl_list_kernel_destroy(kernel);
    evcl_replay(q, recording, NULL, NULL);
    assert_values(lists.values, 1, 1, 1, 9, 9);
    evcl_replay(q, recording, SWAPS({recorded, other}), NULL);
    assert_values(lists.starts, 0, 0, 3, 4);
    assert_values(lists.values, 1, 2, 3, 1, 9);
}

TEST(faults_are_named)
{
    evcl_list_kernel *kernel;
    assert_fails(evcl_list_kernel_create(&kernel, ctx, TEXT("int *x", "int a", "")), EVCL_ERROR_SYNTAX,
                 "x must be const");
    assert_fails(evcl_list_kernel_create(&kernel, ctx, TEXT(NULL, "int *a", "")), EVCL_ERROR_SYNTAX,
                 "plain type");
    assert_fails(evcl_list_kernel_create(&kernel, ctx, TEXT(NULL, "a", "")), EVCL_ERROR_SYNTAX,
                 "params.lists");
    assert_fails(evcl_list_kernel_create(&kernel, ctx, TEXT(NULL, NULL, "")), EVCL_ERROR_ARGUMENT,
                 "params.lists is NULL");
    require(!kernel);

    const evcl_array x = INTS(1, 2), one = evcl_int(1);
    evcl_lists lists = {0}, floats = {.values = FLOATS(0, 0, 0)};
    assert_refused(evcl_list_run(q, &lists, make(TEXT(NULL, "int a", "\nAPPEND_a(oops)")), 2, NULL, NULL),
                   EVCL_ERROR_COMPILE, "body:2");
    assert_refused(evcl_list_run(q, &lists, make(TEXT(NULL, "half a", "")), 2, NULL, NULL), EVCL_ERROR_DTYPE,
                   "float16");
    kernel = make_runs();
    assert_refused(evcl_list_run(q, &lists, kernel, 2, EVCL_ARGS(x), NULL), EVCL_ERROR_ARGUMENT,
                   "takes 2 arguments");
    assert_refused(evcl_list_run(q, &lists, kernel, -1, EVCL_ARGS(x, one), NULL), EVCL_ERROR_ARGUMENT,
                   "negative");
    assert_refused(evcl_list_run(q, &lists, kernel, INT64_MAX, EVCL_ARGS(x, one), NULL), EVCL_ERROR_SHAPE,
                   "");
    assert_refused(evcl_list_run(q, &lists, kernel, 3, EVCL_ARGS(x, one), NULL), EVCL_ERROR_BOUNDS,
                   "x has size 2");
    assert_refused(evcl_list_run(q, &lists, kernel, 1, EVCL_ARGS(x, x), NULL), EVCL_ERROR_SHAPE,
                   "the count is 1");
    assert_refused(evcl_list_run(q, NULL, kernel, 2, EVCL_ARGS(x, one), NULL), EVCL_ERROR_ARGUMENT,
                   "lists is NULL");
    assert_refused(evcl_list_run_bounded(q, &lists, kernel, 2, EVCL_ARGS(x, one), NULL, NULL),
                   EVCL_ERROR_ARGUMENT, "capacity");
    assert_refused(evcl_list_run(q, &floats, kernel, 2, EVCL_ARGS(x, one), NULL), EVCL_ERROR_DTYPE,
                   "must be int32");
    require(!lists.starts.dtype && !lists.values.dtype && !floats.starts.dtype);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        DEVICE_TEST(lists_keep_their_order),
        DEVICE_TEST(several_generic_lists_come_from_one_body),
        DEVICE_TEST(a_bounded_run_drops_what_has_no_room),
        DEVICE_TEST(a_replay_finds_other_lengths),
        DEVICE_TEST(faults_are_named),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
