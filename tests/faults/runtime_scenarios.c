/* Contexts, queues, events, memory, files and recordings. */
#include "turns.h"

#include <sched.h>
#include <stdatomic.h>
#include <unistd.h>

#define F32 EVCL_FLOAT32

static evcl_event add_one(evcl_queue *queue, evcl_array *sum, evcl_array x, const evcl_wait_list *wait_for)
{
    return evcl_add(queue, sum, x, evcl_float(1), wait_for);
}

static void devices(void)
{
    int count, index;
    evcl_device_info found = {.size = sizeof found}, usual = device_info();
    if (went_well(evcl_device_choose(NULL, &index)) && went_well(evcl_device_describe(index, &found)) &&
        went_well(evcl_device_count(&count)) && finished(q))
        require(index < count && strcmp(found.name, usual.name) == 0 && found.type == usual.type &&
                found.has_float64 == usual.has_float64 && found.memory_bytes > 0);
}

/* It is destroyed with a gate, a mapping, a recording and work outstanding, and with the layer armed. */
static void a_context_from_start_to_end(void)
{
    static const float values[] = {1, 2};
    float result[2] = {0};
    evcl_context *own;
    evcl_queue *queue;
    if (!went_well(evcl_context_create(&own, EVCL_PARAMS(context, .no_disk_cache = true))))
        return;
    if (went_well(evcl_queue_create(&queue, own, NULL))) {
        evcl_array x = {0}, y = {0};
        void *mapped;
        evcl_upload(queue, &x, F32, EVCL_SHAPE(2), values, sizeof values, NULL);
        add_one(queue, &y, x, NULL);
        evcl_download(queue, result, sizeof result, y, NULL);
        evcl_map(queue, &mapped, x, EVCL_MAP_READ, NULL);
        if (finished(queue))
            require(result[0] == 2 && result[1] == 3);
        layer_arm(true);
        evcl_event gate = evcl_gate_create(own);
        if (went_well(evcl_event_status(gate)))
            add_one(queue, &y, y, EVCL_AFTER(gate));
        evcl_record_begin(queue);
    }
    evcl_context_destroy(own);
    take_seen_failure(); /* nobody is left to tell */
}

static void queues_and_gates(void)
{
    evcl_queue *other;
    evcl_event gate = evcl_gate_create(ctx), links[20];
    if (went_well(evcl_event_status(gate)) &&
        went_well(evcl_queue_create(&other, ctx, EVCL_PARAMS(queue, .lanes = 2)))) {
        links[0] = add_one(q, &out[0], in.x, EVCL_AFTER(gate));
        for (size_t i = 1; i < COUNT(links); i++) /* more than a call has room for without the heap */
            links[i] = gate;
        if (judge(HERE, evcl_take_error(q), q)) {
            add_one(other, &out[1], out[0], &(evcl_wait_list){COUNT(links), links});
            evcl_join(other, EVCL_AFTER(add_one(other, &out[2], in.x, NULL), gate));
        }
        went_well(evcl_gate_open(gate));
        finished(other);
        evcl_queue_destroy(other);
    }
    evcl_gate_open(gate);
    if (finished(q)) {
        assert_ramp(out[1], 3, 1);
        assert_ramp(out[2], 2, 1);
    }
}

static void an_existing_output_keeps_its_values_or_gets_all_new_ones(void)
{
    layer_arm(false);
    out[0] = ramp(F32, EVCL_SHAPE(6), 1, 1);
    layer_arm(true);
    evcl_event event = evcl_add(q, EVCL_OUT(part(out[0], 1, 6)), part(out[0], 0, 5), evcl_float(2), NULL);
    bool accepted = evcl_event_status(event) == EVCL_OK || take_seen_failure(); /* it may have run already */
    finished(q);
    if (accepted)
        assert_values(out[0], 1, 3, 4, 5, 6, 7);
    else
        assert_ramp(out[0], 1, 1);
}

static void transfers(void)
{
    static const float values[] = {1, 2, 3, 4, 5, 6};
    float transposed[6] = {0};
    evcl_upload_now(q, &out[0], F32, EVCL_SHAPE(6), values, sizeof values, NULL);
    evcl_upload_cached(q, &out[1], F32, EVCL_SHAPE(6), values, sizeof values, NULL);
    evcl_upload_cached(q, &out[2], F32, EVCL_SHAPE(6), values, sizeof values, NULL);
    evcl_download(q, transposed, sizeof transposed, evcl_matrix_transpose(in.matrix), NULL);
    /* With EVCL_STAGING this is staged, because the download may not have written its data yet. */
    evcl_upload(q, &out[3], F32, EVCL_SHAPE(6), transposed, sizeof transposed, NULL);
    if (!finished(q))
        return;
    for (int i = 0; i < 3; i++)
        assert_ramp(out[i], 1, 1);
    assert_values(out[3], 1, 4, 2, 5, 3, 6);
}

static void large_transfers(void)
{
    static uint8_t sent[16 * MIB], received[sizeof sent];
    static uint8_t stamp;
    stamp++;
    for (size_t at = 0; at < sizeof sent; at += MIB / 2)
        sent[at] = (uint8_t)(stamp + at / MIB);
    evcl_upload(q, &out[0], EVCL_UINT8, EVCL_SHAPE(sizeof sent), sent, sizeof sent, NULL);
    evcl_download(q, received, sizeof received, out[0], NULL);
    if (finished(q))
        require(memcmp(sent, received, sizeof sent) == 0);
}

static void maps_and_host_memory(void)
{
    void *host, *mapped;
    if (!went_well(evcl_host_alloc(&host, ctx, evcl_nbytes(in.x))))
        return;
    evcl_mirror(q, &out[0], F32, EVCL_SHAPE(6), host, NULL);
    add_one(q, &out[0], in.x, NULL);
    if (evcl_map(q, &mapped, out[0], EVCL_MAP_READ_WRITE, NULL) == EVCL_OK) {
        ((float *)mapped)[0] += 10;
        evcl_unmap(q, mapped, NULL);
    }
    evcl_download(q, host, evcl_nbytes(in.x), out[0], NULL);
    if (finished(q))
        require(((float *)host)[0] == 12 && ((float *)host)[5] == 7);
    else if (mapped) /* it may have stayed */
        evcl_unmap(q, mapped, NULL), evcl_take_error(q);
    assert_ok(evcl_host_free(ctx, host));
}

/* A failed write is a full disk. */
static void saving_over_a_file(void)
{
    path file = path_of("%s/saved.npy", folder.text);
    layer_arm(false);
    assert_ok(evcl_save(q, file.text, in.order, NULL));
    layer_arm(true);
    bool saved = evcl_save(q, file.text, in.x, NULL) == EVCL_OK;
    require(finished(q) == saved && list_folder(folder.text).count == 1);
    evcl_load(q, &out[0], file.text, NULL);
    if (saved)
        assert_ramp(out[0], 1, 1);
    else
        assert_values(out[0], 2, 0, 1);
}

static void loading_and_formatting(void)
{
    path file = path_of("%s/saved.npy", folder.text);
    char *text = NULL;
    layer_arm(false);
    if (!file_exists(file.text))
        assert_ok(evcl_save(q, file.text, in.matrix, NULL));
    layer_arm(true);
    evcl_load(q, &out[0], file.text, NULL);
    evcl_format(q, &text, out[0], EVCL_PARAMS(format, .threshold = 4, .edge_items = 1, .repr = true), NULL);
    if (finished(q))
        assert_string_equal(text,
                            "array([[1., ..., 3.],\n       [4., ..., 6.]], shape=(2, 3), dtype=float32)");
    free(text);
}

static void loading_from_the_disk_cache(void)
{
    add_one(q, &out[0], in.x, NULL);
    if (finished(q))
        assert_ramp(out[0], 2, 1);
}

static void writing_to_the_disk_cache(void)
{
    layer_arm(false);
    listing files = list_folder(folder.text);
    for (size_t i = 0; i < files.count; i++) /* no temporary file is left */
        require(strstr(files.names[i], ".kernel") &&
                unlink(path_of("%s/%s", folder.text, files.names[i]).text) == 0);
    layer_arm(true);
    loading_from_the_disk_cache();
}

static void replays(void)
{
    evcl_recording *recording;
    evcl_array step = evcl_variable(1, evcl_float(1));
    evcl_record_begin(q);
    evcl_add(q, &out[0], in.x, step, NULL);
    add_one(q, &out[1], out[0], NULL);
    add_one(q, &out[2], in.x, NULL);
    if (evcl_record_end(q, &recording) == EVCL_OK) {
        add_one(q, &out[3], in.x, NULL);
        const evcl_swap swaps[] = {{step, evcl_float(10)}, {in.x, out[3]}};
        evcl_replay(q, recording, NULL, NULL);
        evcl_replay(q, recording, EVCL_PARAMS(replay, .swap_count = COUNT(swaps), .swaps = swaps), NULL);
    }
    evcl_recording_destroy(recording);
    if (finished(q)) {
        assert_ramp(out[1], 13, 1);
        assert_ramp(out[2], 3, 1);
    }
}

static void trace_into(const char *name, const char *last_words)
{
    path file = path_of("%s/%s", folder.text, name);
    if (!went_well(evcl_trace_begin(ctx, file.text)))
        return;
    add_one(q, &out[0], in.x, NULL);
    evcl_multiply(q, &out[1], out[0], out[0], NULL);
    went_well(evcl_trace_end(ctx));
    if (!finished(q))
        return;
    size_t bytes;
    char *text = read_file(file.text, &bytes);
    require((strstr(text, "add") && strstr(text, "multiply") && strstr(text, last_words)) ||
            (layer_has_struck() && strstr(text, "cut short")));
    free(text);
}

static void a_timeline(void)
{
    trace_into("trace.json", "\"dur\"");
}

static void a_graph(void)
{
    trace_into("trace.dot", "->");
}

static void timing(void)
{
    evcl_queue *timed;
    double whole = -1, own = -1;
    if (!went_well(evcl_queue_create(&timed, ctx, EVCL_PARAMS(queue, .timing = true))))
        return;
    evcl_event start = evcl_mark(timed, NULL), sum = add_one(timed, &out[0], in.x, EVCL_AFTER(start));
    evcl_event end = evcl_mark(timed, NULL);
    if (finished(timed) && went_well(evcl_elapsed(start, end, &whole)) &&
        went_well(evcl_device_time(sum, &own)))
        require(own >= 0 && own <= whole);
    evcl_queue_destroy(timed);
}

static void note_outcome(evcl_status status, void *outcome)
{
    *(atomic_int *)outcome = (int)status;
}

static void callbacks(void)
{
    atomic_int outcome = -1;
    evcl_event sum = add_one(q, &out[0], in.x, NULL);
    bool called =
        judge(HERE, evcl_take_error(q), q) && went_well(evcl_on_complete(sum, note_outcome, &outcome));
    while (called && outcome < 0)
        sched_yield();
    finished(q);
    require(!called || outcome == (int)evcl_event_status(sum));
}

/* An access that could not be ended stays open, since the foreign work may not even have begun. */
static void foreign_access(void)
{
    static const float seven = 7;
    evcl_foreign foreign;
    add_one(q, &out[0], in.x, NULL);
    if (evcl_foreign_begin(q, &foreign, EVCL_PARAMS(foreign, .write_count = 1, .writes = &out[0]), NULL) ==
        EVCL_OK) {
        layer_arm(false);
        require(clEnqueueFillBuffer(foreign.queue, evcl_array_cl(out[0]), &seven, sizeof seven, 0,
                                    evcl_nbytes(out[0]), 0, NULL, NULL) == CL_SUCCESS);
        layer_arm(true);
        evcl_foreign_end(q, &foreign, NULL);
    }
    add_one(q, &out[1], out[0], NULL);
    bool right = finished(q);
    if (foreign.queue) {
        assert_refused(add_one(q, &out[1], out[0], NULL), EVCL_ERROR_DEPENDENCY, "foreign");
        evcl_foreign_end(q, &foreign, NULL);
        require(!right && !foreign.queue);
        assert_ramp(out[0], 7, 0);
    }
    if (right)
        assert_ramp(out[1], 8, 0);
}

static void use_wrapped_objects(evcl_context *wrapped, cl_command_queue cl_queue)
{
    evcl_queue *queue;
    evcl_array x = {0}, y = {0};
    cl_event exported;
    evcl_event sum = add_one(q, &out[0], in.x, NULL);
    if (!judge(HERE, evcl_take_error(q), q) || !went_well(evcl_queue_wrap(&queue, wrapped, cl_queue, NULL)) ||
        !went_well(evcl_array_wrap(&x, wrapped, evcl_array_cl(out[0]), F32, EVCL_SHAPE(6))) ||
        !went_well(evcl_event_export(&exported, ctx, sum)))
        return;
    evcl_event imported = evcl_event_import(wrapped, exported);
    clReleaseEvent(exported);
    if (!went_well(evcl_event_status(imported)))
        return;
    float result[6] = {0};
    add_one(queue, &y, x, EVCL_AFTER(imported, sum));
    evcl_download(queue, result, sizeof result, y, NULL);
    if (finished(queue))
        require(result[0] == 3 && result[5] == 8);
}

static void wrapping_and_events_of_other_contexts(void)
{
    evcl_context *wrapped;
    layer_arm(false);
    cl_command_queue queue = clCreateCommandQueue(evcl_context_cl(ctx), evcl_context_cl_device(ctx), 0, NULL);
    layer_arm(true);
    if (went_well(evcl_context_wrap(&wrapped, evcl_context_cl(ctx), NULL,
                                    EVCL_PARAMS(context, .no_disk_cache = true))))
        use_wrapped_objects(wrapped, queue);
    evcl_context_destroy(wrapped);
    clReleaseCommandQueue(queue);
    finished(q);
}

static void a_scope_and_a_read(void)
{
    double total;
    bool begun = went_well(evcl_scope_begin(q));
    evcl_sum(q, &out[0], in.x, NULL, NULL);
    evcl_read_double(q, &total, out[0], NULL);
    if (begun)
        assert_ok(evcl_scope_end(q, NULL));
    if (finished(q))
        require(total == 21);
}

/* Its launches share events. Another queue, and then the host, needs one before its run is full. */
static void a_long_chain_on_a_lane(void)
{
    evcl_queue *chain;
    if (!went_well(evcl_queue_create(&chain, ctx, EVCL_PARAMS(queue, .lanes = 2)))) {
        finished(q);
        return;
    }
    add_one(chain, &out[0], in.x, NULL);
    for (int i = 1; i < 24; i++) {
        add_one(chain, &out[0], out[0], NULL);
        if (i == 11 && judge(HERE, evcl_take_error(chain), chain))
            add_one(q, &out[1], out[0], NULL);
    }
    judge(HERE, evcl_finish(chain), chain);
    evcl_queue_destroy(chain);
    if (finished(q)) {
        assert_ramp(out[0], 25, 1);
        assert_ramp(out[1], 14, 1);
    }
}

const scenario runtime_scenarios[] = {
    {SCENARIO(a_scope_and_a_read)},
    {SCENARIO(devices)},
    {SCENARIO(a_context_from_start_to_end)},
    {SCENARIO(queues_and_gates)},
    {SCENARIO(a_long_chain_on_a_lane)},
    {SCENARIO(an_existing_output_keeps_its_values_or_gets_all_new_ones)},
    {SCENARIO(transfers)},
    {SCENARIO(large_transfers), .is_long = true},
    {SCENARIO(maps_and_host_memory)},
    {SCENARIO(saving_over_a_file)},
    {SCENARIO(loading_and_formatting)},
    {SCENARIO(loading_from_the_disk_cache), .uses_disk_cache = true},
    {SCENARIO(writing_to_the_disk_cache), .uses_disk_cache = true},
    {SCENARIO(replays)},
    {SCENARIO(a_timeline)},
    {SCENARIO(a_graph)},
    {SCENARIO(timing)},
    {SCENARIO(callbacks)},
    {SCENARIO(foreign_access)},
    {SCENARIO(wrapping_and_events_of_other_contexts)},
    {0},
};
