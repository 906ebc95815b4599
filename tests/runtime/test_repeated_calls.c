/* A builtin that recurs takes its plan from an earlier call. It must still see all that differs. */
#include "support/device.h"

#define F32 EVCL_FLOAT32

enum {
    LENGTH = 100,
    ENOUGH_TO_KEEP = 3
};

static evcl_array counting(double first)
{
    return ramp(F32, EVCL_SHAPE(LENGTH), first, 1);
}

static void add_often(evcl_array out, evcl_array x, evcl_array y)
{
    for (int i = 0; i < ENOUGH_TO_KEEP; i++)
        evcl_add(q, &out, x, y, NULL);
    assert_finishes(q);
}

TEST(other_arrays_and_scalars_give_other_results)
{
    evcl_array sums[3 * ENOUGH_TO_KEEP] = {{0}}, existing = counting(0);
    for (size_t i = 0; i < COUNT(sums); i++) {
        evcl_array x = counting((double)i);
        int64_t scalar = (int64_t)(i / ENOUGH_TO_KEEP);
        evcl_add(q, &sums[i], x, evcl_int(100 * scalar), NULL);
        evcl_add(q, &existing, x, sums[i], NULL);
        evcl_free(&x);
        assert_ramp(existing, 2 * (double)i + 100 * (double)scalar, 2);
    }
    for (size_t i = 0; i < COUNT(sums); i++) {
        size_t scalar = i / ENOUGH_TO_KEEP;
        assert_ramp(sums[i], (double)(i + 100 * scalar), 1);
    }
}

TEST(other_views_give_other_results)
{
    evcl_array x = counting(0), y = counting(0), z = counting(0);
    add_often(part(z, 0, 10), part(x, 0, 10), part(y, 0, 10));
    add_often(part(z, 0, 10), part(x, 5, 15), part(y, 0, 10));
    assert_ramp(part(z, 0, 10), 5, 2);
    add_often(part(z, 0, 20), part(x, 5, 25), part(y, 0, 20));
    assert_ramp(part(z, 0, 20), 5, 2);
    add_often(part(z, 0, 20), evcl_slice(x, 0, 5, 45, 2), part(y, 0, 20));
    assert_ramp(part(z, 0, 20), 5, 3);
}

TEST(overlap_is_seen_after_calls_without_it)
{
    evcl_array x = counting(0), y = counting(0), z = counting(0);
    add_often(part(z, 1, LENGTH), part(x, 0, LENGTH - 1), part(y, 1, LENGTH));
    for (int i = 0; i < ENOUGH_TO_KEEP; i++) {
        x = counting(i);
        evcl_add(q, EVCL_OUT(part(x, 1, LENGTH)), part(x, 0, LENGTH - 1), part(y, 1, LENGTH), NULL);
        assert_ramp(part(x, 1, LENGTH), i + 1, 2);
    }
}

TEST(bad_arrays_are_refused_after_good_ones)
{
    evcl_array x = counting(0), y = counting(0), z = counting(0), freed = counting(0), stale = freed;
    evcl_array stretched = ramp(F32, EVCL_SHAPE(LENGTH - 1), 0, 1), constant = z, poisoned = counting(0);
    stretched.shape[0] = LENGTH;
    constant.flags |= EVCL_ARRAY_READ_ONLY;
    evcl_free(&freed);
    add_often(z, x, y);
    assert_refused(evcl_add(q, &z, x, stale, NULL), EVCL_ERROR_HANDLE, "y was freed");
    assert_refused(evcl_add(q, &stale, x, y, NULL), EVCL_ERROR_HANDLE, "out was freed");
    assert_refused(evcl_add(q, &z, stretched, y, NULL), EVCL_ERROR_BOUNDS, "reaches past its buffer");
    assert_refused(evcl_add(q, &constant, x, y, NULL), EVCL_ERROR_ARGUMENT, "out is read-only");

    evcl_add(new_queue(NULL), &poisoned, x, part(y, 0, 2), NULL);
    assert_refused(evcl_add(q, &z, poisoned, y, NULL), EVCL_ERROR_SHAPE, "x was not written");

    void *first;
    assert_ok(evcl_map(q, &first, z, EVCL_MAP_READ, NULL));
    assert_refused(evcl_add(q, &z, x, y, NULL), EVCL_ERROR_DEPENDENCY, "out is mapped");
    evcl_unmap(q, first, NULL);
    add_often(z, x, y);
    assert_ramp(z, 0, 2);
}

TEST(edges_are_inferred_for_the_arrays_of_this_call)
{
    evcl_array x = counting(0), y = counting(0), z = counting(0), other = counting(0), later = counting(0);
    add_often(z, x, y);
    evcl_event gate = evcl_gate_create(ctx);
    evcl_add(q, &other, x, y, EVCL_AFTER(gate));
    evcl_event reader = evcl_add(q, &later, other, y, NULL);
    assert_ok(evcl_wait(evcl_add(q, &z, x, y, NULL)));
    assert_held(reader);
    evcl_gate_open(gate);
    assert_ramp(later, 0, 3);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        DEVICE_TEST(other_arrays_and_scalars_give_other_results),
        DEVICE_TEST(other_views_give_other_results),
        DEVICE_TEST(overlap_is_seen_after_calls_without_it),
        DEVICE_TEST(bad_arrays_are_refused_after_good_ones),
        DEVICE_TEST(edges_are_inferred_for_the_arrays_of_this_call),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
