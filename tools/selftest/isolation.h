/* Runs a function in a process of its own, so that a driver's crash or hang ends only that. The calling
 * process must not have used OpenCL. */
#ifndef ISOLATION_H
#define ISOLATION_H

/* The first three are exit statuses, which are unlike those that a driver might exit with. */
typedef enum verdict {
    PASSED = 90,
    SKIPPED,
    FAILED,
    CRASHED,
    HUNG
} verdict;

typedef struct outcome {
    verdict verdict;
    double seconds;
    char output[8192]; /* the end of what it printed, and then how it died */
} outcome;

/* `run` passes by returning, and else exits with its verdict. */
outcome run_isolated(void (*run)(const void *subject), const void *subject, int most_seconds);

#endif
