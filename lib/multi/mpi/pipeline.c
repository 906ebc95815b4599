#include "multi/mpi/pipeline.h"

#include "base/vector.h"
#include "codegen/sizes.h"
#include "layout/shape.h"
#include "multi/mpi/small.h"
#include "multi/mpi/steps.h"

#include <evcl/creation.h>
#include <evcl/host_memory.h>

#include <stdlib.h>

enum {
    POINT_TO_POINT_SLOTS = 2,
    PIECE_GRANULE = 64 /* elements, so that pieces are as aligned as their array */
};

static bool create_scratch(evi_mpi_scratch *scratch, const evi_mpi_site *site, uint64_t bytes, evcl_queue *q,
                           evi_error *error)
{
    void *host;
    if (!evi_mpi_check_status(error, evcl_host_alloc(&host, site->work, bytes)))
        return false;
    scratch->host = host;
    const evcl_shape shape = EVCL_SHAPE((int64_t)bytes);
    if (site->in_place)
        evcl_mirror(q, &scratch->device, EVCL_UINT8, shape, host, NULL);
    else
        evcl_empty(q, &scratch->device, EVCL_UINT8, shape, NULL);
    evcl_status status = evcl_finish(q);
    return status == EVCL_OK || evi_fail(error, status, "%s", evcl_message(q));
}

bool evi_mpi_pipeline_create(evi_mpi_pipeline *pipeline, const evi_mpi_site *site, int index,
                             evi_error *broken, evi_error *error)
{
    bool small = index == EVI_MPI_SMALL_CALLS, collective = small || index == EVI_MPI_COLLECTIVES;
    uint64_t bytes = small ? evi_mpi_parcel_bytes(site) : site->segment_bytes;
    *pipeline = (evi_mpi_pipeline){.site = site,
                                   .broken = broken,
                                   .slot_count = small        ? 1
                                                 : collective ? EVI_MPI_MOST_SLOTS
                                                              : POINT_TO_POINT_SLOTS,
                                   .members = collective ? site->size : 1};
    if (!(pipeline->bounds = calloc((size_t)pipeline->members + 1, sizeof(int64_t))))
        return evi_fail_host_memory(error);
    for (int i = 0; i < pipeline->slot_count; i++) {
        evi_mpi_slot *slot = &pipeline->slots[i];
        slot->pipeline = pipeline;
        slot->tag = EVI_MPI_CONTROL_TAG + 1 + i + (collective ? 0 : EVI_MPI_MOST_SLOTS);
        if (!(slot->requests = calloc(2 * (size_t)pipeline->members, sizeof(MPI_Request))))
            return evi_fail_host_memory(error);
        const evcl_queue_params *in_order =
            EVCL_PARAMS(queue, .dependencies = EVCL_DEPENDENCIES_EXPLICIT, .in_order = true);
        if (!evi_mpi_check_status(error, evcl_queue_create(&slot->q, site->work, in_order)) ||
            !create_scratch(&slot->pieces, site, bytes, slot->q, error) ||
            (collective && !create_scratch(&slot->terms, site, bytes, slot->q, error)))
            return false;
    }
    return true;
}

void evi_mpi_pipeline_release(evi_mpi_pipeline *pipeline)
{
    free(pipeline->bounds);
    for (int i = 0; i < pipeline->slot_count; i++)
        free(pipeline->slots[i].requests);
}

static void begin_segment(evi_mpi_slot *slot, int64_t segment)
{
    const evi_mpi_pipeline *pipeline = slot->pipeline;
    slot->segment = segment;
    slot->next_step = segment < pipeline->segment_count ? evi_mpi_steps(pipeline->part) : NULL;
    slot->begin = segment * pipeline->longest_piece * (pipeline->sharded ? 1 : pipeline->members);
    int64_t even = evi_divide_up(pipeline->count - slot->begin, pipeline->members);
    int64_t wanted = pipeline->sharded ? pipeline->longest_shard - slot->begin
                                       : EVI_MAX(even, EVI_MPI_SHORTEST_PIECE_BYTES / pipeline->item_bytes);
    slot->piece = EVI_MIN(evi_divide_up(wanted, PIECE_GRANULE) * PIECE_GRANULE, pipeline->longest_piece);
}

static void begin_segments(evi_mpi_pipeline *pipeline)
{
    pipeline->opening = false;
    pipeline->longest_shard = 0;
    for (int rank = 0; pipeline->sharded && rank < pipeline->members; rank++)
        pipeline->longest_shard =
            EVI_MAX(pipeline->longest_shard, pipeline->bounds[rank + 1] - pipeline->bounds[rank]);
    pipeline->segment_count =
        pipeline->sharded ? evi_divide_up(pipeline->longest_shard, pipeline->longest_piece)
                          : evi_divide_up(pipeline->count, pipeline->longest_piece * pipeline->members);
    for (int i = 0; i < pipeline->slot_count; i++)
        begin_segment(&pipeline->slots[i], i);
}

int64_t evi_mpi_longest_piece(const evi_mpi_terms *terms, int members)
{
    int64_t piece = (int64_t)(terms->segment_bytes / evcl_dtype_size(terms->dtype)) / members;
    return piece < PIECE_GRANULE ? EVI_MAX(piece, 1) : piece - piece % PIECE_GRANULE;
}

static void take_call(evi_mpi_pipeline *pipeline, evi_mpi_call *call, const evi_mpi_part *part)
{
    const evi_mpi_terms *terms = &part->terms;
    pipeline->call = call;
    pipeline->part = part;
    evi_error_init(&pipeline->error, NULL);
    pipeline->count = evi_shape_count(&terms->shape);
    pipeline->item_bytes = (int64_t)evcl_dtype_size(terms->dtype);
    pipeline->longest_piece = evi_mpi_longest_piece(terms, pipeline->members);
}

void evi_mpi_pipeline_start(evi_mpi_pipeline *pipeline, evi_mpi_call *call, const evi_mpi_part *part)
{
    evi_mpi_operation operation = part->terms.operation;
    take_call(pipeline, call, part);
    pipeline->sharded = operation == EVI_MPI_REDUCE_SCATTER || operation == EVI_MPI_ALL_GATHER;
    pipeline->opening = pipeline->count > 0;
    if (pipeline->opening)
        pipeline->slots[0].next_step = evi_mpi_opening_steps(part);
}

void evi_mpi_pipeline_start_small(evi_mpi_pipeline *pipeline, evi_mpi_call *call, const evi_mpi_part *part,
                                  evi_mpi_stage stage, evi_mpi_parcel *parcel)
{
    take_call(pipeline, call, part);
    pipeline->parcel = parcel;
    pipeline->sharded = part->terms.operation == EVI_MPI_REDUCE_SCATTER;
    if (!pipeline->count)
        return;
    if (pipeline->sharded)
        evi_mpi_count_shards(pipeline->slots);
    begin_segments(pipeline); /* of which there is one */
    pipeline->slots[0].next_step = evi_mpi_small_steps(part, stage);
}

static bool step_has_ended(evi_mpi_slot *slot)
{
    evi_mpi_pipeline *pipeline = slot->pipeline;
    int ended = !slot->request_count;
    if (!ended)
        evi_mpi_check(pipeline->broken, "MPI_Testall",
                      MPI_Testall(slot->request_count, slot->requests, &ended, MPI_STATUSES_IGNORE));
    if (!ended || pipeline->broken->status != EVCL_OK)
        return false;
    slot->request_count = 0;
    if (!evcl_done(slot->event))
        return false;
    if (evcl_event_status(slot->event) != EVCL_OK) {
        evcl_status status = evcl_finish(slot->q); /* what came before a refused operation is still running */
        evi_error_set(&pipeline->error, status == EVCL_OK ? EVCL_ERROR_DEVICE : status, "%s",
                      evcl_message(slot->q));
    }
    slot->event = (evcl_event){0};
    return true;
}

bool evi_mpi_pipeline_advance(evi_mpi_pipeline *pipeline)
{
    bool advanced = false;
    for (evi_mpi_slot *slot = pipeline->slots; slot < pipeline->slots + pipeline->slot_count; slot++)
        while (slot->next_step && step_has_ended(slot)) {
            advanced = true;
            if (*slot->next_step)
                (*slot->next_step++)(slot);
            else if (pipeline->opening)
                begin_segments(pipeline);
            else
                begin_segment(slot, slot->segment + pipeline->slot_count);
        }
    return advanced;
}

bool evi_mpi_pipeline_is_idle(const evi_mpi_pipeline *pipeline)
{
    for (int i = 0; i < pipeline->slot_count; i++)
        if (pipeline->slots[i].next_step)
            return false;
    return true;
}

bool evi_mpi_pipeline_abandon(evi_mpi_pipeline *pipeline)
{
    bool clean =
        !(pipeline->opening && pipeline->slots[0].request_count); /* a collective cannot be cancelled */
    for (evi_mpi_slot *slot = pipeline->slots; slot < pipeline->slots + pipeline->slot_count; slot++) {
        if (!pipeline->opening)
            clean &= evi_mpi_abandon_requests(slot->requests, slot->request_count);
        evcl_finish(slot->q);
        slot->next_step = NULL;
        slot->request_count = 0;
    }
    return clean;
}
