/* Resident memory over ten million operations. */
#include "areas.h"

#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

static double resident_mebibytes(void)
{
    char line[256] = "", *second;
    FILE *file = fopen("/proc/self/statm", "r");
    if (file && !fgets(line, sizeof line, file))
        line[0] = '\0';
    if (file)
        fclose(file);
    strtol(line, &second, 10);
    return (double)strtol(second, NULL, 10) * (double)sysconf(_SC_PAGESIZE) / (1 << 20);
}

/* A chain that allocates and frees its results, and never waits. */
bool bench_memory(const ceiling *kernels, int repeats)
{
    enum {
        OPERATIONS = 10 * 1000 * 1000,
        SETTLED_AFTER_ONE_IN = 5
    };
    evcl_queue *q = kernels->data->q;
    evcl_array count = {0};
    (void)repeats;
    evcl_zeros(q, &count, EVCL_INT32, EVCL_SHAPE_0D, NULL);
    double first = 0;
    for (int i = 1; i <= OPERATIONS; i++) {
        evcl_array next = {0};
        evcl_add(q, &next, count, evcl_int(1), NULL);
        evcl_free(&count);
        count = next;
        if (i == OPERATIONS / SETTLED_AFTER_ONE_IN)
            first = resident_mebibytes();
    }
    report((finding){.unit = "MiB more than after a fifth of 10^7 operations",
                     .figure = resident_mebibytes() - first},
           "resident_memory");
    int32_t total = 0;
    evcl_download(q, &total, sizeof total, count, NULL);
    return finish(q) && (total == OPERATIONS || (fputs("evcl bench: operations were lost\n", stderr), false));
}
