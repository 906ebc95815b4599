/* The interval tree against a plain list. */
#include "support/host.h"

#include "layout/intervals.h"

enum {
    SPAN = 300
};

static evi_range random_range(void)
{
    int64_t begin = random_between(0, SPAN - 1);
    return (evi_range){begin, random_between(begin + 1, one_in(4) || begin + 9 > SPAN ? SPAN : begin + 9)};
}

TEST(it_finds_exactly_the_ranges_that_overlap)
{
    enum {
        STEPS = 2000
    };
    static evi_range listed[STEPS]; /* empty once removed */
    evi_intervals tree = {0};
    begin_round("overlap", 0);
    for (int step = 0; step < STEPS; step++) {
        require(evi_intervals_reserve(&tree, 1));
        evi_intervals_insert(&tree, listed[step] = random_range(),
                             (evi_interval_value){.number = (uint64_t)step});
        const evi_range asked = random_range();
        int expected = 0;
        for (int i = 0; i <= step; i++)
            expected += listed[i].begin < asked.end && asked.begin < listed[i].end;
        int64_t last = 0;
        EVI_INTERVALS_EACH (found, &tree, asked) {
            require(found->range.begin >= last && found->range.end == listed[found->value.number].end);
            last = found->range.begin;
            expected--;
            if (one_in(30)) {
                listed[found->value.number] = (evi_range){0};
                evi_intervals_remove(&tree, found);
            }
        }
        assert_int_equal(expected, 0);
    }
    evi_intervals_release(&tree);
}

TEST(assigning_and_erasing_act_as_on_an_array)
{
    uint64_t expected[SPAN] = {0};
    evi_intervals tree = {0};
    begin_round("assign", 0);
    for (uint64_t step = 1; step <= 2000; step++) {
        const evi_range range = random_range();
        uint64_t value = one_in(3) ? 0 : step, found[SPAN] = {0};
        require(evi_intervals_reserve(&tree, 2));
        if (value)
            evi_intervals_assign(&tree, range, (evi_interval_value){.number = value});
        else
            evi_intervals_erase(&tree, range);
        for (int64_t i = range.begin; i < range.end; i++)
            expected[i] = value;
        EVI_INTERVALS_EACH (piece, &tree, EVI_EVERYWHERE)
            for (int64_t i = piece->range.begin; i < piece->range.end; i++)
                found[i] += piece->value.number;
        assert_memory_equal(found, expected, sizeof found);
    }
    evi_intervals_release(&tree);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(it_finds_exactly_the_ranges_that_overlap),
        cmocka_unit_test(assigning_and_erasing_act_as_on_an_array),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
