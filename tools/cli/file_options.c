#include "file_options.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

const char file_options_help[] =
    "A file is .npy, .npz, safetensors, Matrix Market, a table of numbers, or raw bytes. These options\n"
    "are for the file before them, or for all if they come before the first. A table seldom needs any.\n"
    "\n"
    "  --format FORMAT   npy, npz, safetensors, raw, csv, tsv, txt or mtx, whatever the file looks like\n"
    "  --dtype DTYPE     of raw bytes, or of a table or .mtx file in place of float64\n"
    "  --shape N,N...    of raw bytes; one length may be -1\n"
    "  --offset BYTES    before the first element of raw bytes\n"
    "  --big-endian      the order of raw bytes\n"
    "  --separator CHAR  between a table's cells: a character, tab or space\n"
    "  --decimal CHAR    a point or a comma\n"
    "  --thousands TEXT  what stands between groups of three digits\n"
    "  --missing TEXT    what means NaN, as an empty cell does\n"
    "  --header LINE     the line of the columns' names, from 1; or none\n"
    "  --skip-rows N     lines at the start that are no part of the table\n"
    "  --max-rows N      read only so many rows, and not a footer\n"
    "  --ndmin N         with 2, a table of one row or column keeps both axes\n";

/* The library's messages have '_' where the options have '-'. */
static bool is_named(const char *option, const char *name)
{
    if (strncmp(option, "--", 2) != 0)
        return false;
    for (option += 2; *name && (*option == *name || (*option == '_' && *name == '-'));)
        option++, name++;
    return !*option && !*name;
}

bool is_file_option(const char *option)
{
    static const char *const names[] = {"format",    "dtype",    "shape",     "offset",  "big-endian",
                                        "separator", "decimal",  "thousands", "missing", "header",
                                        "skip-rows", "max-rows", "ndmin"};
    for (size_t i = 0; i < sizeof names / sizeof *names; i++)
        if (is_named(option, names[i]))
            return true;
    return false;
}

const char *read_format(const char *name, evcl_file_format *format)
{
    for (*format = EVCL_FILE_NPY; evcl_file_format_name(*format); ++*format)
        if (strcmp(evcl_file_format_name(*format), name) == 0)
            return NULL;
    return "npy, npz, safetensors, raw, csv, tsv, txt or mtx";
}

/* Also as Python writes it, and as 3x4. */
static const char *read_shape(const char *text, evcl_shape *shape)
{
    *shape = (evcl_shape){0};
    text += strspn(text, "([ ");
    for (char *end; shape->ndim < EVCL_MAX_DIMS; text = end + strspn(end, ",x ")) {
        errno = 0;
        shape->dims[shape->ndim] = strtoll(text, &end, 10);
        if (end == text || errno)
            break;
        shape->ndim++;
    }
    return shape->ndim && !text[strspn(text, ")]")] ? NULL : "up to 16 lengths, such as 480,640";
}

static const char *read_character(const char *text, char *character)
{
    bool is_tab = strcmp(text, "tab") == 0 || strcmp(text, "\\t") == 0, is_space = strcmp(text, "space") == 0;
    *character = (char)(is_tab ? '\t' : is_space ? ' ' : *text);
    return is_tab || is_space || strlen(text) == 1 ? NULL : "one character";
}

static const char *read_header(const char *text, int64_t *line)
{
    *line = -1;
    return strcmp(text, "none") == 0 || (read_count(text, INT64_MAX, line) && *line)
               ? NULL
               : "the number of a line, from 1, or none";
}

/* NULL, or what the option takes if the value is not that. */
static const char *set_option(evcl_file_params *params, const char *option, const char *value)
{
    int64_t ndmin;
    if (is_named(option, "format"))
        return read_format(value, &params->format);
    if (is_named(option, "dtype"))
        return (params->dtype = evcl_dtype_from_name(value)) ? NULL : "the name of a dtype, such as float32";
    if (is_named(option, "shape"))
        return read_shape(value, &params->shape);
    if (is_named(option, "offset"))
        return read_count(value, INT64_MAX, &params->offset) ? NULL : "a count of bytes";
    if (is_named(option, "separator"))
        return read_character(value, &params->separator);
    if (is_named(option, "decimal"))
        return read_character(value, &params->decimal);
    if (is_named(option, "header"))
        return read_header(value, &params->header);
    if (is_named(option, "skip-rows"))
        return read_count(value, INT64_MAX, &params->skip_rows) ? NULL : "a count of lines";
    if (is_named(option, "max-rows"))
        return read_count(value, INT64_MAX, &params->max_rows) && params->max_rows ? NULL : "a count from 1";
    if (is_named(option, "ndmin"))
        return read_count(value, 2, &ndmin) ? (params->ndmin = (int)ndmin, NULL) : "0, 1 or 2";
    *(is_named(option, "thousands") ? &params->thousands : &params->missing) = value;
    return NULL;
}

bool take_file_option(command_line *line, evcl_file_params *params)
{
    if (is_named(line->option, "big-endian"))
        return (params->big_endian = takes_no_value(line));
    return take_value(line) && check_value(line, set_option(params, line->option, line->value));
}

evcl_status open_file(evcl_file **file, const char *path, const evcl_file_params *params)
{
    return evcl_file_open(file, is_dash(path) ? "/dev/stdin" : path, params);
}
