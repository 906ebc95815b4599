#include "multi/mpi/engine.h"

#include <stdatomic.h>
#include <stdlib.h>

enum {
    /* Neither MPI nor OpenCL can be waited for together with the other, so the thread polls. It stays awake
     * for about one short exchange, and then sleeps for a share of the time that nothing has happened. */
    AWAKE_NS = 100 * 1000,
    PAUSE_SHARE = 8,
    LONGEST_PAUSE_NS = 1000 * 1000,

    /* The shortest sleep outlasts a step of a small call, and the rank that waits for the sleeper then falls
     * asleep too. So it stays awake for all the steps that the others may take. */
    AWAKE_FOR_A_SMALL_CALL_NS = 1000 * 1000,

    POLLS_AT_ONCE = 16 /* of the oldest calls that wait, and as many of the others in turn */
};

static void conclude(evi_mpi_engine *engine, evi_mpi_call *call)
{
    if (!engine->in_use_by_mpi) {
        evi_mpi_operand_close(&call->x);
        evi_mpi_operand_close(&call->out);
    }
    if (call->error.status == EVCL_OK)
        evcl_gate_open(call->work.gate);
    else
        evcl_gate_fail(call->work.gate, call->error.status, call->error.message);
    free(call);
}

static bool has_ended(evi_mpi_call *call, evcl_event event)
{
    if (!evcl_done(event))
        return false;
    evi_mpi_check_status(&call->error, evcl_event_status(event));
    return true;
}

/* Takes the snapshot, if one is needed, before the vote: the other half of the call may start right after. */
static bool is_ready(evi_mpi_engine *engine, evi_mpi_call *call)
{
    const evi_mpi_site *site = &engine->site;
    if (!has_ended(call, call->work.ready))
        return false;
    if (call->error.status != EVCL_OK)
        evcl_take_error(engine->snapshots);
    if (call->prepared || call->error.status != EVCL_OK)
        return true;
    call->prepared = true;
    if (!evi_mpi_operand_open(&call->x, site->work, site->in_place, &call->error) ||
        !evi_mpi_operand_open(&call->out, site->work, site->in_place, &call->error) || !call->needs_snapshot)
        return true;
    call->work.ready = evi_mpi_operand_snapshot(&call->x, engine->snapshots, site->in_place);
    evcl_status status = evcl_take_error(engine->snapshots);
    if (status != EVCL_OK)
        evi_error_set(&call->error, status, "%s", evcl_message(engine->snapshots));
    return false;
}

/* Polls some calls from `link` on, and returns where it has stopped. */
static evi_link *poll_calls(evi_mpi_engine *engine, evi_link *link, bool *advanced)
{
    for (int polls = 0; link && polls < POLLS_AT_ONCE; polls++) {
        evi_mpi_call *call = EVI_OWNER(link, evi_mpi_call, link);
        link = link->next;
        if (!is_ready(engine, call))
            continue;
        if (engine->next_to_poll == &call->link)
            engine->next_to_poll = link;
        evi_list_remove(&engine->waiting, &call->link);
        evi_mpi_rounds_vote(&engine->rounds, call);
        *advanced = true;
    }
    return link;
}

static bool has_calls(const evi_mpi_engine *engine)
{
    return engine->waiting.count || engine->rounds.voted.count;
}

static void fail_all_calls(evi_mpi_engine *engine)
{
    evi_mpi_rounds *rounds = &engine->rounds;
    if (!engine->abandoned)
        engine->in_use_by_mpi = !evi_mpi_rounds_abandon(rounds);
    engine->abandoned = true;
    evi_list *lists[] = {&rounds->voted, &engine->waiting};
    for (size_t i = 0; i < EVI_COUNT(lists); i++)
        EVI_LIST_EACH (call, lists[i], evi_mpi_call, link) {
            evi_list_remove(lists[i], &call->link);
            evi_error_set(&call->error, rounds->broken.status, "%s", rounds->broken.message);
            conclude(engine, call);
        }
}

/* True if anything has happened. */
static bool advance(evi_mpi_engine *engine, evi_list *fresh, bool closing)
{
    evi_mpi_rounds *rounds = &engine->rounds;
    bool advanced = fresh->count;
    EVI_LIST_EACH (call, fresh, evi_mpi_call, link) {
        evi_list_append(&engine->waiting, &call->link);
        if (rounds->broken.status == EVCL_OK)
            evi_mpi_rounds_enter(rounds, call);
    }
    if (rounds->broken.status == EVCL_OK) {
        if (closing && !engine->said_leaving)
            evi_mpi_rounds_announce(rounds, EVI_MPI_LEAVING);
        if (closing && !engine->said_gone && (engine->said_gone = !has_calls(engine)))
            evi_mpi_rounds_announce(rounds, EVI_MPI_GONE);
        engine->said_leaving = closing;
        evi_link *beyond = poll_calls(engine, engine->waiting.first, &advanced);
        engine->next_to_poll =
            poll_calls(engine, engine->next_to_poll ? engine->next_to_poll : beyond, &advanced);
        advanced |= evi_mpi_rounds_advance(rounds);
    }
    EVI_LIST_EACH (call, &rounds->ended, evi_mpi_call, link) {
        evi_list_remove(&rounds->ended, &call->link);
        conclude(engine, call);
    }
    if (rounds->broken.status != EVCL_OK)
        fail_all_calls(engine);
    return advanced;
}

static int64_t time_awake(const evi_mpi_engine *engine)
{
    const evi_mpi_call *latest = EVI_OWNER(engine->rounds.voted.last, evi_mpi_call, link);
    return latest && (latest->parts[0].small || latest->parts[1].small) ? AWAKE_FOR_A_SMALL_CALL_NS
                                                                        : AWAKE_NS;
}

static void *run(void *argument)
{
    evi_mpi_engine *engine = argument;
    evi_mpi_rounds *rounds = &engine->rounds;
    int64_t last_news = 0;
    evi_mutex_lock(&engine->lock);
    while (!engine->unused) {
        bool closing = engine->closing, news = engine->inbox.count || engine->lost_a_call;
        bool busy = !engine->abandoned && (has_calls(engine) || rounds->mail.outgoing.count ||
                                           (closing && rounds->ranks_gone < engine->site.size));
        if (!news && !busy) {
            if (closing)
                break;
            evi_condition_wait(&engine->wake, &engine->lock);
            continue;
        }
        evi_list fresh = engine->inbox;
        engine->inbox = (evi_list){0};
        if (engine->lost_a_call)
            evi_error_set_host_memory(&rounds->broken);
        engine->lost_a_call = false;
        evi_mutex_unlock(&engine->lock);

        bool advanced = advance(engine, &fresh, closing);
        int64_t time = evi_os_now();
        if (advanced)
            last_news = time;
        bool awake = time - last_news < time_awake(engine);
        if (awake && !advanced)
            evi_thread_yield();

        evi_mutex_lock(&engine->lock);
        if (!awake && !engine->inbox.count)
            evi_condition_wait_for(&engine->wake, &engine->lock,
                                   EVI_MIN((time - last_news) / PAUSE_SHARE, LONGEST_PAUSE_NS));
    }
    evi_mutex_unlock(&engine->lock);
    return NULL;
}

static bool start(evi_mpi_engine *engine, evi_error *error)
{
    engine->running = evi_thread_start(&engine->thread, run, engine);
    return engine->running ||
           evi_fail(error, EVCL_ERROR_OUT_OF_MEMORY, "the communicator's thread cannot be started");
}

evi_mpi_engine *evi_mpi_engine_create(const evi_mpi_site *site, evi_error *error)
{
    evi_mpi_engine *engine = calloc(1, sizeof *engine);
    if (!engine) {
        evcl_context_destroy(site->work);
        evi_error_set_host_memory(error);
        return NULL;
    }
    engine->site = *site;
    evi_mutex_init(&engine->lock);
    evi_condition_init(&engine->wake);
    const evcl_queue_params *explicit = EVCL_PARAMS(queue, .dependencies = EVCL_DEPENDENCIES_EXPLICIT);
    if (evi_mpi_rounds_create(&engine->rounds, &engine->site, error) &&
        evi_mpi_check_status(error, evcl_queue_create(&engine->snapshots, site->work, explicit)) &&
        start(engine, error))
        return engine;
    evi_mpi_engine_destroy(engine);
    return NULL;
}

void evi_mpi_engine_submit(evi_mpi_engine *engine, evi_mpi_call *call)
{
    evi_mutex_lock(&engine->lock);
    if (call)
        evi_list_append(&engine->inbox, &call->link);
    engine->lost_a_call |= !call;
    evi_condition_signal(&engine->wake);
    evi_mutex_unlock(&engine->lock);
}

void evi_mpi_engine_close(evi_mpi_engine *engine, bool unused)
{
    evi_mutex_lock(&engine->lock);
    engine->closing = true;
    engine->unused = unused;
    evi_condition_signal(&engine->wake);
    evi_mutex_unlock(&engine->lock);
}

bool evi_mpi_engine_destroy(evi_mpi_engine *engine)
{
    if (engine->running)
        evi_thread_join(&engine->thread);
    if (engine->in_use_by_mpi) { /* which has failed, and may write there until the process ends */
        static _Atomic(evi_mpi_engine *) kept;
        engine->kept_before = atomic_exchange(&kept, engine);
        return false;
    }
    bool drained = !engine->abandoned;
    evi_mpi_rounds_release(&engine->rounds);
    evcl_context_destroy(engine->site.work);
    evi_condition_destroy(&engine->wake);
    evi_mutex_destroy(&engine->lock);
    free(engine);
    return drained;
}
