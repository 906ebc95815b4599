/* Loading .npy files that are built here byte by byte, and saving. */
#include "support/device.h"
#include "support/system.h"

#include <fcntl.h>
#include <signal.h>
#ifndef _WIN32
#include <sys/resource.h>
#endif
#include <sys/stat.h>
#include <sys/time.h>
#include <unistd.h>

#define HEADER(descr, fortran, shape) \
    "{'descr': '" descr "', 'fortran_order': " fortran ", 'shape': " shape ", }"
#define BYTES(literal) literal, sizeof(literal) - 1
#define ONE_TO_SIX "\1\0\2\0\3\0\4\0\5\0\6\0"

enum {
    DATA_START = 128
};

static path npy_file(int version, const char *dictionary, const char *data, size_t bytes)
{
    char contents[DATA_START + 64] = "\x93NUMPY";
    int prefix = version == 1 ? 10 : 12;
    require(bytes <= 64);
    contents[6] = (char)version;
    contents[8] = (char)(DATA_START - prefix);
    snprintf(contents + prefix, sizeof contents - (size_t)prefix, "%-*s\n", DATA_START - prefix - 1,
             dictionary);
    memcpy(contents + DATA_START, data, bytes);
    path file = path_of("%s/array.npy", scratch_folder().text);
    write_file(file.text, contents, DATA_START + bytes);
    return file;
}

static evcl_array load(const char *name)
{
    evcl_array x = {0};
    evcl_load(q, &x, name, NULL);
    assert_finishes(q);
    return x;
}

TEST(every_version_order_and_byte_order_gives_the_same_array)
{
    for (int version = 1; version <= 3; version++) {
        const path files[] = {
            npy_file(version, HEADER("<i2", "False", "(2, 3)"), BYTES(ONE_TO_SIX)),
            npy_file(version, HEADER(">i2", "False", "(2, 3)"), BYTES("\0\1\0\2\0\3\0\4\0\5\0\6")),
            npy_file(version, HEADER("<i2", "True", "(2, 3)"), BYTES("\1\0\4\0\2\0\5\0\3\0\6\0")),
            npy_file(version, HEADER(">i2", "True", "(2, 3)"), BYTES("\0\1\0\4\0\2\0\5\0\3\0\6")),
        };
        for (size_t i = 0; i < COUNT(files); i++) {
            note_case("version %d, file %zu", version, i);
            evcl_array x = load(files[i].text);
            require(x.dtype == EVCL_INT16 && evcl_is_contiguous(x));
            assert_shape(x, 2, 3);
            assert_values(x, 1, 2, 3, 4, 5, 6);
        }
    }
}

TEST(unusual_shapes_and_elements)
{
    evcl_array x = load(npy_file(1, HEADER(">f4", "False", "()"), BYTES("\x3f\xc0\0\0")).text);
    check_shape(HERE, x, EVCL_SHAPE_0D);
    assert_values(x, 1.5);
    assert_shape(load(npy_file(1, HEADER("<f4", "True", "(3, 0)"), BYTES("")).text), 3, 0);
    assert_values(load(npy_file(1, HEADER("|u1", "True", "(2, 2, 2)"), BYTES("\0\4\2\6\1\5\3\7")).text), 0, 1,
                  2, 3, 4, 5, 6, 7);
    /* Each part of a complex number is swapped by itself. */
    x = load(npy_file(1, HEADER(">c8", "False", "(1,)"), BYTES("\x3f\x80\0\0\xc0\0\0\0")).text);
    assert_values(evcl_reinterpret(x, EVCL_FLOAT32), 1, -2);
}

TEST(loading_into_a_view_reads_the_file_at_once)
{
    path file = npy_file(1, HEADER("<i2", "True", "(3, 2)"), BYTES(ONE_TO_SIX));
    evcl_array x = ramp(EVCL_FLOAT32, EVCL_SHAPE(3, 3), 0, 0);
    evcl_event gate = evcl_gate_create(ctx);
    assert_held(evcl_load(q, EVCL_OUT(evcl_slice(x, 1, 1, 3, 1)), file.text, EVCL_AFTER(gate)));
    write_file(file.text, "", 0);
    evcl_gate_open(gate);
    assert_values(x, 0, 1, 4, 0, 2, 5, 0, 3, 6);
}

TEST(a_file_cut_anywhere_is_refused)
{
    evcl_array kept = ramp(EVCL_INT16, EVCL_SHAPE(6), 50, 1);
    path file = npy_file(2, HEADER("<i2", "False", "(6,)"), BYTES(ONE_TO_SIX));
    for (int length = DATA_START + 11; length >= 0; length--) {
        note_case("%d bytes", length);
        require(truncate(file.text, length) == 0);
        assert_refused(evcl_load(q, &kept, file.text, NULL), EVCL_ERROR_FORMAT,
                       length >= 6 ? "truncated" : file.text);
    }
    assert_ramp(kept, 50, 1);
}

TEST(foreign_files_are_refused)
{
    evcl_array x = {0}, kept = FLOATS(7);
    path folder = scratch_folder(), file = path_of("%s/table.csv", folder.text);
    assert_refused(evcl_load(q, &x, file.text, NULL), EVCL_ERROR_IO, "table.csv");
    assert_refused(evcl_load(q, &x, folder.text, NULL), EVCL_ERROR_IO, folder.text);
    assert_refused(evcl_load(q, &x, NULL, NULL), EVCL_ERROR_ARGUMENT, "path is NULL");
    write_file(file.text, BYTES("Dear reader,\nthis is a letter.\n"));
    assert_refused(evcl_load(q, &x, file.text, NULL), EVCL_ERROR_FORMAT, ".npy");
    assert_refused(
        evcl_load(q, &x, npy_file(9, HEADER("<i2", "False", "(6,)"), BYTES(ONE_TO_SIX)).text, NULL),
        EVCL_ERROR_FORMAT, "version");
    assert_refused(
        evcl_load(q, &x, npy_file(1, HEADER("<U3", "False", "(1,)"), BYTES(ONE_TO_SIX)).text, NULL),
        EVCL_ERROR_FORMAT, "U3");
    assert_refused(evcl_load(q, &x,
                             npy_file(1, HEADER("<i2", "False", "(1000000000000,)"), BYTES(ONE_TO_SIX)).text,
                             NULL),
                   EVCL_ERROR_FORMAT, "truncated");
    file = npy_file(1, HEADER("<i2", "False", "(6,)"), BYTES(ONE_TO_SIX));
    assert_refused(evcl_load(q, &kept, file.text, NULL), EVCL_ERROR_SHAPE, "(6,)");
    assert_int_equal(x.dtype, 0);
    assert_values(kept, 7);
    assert_values(load(file.text), 1, 2, 3, 4, 5, 6);
}

static void assert_same_contents(const char *name, const char *other)
{
    size_t bytes, other_bytes;
    char *contents = read_file(name, &bytes), *other_contents = read_file(other, &other_bytes);
    assert_int_equal(bytes, other_bytes);
    assert_memory_equal(contents, other_contents, bytes);
    free(contents);
    free(other_contents);
}

TEST(a_view_is_saved_in_c_order)
{
    path file = path_of("%s/saved.npy", scratch_folder().text);
    evcl_array columns = evcl_reshape(VECTOR(EVCL_INT16, 1, 4, 2, 5, 3, 6), EVCL_SHAPE(3, 2));
    assert_ok(evcl_save(q, file.text, evcl_matrix_transpose(columns), NULL));
    assert_same_contents(file.text, npy_file(1, HEADER("<i2", "False", "(2, 3)"), BYTES(ONE_TO_SIX)).text);
    assert_ok(evcl_save(q, file.text, part(columns, 0, 0), NULL));
    assert_same_contents(file.text, npy_file(1, HEADER("<i2", "False", "(0, 2)"), BYTES("")).text);
}

#ifndef _WIN32
TEST(a_save_replaces_the_file_and_keeps_its_mode_and_links_to_it)
{
    path folder = scratch_folder(), file = path_of("%s/saved.npy", folder.text);
    path reader = path_of("%s/reader", folder.text), pointer = path_of("%s/pointer", folder.text);
    assert_ok(evcl_save(q, file.text, FLOATS(1, 2), NULL));
    require(chmod(file.text, 0640) == 0 && link(file.text, reader.text) == 0 &&
            symlink("saved.npy", pointer.text) == 0);
    assert_ok(evcl_save(q, pointer.text, FLOATS(3), NULL));
    assert_values(load(file.text), 3);
    assert_values(load(reader.text), 1, 2); /* what a process that had it open would go on to read */
    struct stat facts;
    require(stat(file.text, &facts) == 0 && (facts.st_mode & 0777) == 0640);
    assert_int_equal(list_folder(folder.text).count, 3);
}
#endif

TEST(a_failed_save_leaves_the_old_file)
{
    path folder = scratch_folder(), file = path_of("%s/saved.npy", folder.text);
    evcl_array big = ramp(EVCL_FLOAT32, EVCL_SHAPE(MIB), 0, 1);
    assert_ok(evcl_save(q, file.text, FLOATS(1, 2), NULL));

#ifndef _WIN32
    /* A limit on file sizes stands in for a full disk. */
    struct rlimit usual;
    require(getrlimit(RLIMIT_FSIZE, &usual) == 0);
    require(setrlimit(RLIMIT_FSIZE, &(struct rlimit){MIB, usual.rlim_max}) == 0);
    evcl_status status = evcl_save(q, file.text, big, NULL);
    require(setrlimit(RLIMIT_FSIZE, &usual) == 0);
    assert_int_equal(status, EVCL_ERROR_IO);
    check_status(HERE, evcl_take_error(q), EVCL_ERROR_IO, q, "saved.npy");
#endif

    assert_int_equal(evcl_save(q, file.text, evcl_index(big, 1, 0), NULL), EVCL_ERROR_SHAPE);
    assert_int_equal(evcl_save(q, file.text, big, NULL), EVCL_ERROR_SHAPE); /* which is not taken yet */
    check_status(HERE, evcl_take_error(q), EVCL_ERROR_SHAPE, q, "evcl_save");
    assert_int_equal(evcl_save(q, path_of("%s/missing/x.npy", folder.text).text, big, NULL), EVCL_ERROR_IO);
    check_status(HERE, evcl_take_error(q), EVCL_ERROR_IO, q, "missing/x.npy");
    assert_values(load(file.text), 1, 2);
    assert_int_equal(list_folder(folder.text).count, 1);
}

#ifdef _WIN32
static void save_until_killed(void)
{
    use_context(NULL);
    evcl_array big = ramp(EVCL_FLOAT32, EVCL_SHAPE(4 * MIB), 0, 1);
    for (;;)
        assert_ok(evcl_save(q, getenv("SAVED_FILE"), big, NULL));
}

/* A draft shows in the folder here. It only outlasts its process if it was complete. */
TEST(a_kill_during_a_save_leaves_a_whole_file)
{
    path folder = scratch_folder(), file = path_of("%s/saved.npy", folder.text);
    assert_ok(evcl_save(q, file.text, FLOATS(0, 1), NULL));
    pid_t child = start_child("save_until_killed", path_of("SAVED_FILE=%s", file.text).text);
    while (list_folder(folder.text).count < 2)
        require(!has_ended(child));
    kill_child(child);
    assert_int_equal(wait_for_child(child), KILLED);
    const listing left = list_folder(folder.text);
    for (size_t i = 0; i < left.count; i++)
        assert_ramp(load(path_of("%s/%s", folder.text, left.names[i]).text), 0, 1);
}
#else
static void die(int number)
{
    (void)number;
    raise(SIGKILL);
}

static void save_until_killed(void)
{
    use_context(NULL);
    evcl_array big = ramp(EVCL_FLOAT32, EVCL_SHAPE(4 * MIB), 0, 1);
    /* Counting only the process's own time, so that it strikes within a save. */
    require(signal(SIGPROF, die) != SIG_ERR &&
            setitimer(ITIMER_PROF, &(struct itimerval){.it_value.tv_usec = 50000}, NULL) == 0);
    for (;;)
        assert_ok(evcl_save(q, getenv("SAVED_FILE"), big, NULL));
}

TEST(a_kill_during_a_save_leaves_a_whole_file)
{
    path file = path_of("%s/saved.npy", scratch_folder().text);
    assert_ok(evcl_save(q, file.text, FLOATS(0, 1), NULL));
    pid_t child = start_child("save_until_killed", path_of("SAVED_FILE=%s", file.text).text);
    assert_int_equal(wait_for_child(child), KILLED);
    assert_ramp(load(file.text), 0, 1);
}

TEST(a_dangling_link_gets_its_target)
{
    path folder = scratch_folder(), first = path_of("%s/first", folder.text),
         second = path_of("%s/second", folder.text);
    require(symlink("second", first.text) == 0 &&
            symlink(path_of("%s/made.csv", folder.text).text, second.text) == 0);
    assert_ok(evcl_save(q, first.text, FLOATS(3), NULL));
    struct stat facts;
    require(lstat(first.text, &facts) == 0 && S_ISLNK(facts.st_mode) && lstat(second.text, &facts) == 0 &&
            S_ISLNK(facts.st_mode));
    assert_values(load(path_of("%s/made.csv", folder.text).text), 3);
    require(unlink(second.text) == 0 && symlink("first", second.text) == 0);
    assert_kept(evcl_save(q, first.text, FLOATS(3), NULL), EVCL_ERROR_IO, "symbolic links");
}

TEST(the_owner_stays)
{
    path file = path_of("%s/saved.npy", scratch_folder().text);
    write_file(file.text, "", 0);
    if (chown(file.text, 1234, 4321) != 0)
        skip();
    assert_ok(evcl_save(q, file.text, FLOATS(3), NULL));
    struct stat facts;
    require(stat(file.text, &facts) == 0 && facts.st_uid == 1234 && facts.st_gid == 4321 &&
            facts.st_size > 0);
}

TEST(an_open_descriptor_is_written_as_a_stream)
{
    path log = path_of("%s/log", scratch_folder().text);
    write_file(log.text, "before", 6);
    int file = open(log.text, O_WRONLY | O_APPEND), ends[2];
    assert_ok(evcl_save(q, path_of("/dev/fd/%d", file).text, FLOATS(3), NULL));
    require(write(file, "after", 5) == 5 && close(file) == 0);
    size_t bytes;
    char *contents = read_file(log.text, &bytes);
    require(bytes == 6 + DATA_START + 4 + 5 && memcmp(contents, "before\x93NUMPY", 12) == 0 &&
            strcmp(contents + bytes - 5, "after") == 0);
    free(contents);

    require(pipe(ends) == 0 && close(ends[0]) == 0 && signal(SIGPIPE, SIG_DFL) != SIG_ERR);
    assert_kept(evcl_save(q, path_of("/dev/fd/%d", ends[1]).text, FLOATS(3), NULL), EVCL_ERROR_IO, "pipe");
    close(ends[1]);
}
#endif

TEST(several_files_are_replaced_together_or_not_at_all)
{
    path folder = scratch_folder(), a = path_of("%s/a", folder.text), b = path_of("%s/b", folder.text),
         again = path_of("%s/./a", folder.text);
    evcl_array bad = {0};
    assert_ok(
        evcl_save_all(q, (const char *[]){a.text, b.text}, (evcl_array[]){FLOATS(1), FLOATS(2)}, 2, NULL));
    assert_kept(
        evcl_save_all(q, (const char *[]){a.text, again.text}, (evcl_array[]){FLOATS(3), FLOATS(4)}, 2, NULL),
        EVCL_ERROR_ARGUMENT, "both");
    assert_kept(evcl_save_all(q, NULL, &bad, 1, NULL), EVCL_ERROR_ARGUMENT, "paths is NULL");
    evcl_queue *other = new_queue(NULL);
    evcl_take(other, &bad, FLOATS(1), VECTOR(EVCL_INT32, 5), NULL, NULL);
    assert_kept(evcl_save_all(q, (const char *[]){a.text, b.text}, (evcl_array[]){FLOATS(3), bad}, 2, NULL),
                EVCL_ERROR_BOUNDS, "index 5");
    evcl_finish(q);
    assert_values(load(a.text), 1);
    assert_values(load(b.text), 2);
    assert_int_equal(list_folder(folder.text).count, 2);
}

#ifndef _WIN32
TEST(more_files_than_descriptors_are_saved_together)
{
    enum {
        FILES = 300
    };
    static path files[FILES];
    static evcl_array arrays[FILES];
    const char *paths[FILES];
    path folder = scratch_folder();
    evcl_array x = ramp(EVCL_INT32, EVCL_SHAPE(FILES), 0, 1);
    for (int i = 0; i < FILES; i++) {
        files[i] = path_of("%s/%d.npy", folder.text, i);
        paths[i] = files[i].text;
        arrays[i] = part(x, i, i + 1);
    }
    struct rlimit usual;
    require(getrlimit(RLIMIT_NOFILE, &usual) == 0);
    require(setrlimit(RLIMIT_NOFILE, &(struct rlimit){256, usual.rlim_max}) == 0);
    evcl_status status = evcl_save_all(q, paths, arrays, FILES, NULL);
    require(setrlimit(RLIMIT_NOFILE, &usual) == 0);
    assert_ok(status);
    assert_values(load(paths[0]), 0);
    assert_values(load(paths[FILES - 1]), FILES - 1);
}
#endif

int main(int argc, char **argv)
{
    const role roles[] = {ROLE(save_until_killed)};
    if (play_role(argc, argv, roles, COUNT(roles)))
        return 0;
    const struct CMUnitTest tests[] = {
        DEVICE_TEST(every_version_order_and_byte_order_gives_the_same_array),
        DEVICE_TEST(unusual_shapes_and_elements),
        DEVICE_TEST(loading_into_a_view_reads_the_file_at_once),
        DEVICE_TEST(a_file_cut_anywhere_is_refused),
        DEVICE_TEST(foreign_files_are_refused),
        DEVICE_TEST(a_view_is_saved_in_c_order),
        DEVICE_TEST(a_failed_save_leaves_the_old_file),
        DEVICE_TEST(a_kill_during_a_save_leaves_a_whole_file),
        DEVICE_TEST(several_files_are_replaced_together_or_not_at_all),
#ifndef _WIN32
        DEVICE_TEST(a_save_replaces_the_file_and_keeps_its_mode_and_links_to_it),
        DEVICE_TEST(a_dangling_link_gets_its_target),
        DEVICE_TEST(the_owner_stays),
        DEVICE_TEST(an_open_descriptor_is_written_as_a_stream),
        DEVICE_TEST(more_files_than_descriptors_are_saved_together),
#endif
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
