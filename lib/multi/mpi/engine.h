/* The communicator's thread, which takes calls from their wait lists to their gates. Once it runs, it alone
 * uses the MPI communicator. */
#ifndef EVI_MPI_ENGINE_H
#define EVI_MPI_ENGINE_H

#include "base/os_thread.h"
#include "multi/mpi/rounds.h"

typedef struct evi_mpi_engine {
    evi_mpi_site site;
    evi_thread thread;
    bool running;

    /* What other threads hand to it. */
    evi_mutex lock;
    evi_condition wake;
    evi_list inbox;
    bool lost_a_call, closing, unused;

    evi_mpi_rounds rounds;
    evcl_queue *snapshots;
    evi_list waiting;       /* calls that are not ready, the oldest first */
    evi_link *next_to_poll; /* among those, beyond the oldest */
    bool said_leaving, said_gone, abandoned;
    bool in_use_by_mpi;                 /* after a failure, so its memory must stay */
    struct evi_mpi_engine *kept_before; /* so that leak checkers find those that are kept on purpose */
} evi_mpi_engine;

/* It takes over the site's work context, whatever it returns, and makes no MPI call yet. */
evi_mpi_engine *evi_mpi_engine_create(const evi_mpi_site *site, evi_error *error);

/* Takes over a call. NULL stands for one that there was no memory for. */
void evi_mpi_engine_submit(evi_mpi_engine *engine, evi_mpi_call *call);

/* Has it end once all ranks do, or at once if it is `unused` on all. It does not block. */
void evi_mpi_engine_close(evi_mpi_engine *engine, bool unused);

/* Waits for that. False if messages may be left on the MPI communicator. */
bool evi_mpi_engine_destroy(evi_mpi_engine *engine);

#endif
