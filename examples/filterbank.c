/* Keeps one band of a file of complex64 samples, of any size: filterbank INPUT OUTPUT LOW HIGH, with the
 * band's edges in cycles per sample, from -0.5 to 0.5.
 *
 * The filter has 257 taps, so the output lags by 128 samples. It is applied by overlap-save: overlapping
 * frames go through one batched FFT, a product with the filter's response, and the inverse. The file goes
 * through in chunks, several at once, so that reading and writing overlap with the device's work. */
#include "system.h"

#include <evcl/evcl.h>

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum {
    HISTORY = 256, /* one less than the taps */
    FRAME = 4096,
    HOP = FRAME - HISTORY,
    FRAMES = 64,
    CHUNK = FRAMES * HOP,
    SLOTS = 4
};

typedef struct sample {
    float real, imag;
} sample;

typedef struct slot {
    sample *input;  /* the end of the chunk before, and then its own samples */
    sample *output; /* for those alone */
    size_t count;   /* 0 while it is free */
    evcl_event done;
} slot;

typedef struct filterbank {
    evcl_queue *q;
    evcl_array response;
    slot slots[SLOTS];
    const char *input_path, *output_path;
} filterbank;

/* A sinc under a Hann window, moved to the middle of the band. */
static void design_filter(filterbank *bank, double low, double high)
{
    evcl_eval(bank->q,
              "t = arange(history + 1, dtype=float32) - history // 2\n"
              "taps = where(t == 0, high - low, sin(pi * (high - low) * t) / (pi * t))\n"
              "taps = taps * cos(pi * t / history) ** 2 * exp(1j * pi * (low + high) * t)\n"
              "response = fft.fft(taps, frame)",
              EVCL_NAMES(evcl_let("low", evcl_float(low)), evcl_let("high", evcl_float(high)),
                         evcl_let("history", evcl_int(HISTORY)), evcl_let("frame", evcl_int(FRAME)),
                         evcl_bind("response", &bank->response)),
              NULL, NULL);
}

/* Every chunk has the same shape, and so the same two plans. */
static evcl_event enqueue_chunk(const filterbank *bank, const slot *chunk)
{
    evcl_queue *q = bank->q;
    evcl_array samples = {0}, frames = {0};
    evcl_upload(q, &samples, EVCL_COMPLEX64, EVCL_SHAPE(HISTORY + CHUNK), chunk->input,
                (HISTORY + CHUNK) * sizeof(sample), NULL);
    evcl_fft(q, &frames, evcl_as_strided(samples, EVCL_SHAPE(FRAMES, FRAME), (const int64_t[]){HOP, 1}), NULL,
             NULL);
    evcl_multiply(q, &frames, frames, bank->response, NULL);
    evcl_ifft(q, &frames, frames, NULL, NULL);
    /* The start of each frame has wrapped round. */
    evcl_event done = evcl_download(q, chunk->output, CHUNK * sizeof(sample),
                                    evcl_slice(frames, 1, HISTORY, FRAME, 1), NULL);
    evcl_free(&samples);
    evcl_free(&frames);
    return done;
}

static bool complain(const char *path, const char *cause)
{
    fprintf(stderr, "filterbank: %s: %s\n", path, cause);
    return false;
}

static bool read_chunk(const filterbank *bank, slot *chunk, const slot *previous, FILE *input)
{
    memcpy(chunk->input, previous->input + CHUNK, HISTORY * sizeof(sample));
    size_t bytes = fread(chunk->input + HISTORY, 1, CHUNK * sizeof(sample), input);
    if (ferror(input))
        return complain(bank->input_path, strerror(errno));
    if (bytes % sizeof(sample))
        return complain(bank->input_path, "it ends in the middle of a sample");
    chunk->count = bytes / sizeof(sample);
    memset(chunk->input + HISTORY + chunk->count, 0, (CHUNK - chunk->count) * sizeof(sample));
    return true;
}

static bool pump(filterbank *bank, FILE *input, FILE *output)
{
    unsigned long long written = 0;
    for (int turn = 0, idle = 0; idle < SLOTS; turn = (turn + 1) % SLOTS) {
        slot *chunk = &bank->slots[turn];
        if (evcl_wait(chunk->done) != EVCL_OK)
            return evcl_finish(bank->q), complain("evcl", evcl_message(bank->q));
        if (fwrite(chunk->output, sizeof(sample), chunk->count, output) != chunk->count)
            return complain(bank->output_path, strerror(errno));
        written += chunk->count;
        if (!read_chunk(bank, chunk, &bank->slots[(turn + SLOTS - 1) % SLOTS], input))
            return false;
        idle = chunk->count ? 0 : idle + 1;
        if (chunk->count)
            chunk->done = enqueue_chunk(bank, chunk);
    }
    printf("%llu samples filtered\n", written);
    return true;
}

static bool filter_file(filterbank *bank)
{
    if (is_same_file(bank->input_path, bank->output_path))
        return complain(bank->output_path, "it would overwrite the input");
    FILE *input = open_input(bank->input_path);
    if (!input)
        return complain(bank->input_path, strerror(errno));
    FILE *output = fopen(bank->output_path, "wb");
    bool ok = output ? pump(bank, input, output) : complain(bank->output_path, strerror(errno));
    if (output && fclose(output) != 0 && ok)
        ok = complain(bank->output_path, strerror(errno));
    fclose(input);
    return ok;
}

static bool allocate_slot(slot *chunk, evcl_context *ctx)
{
    void *memory;
    const size_t bytes = (HISTORY + 2 * CHUNK) * sizeof(sample);
    if (evcl_host_alloc(&memory, ctx, bytes) != EVCL_OK)
        return false;
    chunk->input = memset(memory, 0, bytes);
    chunk->output = chunk->input + HISTORY + CHUNK;
    return true;
}

static bool parse_frequency(const char *text, double *frequency)
{
    char *end;
    *frequency = strtod(text, &end);
    return end != text && !*end && *frequency >= -0.5 && *frequency <= 0.5;
}

int main(int argc, char **argv)
{
    double low, high;
    if (argc != 5 || !parse_frequency(argv[3], &low) || !parse_frequency(argv[4], &high) || low >= high)
        return fputs("usage: filterbank INPUT OUTPUT LOW HIGH, with -0.5 <= LOW < HIGH <= 0.5\n", stderr), 2;
    evcl_context *ctx;
    filterbank bank = {.input_path = argv[1], .output_path = argv[2]};
    bool ok = evcl_context_create(&ctx, NULL) == EVCL_OK &&
              evcl_queue_create(&bank.q, ctx,
                                EVCL_PARAMS(queue, .dependencies = EVCL_DEPENDENCIES_INFERRED)) == EVCL_OK;
    for (int i = 0; ok && i < SLOTS; i++)
        ok = allocate_slot(&bank.slots[i], ctx);
    if (ok) {
        design_filter(&bank, low, high);
        ok = evcl_finish(bank.q) == EVCL_OK ? filter_file(&bank) : complain("evcl", evcl_message(bank.q));
    } else {
        complain("evcl", evcl_message(NULL));
    }
    evcl_context_destroy(ctx);
    return !ok;
}
