#include "sampled.h"

#include "report.h"
#include "stopwatch.h"

static bool run_job(const void *subject, int variant)
{
    const job_family *family = subject;
    evcl_array result = {0};
    family->enqueue(family->subject, variant, &result);
    evcl_free(&result);
    return finish(family->q);
}

static bool check_job(const job_family *family, int variant)
{
    static union {
        float floats[SAMPLES];
        int64_t integers[SAMPLES];
    } values;
    evcl_array result = {0};
    if (family->prepare)
        family->prepare(family->subject, variant);
    family->enqueue(family->subject, variant, &result);
    int64_t step = sample_step(evcl_size(result));
    const evcl_array sample = evcl_slice(evcl_reshape(result, EVCL_SHAPE(-1)), 0, 0, EVCL_NONE, step);
    evcl_download(family->q, &values, evcl_nbytes(sample), sample, NULL);
    evcl_free(&result);
    if (!finish(family->q))
        return false;
    for (int64_t i = 0; i < evcl_size(sample); i++)
        if (!family->is_right(family->subject, variant, i * step,
                              sample.dtype == EVCL_FLOAT32 ? values.floats[i] : (double)values.integers[i]))
            return check_result(false, family->names[variant]);
    return true;
}

bool time_family(const job_family *family, int repeats)
{
    for (int variant = 0; family->names[variant]; variant++) {
        double seconds;
        if (!check_job(family, variant) || !race(&(entrant){run_job, family, variant}, 1, repeats, &seconds))
            return false;
        report((finding){.seconds = seconds}, "%s", family->names[variant]);
    }
    return true;
}
