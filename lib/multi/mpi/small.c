#include "multi/mpi/small.h"

#include "layout/shape.h"
#include "multi/mpi/steps.h"

enum {
    MOST_SCATTERED_BYTES = 32 << 10 /* every rank gets all the terms of a reduce-scatter */
};

bool evi_mpi_is_small(const evi_mpi_terms *terms, const evi_mpi_site *site)
{
    int64_t count = evi_shape_count(&terms->shape), item_bytes = (int64_t)evcl_dtype_size(terms->dtype);
    return count <= EVI_MPI_SHORTEST_PIECE_BYTES / item_bytes &&
           count <= evi_mpi_longest_piece(terms, site->size) &&
           (terms->operation != EVI_MPI_REDUCE_SCATTER ||
            count * item_bytes * site->size <= MOST_SCATTERED_BYTES);
}

size_t evi_mpi_parcel_bytes(const evi_mpi_site *site)
{
    return EVI_MIN(site->segment_bytes, (uint64_t)site->size * EVI_MPI_SHORTEST_PIECE_BYTES);
}

/* Whether this rank copies the parcel of the verdict to `out`. */
static bool takes_parcel(const evi_mpi_call *call, const evi_mpi_part *part, const evi_mpi_site *site)
{
    switch (part->terms.operation) {
    case EVI_MPI_ALL_REDUCE:
        return site->rank != 0;
    case EVI_MPI_BROADCAST:
        return call->x.buffer != call->out.buffer || !evi_same_elements(&call->x.layout, &call->out.layout);
    default:
        return part->terms.operation == EVI_MPI_ALL_GATHER;
    }
}

bool evi_mpi_small_may_fail_late(const evi_mpi_call *call, const evi_mpi_part *part, const evi_mpi_site *site)
{
    return part->terms.operation == EVI_MPI_REDUCE_SCATTER ||
           (takes_parcel(call, part, site) && !call->out.host);
}

static char *on_host(const evi_mpi_slot *slot, const evi_mpi_operand *operand)
{
    return operand->host ? operand->host : slot->pieces.host;
}

static void put_first_in_parcel(evi_mpi_slot *slot, const evi_mpi_operand *operand)
{
    evi_mpi_pipeline *pipeline = slot->pipeline;
    size_t bytes = evcl_nbytes(operand->layout);
    if (pipeline->error.status == EVCL_OK &&
        !evi_mpi_parcel_insert(pipeline->parcel, 0, on_host(slot, operand), bytes))
        evi_error_set_host_memory(&pipeline->error);
}

/* Before the vote. */

static bool gives_x(const evi_mpi_pipeline *pipeline)
{
    const evi_mpi_operand *x = &pipeline->call->x;
    if (pipeline->part->terms.operation == EVI_MPI_ALL_REDUCE && pipeline->site->rank == 0)
        return false; /* it stays on the device that combines */
    /* An x that is longer than the result of its all-gather will be voted down. */
    return pipeline->part->topic != EVI_MPI_RECEIVES && x->buffer && evcl_size(x->layout) <= pipeline->count;
}

static void download_x(evi_mpi_slot *slot)
{
    if (gives_x(slot->pipeline))
        evi_mpi_move_whole(slot, &slot->pipeline->call->x, EVI_MPI_TO_HOST);
}

static void give_x(evi_mpi_slot *slot)
{
    if (gives_x(slot->pipeline))
        put_first_in_parcel(slot, &slot->pipeline->call->x);
}

/* After the votes. */

/* The parcel has the x of each rank, up to the last. */
static void combine_parcel(evi_mpi_slot *slot)
{
    const evi_mpi_pipeline *pipeline = slot->pipeline;
    const evi_mpi_site *site = pipeline->site;
    int64_t item_bytes = pipeline->item_bytes, begin = pipeline->sharded ? pipeline->bounds[site->rank] : 0,
            end = pipeline->sharded ? pipeline->bounds[site->rank + 1] : pipeline->count;
    for (int rank = 0; rank < site->size; rank++)
        if (rank != site->rank)
            memcpy(slot->terms.host + rank * slot->piece * item_bytes,
                   pipeline->parcel->items + pipeline->parcel->count -
                       ((site->size - rank) * pipeline->count - begin) * item_bytes,
                   (size_t)((end - begin) * item_bytes));
    evi_mpi_combine_own_piece(slot);
}

static void combine_and_download(evi_mpi_slot *slot)
{
    combine_parcel(slot);
    if (slot->pipeline->site->size > 1)
        evi_mpi_move_whole(slot, &slot->pipeline->call->out, EVI_MPI_TO_HOST);
}

static void give_result(evi_mpi_slot *slot)
{
    slot->pipeline->parcel->count = 0;
    if (slot->pipeline->site->size > 1)
        put_first_in_parcel(slot, &slot->pipeline->call->out);
}

static void upload_parcel(evi_mpi_slot *slot)
{
    evi_mpi_pipeline *pipeline = slot->pipeline;
    memcpy(on_host(slot, &pipeline->call->out), pipeline->parcel->items, pipeline->parcel->count);
    pipeline->parcel->count = 0;
    evi_mpi_move_whole(slot, &pipeline->call->out, EVI_MPI_TO_DEVICE);
}

static void take_parcel(evi_mpi_slot *slot)
{
    const evi_mpi_pipeline *pipeline = slot->pipeline;
    if (takes_parcel(pipeline->call, pipeline->part, pipeline->site))
        upload_parcel(slot);
}

const evi_mpi_step *evi_mpi_small_steps(const evi_mpi_part *part, evi_mpi_stage stage)
{
    static const evi_mpi_step giving[] = {download_x, give_x, NULL};
    static const evi_mpi_step deciding[EVI_MPI_POINT_TO_POINT + 1][3] = {
        [EVI_MPI_ALL_REDUCE] = {combine_and_download, give_result},
        [EVI_MPI_POINT_TO_POINT] = {upload_parcel}};
    static const evi_mpi_step taking[EVI_MPI_POINT_TO_POINT + 1][2] = {
        [EVI_MPI_ALL_REDUCE] = {take_parcel},
        [EVI_MPI_REDUCE_SCATTER] = {combine_parcel},
        [EVI_MPI_ALL_GATHER] = {take_parcel},
        [EVI_MPI_BROADCAST] = {take_parcel}};
    return stage == EVI_MPI_GIVING     ? giving
           : stage == EVI_MPI_DECIDING ? deciding[part->terms.operation]
                                       : taking[part->terms.operation];
}
