#include "multi/mpi/rounds.h"

#include "multi/mpi/small.h"

#include <stdlib.h>

typedef struct evi_mpi_round {
    evi_link in_channel;
    evi_mpi_conversation *conversation;
    uint64_t sequence;
    evi_mpi_call *call; /* NULL while only other ranks have made it */
    const evi_mpi_part *part;
    evi_mpi_stage stage;
    bool voted, votes_again;
    int votes;
    evi_mpi_agreement tally;
    evi_mpi_parcel parcel;
    size_t bytes_from[EVI_MPI_MOST_CHILDREN]; /* in the parcel, for each child */
} evi_mpi_round;

static void free_round(evi_mpi_round *round)
{
    if (round)
        evi_vector_free(&round->parcel);
    free(round);
}

static evi_mpi_conversation *conversation_of(const evi_mpi_rounds *rounds, evi_mpi_topic topic, int peer)
{
    size_t first = topic == EVI_MPI_SENDS ? 1 : 1 + (size_t)rounds->site->size;
    return &rounds->conversations[topic == EVI_MPI_COLLECTIVES ? 0 : first + (size_t)peer];
}

static evi_mpi_topic seen_by_peer(evi_mpi_topic topic)
{
    return topic == EVI_MPI_SENDS ? EVI_MPI_RECEIVES : topic == EVI_MPI_RECEIVES ? EVI_MPI_SENDS : topic;
}

bool evi_mpi_rounds_create(evi_mpi_rounds *rounds, const evi_mpi_site *site, evi_error *error)
{
    *rounds =
        (evi_mpi_rounds){.site = site,
                         .conversations = calloc(1 + 2 * (size_t)site->size, sizeof(evi_mpi_conversation)),
                         .broken_by = site->rank};
    evi_mpi_conversation *tree = rounds->conversations;
    if (!tree)
        return evi_fail_host_memory(error);
    *tree = (evi_mpi_conversation){.parent = site->rank ? site->rank & (site->rank - 1) : -1,
                                   .limit = UINT64_MAX};
    for (int64_t step = 1; !(site->rank & step) && site->rank + step < site->size; step *= 2)
        tree->children[tree->child_count++] = (int)(site->rank + step);
    for (int peer = 0; peer < site->size; peer++) {
        *conversation_of(rounds, EVI_MPI_SENDS, peer) =
            (evi_mpi_conversation){.topic = EVI_MPI_SENDS, .parent = peer, .limit = UINT64_MAX};
        *conversation_of(rounds, EVI_MPI_RECEIVES, peer) = (evi_mpi_conversation){.topic = EVI_MPI_RECEIVES,
                                                                                  .parent = -1,
                                                                                  .child_count = 1,
                                                                                  .children = {peer},
                                                                                  .limit = UINT64_MAX};
    }
    for (int i = 0; i < EVI_MPI_PIPELINES; i++)
        if (!evi_mpi_pipeline_create(&rounds->channels[i].pipeline, site, i, &rounds->broken, error))
            return false;
    return evi_mpi_mail_create(&rounds->mail, site, evi_mpi_parcel_bytes(site), &rounds->broken, error);
}

void evi_mpi_rounds_release(evi_mpi_rounds *rounds)
{
    for (size_t i = 0; rounds->conversations && i <= 2 * (size_t)rounds->site->size; i++) {
        for (size_t k = 0; k < rounds->conversations[i].rounds.count; k++)
            free_round(rounds->conversations[i].rounds.items[k]);
        evi_vector_free(&rounds->conversations[i].rounds);
    }
    free(rounds->conversations);
    for (int i = 0; i < EVI_MPI_PIPELINES; i++)
        evi_mpi_pipeline_release(&rounds->channels[i].pipeline);
    evi_mpi_mail_release(&rounds->mail);
}

/* It opens the round if this is the first that is heard of it. NULL if memory has run out. */
static evi_mpi_round *round_of(evi_mpi_rounds *rounds, evi_mpi_conversation *conversation, uint64_t sequence)
{
    size_t at = sequence - conversation->first;
    while (conversation->rounds.count <= at && evi_vector_push(&conversation->rounds, NULL))
        continue;
    evi_mpi_round **place = at < conversation->rounds.count ? &conversation->rounds.items[at] : NULL;
    if (place && !*place && (*place = calloc(1, sizeof **place))) {
        (*place)->conversation = conversation;
        (*place)->sequence = sequence;
    }
    if (place && *place)
        return *place;
    evi_error_set_host_memory(&rounds->broken);
    return NULL;
}

static void end_part(evi_mpi_rounds *rounds, evi_mpi_call *call)
{
    if (--call->open_parts)
        return;
    evi_list_remove(&rounds->voted, &call->link);
    evi_list_append(&rounds->ended, &call->link);
}

static void end_round(evi_mpi_rounds *rounds, evi_mpi_round *round)
{
    evi_mpi_conversation *conversation = round->conversation;
    end_part(rounds, round->call);
    conversation->rounds.items[round->sequence - conversation->first] = NULL;
    free_round(round);
    size_t over = 0;
    while (conversation->first + over < conversation->made && !conversation->rounds.items[over])
        over++;
    evi_vector_splice(&conversation->rounds, 0, over, 0);
    conversation->first += over;
}

static void end_unmatched(evi_mpi_rounds *rounds, evi_mpi_round *round)
{
    evi_error_set(&round->call->error, EVCL_ERROR_PEER,
                  "rank %d has destroyed its communicator without a call to match this one",
                  round->conversation->leaver);
    end_round(rounds, round);
}

static void send_tally(evi_mpi_rounds *rounds, const evi_mpi_round *round, evi_mpi_letter_kind kind, int to)
{
    evi_mpi_letter letter = {.kind = kind,
                             .topic = seen_by_peer(round->conversation->topic),
                             .parcel_bytes = round->tally.objection ? 0 : round->parcel.count,
                             .agreement = round->tally};
    letter.sequences[letter.topic] = round->sequence;
    evi_mpi_mail_send(&rounds->mail, to, &letter, round->parcel.items);
}

/* The tally is the verdict. False if that has ended the round. */
static bool pass_verdict_on(evi_mpi_rounds *rounds, evi_mpi_round *round)
{
    const evi_mpi_conversation *conversation = round->conversation;
    for (int i = conversation->child_count; i-- > 0;) /* the deepest branch first */
        send_tally(rounds, round, EVI_MPI_VERDICT, conversation->children[i]);
    if (round->tally.objection)
        evi_error_set(&round->call->error, EVCL_ERROR_PEER, "%s", round->tally.text);
    if (round->tally.objection || round->stage == EVI_MPI_AGREED) {
        end_round(rounds, round);
        return false;
    }
    round->stage = EVI_MPI_AGREED;
    round->votes_again = round->tally.may_fail_late;
    round->votes = 0;
    round->tally = (evi_mpi_agreement){0};
    return true;
}

static void await_channel(evi_mpi_rounds *rounds, evi_mpi_round *round)
{
    int index = round->part->small ? EVI_MPI_SMALL_CALLS : (int)round->part->topic;
    evi_list_append(&rounds->channels[index].waiting, &round->in_channel);
}

static void count_vote(evi_mpi_rounds *rounds, evi_mpi_round *round, const evi_mpi_agreement *agreement)
{
    const evi_mpi_conversation *conversation = round->conversation;
    evi_mpi_agreement_merge(&round->tally, agreement);
    if (++round->votes <= conversation->child_count)
        return;
    if (conversation->parent >= 0) {
        send_tally(rounds, round, EVI_MPI_VOTES, conversation->parent);
        round->parcel.count = 0;
        return;
    }
    evi_mpi_agreement_close(&round->tally);
    if (round->tally.objection || round->stage == EVI_MPI_AGREED) {
        pass_verdict_on(rounds, round);
    } else { /* the root keeps its yes until it can start, or has the result of a small call */
        round->stage = EVI_MPI_DECIDING;
        await_channel(rounds, round);
    }
}

void evi_mpi_rounds_enter(evi_mpi_rounds *rounds, evi_mpi_call *call)
{
    for (evi_mpi_part *part = call->parts; part < call->parts + call->part_count; part++) {
        evi_mpi_conversation *conversation = conversation_of(rounds, part->topic, part->peer);
        if (!(part->round = round_of(rounds, conversation, conversation->made)))
            return;
        conversation->made++;
        part->round->call = call;
        part->round->part = part;
    }
}

/* `failure` is the cause of a vote against, or NULL. */
static void cast_vote(evi_mpi_rounds *rounds, evi_mpi_round *round, const char *failure)
{
    const evi_mpi_part *part = round->part;
    evi_mpi_agreement agreement = {
        .has_terms = true,
        .rank = rounds->site->rank,
        .terms = part->terms,
        .rows = round->call->rows,
        .may_fail_late = !part->small || evi_mpi_small_may_fail_late(round->call, part, rounds->site)};
    if (failure)
        evi_mpi_agreement_reject(&agreement, EVI_MPI_FAILURE, agreement.rank, "has refused the call: %s",
                                 failure);
    round->voted = true;
    if (round->sequence >= round->conversation->limit)
        end_unmatched(rounds, round);
    else
        count_vote(rounds, round, &agreement);
}

void evi_mpi_rounds_vote(evi_mpi_rounds *rounds, evi_mpi_call *call)
{
    const char *failure = call->error.status == EVCL_OK ? NULL : call->error.message;
    evi_list_append(&rounds->voted, &call->link);
    call->open_parts = call->part_count + 1; /* with this function's own, for a call that has no peer */
    for (evi_mpi_part *part = call->parts; part < call->parts + call->part_count; part++)
        if (part->small && !failure)
            await_channel(rounds, part->round);
        else
            cast_vote(rounds, part->round, failure);
    end_part(rounds, call);
}

static void start_stage(evi_mpi_rounds *rounds, evi_mpi_channel *channel)
{
    evi_mpi_round *round = EVI_OWNER(channel->waiting.first, evi_mpi_round, in_channel);
    evi_list_remove(&channel->waiting, &round->in_channel);
    if (round->part->small)
        evi_mpi_pipeline_start_small(&channel->pipeline, round->call, round->part, round->stage,
                                     &round->parcel);
    else if (round->stage == EVI_MPI_AGREED || pass_verdict_on(rounds, round))
        evi_mpi_pipeline_start(&channel->pipeline, round->call, round->part);
    else
        return;
    channel->moving = round;
}

static void end_stage(evi_mpi_rounds *rounds, evi_mpi_round *round, const evi_error *error)
{
    bool failed = error->status != EVCL_OK;
    evi_mpi_agreement outcome = {0};
    if (failed) {
        evi_error_set(&round->call->error, error->status, "%s", error->message);
        evi_mpi_agreement_reject(&outcome, EVI_MPI_FAILURE, rounds->site->rank, "has failed on the way: %s",
                                 error->message);
    }
    if (round->stage == EVI_MPI_GIVING) {
        cast_vote(rounds, round, failed ? error->message : NULL);
    } else if (round->stage == EVI_MPI_DECIDING) {
        if (failed)
            round->tally = outcome;
        if (pass_verdict_on(rounds, round))
            await_channel(rounds, round);
    } else if (round->votes_again) {
        round->parcel.count = 0;
        count_vote(rounds, round, &outcome);
    } else {
        end_round(rounds, round);
    }
}

static bool advance_channel(evi_mpi_rounds *rounds, evi_mpi_channel *channel)
{
    evi_mpi_pipeline *pipeline = &channel->pipeline;
    bool starts = !channel->moving && channel->waiting.count;
    if (starts)
        start_stage(rounds, channel);
    evi_mpi_round *round = channel->moving;
    bool advanced = round && evi_mpi_pipeline_advance(pipeline);
    if (!round || !evi_mpi_pipeline_is_idle(pipeline) || rounds->broken.status != EVCL_OK)
        return starts || advanced;
    channel->moving = NULL;
    end_stage(rounds, round, &pipeline->error);
    return true;
}

/* Rounds that this rank has not voted in end when it does, or stay until the release. */
static void limit_calls(evi_mpi_rounds *rounds, evi_mpi_conversation *conversation, uint64_t limit,
                        int leaver)
{
    if (limit >= conversation->limit)
        return;
    conversation->limit = limit;
    conversation->leaver = leaver;
    for (uint64_t sequence = limit; sequence < conversation->made; sequence++) {
        evi_mpi_round *round = sequence < conversation->first
                                   ? NULL
                                   : conversation->rounds.items[sequence - conversation->first];
        if (round && round->voted)
            end_unmatched(rounds, round);
    }
}

static bool take_parcel(evi_mpi_rounds *rounds, evi_mpi_round *round, const evi_mpi_letter *letter, size_t at)
{
    return evi_mpi_parcel_insert(&round->parcel, at, evi_mpi_letter_parcel(letter), letter->parcel_bytes) ||
           evi_fail_host_memory(&rounds->broken);
}

/* A child's branch has the ranks up to the next child, and the children vote in any order. */
static void read_votes(evi_mpi_rounds *rounds, evi_mpi_round *round, const evi_mpi_letter *letter, int from)
{
    size_t at = round->parcel.count;
    int child = round->conversation->child_count - 1;
    for (; letter->parcel_bytes && round->conversation->children[child] != from; child--)
        at -= round->bytes_from[child];
    round->bytes_from[child] += letter->parcel_bytes;
    if (take_parcel(rounds, round, letter, at))
        count_vote(rounds, round, &letter->agreement);
}

static void read_letter(evi_mpi_rounds *rounds, const evi_mpi_letter *letter, int from)
{
    evi_mpi_conversation *conversation = conversation_of(rounds, letter->topic, from);
    uint64_t sequence = letter->sequences[letter->topic];
    evi_mpi_round *round;
    switch (letter->kind) {
    case EVI_MPI_VOTES:
        if (sequence < conversation->limit && (round = round_of(rounds, conversation, sequence)))
            read_votes(rounds, round, letter, from);
        break;
    case EVI_MPI_VERDICT:
        round = conversation->rounds.items[sequence - conversation->first];
        round->tally = letter->agreement;
        if (take_parcel(rounds, round, letter, 0) && pass_verdict_on(rounds, round))
            await_channel(rounds, round);
        break;
    case EVI_MPI_LEAVING:
        for (evi_mpi_topic topic = 0; topic < EVI_MPI_TOPICS; topic++)
            limit_calls(rounds, conversation_of(rounds, topic, from), letter->sequences[topic], from);
        break;
    case EVI_MPI_GONE:
        rounds->ranks_gone++;
        break;
    case EVI_MPI_BROKEN:
        evi_error_set(&rounds->broken, EVCL_ERROR_PEER, "%s", letter->agreement.text);
        rounds->broken_by = from;
    }
}

bool evi_mpi_rounds_advance(evi_mpi_rounds *rounds)
{
    bool advanced = false;
    int from;
    const evi_mpi_letter *letter;
    while (rounds->broken.status == EVCL_OK && rounds->ranks_gone < rounds->site->size &&
           (letter = evi_mpi_mail_receive(&rounds->mail, &from))) {
        read_letter(rounds, letter, from);
        advanced = true;
    }
    for (int i = 0; i < EVI_MPI_PIPELINES && rounds->broken.status == EVCL_OK; i++)
        advanced |= advance_channel(rounds, &rounds->channels[i]);
    evi_mpi_mail_flush(&rounds->mail);
    return advanced;
}

void evi_mpi_rounds_announce(evi_mpi_rounds *rounds, evi_mpi_letter_kind kind)
{
    evi_mpi_letter letter = {.kind = kind};
    for (int peer = 0; peer < rounds->site->size; peer++) {
        for (evi_mpi_topic topic = 0; topic < EVI_MPI_TOPICS; topic++)
            letter.sequences[seen_by_peer(topic)] = conversation_of(rounds, topic, peer)->made;
        evi_mpi_mail_send(&rounds->mail, peer, &letter, NULL);
    }
}

bool evi_mpi_rounds_abandon(evi_mpi_rounds *rounds)
{
    const evi_mpi_site *site = rounds->site;
    evi_mpi_letter letter = {.kind = EVI_MPI_BROKEN};
    evi_mpi_agreement_reject(&letter.agreement, EVI_MPI_FAILURE, site->rank, "cannot go on: %s",
                             rounds->broken.message);
    for (int peer = 0; peer < site->size && rounds->broken_by == site->rank; peer++)
        if (peer != site->rank)
            evi_mpi_mail_send(&rounds->mail, peer, &letter, NULL);
    bool clean = true;
    for (int i = 0; i < EVI_MPI_PIPELINES; i++)
        clean &= evi_mpi_pipeline_abandon(&rounds->channels[i].pipeline);
    return evi_mpi_mail_abandon(&rounds->mail) && clean;
}
