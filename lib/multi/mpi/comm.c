#include "multi/mpi/comm.h"

#include "base/params.h"
#include "multi/mpi/engine.h"
#include "runtime/device/settings.h"

#include <inttypes.h>
#include <stdlib.h>

enum {
    USUAL_SEGMENT_BYTES = 4 << 20,
    USUAL_BYTES_FOR_A_RANK = 16 << 10,
    LARGEST_SEGMENT_BYTES = 1 << 30, /* MPI counts in int */
    LARGEST_ITEM_BYTES = 16,
    PROTOCOL = 2 /* changes with what ranks send each other */
};

typedef struct entry {
    evi_link link;
    uintptr_t id;
    evi_mpi_engine *engine;
} entry;

static evi_mutex table_lock = EVI_MUTEX_INITIALIZER;
static evi_list table;
static uintptr_t last_id;
static bool finalize_is_hooked;

static entry *find(const evcl_mpi_comm *comm)
{
    EVI_LIST_EACH (known, &table, entry, link)
        if (known->id == (uintptr_t)comm)
            return known;
    return NULL;
}

bool evi_mpi_comm_find(const evcl_mpi_comm *comm, evi_mpi_site *site, evi_error *error)
{
    evi_mutex_lock(&table_lock);
    const entry *known = find(comm);
    if (known)
        *site = known->engine->site;
    evi_mutex_unlock(&table_lock);
    return known ||
           (comm ? evi_fail(error, EVCL_ERROR_HANDLE, "the communicator was destroyed, or MPI finalized")
                 : evi_fail(error, EVCL_ERROR_ARGUMENT, "the communicator is NULL"));
}

bool evi_mpi_comm_submit(const evcl_mpi_comm *comm, evi_mpi_call *call)
{
    evi_mutex_lock(&table_lock);
    const entry *known = find(comm);
    if (known)
        evi_mpi_engine_submit(known->engine, call);
    evi_mutex_unlock(&table_lock);
    return known;
}

evcl_context *evcl_mpi_work_context(const evcl_mpi_comm *comm)
{
    evi_mpi_site site;
    return evi_mpi_comm_find(comm, &site, &(evi_error){0}) ? site.work : NULL;
}

/* One with messages left is never freed, since a later communicator could get its id and them. */
static void destroy(entry *closed)
{
    MPI_Comm mpi = closed->engine->site.mpi;
    if (evi_mpi_engine_destroy(closed->engine))
        MPI_Comm_free(&mpi);
    free(closed);
}

void evcl_mpi_comm_destroy(evcl_mpi_comm *comm)
{
    evi_mutex_lock(&table_lock);
    entry *known = find(comm);
    if (known)
        evi_list_remove(&table, &known->link);
    evi_mutex_unlock(&table_lock);
    if (known) {
        evi_mpi_engine_close(known->engine, false);
        destroy(known);
    }
}

/* MPI_Finalize() starts by deleting the attributes of MPI_COMM_SELF. All are closed before any is waited for,
 * since another rank may be destroying them in another order. */
static int destroy_all(MPI_Comm self, int key, void *value, void *extra)
{
    (void)self, (void)key, (void)value, (void)extra;
    evi_mutex_lock(&table_lock);
    const evi_list left = table;
    table = (evi_list){0};
    evi_mutex_unlock(&table_lock);
    EVI_LIST_EACH (known, &left, entry, link)
        evi_mpi_engine_close(known->engine, false);
    EVI_LIST_EACH (known, &left, entry, link)
        destroy(known);
    return MPI_SUCCESS;
}

static bool hook_finalize(evi_error *error)
{
    int key;
    evi_mutex_lock(&table_lock);
    bool hooked = finalize_is_hooked ||
                  (evi_mpi_check(error, "MPI_Comm_create_keyval",
                                 MPI_Comm_create_keyval(MPI_COMM_NULL_COPY_FN, destroy_all, &key, NULL)) &&
                   evi_mpi_check(error, "MPI_Comm_set_attr", MPI_Comm_set_attr(MPI_COMM_SELF, key, NULL)) &&
                   evi_mpi_check(error, "MPI_Comm_free_keyval", MPI_Comm_free_keyval(&key)));
    finalize_is_hooked = hooked;
    evi_mutex_unlock(&table_lock);
    return hooked;
}

static bool check_thread_level(evi_error *error)
{
    int level;
    return evi_mpi_check(error, "MPI_Query_thread", MPI_Query_thread(&level)) &&
           (level == MPI_THREAD_MULTIPLE ||
            evi_fail(error, EVCL_ERROR_UNSUPPORTED,
                     "MPI must be started by MPI_Init_thread with MPI_THREAD_MULTIPLE"));
}

static bool choose_segment(evi_mpi_site *site, uint64_t asked, evi_error *error)
{
    uint64_t ranks = (uint64_t)site->size;
    uint64_t bytes =
        asked ? asked
              : EVI_MIN(EVI_MAX(USUAL_SEGMENT_BYTES, ranks * USUAL_BYTES_FOR_A_RANK), LARGEST_SEGMENT_BYTES);
    site->segment_bytes = EVI_MAX(bytes / LARGEST_ITEM_BYTES, ranks) * LARGEST_ITEM_BYTES;
    return bytes <= LARGEST_SEGMENT_BYTES ||
           evi_fail(error, EVCL_ERROR_ARGUMENT, "params.segment_bytes is %" PRIu64 ", more than 1 GiB",
                    asked);
}

static bool create_work_context(evi_mpi_site *site, const evcl_context_params *params, evi_error *error)
{
    evcl_device_info device = {.size = sizeof device};
    uint64_t staging = 0;
    const evcl_context_params usual = {.size = sizeof usual, .schedule = evcl_context_schedule(site->owner)};
    if (!evi_mpi_check_status(error, evcl_context_device(site->owner, &device)) ||
        !evi_setting_number(&staging, "EVCL_STAGING", error))
        return false;
    site->in_place = device.type == EVCL_DEVICE_CPU && device.shares_host_memory && !staging;
    return evi_mpi_check_status(error, evcl_context_wrap(&site->work, evcl_context_cl(site->owner),
                                                         evcl_context_cl_device(site->owner),
                                                         params ? params : &usual));
}

/* This rank's share of the work, without a word to the others. */
static entry *prepare(evi_mpi_site *site, const evcl_mpi_comm_params *given, evi_error *error)
{
    evcl_mpi_comm_params params;
    if (!check_thread_level(error) || !evi_params_read(&params, sizeof params, given, error) ||
        !choose_segment(site, params.segment_bytes, error) || !hook_finalize(error))
        return NULL;
    entry *made = calloc(1, sizeof *made);
    if (!made)
        evi_error_set_host_memory(error);
    else if (create_work_context(site, params.work_context, error) &&
             (made->engine = evi_mpi_engine_create(site, error)))
        return made;
    free(made);
    return NULL;
}

/* Leaves an error on all ranks or on none. */
static bool agree(const evi_mpi_site *site, evi_error *error)
{
    struct {
        int value, rank; /* as MPI_2INT lays them out */
    } lowest[] = {{error->status == EVCL_OK, site->rank},
                  {PROTOCOL, site->rank},
                  {-PROTOCOL, site->rank},
                  {(int)EVI_MIN(site->segment_bytes, LARGEST_SEGMENT_BYTES), site->rank},
                  {-(int)EVI_MIN(site->segment_bytes, LARGEST_SEGMENT_BYTES), site->rank}};
    if (!evi_mpi_check(
            error, "MPI_Allreduce",
            MPI_Allreduce(MPI_IN_PLACE, lowest, EVI_COUNT(lowest), MPI_2INT, MPI_MINLOC, site->mpi)))
        return false;
    if (!lowest[0].value) {
        evi_error cause = *error;
        return evi_mpi_check(
                   error, "MPI_Bcast",
                   MPI_Bcast(cause.message, sizeof cause.message, MPI_CHAR, lowest[0].rank, site->mpi)) &&
               evi_fail(error, EVCL_ERROR_PEER, "rank %d has refused the call: %s", lowest[0].rank,
                        cause.message);
    }
    if (lowest[1].value != -lowest[2].value)
        return evi_fail(error, EVCL_ERROR_PEER,
                        "ranks %d and %d have versions of libevcl-mpi that cannot work together",
                        lowest[1].rank, lowest[2].rank);
    return lowest[3].value == -lowest[4].value ||
           evi_fail(error, EVCL_ERROR_PEER, "rank %d has segments of %d bytes, but rank %d of %d",
                    lowest[3].rank, lowest[3].value, lowest[4].rank, -lowest[4].value);
}

evcl_status evcl_mpi_comm_create(evcl_mpi_comm **comm, evcl_context *ctx, MPI_Comm mpi,
                                 const evcl_mpi_comm_params *params)
{
    evi_error error = {.operation = __func__};
    evi_mpi_site site = {.owner = ctx};
    if (comm)
        *comm = NULL;
    if (!evi_mpi_check_comm(mpi, &error) ||
        !evi_mpi_check(&error, "MPI_Comm_dup", MPI_Comm_dup(mpi, &site.mpi)))
        return evi_mpi_report(&error);
    MPI_Comm_set_errhandler(site.mpi, MPI_ERRORS_RETURN);
    MPI_Comm_rank(site.mpi, &site.rank);
    MPI_Comm_size(site.mpi, &site.size);
    if (!comm)
        evi_error_set(&error, EVCL_ERROR_ARGUMENT, "comm is NULL");
    entry *made = comm ? prepare(&site, params, &error) : NULL;
    if (agree(&site, &error) && made) {
        evi_mutex_lock(&table_lock);
        made->id = ++last_id;
        *comm = (evcl_mpi_comm *)made->id; /* NOLINT(performance-no-int-to-ptr): never dereferenced */
        evi_list_append(&table, &made->link);
        evi_mutex_unlock(&table_lock);
    } else if (made) {
        evi_mpi_engine_close(made->engine, true);
        destroy(made);
    } else {
        MPI_Comm_free(&site.mpi);
    }
    return evi_mpi_report(&error);
}
