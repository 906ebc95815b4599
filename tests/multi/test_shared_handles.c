/* Handles that must not open, peers that misbehave, and what is left behind. */
#include "support/peers.h"

#include <dirent.h>
#include <errno.h>
#include <sched.h>
#include <signal.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/stat.h>

enum {
    NOBODY = 65534
};

#define assert_unopened(text, status, cause) check_unopened(HERE, text, status, cause)
static void check_unopened(place at, const char *text, evcl_status status, const char *cause)
{
    evcl_array x = {0};
    evcl_event refused = evcl_shared_array_open(q, &x, text, NULL, NULL);
    check_status(at, evcl_wait(refused), status, NULL, "");
    check_status(at, evcl_finish(q), status, q, cause);
    require(!x.dtype);
}

/* Where the system shows the descriptor that a handle names. */
static path path_behind(evcl_shared_handle handle)
{
    unsigned process, file;
    require(sscanf(handle.text, "evcl1-%*[a-z]-%*x-%x-%x", &process, &file) == 2);
    return path_of("/proc/%u/fd/%u", process, file);
}

static evcl_array small_array(void)
{
    return new_shared_array(EVCL_INT32, EVCL_SHAPE(4), false);
}

TEST(a_damaged_handle_is_refused)
{
    const evcl_shared_handle good = array_handle(small_array());
    require(strspn(good.text, "abcdefghijklmnopqrstuvwxyz0123456789-") == strlen(good.text));
    for (size_t at = 0; good.text[at]; at++) {
        note_case("character %zu of %s", at, good.text);
        static const char others[] = "7f- "; /* and its NUL, which cuts the text short */
        for (const char *other = others; other < others + sizeof others; other++) {
            evcl_shared_handle bad = good;
            bad.text[at] = *other;
            if (*other != good.text[at])
                assert_unopened(bad.text, EVCL_ERROR_FORMAT, "handle");
        }
    }
    evcl_shared_handle bad = good;
    bad.text[4] = '2';
    assert_unopened(bad.text, EVCL_ERROR_FORMAT, "of version 2");
    memset(bad.text + strlen(good.text), '0', sizeof bad.text - strlen(good.text));
    bad.text[4] = '1';
    assert_unopened(bad.text, EVCL_ERROR_FORMAT, "damaged");
    assert_unopened(event_handle(new_shared_event()).text, EVCL_ERROR_FORMAT, "of an event, not an array");
    evcl_shared_event *event;
    assert_fails(evcl_shared_event_open(&event, ctx, good.text), EVCL_ERROR_FORMAT,
                 "of an array, not an event");
    require(!event);

    evcl_array x = {0};
    assert_ok(evcl_wait(evcl_shared_array_open(q, &x, path_of("%s\r\n", good.text).text, NULL, NULL)));
}

TEST(a_reused_descriptor_is_not_the_array)
{
    evcl_array x = small_array();
    const evcl_shared_handle stale = array_handle(x);
    evcl_free(&x);
    assert_unopened(stale.text, EVCL_ERROR_HANDLE, "stale");

    int ends[2];
    require(pipe(ends) == 0 && file_exists(path_behind(stale).text));
    assert_unopened(stale.text, EVCL_ERROR_HANDLE, "stale");
    close(ends[0]);
    close(ends[1]);

    assert_string_equal(path_behind(array_handle(small_array())).text, path_behind(stale).text);
    assert_unopened(stale.text, EVCL_ERROR_HANDLE, "stale");
}

/* Exports an array and an event, and at each nudge starts again as a new program with the same process id. */
static void own(void)
{
    const peer parent = join_parent();
    if (getenv("AS_NOBODY")) /* which would hide the process's descriptors, as after a set-user-ID exec */
        require(setgid(NOBODY) == 0 && setuid(NOBODY) == 0 && prctl(PR_SET_DUMPABLE, 1) == 0);
    send_handle(parent, array_handle(small_array()));
    send_handle(parent, event_handle(new_shared_event()));
    if (is_nudged(parent))
        start_again_as("own");
}

TEST(a_reused_process_id_is_not_the_owner)
{
    const peer child = start_peer("own", NULL);
    const evcl_shared_handle stale = receive_handle(child);
    evcl_event never = evcl_shared_event_await(q, open_event(receive_handle(child)), 1, NULL);
    nudge(child);
    const evcl_shared_handle fresh = receive_handle(child);
    receive_handle(child);
    assert_fails(evcl_wait(never), EVCL_ERROR_PEER, "has ended");
    require(evcl_finish(q) == EVCL_ERROR_PEER);
    assert_string_equal(path_behind(fresh).text, path_behind(stale).text);
    assert_unopened(stale.text, EVCL_ERROR_HANDLE, "stale");

    /* Whoever has opened an array can pass it on, after its creator has gone. */
    evcl_array x = open_array(fresh, false);
    assert_int_equal(end_peer(child), 0);
    assert_unopened(fresh.text, EVCL_ERROR_HANDLE, "stale");
    assert_shape(open_array(array_handle(x), false), 4);
}

static void open_as_nobody(void)
{
    const peer parent = join_parent();
    require(setgid(NOBODY) == 0 && setuid(NOBODY) == 0);
    const evcl_shared_handle roots = receive_handle(parent);
    assert_unopened(roots.text, EVCL_ERROR_HANDLE, "another user");
    require(open(path_behind(roots).text, O_RDONLY) < 0 && errno == EACCES); /* the system refuses it too */
    assert_shape(open_array(receive_handle(parent), false), 4);
}

TEST(only_the_same_user_can_open_a_handle)
{
    if (geteuid() != 0)
        skip();
    const peer owner = start_peer("own", "AS_NOBODY=1"), opener = start_peer("open_as_nobody", NULL);
    const evcl_shared_handle nobodys = receive_handle(owner);
    evcl_shared_event *event;
    assert_unopened(nobodys.text, EVCL_ERROR_HANDLE, "another user");
    assert_fails(evcl_shared_event_open(&event, ctx, receive_handle(owner).text), EVCL_ERROR_HANDLE,
                 "another user");
    send_handle(opener, array_handle(small_array()));
    send_handle(opener, nobodys);
    assert_int_equal(end_peer(opener), 0);
    assert_int_equal(end_peer(owner), 0);
}

static void overwrite(evcl_shared_handle handle, off_t begin, size_t bytes)
{
    int file = open(path_behind(handle).text, O_RDWR);
    char *noise = memset(allocate(bytes), 0x7e, bytes);
    require(file >= 0 && pwrite(file, noise, bytes, begin) == (ssize_t)bytes && close(file) == 0);
    free(noise);
}

TEST(a_peer_that_damages_the_memory_cannot_crash_us)
{
    evcl_array x = small_array();
    const evcl_shared_handle handle = array_handle(x);
    struct stat facts;
    require(stat(path_behind(handle).text, &facts) == 0 && (facts.st_mode & 0777) == 0600);
    require(truncate(path_behind(handle).text, 0) != 0 && errno == EPERM);
    require(truncate(path_behind(handle).text, 2 * facts.st_size) != 0 && errno == EPERM);

    overwrite(handle, 24, 8); /* the first length */
    assert_unopened(handle.text, EVCL_ERROR_FORMAT, "damaged");
    overwrite(handle, 8, 200);
    assert_unopened(handle.text, EVCL_ERROR_FORMAT, "damaged");
    overwrite(handle, 0, (size_t)facts.st_size);
    assert_unopened(handle.text, EVCL_ERROR_HANDLE, "stale");
    evcl_shared_array_acquire(q, &x, NULL);
    assert_ramp(x, 0x7e7e7e7e, 0);

    evcl_shared_event *event = new_shared_event();
    overwrite(event_handle(event), 0, 4096);
    assert_refused(evcl_shared_event_await(q, event, UINT64_MAX, NULL), EVCL_ERROR_PEER, "~~~");
}

static size_t open_descriptors(void)
{
    size_t count = 0;
    DIR *entries = opendir("/proc/self/fd");
    require(entries);
    while (readdir(entries))
        count++;
    closedir(entries);
    return count;
}

static size_t shared_mappings(void)
{
    size_t count = 0;
    char line[1024];
    FILE *maps = fopen("/proc/self/maps", "r");
    require(maps);
    while (fgets(line, sizeof line, maps))
        count += strstr(line, "memfd:evcl") != NULL;
    fclose(maps);
    return count;
}

/* A driver may let go of a buffer a moment after its last command has ended. A leak shows as a hang. */
static void wait_until_unmapped(void)
{
    while (shared_mappings())
        sched_yield();
}

TEST(nothing_is_left_behind)
{
    size_t before = open_descriptors();
    for (int destroy_context = 0; destroy_context < 2; destroy_context++) {
        const peer child = start_peer("own", NULL);
        const evcl_shared_handle handle = receive_handle(child);
        evcl_array arrays[] = {open_array(handle, false), open_array(handle, true), small_array(),
                               new_shared_array(EVCL_BOOL, EVCL_SHAPE(0), false)};
        evcl_shared_event *theirs = open_event(receive_handle(child)), *ours = new_shared_event();
        require(shared_mappings() >= COUNT(arrays) + 2);

        /* The memory has no name that could outlive the process: not in /dev/shm, nor anywhere else. */
        struct stat facts;
        require(stat(path_behind(handle).text, &facts) == 0 && facts.st_nlink == 0);

        evcl_event never = evcl_shared_event_await(q, theirs, 1, NULL);
        for (size_t i = 0; i < COUNT(arrays); i++)
            evcl_shared_event_signal(q, ours, i + 1,
                                     EVCL_AFTER(evcl_shared_array_publish(q, arrays[i], EVCL_AFTER(never))));
        if (!destroy_context) {
            for (size_t i = 0; i < COUNT(arrays); i++)
                evcl_free(&arrays[i]);
            evcl_shared_event_destroy(theirs);
            evcl_shared_event_destroy(ours);
        }
        require(kill(child.process, SIGKILL) == 0 && end_peer(child) == 128 + SIGKILL);
        if (destroy_context)
            use_context(NULL);
        else
            require(evcl_finish(q) == EVCL_ERROR_PEER);
        assert_int_equal(open_descriptors(), before);
        wait_until_unmapped();
    }
}

TEST(the_limits_of_the_process_are_errors)
{
    const evcl_shared_handle handle = array_handle(small_array());
    size_t before = open_descriptors();
    int lowest_free = dup(STDERR_FILENO);
    close(lowest_free);
    const struct {
        int resource;
        rlim_t limit;
        evcl_status status;
    } cases[] = {{RLIMIT_FSIZE, 100, EVCL_ERROR_OUT_OF_MEMORY},
                 {RLIMIT_NOFILE, (rlim_t)lowest_free, EVCL_ERROR_IO},
                 {RLIMIT_NOFILE, (rlim_t)lowest_free + 1, EVCL_ERROR_IO}};
    for (size_t i = 0; i < COUNT(cases); i++) {
        struct rlimit usual;
        evcl_array x = {0};
        evcl_shared_event *event;
        require(getrlimit(cases[i].resource, &usual) == 0 &&
                setrlimit(cases[i].resource, &(struct rlimit){cases[i].limit, usual.rlim_max}) == 0);
        evcl_status created = evcl_shared_event_create(&event, ctx);
        evcl_shared_array_open(q, &x, handle.text, NULL, NULL);
        require(setrlimit(cases[i].resource, &usual) == 0);
        assert_fails(created, cases[i].status, "shared memory cannot be created");
        require(evcl_take_error(q) == (cases[i].resource == RLIMIT_FSIZE ? EVCL_OK : EVCL_ERROR_IO));
        evcl_free(&x);
        assert_int_equal(open_descriptors(), before);
    }
}

int main(int argc, char **argv)
{
    static const role roles[] = {ROLE(own), ROLE(open_as_nobody)};
    if (play_role(argc, argv, roles, COUNT(roles)))
        return 0;
    const struct CMUnitTest tests[] = {
        DEVICE_TEST(a_damaged_handle_is_refused),
        DEVICE_TEST(a_reused_descriptor_is_not_the_array),
        DEVICE_TEST(a_reused_process_id_is_not_the_owner),
        DEVICE_TEST(only_the_same_user_can_open_a_handle),
        DEVICE_TEST(a_peer_that_damages_the_memory_cannot_crash_us),
        DEVICE_TEST(nothing_is_left_behind),
        DEVICE_TEST(the_limits_of_the_process_are_errors),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
