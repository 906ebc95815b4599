/* The expected headers are what NumPy 2.5 writes. */
#include "base/dtype.h"
#include "io/npy_header.h"

#include <setjmp.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>

#include <cmocka.h>

#if __BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__
#define HOST "<"
#define FOREIGN ">"
#else
#define HOST ">"
#define FOREIGN "<"
#endif

#define WITH_DESCR(descr) "{'descr': " descr ", 'fortran_order': False, 'shape': (3,), }"
#define WITH_SHAPE(shape) "{'descr': '<f4', 'fortran_order': False, 'shape': " shape ", }"
#define BYTES(literal) literal, sizeof(literal) - 1

static evi_text header_of(int version, const char *dictionary)
{
    evi_text text = {0};
    evi_text_printf(&text, "\x93NUMPY%c%c", version, 0);
    for (int i = 0; i < (version == 1 ? 2 : 4); i++)
        evi_text_printf(&text, "%c", (int)(strlen(dictionary) >> (8 * i) & 0xff));
    evi_text_add(&text, dictionary);
    assert_false(text.failed);
    return text;
}

/* Parses a copy of the exact size, so that a sanitizer sees any read past it. */
static bool parse_bytes(const char *bytes, size_t count, evi_npy_header *parsed, evi_error *error)
{
    unsigned char *copy = malloc(count ? count : 1);
    if (!copy)
        abort();
    memcpy(copy, bytes, count);
    evi_error_init(error, NULL);
    bool accepted = evi_npy_header_parse(copy, count, "x.npy", parsed, error);
    free(copy);
    return accepted;
}

static evi_npy_header parse(int version, const char *dictionary)
{
    evi_text header = header_of(version, dictionary);
    evi_npy_header parsed = {0};
    evi_error error;
    if (!parse_bytes(header.data, header.length, &parsed, &error))
        fail_msg("%s: %s", dictionary, error.message);
    size_t size = 0;
    assert_true(
        evi_npy_header_size((unsigned char *)header.data, EVI_NPY_PREFIX_BYTES, "x.npy", &size, &error));
    assert_int_equal(size, header.length);
    evi_text_free(&header);
    return parsed;
}

static void check_shape(evi_npy_header parsed, evcl_shape expected)
{
    assert_int_equal(parsed.shape.ndim, expected.ndim);
    assert_memory_equal(parsed.shape.dims, expected.dims, sizeof expected.dims);
}

static void check_error(const evi_error *error, const char *cause)
{
    const char path[] = "'x.npy': ";
    assert_int_equal(error->status, EVCL_ERROR_FORMAT);
    assert_memory_equal(error->message, path, strlen(path));
    assert_string_equal(error->message + strlen(path), cause);
}

static void check_bytes_refused(const char *bytes, size_t count, const char *cause)
{
    evi_npy_header parsed;
    evi_error error;
    assert_false(parse_bytes(bytes, count, &parsed, &error));
    check_error(&error, cause);
}

static void check_prefix_refused(const char *bytes, size_t count, const char *cause)
{
    size_t size;
    evi_error error;
    evi_error_init(&error, NULL);
    assert_false(evi_npy_header_size((const unsigned char *)bytes, count, "x.npy", &size, &error));
    check_error(&error, cause);
    check_bytes_refused(bytes, count, cause);
}

static void check_refused(const char *dictionary, const char *cause)
{
    evi_text header = header_of(1, dictionary);
    check_bytes_refused(header.data, header.length, cause);
    evi_text_free(&header);
}

static void all_versions_are_read(void **state)
{
    (void)state;
    for (int version = 1; version <= 3; version++) {
        evi_npy_header parsed =
            parse(version, "{'descr': '<i2', 'fortran_order': True, 'shape': (2, 3), }  \n");
        assert_int_equal(parsed.dtype, EVCL_INT16);
        assert_true(parsed.fortran_order);
        check_shape(parsed, EVCL_SHAPE(2, 3));
    }
}

static void the_longest_header_is_read(void **state)
{
    (void)state;
    evi_text dictionary = {0};
    evi_text_printf(&dictionary, "%-65536s", WITH_SHAPE("(5,)"));
    check_shape(parse(2, dictionary.data), EVCL_SHAPE(5));
    evi_text_free(&dictionary);
}

static void any_spelling_of_the_dictionary_is_read(void **state)
{
    (void)state;
    check_shape(parse(1, "{\"shape\":(4,5,),\"fortran_order\":False,\"descr\":\"<f4\"}"), EVCL_SHAPE(4, 5));
    check_shape(parse(1, " {\n'fortran_order' :\tFalse ,\r\n'shape': ( 4 , 0 ) , 'descr' : '<f4' , }\n"),
                EVCL_SHAPE(4, 0));
    check_shape(parse(1, WITH_SHAPE("(3L, 4L)")), EVCL_SHAPE(3, 4));
    check_shape(parse(1, WITH_SHAPE("()")), EVCL_SHAPE_0D);
    check_shape(parse(1, WITH_SHAPE("(2305843009213693951,)")), EVCL_SHAPE(INT64_MAX / 4));
    check_shape(parse(1, WITH_SHAPE("(1,1,1,1,1,1,1,1,1,1,1,1,1,1,1,2)")),
                EVCL_SHAPE(1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 2));
}

static void check_descr(const char *mark, const char *code, evcl_dtype dtype, bool swapped)
{
    evi_text dictionary = {0};
    evi_text_printf(&dictionary, WITH_DESCR("'%s%s'"), mark, code);
    evi_npy_header parsed = parse(1, dictionary.data);
    assert_int_equal(parsed.dtype, dtype);
    assert_int_equal(parsed.swapped, swapped);
    assert_false(parsed.fortran_order);
    evi_text_free(&dictionary);
}

static void all_dtypes_are_read_in_any_byte_order(void **state)
{
    (void)state;
    static const char *const codes[] = {"b1", "i1", "i2", "i4", "i8", "u1", "u2",
                                        "u4", "u8", "f2", "f4", "f8", "c8", "c16"};
    static const char *const letters[] = {"?", "b", "h", "i", "q", "B", "H",
                                          "I", "Q", "e", "f", "d", "F", "D"};
    static const char *const host_marks[] = {HOST, "=", "|", ""};
    for (evcl_dtype dtype = EVCL_BOOL; dtype <= EVCL_COMPLEX128; dtype++) {
        const char *code = codes[dtype - EVCL_BOOL];
        for (size_t i = 0; i < sizeof host_marks / sizeof *host_marks; i++)
            check_descr(host_marks[i], code, dtype, false);
        check_descr(FOREIGN, code, dtype, evcl_dtype_size(dtype) > 1);
        check_descr(FOREIGN, letters[dtype - EVCL_BOOL], dtype, evcl_dtype_size(dtype) > 1);
        check_descr("", evcl_dtype_name(dtype), dtype, false);
    }
    check_descr("", "double", EVCL_FLOAT64, false);
}

static void bad_prefixes_are_refused(void **state)
{
    (void)state;
    check_prefix_refused(BYTES(""), "the file is empty");
    check_prefix_refused(BYTES("x"), "not a .npy file");
    check_prefix_refused(BYTES("\x93NUMPI\1\0v\0{'"), "not a .npy file");
    check_prefix_refused(BYTES("\x93NUM"), "truncated header: the file ends at byte 4");
    check_prefix_refused(BYTES("\x93NUMPY\1\0v"), "truncated header: the file ends at byte 9");
    check_prefix_refused(BYTES("\x93NUMPY\2\0t\0\0"), "truncated header: the file ends at byte 11");
    check_prefix_refused(BYTES("\x93NUMPY\0\0v\0{'"), "unknown .npy version 0.0");
    check_prefix_refused(BYTES("\x93NUMPY\1\1v\0{'"), "unknown .npy version 1.1");
    check_prefix_refused(BYTES("\x93NUMPY\4\0v\0{'"), "unknown .npy version 4.0");
    check_prefix_refused(BYTES("\x93NUMPY\1\0\1\0{'"), "header too short: 11 bytes");
    check_prefix_refused(BYTES("\x93NUMPY\2\0\1\0\1\0"),
                         "header too long: 65549 bytes, and the limit is 65548");
    check_prefix_refused(BYTES("\x93NUMPY\3\0\xff\xff\xff\xff"),
                         "header too long: 4294967307 bytes, and the limit is 65548");
    check_bytes_refused(BYTES("\x93NUMPY\1\0v\0{'descr'"), "truncated header: the file ends at byte 18");
}

static void bad_keys_are_refused(void **state)
{
    (void)state;
    check_refused("{}", "missing key 'descr' in the header");
    check_refused("{'descr': 'f4', 'shape': ()}", "missing key 'fortran_order' in the header");
    check_refused("{'descr': 'f4', 'fortran_order': True}", "missing key 'shape' in the header");
    check_refused("{'shape': (), 'shape': ()}", "duplicate key 'shape' in the header");
    check_refused("{'order': 'C'}", "unknown key 'order' in the header");
    check_refused("{'a\033\377z': 1}", "unknown key 'a..z' in the header");
    check_refused("{'a key that is far too long to be quoted in full': 1}",
                  "unknown key 'a key that is far too long to be quo...' in the header");
}

static void unsupported_dtypes_are_named(void **state)
{
    (void)state;
    check_refused(WITH_DESCR("'|O'"), "unsupported dtype '|O' (object)");
    check_refused(WITH_DESCR("'<U5'"), "unsupported dtype '<U5' (strings)");
    check_refused(WITH_DESCR("'|S5'"), "unsupported dtype '|S5' (strings)");
    check_refused(WITH_DESCR("'|V8'"), "unsupported dtype '|V8' (raw bytes)");
    check_refused(WITH_DESCR("[('a', '<i4')]"), "unsupported dtype (structured)");
    check_refused(WITH_DESCR("'i4,f4'"), "unsupported dtype 'i4,f4' (structured)");
    check_refused(WITH_DESCR("'<f16'"), "unsupported dtype '<f16' (float128)");
    check_refused(WITH_DESCR("'<c32'"), "unsupported dtype '<c32' (complex256)");
    check_refused(WITH_DESCR("'<M8[ns]'"), "unsupported dtype '<M8[ns]' (datetime)");
    check_refused(WITH_DESCR("'<m8[s]'"), "unsupported dtype '<m8[s]' (timedelta)");
    check_refused(WITH_DESCR("'<i3'"), "unsupported dtype '<i3' (unknown)");
    check_refused(WITH_DESCR("''"), "unsupported dtype '' (unknown)");
}

static void bad_shapes_are_refused(void **state)
{
    (void)state;
    check_refused(WITH_SHAPE("(1,1,1,1,1,1,1,1,1,1,1,1,1,1,1,1,1)"), "the array has more than 16 axes");
    check_refused(WITH_SHAPE("(2, -1)"), "the length of axis 1 is negative");
    check_refused(WITH_SHAPE("(9223372036854775808,)"), "the length of axis 0 overflows");
    check_refused(WITH_SHAPE("(2305843009213693952,)"), "the size of the array overflows");
    check_refused(WITH_SHAPE("(0, 4294967296, 4294967296)"), "the size of the array overflows");
}

static void bad_syntax_is_located(void **state)
{
    (void)state;
    check_refused("[]", "malformed header: expected '{' at byte 10");
    check_refused("{descr: 1}", "malformed header: expected a string at byte 11");
    check_refused("{'descr\"}", "malformed header: expected a closing quote at byte 19");
    check_refused("{'descr' 'f4'}", "malformed header: expected ':' at byte 19");
    check_refused("{'descr': 'f4' 'shape'", "malformed header: expected ',' or '}' at byte 25");
    check_refused("{'fortran_order': 0}", "malformed header: expected True or False at byte 28");
    check_refused("{'shape': [3]}", "malformed header: expected a tuple at byte 20");
    check_refused("{'shape': (,)}", "malformed header: expected a length at byte 21");
    check_refused("{'shape': (3)}", "malformed header: expected ',' at byte 22");
    check_refused("{'shape': (3, 4.0)}", "malformed header: expected ',' or ')' at byte 25");
    check_refused("{} x", "malformed header: expected only whitespace at byte 13");
}

static void every_cut_of_the_dictionary_is_refused(void **state)
{
    (void)state;
    char dictionary[] = WITH_SHAPE("(30L, 4)");
    for (size_t length = sizeof dictionary - 1; length > 0; length--) {
        dictionary[length - 1] = '\0';
        evi_text header = header_of(1, dictionary);
        evi_npy_header parsed;
        evi_error error;
        assert_false(parse_bytes(header.data, header.length, &parsed, &error));
        assert_int_equal(error.status, EVCL_ERROR_FORMAT);
        evi_text_free(&header);
    }
}

static void a_long_path_leaves_room_for_the_cause(void **state)
{
    (void)state;
    char path[2 * EVI_MESSAGE_BYTES] = {0};
    memset(path, 'x', sizeof path - 1);
    size_t size;
    evi_error error;
    evi_error_init(&error, NULL);
    assert_false(evi_npy_header_size(NULL, 0, path, &size, &error));
    assert_non_null(strstr(error.message, "the file is empty"));
}

/* Spaces and a newline fill the dictionary up to `total` bytes. */
static void check_written(evcl_dtype dtype, evcl_shape shape, int total, const char *dictionary)
{
    evi_text padded = {0}, written = {0};
    evi_text_printf(&padded, "%-*s\n", total - 11, dictionary);
    evi_text expected = header_of(1, padded.data);
    evi_text_add(&written, "x"); /* what the text holds already must not shift the padding */
    evi_npy_header_write(&written, dtype, &shape);
    assert_int_equal(written.length - 1, total);
    assert_memory_equal(written.data + 1, expected.data, expected.length);
    evi_text_free(&padded);
    evi_text_free(&written);
    evi_text_free(&expected);
}

static void headers_are_written_as_numpy_writes_them(void **state)
{
    (void)state;
    check_written(EVCL_FLOAT64, EVCL_SHAPE_0D, 128,
                  "{'descr': '" HOST "f8', 'fortran_order': False, 'shape': (), }");
    check_written(EVCL_BOOL, EVCL_SHAPE(3), 128, "{'descr': '|b1', 'fortran_order': False, 'shape': (3,), }");
    check_written(EVCL_INT8, EVCL_SHAPE(0), 128, "{'descr': '|i1', 'fortran_order': False, 'shape': (0,), }");
    check_written(EVCL_UINT16, EVCL_SHAPE(2, 3), 128,
                  "{'descr': '" HOST "u2', 'fortran_order': False, 'shape': (2, 3), }");
    check_written(EVCL_COMPLEX128, EVCL_SHAPE(1000, 2, 3), 128,
                  "{'descr': '" HOST "c16', 'fortran_order': False, 'shape': (1000, 2, 3), }");
    /* The last header that fits 128 bytes, with its room for the first length to grow, and the next. */
    check_written(EVCL_INT32, EVCL_SHAPE(0, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 10), 128,
                  "{'descr': '" HOST "i4', 'fortran_order': False, 'shape': "
                  "(0, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 10), }");
    check_written(EVCL_INT32, EVCL_SHAPE(0, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 100), 192,
                  "{'descr': '" HOST "i4', 'fortran_order': False, 'shape': "
                  "(0, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 100), }");
}

static void check_swapped(evcl_dtype dtype, const char *expected)
{
    char data[] = "0123456789abcdef";
    evi_npy_swap_bytes(data, strlen(data), dtype);
    assert_string_equal(data, expected);
}

static void each_number_is_swapped(void **state)
{
    (void)state;
    check_swapped(EVCL_UINT8, "0123456789abcdef");
    check_swapped(EVCL_FLOAT16, "1032547698badcfe");
    check_swapped(EVCL_INT32, "32107654ba98fedc");
    check_swapped(EVCL_COMPLEX64, "32107654ba98fedc");
    check_swapped(EVCL_FLOAT64, "76543210fedcba98");
    check_swapped(EVCL_COMPLEX128, "76543210fedcba98");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(all_versions_are_read),
        cmocka_unit_test(the_longest_header_is_read),
        cmocka_unit_test(any_spelling_of_the_dictionary_is_read),
        cmocka_unit_test(all_dtypes_are_read_in_any_byte_order),
        cmocka_unit_test(bad_prefixes_are_refused),
        cmocka_unit_test(bad_keys_are_refused),
        cmocka_unit_test(unsupported_dtypes_are_named),
        cmocka_unit_test(bad_shapes_are_refused),
        cmocka_unit_test(bad_syntax_is_located),
        cmocka_unit_test(every_cut_of_the_dictionary_is_refused),
        cmocka_unit_test(a_long_path_leaves_room_for_the_cause),
        cmocka_unit_test(headers_are_written_as_numpy_writes_them),
        cmocka_unit_test(each_number_is_swapped),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
