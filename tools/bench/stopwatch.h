/* Times several ways to do a job in turns, so that a noisy machine slows all alike. */
#ifndef STOPWATCH_H
#define STOPWATCH_H

#include <stdbool.h>

enum {
    MOST_ENTRANTS = 8,
    MOST_REPEATS = 999
};

typedef struct entrant {
    bool (*run)(const void *subject,
                int variant); /* does the job and waits for it; false after printing why not */
    const void *subject;
    int variant;
} entrant;

/* Seconds on a steady clock. */
double stopwatch_now(void);

/* An entrant can leave a part of its run out of its time. */
void stopwatch_pause(void);
void stopwatch_resume(void);

/* Gives each entrant's warm median, in seconds. A race that has taken two seconds makes do with three
 * repeats. */
bool race(const entrant *entrants, int count, int repeats, double *medians);

#endif
