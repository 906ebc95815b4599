/* Each operation starts after its wait list, and its event covers all its work. support/trials.h says how
 * that is shown. */
#include "support/raw.h"
#include "support/replays.h"
#include "support/system.h"
#include "support/trials.h"
#include "support/user_kernels.h"

#define LAST_AXIS(name) EVCL_PARAMS(name, .axes = EVCL_AXES(-1))
#define EMPTY part(in.x, 2, 2)

static evcl_event starting_early(evcl_queue *queue, evcl_array *result, const evcl_wait_list *wait_for)
{
    evcl_event work = evcl_negative(queue, result, in.x, NULL);
    return evcl_join(queue, EVCL_AFTER(work, wait_for->events[0]));
}

static evcl_event ending_early(evcl_queue *queue, evcl_array *result, const evcl_wait_list *wait_for)
{
    evcl_event first = evcl_negative(queue, result, in.x, wait_for);
    evcl_negative(queue, result, *result, EVCL_AFTER(first));
    return first;
}

TEST(trials_notice_flaws)
{
    trial.expects_flaws = true;
    TRY(0, starting_early, out);
    require(strstr(trial.flaws, "started before its gate opened"));
    TRY(0, ending_early, out);
    require(strstr(trial.flaws, "ended before all its work had"));
    TRY(WAITS, evcl_negative, out, in.x);
    require(strstr(trial.flaws, "returned before its gate opened"));
}

TEST(creation)
{
    TRY(UNDEFINED, evcl_empty, out, F32, EVCL_SHAPE(3));
    TRY(UNDEFINED, evcl_empty_like, out, F32, in.x);
    TRY(0, evcl_zeros, out, F32, EVCL_SHAPE(LENGTH));
    TRY(0, evcl_zeros_like, out, F32, in.x);
    TRY(0, evcl_ones, out, F32, EVCL_SHAPE(LENGTH));
    TRY(0, evcl_ones_like, out, F32, in.x);
    TRY(0, evcl_full, out, F32, EVCL_SHAPE(LENGTH), evcl_index(in.x, 0, 0));
    TRY(0, evcl_full_like, out, F32, in.x, evcl_index(in.x, 0, 0));
    TRY(0, evcl_arange, out, F32, evcl_int(0), evcl_int(100), evcl_int(1));
    TRY(0, evcl_linspace, out, F32, evcl_int(0), evcl_int(8), 5, true);
    TRY(0, evcl_eye, out, F32, 64, 64, 0);
    TRY(0, evcl_fill, &in.x, evcl_int(7));
    TRY(0, evcl_copy, out, in.x);
    TRY(0, evcl_copy, &in.x, in.x);
    TRY(0, evcl_astype, out, in.x, I32);
}

TEST(transfers)
{
    const evcl_shape shape = EVCL_SHAPE(LENGTH);
    TRY(0, evcl_upload, out, F32, shape, in.host, sizeof in.host);
    TRY(0, evcl_upload, EVCL_OUT(evcl_flip(in.x, EVCL_AXES(0))), F32, shape, in.host, sizeof in.host);
    TRY(0, evcl_upload_now, &in.x, F32, shape, in.host, sizeof in.host);
    TRY(0, evcl_upload_cached, out, F32, shape, in.host, sizeof in.host);
    TRY(0, evcl_download, in.host, sizeof in.host, in.x);
    TRY(0, evcl_download, in.host, sizeof in.host, evcl_flip(in.x, EVCL_AXES(0)));

    path file = path_of("%s/x.npy", scratch_folder().text);
    assert_ok(evcl_save(q, file.text, FLOATS(4, 5), NULL));
    TRY(0, evcl_load, out, file.text);

    void *pinned;
    assert_ok(evcl_host_alloc(&pinned, ctx, sizeof in.host));
    TRY(UNDEFINED, evcl_mirror, out, F32, shape, pinned);
}

TEST(no_work)
{
    TRY_CALL(0, evcl_join, (q, trial.wait_for));
    TRY_CALL(0, evcl_mark, (q, trial.wait_for));
    TRY(0, evcl_zeros, out, F32, EVCL_SHAPE(0));
    TRY(0, evcl_arange, out, F32, evcl_int(3), evcl_int(3), evcl_int(1));
    TRY(0, evcl_multiply, out, EMPTY, evcl_int(2));
    TRY(0, evcl_sum, out, EMPTY, NULL);
    TRY(0, evcl_upload, out, F32, EVCL_SHAPE(0), NULL, 0);
    TRY(0, evcl_download, NULL, 0, EMPTY);
}

/* clang-format off */
#define UNARY(X) \
    X(positive) X(square) X(abs) X(sign) X(reciprocal) X(real) X(imag) X(conj) X(ceil) X(floor) X(trunc) \
    X(round) X(sqrt) X(exp) X(expm1) X(log) X(log1p) X(log2) X(log10) X(sin) X(cos) X(tan) X(asin) X(acos) \
    X(atan) X(sinh) X(cosh) X(tanh) X(asinh) X(acosh) X(atanh) X(isfinite) X(isinf) X(isnan) X(signbit) \
    X(logical_not)
#define BINARY(X) \
    X(subtract) X(multiply) X(divide) X(floor_divide) X(remainder) X(pow) X(maximum) X(minimum) X(atan2) \
    X(hypot) X(copysign) X(nextafter) X(logaddexp) X(equal) X(not_equal) X(less) X(less_equal) X(greater) \
    X(greater_equal) X(logical_and) X(logical_or) X(logical_xor)
#define BITWISE(X) X(bitwise_and) X(bitwise_or) X(bitwise_xor) X(bitwise_left_shift) X(bitwise_right_shift)
/* clang-format on */
#define TRY_UNARY(name) TRY(0, evcl_##name, out, in.x);
#define TRY_BINARY(name) TRY(0, evcl_##name, out, in.x, in.x);
#define TRY_BITWISE(name) TRY(0, evcl_##name, out, in.n, in.n);

TEST(elementwise)
{
    TRY(0, evcl_negative, out, in.x);
    TRY(0, evcl_add, out, in.x, in.x);
    TRY(0, evcl_add, EVCL_OUT(part(in.x, 4, LENGTH)), part(in.x, 0, -4), part(in.x, 0, -4));
    TRY(0, evcl_where, out, in.x, in.x, evcl_int(0));
    TRY(0, evcl_clip, out, in.x, evcl_int(0), evcl_int(5));
    TRY(0, evcl_bitwise_invert, out, in.n);
    UNARY(TRY_UNARY)
    BINARY(TRY_BINARY)
    BITWISE(TRY_BITWISE)
}

TEST(reductions)
{
    TRY(0, evcl_sum, out, in.x, NULL);
    TRY(0, evcl_max, out, in.x, NULL);
    TRY(0, evcl_argmax, out, in.x, NULL);
    TRY(0, evcl_mean, out, in.x, NULL);
    TRY(0, evcl_var, out, in.x, NULL);
    TRY(0, evcl_dot, out, in.x, in.x, NULL);
    TRY(0, evcl_vecdot, out, in.x, in.x, NULL);
    TRY(0, evcl_vector_norm, out, in.x, NULL);
    TRY(0, evcl_prod, out, in.m, LAST_AXIS(prod));
    TRY(0, evcl_min, out, in.m, LAST_AXIS(min));
    TRY(0, evcl_argmin, out, in.m, LAST_AXIS(argmin));
    TRY(0, evcl_any, out, in.m, LAST_AXIS(any));
    TRY(0, evcl_all, out, in.m, LAST_AXIS(all));
    TRY(0, evcl_count_nonzero, out, in.m, LAST_AXIS(count_nonzero));
    TRY(0, evcl_std, out, in.m, LAST_AXIS(std));
}

TEST(scans)
{
    TRY(0, evcl_cumulative_sum, out, in.x, NULL);
    TRY(0, evcl_cumulative_prod, out, in.v, NULL);
    TRY(0, evcl_cumulative_min, out, in.v, NULL);
    TRY(0, evcl_cumulative_max, out, in.v, NULL);
    TRY(0, evcl_diff, out, in.x, EVCL_PARAMS(diff, .n = evcl_int(2)));
}

TEST(selection)
{
    const evcl_array chosen = part(in.x, SHORT, SHORT + SHORT / 2);
    TRY(WAITS, evcl_flatnonzero, out, in.mask, NULL);
    TRY(WAITS, evcl_nonzero, out, in.mask, NULL);
    TRY(WAITS, evcl_select_by_mask, out, in.v, in.mask, NULL);
    TRY(WAITS, evcl_assign_by_mask, &in.v, in.mask, chosen, NULL);
    TRY(0, evcl_assign_by_mask, &in.v, in.mask, evcl_int(0), NULL);
    TRY(0, evcl_flatnonzero_bounded, out, out + 1, in.mask, NULL);
    TRY(0, evcl_nonzero_bounded, out, out + 1, in.mask, NULL);
    TRY(0, evcl_select_by_mask_bounded, out, out + 1, in.v, in.mask, NULL);
    TRY(0, evcl_assign_by_mask_bounded, &in.v, out, in.mask, chosen, NULL);
    TRY(0, evcl_partition_by_mask, out, out + 1, in.v, in.mask, NULL);
}

TEST(sorting)
{
    TRY(0, evcl_sort, out, in.x, NULL);
    TRY(0, evcl_argsort, out, in.x, NULL);
    TRY(0, evcl_sort_by_key, out, out + 1, in.v, in.n, NULL);
    TRY(0, evcl_top_k, out, out + 1, in.m, 3, NULL);
    TRY(0, evcl_searchsorted, out, in.first, in.v, NULL);

    TRY(WAITS, evcl_unique_values, out, in.v, NULL);
    TRY(WAITS, evcl_unique_counts, out, out + 1, in.v, NULL);
    TRY(WAITS, evcl_unique_inverse, out, out + 1, in.v, NULL);
    TRY(WAITS, evcl_unique_all, out, out + 1, out + 2, out + 3, in.v, NULL);
    TRY(WAITS, evcl_reduce_by_key, out, out + 1, in.v, in.v, NULL);
    TRY(0, evcl_unique_values_bounded, out, out + 1, in.v, NULL);
    TRY(0, evcl_unique_counts_bounded, out, out + 1, out + 2, in.v, NULL);
    TRY(0, evcl_unique_inverse_bounded, out, out + 1, out + 2, in.v, NULL);
    TRY(0, evcl_unique_all_bounded, out, out + 1, out + 2, out + 3, out + 4, in.v, NULL);
    TRY(0, evcl_reduce_by_key_bounded, out, out + 1, out + 2, in.v, in.v, NULL);
}

TEST(indexing)
{
    const evcl_array target = part(in.x, SHORT, SHORT + SIDE);
    TRY(0, evcl_take, out, in.v, in.n, NULL);
    TRY(0, evcl_put, EVCL_OUT(target), in.n, in.v, NULL);
    TRY(0, evcl_take_along_axis, out, target, in.n, NULL);
    TRY(0, evcl_put_along_axis, EVCL_OUT(target), in.n, in.v, NULL);
    TRY(0, evcl_scatter_add, EVCL_OUT(target), in.n, in.v, NULL);
    TRY(0, evcl_scatter_add_along_axis, EVCL_OUT(target), in.n, in.v, NULL);
    TRY(WAITS, evcl_bincount, out, in.n, NULL);
    TRY(0, evcl_bincount_bounded, out, out + 1, in.n, EVCL_PARAMS(bincount, .capacity = SIDE));
    TRY(0, evcl_histogram, out, out + 1, in.v, NULL);
}

TEST(shaping)
{
    TRY(0, evcl_concat, out, EVCL_ARGS(in.x, in.v), NULL);
    TRY(0, evcl_stack, out, EVCL_ARGS(in.v, in.v), NULL);
    TRY(0, evcl_roll, out, in.v, EVCL_SHAPE(5), NULL);
    TRY(0, evcl_pad, out, in.v, EVCL_SHAPE(2), EVCL_SHAPE(3), NULL);
    TRY(0, evcl_tile, out, in.v, EVCL_SHAPE(3), NULL);
    TRY(0, evcl_meshgrid, out, EVCL_ARGS(in.v, in.first), NULL);
    TRY(0, evcl_tril, out, in.m, NULL);
    TRY(0, evcl_triu, out, in.m, NULL);
    TRY(0, evcl_repeat, out, in.v, evcl_int(2), NULL);
    TRY(WAITS, evcl_repeat, out, in.v, in.n, NULL);
    TRY(0, evcl_repeat_bounded, out, out + 1, in.v, in.n, EVCL_PARAMS(repeat, .capacity = SHORT));
}

TEST(random_numbers)
{
    const evcl_array low = evcl_int(0), high = evcl_int(6);
    TRY(0, evcl_random_seed, out, evcl_int(7));
    TRY(0, evcl_random_uniform, out, in.stream, F32, EVCL_SHAPE(SHORT));
    TRY(0, evcl_random_normal, out, in.stream, F32, EVCL_SHAPE(SIDE));
    TRY(0, evcl_random_integers, out, in.stream, I32, EVCL_SHAPE(SIDE), low, high, false);
    TRY(0, evcl_random_split, out, in.stream, SIDE);
    TRY(0, evcl_random_permutation, out, in.stream, SIDE);
    TRY(0, evcl_random_shuffle, out, in.stream, in.m, NULL);
}

TEST(transforms)
{
    TRY(0, evcl_fftshift, out, in.v, NULL);
    TRY(0, evcl_ifftshift, out, in.v, NULL);
    TRY(0, evcl_fftfreq, out, F32, SIDE, 1);
    TRY(0, evcl_rfftfreq, out, F32, SIDE, 1);
}

TEST(fourier_transforms)
{
    if (!HAS_VKFFT)
        skip();
    TRY(0, evcl_rfft, out, in.m, NULL);
    TRY(0, evcl_rfftn, out, in.m, LAST_AXIS(rfftn));
    TRY(0, evcl_fft, out, in.m, NULL);
    TRY(0, evcl_ifft, out, in.m, NULL);
    TRY(0, evcl_irfft, out, in.m, NULL);
    TRY(0, evcl_fftn, out, in.m, LAST_AXIS(fftn));
    TRY(0, evcl_ifftn, out, in.m, LAST_AXIS(ifftn));
    TRY(0, evcl_irfftn, out, in.m, LAST_AXIS(irfftn));
}

TEST(products)
{
    TRY(0, evcl_matmul, out, in.m, in.m, NULL);
    TRY(0, evcl_tensordot, out, in.m, in.m, NULL);
    TRY(0, evcl_outer, out, in.v, in.first, NULL);
}

TEST(signals)
{
    const evcl_array at = evcl_index(in.first, 0, 1), grid = in.m, cube = evcl_expand_dims(in.m, 0);
    TRY(0, evcl_convolve, out, in.v, in.first, NULL);
    TRY(0, evcl_correlate, out, in.m, in.first, NULL);
    TRY(0, evcl_convolve_adjoint, out, in.m, in.first, NULL);
    TRY(0, evcl_correlate_adjoint, out, in.m, in.first, NULL);
    TRY(0, evcl_subsample, out, in.v, EVCL_SHAPE(2), NULL);
    TRY(0, evcl_subsample_adjoint, out, in.m, EVCL_SHAPE(SIDE, 2L * SIDE), EVCL_SHAPE(2), NULL);
    TRY(0, evcl_interp, out, in.v, in.first, in.first, NULL);
    TRY(0, evcl_bilinear, out, grid, in.v, at, NULL);
    TRY(0, evcl_trilinear, out, cube, evcl_int(0), in.v, at, NULL);
}

TEST(programs_and_kernels)
{
    const char *text = "y = -x; x[...] = y[::-1]";
    evcl_program *program;
    assert_ok(evcl_program_create(&program, ctx, text));
    TRY(0, evcl_eval, text, EVCL_NAMES(evcl_let("x", in.x), evcl_bind("y", out)), NULL);
    TRY(0, evcl_program_run, program, EVCL_NAMES(evcl_let("x", in.x), evcl_bind("y", out)), NULL);

    evcl_elementwise_kernel *axpy = AXPY;
    evcl_reduction_kernel *dot = DOT;
    evcl_raw_kernel *raw = axpy_kernel();
    evcl_array y = part(in.x, SHORT, 2L * SHORT), a = evcl_float(2);
    TRY(0, evcl_elementwise_run, axpy, EVCL_ARGS(a, in.x, in.x, evcl_output(out)), NULL);
    TRY(0, evcl_reduction_run, out, dot, EVCL_ARGS(in.x, in.x), NULL);
    TRY(0, evcl_raw_run, raw, EVCL_ARGS(a, in.v, y), NULL);

    evcl_scan_kernel *sums;
    assert_ok(
        evcl_scan_kernel_create(&sums, ctx,
                                EVCL_PARAMS(scan_kernel, .arguments = "const float *x, float *z",
                                            .combine = "a + b", .neutral = "0", .output = "z[i] = item")));
    TRY(0, evcl_scan_run, sums, EVCL_ARGS(in.x, evcl_output(out)), NULL);

    evcl_prepared *prepared;
    assert_ok(evcl_elementwise_prepare(q, &prepared, axpy, EVCL_ARGS(a, in.v, in.v, y), NULL));
    TRY(0, evcl_prepared_run, prepared);
}

TEST(replays)
{
    /* Two branches, both of which the one event has to cover. */
    begin_recording();
    evcl_negative(q, EVCL_OUT(part(in.x, SHORT, 2L * SHORT)), in.v, NULL);
    evcl_negative(q, EVCL_OUT(part(in.x, 2L * SHORT, 3L * SHORT)), in.v, NULL);
    evcl_recording *recording = end_recording();
    TRY(0, evcl_replay, recording, NULL);
}

/* The remaining functions give no event, or cannot be repeated alone. */

static evcl_event gate;

/* *x is 1 1 until the gate opens, and then 2 3. */
static evcl_event change_behind_gate(evcl_array *x)
{
    static const float later[] = {2, 3};
    *x = FLOATS(1, 1);
    gate = evcl_gate_create(ctx);
    return evcl_upload(new_queue(NULL), x, F32, EVCL_SHAPE(2), later, sizeof later, EVCL_AFTER(gate));
}

TEST(waiting_saving_and_formatting)
{
    evcl_array x, loaded = {0};
    evcl_event changed = change_behind_gate(&x);
    GATED_BLOCKING(gate, evcl_wait_all, EVCL_AFTER(evcl_join(q, NULL), changed));
    require(evcl_done(changed));

    path file = path_of("%s/x.npy", scratch_folder().text);
    changed = change_behind_gate(&x);
    GATED_BLOCKING(gate, evcl_save, q, file.text, x, EVCL_AFTER(changed));
    assert_ok(evcl_wait(evcl_load(q, &loaded, file.text, NULL)));
    assert_values(loaded, 2, 3);
    changed = change_behind_gate(&x);
    GATED_BLOCKING(gate, evcl_save_all, q, (const char *[]){file.text}, &x, 1, EVCL_AFTER(changed));
    assert_ok(evcl_wait(evcl_load(q, &loaded, file.text, NULL)));
    assert_values(loaded, 2, 3);

    char *text = NULL;
    changed = change_behind_gate(&x);
    GATED_BLOCKING(gate, evcl_format, q, &text, x, NULL, EVCL_AFTER(changed));
    assert_string_equal(text, "[2. 3.]");
    free(text);
}

TEST(reading)
{
    evcl_array x;
    double real, parts[2];
    int64_t integer;
    bool truth;
    evcl_event changed = change_behind_gate(&x);
    GATED_BLOCKING(gate, evcl_read_double, q, &real, part(x, 0, 1), EVCL_AFTER(changed));
    changed = change_behind_gate(&x);
    GATED_BLOCKING(gate, evcl_read_int64, q, &integer, part(x, 1, 2), EVCL_AFTER(changed));
    changed = change_behind_gate(&x);
    GATED_BLOCKING(gate, evcl_read_complex, q, parts, part(x, 0, 1), EVCL_AFTER(changed));
    changed = change_behind_gate(&x);
    /* The third byte of a float is 0x80 in 1, and 0 in 2. */
    GATED_BLOCKING(gate, evcl_read_bool, q, &truth, part(evcl_reinterpret(x, EVCL_UINT8), 2, 3),
                   EVCL_AFTER(changed));
    require(real == 2 && integer == 3 && parts[0] == 2 && !truth);
}

TEST(mapping)
{
    evcl_array x;
    void *first = NULL;
    evcl_event changed = change_behind_gate(&x);
    GATED_BLOCKING(gate, evcl_map, q, &first, x, EVCL_MAP_READ_WRITE, EVCL_AFTER(changed));
    ((float *)first)[0] += 10;

    gate = evcl_gate_create(ctx);
    evcl_event unmapped = GATED(evcl_unmap, q, first, EVCL_AFTER(gate));
    evcl_gate_open(gate);
    assert_ok(evcl_wait(unmapped));
    assert_values(x, 12, 3);
}

TEST(foreign_work)
{
    for (int last_to_open = 0; last_to_open < 2; last_to_open++) {
        evcl_array x;
        evcl_foreign foreign;
        float seen[2] = {0};
        evcl_event changed = change_behind_gate(&x), gates[] = {gate, evcl_gate_create(ctx)};
        GATED(evcl_foreign_begin, q, &foreign, EVCL_PARAMS(foreign, .read_count = 1, .reads = &x),
              EVCL_AFTER(changed));
        require(clEnqueueReadBuffer(foreign.queue, evcl_array_cl(x), CL_FALSE, 0, sizeof seen, seen, 0, NULL,
                                    NULL) == CL_SUCCESS);
        evcl_event ended = GATED(evcl_foreign_end, q, &foreign, EVCL_AFTER(gates[1]));
        evcl_gate_open(gates[!last_to_open]);
        assert_held(ended);
        evcl_gate_open(gates[last_to_open]);
        assert_ok(evcl_wait(ended));
        require(seen[0] == 2 && seen[1] == 3);
    }
}

TEST(deferred_work)
{
    evcl_array x;
    evcl_deferred work;
    evcl_event changed = change_behind_gate(&x);
    evcl_event event = GATED(evcl_defer, q, &work, NULL, EVCL_AFTER(changed));
    assert_held(work.ready);
    evcl_gate_open(gate);
    assert_ok(evcl_wait(work.ready));
    assert_values(x, 2, 3);
    assert_held(event);
    evcl_gate_open(work.gate);
    assert_ok(evcl_wait(event));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        TRIALS(trials_notice_flaws),
        TRIALS(creation),
        TRIALS(transfers),
        TRIALS(no_work),
        TRIALS(elementwise),
        TRIALS(reductions),
        TRIALS(scans),
        TRIALS(selection),
        TRIALS(sorting),
        TRIALS(indexing),
        TRIALS(shaping),
        TRIALS(random_numbers),
        TRIALS(transforms),
        TRIALS(fourier_transforms),
        TRIALS(products),
        TRIALS(signals),
        TRIALS(programs_and_kernels),
        TRIALS(replays),
        TRIALS(waiting_saving_and_formatting),
        TRIALS(reading),
        TRIALS(mapping),
        TRIALS(foreign_work),
        TRIALS(deferred_work),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
