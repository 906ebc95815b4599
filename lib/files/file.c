/* Opening a file: which format it has, and which options go with that. */
#include "files/file.h"

#include "base/params.h"
#include "files/sparse.h"
#include "io/matrix_market.h"

static const struct {
    const char *name;
    const evi_file_reader *reader;
} formats[] = {
    [EVCL_FILE_NPY] = {"npy", &evi_npy_reader},
    [EVCL_FILE_NPZ] = {"npz", &evi_npz_reader},
    [EVCL_FILE_SAFETENSORS] = {"safetensors", &evi_safetensors_reader},
    [EVCL_FILE_RAW] = {"raw", &evi_raw_reader},
    [EVCL_FILE_CSV] = {"csv", &evi_table_reader},
    [EVCL_FILE_TSV] = {"tsv", &evi_table_reader},
    [EVCL_FILE_TEXT] = {"txt", &evi_table_reader},
    [EVCL_FILE_MTX] = {"mtx", &evi_mtx_reader},
};

const char *evcl_file_format_name(evcl_file_format format)
{
    return (size_t)format < EVI_COUNT(formats) ? formats[format].name : NULL;
}

bool evi_path_ends_in(const char *path, const char *extension)
{
    const char *dot = strrchr(path, '.');
    return dot && strlen(dot + 1) == strlen(extension) && evi_contains_ignoring_case(dot + 1, extension);
}

evcl_file_format evi_format_by_name(const char *path)
{
    for (size_t format = EVCL_FILE_NPY; format < EVI_COUNT(formats); format++)
        if (evi_path_ends_in(path, formats[format].name))
            return (evcl_file_format)format;
    return evi_path_ends_in(path, "bin") ? EVCL_FILE_RAW : EVCL_FILE_DEFAULT;
}

/* safetensors has no magic, but starts with the length of its header, which is far below 2^32, and a brace.
 */
static evcl_file_format find_format(const evi_infile *in, const evcl_file_params *options)
{
    evcl_file_format named = evi_format_by_name(in->path);
    if (options->format)
        return options->format;
    if (evi_infile_starts_with(in, "\x93NUMPY"))
        return EVCL_FILE_NPY;
    if ((named == EVCL_FILE_RAW && options->dtype) || (!named && options->shape.ndim))
        return EVCL_FILE_RAW;
    if (evi_infile_starts_with(in, "PK\3\4") || evi_infile_starts_with(in, "PK\5\6"))
        return EVCL_FILE_NPZ;
    if (in->head_bytes > 8 && memcmp(in->head + 4, "\0\0\0\0{", 5) == 0)
        return EVCL_FILE_SAFETENSORS;
    if (evi_matrix_market_is_likely(in))
        return EVCL_FILE_MTX;
    return named ? named : EVCL_FILE_CSV;
}

static bool check_options(const evi_file *file, evi_error *error)
{
    const evcl_file_params *given = &file->options;
    bool raw = file->format == EVCL_FILE_RAW, table = evi_format_is_table(file->format);
    const struct {
        const char *name;
        bool is_given, applies;
    } options[] = {
        {"dtype", given->dtype, raw || table || file->format == EVCL_FILE_MTX},
        {"shape", given->shape.ndim, raw},
        {"offset", given->offset, raw},
        {"big_endian", given->big_endian, raw},
        {"separator", given->separator, table},
        {"decimal", given->decimal, table},
        {"ndmin", given->ndmin, table},
        {"thousands", given->thousands, table},
        {"missing", given->missing, table},
        {"header", given->header, table},
        {"skip_rows", given->skip_rows, table},
        {"max_rows", given->max_rows, table},
    };
    for (size_t i = 0; i < EVI_COUNT(options); i++)
        if (options[i].is_given && !options[i].applies)
            return evi_fail(error, EVCL_ERROR_ARGUMENT,
                            "'%.400s' is read as %s, which has no use for the option %s", file->in.path,
                            formats[file->format].name, options[i].name);
    return !given->dtype || evi_dtype_is_valid(given->dtype) ||
           evi_fail(error, EVCL_ERROR_DTYPE, "%d is not a dtype", (int)given->dtype);
}

bool evi_file_open(evi_file *file, const char *path, const evcl_file_params *params, evi_error *error)
{
    *file = (evi_file){.in.descriptor = -1};
    evi_small_vector_init(&file->members);
    if (!evi_params_read(&file->options, sizeof file->options, params, error))
        return false;
    if (file->options.format && !evcl_file_format_name(file->options.format))
        return evi_fail(error, EVCL_ERROR_ARGUMENT, "%d is not a format", (int)file->options.format);
    if (!evi_infile_open(&file->in, path, error))
        return false;
    file->format = find_format(&file->in, &file->options);
    if (!file->in.head_bytes && file->format != EVCL_FILE_RAW)
        return evi_fail_in_file(error, path, "%s", "the file is empty");
    file->reader = formats[file->format].reader;
    return check_options(file, error) && file->reader->open(file, error) &&
           evi_file_sort_names(file, error) &&
           (file->format != EVCL_FILE_NPZ || evi_sparse_npz_describe(file, error));
}

void evi_file_close(evi_file *file)
{
    if (file->state)
        file->reader->close(file);
    evi_infile_close(&file->in);
    evi_vector_free(&file->members);
    evi_arena_release(&file->memory);
}
