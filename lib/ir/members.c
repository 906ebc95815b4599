/* The names that a program takes from its caller. */
#include "ir/script.h"

#include "base/text.h"

#include <stdlib.h>

/* Of a function's own name, the word is private. */
static bool is_global(const evi_script *script, int word)
{
    const char *text = script->words.items[word].text;
    return evi_script_find_word(script, text, strlen(text)) == word;
}

static bool name_member(evi_script *script, evi_instruction *load)
{
    evi_text name = {0};
    const evi_word whole = script->words.items[load->operand];
    evi_text_printf(&name, "%s['%s']", whole.text, script->words.items[load[1].operand].text);
    int word = name.failed ? -1 : evi_script_add_word(script, name.data, name.length);
    evi_text_free(&name);
    if (word < 0)
        return false;
    script->words.items[word].captured |= whole.captured;
    load->operand = word;
    /* These do nothing, and keep the lengths of the blocks around them. */
    load[1] = load[2] = (evi_instruction){.code = EVI_CODE_DUPLICATE, .place = load->place};
    return true;
}

bool evi_script_name_members(evi_script *script)
{
    evi_instruction *code = script->instructions.items;
    size_t count = script->instructions.count, block_end = 0, runs_before = 0;
    size_t *first_store = calloc(script->words.count + 1, sizeof *first_store); /* its index plus 1 */
    bool named = first_store;
    for (size_t at = count; named && at-- > 0;)
        if (code[at].code == EVI_CODE_STORE)
            first_store[code[at].operand] = at + 1;
    for (size_t at = 0; named && at + 2 < count; at++) {
        if (at >= block_end) {
            block_end = at + 1 + (size_t)code[at].length;
            runs_before = code[at].code == EVI_CODE_DEFINE ? count : block_end;
        }
        if (code[at].code != EVI_CODE_LOAD || code[at + 1].code != EVI_CODE_STRING ||
            code[at + 2].code != EVI_CODE_GET_ITEM || !is_global(script, code[at].operand))
            continue;
        size_t store = first_store[code[at].operand];
        named = (store && store <= runs_before) || name_member(script, &code[at]);
    }
    free(first_store);
    return named;
}

bool evi_script_list_inputs(const evi_script *script, evi_word_list *inputs)
{
    const evi_instruction *code = script->instructions.items;
    bool *settled = calloc(script->words.count + 1, sizeof *settled), listed = settled;
    for (size_t at = 0, block_end = 0; listed && at < script->instructions.count; at++) {
        bool always_runs = at >= block_end;
        int word = code[at].operand;
        block_end = always_runs ? at + 1 + (size_t)code[at].length : block_end;
        if (code[at].code == EVI_CODE_LOAD && !settled[word] && is_global(script, word))
            listed = evi_vector_push(inputs, word);
        if (code[at].code == EVI_CODE_LOAD || (code[at].code == EVI_CODE_STORE && always_runs))
            settled[word] = true;
    }
    free(settled);
    return listed;
}
