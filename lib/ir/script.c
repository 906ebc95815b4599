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

bool evi_script_find_last_uses(evi_script *script)
{
    bool *loaded_later = evi_arena_allocate(&script->memory, script->words.count * sizeof(bool));
    for (size_t i = script->instructions.count; loaded_later && i-- > 0;) {
        evi_instruction *instruction = &script->instructions.items[i];
        if (instruction->code != EVI_CODE_LOAD && instruction->code != EVI_CODE_STORE)
            continue;
        evi_word *name = &script->words.items[instruction->operand];
        instruction->last_use = !loaded_later[instruction->operand];
        instruction->final_value = !name->last_store.line;
        loaded_later[instruction->operand] = instruction->code == EVI_CODE_LOAD;
        if (instruction->code == EVI_CODE_STORE && instruction->final_value)
            name->last_store = instruction->place;
    }
    return loaded_later;
}

void evi_script_release(evi_script *script)
{
    evi_vector_free(&script->instructions);
    evi_vector_free(&script->words);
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
