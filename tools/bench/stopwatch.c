#include "stopwatch.h"

#include "base/os_thread.h"

#include <stdlib.h>

enum {
    WARM_UP_ROUNDS = 2,
    FEWEST_REPEATS = 3,
    PATIENCE_SECONDS = 2
};

double stopwatch_now(void)
{
    return 1e-9 * (double)evi_os_now();
}

static double paused_seconds;

void stopwatch_pause(void)
{
    paused_seconds -= stopwatch_now();
}

void stopwatch_resume(void)
{
    paused_seconds += stopwatch_now();
}

static int ascending(const void *a, const void *b)
{
    return (*(const double *)a > *(const double *)b) - (*(const double *)a < *(const double *)b);
}

static double median(double *values, int count)
{
    qsort(values, (size_t)count, sizeof *values, ascending);
    return values[count / 2];
}

bool race(const entrant *entrants, int count, int repeats, double *medians)
{
    static double seconds[MOST_ENTRANTS][WARM_UP_ROUNDS + MOST_REPEATS];
    double warm_since = 0;
    int done = -WARM_UP_ROUNDS;
    for (; done < repeats && (done < FEWEST_REPEATS || stopwatch_now() - warm_since < PATIENCE_SECONDS);
         done++) {
        if (done == 0)
            warm_since = stopwatch_now();
        for (int i = 0; i < count; i++) {
            paused_seconds = 0;
            double start = stopwatch_now();
            if (!entrants[i].run(entrants[i].subject, entrants[i].variant))
                return false;
            seconds[i][WARM_UP_ROUNDS + done] = stopwatch_now() - start - paused_seconds;
        }
    }
    for (int i = 0; i < count; i++)
        medians[i] = median(seconds[i] + WARM_UP_ROUNDS, done);
    return true;
}
