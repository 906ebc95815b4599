/* A two-dimensional FFT, beside VkFFT as an application would call it: one plan with its default settings, on
 * an in-order queue. That goes through the library's private copy of VkFFT, which is slow to compile. */
#include "areas.h"

#include "ops/fft/vkfft.h"
#include "stopwatch.h"

#include <complex.h>
#include <math.h>
#include <stdio.h>

enum {
    LARGEST_SIDE = 4096,
    CHECKED_TERMS = 4,
    OURS = 0,
    DIRECT = 1
};

typedef struct transform {
    const ceiling *kernels;
    int64_t side;
    evcl_array image, spectra[2];
    evi_vkfft *direct;
    evi_vkfft_buffers buffers;
} transform;

static bool run_transform(const void *subject, int variant)
{
    const transform *work = subject;
    evcl_queue *q = work->kernels->data->q;
    cl_command_queue queue = work->kernels->queue;
    if (variant == OURS) {
        evcl_fftn(q, EVCL_OUT(work->spectra[OURS]), work->image, NULL, NULL);
        return finish(q);
    }
    return check_opencl("running", evi_vkfft_enqueue(work->direct, queue, &work->buffers)
                                       ? clFinish(queue)
                                       : CL_INVALID_OPERATION);
}

static double complex term_on_host(const transform *work, int64_t row_term, int64_t column_term)
{
    static double complex roots[LARGEST_SIDE];
    const workload *data = work->kernels->data;
    int64_t side = work->side;
    for (int64_t i = 0; i < side; i++)
        roots[i] = cexp(-2 * M_PI * I * (double)i / (double)side);
    double complex sum = 0;
    for (int64_t i = 0; i < side * side; i++)
        sum +=
            (data->host_x[i] - data->host_y[i]) * roots[(i / side * row_term + i * column_term) & (side - 1)];
    return sum * (1 + 2 * I);
}

static bool check_terms(const transform *work)
{
    evcl_queue *q = work->kernels->data->q;
    for (int64_t k = 1; k <= CHECKED_TERMS; k++) {
        int64_t row = k * 1237 % work->side, column = k * 2903 % work->side;
        float complex terms[2];
        for (int i = 0; i < 2; i++)
            evcl_download(q, &terms[i], sizeof terms[i],
                          evcl_index(evcl_index(work->spectra[i], 0, row), 0, column), NULL);
        if (!finish(q))
            return false;
        double complex expected = term_on_host(work, row, column);
        for (int i = 0; i < 2; i++)
            if (!(cabs(terms[i] - expected) < 1e-4 * (double)work->side)) /* a term is about 7 * side */
                return fprintf(stderr, "evcl bench: %s FFT is wrong\n", i ? "VkFFT's" : "evcl's"), false;
    }
    return true;
}

static bool prepare(transform *work)
{
    const workload *data = work->kernels->data;
    const evcl_shape square = EVCL_SHAPE(work->side, work->side);
    evcl_array x = evcl_reshape(evcl_slice(data->x, 0, 0, work->side * work->side, 1), square);
    evcl_array y = evcl_reshape(evcl_slice(data->y, 0, 0, work->side * work->side, 1), square);
    evcl_eval(data->q, "image = (x - y) * (1 + 2j)",
              EVCL_NAMES(evcl_let("x", x), evcl_let("y", y), evcl_bind("image", &work->image)), NULL, NULL);
    for (int i = 0; i < 2; i++)
        evcl_zeros(data->q, &work->spectra[i], EVCL_COMPLEX64, square, NULL);
    if (!finish(data->q))
        return false;
    const evi_vkfft_settings settings = {.context = evcl_context_cl(data->ctx),
                                         .device = evcl_context_cl_device(data->ctx),
                                         .columns = (uint64_t)work->side,
                                         .rows = (uint64_t)work->side,
                                         .reads_apart = true};
    work->buffers = (evi_vkfft_buffers){.main = evcl_array_cl(work->spectra[DIRECT]),
                                        .apart = evcl_array_cl(work->image)};
    work->direct = evi_vkfft_open(&settings, &(evi_vkfft_facts){0});
    return check_opencl("planning", work->direct ? CL_SUCCESS : CL_INVALID_OPERATION);
}

bool bench_fft(const ceiling *kernels, int repeats)
{
    if (!evi_has_vkfft)
        return fputs("evcl bench: no fft, since evcl was built without VkFFT (libvkfft-dev)\n", stderr), true;
    transform work = {.kernels = kernels, .side = LARGEST_SIDE};
    while (work.side * work.side > kernels->data->count)
        work.side /= 2;
    double seconds[2];
    bool ok =
        prepare(&work) && run_transform(&work, OURS) && run_transform(&work, DIRECT) && check_terms(&work) &&
        race((entrant[]){{run_transform, &work, OURS}, {run_transform, &work, DIRECT}}, 2, repeats, seconds);
    if (ok)
        report((finding){.seconds = seconds[OURS],
                         .rival = "VkFFT",
                         .rival_seconds = seconds[DIRECT],
                         .unit = "on each side",
                         .figure = (double)work.side},
               "fft");
    evi_vkfft_close(work.direct);
    evcl_free(&work.image);
    evcl_free(&work.spectra[OURS]);
    evcl_free(&work.spectra[DIRECT]);
    return ok;
}
