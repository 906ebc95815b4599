/* safetensors: the length of a header in 8 bytes, that header in JSON, and the elements of each tensor. */
#include "files/file.h"
#include "files/save.h"

#ifdef EVI_HAS_JANSSON

#include "io/text_pieces.h"

#include <inttypes.h>
#include <jansson.h>
#include <stdio.h>
#include <stdlib.h>

#define METADATA "__metadata__"

enum {
    LENGTH_BYTES = 8,
    MOST_HEADER_BYTES = 8 << 20,
    MOST_TREE_BYTES = 96 << 20 /* that Jansson makes of a header */
};

static const char *const dtype_names[EVI_DTYPE_END] = {
    [EVCL_BOOL] = "BOOL",     [EVCL_INT8] = "I8",      [EVCL_INT16] = "I16",   [EVCL_INT32] = "I32",
    [EVCL_INT64] = "I64",     [EVCL_UINT8] = "U8",     [EVCL_UINT16] = "U16",  [EVCL_UINT32] = "U32",
    [EVCL_UINT64] = "U64",    [EVCL_FLOAT16] = "F16",  [EVCL_FLOAT32] = "F32", [EVCL_FLOAT64] = "F64",
    [EVCL_COMPLEX64] = "C64", [EVCL_BFLOAT16] = "BF16"};

typedef EVI_VECTOR(evi_range) ranges;

static evcl_dtype dtype_named(const char *name)
{
    for (int dtype = 0; dtype < EVI_DTYPE_END; dtype++)
        if (dtype_names[dtype] && strcmp(dtype_names[dtype], name) == 0)
            return (evcl_dtype)dtype;
    return EVCL_DTYPE_DEFAULT;
}

static bool describe_tensor(evi_file *file, evi_member *member, const char *dtype_name, json_t *lengths,
                            int64_t bytes, evi_error *error)
{
    char problem[100];
    evcl_dtype dtype = dtype_named(dtype_name);
    evcl_shape shape = {0};
    if (!dtype || json_array_size(lengths) > EVCL_MAX_DIMS) {
        if (dtype)
            snprintf(problem, sizeof problem, "the array has more than %d axes", EVCL_MAX_DIMS);
        else
            snprintf(problem, sizeof problem, "unsupported dtype '%.40s'", dtype_name);
        return (member->problem = evi_file_keep_text(file, problem, error));
    }
    for (const json_t *length; (length = json_array_get(lengths, (size_t)shape.ndim));)
        shape.dims[shape.ndim++] = json_is_integer(length) ? json_integer_value(length) : -1;
    int64_t count = evi_dims_count(shape.ndim, shape.dims, evi_dtype_size(dtype));
    if (count < 0 || count * (int64_t)evi_dtype_size(dtype) != bytes)
        return evi_fail_in_file(error, file->in.path,
                                "'%.100s': shape %s of %s does not take the %" PRId64 " bytes that it has",
                                member->name, EVI_SHAPE_TEXT(&shape), evcl_dtype_name(dtype), bytes);
    return evi_member_set_layout(file, member, dtype, &shape, error);
}

static bool add_tensor(evi_file *file, const char *name, json_t *facts, ranges *used, evi_error *error)
{
    const char *dtype;
    json_t *lengths;
    json_int_t begin, end;
    int64_t present = file->in.bytes - file->first;
    if (json_unpack(facts, "{s:s, s:o, s:[II!]}", "dtype", &dtype, "shape", &lengths, "data_offsets", &begin,
                    &end) != 0 ||
        !json_is_array(lengths) || begin < 0 || end < begin)
        return evi_fail_in_file(error, file->in.path, "'%.100s' lacks a valid dtype, shape or data_offsets",
                                name);
    if (end > present)
        return evi_fail_in_file(error, file->in.path,
                                "truncated data: '%.100s' ends after %" PRId64
                                " bytes, but there are %" PRId64,
                                name, (int64_t)end, present);
    evi_member *member = evi_file_add_member(file, name, file->first + begin, error);
    return member && describe_tensor(file, member, dtype, lengths, end - begin, error) &&
           (begin == end || evi_vector_push(used, (evi_range){begin, end}) || evi_fail_host_memory(error));
}

static int compare_starts(const void *a, const void *b)
{
    int64_t first = ((const evi_range *)a)->begin, second = ((const evi_range *)b)->begin;
    return (first > second) - (first < second);
}

/* The format allows neither gaps nor overlaps, so a small file cannot hold many large tensors. */
static bool check_coverage(const evi_file *file, ranges *used, evi_error *error)
{
    int64_t covered = 0;
    size_t count = 0;
    if (used->count)
        qsort(used->items, used->count, sizeof *used->items, compare_starts);
    for (; count < used->count && used->items[count].begin == covered; count++)
        covered = used->items[count].end;
    return (count == used->count && covered == file->in.bytes - file->first) ||
           evi_fail_in_file(error, file->in.path,
                            "the tensors overlap or leave a gap, at byte %" PRId64 " of the data", covered);
}

static bool list_tensors(evi_file *file, json_t *header, evi_error *error)
{
    ranges used = {0};
    bool listed = json_is_object(header) ||
                  evi_fail_in_file(error, file->in.path, "%s", "the header is no JSON object");
    for (void *at = json_object_iter(header); listed && at; at = json_object_iter_next(header, at))
        listed = strcmp(json_object_iter_key(at), METADATA) == 0 ||
                 add_tensor(file, json_object_iter_key(at), json_object_iter_value(at), &used, error);
    listed = listed && check_coverage(file, &used, error);
    evi_vector_free(&used);
    return listed;
}

/* Jansson's tree can be 80 times the size of the text. This is a little more than each token costs it. */
static bool check_tree_size(const char *path, const char *text, size_t length, evi_error *error)
{
    size_t bytes = length;
    bool in_string = false;
    for (size_t i = 0; i < length; i++) {
        char c = text[i];
        in_string ^= c == '"';
        if (in_string)
            i += c == '\\';
        else
            bytes += c == '{' ? 240 : c == '[' ? 176 : c == ':' ? 80 : c == ',' ? 48 : c == '"' ? 32 : 0;
    }
    return bytes <= MOST_TREE_BYTES ||
           evi_fail_in_file(error, path, "%s", "header too long: it has more values than 50000 tensors need");
}

static json_t *read_header(evi_file *file, size_t bytes, evi_error *error)
{
    json_error_t cause;
    char *text = malloc(bytes + 1);
    int64_t got = text ? evi_infile_read(&file->in, LENGTH_BYTES, text, bytes, error) : -1;
    if (got >= 0 && !check_tree_size(file->in.path, text, (size_t)got, error))
        got = -1;
    json_t *header = got < 0 ? NULL : json_loadb(text, (size_t)got, JSON_REJECT_DUPLICATES, &cause);
    if (!header && (got < 0 || json_error_code(&cause) == json_error_out_of_memory))
        evi_error_set_host_memory(error);
    else if (!header)
        (void)evi_fail_in_file(error, file->in.path, "malformed header, at byte %d: %s",
                               LENGTH_BYTES + cause.position, cause.text);
    free(text);
    return header;
}

static bool open_safetensors(evi_file *file, evi_error *error)
{
    uint64_t bytes;
    memcpy(&bytes, file->in.head, sizeof bytes);
    if (file->in.head_bytes > LENGTH_BYTES && bytes > UINT32_MAX)
        return evi_fail_in_file(error, file->in.path, "%s",
                                evi_infile_starts_with(&file->in, "version http")
                                    ? "a pointer of Git LFS, in place of the file"
                                    : "not a safetensors file");
    if (file->in.head_bytes > LENGTH_BYTES && bytes > MOST_HEADER_BYTES)
        return evi_fail_in_file(error, file->in.path,
                                "header too long: %" PRIu64 " bytes, and the limit is %d", bytes,
                                MOST_HEADER_BYTES);
    if (!evi_infile_allow_seeking(&file->in, error))
        return false;
    if (file->in.bytes <= LENGTH_BYTES || (file->first = LENGTH_BYTES + (int64_t)bytes) > file->in.bytes)
        return evi_fail_in_file(error, file->in.path, "truncated header: the file ends at byte %" PRId64,
                                file->in.bytes);
    json_t *header = read_header(file, bytes, error);
    bool listed = header && list_tensors(file, header, error);
    json_decref(header);
    return listed;
}

const evi_file_reader evi_safetensors_reader = {.open = open_safetensors, .begin = evi_file_begin_raw};

static bool check_tensors(evi_outfile *out)
{
    evi_error *error = &out->saving->error;
    for (size_t i = 0; i < out->count; i++) {
        const evi_saved *saved = out->arrays[i];
        json_error_t cause;
        json_t *name = json_pack_ex(&cause, 0, "s", saved->name);
        bool is_valid = name && strcmp(saved->name, METADATA) != 0;
        json_decref(name);
        if (!name && json_error_code(&cause) == json_error_out_of_memory)
            return evi_fail_host_memory(error);
        if (!is_valid)
            return evi_fail(error, EVCL_ERROR_ARGUMENT,
                            "a name in safetensors must be UTF-8, and not " METADATA);
        if (!dtype_names[saved->array->dtype])
            return evi_fail(error, EVCL_ERROR_DTYPE,
                            "safetensors has no %s, the dtype of '%.100s'; convert it, or use .npz",
                            evcl_dtype_name(saved->array->dtype), saved->name);
    }
    return true;
}

static json_t *tensor_facts(const evcl_array *array, json_int_t begin)
{
    json_t *lengths = json_array();
    for (int axis = 0; lengths && axis < array->ndim; axis++)
        if (json_array_append_new(lengths, json_integer(array->shape[axis])) != 0)
            return json_decref(lengths), NULL;
    return json_pack("{s:s, s:o, s:[II]}", "dtype", dtype_names[array->dtype], "shape", lengths,
                     "data_offsets", begin, begin + (json_int_t)evcl_nbytes(*array));
}

static int append_json(const char *part, size_t length, void *text)
{
    evi_text_append(text, part, length);
    return 0;
}

static bool write_header(evi_outfile *out)
{
    evi_text text = {0};
    json_t *header = json_object();
    json_int_t offset = 0;
    evi_text_repeat(&text, '\0', LENGTH_BYTES);
    for (size_t i = 0; i < out->count; i++) {
        text.failed |= json_object_set_new(header, out->arrays[i]->name,
                                           tensor_facts(out->arrays[i]->array, offset)) != 0;
        offset += (json_int_t)evcl_nbytes(*out->arrays[i]->array);
    }
    if (json_dump_callback(header, append_json, &text, JSON_COMPACT) != 0)
        text.failed = true;
    json_decref(header);
    evi_text_repeat(&text, ' ', (int)(-text.length % LENGTH_BYTES));
    if (!text.failed)
        memcpy(text.data, &(uint64_t){text.length - LENGTH_BYTES}, LENGTH_BYTES);
    bool written = text.length > LENGTH_BYTES + MOST_HEADER_BYTES
                       ? evi_fail(&out->saving->error, EVCL_ERROR_ARGUMENT,
                                  "the header of '%.800s' would be longer than the limit of %d bytes",
                                  out->path, MOST_HEADER_BYTES)
                       : (text.failed || check_tree_size(out->path, text.data + LENGTH_BYTES,
                                                         text.length - LENGTH_BYTES, &out->saving->error)) &&
                             evi_outfile_append_text(out, &text);
    evi_text_free(&text);
    return written;
}

/* The widest elements first, so that all are aligned; and otherwise in the caller's order. */
static int compare_widths(const void *a, const void *b)
{
    const evi_saved *first = *(const evi_saved *const *)a, *second = *(const evi_saved *const *)b;
    int wider = (int)evi_dtype_size(second->array->dtype) - (int)evi_dtype_size(first->array->dtype);
    return wider ? wider : (first > second) - (first < second);
}

static bool write_safetensors(evi_outfile *out)
{
    qsort(out->arrays, out->count, sizeof(const evi_saved *), compare_widths);
    bool written = write_header(out);
    for (size_t i = 0; written && i < out->count; i++)
        written = evi_outfile_append_array(out, out->arrays[i]);
    return written;
}

const evi_file_writer evi_safetensors_writer = {true, true, check_tensors, write_safetensors};

#else

static bool refuse(const char *verb, const char *path, evi_error *error)
{
    return evi_fail(error, EVCL_ERROR_UNSUPPORTED,
                    "cannot %s '%.800s': this build of evcl lacks Jansson, which safetensors needs", verb,
                    path);
}

static bool refuse_reading(evi_file *file, evi_error *error)
{
    return refuse("read", file->in.path, error);
}

static bool refuse_writing(evi_outfile *out)
{
    return refuse("write", out->path, &out->saving->error);
}

const evi_file_reader evi_safetensors_reader = {.open = refuse_reading};
const evi_file_writer evi_safetensors_writer = {true, true, refuse_writing, refuse_writing};

#endif
