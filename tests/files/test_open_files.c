/* Handles of files, their entries, and saving several arrays. tests/numpy has the formats themselves. */
#include "support/formats.h"

#include <locale.h>
#ifndef _WIN32
#include <sys/resource.h>
#endif
#include <unistd.h>

static path table_file(const char *text)
{
    path file = path_of("%s/table.csv", scratch_folder().text);
    write_file(file.text, text, strlen(text));
    return file;
}

static evcl_file *open_table(const char *text, const evcl_file_params *params)
{
    evcl_file *file;
    assert_ok(evcl_file_open(&file, table_file(text).text, params));
    return file;
}

TEST(a_table_lists_its_matrix_and_its_columns)
{
    evcl_file *file = open_table("city;n\nOslo;1\nRome;2\nBern;3\n", NULL);
    evcl_file_entry entry = {.size = sizeof entry};
    assert_int_equal(evcl_file_count(file), 3);
    assert_ok(evcl_file_describe(file, 0, &entry));
    require(!entry.name && entry.problem && entry.format == EVCL_FILE_CSV && entry.shape.ndim == 2 &&
            entry.shape.dims[0] == 3 && entry.shape.dims[1] == 2);
    assert_ok(evcl_file_describe(file, 2, &entry));
    require(strcmp(entry.name, "n") == 0 && !entry.problem && entry.dtype == EVCL_FLOAT64 &&
            entry.shape.ndim == 1);
    assert_fails(evcl_file_describe(file, 3, &entry), EVCL_ERROR_ARGUMENT, "3 entries");

    evcl_array x = {0};
    assert_refused(evcl_file_load(q, &x, file, "city", NULL), EVCL_ERROR_FORMAT, "line 2, column 1");
    evcl_file_load(q, &x, file, "n", NULL);
    evcl_file_close(file);
    assert_values(x, 1, 2, 3);
}

TEST(bad_arguments_and_closed_files_are_refused)
{
    evcl_array x = {0};
    evcl_file *file = open_table("1,2\n", NULL), *other = file;
    path name = table_file("1,2\n");
    assert_fails(evcl_file_open(NULL, name.text, NULL), EVCL_ERROR_ARGUMENT, "file is NULL");
    assert_fails(evcl_file_open(&other, NULL, NULL), EVCL_ERROR_ARGUMENT, "path is NULL");
    assert_fails(evcl_file_open(&other, name.text, EVCL_PARAMS(file, .offset = 1)), EVCL_ERROR_ARGUMENT,
                 "no use for the option offset");
    assert_fails(evcl_file_open(&other, name.text, EVCL_PARAMS(file, .separator = '.')), EVCL_ERROR_ARGUMENT,
                 "separator");
    assert_fails(evcl_file_open(&other, name.text, EVCL_PARAMS(file, .max_rows = -1)), EVCL_ERROR_ARGUMENT,
                 "max_rows");
    require(!other);
    assert_refused(evcl_file_load(q, NULL, file, NULL, NULL), EVCL_ERROR_ARGUMENT, "NULL");
    assert_refused(evcl_file_load_columns(q, &x, file, NULL, 1, NULL), EVCL_ERROR_ARGUMENT, "names is NULL");
    assert_kept(evcl_save_files(q, NULL, 1, NULL, NULL), EVCL_ERROR_ARGUMENT, "arrays is NULL");
    evcl_file_close(file);
    evcl_file_close(file);
    evcl_file_close(NULL);
    assert_refused(evcl_file_load(q, &x, file, NULL, NULL), EVCL_ERROR_HANDLE, "closed");
    require(evcl_file_count(file) == 0 && !x.dtype);
}

TEST(a_table_that_has_changed_since_it_was_opened_is_refused)
{
    evcl_file *file;
    evcl_array x = {0};
    path name = table_file("10,20\n30,40\n50,60\n70,80\n");
    assert_ok(evcl_file_open(&file, name.text, NULL));
    require(truncate(name.text, 14) == 0);
    assert_refused(evcl_file_load(q, &x, file, NULL, NULL), EVCL_ERROR_FORMAT, "has changed");
    evcl_file_close(file);
}

TEST(a_table_is_float32_without_doubles)
{
    evcl_array x = {0};
    use_context(EVCL_PARAMS(context, .no_float64 = true));
    evcl_load(q, &x, table_file("0.5 2\n").text, NULL);
    assert_int_equal(x.dtype, EVCL_FLOAT32);
    assert_values(x, 0.5, 2);
}

static int leave_locale(void **state)
{
    setlocale(LC_ALL, "C");
    return close_device(state);
}

TEST(the_locale_changes_nothing)
{
    static const char text[] = "0.5\n1.25e-300\n5e-324\n";
    evcl_array x = {0};
    size_t bytes;
    if (!setlocale(LC_ALL, COMMA_LOCALE))
        skip();
    evcl_load(q, &x, table_file("0.500000000000000000000\n1.25e-300\n5e-324\n").text, NULL);
    assert_values(x, 0.5, 1.25e-300, 5e-324);
    char *saved = read_file(saved_as("x.csv", part(x, 0, 2), false).text, &bytes);
    require(bytes == 14 && memcmp(saved, text, bytes) == 0);
    free(saved);
}

/* A limit on file sizes stands in for a full disk. */
static void check_failed_saves(const char *name)
{
    path file = saved_as(name, FLOATS(1, 2), false);
    size_t bytes, bytes_after;
    char *before = read_file(file.text, &bytes);
    evcl_array x = ramp(EVCL_FLOAT32, EVCL_SHAPE(5000), 0, 1);
    evcl_saved_array arrays[] = {{file.text, "a", x}, {file.text, "a", x}};
    assert_kept(evcl_save_files(q, arrays, 2, NULL, NULL), EVCL_ERROR_ARGUMENT, "both named 'a'");
    arrays[1].name = NULL;
    assert_kept(evcl_save_files(q, arrays, 2, NULL, NULL), EVCL_ERROR_ARGUMENT, "needs a name");
    arrays[1].name = "b";

#ifndef _WIN32
    struct rlimit usual;
    require(getrlimit(RLIMIT_FSIZE, &usual) == 0 &&
            setrlimit(RLIMIT_FSIZE, &(struct rlimit){30000, usual.rlim_max}) == 0);
    evcl_status status = evcl_save_files(q, arrays, 2, NULL, NULL);
    require(setrlimit(RLIMIT_FSIZE, &usual) == 0);
    assert_kept(status, EVCL_ERROR_IO, name);
#endif

    evcl_event gate = evcl_gate_create(ctx);
    evcl_gate_fail(gate, EVCL_ERROR_PEER, "no data");
    assert_kept(evcl_save_files(q, arrays, 2, NULL, EVCL_AFTER(gate)), EVCL_ERROR_PEER, "no data");

    char *after = read_file(file.text, &bytes_after);
    *strrchr(file.text, '/') = '\0';
    require(bytes == bytes_after && memcmp(before, after, bytes) == 0 && list_folder(file.text).count == 1);
    free(before);
    free(after);
}

TEST(a_failed_save_leaves_the_old_table)
{
    check_failed_saves("old.csv");
}

TEST(a_failed_save_leaves_the_old_npz)
{
    check_failed_saves("old.npz");
}

TEST(a_failed_save_leaves_the_old_safetensors)
{
    check_failed_saves("old.safetensors");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        DEVICE_TEST(a_table_lists_its_matrix_and_its_columns),
        DEVICE_TEST(bad_arguments_and_closed_files_are_refused),
        DEVICE_TEST(a_table_that_has_changed_since_it_was_opened_is_refused),
        DEVICE_TEST(a_table_is_float32_without_doubles),
        cmocka_unit_test_setup_teardown(the_locale_changes_nothing, open_device, leave_locale),
        DEVICE_TEST(a_failed_save_leaves_the_old_table),
        DEVICE_TEST(a_failed_save_leaves_the_old_npz),
        DEVICE_TEST(a_failed_save_leaves_the_old_safetensors),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
