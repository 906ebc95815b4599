/* Moves the data of one call at a time. The array is cut into segments, of which a few are on their way at
 * once, each in a slot with its own scratch memory, queue and tags. A segment goes through the steps of its
 * operation, and each step is work on the device or messages, so the two overlap across the slots. */
#ifndef EVI_MPI_PIPELINE_H
#define EVI_MPI_PIPELINE_H

#include "multi/mpi/call.h"
#include "multi/mpi/combine.h"
#include "multi/mpi/parcel.h"
#include "multi/mpi/site.h"

enum {
    EVI_MPI_MOST_SLOTS = 4,

    /* A short array goes to fewer owners, since a message of this size costs little more than an empty one.
     */
    EVI_MPI_SHORTEST_PIECE_BYTES = 4096,

    /* Each topic has a pipeline, and the small calls of all topics share one more. */
    EVI_MPI_SMALL_CALLS = EVI_MPI_TOPICS,
    EVI_MPI_PIPELINES
};

/* When a call goes through a pipeline. Only a small one does before the verdict. */
typedef enum evi_mpi_stage {
    EVI_MPI_GIVING,   /* before this rank's vote */
    EVI_MPI_DECIDING, /* on the root, after all votes */
    EVI_MPI_AGREED    /* after the verdict */
} evi_mpi_stage;

/* One segment's worth, on either side. On a site that works in place they are the same memory. */
typedef struct evi_mpi_scratch {
    char *host;
    evcl_array device;
} evi_mpi_scratch;

typedef struct evi_mpi_slot evi_mpi_slot;
typedef void (*evi_mpi_step)(evi_mpi_slot *slot);

struct evi_mpi_slot {
    struct evi_mpi_pipeline *pipeline;
    evcl_queue *q;
    int tag;

    /* Each holds a piece for every rank: of the array, and of what the ranks give to this one's piece. */
    evi_mpi_scratch pieces, terms;

    int64_t segment;
    int64_t begin, piece;          /* where the segment starts, and the length of its longest piece */
    const evi_mpi_step *next_step; /* NULL while it is idle */

    /* What the step has started. */
    evcl_event event;
    MPI_Request *requests;
    int request_count;
};

typedef struct evi_mpi_pipeline {
    const evi_mpi_site *site;
    evi_error *broken; /* gets the failures of MPI, after which nothing can go on */
    int slot_count;
    evi_mpi_slot slots[EVI_MPI_MOST_SLOTS];
    evi_mpi_combiner combiner;

    /* Of the call that it is busy with. */
    evi_mpi_call *call;
    const evi_mpi_part *part;
    evi_mpi_parcel *parcel;
    bool opening; /* the first slot is doing what comes before any segment */
    int members;  /* that have a piece of each segment */
    int64_t count, item_bytes, longest_piece, segment_count;

    /* A segment is one range of the array, unless `sharded`: then it has a range of each rank's shard, which
     * are the elements from bounds[rank] to bounds[rank + 1]. */
    bool sharded;
    int64_t *bounds, longest_shard;

    /* A failure on the device. The messages still go on, so that no other rank waits for ever. */
    evi_error error;
} evi_mpi_pipeline;

bool evi_mpi_pipeline_create(evi_mpi_pipeline *pipeline, const evi_mpi_site *site, int index,
                             evi_error *broken, evi_error *error);

/* What it has in the work context goes with that. */
void evi_mpi_pipeline_release(evi_mpi_pipeline *pipeline);

/* In elements. */
int64_t evi_mpi_longest_piece(const evi_mpi_terms *terms, int members);

/* All ranks of the call must do so, and those of collectives in the same order. */
void evi_mpi_pipeline_start(evi_mpi_pipeline *pipeline, evi_mpi_call *call, const evi_mpi_part *part);

/* One stage of a small call, which waits for no other rank. */
void evi_mpi_pipeline_start_small(evi_mpi_pipeline *pipeline, evi_mpi_call *call, const evi_mpi_part *part,
                                  evi_mpi_stage stage, evi_mpi_parcel *parcel);

/* Starts the steps that can start, and says whether there were any. */
bool evi_mpi_pipeline_advance(evi_mpi_pipeline *pipeline);

bool evi_mpi_pipeline_is_idle(const evi_mpi_pipeline *pipeline);

/* Stops after a failure of MPI, and returns as evi_mpi_abandon_requests(). */
bool evi_mpi_pipeline_abandon(evi_mpi_pipeline *pipeline);

#endif
