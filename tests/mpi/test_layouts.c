/* Every operation puts every element in its place: for any length, view and overlap. Element i of rank r is
 * value(r, i), and the host works out from the strides alone where results must and must not appear. */
#include "ranks.h"

enum {
    UNTOUCHED = -7
};

static int32_t value(int from, int64_t position)
{
    return (int32_t)(position * 31 + (from + 1) * (position % 97 + 1));
}

static int32_t sum(int64_t position)
{
    int32_t total = 0;
    for (int from = 0; from < ranks; from++)
        total += value(from, position);
    return total;
}

/* A view of a vector, with what the vector should hold. */
typedef struct tracked {
    evcl_array vector, view;
    int32_t *expected;
} tracked;

static int32_t *element(const tracked *array, int64_t position)
{
    int64_t coordinates[EVCL_MAX_DIMS], offset = array->view.offset;
    const evcl_shape shape = evcl_shape_of(array->view);
    unravel(&shape, position, coordinates);
    for (int axis = 0; axis < shape.ndim; axis++)
        offset += coordinates[axis] * array->view.strides[axis];
    return &array->expected[offset];
}

/* It holds this rank's values if `filled`. A `strided` one has its axes in any order and direction, with
 * gaps. */
static tracked make(evcl_shape shape, bool strided, bool filled)
{
    int order[EVCL_MAX_DIMS];
    int64_t strides[EVCL_MAX_DIMS], offset = 0, length = 1;
    random_permutation(order, shape.ndim);
    for (int i = shape.ndim; i-- > 0;) {
        int axis = strided ? order[i] : i;
        int64_t rows = shape.dims[axis] ? shape.dims[axis] : 1;
        bool backwards = strided && one_in(3);
        length += strided && one_in(2);
        strides[axis] = backwards ? -length : length;
        offset += backwards ? (rows - 1) * length : 0;
        length *= rows;
    }
    tracked array = {.expected = allocate((size_t)length * sizeof(int32_t))};
    for (int64_t i = 0; i < length; i++)
        array.expected[i] = UNTOUCHED;
    evcl_empty(q, &array.vector, EVCL_INT32, EVCL_SHAPE(length), NULL);
    array.view = evcl_as_strided(evcl_index(array.vector, 0, offset), shape, strides);
    for (int64_t i = 0; filled && i < shape_size(&shape); i++)
        *element(&array, i) = value(rank, i);
    evcl_upload_now(q, &array.vector, EVCL_INT32, EVCL_SHAPE(length), array.expected,
                    evcl_nbytes(array.vector), NULL);
    return array;
}

static void check_and_free(tracked *array)
{
    int32_t *found = fetch(HERE, array->vector);
    for (int64_t i = 0; i < evcl_size(array->vector); i++)
        if (found[i] != array->expected[i])
            fail_at(HERE, "rank %d has %d instead of %d at offset %lld", rank, found[i], array->expected[i],
                    (long long)i);
    free(found);
    free(array->expected);
    evcl_free(&array->vector);
}

static int64_t shard_start(int64_t rows, int member)
{
    int64_t start = 0;
    for (int64_t row = 0; row < rows; row++)
        start += row % ranks < member;
    return start;
}

typedef enum operation {
    ALL_REDUCE,
    REDUCE_SCATTER,
    ALL_GATHER,
    BROADCAST,
    SEND_AND_RECEIVE,
    OPERATIONS
} operation;

/* `shape` is that of the whole array. For an all-gather, rank r brings the rows up to ends[r]. */
typedef struct job {
    operation kind;
    evcl_shape shape;
    uint64_t segment_bytes;
    int root;
    int64_t ends[16];
    bool strided_x, strided_out;
} job;

static void run(const job *task)
{
    evcl_shape x_shape = task->shape, out_shape = task->shape;
    int64_t rows = x_shape.ndim ? x_shape.dims[0] : 1, row = rows ? shape_size(&x_shape) / rows : 0;
    int64_t first = shard_start(rows, rank);
    if (task->kind == REDUCE_SCATTER)
        out_shape.dims[0] = shard_start(rows, rank + 1) - first;
    if (task->kind == ALL_GATHER)
        x_shape.dims[0] = task->ends[rank] - (rank ? task->ends[rank - 1] : 0);
    tracked x = make(x_shape, task->strided_x, true), out = make(out_shape, task->strided_out, false);
    const evcl_all_reduce_params *reducing = EVCL_PARAMS(all_reduce, .segment_bytes = task->segment_bytes);
    const evcl_all_gather_params *spreading = EVCL_PARAMS(all_gather, .segment_bytes = task->segment_bytes);
    if (task->kind == ALL_REDUCE)
        evcl_mpi_all_reduce(q, comm, &out.view, x.view, reducing, NULL);
    else if (task->kind == REDUCE_SCATTER)
        evcl_mpi_reduce_scatter(q, comm, &out.view, x.view, reducing, NULL);
    else if (task->kind == ALL_GATHER)
        evcl_mpi_all_gather(q, comm, &out.view, x.view, spreading, NULL);
    else if (task->kind == BROADCAST)
        evcl_mpi_broadcast_from(q, comm, &out.view, x.view, task->root, spreading, NULL);
    else {
        evcl_mpi_send(q, comm, x.view, next, NULL);
        evcl_mpi_receive(q, comm, &out.view, EVCL_DTYPE_DEFAULT, out_shape, previous, NULL);
    }
    int from = task->kind == ALL_GATHER ? 0 : task->kind == BROADCAST ? task->root : previous;
    for (int64_t i = 0, start = 0; i < shape_size(&out_shape); i++) {
        while (task->kind == ALL_GATHER && i >= task->ends[from] * row)
            start = task->ends[from++] * row;
        *element(&out, i) = task->kind == ALL_REDUCE       ? sum(i)
                            : task->kind == REDUCE_SCATTER ? sum(first * row + i)
                                                           : value(from, i - start);
    }
    check_and_free(&out);
    check_and_free(&x);
    assert_finishes(q);
}

static void run_all(job task)
{
    require(ranks <= (int)COUNT(task.ends));
    for (task.kind = 0; task.kind < OPERATIONS; task.kind++)
        if (task.shape.ndim || (task.kind != REDUCE_SCATTER && task.kind != ALL_GATHER))
            run(&task);
}

static job evenly(evcl_shape shape)
{
    job task = {.shape = shape, .root = ranks - 1};
    for (int member = 0; member < ranks && member < (int)COUNT(task.ends); member++)
        task.ends[member] = shard_start(shape.dims[0], member + 1);
    return task;
}

TEST(any_length)
{
    const int64_t segment = SEGMENT_BYTES / sizeof(int32_t);
    const int64_t lengths[] = {0,    1,       ranks - 1,   ranks + 1,       1024,
                               1025, segment, segment + 1, 9 * segment + 77};
    for (size_t i = 0; i < COUNT(lengths); i++) {
        note_case("length %lld", (long long)lengths[i]);
        run_all(evenly(EVCL_SHAPE(lengths[i])));
    }
    run_all(evenly(EVCL_SHAPE_0D));
    run_all(evenly(EVCL_SHAPE(5, 0)));
}

/* The ranks agree on the shape, the segments and the root, and on nothing else. */
static void run_views(bool small)
{
    for (int round = 0; round < (ranks > 4 ? 1 : test_rounds(1)); round++) {
        begin_round("any_view", round);
        job task = {.shape.ndim = round ? (int)random_between(1, 4) : 2,
                    .root = (int)random_between(0, ranks - 1)};
        task.segment_bytes = small ? 0 : round ? (uint64_t)random_between(1, 2000) : 1000;
        for (int axis = 0; axis < task.shape.ndim; axis++)
            task.shape.dims[axis] = round ? random_between(1, small ? 5 : 11) : small ? 19 : 37;
        for (int member = 0; member < ranks && member < (int)COUNT(task.ends); member++)
            task.ends[member] = member == ranks - 1
                                    ? task.shape.dims[0]
                                    : random_between(member ? task.ends[member - 1] : 0, task.shape.dims[0]);
        begin_round("any_view's layouts", round * ranks + rank);
        task.strided_x = round ? !one_in(3) : rank == 0;
        task.strided_out = round ? !one_in(3) : rank == 0;
        run_all(task);
    }
}

TEST(any_view)
{
    run_views(false);
    run_views(true);
}

TEST(all_sixteen_axes)
{
    if (test_rounds(1) == 1 || ranks > 4)
        skip(); /* it compiles a dozen kernels of its own */
    job task = evenly(EVCL_SHAPE(5, 2, 2, 2, 2, 2, 2, 2, 2, 2, 2, 2, 2, 2, 2, 2));
    begin_round("all_sixteen_axes", 0);
    task.strided_x = task.strided_out = rank == 0;
    run_all(task);
}

TEST(new_outputs_have_the_shape_of_the_result)
{
    evcl_array x = ramp(EVCL_INT32, EVCL_SHAPE(ranks, 3), rank, 1),
               number = ramp(EVCL_INT32, EVCL_SHAPE_0D, rank, 0);
    evcl_array total = {0}, shard = {0}, again = {0}, numbers = {0}, copy = {0}, received = {0};
    evcl_mpi_all_reduce(q, comm, &total, x, NULL, NULL);
    evcl_mpi_reduce_scatter(q, comm, &shard, x, NULL, NULL);
    evcl_mpi_all_gather(q, comm, &again, shard, NULL, NULL);
    evcl_mpi_all_gather(q, comm, &numbers, number, NULL, NULL);
    evcl_mpi_broadcast_from(q, comm, &copy, x, 0, NULL, NULL);
    evcl_mpi_send_receive(q, comm, &received, x, next, previous, NULL);
    assert_finishes(q);
    assert_shape(total, ranks, 3);
    assert_shape(shard, 1, 3);
    assert_shape(again, ranks, 3);
    assert_shape(numbers, ranks);
    assert_summed(total);
    assert_summed(again);
    assert_ramp(numbers, 0, 1);
    assert_ramp(copy, 0, 1);
    assert_ramp(received, previous, 1);
}

TEST(a_buffer_of_the_application)
{
    evcl_array x = wrapped_ramp(SEGMENT_BYTES + 5);
    evcl_mpi_all_reduce(q, comm, &x, x, NULL, NULL);
    assert_summed(x);
}

static evcl_pool_stats work_pool(void)
{
    evcl_pool_stats stats = {.size = sizeof stats};
    assert_ok(evcl_pool_describe(evcl_mpi_work_context(comm), &stats));
    return stats;
}

static evcl_counters work_counters(void)
{
    evcl_counters work = {.size = sizeof work};
    assert_ok(evcl_context_counters(evcl_mpi_work_context(comm), &work));
    return work;
}

static bool works_in_place(void)
{
    const char *staging = getenv("EVCL_STAGING");
    return device_info().type == EVCL_DEVICE_CPU && !(staging && strcmp(staging, "0") != 0);
}

TEST(small_arrays_take_the_fewest_commands)
{
    evcl_array x = OWN_RAMP(SMALL_LENGTH), joined = {0}, copy = {0};
    const evcl_counters before = work_counters();
    evcl_mpi_all_reduce(q, comm, &x, x, NULL, NULL);
    evcl_mpi_all_gather(q, comm, &joined, x, NULL, NULL);
    evcl_mpi_broadcast_from(q, comm, &copy, x, 0, NULL, NULL);
    evcl_mpi_send_receive(q, comm, &copy, copy, next, previous, NULL);
    assert_summed(copy);
    assert_finishes(q);
    const evcl_counters after = work_counters();
    bool staged = !works_in_place();
    /* With more than 8 ranks, rank 0 first copies its x to the terms of the others. */
    assert_int_equal(after.launches - before.launches, rank ? 0 : ranks > 8 ? 2 : 1);
    assert_int_equal(after.uploads - before.uploads, staged ? 3 + (ranks > 1) : 0);
    assert_int_equal(after.downloads - before.downloads, staged ? 2 + (ranks > 1) + (rank == 0) : 0);
}

TEST(in_place_needs_no_more_scratch_however_long_the_array)
{
    const int64_t length = 40 * (int64_t)SEGMENT_BYTES + 3;
    uint64_t before = work_pool().peak_bytes;
    evcl_array x = OWN_RAMP(length), y = OWN_RAMP(length), z = OWN_RAMP(length),
               own = evcl_shard(y, rank, ranks);
    evcl_mpi_all_reduce(q, comm, &x, x, NULL, NULL);
    evcl_mpi_reduce_scatter(q, comm, &own, y, NULL, NULL);
    evcl_mpi_all_gather(q, comm, &y, own, NULL, NULL);
    evcl_mpi_broadcast_from(q, comm, &z, z, ranks - 1, NULL, NULL);
    assert_finishes(q);
    assert_summed(x);
    assert_summed(y);
    assert_ramp(z, ranks - 1, 1);
    require(work_pool().peak_bytes <= before + SEGMENT_BYTES);

    const evcl_counters work = work_counters();
    require(work.launches > 0);
    require((work.uploads + work.downloads == 0) == (works_in_place() || ranks == 1));
}

static void run_overlapping(int64_t length, int64_t shift)
{
    for (operation kind = 0; kind < OPERATIONS; kind++) {
        note_case("operation %d", (int)kind);
        evcl_array both = OWN_RAMP(length * ranks + shift), x = part(both, 0, length);
        evcl_array out = part(both, shift, shift + length);
        if (kind == ALL_REDUCE) {
            evcl_mpi_all_reduce(q, comm, &out, x, NULL, NULL);
            assert_summed(out);
        } else if (kind == REDUCE_SCATTER) {
            evcl_mpi_reduce_scatter(q, comm, &out, part(both, 0, length * ranks), NULL, NULL);
            assert_ramp(out, ranks * (ranks - 1) / 2.0 + (double)(ranks * length * rank), ranks);
        } else if (kind == ALL_GATHER) {
            out = part(both, shift, shift + length * ranks);
            evcl_mpi_all_gather(q, comm, &out, x, NULL, NULL);
            for (int from = 0; from < ranks; from++)
                assert_ramp(evcl_shard(out, from, ranks), from, 1);
        } else if (kind == BROADCAST) {
            evcl_mpi_broadcast_from(q, comm, &out, x, 0, NULL, NULL);
            assert_ramp(out, 0, 1);
        } else {
            evcl_mpi_send_receive(q, comm, &out, x, next, previous, NULL);
            assert_ramp(out, previous, 1);
        }
    }
}

TEST(other_overlap_acts_as_if_x_was_read_first)
{
    run_overlapping(3 * (int64_t)SEGMENT_BYTES, SEGMENT_BYTES);
    run_overlapping(SMALL_LENGTH, SMALL_LENGTH / 4);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        MPI_TEST(any_length),
        MPI_TEST(any_view),
        MPI_TEST(all_sixteen_axes),
        MPI_TEST(new_outputs_have_the_shape_of_the_result),
        MPI_TEST(a_buffer_of_the_application),
        MPI_TEST(small_arrays_take_the_fewest_commands),
        MPI_TEST(in_place_needs_no_more_scratch_however_long_the_array),
        MPI_TEST(other_overlap_acts_as_if_x_was_read_first),
    };
    start_mpi();
    int failures = cmocka_run_group_tests(tests, NULL, NULL);
    MPI_Finalize();
    return failures;
}
