/* Counts the words of a text file, as `LC_ALL=C wc -w` does: a word starts wherever a blank is followed by
 * something else. */
#include "system.h"

#include <evcl/evcl.h>

#include <errno.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* The file's bytes after one leading blank, which makes the first word start like all the others. */
static unsigned char *read_text(const char *path, size_t *size)
{
    FILE *file = open_input(path);
    unsigned char *text = NULL;
    *size = 1;
    for (size_t capacity = 1 << 20; file; capacity *= 2) {
        unsigned char *grown = realloc(text, capacity);
        if (!grown)
            break;
        text = grown;
        text[0] = ' ';
        *size += fread(text + *size, 1, capacity - *size, file);
        if (ferror(file))
            break;
        if (*size < capacity) {
            fclose(file);
            return text;
        }
    }
    fprintf(stderr, "wordcount: cannot read %s: %s\n", path, strerror(errno));
    if (file)
        fclose(file);
    free(text);
    return NULL;
}

/* Only the read waits, and no call lists an event: evcl infers the edges from the arrays. */
static evcl_status count_words(evcl_queue *q, const unsigned char *text, size_t size, int64_t *words)
{
    evcl_array bytes = {0}, x = {0}, control = {0}, starts = {0}, count = {0};
    evcl_scope_begin(q);
    evcl_upload(q, &bytes, EVCL_UINT8, EVCL_SHAPE((int64_t)size), text, size, NULL);

    /* x is true for a blank: a space, or one of \t \n \v \f \r, which are 9 to 13. Smaller bytes wrap. */
    evcl_equal(q, &x, bytes, evcl_int(' '), NULL);
    evcl_subtract(q, &bytes, bytes, evcl_int('\t'), NULL);
    evcl_less_equal(q, &control, bytes, evcl_int('\r' - '\t'), NULL);
    evcl_free(&bytes);
    evcl_logical_or(q, &x, x, control, NULL);
    evcl_free(&control);

    evcl_array before = evcl_slice(x, 0, EVCL_NONE, -1, 1); /* x[:-1] */
    evcl_array after = evcl_slice(x, 0, 1, EVCL_NONE, 1);   /* x[1:] */
    evcl_greater(q, &starts, before, after, NULL);
    evcl_count_nonzero(q, &count, starts, NULL, NULL);
    evcl_scope_end(q, EVCL_ARGS(count));
    evcl_status status = evcl_read_int64(q, words, count, NULL);
    evcl_free(&count);
    return status;
}

int main(int argc, char **argv)
{
    if (argc != 2)
        return fputs("usage: wordcount FILE\n", stderr), 2;
    size_t size;
    unsigned char *text = read_text(argv[1], &size);
    if (!text)
        return 1;

    evcl_context *ctx;
    evcl_queue *q = NULL;
    int64_t words = 0;
    evcl_status status = evcl_context_create(&ctx, NULL);
    if (status == EVCL_OK)
        status = evcl_queue_create(&q, ctx, NULL);
    if (status == EVCL_OK)
        status = count_words(q, text, size, &words);
    if (status == EVCL_OK)
        printf("%" PRId64 " %s\n", words, argv[1]);
    else
        fprintf(stderr, "wordcount: %s\n", evcl_message(q));
    evcl_context_destroy(ctx);
    free(text);
    return status != EVCL_OK;
}
