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

static bool has_word(evi_code code)
{
    return code == EVI_CODE_STRING || code == EVI_CODE_LOAD || code == EVI_CODE_IMPORT ||
           code == EVI_CODE_STORE || code == EVI_CODE_ATTRIBUTE || code == EVI_CODE_KEYWORD ||
           code == EVI_CODE_FOR;
}

bool evi_script_link(evi_script *script, const char *text, const void *key, evi_error *error)
{
    evi_script *other = evi_arena_allocate(&script->memory, sizeof *other);
    if (!other || !evi_vector_push(&script->linked, (evi_linked){key, other, NULL}))
        return evi_fail_host_memory(error);
    if (!evi_script_compile(other, text, error))
        return false;
    const int first = (int)script->words.count;
    for (int i = 0; i < (int)other->words.count; i++) {
        const char *word = other->words.items[i].text;
        const evi_word own = {.text = word,
                              .is_foreign = evi_script_find_word(other, word, strlen(word)) == i};
        if (!evi_vector_push(&script->words, own))
            return evi_fail_host_memory(error);
    }
    for (size_t i = 0; i < other->instructions.count; i++) {
        evi_instruction *instruction = &other->instructions.items[i];
        instruction->operand += has_word(instruction->code) ? first : 0;
        if (instruction->code == EVI_CODE_DEFINE) {
            instruction->definition->first_local += first;
            instruction->definition->is_linked = true;
            script->linked.items[script->linked.count - 1].definition = instruction;
        }
    }
    return true;
}

/* NOLINTNEXTLINE(misc-no-recursion): a linked script has no links */
void evi_script_release(evi_script *script)
{
    for (size_t i = 0; i < script->linked.count; i++)
        evi_script_release(script->linked.items[i].script);
    evi_vector_free(&script->linked);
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
