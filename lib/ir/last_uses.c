/* Finds where each value of a name is last needed, from the last instruction to the first. */
#include "ir/script.h"

#include <stdlib.h>

/* What may become of a name's value, on some path from here. A future has these for each word. */
enum {
    LOADED = 1,
    FINAL = 2
};

typedef struct analysis {
    evi_script *script;
    size_t words;
    const unsigned char *after_loop, *after_round;
    bool marks; /* else it only finds the future at the head of a loop */
} analysis;

static unsigned char *copy_of(const analysis *a, const unsigned char *future)
{
    unsigned char *copy = calloc(a->words + 1, 1);
    return copy && future ? memcpy(copy, future, a->words) : copy;
}

static void unite(const analysis *a, unsigned char *future, const unsigned char *other)
{
    for (size_t i = 0; i < a->words; i++)
        future[i] |= other[i];
}

static void use_name(const analysis *a, evi_instruction *use, unsigned char *future)
{
    evi_word *name = &a->script->words.items[use->operand];
    unsigned char *own = &future[use->operand];
    if (a->marks) {
        use->last_use = !(*own & LOADED) && !name->captured;
        use->final_value = *own & FINAL;
    }
    *own = use->code == EVI_CODE_LOAD ? *own | LOADED : 0;
    if (use->code == EVI_CODE_STORE && !name->last_store.line)
        name->last_store = use->place;
}

/* NOLINTBEGIN(misc-no-recursion): bounded by the limit on nesting */

static bool go_back(const analysis *a, evi_instruction *first, int count, unsigned char *future);

static bool through_if(const analysis *a, evi_instruction *header, unsigned char *future)
{
    unsigned char *other = copy_of(a, future);
    bool done = other && go_back(a, header + 1, header->operand, future) &&
                go_back(a, header + 1 + header->operand, header->length - header->operand, other);
    if (done)
        unite(a, future, other);
    free(other);
    return done;
}

static bool through_round(const analysis *a, evi_instruction *header, unsigned char *future)
{
    int condition = header->code == EVI_CODE_WHILE ? header->operand : 0;
    if (!go_back(a, header + 1 + condition, header->length - condition, future))
        return false;
    unite(a, future, a->after_loop);
    return go_back(a, header + 1, condition, future);
}

/* One round finds the future at the head: later ones add nothing to it. */
static bool through_loop(const analysis *a, evi_instruction *header, unsigned char *future)
{
    unsigned char *after = copy_of(a, future), *head = copy_of(a, NULL);
    analysis inner = {a->script, a->words, after, head, false};
    bool done = after && head && through_round(&inner, header, memset(future, 0, a->words));
    if (done && a->marks) {
        memcpy(head, future, a->words);
        inner.marks = true;
        done = through_round(&inner, header, future);
    }
    free(after);
    free(head);
    return done;
}

static bool through_function(const analysis *a, evi_instruction *header)
{
    unsigned char *future = copy_of(a, NULL);
    bool done = future && go_back(a, header + 1, header->length, future);
    free(future);
    return done;
}

static bool step_back(const analysis *a, evi_instruction *instruction, unsigned char *future)
{
    switch (instruction->code) {
    case EVI_CODE_LOAD:
    case EVI_CODE_STORE:
        use_name(a, instruction, future);
        return true;
    case EVI_CODE_IF:
        return through_if(a, instruction, future);
    case EVI_CODE_WHILE:
    case EVI_CODE_FOR:
        return through_loop(a, instruction, future);
    case EVI_CODE_DEFINE:
        return through_function(a, instruction);
    case EVI_CODE_BREAK:
    case EVI_CODE_CONTINUE:
        if (a->after_loop)
            memcpy(future, instruction->code == EVI_CODE_BREAK ? a->after_loop : a->after_round, a->words);
        return true;
    case EVI_CODE_RETURN:
        memset(future, 0, a->words);
        return true;
    default:
        return true;
    }
}

static bool go_back(const analysis *a, evi_instruction *first, int count, unsigned char *future)
{
    EVI_SMALL_VECTOR(int, 16) outermost;
    evi_small_vector_init(&outermost);
    bool done = true;
    for (int at = 0; done && at < count; at += 1 + first[at].length)
        done = evi_vector_push(&outermost, at);
    while (done && outermost.count)
        done = step_back(a, first + outermost.items[--outermost.count], future);
    evi_vector_free(&outermost);
    return done;
}

/* NOLINTEND(misc-no-recursion) */

bool evi_script_find_last_uses(evi_script *script)
{
    const analysis a = {.script = script, .words = script->words.count, .marks = true};
    unsigned char *future = copy_of(&a, NULL);
    bool done = future && go_back(&a, script->instructions.items, (int)script->instructions.count,
                                  memset(future, FINAL, a.words));
    free(future);
    return done;
}
