/* A table as a file of arrays: its matrix, and its named columns. */
#include "io/table.h"

#include "base/text.h"
#include "files/file.h"
#include "io/column_names.h"

#include <stdlib.h>

enum {
    WHOLE = -1 /* as a member's position, which is otherwise its column */
};

typedef struct table_file {
    evi_table table;
    EVI_VECTOR(size_t) chosen;
} table_file;

static bool check_options(evi_file *file, evi_error *error)
{
    evcl_file_params *options = &file->options;
    const char *groups = options->thousands;
    if (groups && !options->decimal && (strcmp(groups, ".") == 0 || strcmp(groups, ",") == 0))
        options->decimal = *groups == '.' ? ',' : '.';
    const char *rule =
        options->dtype == EVCL_BOOL || evi_dtype_is_complex(options->dtype)
            ? "dtype must be an integer or a real float"
        : options->decimal && !strchr(".,", options->decimal) ? "decimal must be a point or a comma"
        : options->separator &&
                (options->separator & 0x80 || strchr("\"#\r\n.+-0123456789", options->separator))
            ? "separator must be ASCII, and no quote, '#', line end or part of a number"
        : groups && (!*groups || *groups == options->decimal)
            ? "thousands must be neither empty nor the decimal mark"
        : options->ndmin < 0 || options->ndmin > 2 ? "ndmin must be 0, 1 or 2"
        : options->header < -1                     ? "header must be the number of a line, or -1"
        : options->max_rows < 0                    ? "max_rows must be a count of rows"
        : options->skip_rows < 0 || options->skip_rows == INT64_MAX ? "skip_rows must be a count of lines"
                                                                    : NULL;
    if (rule)
        return evi_fail(error, EVCL_ERROR_ARGUMENT, "the option %s", rule);
    return (!groups || (options->thousands = evi_file_keep_text(file, groups, error))) &&
           (!options->missing || (options->missing = evi_file_keep_text(file, options->missing, error)));
}

static const char *problem_of(const evi_table *table, size_t column)
{
    unsigned traits = table->traits.items[column] & evi_table_refused_traits(table, column);
    return traits & EVI_CELL_TEXT ? "has text" : traits ? "has ambiguous numbers" : NULL;
}

/* numpy.loadtxt drops the axes of length 1. */
static evcl_shape matrix_shape(const evi_table *table)
{
    int64_t rows = table->rows, columns = (int64_t)table->columns;
    int ndim = EVI_MAX((rows != 1) + (columns != 1), table->options.ndmin);
    return ndim == 2 ? EVCL_SHAPE(rows, columns) : ndim == 1 ? EVCL_SHAPE(rows * columns) : EVCL_SHAPE_0D;
}

static bool add_columns(evi_file *file, evi_table *table, evi_error *error)
{
    if (!evi_table_read_header(table, error))
        return false;
    size_t count = EVI_MIN(table->columns, table->records.extent);
    if (!evi_vector_reserve(&file->members, count))
        return evi_fail_host_memory(error);
    for (size_t column = 0; column < count; column++) {
        const evi_cell *cell = &table->records.cells.items[column];
        if (!cell->length)
            continue;
        char *name = evi_arena_allocate(&file->memory, cell->length + 1);
        if (!name)
            return evi_fail_host_memory(error);
        evi_column_name_read(cell, name);
        file->members.items[file->members.count++] =
            (evi_member){name, problem_of(table, column),    &table->rows,
                         1,    file->members.items[0].dtype, .position = (int64_t)column};
    }
    return true;
}

static bool open_table(evi_file *file, evi_error *error)
{
    if (!check_options(file, error) || !evi_infile_check_is_text(&file->in, error) ||
        !evi_infile_allow_seeking(&file->in, error))
        return false;
    table_file *state = file->state = calloc(1, sizeof *state);
    if (!state)
        return evi_fail_host_memory(error);
    evi_table *table = &state->table;
    if (!file->options.format)
        file->options.format = evi_format_by_name(file->in.path);
    evi_member *whole = evi_table_scan(table, &file->in, &file->options, error)
                            ? evi_file_add_member(file, NULL, WHOLE, error)
                            : NULL;
    if (!whole)
        return false;
    file->format = table->separator == ' '    ? EVCL_FILE_TEXT
                   : table->separator == '\t' ? EVCL_FILE_TSV
                                              : EVCL_FILE_CSV;
    for (size_t column = 0; !whole->problem && column < table->columns; column++)
        whole->problem = problem_of(table, column);
    const evcl_shape shape = matrix_shape(table);
    return evi_member_set_layout(file, whole, file->options.dtype ? file->options.dtype : EVCL_FLOAT64,
                                 &shape, error) &&
           (!table->header.line || add_columns(file, table, error));
}

static bool read_elements(void *table, void *data, size_t bytes, evi_error *error)
{
    return evi_table_read(table, data, bytes, error);
}

static bool begin(evi_file *file, const size_t *columns, size_t count, evi_element_stream *stream,
                  evi_error *error)
{
    evi_table *table = &((table_file *)file->state)->table;
    stream->dtype = file->options.dtype   ? file->options.dtype
                    : file->lacks_doubles ? EVCL_FLOAT32
                                          : EVCL_FLOAT64;
    stream->is_checked = !evi_dtype_is_integer(stream->dtype);
    stream->read = read_elements;
    stream->source = table;
    return evi_table_begin(table, columns, count, stream->dtype, error);
}

static bool begin_member(evi_file *file, const evi_member *member, evi_element_stream *stream,
                         evi_error *error)
{
    table_file *state = file->state;
    if (member->position == WHOLE)
        return begin(file, NULL, state->table.columns, stream, error);
    state->chosen.count = 0;
    return (evi_vector_push(&state->chosen, (size_t)member->position) || evi_fail_host_memory(error)) &&
           begin(file, state->chosen.items, 1, stream, error);
}

static bool find_column(const evi_file *file, const char *name, size_t *column, evi_error *error)
{
    const evi_member *member;
    size_t columns = ((const table_file *)file->state)->table.columns;
    uint64_t number;
    if (evi_file_match(file, name, &member) || !evi_parse_unsigned(name, &number)) {
        member = evi_file_find(file, name, error);
        *column = member ? (size_t)member->position : 0;
        return member;
    }
    *column = (size_t)number - 1;
    return *column < columns ||
           evi_fail(error, EVCL_ERROR_ARGUMENT,
                    "'%.400s' has no column %.30s; its numbers go from 1 to %zu%s", file->in.path, name,
                    columns, file->named_count ? "" : ", and " EVI_NO_HEADER);
}

bool evi_file_begin_columns(evi_file *file, const char *const *names, size_t count,
                            evi_element_stream *stream, evi_error *error)
{
    table_file *state = file->state;
    if (!evi_format_is_table(file->format))
        return evi_fail(error, EVCL_ERROR_ARGUMENT, "'%.800s' is not a table", file->in.path);
    for (state->chosen.count = 0; state->chosen.count < count;) {
        if (!names || !names[state->chosen.count])
            return evi_fail(error, EVCL_ERROR_ARGUMENT, "%s is NULL", names ? "a name" : "names");
        size_t column;
        if (!find_column(file, names[state->chosen.count], &column, error) ||
            !(evi_vector_push(&state->chosen, column) || evi_fail_host_memory(error)))
            return false;
    }
    *stream = (evi_element_stream){.shape = EVCL_SHAPE(state->table.rows, (int64_t)count)};
    return begin(file, state->chosen.items, count, stream, error);
}

static void close_table(evi_file *file)
{
    table_file *state = file->state;
    evi_table_release(&state->table);
    evi_vector_free(&state->chosen);
    free(state);
}

const evi_file_reader evi_table_reader = {open_table, begin_member, close_table};
