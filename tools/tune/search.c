#include "search.h"

#include "../bench/stopwatch.h"
#include "../cli/options.h"
#include "../cli/progress.h"

#include <math.h>
#include <stdio.h>
#include <string.h>

enum {
    REPEATS = 9
};

/* A value replaces another if its jobs gain this on average and none loses more, in two races. */
#define LEAST_GAIN 1.03
#define MOST_LOSS 1.10

bool tuning_of(tuning *t, const evcl_context *ctx)
{
    evcl_status status = evcl_tuning_count(ctx, &t->count);
    t->count = t->count < MOST_NUMBERS ? t->count : MOST_NUMBERS;
    for (int i = 0; status == EVCL_OK && i < t->count; i++) {
        t->numbers[i].size = sizeof t->numbers[i];
        status = evcl_tuning_describe(ctx, i, &t->numbers[i]);
    }
    return status == EVCL_OK || complain("%s", without_function(evcl_message(NULL)));
}

tuning_text text_of(const tuning *t)
{
    tuning_text all = {"builtin"};
    for (const evcl_tuning_number *n = t->numbers; n < t->numbers + t->count; n++) {
        const size_t used = strlen(all.text);
        if (n->value != n->builtin)
            snprintf(all.text + used, sizeof all.text - used, ",%s=%d", n->name, n->value);
    }
    return all;
}

/* Candidates that differ in one number. The first has its present value. */
typedef struct field {
    int count;
    int values[MOST_ENTRANTS];
    candidate candidates[MOST_ENTRANTS];
    bool jobs[TUNE_JOBS];
} field;

/* Times in turns, as multiples of the first candidate's. */
static bool time_job(const candidate *candidates, int count, int job, double *times)
{
    entrant entrants[MOST_ENTRANTS];
    for (int i = 0; i < count; i++)
        entrants[i] = (entrant){candidate_run, &candidates[i], job};
    if (!race(entrants, count, REPEATS, times))
        return false;
    for (int i = count - 1; i >= 0; i--)
        times[i] /= times[0];
    return true;
}

/* Lowers each candidate's gain to the geometric mean of its jobs' speeds, or to 0 if one of them loses. */
static bool judge(const field *f, double *gains)
{
    double logs[MOST_ENTRANTS] = {0}, times[MOST_ENTRANTS];
    int jobs = 0;
    for (int job = 0; job < TUNE_JOBS; job++) {
        if (!f->jobs[job])
            continue;
        if (!time_job(f->candidates, f->count, job, times))
            return false;
        jobs++;
        for (int i = 0; i < f->count; i++)
            logs[i] -= times[i] > MOST_LOSS ? INFINITY : log(times[i]);
    }
    for (int i = 0; i < f->count; i++)
        gains[i] = fmin(gains[i], exp(logs[i] / jobs));
    return true;
}

/* A candidate that cannot run, or is wrong, is reported and left out. */
static bool enter(field *f, testbed *bed, tuning t, int index, int value)
{
    candidate *c = &f->candidates[f->count];
    t.numbers[index].value = f->values[f->count] = value;
    const bool opened = candidate_open(c, bed, text_of(&t).text);
    const char *fault = NULL;
    for (int job = 0; opened && !fault && job < TUNE_JOBS; job++)
        if (f->jobs[job] && (fault = candidate_check(c, bed, job))) {
            progress_clear();
            complain("%s=%d is left out. Job '%s': %s", t.numbers[index].name, value, tune_jobs[job].name,
                     without_function(fault));
        }
    if (opened && !fault)
        f->count++;
    else
        candidate_close(c);
    return opened;
}

static bool choose(const field *f, evcl_tuning_number *number)
{
    double gains[MOST_ENTRANTS];
    for (int i = 0; i < MOST_ENTRANTS; i++)
        gains[i] = INFINITY;
    /* The present value only has to be beaten if it works. */
    const bool defends = f->values[0] == number->value;
    int best = 0;
    for (int round = 0; f->count > 1 && round < 2 && (round == 0 || best); round++) {
        if (!judge(f, gains))
            return false;
        best = 0;
        for (int i = 1; i < f->count; i++)
            best = gains[i] > gains[best] && (!defends || gains[i] >= LEAST_GAIN) ? i : best;
    }
    number->value = f->count ? f->values[best] : number->builtin;
    return true;
}

typedef struct budget {
    double began, seconds;
} budget;

static double share_spent(const budget *b)
{
    return (stopwatch_now() - b->began) / b->seconds;
}

/* Clears *whole if the time ran out before each value had been tried. */
static bool search_number(tuning *t, int index, testbed *bed, const budget *b, bool *whole)
{
    evcl_tuning_number *number = &t->numbers[index];
    field f = {0};
    char word[128];
    snprintf(word, sizeof word, " %s ", number->name);
    bool ok = true;
    progress_bar(fmax((double)index / t->count, share_spent(b)), number->name);
    for (int job = 0; ok && job < TUNE_JOBS; job++)
        if ((f.jobs[job] = testbed_has_job(bed, job) && strstr(tune_jobs[job].numbers, word)))
            ok = testbed_prepare(bed, job);
    ok = ok && enter(&f, bed, *t, index, number->value);
    for (int value = number->highest; ok && value >= number->lowest && f.count < MOST_ENTRANTS; value /= 2) {
        if (!(*whole = share_spent(b) < 1))
            break;
        const double within =
            log2((double)number->highest / value) / log2(2.0 * number->highest / number->lowest);
        progress_bar(fmax((index + within) / t->count, share_spent(b)), number->name);
        ok = value == number->value || enter(&f, bed, *t, index, value);
    }
    ok = ok && choose(&f, number);
    while (f.count)
        candidate_close(&f.candidates[--f.count]);
    return ok;
}

bool search(tuning *t, testbed *bed, int seconds, int *searched)
{
    const budget b = {stopwatch_now(), seconds};
    bool ok = true, whole = true;
    for (*searched = 0; ok && whole && *searched < t->count && share_spent(&b) < 1; *searched += whole)
        ok = search_number(t, *searched, bed, &b, &whole);
    progress_clear();
    return ok;
}

bool compare_tunings(const tuning *before, const tuning *after, testbed *bed)
{
    const tuning_text texts[] = {{"builtin"}, text_of(before), text_of(after)};
    enum {
        COUNT = sizeof texts / sizeof *texts
    };
    candidate candidates[COUNT] = {0};
    bool ok = true;
    for (int i = 0; ok && i < COUNT; i++)
        ok = candidate_open(&candidates[i], bed, texts[i].text);
    printf("%-22s%10s%10s\n", "speed over built-in", "before", "after");
    for (int job = 0; ok && job < TUNE_JOBS; job++) {
        if (!bed->jobs[job].input.dtype)
            continue;
        const char *fault = NULL;
        for (int i = 0; !fault && i < COUNT; i++)
            fault = candidate_check(&candidates[i], bed, job);
        double times[COUNT];
        if (fault)
            ok = complain("job '%s': %s", tune_jobs[job].name, without_function(fault));
        else if ((ok = time_job(candidates, COUNT, job, times)))
            printf("%-22s%10.2f%10.2f\n", tune_jobs[job].name, 1 / times[1], 1 / times[2]);
    }
    for (int i = 0; i < COUNT; i++)
        candidate_close(&candidates[i]);
    return ok;
}
