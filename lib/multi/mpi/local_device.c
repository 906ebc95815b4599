/* A device for each rank of a machine. */
#include "base/os.h"
#include "base/params.h"
#include "base/text.h"
#include "multi/mpi/site.h"

#include <stdio.h>
#include <string.h>

static bool find_local_rank(MPI_Comm comm, int *rank, evi_error *error)
{
    MPI_Comm machine;
    if (!evi_mpi_check_comm(comm, error) ||
        !evi_mpi_check(error, "MPI_Comm_split_type",
                       MPI_Comm_split_type(comm, MPI_COMM_TYPE_SHARED, 0, MPI_INFO_NULL, &machine)))
        return false;
    MPI_Comm_rank(machine, rank);
    MPI_Comm_free(&machine);
    return true;
}

static bool is_same_model(int index, const evcl_device_info *model)
{
    evcl_device_info info = {.size = sizeof info};
    return evcl_device_describe(index, &info) == EVCL_OK && strcmp(info.name, model->name) == 0 &&
           strcmp(info.platform, model->platform) == 0;
}

static bool choose_device(const char *selector, int local_rank, int *index, evi_error *error)
{
    evcl_device_info model = {.size = sizeof model};
    int count, alike = 0;
    uint64_t number;
    if (!evi_mpi_check_status(error, evcl_device_choose(selector, index)) ||
        !evi_mpi_check_status(error, evcl_device_describe(*index, &model)) ||
        !evi_mpi_check_status(error, evcl_device_count(&count)))
        return false;
    if (!selector || !*selector)
        selector = evi_os_environment("EVCL_DEVICE");
    if (selector && evi_parse_unsigned(selector, &number))
        return true;
    for (int i = 0; i < count; i++)
        alike += is_same_model(i, &model);
    for (int i = 0, seen = 0; i < count && alike; i++)
        if (is_same_model(i, &model) && seen++ == local_rank % alike)
            *index = i;
    return true;
}

evcl_status evcl_mpi_context_create(evcl_context **ctx, MPI_Comm comm, const evcl_context_params *params)
{
    evi_error error = {.operation = __func__};
    evcl_context_params settings;
    int local_rank, index;
    if (ctx)
        *ctx = NULL;
    if (!find_local_rank(comm, &local_rank, &error) ||
        !evi_params_read(&settings, sizeof settings, params, &error) ||
        !choose_device(settings.device, local_rank, &index, &error))
        return evi_mpi_report(&error);
    char selector[16];
    snprintf(selector, sizeof selector, "%d", index);
    settings.size = sizeof settings;
    settings.device = selector;
    return evcl_context_create(ctx, &settings);
}
