/* The example of each operation: in C if it has a C function, and else as a program. */
#include "support/examples.h"
#include "turns.h"

enum {
    MOST_OPERATIONS = 512,
    SAMPLED = 40 /* one in so many is played without EVCL_TEST_FULL */
};

/* All that it may have written, hashed. */
static uint64_t digest(const evcl_array *whole)
{
    uint64_t hash = 0;
    for (int i = 0; i < EXAMPLE_INPUTS + EVI_MAX_OUTPUTS; i++) {
        const evcl_array array = i < EXAMPLE_INPUTS ? whole[i] : out[i - EXAMPLE_INPUTS];
        unsigned char *bytes = array.dtype ? fetch(HERE, array) : NULL;
        for (size_t at = 0; bytes && at < evcl_nbytes(array); at++)
            hash = hash * 1000003 + bytes[at];
        free(bytes);
    }
    return hash;
}

static void free_inputs(evcl_array *whole)
{
    for (int i = 0; i < EXAMPLE_INPUTS; i++)
        evcl_free(&whole[i]);
}

static void play_example(void)
{
    static example tried;
    static uint64_t expected;
    const evi_operation *operation = playing->subject;
    evcl_array whole[EXAMPLE_INPUTS];
    void *values[EXAMPLE_INPUTS];
    bool is_first_turn = tried.operation != operation;
    layer_arm(false);
    const example_inputs arrays = make_example_inputs(2L * SHORT, whole, values);
    if (!is_first_turn)
        move_example(&tried, &arrays);
    else if (!read_example(&tried, operation, &arrays))
        skip();
    for (int i = 0; is_first_turn && i < EXAMPLE_INPUTS; i++) /* which it may have changed */
        assert_ok(evcl_wait(evcl_upload(q, &whole[i], whole[i].dtype, evcl_shape_of(whole[i]), values[i],
                                        evcl_nbytes(whole[i]), NULL)));
    layer_arm(true);
    if (tried.function)
        run_in_c(&tried, out, NULL);
    else
        run_as_program(&tried, out, NULL);
    if (finished(q) && !strstr(operation->names, "empty")) {
        expected = is_first_turn ? digest(whole) : expected;
        require(digest(whole) == expected);
    }
    free_inputs(whole);
}

const scenario *example_scenarios(void)
{
    static scenario all[MOST_OPERATIONS];
    for (int i = 0; evi_operations[i]; i++) {
        require(i + 1 < MOST_OPERATIONS);
        all[i] = (scenario){.name = evi_operations[i]->example,
                            .play = play_example,
                            .subject = evi_operations[i],
                            .is_long = i % SAMPLED != 0};
    }
    return all;
}
