/* A bank of chirps is stored as amplitudes and phases at a few frequencies. Each is expanded onto a fine grid
 * by one prepared call, whose arrays and range change from chirp to chirp, and is then compared with its
 * formula.
 *
 * waveform [OUTPUT.npy] */
#include <evcl/evcl.h>

#include <complex.h>
#include <math.h>
#include <stdio.h>

enum {
    CHIRPS = 16,
    COARSE = 512,
    FINE = 1 << 15
};

static const double lowest_hertz = 20, hertz_per_bin = 1.0 / 128;

/* The leading order for two stars that spiral together. `mass` is their chirp mass, in suns. */
static double mass_of(int chirp)
{
    return 8 + chirp;
}

static double amplitude_at(double mass, double hertz)
{
    return pow(mass, 5.0 / 6) * pow(hertz / lowest_hertz, -7.0 / 6);
}

static double phase_at(double mass, double hertz)
{
    const double pi_seconds_per_sun = 1.5474e-5;
    return 3.0 / 128 * pow(pi_seconds_per_sun * mass * hertz, -5.0 / 3);
}

/* The stars merge at about 1,900 Hz for one sun. */
static int64_t bins_of(double mass)
{
    return (int64_t)((1900 / mass - lowest_hertz) / hertz_per_bin);
}

typedef struct bank {
    evcl_array amplitudes, phases; /* a row of COARSE for each chirp */
    evcl_array places;             /* where each fine frequency lies among the coarse ones, such as 17.25 */
} bank;

static bank make_bank(evcl_queue *q)
{
    static float hertz[COARSE], counted[COARSE], amplitudes[CHIRPS][COARSE], phases[CHIRPS][COARSE];
    const double highest_hertz = lowest_hertz + FINE * hertz_per_bin;
    for (int i = 0; i < COARSE; i++) {
        counted[i] = (float)i;
        hertz[i] = (float)(lowest_hertz * pow(highest_hertz / lowest_hertz, i / (COARSE - 1.0)));
        for (int chirp = 0; chirp < CHIRPS; chirp++) {
            amplitudes[chirp][i] = (float)amplitude_at(mass_of(chirp), hertz[i]);
            phases[chirp][i] = (float)phase_at(mass_of(chirp), hertz[i]);
        }
    }
    bank made = {0};
    evcl_array coarse = {0}, indices = {0}, fine = {0};
    evcl_upload(q, &made.amplitudes, EVCL_FLOAT32, EVCL_SHAPE(CHIRPS, COARSE), amplitudes, sizeof amplitudes,
                NULL);
    evcl_upload(q, &made.phases, EVCL_FLOAT32, EVCL_SHAPE(CHIRPS, COARSE), phases, sizeof phases, NULL);
    evcl_upload(q, &coarse, EVCL_FLOAT32, EVCL_SHAPE(COARSE), hertz, sizeof hertz, NULL);
    evcl_upload(q, &indices, EVCL_FLOAT32, EVCL_SHAPE(COARSE), counted, sizeof counted, NULL);
    evcl_linspace(q, &fine, EVCL_FLOAT32, evcl_float(lowest_hertz), evcl_float(highest_hertz), FINE, false,
                  NULL);

    /* All chirps share their frequencies, so one search serves them all. */
    evcl_interp(q, &made.places, fine, coarse, indices, EVCL_PARAMS(interp, .dtype = EVCL_FLOAT32), NULL);
    return made;
}

static const char arguments[] =
    "out cfloat_t strain, const float *amplitudes, const float *phases, float place";

static const char expansion[] =
    "int below = (int)place;\n"
    "float amplitude = mix(amplitudes[below], amplitudes[below + 1], place - below);\n"
    "float phase = mix(phases[below], phases[below + 1], place - below);\n"
    "strain = cfloat_new(amplitude * cos(phase), amplitude * sin(phase));";

static bool expand(evcl_context *ctx, evcl_queue *q, const bank *stored, evcl_array *strains)
{
    evcl_elementwise_kernel *kernel;
    evcl_prepared *prepared;
    if (evcl_elementwise_kernel_create(
            &kernel, ctx, EVCL_PARAMS(elementwise_kernel, .arguments = arguments, .body = expansion)) !=
        EVCL_OK)
        return fprintf(stderr, "%s\n", evcl_message(NULL)), false;
    evcl_zeros(q, strains, EVCL_COMPLEX64, EVCL_SHAPE(CHIRPS, FINE), NULL);
    if (evcl_elementwise_prepare(q, &prepared, kernel,
                                 EVCL_ARGS(evcl_index(*strains, 0, 0), evcl_index(stored->amplitudes, 0, 0),
                                           evcl_index(stored->phases, 0, 0), stored->places),
                                 NULL) != EVCL_OK)
        return true; /* the queue has kept the cause */
    for (int chirp = 0; chirp < CHIRPS; chirp++) {
        evcl_prepared_set_argument(prepared, 0, evcl_index(*strains, 0, chirp));
        evcl_prepared_set_argument(prepared, 1, evcl_index(stored->amplitudes, 0, chirp));
        evcl_prepared_set_argument(prepared, 2, evcl_index(stored->phases, 0, chirp));
        evcl_prepared_set_range(prepared, EVCL_RANGE(0, bins_of(mass_of(chirp)), 1));
        evcl_prepared_run(q, prepared, NULL);
    }
    evcl_prepared_destroy(prepared);
    evcl_elementwise_kernel_destroy(kernel);
    return true;
}

static double relative_error(const float complex *strain, double mass)
{
    double error = 0, power = 0;
    for (int bin = 0; bin < FINE; bin++) {
        const double hertz = lowest_hertz + bin * hertz_per_bin;
        const double amplitude = bin < bins_of(mass) ? amplitude_at(mass, hertz) : 0;
        error += pow(cabs(strain[bin] - amplitude * cexp(I * phase_at(mass, hertz))), 2);
        power += amplitude * amplitude;
    }
    return sqrt(error / power);
}

static bool run(evcl_context *ctx, evcl_queue *q, const char *path)
{
    static float complex results[CHIRPS][FINE];
    const bank stored = make_bank(q);
    evcl_array strains = {0};
    if (!expand(ctx, q, &stored, &strains))
        return false;
    evcl_download(q, results, sizeof results, strains, NULL);
    if (path)
        evcl_save(q, path, strains, NULL);
    if (evcl_finish(q) != EVCL_OK)
        return fprintf(stderr, "%s\n", evcl_message(q)), false;
    for (int chirp = 0; chirp < CHIRPS; chirp++)
        printf("%2.0f suns: %5d bins, off by %.2f%%\n", mass_of(chirp), (int)bins_of(mass_of(chirp)),
               100 * relative_error(results[chirp], mass_of(chirp)));
    return true;
}

int main(int argc, char **argv)
{
    if (argc > 2)
        return fputs("usage: waveform [OUTPUT.npy]\n", stderr), 2;
    evcl_context *ctx;
    evcl_queue *q;
    bool ok = evcl_context_create(&ctx, NULL) == EVCL_OK && evcl_queue_create(&q, ctx, NULL) == EVCL_OK;
    if (!ok)
        fprintf(stderr, "%s\n", evcl_message(NULL));
    ok = ok && run(ctx, q, argv[1]);
    evcl_context_destroy(ctx);
    return !ok;
}
