/* Loops whose arrays change size, or that never wait: the pool holds at most twice what is live, plus 256
 * MiB.
 */
#include "support/programs.h"
#include "support/system.h"

#include <sys/resource.h>
#include <unistd.h>

#define F32 EVCL_FLOAT32
#define PER_MIB (MIB / 4)

static void assert_within_budget(int64_t most_live_bytes)
{
    assert_finishes(q);
    assert_in_range(pool_stats().peak_bytes, 0, 2 * most_live_bytes + 256 * MIB);
}

static evcl_array ones(int64_t count)
{
    evcl_array x = {0};
    evcl_ones(q, &x, F32, EVCL_SHAPE(count), NULL);
    return x;
}

TEST(an_array_that_grows)
{
    evcl_array chunk = ones(PER_MIB / 16), all = ones(PER_MIB / 16);
    for (int round = 0; round < 275; round++) {
        evcl_array longer = {0};
        evcl_concat(q, &longer, EVCL_ARGS(all, chunk), NULL, NULL);
        evcl_free(&all);
        all = longer;
    }
    assert_within_budget(2 * (int64_t)evcl_nbytes(all));
    assert_ramp(all, 1, 0);
}

TEST(arrays_of_random_sizes)
{
    begin_round("sizes", 0);
    for (int round = 0; round < 100; round++) {
        evcl_array x = ones(random_between(PER_MIB, 32 * PER_MIB));
        evcl_free(&x);
    }
    assert_within_budget(32 * MIB);
}

TEST(temporaries_that_shrink_within_a_program)
{
    static char text[1000 * 32];
    char *end = text;
    for (int line = 0; line < 1000; line++)
        end += sprintf(end, "z = (z[1:] + z[:-1]) / 2\n");
    sprintf(end, "z");
    evcl_array z = ones(PER_MIB), result = result_of(text, EVCL_NAMES(LET(z)));
    assert_shape(result, PER_MIB - 1000);
    assert_within_budget(3 * MIB);
}

TEST(a_loop_that_never_waits_settles_on_a_few_buffers)
{
    evcl_array x = ones(32 * PER_MIB), sum = ones(32 * PER_MIB);
    for (int round = 0; round < 70; round++) {
        evcl_array t = {0};
        evcl_add(q, &t, x, x, NULL);
        evcl_add(q, &sum, sum, t, NULL);
        evcl_free(&t);
    }
    assert_within_budget(96 * MIB);
    assert_in_range(pool_stats().allocations, 3, 8);
    assert_ramp(part(sum, 0, 10), 141, 0);
}

static rlim_t address_space(void)
{
    char line[128] = "";
    FILE *file = fopen("/proc/self/statm", "r");
    require(file && fgets(line, sizeof line, file) && fclose(file) == 0);
    return strtoull(line, NULL, 10) * (rlim_t)sysconf(_SC_PAGESIZE);
}

/* Leaves 900 MiB in the cache, and little else to be had. */
static void fill_cache_up_to_limit(void)
{
    struct rlimit limit;
    require(getrlimit(RLIMIT_AS, &limit) == 0 &&
            setrlimit(RLIMIT_AS, &(struct rlimit){limit.rlim_max, limit.rlim_max}) == 0);
    evcl_array large[9] = {{0}};
    for (size_t i = 0; i < COUNT(large); i++)
        evcl_empty(q, &large[i], F32, EVCL_SHAPE(100 * PER_MIB), NULL);
    for (size_t i = 0; i < COUNT(large); i++)
        evcl_free(&large[i]);
    assert_finishes(q);
    require(pool_stats().cached_bytes >= 900 * MIB);
    require(setrlimit(RLIMIT_AS, &(struct rlimit){address_space() + 16 * MIB, limit.rlim_max}) == 0);
}

static void run_short_of_memory(void)
{
    use_context(EVCL_PARAMS(context, .no_disk_cache = true));
    evcl_array x = ones(64 * PER_MIB), y = {0};
    void *host;
    fill_cache_up_to_limit();
    assert_ok(evcl_save(q, "/dev/null", x, NULL));
    fill_cache_up_to_limit();
    assert_ok(evcl_host_alloc(&host, ctx, 64 * MIB));
    fill_cache_up_to_limit();
    evcl_negative(q, &y, part(x, 0, 2), NULL);
    assert_values(y, -1, -1);
}

TEST(the_cache_gives_way_under_a_limit_on_the_address_space)
{
#if defined(__linux__) && !defined(__SANITIZE_ADDRESS__) && !defined(__SANITIZE_THREAD__)
    if (device_info().type != EVCL_DEVICE_CPU) /* whose pool is not in the address space */
        skip();
    assert_child_succeeds("run_short_of_memory");
#else
    skip();
#endif
}

TEST(the_budget_never_waits_for_a_queue_that_the_application_holds_up)
{
    cl_context cl = evcl_context_cl(ctx);
    cl_command_queue own = clCreateCommandQueue(cl, evcl_context_cl_device(ctx), 0, NULL);
    cl_event held = clCreateUserEvent(cl, NULL);
    evcl_queue *wrapped;
    assert_ok(evcl_queue_wrap(&wrapped, ctx, own, NULL));
    assert_int_equal(clEnqueueBarrierWithWaitList(own, 1, &held, NULL), CL_SUCCESS);
    for (int64_t round = 1; round <= 16; round++) {
        evcl_array x = {0};
        evcl_zeros(wrapped, &x, EVCL_UINT8, EVCL_SHAPE(round * 2 * MIB), NULL);
        evcl_free(&x);
    }
    clSetUserEventStatus(held, CL_COMPLETE);
    assert_finishes(wrapped);
    evcl_queue_destroy(wrapped);
    clReleaseEvent(held);
    clReleaseCommandQueue(own);
}

int main(int argc, char **argv)
{
    const role roles[] = {ROLE(run_short_of_memory)};
    if (play_role(argc, argv, roles, COUNT(roles)))
        return 0;
    const struct CMUnitTest tests[] = {
        DEVICE_TEST(an_array_that_grows),
        DEVICE_TEST(arrays_of_random_sizes),
        DEVICE_TEST(temporaries_that_shrink_within_a_program),
        DEVICE_TEST(a_loop_that_never_waits_settles_on_a_few_buffers),
        DEVICE_TEST(the_cache_gives_way_under_a_limit_on_the_address_space),
        DEVICE_TEST(the_budget_never_waits_for_a_queue_that_the_application_holds_up),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
