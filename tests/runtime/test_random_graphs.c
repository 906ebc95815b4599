/* Random graphs over shared views, from several threads and queues and behind gates, give the values of
 * serial execution. With SABOTAGE, the program instead shows that this comparison notices a missing kind of
 * edge. */
#include "support/device.h"
#include "support/sabotage.h"

#include <pthread.h>

#define U32 EVCL_UINT32

enum {
    STEPS = 240,
    THREADS = 3,
    QUEUES = 3, /* of each thread */
    GATES = 8,
    ARRAYS = 4, /* alive at a time */
    HOST_BUFFERS = 2,
    BUFFERS = ARRAYS + HOST_BUFFERS + STEPS,
    LENGTH = 64,
    NO_GATE = -1
};

typedef enum action {
    FILL,
    COPY,
    ADD,
    SCALE,
    SUM,
    UPLOAD,
    DOWNLOAD,
    OBSERVE,
    REALLOCATE,
    OPEN_GATE
} action;

/* Elements of a buffer on the device or the host. An unused one has a count of 0. */
typedef struct span {
    int buffer;
    int64_t first, count, stride;
} span;

typedef struct step {
    span out, in[2];
    evcl_event event;
    action action;
    uint32_t scalar;
    int thread, queue, gate;
    bool needs[STEPS]; /* earlier steps that conflict with it, directly or not */
    bool lists[STEPS]; /* the fewest of those that imply the others */
    bool enqueued;
} step;

typedef struct buffer {
    bool on_host, freed;
    evcl_array array;
    uint32_t host[LENGTH], expected[LENGTH];
} buffer;

static step steps[STEPS];
static buffer buffers[BUFFERS];
static int buffer_count, live_arrays[ARRAYS];
static evcl_event gates[GATES];
static evcl_queue *queues[THREADS][QUEUES];
static bool listing_edges;
static pthread_mutex_t progress_lock = PTHREAD_MUTEX_INITIALIZER;
static pthread_cond_t progress = PTHREAD_COND_INITIALIZER;

static int random_below(int limit)
{
    return (int)random_between(0, limit - 1);
}

static int new_buffer(bool on_host)
{
    buffers[buffer_count] = (buffer){.on_host = on_host};
    return buffer_count++;
}

static span random_span(int in_buffer, int64_t count, int64_t stride)
{
    int64_t extent = count * llabs(stride), low = 4 * random_between(0, (LENGTH - extent) / 4);
    return (span){in_buffer, stride > 0 ? low : low + extent - 1, count, stride};
}

static span device_span(int64_t count, int64_t stride)
{
    return random_span(live_arrays[random_below(ARRAYS)], count, stride);
}

static span host_span(int64_t count)
{
    return random_span(ARRAYS + random_below(HOST_BUFFERS), count, 1);
}

static void choose_operands(step *next)
{
    static const int64_t strides[] = {1, 2, -1};
    int64_t count = 4 * random_between(1, 6);
    int *slot = &live_arrays[random_below(ARRAYS)];
    if (next->action == OPEN_GATE)
        return;
    next->in[0] = device_span(count, next->action == COPY ? strides[random_below(3)] : 1);
    next->out = device_span(count, 1);
    switch (next->action) {
    case FILL:
        next->in[0].count = 0;
        next->out = device_span(count, strides[random_below(2)]);
        break;
    case ADD:
        next->in[1] = device_span(count, 1);
        break;
    case SUM:
        next->out.count = 1;
        break;
    case UPLOAD:
        next->in[0] = host_span(count);
        break;
    case DOWNLOAD:
        next->out = host_span(count);
        break;
    case OBSERVE: /* keeps values that later steps would overwrite */
        next->out = (span){new_buffer(true), 0, count, 1};
        break;
    case REALLOCATE:
        next->in[0] = (span){*slot, 0, LENGTH, 1};
        *slot = new_buffer(false);
        next->out = (span){*slot, 0, LENGTH, 1};
        break;
    default:
        break;
    }
}

static uint32_t *expected_at(span elements, int64_t index)
{
    return &buffers[elements.buffer].expected[elements.first + index * elements.stride];
}

static void run_on_host(const step *s)
{
    uint32_t results[LENGTH] = {0};
    for (int64_t i = 0; i < s->in[0].count; i++) {
        uint32_t x = *expected_at(s->in[0], i);
        if (s->action == SUM)
            results[0] += x;
        else if (s->action == ADD)
            results[i] = x + *expected_at(s->in[1], i);
        else
            results[i] = s->action == SCALE ? x * s->scalar : x;
    }
    for (int64_t i = 0; i < s->out.count; i++)
        *expected_at(s->out, i) = s->action == FILL ? s->scalar : results[i];
}

static int64_t lowest(span a)
{
    return a.stride > 0 ? a.first : a.first + (a.count - 1) * a.stride;
}

static int64_t highest(span a)
{
    return lowest(a) + (a.count - 1) * llabs(a.stride);
}

static bool meet(span a, span b)
{
    return a.count && b.count && a.buffer == b.buffer && lowest(a) <= highest(b) && lowest(b) <= highest(a);
}

static bool touches(const step *s, span elements)
{
    return meet(s->out, elements) || meet(s->in[0], elements) || meet(s->in[1], elements);
}

static void find_edges(int index)
{
    step *s = &steps[index];
    for (int earlier = index; earlier-- > 0;) {
        if (s->needs[earlier] || !(touches(s, steps[earlier].out) || touches(&steps[earlier], s->out)))
            continue;
        s->needs[earlier] = s->lists[earlier] = true;
        for (int i = 0; i < earlier; i++)
            s->needs[i] |= steps[earlier].needs[i];
    }
}

static void create_buffers(void)
{
    buffer_count = 0;
    for (int i = 0; i < ARRAYS + HOST_BUFFERS; i++) {
        buffer *b = &buffers[new_buffer(i >= ARRAYS)];
        for (int k = 0; k < LENGTH; k++)
            b->expected[k] = b->host[k] = (uint32_t)(1000 * i + k);
        if (!b->on_host) {
            b->array = ramp(U32, EVCL_SHAPE(LENGTH), 1000 * i, 1);
            live_arrays[i] = i;
        }
    }
}

static void plan_graph(int threads, bool opening_meanwhile)
{
    static const action mix[] = {FILL,   COPY,     COPY,    ADD,     ADD,     ADD,        SCALE,    SUM,
                                 UPLOAD, DOWNLOAD, OBSERVE, OBSERVE, OBSERVE, REALLOCATE, OPEN_GATE};
    create_buffers();
    for (int i = 0; i < STEPS; i++) {
        step *s = &steps[i];
        *s = (step){.action = mix[random_below((int)COUNT(mix) - !opening_meanwhile)]};
        s->scalar = (uint32_t)(2 * i + 3);
        s->thread = random_below(threads);
        s->queue = random_below(QUEUES);
        s->gate = s->action == OPEN_GATE ? random_below(GATES / 2)
                  : one_in(12)           ? random_below(GATES)
                                         : NO_GATE;
        choose_operands(s);
        find_edges(i);
        run_on_host(s);
    }
}

static evcl_array view_of(span a)
{
    int64_t stop = a.first + a.count * a.stride;
    return evcl_slice(buffers[a.buffer].array, 0, a.first, stop < 0 ? EVCL_NONE : stop, a.stride);
}

static uint32_t *host_of(span a)
{
    return &buffers[a.buffer].host[a.first];
}

static evcl_event reallocate(evcl_queue *queue, const step *s, const evcl_wait_list *after)
{
    buffer *old = &buffers[s->in[0].buffer];
    evcl_event event = evcl_copy(queue, &buffers[s->out.buffer].array, old->array, after);
    evcl_free(&old->array);
    old->freed = true;
    return event;
}

static evcl_event call(evcl_queue *queue, const step *s, const evcl_wait_list *after)
{
    size_t bytes = (size_t)s->out.count * sizeof(uint32_t);
    switch (s->action) {
    case FILL:
        return evcl_fill(queue, EVCL_OUT(view_of(s->out)), evcl_uint(s->scalar), after);
    case COPY:
        return evcl_copy(queue, EVCL_OUT(view_of(s->out)), view_of(s->in[0]), after);
    case ADD:
        return evcl_add(queue, EVCL_OUT(view_of(s->out)), view_of(s->in[0]), view_of(s->in[1]), after);
    case SCALE:
        return evcl_multiply(queue, EVCL_OUT(view_of(s->out)), view_of(s->in[0]), evcl_uint(s->scalar),
                             after);
    case SUM:
        return evcl_sum(queue, EVCL_OUT(evcl_index(view_of(s->out), 0, 0)), view_of(s->in[0]),
                        EVCL_PARAMS(sum, .dtype = U32), after);
    case UPLOAD:
        return evcl_upload(queue, EVCL_OUT(view_of(s->out)), U32, EVCL_SHAPE(s->out.count), host_of(s->in[0]),
                           bytes, after);
    case DOWNLOAD:
    case OBSERVE:
        return evcl_download(queue, host_of(s->out), bytes, view_of(s->in[0]), after);
    case REALLOCATE:
        return reallocate(queue, s, after);
    default:
        evcl_gate_open(gates[s->gate]);
        return gates[s->gate];
    }
}

/* Calls that conflict are made in program order, and a free after the last use. All others race. */
static void await_turn(int index)
{
    const step *s = &steps[index];
    pthread_mutex_lock(&progress_lock);
    for (int i = 0; i < index; i++)
        while (!steps[i].enqueued &&
               (s->lists[i] || (s->action == REALLOCATE && touches(&steps[i], s->in[0]))))
            pthread_cond_wait(&progress, &progress_lock);
    pthread_mutex_unlock(&progress_lock);
}

static void enqueue(int index)
{
    step *s = &steps[index];
    evcl_event listed[STEPS];
    size_t count = 0;
    for (int i = 0; i < index && listing_edges; i++)
        if (s->lists[i])
            listed[count++] = steps[i].event;
    if (s->gate != NO_GATE)
        listed[count++] = gates[s->gate];
    s->event = call(queues[s->thread][s->queue], s, &(evcl_wait_list){count, listed});
    if (index % 7 == 0)
        evcl_done(s->event); /* which retires work under the other threads' feet */
}

static void *enqueue_own_steps(void *thread)
{
    for (int i = 0; i < STEPS; i++) {
        if (steps[i].thread != *(const int *)thread)
            continue;
        await_turn(i);
        enqueue(i);
        pthread_mutex_lock(&progress_lock);
        steps[i].enqueued = true;
        pthread_cond_broadcast(&progress);
        pthread_mutex_unlock(&progress_lock);
    }
    return NULL;
}

static void create_queues(evcl_dependencies mode)
{
    listing_edges = mode != EVCL_DEPENDENCIES_INFERRED;
    for (int t = 0; t < THREADS; t++) {
        queues[t][0] = new_queue(EVCL_PARAMS(queue, .dependencies = mode));
        queues[t][1] = new_queue(EVCL_PARAMS(queue, .dependencies = mode, .lanes = 3 + t, .backlog = 16));
        queues[t][2] = new_queue(EVCL_PARAMS(queue, .dependencies = mode, .in_order = t == 0));
    }
}

static void run_graph(void (*before_opening)(evcl_context *))
{
    int numbers[THREADS], order[GATES];
    pthread_t threads[THREADS];
    for (int i = 0; i < GATES; i++)
        gates[i] = evcl_gate_create(ctx);
    for (int t = 0; t < THREADS; t++) {
        numbers[t] = t;
        require(pthread_create(&threads[t], NULL, enqueue_own_steps, &numbers[t]) == 0);
    }
    for (int t = 0; t < THREADS; t++)
        pthread_join(threads[t], NULL);
    random_permutation(order, GATES);
    for (int i = 0; i < GATES; i++) {
        before_opening(ctx);
        assert_ok(evcl_gate_open(gates[order[i]]));
    }
    for (int i = 0; i < THREADS * QUEUES; i++)
        assert_finishes(queues[i / QUEUES][i % QUEUES]);
}

/* It frees the arrays too. */
static int count_wrong_values(void)
{
    int wrong = 0;
    for (buffer *b = buffers; b < buffers + buffer_count; b++) {
        if (b->freed)
            continue;
        if (!b->on_host)
            assert_ok(evcl_wait(evcl_download(q, b->host, sizeof b->host, b->array, NULL)));
        for (int i = 0; i < LENGTH; i++)
            wrong += b->host[i] != b->expected[i];
        evcl_free(&b->array);
    }
    return wrong;
}

#ifdef SABOTAGE

/* Each gate stays closed until all else has run, so a writer that does not wait for a gated reader overtakes
 * it, unless it happens to be behind it on an in-order lane. */
TEST(the_same_graphs_go_wrong_without_write_after_read_edges)
{
    enum {
        ROUNDS = 10
    };
    int noticed = 0;
    create_queues(EVCL_DEPENDENCIES_INFERRED);
    for (int round = 0; round < ROUNDS; round++)
        for (int dropping = 0; dropping <= 1; dropping++) {
            begin_round("sabotage", round);
            plan_graph(1, false);
            dropping_write_after_read = dropping;
            run_graph(wait_for_ungated_work);
            bool wrong = count_wrong_values() > 0;
            require(dropping || !wrong);
            noticed += wrong;
        }
    assert_in_range(noticed, ROUNDS / 2, ROUNDS);
}

static const struct CMUnitTest tests[] = {
    DEVICE_TEST(the_same_graphs_go_wrong_without_write_after_read_edges)};

#else

/* Gives work that wrongly passes a gate the time to do so. */
static void let_the_device_run(evcl_context *context)
{
    evcl_event closed = evcl_gate_create(context);
    assert_held(closed);
    evcl_gate_open(closed);
}

static void compare_with_serial_execution(const char *name, evcl_dependencies mode)
{
    create_queues(mode);
    for (int round = 0; round < test_rounds(20); round++) {
        begin_round(name, round);
        plan_graph(THREADS, round % 2);
        run_graph(let_the_device_run);
        require(count_wrong_values() == 0);
        require(pool_stats().used_bytes == 0);
    }
}

TEST(inferred_edges)
{
    compare_with_serial_execution("inferred", EVCL_DEPENDENCIES_INFERRED);
}

TEST(explicit_edges)
{
    compare_with_serial_execution("explicit", EVCL_DEPENDENCIES_EXPLICIT);
}

TEST(checked_edges)
{
    compare_with_serial_execution("checked", EVCL_DEPENDENCIES_CHECKED);
}

static const struct CMUnitTest tests[] = {DEVICE_TEST(inferred_edges), DEVICE_TEST(explicit_edges),
                                          DEVICE_TEST(checked_edges)};

#endif

int main(void)
{
    return cmocka_run_group_tests(tests, NULL, NULL);
}
