#include "multi/mpi/site.h"

#include "base/os_thread.h"

#include <evcl/deferred.h>
#include <evcl/queue.h>

enum {
    ABANDON_POLLS = 1000,
    ABANDON_PAUSE_NS = 1000 * 1000
};

bool evi_mpi_check(evi_error *error, const char *function, int code)
{
    if (code == MPI_SUCCESS)
        return true;
    char text[MPI_MAX_ERROR_STRING] = "";
    int length;
    MPI_Error_string(code, text, &length);
    return evi_fail(error, EVCL_ERROR_IO, "%s failed with \"%s\"", function, text);
}

bool evi_mpi_check_status(evi_error *error, evcl_status status)
{
    return status == EVCL_OK || evi_fail(error, status, "%s", evcl_message(NULL));
}

bool evi_mpi_check_comm(MPI_Comm mpi, evi_error *error)
{
    int started = 0, finalized = 0, between_groups = 0;
    MPI_Initialized(&started);
    MPI_Finalized(&finalized);
    if (!started || finalized)
        return evi_fail(error, EVCL_ERROR_ARGUMENT, "MPI was %s", started ? "finalized" : "not initialized");
    if (mpi == MPI_COMM_NULL)
        return evi_fail(error, EVCL_ERROR_ARGUMENT, "the communicator is MPI_COMM_NULL");
    return evi_mpi_check(error, "MPI_Comm_test_inter", MPI_Comm_test_inter(mpi, &between_groups)) &&
           (!between_groups || evi_fail(error, EVCL_ERROR_ARGUMENT, "an intercommunicator cannot be used"));
}

evcl_status evi_mpi_report(const evi_error *error)
{
    if (error->status != EVCL_OK)
        evcl_refuse(NULL, NULL, error->status, error->message);
    return error->status;
}

bool evi_mpi_abandon_requests(MPI_Request *requests, int count)
{
    int ended = 0;
    for (int i = 0; i < count; i++)
        if (requests[i] != MPI_REQUEST_NULL)
            MPI_Cancel(&requests[i]);
    for (int poll = 0; poll < ABANDON_POLLS; poll++) {
        if (MPI_Testall(count, requests, &ended, MPI_STATUSES_IGNORE) != MPI_SUCCESS)
            break;
        if (ended)
            return true;
        evi_thread_sleep(ABANDON_PAUSE_NS);
    }
    for (int i = 0; i < count; i++)
        if (requests[i] != MPI_REQUEST_NULL)
            MPI_Request_free(&requests[i]);
    return false;
}
