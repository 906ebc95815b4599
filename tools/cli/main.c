#include "../os/system.h"
#include "commands.h"
#include "options.h"

#include <evcl/evcl.h>

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static const char usage[] =
    "usage: evcl COMMAND [ARGUMENT...]\n"
    "\n"
    "  eval        run a NumPy-style program over files; see evcl eval --help\n"
    "  info        list the names, dtypes and shapes in a file; see evcl info --help\n"
    "  devices     list the OpenCL devices, and mark the one that evcl would use\n"
    "  selftest    check the device and its driver; see evcl selftest --help\n"
    "  bench       time operations beside hand-written OpenCL; see evcl bench --help\n"
    "  tune        fit the kernels to the device; see evcl tune --help\n"
    "  --version   print the library's version\n"
    "\n"
    "EVCL_DEVICE chooses a device by its index, by part of its name, or as cpu or gpu.\n";

static int dispatch(int argc, char **argv)
{
    const char *command = argc > 1 ? argv[1] : "";
    command_name = command;
    if (strcmp(command, "eval") == 0)
        return eval_command(argc - 2, argv + 2);
    if (strcmp(command, "info") == 0)
        return info_command(argc - 2, argv + 2);
    if (strcmp(command, "devices") == 0)
        return devices_command(argc - 2, argv + 2);
    if (strcmp(command, "selftest") == 0)
        return selftest_command(argc - 2, argv + 2);
    if (strcmp(command, "bench") == 0)
        return bench_command(argc - 2, argv + 2);
    if (strcmp(command, "tune") == 0)
        return tune_command(argc - 2, argv + 2);
    if (strcmp(command, "--version") == 0)
        return printf("evcl %s\n", evcl_version()), EXIT_SUCCESS;
    if (strcmp(command, "--help") == 0 || strcmp(command, "-h") == 0)
        return fputs(usage, stdout), EXIT_SUCCESS;
    if (*command)
        fprintf(stderr, "evcl: unknown command '%s'\n", command);
    return fputs(usage, stderr), EXIT_USAGE;
}

int main(int argc, char **argv)
{
    system_begin(argv[0]);
    int status = dispatch(argc, argv);
    if (fflush(stdout) != 0 || ferror(stdout))
        return fputs("evcl: cannot write the output\n", stderr), EXIT_FAILURE;
    return status;
}
