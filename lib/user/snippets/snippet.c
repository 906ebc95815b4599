#include "user/snippets/snippet.h"

#include "user/raw/includes.h"
#include "user/snippets/lower.h"
#include "user/snippets/source.h"
#include "user/snippets/usage.h"

#include <stdio.h>
#include <stdlib.h>

enum {
    LONGEST_TEXT = 1 << 20
};

static void release_instance(evi_instance *instance)
{
    for (int p = 0; p < EVI_MAX_SNIPPET_PARTS; p++)
        free(instance->parts[p].lowered);
    evi_text_free(&instance->prototypes);
    evi_text_free(&instance->definitions);
    free(instance);
}

const evi_instance *evi_snippet_instance(evi_snippet *snippet, const evi_type_table *types,
                                         const evi_target *target, evi_error *error)
{
    evi_instance *instance = snippet->instances;
    while (instance && memcmp(&instance->types, types, sizeof *types) != 0)
        instance = instance->next;
    if (instance)
        return instance;
    if ((instance = calloc(1, sizeof *instance))) {
        instance->types = *types;
        instance->next = snippet->instances;
        for (int p = 0; p < snippet->text.part_count; p++)
            instance->parts[p].lowered = evi_lower(snippet, p, types, target->doubles);
        if (evi_instance_write(instance, snippet))
            return snippet->instances = instance;
        release_instance(instance);
    }
    evi_error_set_host_memory(error);
    return NULL;
}

static void release_snippet(evi_context *context, evi_object *object)
{
    evi_snippet *snippet = (evi_snippet *)object;
    (void)context;
    for (evi_instance *instance = snippet->instances, *next; instance; instance = next) {
        next = instance->next;
        release_instance(instance);
    }
    evi_text_free(&snippet->key);
    free(snippet);
}

/* The application never gets a pointer of this kind, so only the context's end releases one. */
static const evi_object_kind snippet_kind = {"the snippet", release_snippet};

/* Copies the strings into the key, each with its NUL, and points the snippet's own text at them. */
static bool copy_text(evi_snippet *snippet, evi_error *error)
{
    evi_snippet_text *text = &snippet->text;
    const char **strings[3 + EVI_MAX_SNIPPET_PARTS] = {&text->arguments, &text->preamble, &text->name};
    size_t offsets[EVI_COUNT(strings)];
    for (int p = 0; p < EVI_MAX_SNIPPET_PARTS; p++)
        strings[3 + p] = &text->parts[p];
    evi_text_printf(&snippet->key, "%p %d %d", (const void *)text->forms, text->accumulator, text->result);
    for (size_t i = 0; i < EVI_COUNT(strings); i++) {
        evi_text_add(&snippet->key, *strings[i] ? "+" : "-");
        offsets[i] = snippet->key.length;
        if (*strings[i])
            evi_text_append(&snippet->key, *strings[i], strlen(*strings[i]) + 1);
    }
    if (snippet->key.failed)
        return evi_fail_host_memory(error);
    for (size_t i = 0; i < EVI_COUNT(strings); i++)
        if (*strings[i])
            *strings[i] = snippet->key.data + offsets[i];
    return snippet->key.length <= LONGEST_TEXT ||
           evi_fail(error, EVCL_ERROR_UNSUPPORTED, "a kernel's text can have at most %d bytes", LONGEST_TEXT);
}

/* The text alone then decides what the kernel is. */
static bool copy_with_headers(evi_snippet *snippet, evi_error *error)
{
    evi_snippet_text *text = &snippet->text;
    if (!text->preamble || evi_c_peek(evi_c_read(text->preamble)).kind == EVI_C_END) {
        text->preamble = NULL;
        return copy_text(snippet, error);
    }
    evi_expansion expansion = {0};
    bool copied = evi_includes_expand(&expansion, text->preamble, "preamble", text->include_folders,
                                      text->include_folder_count, error);
    text->preamble = expansion.text.data;
    copied = copied && copy_text(snippet, error);
    evi_text_free(&expansion.text);
    return copied;
}

/* Either fault would swallow what comes after the text, and the compiler would blame that. */
static bool check_closed(const char *label, const char *text, evi_error *error)
{
    evi_c_walk walk = {.reader = evi_c_read(text ? text : "")};
    bool conditional = false;
    while (evi_c_walk_next(&walk)) {
        conditional |= walk.previous.opens_directive && evi_c_is_among(walk.token, "if ifdef ifndef define");
        if (walk.token.kind == EVI_C_UNCLOSED_COMMENT || (walk.depth < 0 && !conditional))
            return evi_fail(error, EVCL_ERROR_SYNTAX, "%s:%d:%d: %s", label, walk.token.line,
                            walk.token.column,
                            walk.depth < 0 ? "this bracket closes nothing" : "this comment is never closed");
    }
    return walk.depth == 0 || conditional ||
           evi_fail(error, EVCL_ERROR_SYNTAX, "%s:%d:%d: a bracket is still open at the end", label,
                    walk.token.line, walk.token.column);
}

static bool check_no_include(const char *label, const char *text, evi_error *error)
{
    for (evi_c_walk walk = {.reader = evi_c_read(text ? text : "")}; evi_c_walk_next(&walk);)
        if (walk.previous.opens_directive && evi_c_is(walk.token, "include"))
            return evi_fail(error, EVCL_ERROR_SYNTAX, "%s:%d: #include belongs in the preamble", label,
                            walk.token.line);
    return true;
}

static bool check_text(const evi_snippet_text *text, evi_error *error)
{
    if (!text->arguments)
        return evi_fail(error, EVCL_ERROR_ARGUMENT, "params.arguments is NULL");
    if (!evi_name_check(text->name, error) || !check_closed("preamble", text->preamble, error))
        return false;
    for (int p = 0; p < text->part_count; p++)
        if (!check_closed(text->forms[p].label, text->parts[p], error) ||
            !check_no_include(text->forms[p].label, text->parts[p], error))
            return false;
    return true;
}

static bool parse(evi_snippet *snippet, evi_error *error)
{
    const evi_snippet_text *text = &snippet->text;
    if (text->name)
        snprintf(snippet->operation, sizeof snippet->operation, "evcl_snippet(%s)", text->name);
    snippet->argument_count =
        evi_parameters_parse(text->arguments, false, snippet->arguments, EVI_MAX_PARAMETERS, error);
    if (snippet->argument_count == 0)
        return evi_fail(error, EVCL_ERROR_SYNTAX, "params.arguments declares nothing");
    return snippet->argument_count > 0 && evi_snippet_analyse(snippet, error);
}

/* Takes over `fresh`, and returns it or its equal. */
static evi_snippet *intern(evi_context *context, evi_snippet *fresh, evi_error *error)
{
    for (size_t i = 0; i < context->objects.count; i++) {
        evi_snippet *known = (evi_snippet *)context->objects.items[i];
        if (context->objects.items[i]->kind == &snippet_kind && known->key.length == fresh->key.length &&
            memcmp(known->key.data, fresh->key.data, fresh->key.length) == 0) {
            release_snippet(context, &fresh->object);
            return known;
        }
    }
    return evi_object_add(context, &fresh->object, &snippet_kind, error) ? fresh : NULL;
}

typedef struct held_kernel {
    evi_object object;
    evi_snippet *snippet;
} held_kernel;

void evi_snippet_kernel_release(evi_context *context, evi_object *object)
{
    (void)context;
    free(object);
}

static void *hand_out(evi_context *context, const evi_object_kind *kind, evi_snippet *fresh, evi_error *error)
{
    evi_snippet *snippet = intern(context, fresh, error);
    const evcl_dtype dtypes[] = {snippet ? snippet->text.accumulator : 0, snippet ? snippet->text.result : 0};
    for (size_t i = 0; i < EVI_COUNT(dtypes); i++)
        if (!snippet || (dtypes[i] && !evi_context_check_dtype(context, dtypes[i], error)))
            return NULL;
    held_kernel *kernel = malloc(sizeof *kernel);
    if (!kernel) {
        evi_error_set_host_memory(error);
        return NULL;
    }
    kernel->snippet = snippet;
    return evi_object_add(context, &kernel->object, kind, error);
}

void *evi_snippet_kernel_create(evcl_context *ctx, const evi_object_kind *kind, const evi_snippet_text *text,
                                evi_error *error)
{
    evi_snippet *fresh = calloc(1, sizeof *fresh);
    if (!fresh) {
        evi_error_set_host_memory(error);
        return NULL;
    }
    fresh->text = *text;
    evi_context *context = check_text(text, error) && copy_with_headers(fresh, error) && parse(fresh, error)
                               ? evi_context_enter(evi_id_of(ctx), error)
                               : NULL;
    if (!context) {
        release_snippet(NULL, &fresh->object);
        return NULL;
    }
    void *kernel = hand_out(context, kind, fresh, error);
    evi_context_leave(context);
    return kernel;
}

evi_snippet *evi_snippet_of(evi_context *context, const void *kernel, const evi_object_kind *kind,
                            evi_error *error)
{
    held_kernel *held = evi_object_use(context, kernel, kind, error);
    evi_snippet *snippet = held ? held->snippet : NULL;
    evi_object_drop(context, held);
    if (snippet && snippet->text.name)
        error->operation = snippet->operation;
    return snippet;
}
