/* How ranks agree on their calls.
 *
 * The nth call that each rank makes in a conversation is one round. When a rank's wait list has ended it
 * votes; votes go up a tree, and the root's verdict comes down. Verdicts thus reach all ranks in one order,
 * which is the order in which the data move, whatever the order of the calls. That lets every rank spend its
 * scratch memory on the same call. A second vote afterwards tells all of a failure on the way.
 *
 * The data of a small call travel with the votes and the verdict instead: see small.h. It has no second vote
 * if all that is left after the verdict is to copy host memory.
 *
 * The collectives are one conversation, on a binomial tree. Each sender has another with each receiver, which
 * is the root: it takes one sender at a time, so what a sender has been told to send can always be sent. */
#ifndef EVI_MPI_ROUNDS_H
#define EVI_MPI_ROUNDS_H

#include "base/vector.h"
#include "multi/mpi/mail.h"
#include "multi/mpi/pipeline.h"

enum {
    EVI_MPI_MOST_CHILDREN = 31
};

typedef struct evi_mpi_conversation {
    evi_mpi_topic topic;
    int parent; /* -1 at the root */
    int child_count, children[EVI_MPI_MOST_CHILDREN];

    uint64_t made;  /* calls of this rank */
    uint64_t limit; /* calls of `leaver`, which makes no more */
    int leaver;

    uint64_t first; /* the sequence number of the first of these, which are NULL unless they are open */
    EVI_VECTOR(struct evi_mpi_round *) rounds;
} evi_mpi_conversation;

typedef struct evi_mpi_channel {
    evi_mpi_pipeline pipeline;
    evi_list waiting; /* rounds */
    struct evi_mpi_round *moving;
} evi_mpi_channel;

typedef struct evi_mpi_rounds {
    const evi_mpi_site *site;
    evi_mpi_mail mail;
    evi_mpi_conversation *conversations; /* the collectives, then to each rank, then from each */
    evi_mpi_channel channels[EVI_MPI_PIPELINES];
    evi_list voted, ended; /* calls */
    int ranks_gone;

    /* MPI has failed, or memory has run out where that cannot be undone, here or on `broken_by`. */
    evi_error broken;
    int broken_by;
} evi_mpi_rounds;

/* Release it even after a failure. */
bool evi_mpi_rounds_create(evi_mpi_rounds *rounds, const evi_mpi_site *site, evi_error *error);
void evi_mpi_rounds_release(evi_mpi_rounds *rounds);

/* Gives a call its place in the order. */
void evi_mpi_rounds_enter(evi_mpi_rounds *rounds, evi_mpi_call *call);

/* Votes against it if it has an error. The call later turns up in `ended`, with its outcome. */
void evi_mpi_rounds_vote(evi_mpi_rounds *rounds, evi_mpi_call *call);

/* True if anything has happened. */
bool evi_mpi_rounds_advance(evi_mpi_rounds *rounds);

/* Tells every rank, this one too, EVI_MPI_LEAVING or EVI_MPI_GONE. */
void evi_mpi_rounds_announce(evi_mpi_rounds *rounds, evi_mpi_letter_kind kind);

/* Once it is broken: tries to tell the others, and returns as evi_mpi_abandon_requests(). */
bool evi_mpi_rounds_abandon(evi_mpi_rounds *rounds);

#endif
