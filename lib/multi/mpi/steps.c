#include "multi/mpi/steps.h"

#include "layout/shape.h"

#include "base/vector.h"

#include <evcl/creation.h>
#include <evcl/transfer.h>
#include <evcl/view.h>

/* Pieces. In the scratch memory, each starts at its owner's rank times slot->piece. */

static int64_t piece_begin(const evi_mpi_slot *slot, int owner)
{
    const evi_mpi_pipeline *pipeline = slot->pipeline;
    return slot->begin + (pipeline->sharded ? pipeline->bounds[owner] : owner * slot->piece);
}

static int64_t piece_length(const evi_mpi_slot *slot, int owner)
{
    const evi_mpi_pipeline *pipeline = slot->pipeline;
    int64_t left =
        (pipeline->sharded ? pipeline->bounds[owner + 1] : pipeline->count) - piece_begin(slot, owner);
    return EVI_MAX(EVI_MIN(left, slot->piece), 0);
}

/* Where MPI finds a piece, or puts it. */
static char *piece_on_host(const evi_mpi_slot *slot, const evi_mpi_operand *operand, int owner)
{
    int64_t item_bytes = slot->pipeline->item_bytes;
    return operand->host ? operand->host + piece_begin(slot, owner) * item_bytes
                         : slot->pieces.host + owner * slot->piece * item_bytes;
}

/* The pieces from that of *owner on, and before that of `end`, that one copy can take. It moves *owner on. */
static evi_mpi_ranges next_ranges(const evi_mpi_slot *slot, int *owner, int end)
{
    const evi_mpi_pipeline *pipeline = slot->pipeline;
    int first = *owner;
    evi_mpi_ranges ranges = {.begin = piece_begin(slot, first),
                             .length = piece_length(slot, first),
                             .count = 1,
                             .packed_begin = first * slot->piece,
                             .packed_distance = slot->piece};
    if (pipeline->sharded)
        ranges.distance = pipeline->bounds[first + 1] - pipeline->bounds[first];
    for (++*owner; *owner < end; ++*owner)
        if (!pipeline->sharded)
            ranges.length += piece_length(slot, *owner);
        else if (pipeline->bounds[*owner + 1] - pipeline->bounds[*owner] == ranges.distance)
            ranges.count++;
        else
            break;
    return ranges;
}

/* Between the device and the host. */

static evcl_array on_device(const evi_mpi_slot *slot, const evi_mpi_scratch *scratch)
{
    return evcl_reinterpret(scratch->device, slot->pipeline->part->terms.dtype);
}

static void transfer(evi_mpi_slot *slot, evcl_array vector, char *host, evi_mpi_direction way)
{
    size_t bytes = evcl_nbytes(vector);
    slot->event = way == EVI_MPI_TO_HOST
                      ? evcl_download(slot->q, host, bytes, vector, NULL)
                      : evcl_upload(slot->q, &vector, vector.dtype, evcl_shape_of(vector), host, bytes, NULL);
}

static void transfer_scratch(evi_mpi_slot *slot, const evi_mpi_scratch *scratch, int64_t begin, int64_t end,
                             evi_mpi_direction way)
{
    if (begin < end && !slot->pipeline->site->in_place)
        transfer(slot, evcl_slice(on_device(slot, scratch), 0, begin, end, 1),
                 scratch->host + begin * slot->pipeline->item_bytes, way);
}

/* Moves ranges between an array and their place among the pieces on the host. */
static void move_ranges(evi_mpi_slot *slot, const evi_mpi_operand *operand, const evi_mpi_ranges *ranges,
                        evi_mpi_direction way)
{
    int64_t packed_end = ranges->packed_begin + (ranges->count - 1) * slot->piece + ranges->length;
    if (!ranges->length || operand->host || slot->pipeline->error.status != EVCL_OK)
        return;
    if (operand->dense && ranges->count == 1) {
        transfer(slot, evi_mpi_operand_range(operand, ranges->begin, ranges->length),
                 slot->pieces.host + ranges->packed_begin * slot->pipeline->item_bytes, way);
    } else if (way == EVI_MPI_TO_HOST) {
        slot->event = evi_mpi_operand_pack(operand, slot->q, on_device(slot, &slot->pieces), ranges);
        transfer_scratch(slot, &slot->pieces, ranges->packed_begin, packed_end, way);
    } else {
        transfer_scratch(slot, &slot->pieces, ranges->packed_begin, packed_end, way);
        slot->event = evi_mpi_operand_unpack(operand, slot->q, on_device(slot, &slot->pieces), ranges);
    }
}

void evi_mpi_move_whole(evi_mpi_slot *slot, const evi_mpi_operand *operand, evi_mpi_direction way)
{
    move_ranges(slot, operand, &(evi_mpi_ranges){.length = evcl_size(operand->layout), .count = 1}, way);
}

/* Moves the pieces of the ranks from `first` to `end` between an array and where MPI has them. */
static void move_pieces(evi_mpi_slot *slot, const evi_mpi_operand *operand, int first, int end,
                        evi_mpi_direction way)
{
    for (int owner = first; owner < end;) {
        const evi_mpi_ranges ranges = next_ranges(slot, &owner, end);
        move_ranges(slot, operand, &ranges, way);
    }
}

static void move_others_pieces(evi_mpi_slot *slot, const evi_mpi_operand *operand, evi_mpi_direction way)
{
    const evi_mpi_site *site = slot->pipeline->site;
    move_pieces(slot, operand, 0, site->rank, way);
    move_pieces(slot, operand, site->rank + 1, site->size, way);
}

/* Messages. A slot's steps follow each other on every rank, so one tag keeps all of its messages apart. */

static void post(evi_mpi_slot *slot, bool sending, char *host, int64_t length, int peer)
{
    evi_mpi_pipeline *pipeline = slot->pipeline;
    int bytes = (int)(length * pipeline->item_bytes);
    MPI_Request *request = &slot->requests[slot->request_count];
    if (!bytes || pipeline->broken->status != EVCL_OK)
        return;
    int code = sending ? MPI_Isend(host, bytes, MPI_BYTE, peer, slot->tag, pipeline->site->mpi, request)
                       : MPI_Irecv(host, bytes, MPI_BYTE, peer, slot->tag, pipeline->site->mpi, request);
    slot->request_count += evi_mpi_check(pipeline->broken, sending ? "MPI_Isend" : "MPI_Irecv", code);
}

static void send_piece(evi_mpi_slot *slot, const evi_mpi_operand *operand, int owner, int to)
{
    if (piece_length(slot, owner))
        post(slot, true, piece_on_host(slot, operand, owner), piece_length(slot, owner), to);
}

static void receive_piece(evi_mpi_slot *slot, int owner, int from)
{
    if (piece_length(slot, owner))
        post(slot, false, piece_on_host(slot, &slot->pipeline->call->out, owner), piece_length(slot, owner),
             from);
}

/* Each rank starts with the next one, so that they do not all turn to the same at once. */
#define FOR_EACH_PEER(peer, site)                                               \
    for (int(peer) = ((site)->rank + 1) % (site)->size; (peer) != (site)->rank; \
         (peer) = ((peer) + 1) % (site)->size)

/* Reducing. */

static void download_terms(evi_mpi_slot *slot)
{
    move_others_pieces(slot, &slot->pipeline->call->x, EVI_MPI_TO_HOST);
}

static void exchange_terms(evi_mpi_slot *slot)
{
    const evi_mpi_pipeline *pipeline = slot->pipeline;
    const evi_mpi_site *site = pipeline->site;
    FOR_EACH_PEER(peer, site)
    {
        post(slot, false, slot->terms.host + peer * slot->piece * pipeline->item_bytes,
             piece_length(slot, site->rank), peer);
        send_piece(slot, &pipeline->call->x, peer, peer);
    }
}

void evi_mpi_combine_own_piece(evi_mpi_slot *slot)
{
    const evi_mpi_pipeline *pipeline = slot->pipeline;
    const evi_mpi_operand *x = &pipeline->call->x, *out = &pipeline->call->out;
    int rank = pipeline->site->rank, ranks = pipeline->site->size;
    evi_mpi_ranges own = next_ranges(slot, &(int){rank}, rank + 1);
    if (!own.length || pipeline->error.status != EVCL_OK)
        return;
    int64_t gap = slot->piece - own.length;
    transfer_scratch(slot, &slot->terms, 0, own.packed_begin - gap, EVI_MPI_TO_DEVICE);
    transfer_scratch(slot, &slot->terms, own.packed_begin + slot->piece, ranks * slot->piece - gap,
                     EVI_MPI_TO_DEVICE);

    const evcl_array scratch = on_device(slot, &slot->terms);
    const evcl_array terms =
        evcl_as_strided(scratch, EVCL_SHAPE(ranks, own.length), (int64_t[]){slot->piece, 1});
    bool packs = !x->dense || ranks > EVI_MPI_MOST_OPERANDS;
    if (packs)
        evi_mpi_operand_pack(x, slot->q, scratch, &own);
    const evcl_array term =
        packs ? evcl_index(terms, 0, rank) : evi_mpi_operand_range(x, own.begin, own.length);

    if (pipeline->sharded) /* `out` is just this rank's shard */
        own.begin = slot->begin;
    const evcl_array pieces = on_device(slot, &slot->pieces);
    const evcl_array result = out->dense
                                  ? evi_mpi_operand_range(out, own.begin, own.length)
                                  : evcl_slice(pieces, 0, own.packed_begin, own.packed_begin + own.length, 1);
    slot->event = evi_mpi_combine(&slot->pipeline->combiner, slot->q, result, terms, term, rank,
                                  pipeline->part->terms.reduction);
    if (!out->dense)
        slot->event = evi_mpi_operand_unpack(out, slot->q, pieces, &own);
}

/* Spreading. */

static void download_own(evi_mpi_slot *slot)
{
    const evi_mpi_site *site = slot->pipeline->site;
    if (site->size > 1)
        move_pieces(slot, &slot->pipeline->call->out, site->rank, site->rank + 1, EVI_MPI_TO_HOST);
}

static void combine_and_download(evi_mpi_slot *slot)
{
    evi_mpi_combine_own_piece(slot);
    download_own(slot);
}

static void exchange_pieces(evi_mpi_slot *slot)
{
    const evi_mpi_pipeline *pipeline = slot->pipeline;
    const evi_mpi_site *site = pipeline->site;
    const evi_mpi_terms *terms = &pipeline->part->terms;
    int has_all = terms->operation == EVI_MPI_BROADCAST ? terms->root : -1;
    FOR_EACH_PEER(peer, site)
    {
        if (site->rank != has_all)
            receive_piece(slot, peer, peer);
        if (peer != has_all)
            send_piece(slot, &pipeline->call->out, site->rank, peer);
    }
}

static void upload_others(evi_mpi_slot *slot)
{
    move_others_pieces(slot, &slot->pipeline->call->out, EVI_MPI_TO_DEVICE);
}

static bool is_root(const evi_mpi_pipeline *pipeline)
{
    return pipeline->part->terms.root == pipeline->site->rank;
}

static void download_on_root(evi_mpi_slot *slot)
{
    const evi_mpi_pipeline *pipeline = slot->pipeline;
    if (is_root(pipeline) && pipeline->members > 1)
        move_pieces(slot, &pipeline->call->out, 0, pipeline->members, EVI_MPI_TO_HOST);
}

static void deal_from_root(evi_mpi_slot *slot)
{
    const evi_mpi_pipeline *pipeline = slot->pipeline;
    if (!is_root(pipeline))
        receive_piece(slot, pipeline->site->rank, pipeline->part->terms.root);
    else
        FOR_EACH_PEER(peer, pipeline->site)
    send_piece(slot, &pipeline->call->out, peer, peer);
}

static void upload_all(evi_mpi_slot *slot)
{
    move_pieces(slot, &slot->pipeline->call->out, 0, slot->pipeline->members, EVI_MPI_TO_DEVICE);
}

static void upload_off_root(evi_mpi_slot *slot)
{
    if (!is_root(slot->pipeline))
        upload_all(slot);
}

/* From one rank to another, a segment is one piece. */

static void download_to_send(evi_mpi_slot *slot)
{
    move_pieces(slot, &slot->pipeline->call->x, 0, 1, EVI_MPI_TO_HOST);
}

static void send_to_peer(evi_mpi_slot *slot)
{
    send_piece(slot, &slot->pipeline->call->x, 0, slot->pipeline->part->peer);
}

static void receive_from_peer(evi_mpi_slot *slot)
{
    receive_piece(slot, 0, slot->pipeline->part->peer);
}

const evi_mpi_step *evi_mpi_steps(const evi_mpi_part *part)
{
    static const evi_mpi_step collectives[][6] = {
        [EVI_MPI_ALL_REDUCE] = {download_terms, exchange_terms, combine_and_download, exchange_pieces,
                                upload_others},
        [EVI_MPI_REDUCE_SCATTER] = {download_terms, exchange_terms, evi_mpi_combine_own_piece},
        [EVI_MPI_ALL_GATHER] = {download_own, exchange_pieces, upload_others},
        [EVI_MPI_BROADCAST] = {download_on_root, deal_from_root, exchange_pieces, upload_off_root}};
    static const evi_mpi_step sending[] = {download_to_send, send_to_peer, NULL};
    static const evi_mpi_step receiving[] = {receive_from_peer, upload_all, NULL};
    return part->topic == EVI_MPI_SENDS      ? sending
           : part->topic == EVI_MPI_RECEIVES ? receiving
                                             : collectives[part->terms.operation];
}

/* Before the segments. An all-gather and a broadcast first put x where it belongs in `out`, and from there on
 * they are in place, however the two overlap. */

void evi_mpi_count_shards(evi_mpi_slot *slot)
{
    evi_mpi_pipeline *pipeline = slot->pipeline;
    for (int rank = 0; rank < pipeline->members; rank++)
        pipeline->bounds[rank + 1] =
            pipeline->bounds[rank] + evcl_size(evcl_shard(pipeline->call->x.layout, rank, pipeline->members));
}

static void ask_for_lengths(evi_mpi_slot *slot)
{
    evi_mpi_pipeline *pipeline = slot->pipeline;
    int64_t *lengths = pipeline->bounds + 1;
    lengths[pipeline->site->rank] = evcl_size(pipeline->call->x.layout);
    slot->request_count = evi_mpi_check(pipeline->broken, "MPI_Iallgather",
                                        MPI_Iallgather(MPI_IN_PLACE, 0, MPI_DATATYPE_NULL, lengths, 1,
                                                       MPI_INT64_T, pipeline->site->mpi, slot->requests));
}

static void place_x(evi_mpi_slot *slot, evcl_array target)
{
    const evi_mpi_call *call = slot->pipeline->call;
    const evcl_array source = evi_mpi_operand_view(&call->x);
    if (call->x.buffer != call->out.buffer || !evi_same_elements(&source, &target))
        slot->event = evcl_copy(slot->q, &target, source, NULL);
}

static void place_own_rows(evi_mpi_slot *slot)
{
    evi_mpi_pipeline *pipeline = slot->pipeline;
    for (int rank = 0; rank < pipeline->members; rank++)
        pipeline->bounds[rank + 1] += pipeline->bounds[rank];
    int64_t row = pipeline->count / pipeline->part->terms.shape.dims[0];
    const int64_t *own = pipeline->bounds + pipeline->site->rank;
    if (own[0] < own[1])
        place_x(slot,
                evcl_slice(evi_mpi_operand_view(&pipeline->call->out), 0, own[0] / row, own[1] / row, 1));
}

static void place_on_root(evi_mpi_slot *slot)
{
    if (is_root(slot->pipeline))
        place_x(slot, evi_mpi_operand_view(&slot->pipeline->call->out));
}

const evi_mpi_step *evi_mpi_opening_steps(const evi_mpi_part *part)
{
    static const evi_mpi_step steps[EVI_MPI_POINT_TO_POINT + 1][3] = {
        [EVI_MPI_REDUCE_SCATTER] = {evi_mpi_count_shards},
        [EVI_MPI_ALL_GATHER] = {ask_for_lengths, place_own_rows},
        [EVI_MPI_BROADCAST] = {place_on_root}};
    return steps[part->terms.operation];
}
