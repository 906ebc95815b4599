/* Arrays that pass through the host in pieces: their order with other work, their failures and their memory.
 */
#include "support/formats.h"

#include <sys/resource.h>
#include <unistd.h>

#define LENGTH (9 * MIB / 2 + 3) /* of int32, which is more than is read whole */

static evcl_array counting(int64_t first, int64_t step)
{
    evcl_array x = {0};
    int32_t *values = allocate(LENGTH * sizeof *values);
    for (int64_t i = 0; i < LENGTH; i++)
        values[i] = (int32_t)(first + i * step);
    assert_ok(
        evcl_wait(evcl_upload(q, &x, EVCL_INT32, EVCL_SHAPE(LENGTH), values, LENGTH * sizeof *values, NULL)));
    free(values);
    return x;
}

static void assert_counts(evcl_array x, int64_t first, int64_t step)
{
    int32_t *values = fetch(HERE, x);
    int64_t right = 0;
    while (right < LENGTH && values[right] == first + right * step)
        right++;
    free(values);
    assert_int_equal(right, LENGTH);
}

static void check_gated_loads(const char *name)
{
    path file = saved_as(name, counting(0, 1), false);
    evcl_array old = counting(7, 0), listed = counting(8, 0), earlier = {0}, fresh = {0};
    evcl_event gate = evcl_gate_create(ctx);
    evcl_copy(q, &earlier, old, EVCL_AFTER(gate));
    assert_held(evcl_load(q, &old, file.text, NULL));
    assert_held(evcl_load(q, &listed, file.text, EVCL_AFTER(gate)));
    assert_held(evcl_load(q, &fresh, file.text, EVCL_AFTER(gate)));
    write_file(file.text, "", 0);
    evcl_gate_open(gate);
    assert_counts(earlier, 7, 0);
    assert_counts(old, 0, 1);
    assert_counts(listed, 0, 1);
    assert_counts(fresh, 0, 1);
}

TEST(a_npy_file_is_read_at_once_and_written_in_its_turn)
{
    check_gated_loads("x.npy");
}

TEST(so_is_a_member_of_an_archive)
{
    check_gated_loads("x.npz");
}

TEST(an_idle_output_is_filled_in_place)
{
    path file = saved_as("x.npy", counting(0, 1), false);
    evcl_array x = counting(7, 0);
    assert_ok(evcl_pool_trim(ctx));
    assert_ok(evcl_pool_set_cap(ctx, pool_stats().used_bytes + 10 * MIB));
    evcl_load(q, EVCL_OUT(evcl_flip(x, EVCL_AXES(0))), file.text, NULL);
    assert_finishes(q);
    assert_counts(x, LENGTH - 1, -1);
}

TEST(a_replay_gives_what_the_file_held)
{
    path file = saved_as("x.npy", counting(0, 1), false);
    evcl_array x = counting(7, 0);
    evcl_recording *recording;
    assert_ok(evcl_record_begin(q));
    evcl_load(q, &x, file.text, NULL);
    assert_ok(evcl_record_end(q, &recording));
    write_file(file.text, "", 0);
    assert_counts(x, 7, 0);
    evcl_replay(q, recording, NULL, NULL);
    assert_counts(x, 0, 1);
}

TEST(damage_at_the_end_gives_no_array)
{
    size_t bytes;
    path file = saved_as("x.npz", counting(0, 1), false);
    char *contents = read_file(file.text, &bytes);
    contents[bytes - 1000] ^= 1;
    write_file(file.text, contents, bytes);
    free(contents);
    evcl_array fresh = {0}, old = counting(7, 0);
    uint64_t used = pool_stats().used_bytes;
    assert_refused(evcl_load(q, &fresh, file.text, NULL), EVCL_ERROR_FORMAT, "CRC");
    assert_refused(evcl_load(q, &old, file.text, NULL), EVCL_ERROR_FORMAT, "CRC");
    assert_finishes(q);
    require(!fresh.dtype && pool_stats().used_bytes == used);
    assert_counts(old, 7, 0);
}

/* Raw zeros that take no room on the disk. */
static evcl_file *open_zeros(uint64_t bytes)
{
    evcl_file *file;
    path name = path_of("%s/zeros.bin", scratch_folder().text);
    write_file(name.text, "", 0);
    require(truncate(name.text, (off_t)bytes) == 0);
    assert_ok(evcl_file_open(&file, name.text, EVCL_PARAMS(file, .dtype = EVCL_UINT8)));
    return file;
}

TEST(what_cannot_fit_is_refused_before_it_is_allocated)
{
    evcl_array x = {0};
    evcl_file *file = open_zeros(device_info().largest_buffer_bytes + 1);
    assert_refused(evcl_file_load(q, &x, file, NULL, NULL), EVCL_ERROR_OUT_OF_MEMORY, "bytes");
    evcl_file_close(file);
    assert_int_equal(pool_stats().allocations, 0);

    path packed = saved_as("x.npz", counting(0, 0), true);
    use_context(EVCL_PARAMS(context, .pool_cap_bytes = 16 * MIB));
    assert_refused(evcl_load(q, &x, packed.text, NULL), EVCL_ERROR_OUT_OF_MEMORY, "cap");
    assert_int_equal(pool_stats().allocations, 0);
}

static int64_t peak_host_bytes(void)
{
    struct rusage usage;
    require(getrusage(RUSAGE_SELF, &usage) == 0);
    return (int64_t)usage.ru_maxrss * 1024;
}

/* It runs first, while the peak is low. A copy of the array on the host would pass the limit. */
TEST(a_large_array_takes_little_host_memory_beyond_itself)
{
#if !defined(__linux__) || defined(__SANITIZE_ADDRESS__) || defined(__SANITIZE_THREAD__)
    skip();
#endif
    static const char *const names[] = {"x.npy", "x.safetensors", "x.npz"};
    const int64_t bytes = 136 * MIB, before = peak_host_bytes();
    evcl_array x = {0};
    evcl_file *zeros = open_zeros(bytes);
    evcl_file_load(q, &x, zeros, NULL, NULL);
    evcl_file_close(zeros);
    for (size_t i = 0; i < COUNT(names); i++) {
        note_case("%s", names[i]);
        path file = saved_as(names[i], x, false);
        evcl_free(&x);
        x = (evcl_array){0};
        evcl_load(q, &x, file.text, NULL);
        assert_finishes(q);
        require(unlink(file.text) == 0 && evcl_nbytes(x) == (size_t)bytes);
        require(peak_host_bytes() - before <= bytes + 128 * MIB);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        DEVICE_TEST(a_large_array_takes_little_host_memory_beyond_itself),
        DEVICE_TEST(a_npy_file_is_read_at_once_and_written_in_its_turn),
        DEVICE_TEST(so_is_a_member_of_an_archive),
        DEVICE_TEST(an_idle_output_is_filled_in_place),
        DEVICE_TEST(a_replay_gives_what_the_file_held),
        DEVICE_TEST(damage_at_the_end_gives_no_array),
        DEVICE_TEST(what_cannot_fit_is_refused_before_it_is_allocated),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
