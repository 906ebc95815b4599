/* All that the benchmark prints on stdout: a table, or with --json one object on each line. */
#ifndef REPORT_H
#define REPORT_H

#include "base/error.h"

#include <evcl/evcl.h>

/* Whatever is left zero is not printed. */
typedef struct finding {
    double seconds; /* evcl's */
    double bytes;   /* that the job must move */

    const char *rival; /* what was timed in turns with it, such as "ceiling" */
    double rival_seconds;

    const char *unit; /* of one more figure, which may be zero */
    double figure;
} finding;

void report_begin(bool json, const evcl_context *ctx, int log2_count, int repeats);

/* Of the findings that follow. */
void report_area(const char *name);

/* The job's name is formatted as by printf, and no other job may have it. */
void report(finding found, const char *job, ...) EVI_PRINTF(2);

#endif
