/* Runs a check in a process of its own, so that a driver's crash or hang ends only that. */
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

/* Runs the command with the arguments up to a NULL. It must exit with its verdict. */
outcome run_isolated(const char *const *arguments, int most_seconds);

#endif
