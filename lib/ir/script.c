#include "ir/script.h"

#include "base/hash.h"

static size_t bucket_of(const char *text, size_t length)
{
    return evi_hash(text, length, 0) % EVI_WORD_BUCKETS;
}

int evi_script_find_word(const evi_script *script, const char *text, size_t length)
{
    int at = script->buckets[bucket_of(text, length)] - 1;
    while (at >= 0 &&
           (strncmp(script->words.items[at].text, text, length) != 0 || script->words.items[at].text[length]))
        at = script->words.items[at].next - 1;
    return at;
}

int evi_script_add_word(evi_script *script, const char *text, size_t length)
{
    int found = evi_script_find_word(script, text, length),
        *bucket = &script->buckets[bucket_of(text, length)];
    if (found >= 0)
        return found;
    char *copy = evi_arena_allocate(&script->memory, length + 1);
    if (!copy ||
        !evi_vector_push(&script->words, (evi_word){.text = memcpy(copy, text, length), .next = *bucket}))
        return -1;
    *bucket = (int)script->words.count;
    return *bucket - 1;
}

int evi_script_add_private_word(evi_script *script, const char *text)
{
    return evi_vector_push(&script->words, (evi_word){.text = text}) ? (int)script->words.count - 1 : -1;
}

void evi_script_release(evi_script *script)
{
    evi_vector_free(&script->instructions);
    evi_vector_free(&script->words);
    evi_vector_free(&script->starred);
    evi_arena_release(&script->memory);
}

void evi_error_locate(evi_error *error, evi_place place, const char *subject)
{
    const evi_error plain = *error;
    const char *cause = plain.message + (plain.operation ? strlen(plain.operation) + 2 : 0);
    error->status = EVCL_OK;
    evi_error_set(error, plain.status, "line %d, column %d: %s%s%s", place.line, place.column,
                  subject ? subject : "", subject ? ": " : "", cause);
}
