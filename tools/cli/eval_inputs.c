#include "eval_inputs.h"

#include <evcl/evcl.h>

#include <stdlib.h>
#include <string.h>

typedef struct loading {
    evcl_queue *q;
    const assignment *input;
    binding_list *list;
    evcl_file *file;
    evcl_file_format format;
    evcl_csr *matrix; /* for a file that holds a sparse one; else NULL */
} loading;

/* Texts that it owns. */
typedef struct key_list {
    char **keys;
    size_t count;
} key_list;

bool add_binding(binding_list *list, evcl_binding binding)
{
    if (list->count == list->capacity) {
        evcl_binding *grown = realloc(list->bindings, (2 * list->capacity + 8) * sizeof *grown);
        if (!grown)
            return complain("out of host memory");
        list->bindings = grown;
        list->capacity = 2 * list->capacity + 8;
    }
    list->bindings[list->count++] = binding;
    return true;
}

static bool add_key(key_list *list, const char *text, size_t length)
{
    char **grown = realloc(list->keys, (list->count + 1) * sizeof *grown);
    list->keys = grown ? grown : list->keys;
    char *key = grown ? calloc(length + 1, 1) : NULL;
    if (!key)
        return complain("out of host memory");
    list->keys[list->count++] = memcpy(key, text, length);
    return true;
}

static void release_keys(key_list *list)
{
    while (list->count)
        free(list->keys[--list->count]);
    free(list->keys);
}

static bool check_load(const loading *l)
{
    return evcl_take_error(l->q) == EVCL_OK ||
           complain("%s: %s", l->input->name, without_function(evcl_message(l->q)));
}

static bool is_table(const loading *l)
{
    return l->format == EVCL_FILE_CSV || l->format == EVCL_FILE_TSV || l->format == EVCL_FILE_TEXT;
}

static bool load_columns(const loading *l, const key_list *names, evcl_array *matrix)
{
    evcl_file_load_columns(l->q, matrix, l->file, (const char *const *)names->keys, names->count, NULL);
    return check_load(l);
}

static bool bind_whole(const loading *l)
{
    evcl_array value = {0};
    key_list names = {0};
    bool loaded = true;
    if (l->matrix && !l->input->columns) {
        evcl_file_load_csr(l->q, l->matrix, l->file, NULL);
        return check_load(l) && add_binding(l->list, evcl_let_csr(l->input->name, l->matrix));
    }
    for (const char *at = l->input->columns; loaded && at; at = strchr(at, ',') ? strchr(at, ',') + 1 : NULL)
        loaded = add_key(&names, at, strcspn(at, ","));
    if (l->input->columns) {
        loaded = loaded && load_columns(l, &names, &value);
    } else {
        evcl_file_load(l->q, &value, l->file, NULL, NULL);
        loaded = check_load(l);
    }
    release_keys(&names);
    return loaded && add_binding(l->list, evcl_let(l->input->name, value));
}

/* Gives values to the last bindings, one for each key. A table's are views of one matrix, since each load is
 * a pass over the file. */
static bool load_members(const loading *l, const key_list *members)
{
    evcl_array matrix = {0};
    bool loaded = !is_table(l) || !members->count || load_columns(l, members, &matrix);
    for (size_t i = 0; loaded && i < members->count; i++) {
        evcl_binding *binding = &l->list->bindings[l->list->count - members->count + i];
        evcl_array value = {0};
        if (is_table(l))
            value = evcl_index(matrix, 1, (int64_t)i);
        else
            evcl_file_load(l->q, &value, l->file, members->keys[i], NULL);
        *binding = evcl_let(binding->name, value);
        loaded = check_load(l);
    }
    return loaded;
}

static bool is_output(const eval_options *options, const char *name)
{
    for (int i = 0; i < options->output_count; i++)
        if (strcmp(options->outputs[i].name, name) == 0)
            return true;
    return false;
}

static bool bind_file(loading *l, const evcl_program *program, const eval_options *options)
{
    const char *name = l->input->name, *read;
    size_t length = strlen(name);
    key_list members = {0};
    bool bound = true, reads_whole = false;
    for (size_t i = 0; bound && (read = evcl_program_input(program, i)); i++) {
        reads_whole |= strcmp(read, name) == 0;
        if (strncmp(read, name, length) == 0 && read[length] == '[')
            bound = add_key(&members, read + length + strlen("['"), strlen(read) - length - strlen("['']")) &&
                    add_binding(l->list, (evcl_binding){.name = read});
    }
    /* The next input may follow this one in a stream. */
    bool is_passed = is_dash(l->input->text) && (l->format == EVCL_FILE_NPY || l->format == EVCL_FILE_RAW);
    reads_whole |= !members.count && (is_passed || is_output(options, name));
    bound = bound && load_members(l, &members) && (!reads_whole || bind_whole(l));
    release_keys(&members);
    return bound;
}

bool bind_inputs(evcl_queue *q, const evcl_program *program, const eval_options *options, binding_list *list)
{
    list->matrices = calloc((size_t)options->input_count + 1, sizeof *list->matrices);
    bool bound = list->matrices || complain("out of host memory");
    for (int i = 0; bound && i < options->input_count; i++) {
        loading l = {.q = q, .input = &options->inputs[i], .list = list};
        evcl_file_entry first = {.size = sizeof first, .sparse_entries = -1};
        evcl_array number;
        if (read_number(l.input->text, &number)) {
            bound = add_binding(list, evcl_let(l.input->name, number));
            continue;
        }
        if (open_file(&l.file, l.input->text, &l.input->reading) != EVCL_OK)
            return complain("%s: %s", l.input->name, without_function(evcl_message(NULL)));
        evcl_file_describe(l.file, 0, &first); /* which an empty archive lacks */
        l.format = first.format;
        l.matrix = first.sparse_entries < 0 ? NULL : &list->matrices[i];
        bound = bind_file(&l, program, options);
        evcl_file_close(l.file);
    }
    return bound;
}
