#include "io/npy_header.h"

#include "base/dtype.h"
#include "io/npy_descr.h"
#include "io/text_pieces.h"

#include <inttypes.h>
#include <stdio.h>
#include <string.h>

static const char magic[] = "\x93NUMPY";

enum {
    MAGIC_BYTES = sizeof magic - 1,
    LENGTH_OFFSET = MAGIC_BYTES + 2, /* after the major and the minor version */
    VERSION_1_PREFIX_BYTES = LENGTH_OFFSET + 2,
    DATA_ALIGNMENT = 64,
    FIRST_LENGTH_ROOM = 21, /* NumPy leaves room for so many digits, so that a file can grow in place */
    STRING_BYTES = 40       /* more than any key or dtype needs */
};

typedef enum header_key {
    KEY_DESCR,
    KEY_FORTRAN_ORDER,
    KEY_SHAPE,
    KEY_COUNT
} header_key;

static const char *const key_names[KEY_COUNT] = {"descr", "fortran_order", "shape"};

typedef struct header_reader {
    const unsigned char *bytes;
    size_t position, end;
    bool takes_strings;
    const char *path;
    evi_error *error;
} header_reader;

/* A long path is cut so that the cause still fits the message. */
#define REFUSE_WITH(in, format, ...) \
    evi_fail((in)->error, EVCL_ERROR_FORMAT, "'%.800s': " format, (in)->path, __VA_ARGS__)
#define REFUSE(in, cause) REFUSE_WITH(in, "%s", cause)

static bool refuse_truncated(const header_reader *in)
{
    return REFUSE_WITH(in, "truncated header: the file ends at byte %zu", in->end);
}

/* Leaves the reader at the dictionary. */
static bool read_prefix(header_reader *in, size_t *header_bytes)
{
    if (in->end == 0)
        return REFUSE(in, "the file is empty");
    if (memcmp(in->bytes, magic, in->end < MAGIC_BYTES ? in->end : MAGIC_BYTES) != 0)
        return REFUSE(in, "not a .npy file");
    if (in->end < LENGTH_OFFSET)
        return refuse_truncated(in);
    int major = in->bytes[MAGIC_BYTES], minor = in->bytes[MAGIC_BYTES + 1];
    if (major < 1 || major > 3 || minor != 0)
        return REFUSE_WITH(in, "unknown .npy version %d.%d", major, minor);
    in->position = major == 1 ? VERSION_1_PREFIX_BYTES : EVI_NPY_PREFIX_BYTES;
    if (in->end < in->position)
        return refuse_truncated(in);
    uint64_t total = 0;
    for (size_t i = in->position; i > LENGTH_OFFSET; i--)
        total = total << 8 | in->bytes[i - 1];
    total += in->position;
    if (total > EVI_NPY_MAX_HEADER_BYTES)
        return REFUSE_WITH(in, "header too long: %" PRIu64 " bytes, and the limit is %d", total,
                           EVI_NPY_MAX_HEADER_BYTES);
    if (total < in->position + strlen("{}"))
        return REFUSE_WITH(in, "header too short: %" PRIu64 " bytes", total);
    *header_bytes = (size_t)total;
    return true;
}

bool evi_npy_header_size(const unsigned char *start, size_t available, const char *path, size_t *header_bytes,
                         evi_error *error)
{
    header_reader in = {.bytes = start, .end = available, .path = path, .error = error};
    return read_prefix(&in, header_bytes);
}

/* The byte at the position, or -1 at the end. */
static int current(const header_reader *in)
{
    return in->position < in->end ? in->bytes[in->position] : -1;
}

/* Skips whitespace and returns what follows it. */
static int next_token(header_reader *in)
{
    while (current(in) == ' ' || (current(in) >= '\t' && current(in) <= '\r'))
        in->position++;
    return current(in);
}

static bool take(header_reader *in, const char *token)
{
    size_t length = strlen(token);
    if (next_token(in) < 0 || in->end - in->position < length ||
        memcmp(in->bytes + in->position, token, length) != 0)
        return false;
    in->position += length;
    return true;
}

static bool refuse_syntax(const header_reader *in, const char *expected)
{
    return REFUSE_WITH(in, "malformed header: expected %s at byte %zu", expected, in->position);
}

/* The string is made fit for messages. What that changes was no key and no dtype, and does not become one. */
static bool read_string(header_reader *in, char string[STRING_BYTES])
{
    int quote = next_token(in);
    if (quote != '\'' && quote != '"')
        return refuse_syntax(in, "a string");
    size_t length = 0;
    for (in->position++; current(in) != quote; in->position++) {
        int byte = current(in);
        if (byte < 0)
            return refuse_syntax(in, "a closing quote");
        if (length < STRING_BYTES - 1)
            string[length++] = (char)(byte >= ' ' && byte <= '~' ? byte : '.');
        else
            memset(string + length - 3, '.', 3);
    }
    string[length] = '\0';
    in->position++;
    return true;
}

static bool read_descr(header_reader *in, evi_npy_header *header)
{
    if (take(in, "[") || take(in, "(") || take(in, "{"))
        return REFUSE(in, "unsupported dtype (structured)");
    char descr[STRING_BYTES];
    if (!read_string(in, descr))
        return false;
    header->dtype = evi_npy_descr_dtype(descr, &header->swapped);
    if (header->dtype == EVCL_DTYPE_DEFAULT && in->takes_strings)
        header->dtype = evi_npy_descr_characters(descr, &header->characters, &header->swapped);
    if (header->dtype == EVCL_DTYPE_DEFAULT)
        return REFUSE_WITH(in, "unsupported dtype '%s' (%s)", descr, evi_npy_descr_family(descr));
    return true;
}

static bool read_bool(header_reader *in, bool *value)
{
    *value = take(in, "True");
    return *value || take(in, "False") || refuse_syntax(in, "True or False");
}

static bool at_digit(const header_reader *in)
{
    return current(in) >= '0' && current(in) <= '9';
}

static bool read_length(header_reader *in, int axis, int64_t *length)
{
    bool negative = take(in, "-");
    next_token(in);
    if (!at_digit(in))
        return refuse_syntax(in, "a length");
    if (negative)
        return REFUSE_WITH(in, "the length of axis %d is negative", axis);
    for (*length = 0; at_digit(in); in->position++)
        if (__builtin_mul_overflow(*length, 10, length) ||
            __builtin_add_overflow(*length, current(in) - '0', length))
            return REFUSE_WITH(in, "the length of axis %d overflows", axis);
    take(in, "L"); /* Python 2's long integers */
    return true;
}

static bool read_shape(header_reader *in, evcl_shape *shape)
{
    if (!take(in, "("))
        return refuse_syntax(in, "a tuple");
    while (!take(in, ")")) {
        int64_t length;
        if (!read_length(in, shape->ndim, &length))
            return false;
        if (shape->ndim == EVCL_MAX_DIMS)
            return REFUSE_WITH(in, "the array has more than %d axes", EVCL_MAX_DIMS);
        shape->dims[shape->ndim++] = length;
        if (take(in, ","))
            continue;
        /* Without its comma, (3) is a number. */
        if (shape->ndim == 1)
            return refuse_syntax(in, "','");
        if (next_token(in) != ')')
            return refuse_syntax(in, "',' or ')'");
    }
    return true;
}

static bool read_entry(header_reader *in, bool seen[KEY_COUNT], evi_npy_header *header)
{
    char name[STRING_BYTES];
    if (!read_string(in, name))
        return false;
    int key = 0;
    while (key < KEY_COUNT && strcmp(name, key_names[key]) != 0)
        key++;
    if (key == KEY_COUNT)
        return REFUSE_WITH(in, "unknown key '%s' in the header", name);
    if (seen[key])
        return REFUSE_WITH(in, "duplicate key '%s' in the header", name);
    seen[key] = true;
    if (!take(in, ":"))
        return refuse_syntax(in, "':'");
    if (key == KEY_DESCR)
        return read_descr(in, header);
    return key == KEY_SHAPE ? read_shape(in, &header->shape) : read_bool(in, &header->fortran_order);
}

static bool read_dictionary(header_reader *in, evi_npy_header *header)
{
    if (!take(in, "{"))
        return refuse_syntax(in, "'{'");
    bool seen[KEY_COUNT] = {false};
    while (!take(in, "}")) {
        if (!read_entry(in, seen, header))
            return false;
        if (!take(in, ",") && next_token(in) != '}')
            return refuse_syntax(in, "',' or '}'");
    }
    if (next_token(in) >= 0)
        return refuse_syntax(in, "only whitespace");
    for (int key = 0; key < KEY_COUNT; key++)
        if (!seen[key])
            return REFUSE_WITH(in, "missing key '%s' in the header", key_names[key]);
    return true;
}

/* As in NumPy, an axis of length 0 does not excuse the others, since the strides still multiply them. */
static bool size_overflows(const evi_npy_header *header)
{
    int64_t bytes = (int64_t)evcl_dtype_size(header->dtype);
    for (int axis = 0; axis < header->shape.ndim; axis++)
        if (header->shape.dims[axis] && __builtin_mul_overflow(bytes, header->shape.dims[axis], &bytes))
            return true;
    return false;
}

static bool parse(header_reader in, evi_npy_header *parsed)
{
    size_t announced_bytes;
    if (!read_prefix(&in, &announced_bytes))
        return false;
    if (in.end < announced_bytes)
        return refuse_truncated(&in);
    in.end = announced_bytes;
    evi_npy_header result = {0};
    if (!read_dictionary(&in, &result))
        return false;
    if (size_overflows(&result))
        return REFUSE(&in, "the size of the array overflows");
    *parsed = result;
    return true;
}

bool evi_npy_header_parse(const unsigned char *header, size_t header_bytes, const char *path,
                          evi_npy_header *parsed, evi_error *error)
{
    return parse((header_reader){.bytes = header, .end = header_bytes, .path = path, .error = error}, parsed);
}

bool evi_npy_header_parse_any(const unsigned char *header, size_t header_bytes, const char *path,
                              evi_npy_header *parsed, evi_error *error)
{
    return parse(
        (header_reader){
            .bytes = header, .end = header_bytes, .takes_strings = true, .path = path, .error = error},
        parsed);
}

/* Version 1 always does: 16 axes come nowhere near its limit of 65535 bytes. */
static void write_header(evi_text *text, evcl_dtype dtype, size_t characters, const evcl_shape *shape)
{
    size_t start = text->length;
    evi_text_add(text, magic);
    evi_text_append(text, "\1\0\0\0", 4); /* the version, and room for the length */
    evi_text_add(text, "{'descr': '");
    if (dtype)
        evi_npy_descr_write(text, dtype);
    else
        evi_text_printf(text, "|S%zu", characters);
    evi_text_add(text, "', 'fortran_order': False, 'shape': ");
    evi_text_add_tuple(text, shape);
    evi_text_add(text, ", }");
    if (shape->ndim > 0)
        evi_text_repeat(text, ' ', FIRST_LENGTH_ROOM - snprintf(NULL, 0, "%" PRId64, shape->dims[0]));
    evi_text_repeat(text, ' ', DATA_ALIGNMENT - (int)((text->length - start + 1) % DATA_ALIGNMENT));
    evi_text_add(text, "\n");
    if (text->failed)
        return;
    size_t length = text->length - start - VERSION_1_PREFIX_BYTES;
    unsigned char *field = (unsigned char *)text->data + start + LENGTH_OFFSET;
    field[0] = (unsigned char)(length & 0xff);
    field[1] = (unsigned char)(length >> 8);
}

void evi_npy_header_write(evi_text *text, evcl_dtype dtype, const evcl_shape *shape)
{
    write_header(text, dtype, 0, shape);
}

void evi_npy_write_string(evi_text *text, const char *string)
{
    write_header(text, EVCL_DTYPE_DEFAULT, strlen(string), &EVCL_SHAPE_0D);
    evi_text_add(text, string);
}

void evi_npy_swap_bytes(void *data, size_t bytes, evcl_dtype dtype)
{
    size_t size = evcl_dtype_size(evi_dtype_real(dtype));
    if (size < 2)
        return;
    for (unsigned char *number = data; bytes >= size; number += size, bytes -= size)
        for (size_t low = 0, high = size - 1; low < high; low++, high--) {
            unsigned char byte = number[low];
            number[low] = number[high];
            number[high] = byte;
        }
}
