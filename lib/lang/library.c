#include "lang/library.h"

#include "lang/flow.h"
#include "lang/functions.h"

#include <stdio.h>

static bool has_any_word(const evi_script *script, const char *words)
{
    for (size_t length; *words; words += length + (words[length] == '|'))
        if (evi_script_find_word(script, words, length = strcspn(words, "|")) >= 0)
            return true;
    return false;
}

static bool is_linked(const evi_script *script, const evi_library_function *function)
{
    for (size_t i = 0; i < script->linked.count; i++)
        if (script->linked.items[i].key == function)
            return true;
    return false;
}

static const evi_library_word *first_not_before(const char *text)
{
    size_t low = 0, high = evi_library_word_count;
    while (low < high) {
        const size_t middle = (low + high) / 2;
        if (strcmp(evi_library_words[middle].text, text) < 0)
            low = middle + 1;
        else
            high = middle;
    }
    return evi_library_words + low;
}

/* `user` is the script, or one that it is linked with. */
static bool link_for(evi_script *script, const evi_script *user, evi_error *error)
{
    const evi_library_word *end = evi_library_words + evi_library_word_count;
    for (size_t i = 0, count = user->words.count; i < count; i++) {
        const char *text = user->words.items[i].text;
        for (const evi_library_word *word = first_not_before(text);
             word < end && strcmp(word->text, text) == 0; word++) {
            const evi_library_function *function = word->function;
            const bool is_wanted = !function->extends_for || has_any_word(user, function->extends_for);
            if (is_wanted && !is_linked(script, function) &&
                !evi_script_link(script, function->source, function, error))
                return false;
        }
    }
    return true;
}

bool evi_compile_with_library(evi_script *script, const char *text, evi_error *error)
{
    bool linked = evi_script_compile(script, text, error) && link_for(script, script, error);
    for (size_t i = 0; linked && i < script->linked.count; i++)
        linked = link_for(script, script->linked.items[i].script, error);
    return linked && ((script->generator = evi_script_add_private_word(script, "numpy.random")) >= 0 ||
                      evi_fail_host_memory(error));
}

static const evi_linked *find(const evi_script *script, const char *name, bool extends)
{
    for (size_t i = 0; i < script->linked.count; i++) {
        const evi_library_function *function = script->linked.items[i].key;
        if ((function->extends_for != NULL) == extends && evi_find_choice(name, function->names) >= 0)
            return &script->linked.items[i];
    }
    return NULL;
}

const evi_linked *evi_find_linked(const evi_script *script, const char *name)
{
    return find(script, name, false);
}

static bool takes_keywords(const evi_machine *m, const evi_definition *function, evi_value *const *arguments,
                           int count)
{
    const evi_word *parameters = m->script->words.items + function->first_local;
    for (int i = 0; i < count; i++) {
        bool takes = arguments[i]->kind != EVI_VALUE_KEYWORD;
        for (int k = 0; !takes && k < function->parameter_count; k++)
            takes = strcmp(parameters[k].text, arguments[i]->text) == 0;
        if (!takes)
            return false;
    }
    return true;
}

/* Whether the function's name, a keyword or a string is one of the words. */
static bool mentions(evi_value *const *call, int count, const char *words)
{
    bool found = false;
    for (int i = 0; i <= count; i++) {
        const evi_value *value = call[i]->kind == EVI_VALUE_KEYWORD ? call[i]->items[0] : call[i];
        found |= (!i || value != call[i]) && evi_find_choice(call[i]->text, words) >= 0;
        found |= value->kind == EVI_VALUE_STRING && evi_find_choice(value->text, words) >= 0;
    }
    return found;
}

bool evi_hand_to_extension(evi_machine *m, size_t height, int count)
{
    evi_error *error = &m->call->error;
    evi_value **callee = m->stack.items + height - count - 1;
    const evi_value *refuser = *callee;
    if ((error->status != EVCL_ERROR_ARGUMENT && error->status != EVCL_ERROR_SHAPE) || m->located ||
        (!refuser->operation && !refuser->function))
        return false;
    const char *names = refuser->operation ? refuser->operation->names : refuser->function->names;
    char name[64];
    snprintf(name, sizeof name, "%.*s", (int)strcspn(names, "|"), names);
    const evi_linked *linked = find(m->script, name, true);
    const evi_library_function *function = linked ? linked->key : NULL;
    if (!function || !mentions(callee, count, function->extends_for) ||
        evi_is_running(m->scope, linked->definition->definition) ||
        !takes_keywords(m, linked->definition->definition, callee + 1, count))
        return false;
    evi_error_init(error, error->operation);
    evi_value *first[] = {evi_graph_copy(&m->graph, refuser, sizeof *refuser),
                          refuser->count ? refuser->items[0] : NULL};
    evi_value *extension = evi_value_sequence(&m->graph, EVI_VALUE_FUNCTION, first, 1 + refuser->count);
    if (!extension)
        return false;
    first[0]->count = 0;
    extension->linked = linked;
    extension->definition = linked->definition;
    extension->text = refuser->text;
    *callee = extension;
    m->stack.count = height;
    return true;
}
