/* Selection by a mask that keeps a random half. */
#include "areas.h"

#include "stopwatch.h"

enum {
    PIECES = 64,
    CHECKED_IN_EACH = 1024
};

static const float threshold = 4; /* the middle of the workload's values */

typedef enum variant {
    COMPARE_AND_SELECT, /* x[y > 4], into a new array */
    SELECT,
    SELECT_BOUNDED,
    PARTITION,
    VARIANTS
} variant;

typedef struct selection_job {
    const workload *data;
    evcl_array x, y, z;
    evcl_array *mask, *count, *selected;
    int64_t kept_before[PIECES + 1]; /* each piece of the input */
} selection_job;

static bool run_selection(const void *subject, int which)
{
    const selection_job *job = subject;
    evcl_queue *q = job->data->q;
    evcl_free(job->selected);
    if (which == COMPARE_AND_SELECT)
        evcl_greater(q, job->mask, job->y, evcl_float(threshold), NULL);
    if (which == SELECT_BOUNDED)
        evcl_select_by_mask_bounded(q, EVCL_OUT(job->z), job->count, job->x, *job->mask, NULL, NULL);
    else if (which == PARTITION)
        evcl_partition_by_mask(q, EVCL_OUT(job->z), job->count, job->x, *job->mask, NULL, NULL);
    else
        evcl_select_by_mask(q, job->selected, job->x, *job->mask, NULL, NULL);
    return finish(q);
}

static void count_kept(selection_job *job)
{
    const int64_t length = job->data->count / PIECES;
    const float *y = job->data->host_y;
    int64_t kept = 0;
    for (int piece = 0; piece < PIECES; job->kept_before[++piece] = kept)
        for (int64_t i = piece * length; i < (piece + 1) * length; i++)
            kept += y[i] > threshold;
}

/* Whether the last of a piece's elements that are kept, or else of the others, lie just before `end`. */
static bool piece_is_right(const selection_job *job, evcl_array result, int piece, bool kept, int64_t end)
{
    const workload *data = job->data;
    const int64_t length = data->count / PIECES;
    float expected[CHECKED_IN_EACH], actual[CHECKED_IN_EACH];
    int64_t found = 0;
    for (int64_t i = (piece + 1) * length - 1; i >= piece * length && found < CHECKED_IN_EACH; i--)
        if ((data->host_y[i] > threshold) == kept)
            expected[found++] = data->host_x[i];
    const evcl_array window = evcl_slice(result, 0, end - found, end, 1);
    evcl_download(data->q, actual, evcl_nbytes(window), window, NULL);
    bool right = finish(data->q) && evcl_size(window) == found;
    for (int64_t i = 0; right && i < found; i++)
        right = actual[i] == expected[found - 1 - i];
    return right;
}

static bool is_selected(const selection_job *job, int which)
{
    const workload *data = job->data;
    const int64_t *before = job->kept_before, length = data->count / PIECES;
    evcl_fill(data->q, EVCL_OUT(job->z), evcl_int(-1), NULL);
    if (!run_selection(job, which))
        return false;
    const evcl_array result = job->selected->dtype ? *job->selected : job->z;
    int64_t kept = evcl_size(result);
    if (!job->selected->dtype)
        evcl_download(data->q, &kept, sizeof kept, *job->count, NULL);
    bool right = finish(data->q) && kept == before[PIECES];
    for (int piece = 0; right && piece < PIECES; piece++)
        right = piece_is_right(job, result, piece, true, before[piece + 1]) &&
                (which != PARTITION ||
                 piece_is_right(job, result, piece, false, kept + (piece + 1) * length - before[piece + 1]));
    return right;
}

bool bench_selection(const ceiling *kernels, int repeats)
{
    static const char *const names[VARIANTS] = {"compare_and_select", "select_by_mask",
                                                "select_by_mask_bounded", "partition_by_mask"};
    const workload *data = kernels->data;
    evcl_array mask = {0}, count = {0}, selected = {0};
    selection_job job = {data,
                         evcl_slice(data->x, 0, 0, data->count, 1),
                         evcl_slice(data->y, 0, 0, data->count, 1),
                         evcl_slice(data->z, 0, 0, data->count, 1),
                         &mask,
                         &count,
                         &selected,
                         {0}};
    count_kept(&job);
    bool ok = true;
    entrant entrants[VARIANTS];
    double seconds[VARIANTS];
    for (int which = 0; ok && which < VARIANTS; which++) {
        entrants[which] = (entrant){run_selection, &job, which};
        ok = check_result(is_selected(&job, which), names[which]);
    }
    ok = ok && race(entrants, VARIANTS, repeats, seconds);
    for (int which = 0; ok && which < VARIANTS; which++)
        report((finding){.seconds = seconds[which]}, "%s", names[which]);
    evcl_free(&mask);
    evcl_free(&count);
    evcl_free(&selected);
    return ok;
}
