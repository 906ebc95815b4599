#include "commands.h"

#include <evcl/evcl.h>

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static int fail(void)
{
    fprintf(stderr, "%s\n", evcl_message(NULL));
    return EXIT_FAILURE;
}

int devices_command(int argc, char **argv)
{
    if (argc == 1 && strcmp(argv[0], "--help") == 0)
        return puts(
                   "usage: evcl devices\n\nLists the OpenCL devices, and marks the one that evcl would use."),
               EXIT_SUCCESS;
    if (argc > 0)
        return fprintf(stderr, "evcl devices: unexpected argument '%s'\n", argv[0]), EXIT_USAGE;
    int count, chosen = -1;
    if (evcl_device_count(&count) != EVCL_OK)
        return fail();
    /* The list is most useful when EVCL_DEVICE matches nothing, so that failure is reported after it. */
    evcl_status choice = evcl_device_choose(NULL, &chosen);
    for (int index = 0; index < count; index++) {
        evcl_device_info info = {.size = sizeof info};
        if (evcl_device_describe(index, &info) != EVCL_OK)
            return fail();
        const char *type = info.type == EVCL_DEVICE_GPU   ? "GPU"
                           : info.type == EVCL_DEVICE_CPU ? "CPU"
                                                          : "accelerator";
        printf("%c %d  %s\n", index == chosen ? '*' : ' ', index, info.name);
        printf("     %s, %d compute units, %.1f GiB, %s; %s, driver %s\n", type, info.compute_units,
               (double)info.memory_bytes / (1 << 30), info.has_float64 ? "doubles" : "no doubles",
               info.platform, info.driver);
    }
    return choice == EVCL_OK ? EXIT_SUCCESS : fail();
}
