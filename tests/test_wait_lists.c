/* Each family of operation starts after its wait list, and its event covers all its work. The queue adds no
 * edges of its own here, and the input changes behind the gate, so an early start gives a wrong value. */
#include "support/device.h"
#include "support/system.h"

#include <pthread.h>

#define F32 EVCL_FLOAT32

enum {
    LENGTH = 1 << 18 /* enough for reductions of several kernels */
};

static float twos[LENGTH], received[LENGTH];
static path file;

/* The input is all ones before the gate opens, and all twos after. `last` is the result's last element. */
#define FAMILIES(X)                                                                                          \
    X(empty, ANYTHING, evcl_empty(q, out, F32, EVCL_SHAPE(3), after))                                        \
    X(zeros, 0, evcl_zeros(q, out, F32, EVCL_SHAPE(LENGTH), after))                                          \
    X(ones_like, 1, evcl_ones_like(q, out, F32, x, after))                                                   \
    X(full, 2, evcl_full(q, out, F32, EVCL_SHAPE(LENGTH), evcl_index(x, 0, 0), after))                       \
    X(arange, 99, evcl_arange(q, out, F32, evcl_int(0), evcl_int(100), evcl_int(1), after))                  \
    X(linspace, 8, evcl_linspace(q, out, F32, evcl_int(0), evcl_int(8), 5, true, after))                     \
    X(eye, 1, evcl_eye(q, out, F32, 64, 64, 0, after))                                                       \
    X(fill, 7, evcl_fill(q, alias(out, x), evcl_int(7), after))                                              \
    X(copy, 2, evcl_copy(q, out, x, after))                                                                  \
    X(copy_onto_itself, 2, evcl_copy(q, alias(out, x), x, after))                                            \
    X(astype, 2, evcl_astype(q, out, x, EVCL_INT32, after))                                                  \
    X(upload, 2, evcl_upload(q, out, F32, EVCL_SHAPE(LENGTH), twos, sizeof twos, after))                     \
    X(upload_now, 7,                                                                                         \
      evcl_upload_now(q, alias(out, x), F32, EVCL_SHAPE(LENGTH), sevens(), sizeof twos, after))              \
    X(strided_upload, 7,                                                                                     \
      evcl_upload(q, alias(out, evcl_flip(x, EVCL_AXES(0))), F32, EVCL_SHAPE(LENGTH), sevens(), sizeof twos, \
                  after))                                                                                    \
    X(load, 5, evcl_load(q, out, file.text, after))                                                          \
    X(unary, -2, evcl_negative(q, out, x, after))                                                            \
    X(binary, 4, evcl_add(q, out, x, x, after))                                                              \
    X(overlapping, 4, evcl_add(q, alias(out, part(x, 4, LENGTH)), part(x, 0, -4), part(x, 0, -4), after))    \
    X(where, 2, evcl_where(q, out, x, x, evcl_int(0), after))                                                \
    X(clip, 2, evcl_clip(q, out, x, evcl_int(0), evcl_int(5), after))                                        \
    X(sum, 2 * LENGTH, evcl_sum(q, out, x, NULL, after))                                                     \
    X(max, 2, evcl_max(q, out, x, NULL, after))                                                              \
    X(argmax, 0, evcl_argmax(q, out, x, NULL, after))                                                        \
    X(mean, 2, evcl_mean(q, out, x, NULL, after))                                                            \
    X(var, 0, evcl_var(q, out, x, NULL, after))                                                              \
    X(dot, 4 * LENGTH, evcl_dot(q, out, x, x, NULL, after))                                                  \
    X(vecdot, 4 * LENGTH, evcl_vecdot(q, out, x, x, NULL, after))                                            \
    X(vector_norm, 1024, evcl_vector_norm(q, out, x, NULL, after))                                           \
    X(join, ANYTHING, evcl_join(q, after))                                                                   \
    X(empty_zeros, ANYTHING, evcl_zeros(q, out, F32, EVCL_SHAPE(0), after))                                  \
    X(empty_arange, ANYTHING, evcl_arange(q, out, F32, evcl_int(3), evcl_int(3), evcl_int(1), after))        \
    X(empty_binary, ANYTHING, evcl_multiply(q, out, part(x, 2, 2), evcl_int(2), after))                      \
    X(empty_sum, 0, evcl_sum(q, out, part(x, 2, 2), NULL, after))                                            \
    X(empty_upload, ANYTHING, evcl_upload(q, out, F32, EVCL_SHAPE(0), NULL, 0, after))                       \
    X(empty_download, ANYTHING, evcl_download(q, NULL, 0, part(x, 2, 2), after))
#define ANYTHING NAN

static evcl_array *alias(evcl_array *out, evcl_array view)
{
    *out = view;
    return out;
}

static const float *sevens(void)
{
    static float values[LENGTH];
    for (size_t i = 0; i < LENGTH; i++)
        values[i] = 7;
    return values;
}

#define DEFINE(name, last, call)                                                              \
    static evcl_event call_##name(evcl_array *out, evcl_array x, const evcl_wait_list *after) \
    {                                                                                         \
        (void)out, (void)x;                                                                   \
        return call;                                                                          \
    }
FAMILIES(DEFINE)

static const struct {
    const char *name;
    double last;
    evcl_event (*call)(evcl_array *out, evcl_array x, const evcl_wait_list *after);
} families[] = {
#define ROW(name, last, call) {#name, last, call_##name},
    FAMILIES(ROW)};

static evcl_event change_behind(evcl_event gate, evcl_array *x)
{
    use_queue(EVCL_PARAMS(queue, .dependencies = EVCL_DEPENDENCIES_EXPLICIT));
    for (size_t i = 0; i < LENGTH; i++)
        twos[i] = 2;
    *x = ramp(F32, EVCL_SHAPE(LENGTH), 1, 0);
    /* On a queue of its own, so that no shared lane stands in for the edge. */
    evcl_queue *other = new_queue(NULL);
    evcl_event changed = evcl_upload(other, x, F32, EVCL_SHAPE(LENGTH), twos, sizeof twos, EVCL_AFTER(gate));
    evcl_queue_destroy(other);
    return changed;
}

TEST(operations)
{
    file = path_of("%s/x.npy", scratch_folder().text);
    assert_ok(evcl_save(q, file.text, FLOATS(4, 5), NULL));
    for (size_t i = 0; i < COUNT(families); i++) {
        note_case("%s", families[i].name);
        evcl_array x, out = {0};
        evcl_event gate = evcl_gate_create(ctx), changed = change_behind(gate, &x);
        uint64_t waits = counters().host_waits;
        evcl_event event = families[i].call(&out, x, EVCL_AFTER(changed));
        require(counters().host_waits == waits);
        assert_held(event);

        static double last[2];
        evcl_queue *reader = new_queue(EVCL_PARAMS(queue, .dependencies = EVCL_DEPENDENCIES_EXPLICIT));
        if (!isnan(families[i].last))
            evcl_download(reader, last, evcl_dtype_size(out.dtype),
                          evcl_index(evcl_reshape(out, EVCL_SHAPE(-1)), 0, -1), EVCL_AFTER(event));
        evcl_gate_open(gate);
        assert_finishes(reader);
        assert_ok(evcl_wait(event));
        require(counters().in_flight == 0);
        require(isnan(families[i].last) || load_element(last, out.dtype, 0) == families[i].last);
        evcl_queue_destroy(reader);
        evcl_free(&out);
        evcl_free(&x);
    }
}

TEST(downloads)
{
    for (int step = 1; step >= -1; step -= 2) {
        evcl_array x;
        evcl_event gate = evcl_gate_create(ctx), changed = change_behind(gate, &x);
        memset(received, 0, sizeof received);
        evcl_event event = evcl_download(q, received, sizeof received,
                                         evcl_slice(x, 0, EVCL_NONE, EVCL_NONE, step), EVCL_AFTER(changed));
        assert_held(event);
        require(received[0] == 0);
        evcl_gate_open(gate);
        assert_ok(evcl_wait(event));
        assert_memory_equal(received, twos, sizeof twos);
    }
}

typedef struct opener {
    evcl_event gate;
    uint64_t waits;
    pthread_t thread;
} opener;

static void *open_once_the_host_waits(void *argument)
{
    const opener *self = argument;
    evcl_counters now = {.size = sizeof now};
    while (evcl_context_counters(ctx, &now) == EVCL_OK && now.host_waits == self->waits)
        sched_yield();
    evcl_gate_open(self->gate);
    return NULL;
}

TEST(saving_and_formatting)
{
    file = path_of("%s/x.npy", scratch_folder().text);
    for (int saving = 0; saving <= 1; saving++) {
        evcl_array x, loaded = {0};
        opener other = {.gate = evcl_gate_create(ctx)};
        evcl_event changed = change_behind(other.gate, &x);
        other.waits = counters().host_waits;
        require(pthread_create(&other.thread, NULL, open_once_the_host_waits, &other) == 0);
        char *text = NULL;
        evcl_status status = saving ? evcl_save(q, file.text, x, EVCL_AFTER(changed))
                                    : evcl_format(q, &text, part(x, 0, 2), NULL, EVCL_AFTER(changed));
        assert_finishes(q);
        pthread_join(other.thread, NULL);
        assert_ok(status);
        if (saving) {
            assert_ok(evcl_wait(evcl_load(q, &loaded, file.text, NULL)));
            assert_ramp(loaded, 2, 0);
        } else {
            assert_string_equal(text, "[2. 2.]");
        }
        free(text);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        DEVICE_TEST(operations),
        DEVICE_TEST(downloads),
        DEVICE_TEST(saving_and_formatting),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
