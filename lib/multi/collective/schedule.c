/* Who sends which segment to whom.
 *
 * Each segment of a reduction is computed by one member, straight from all the inputs, and only copied from
 * there. So all members get the same bits whatever their devices, and no more data move than around a ring.
 */
#include "multi/collective/collective.h"

#include "layout/pieces.h"

#include <evcl/view.h>

enum {
    USUAL_SEGMENT_BYTES = 4 << 20,
    SEGMENT_GRAIN = 256 << 10
};

evcl_array evi_collective_source(const evi_collective *collective, int giver, int taker)
{
    const evcl_array *x = &collective->participants[giver].x.view;
    return collective->kind == EVI_REDUCE_SCATTER ? evcl_shard(*x, taker, collective->exchange.count) : *x;
}

evcl_array evi_collective_target(const evi_collective *collective, int giver, int taker)
{
    const evi_participant *from = &collective->participants[giver];
    const evcl_array *out = &collective->participants[taker].out.view;
    return collective->kind == EVI_ALL_GATHER
               ? evcl_slice(*out, 0, from->first_row, from->first_row + from->x.view.shape[0], 1)
               : *out;
}

static bool all_reach(evi_collective *collective, int owner, const evi_operand *operand)
{
    const evi_part whole = {.member = owner, .operand = *operand};
    bool reach = true;
    for (int member = 0; reach && operand->buffer >= 0 && member < collective->exchange.count; member++)
        reach = evi_exchange_reaches(&collective->exchange, member, &whole);
    return reach;
}

static bool needs_scratch_memory(evi_collective *collective)
{
    bool needs = evi_reduces(collective->kind) && collective->exchange.count > EVI_MOST_TERMS;
    for (int member = 0; !needs && member < collective->exchange.count; member++) {
        const evi_participant *own = &collective->participants[member];
        needs = (own->gives && !all_reach(collective, member, &own->x)) ||
                (collective->kind == EVI_ALL_REDUCE && !all_reach(collective, member, &own->out));
    }
    return needs;
}

static uint64_t choose_segment_bytes(evi_collective *collective)
{
    uint64_t count = (uint64_t)collective->exchange.count;
    /* Where nothing is to be pipelined, few large kernels are fastest. A member that reduces holds a segment
     * of each of the others. */
    uint64_t bytes = !needs_scratch_memory(collective) ? UINT64_MAX
                     : evi_reduces(collective->kind)   ? 2 * (uint64_t)USUAL_SEGMENT_BYTES / EVI_MAX(count, 2)
                                                       : USUAL_SEGMENT_BYTES;
    if (collective->kind == EVI_ALL_REDUCE) /* so that each has a share to reduce */
        bytes = EVI_MIN(bytes, (evcl_nbytes(collective->participants->x.view) + count - 1) / count);
    return bytes == UINT64_MAX ? bytes : (bytes + SEGMENT_GRAIN - 1) / SEGMENT_GRAIN * SEGMENT_GRAIN;
}

/* The pieces of what starts from a member, or of what a member reduces. */
static evi_pieces pieces_at(const evi_collective *collective, int member)
{
    const evcl_array source = evi_collective_source(collective, member, member);
    return evi_pieces_of(&source, collective->segment_bytes);
}

typedef struct segment {
    evi_pieces pieces;
    int64_t index;
} segment;

static evi_part source_part(const evi_collective *collective, const segment *at, int giver, int taker)
{
    const evcl_array whole = evi_collective_source(collective, giver, taker);
    return (evi_part){.member = giver,
                      .operand = {evi_piece_view(&at->pieces, at->index, &whole),
                                  collective->participants[giver].x.buffer}};
}

static evi_part target_part(const evi_collective *collective, const segment *at, int giver, int taker)
{
    const evcl_array whole = evi_collective_target(collective, giver, taker);
    return (evi_part){.member = taker,
                      .operand = {evi_piece_view(&at->pieces, at->index, &whole),
                                  collective->participants[taker].out.buffer}};
}

static bool is_same_memory(const evi_collective *collective, const evi_part *a, const evi_part *b)
{
    return collective->participants[a->member].call.buffers.items[a->operand.buffer].block ==
               collective->participants[b->member].call.buffers.items[b->operand.buffer].block &&
           evi_same_elements(&a->operand.view, &b->operand.view);
}

/* The first holder that the member can read in place. Failing that, the origin, since members take turns at
 * being that; but a root would have to send everything to everyone, so a broadcast is passed down the line.
 */
static const evi_part *choose_holder(evi_collective *collective, int taker, const evi_part *holders,
                                     int count)
{
    for (int i = 0; i < count; i++)
        if (evi_exchange_reaches(&collective->exchange, taker, &holders[i]))
            return &holders[i];
    return &holders[collective->kind == EVI_BROADCAST ? count - 1 : 0];
}

/* Copies a segment into every output that does not hold it already. */
static void spread(evi_collective *collective, const segment *at, const evi_part *origin)
{
    evi_exchange *exchange = &collective->exchange;
    evi_part *holders = collective->parts;
    int count = 1;
    holders[0] = *origin;
    for (int turn = 0; turn < exchange->count; turn++) {
        int taker = (origin->member + turn) % exchange->count;
        evi_part target = target_part(collective, at, origin->member, taker);
        if (is_same_memory(collective, origin, &target))
            continue;
        evi_exchange_step(exchange, &target, choose_holder(collective, taker, holders, count), 1,
                          &(evi_step_work){0});
        if (turn > 0)
            holders[count++] = target;
    }
}

static evi_part reduce(evi_collective *collective, const segment *at, int taker)
{
    evi_exchange *exchange = &collective->exchange;
    evi_part target = target_part(collective, at, taker, taker);
    for (int giver = 0; giver < exchange->count; giver++)
        collective->parts[giver] = source_part(collective, at, giver, taker);
    evi_exchange_step(exchange, &target, collective->parts, exchange->count,
                      &(evi_step_work){EVI_PHASE_COMBINE, evi_combine, &collective->reduction});
    return target;
}

static void schedule_segment(evi_collective *collective, const segment *at, int member)
{
    const evi_part result = evi_reduces(collective->kind) ? reduce(collective, at, member)
                                                          : source_part(collective, at, member, member);
    if (collective->kind != EVI_REDUCE_SCATTER)
        spread(collective, at, &result);
}

void evi_collective_schedule(evi_exchange *exchange, void *given)
{
    evi_collective *collective = given;
    if (!collective->segment_bytes)
        collective->segment_bytes = choose_segment_bytes(collective);
    /* Round by round, so that all members have something to do from the start. */
    bool more = true;
    for (int64_t round = 0; more && evi_exchange_ok(exchange); round++) {
        more = false;
        for (int member = 0; member < exchange->count; member++) {
            if (!collective->participants[member].gives)
                continue;
            const segment at = {pieces_at(collective, member), collective->kind == EVI_ALL_REDUCE
                                                                   ? round * exchange->count + member
                                                                   : round};
            if (at.index < at.pieces.count) {
                schedule_segment(collective, &at, member);
                more = true;
            }
        }
    }
}
