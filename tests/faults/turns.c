#include "turns.h"

#include <signal.h>
#include <unistd.h>

enum {
    HANG_SECONDS = 600,
    MOST_SCENARIOS = 640
};

inputs in;
const scenario *playing;
evcl_array out[EVCL_MAX_DIMS];
path folder;

static fault current;
static char description[200]; /* of the turn, until it has passed */
static bool has_failed;

static bool suits_fault(evcl_status status, const char *message)
{
    if (current.need == FILES)
        return status == EVCL_ERROR_IO;
    if (current.need == HOST_MEMORY || current.need == DEVICE_MEMORY)
        return status == EVCL_ERROR_OUT_OF_MEMORY || (status == EVCL_ERROR_IO && strstr(message, "memory"));
    return status == EVCL_ERROR_DEVICE || status == EVCL_ERROR_OUT_OF_MEMORY;
}

bool judge(place at, evcl_status status, const evcl_queue *queue)
{
    if (status == EVCL_OK)
        return true;
    const char *message = evcl_message(queue);
    if (!has_failed && !(layer_has_struck() && suits_fault(status, message) && strstr(message, "evcl_")))
        fail_at(at, "\"%s\", with the message \"%s\"", evcl_status_string(status), message);
    has_failed = true;
    return false;
}

void skip_if_missing(const evcl_queue *queue, const char *complaint)
{
    if (!*current.function && strstr(evcl_message(queue), complaint))
        skip();
}

bool finish_and_disarm(place at, evcl_queue *queue)
{
    judge(at, evcl_finish(queue), queue);
    layer_arm(false);
    return !has_failed;
}

static void open_context(const scenario *played)
{
    ctx = NULL;
    use_context(EVCL_PARAMS(context, .no_disk_cache = !played->uses_disk_cache, .cache_dir = folder.text));
    in.x = ramp(EVCL_FLOAT32, EVCL_SHAPE(6), 1, 1);
    in.matrix = evcl_reshape(in.x, EVCL_SHAPE(2, 3));
    in.order = VECTOR(EVCL_INT32, 2, 0, 1);

    static int32_t falling[LONG_LENGTH];
    for (int i = 0; !falling[LONG_LENGTH - 2] && i < LONG_LENGTH; i++)
        falling[i] = LONG_LENGTH - 1 - i;
    in.falling = (evcl_array){0};
    assert_ok(evcl_wait(
        evcl_upload(q, &in.falling, EVCL_INT32, EVCL_SHAPE(LONG_LENGTH), falling, sizeof falling, NULL)));
}

static void assert_inputs_intact(void)
{
    assert_ramp(in.x, 1, 1);
    assert_values(in.order, 2, 0, 1);
    int32_t *falling = fetch(HERE, in.falling), wrong = 0;
    for (int i = 0; i < LONG_LENGTH; i++)
        wrong |= falling[i] ^ (LONG_LENGTH - 1 - i);
    free(falling);
    require(!wrong);
}

/* Destroying the context would hide a buffer that the pool has lost. */
static void play(const scenario *played, const fault *planned, uint64_t usual_bytes)
{
    playing = played;
    has_failed = false;
    layer_plan(planned);
    layer_arm(true);
    played->play();
    layer_arm(false);
    if (take_seen_failure() && !has_failed)
        fail_at(HERE, "a failure on the device was not reported");
    for (size_t i = 0; i < COUNT(out); i++)
        evcl_free(&out[i]);
    assert_finishes(q);
    assert_ok(evcl_pool_trim(ctx));
    require(pool_stats().used_bytes == usual_bytes);
    assert_inputs_intact();
}

static void describe_turn(const scenario *played, const char *part)
{
    snprintf(description, sizeof description, "%s, %s call %d of %s%s", played->name, part, current.turn,
             *current.function ? current.function : "nothing", current.lasting ? " and all like it" : "");
    note_case("%s", description);
}

/* Whether the scenario got an error. */
static bool take_turn(const scenario *played, const fault *planned)
{
    current = planned ? *planned : (fault){.function = ""};
    describe_turn(played, "with a fault in");
    alarm(HANG_SECONDS);
    layer_forget_held();
    take_stray_releases();
    open_context(played);
    uint64_t usual_bytes = pool_stats().used_bytes;
    play(played, planned, usual_bytes);
    bool failed = has_failed;
    if (planned) {
        describe_turn(played, "after a fault in");
        play(played, NULL, usual_bytes);
    }
    evcl_context_destroy(ctx);
    if (planned) {
        assert_nothing_held();
        require(take_stray_releases() == 0);
    }
    *description = '\0';
    return failed;
}

static void take_all_turns(void **state)
{
    const scenario *played = *state;
    if (played->is_long && !getenv("EVCL_TEST_FULL"))
        skip();
    folder = scratch_folder();
    take_turn(played, NULL); /* which takes what the library keeps for the life of the process */
    take_turn(played, NULL);
    fault functions[MOST_FUNCTIONS];
    int turns = 0, errors = 0;
    for (size_t f = layer_tally(functions); f-- > 0;) {
        fault planned = functions[f];
        bool may_last = getenv("EVCL_TEST_FULL") ? planned.need < BOOKKEEPING : planned.need == DEVICE_MEMORY;
        for (int lasting = 0; lasting <= may_last; lasting++)
            for (planned.lasting = lasting, planned.turn = 0; planned.turn < functions[f].turn;
                 planned.turn++) {
                errors += take_turn(played, &planned);
                turns++;
            }
    }
    printf("%d turns, of which %d ended in an error\n", turns, errors);
    require(errors > 0);
}

TEST(a_header_that_claims_a_huge_array_takes_no_memory)
{
    static const char contents[] =
        "\x93NUMPY\1\0\x3c\0{'descr':'|u1','fortran_order':False,'shape':(100000000,)} \n123";
    path file = path_of("%s/huge.npy", scratch_folder().text);
    write_file(file.text, contents, sizeof contents);
    layer_plan(NULL);
    layer_arm(true);
    evcl_event event = evcl_load(q, &out[0], file.text, NULL);
    layer_arm(false);
    assert_refused(event, EVCL_ERROR_FORMAT, "takes 100000000 bytes");
    fault functions[MOST_FUNCTIONS];
    int allocations = 0;
    for (size_t f = layer_tally(functions); f-- > 0;)
        allocations += functions[f].need == FILES ? 0 : functions[f].turn;
    assert_int_equal(allocations, 1); /* for the header itself */
}

static void report_turn(void)
{
    if (!*description)
        return;
    fprintf(stderr, "in %s\n", description);
    layer_print_strike();
}

static int clean_up(void **state)
{
    (void)state;
    layer_arm(false);
    report_turn();
    memset(out, 0, sizeof out);
    return 0;
}

static void report_hang(int signal)
{
    report_turn();
    _exit(128 + signal);
}

/* An argument chooses scenarios by name, and may have wildcards. */
int main(int argc, char **argv)
{
    const scenario *const lists[] = {
        runtime_scenarios, array_scenarios, user_code_scenarios, sharing_scenarios,   peer_scenarios,
        sparse_scenarios,  file_scenarios,  graph_scenarios,     example_scenarios(), NULL};
    struct CMUnitTest tests[MOST_SCENARIOS] = {
        DEVICE_TEST(a_header_that_claims_a_huge_array_takes_no_memory)};
    size_t count = 1;
    for (size_t i = 0; lists[i]; i++)
        for (const scenario *played = lists[i]; played->name; played++) {
            require(count < COUNT(tests));
            tests[count++] =
                (struct CMUnitTest){played->name, take_all_turns, NULL, clean_up, (void *)played};
        }
    if (argc > 1)
        cmocka_set_test_filter(argv[1]);
    setvbuf(stdout, NULL, _IOLBF, 0);
    sigaction(SIGALRM, &(struct sigaction){.sa_handler = report_hang}, NULL);
    return _cmocka_run_group_tests("faults", tests, count, NULL, NULL);
}
