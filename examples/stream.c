/* Changes a file of any size to upper case, as `LC_ALL=C tr a-z A-Z` does, with at most 32 MiB on the device.
 *
 * The file goes through in chunks. Several are on their way at once, so reading, uploading, computing,
 * downloading and writing all overlap. */
#include "system.h"

#include <evcl/evcl.h>

#include <errno.h>
#include <stdio.h>
#include <string.h>

enum {
    CHUNK_BYTES = 2 << 20,
    SLOTS = 4,
    POOL_CAP_BYTES = 32 << 20
};

typedef struct slot {
    void *host;
    size_t bytes; /* 0 while it is free */
    evcl_event done;
} slot;

static evcl_event enqueue_chunk(evcl_queue *q, const slot *chunk)
{
    evcl_array text = {0}, letter = {0}, lower = {0};
    const evcl_shape shape = EVCL_SHAPE((int64_t)chunk->bytes);
    evcl_mirror(q, &text, EVCL_UINT8, shape, chunk->host,
                NULL); /* on a CPU, both transfers then copy nothing */
    evcl_upload(q, &text, EVCL_UINT8, shape, chunk->host, chunk->bytes, NULL);
    evcl_subtract(q, &letter, text, evcl_int('a'), NULL); /* smaller bytes wrap */
    evcl_less(q, &lower, letter, evcl_int(26), NULL);
    evcl_add(q, &letter, letter, evcl_int('A'), NULL);
    evcl_where(q, &text, lower, letter, text, NULL);
    evcl_event done = evcl_download(q, chunk->host, chunk->bytes, text, NULL);
    evcl_free(&text);
    evcl_free(&letter);
    evcl_free(&lower);
    return done;
}

static bool fail_on_file(const char *verb, const char *path)
{
    fprintf(stderr, "stream: cannot %s %s: %s\n", verb, path, strerror(errno));
    return false;
}

static bool pump(evcl_queue *q, slot *slots, FILE *input, FILE *output, char **paths)
{
    unsigned long long written = 0;
    for (int turn = 0, idle = 0; idle < SLOTS; turn = (turn + 1) % SLOTS) {
        slot *chunk = &slots[turn];
        if (evcl_wait(chunk->done) != EVCL_OK)
            return fprintf(stderr, "stream: %s\n", evcl_message(q)), false;
        if (fwrite(chunk->host, 1, chunk->bytes, output) != chunk->bytes)
            return fail_on_file("write", paths[1]);
        written += chunk->bytes;
        if (chunk->bytes)
            fprintf(stderr, "\r%llu MiB", written >> 20);
        chunk->bytes = fread(chunk->host, 1, CHUNK_BYTES, input);
        if (ferror(input))
            return fail_on_file("read", paths[0]);
        idle = chunk->bytes ? 0 : idle + 1;
        if (chunk->bytes)
            chunk->done = enqueue_chunk(q, chunk);
    }
    evcl_pool_stats pool = {.size = sizeof pool};
    evcl_pool_describe(evcl_queue_context(q), &pool);
    fprintf(stderr, "\r%llu bytes done, with a peak of %llu MiB in the pool\n", written,
            (unsigned long long)pool.peak_bytes >> 20);
    return true;
}

static bool convert(evcl_queue *q, slot *slots, char **paths)
{
    if (is_same_file(paths[0], paths[1]))
        return fputs("stream: the output would overwrite the input\n", stderr), false;
    FILE *input = open_input(paths[0]);
    if (!input)
        return fail_on_file("read", paths[0]);
    FILE *output = fopen(paths[1], "wb");
    bool ok = output ? pump(q, slots, input, output, paths) : fail_on_file("write", paths[1]);
    if (output && fclose(output) != 0 && ok)
        ok = fail_on_file("write", paths[1]);
    fclose(input);
    return ok;
}

int main(int argc, char **argv)
{
    if (argc != 3)
        return fputs("usage: stream INPUT OUTPUT\n", stderr), 2;
    evcl_context *ctx;
    evcl_queue *q;
    slot slots[SLOTS] = {0};
    bool ok =
        evcl_context_create(&ctx, EVCL_PARAMS(context, .pool_cap_bytes = POOL_CAP_BYTES)) == EVCL_OK &&
        evcl_queue_create(&q, ctx, EVCL_PARAMS(queue, .dependencies = EVCL_DEPENDENCIES_INFERRED)) == EVCL_OK;
    for (int i = 0; ok && i < SLOTS; i++)
        ok = evcl_host_alloc(&slots[i].host, ctx, CHUNK_BYTES) == EVCL_OK;
    if (!ok)
        fprintf(stderr, "stream: %s\n", evcl_message(NULL));
    ok = ok && convert(q, slots, argv + 1);
    evcl_context_destroy(ctx);
    return !ok;
}
