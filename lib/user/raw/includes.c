/* NOLINTBEGIN(misc-no-recursion): files nest, to a bounded depth */
#include "user/raw/includes.h"

#include "base/hash.h"
#include "base/os.h"
#include "ir/c_tokens.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

enum {
    DEEPEST_NESTING = 64,
    LONGEST_TEXT = 32 << 20
};

typedef struct expander {
    evi_expansion *out;
    const char *const *folders;
    size_t folder_count;
    evi_error *error;
} expander;

typedef struct source_file {
    const struct source_file *includer;
    const char *name, *text;
    uint64_t identity; /* by content, since a file has many paths */
    int depth;
} source_file;

static void expand(expander *state, const source_file *file);

static void add_quoted(evi_text *text, const char *name)
{
    evi_text_add(text, "\"");
    for (const char *c = name; *c; c++) {
        bool plain = (unsigned char)*c >= ' ' && !strchr("\"\\?", *c);
        evi_text_append(text, plain ? c : "_", 1);
    }
    evi_text_add(text, "\"\n");
}

static void mark_line(expander *state, const source_file *file, int line)
{
    evi_text_printf(&state->out->text, "\n#line %d ", line);
    add_quoted(&state->out->text, file->name);
}

static void refuse(expander *state, const char *cause, const char *name)
{
    evi_text_printf(&state->out->text, "#error %s ", cause);
    add_quoted(&state->out->text, name);
}

/* The contents, to be freed; NULL if the path is no regular file that can be read. */
/* A header that is there but cannot be read now must not give way to another of its name. */
static void note_unread(expander *state, const evi_text *path)
{
    if (evi_os_error_is_passing())
        evi_error_set(state->error, EVCL_ERROR_IO, "cannot read '%.800s': %s", path->data,
                      evi_os_error_text());
}

static char *read_header(expander *state, const evi_text *path)
{
    int64_t bytes = -1;
    if (path->failed) {
        state->out->text.failed = true;
        return NULL;
    }
    int file = evi_os_open(path->data, &bytes);
    if (file < 0) {
        note_unread(state, path);
        return NULL;
    }
    bytes = bytes > LONGEST_TEXT ? LONGEST_TEXT + 1 : bytes;
    char *text = bytes >= 0 ? calloc((size_t)bytes + 1, 1) : NULL;
    state->out->text.failed |= bytes >= 0 && !text;
    if (text && evi_os_read(file, text, (size_t)bytes) < 0) {
        note_unread(state, path);
        free(text);
        text = NULL;
    }
    evi_os_close(file);
    return text;
}

static char *read_in_folder(expander *state, evi_text *path, const char *folder, size_t length,
                            const char *name)
{
    path->length = 0;
    evi_text_append(path, folder, length);
    evi_text_add(path, length && folder[length - 1] != '/' ? "/" : "");
    evi_text_add(path, name);
    return read_header(state, path);
}

static char *find_header(expander *state, const source_file *from, const char *name, bool quoted,
                         evi_text *path)
{
    if (evi_os_is_absolute(name))
        return read_in_folder(state, path, "", 0, name);
    char *text = NULL;
    if (quoted && from->includer) {
        const size_t folder_length = (size_t)(evi_os_last_part(from->name) - from->name);
        text = read_in_folder(state, path, from->name, folder_length, name);
    }
    for (size_t i = 0; !text && i < state->folder_count; i++)
        text = read_in_folder(state, path, state->folders[i], strlen(state->folders[i]), name);
    return text;
}

/* A header that starts with a guard adds nothing when it is reached again from inside itself. */
static bool repeats_under_guard(const source_file *header)
{
    const source_file *outer = header->includer;
    while (outer && outer->identity != header->identity)
        outer = outer->includer;
    evi_c_reader reader = evi_c_read(header->text);
    return outer && evi_c_next(&reader).opens_directive &&
           evi_c_is_among(evi_c_next(&reader), "ifndef if pragma");
}

static source_file describe(const source_file *includer, const char *name, const char *text)
{
    static const char byte_order_mark[] = "\xEF\xBB\xBF";
    text += strncmp(text, byte_order_mark, 3) == 0 ? 3 : 0;
    return (source_file){includer, name, text, evi_hash(text, strlen(text), 0),
                         includer ? includer->depth + 1 : 0};
}

static void include(expander *state, const source_file *from, const char *name, bool quoted)
{
    if (strcmp(name, "evcl/device.h") == 0) {
        state->out->wants_device_library = true;
        return;
    }
    if (from->depth == DEEPEST_NESTING) {
        refuse(state, "includes are nested too deeply at", name);
        return;
    }
    evi_text path = {0};
    char *text = find_header(state, from, name, quoted, &path);
    state->out->text.failed |= path.failed;
    if (text) {
        const source_file header = describe(from, path.data, text);
        if (!repeats_under_guard(&header))
            expand(state, &header);
    } else {
        refuse(state, "no include folder has a readable file", name);
    }
    free(text);
    evi_text_free(&path);
}

/* Takes the rest of an #include line. Returns its last token. */
static evi_c_token expand_directive(expander *state, const source_file *from, evi_c_reader *reader,
                                    evi_c_token last)
{
    evi_text operand = {0};
    while (evi_c_peek(*reader).inside_directive && !evi_c_peek(*reader).opens_directive)
        evi_c_spell(&operand, last = evi_c_next(reader));
    char *name = operand.failed || operand.length < 3 ? NULL : operand.data;
    if (name && (name[0] == '"' || name[0] == '<') &&
        name[operand.length - 1] == (name[0] == '<' ? '>' : '"')) {
        name[operand.length - 1] = '\0';
        include(state, from, name + 1, name[0] == '"');
    } else {
        refuse(state, "an include must spell out the name of a file, unlike",
               operand.data ? operand.data : "");
    }
    state->out->text.failed |= operand.failed;
    evi_text_free(&operand);
    return last;
}

static bool is_pragma_once(evi_c_token directive, evi_c_reader after)
{
    return evi_c_is(directive, "pragma") && evi_c_is(evi_c_next(&after), "once");
}

static bool has_room(expander *state)
{
    return !state->out->text.failed && state->error->status == EVCL_OK &&
           (state->out->text.length <= LONGEST_TEXT ||
            evi_fail(state->error, EVCL_ERROR_ARGUMENT, "the source, with what it includes, is over %d MiB",
                     LONGEST_TEXT >> 20));
}

static void expand(expander *state, const source_file *file)
{
    evi_text *out = &state->out->text;
    const char *copied = file->text;
    bool lines_moved = false, guarded = false, after_branch = false;
    mark_line(state, file, 1);
    evi_c_reader reader = evi_c_read(file->text);
    for (evi_c_token token; has_room(state) && (token = evi_c_next(&reader)).kind != EVI_C_END;) {
        /* A compiler also skips the #line directives in a branch that it skips. */
        if (after_branch && (!token.inside_directive || token.opens_directive)) {
            evi_text_append(out, copied, (size_t)(token.start - copied));
            mark_line(state, file, token.line);
            evi_text_printf(out, "%*s", token.column - 1, "");
            copied = token.start;
            after_branch = false;
        }
        evi_c_token directive = evi_c_peek(reader);
        if (!token.opens_directive || !directive.inside_directive)
            continue;
        after_branch = lines_moved && evi_c_is_among(directive, "elif else endif");
        evi_c_next(&reader);
        bool once = !guarded && is_pragma_once(directive, reader);
        if (!once && !evi_c_is(directive, "include"))
            continue;
        evi_text_append(out, copied, (size_t)(token.start - copied));
        if (once)
            evi_text_printf(out, "#ifndef EVCL_ONCE_%" PRIx64 "\n#define EVCL_ONCE_%" PRIx64, file->identity,
                            file->identity);
        evi_c_token last = once ? evi_c_next(&reader) : expand_directive(state, file, &reader, directive);
        mark_line(state, file, reader.line);
        copied = last.start + last.length;
        guarded |= once;
        lines_moved = true;
    }
    evi_text_add(out, copied);
    evi_text_add(out, guarded ? "\n\n#endif\n" : "\n\n");
}

bool evi_includes_expand(evi_expansion *out, const char *text, const char *name, const char *const *folders,
                         size_t folder_count, evi_error *error)
{
    for (size_t i = 0; i < folder_count; i++)
        if (!folders || !folders[i])
            return evi_fail(error, EVCL_ERROR_ARGUMENT, "include folder %zu of %zu is NULL", i, folder_count);
    expander state = {out, folders, folder_count, error};
    const source_file file = describe(NULL, name, text);
    expand(&state, &file);
    return has_room(&state) || evi_fail_host_memory(error);
}
/* NOLINTEND(misc-no-recursion) */
