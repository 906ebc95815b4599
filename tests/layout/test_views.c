/* Each view function against layouts worked out by hand. No array here has a buffer, so no device is needed.
 */
#include "support/check.h"

#define ALL EVCL_NONE
#define STRIDES(...) ((const int64_t[EVCL_MAX_DIMS]){__VA_ARGS__})
#define assert_layout(x, offset, shape, strides) check_layout(HERE, x, offset, shape, strides)
#define assert_no_view(x, status, cause)                        \
    do {                                                        \
        evcl_array failed = x;                                  \
        require(failed.flags &EVCL_ARRAY_FAILED);               \
        assert_fails(evcl_array_status(failed), status, cause); \
    } while (0)

/* The stride of an axis shorter than 2 has no meaning. */
static void check_layout(place at, evcl_array x, int64_t offset, evcl_shape shape, const int64_t *strides)
{
    check_shape(at, x, shape);
    if (x.offset != offset)
        fail_at(at, "the offset is %lld", (long long)x.offset);
    for (int axis = 0; axis < x.ndim; axis++)
        if (x.shape[axis] > 1 && x.strides[axis] != strides[axis])
            fail_at(at, "axis %d has stride %lld", axis, (long long)x.strides[axis]);
}

static const evcl_array line = {.dtype = EVCL_FLOAT32, .ndim = 1, .shape = {10}, .strides = {1}};
static const evcl_array grid = {.dtype = EVCL_FLOAT32, .ndim = 2, .shape = {3, 4}, .strides = {4, 1}};
static const evcl_array block = {.dtype = EVCL_INT16, .ndim = 3, .shape = {2, 3, 4}, .strides = {12, 4, 1}};
static const evcl_array pairs = {
    .dtype = EVCL_COMPLEX64, .ndim = 1, .shape = {3}, .strides = {2}, .offset = 5};

TEST(slices)
{
    assert_layout(evcl_slice(line, 0, 2, 9, 3), 2, EVCL_SHAPE(3), STRIDES(3));
    assert_layout(evcl_slice(line, -1, -3, ALL, ALL), 7, EVCL_SHAPE(3), STRIDES(1));
    assert_layout(evcl_slice(line, 0, ALL, ALL, -1), 9, EVCL_SHAPE(10), STRIDES(-1));
    assert_layout(evcl_slice(line, 0, 4, 0, -2), 4, EVCL_SHAPE(2), STRIDES(-2));
    assert_layout(evcl_slice(line, 0, 100, -100, -4), 9, EVCL_SHAPE(3), STRIDES(-4));
    assert_layout(evcl_slice(line, 0, -INT64_MAX, INT64_MAX, INT64_MAX), 0, EVCL_SHAPE(1), STRIDES(0));
    assert_layout(evcl_slice(grid, 0, ALL, ALL, -INT64_MAX), 8, EVCL_SHAPE(1, 4), STRIDES(0, 1));
    assert_layout(evcl_slice(block, 1, 1, ALL, 1), 4, EVCL_SHAPE(2, 2, 4), STRIDES(12, 4, 1));
    assert_shape(evcl_slice(line, 0, 5, 2, 1), 0);
    assert_shape(evcl_slice(line, 0, 5, -1, -1), 0);
    assert_no_view(evcl_slice(line, 0, 0, 5, 0), EVCL_ERROR_ARGUMENT, "step is zero");
    assert_no_view(evcl_slice(line, 1, 0, 5, 1), EVCL_ERROR_SHAPE, "axis 1 is out of range");
}

TEST(indices)
{
    assert_layout(evcl_index(block, 1, 2), 8, EVCL_SHAPE(2, 4), STRIDES(12, 1));
    assert_layout(evcl_index(block, -1, -1), 3, EVCL_SHAPE(2, 3), STRIDES(12, 4));
    assert_layout(evcl_index(line, 0, -10), 0, EVCL_SHAPE_0D, STRIDES(0));
    assert_no_view(evcl_index(line, 0, 10), EVCL_ERROR_BOUNDS, "index 10");
    assert_no_view(evcl_index(line, 0, -11), EVCL_ERROR_BOUNDS, "index -11");
    assert_no_view(evcl_index(evcl_index(line, 0, 0), 0, 0), EVCL_ERROR_SHAPE, "axis 0");
}

TEST(reshapes)
{
    assert_layout(evcl_reshape(block, EVCL_SHAPE(4, -1)), 0, EVCL_SHAPE(4, 6), STRIDES(6, 1));
    assert_layout(evcl_reshape(evcl_flip(line, EVCL_AXES(0)), EVCL_SHAPE(2, 5)), 9, EVCL_SHAPE(2, 5),
                  STRIDES(-5, -1));
    assert_layout(evcl_reshape(evcl_slice(block, 2, 1, 3, 1), EVCL_SHAPE(6, 2)), 1, EVCL_SHAPE(6, 2),
                  STRIDES(4, 1));
    assert_layout(evcl_reshape(part(line, 3, 4), EVCL_SHAPE_0D), 3, EVCL_SHAPE_0D, STRIDES(0));
    assert_shape(evcl_reshape(part(grid, 0, 0), EVCL_SHAPE(7, -1)), 7, 0);
    assert_no_view(evcl_reshape(evcl_matrix_transpose(grid), EVCL_SHAPE(12)), EVCL_ERROR_SHAPE, "evcl_copy");
    assert_no_view(evcl_reshape(grid, EVCL_SHAPE(5, -1)), EVCL_ERROR_SHAPE, "12 elements");
    assert_no_view(evcl_reshape(grid, EVCL_SHAPE(-1, -1)), EVCL_ERROR_SHAPE, "negative");
    assert_no_view(evcl_reshape(part(grid, 0, 0), EVCL_SHAPE(0, -1)), EVCL_ERROR_SHAPE, "evcl_reshape");
    /* The product is 12 modulo 2^64. */
    assert_no_view(evcl_reshape(grid, EVCL_SHAPE((INT64_C(1) << 62) + 3, 4)), EVCL_ERROR_SHAPE, "overflows");
}

TEST(permutations_and_flips)
{
    assert_layout(evcl_permute_dims(block, EVCL_AXES(-1, 0, 1)), 0, EVCL_SHAPE(4, 2, 3), STRIDES(1, 12, 4));
    assert_layout(evcl_permute_dims(block, EVCL_DEFAULT_AXES), 0, EVCL_SHAPE(4, 3, 2), STRIDES(1, 4, 12));
    assert_layout(evcl_matrix_transpose(block), 0, EVCL_SHAPE(2, 4, 3), STRIDES(12, 1, 4));
    assert_layout(evcl_flip(block, EVCL_AXES(1)), 8, EVCL_SHAPE(2, 3, 4), STRIDES(12, -4, 1));
    assert_layout(evcl_flip(grid, EVCL_DEFAULT_AXES), 11, EVCL_SHAPE(3, 4), STRIDES(-4, -1));
    assert_layout(evcl_flip(grid, EVCL_NO_AXES), 0, EVCL_SHAPE(3, 4), STRIDES(4, 1));
    assert_no_view(evcl_permute_dims(block, EVCL_AXES(0, 1)), EVCL_ERROR_SHAPE, "2 axes were listed");
    assert_no_view(evcl_permute_dims(grid, EVCL_AXES(1, -1)), EVCL_ERROR_SHAPE, "twice");
    assert_no_view(evcl_matrix_transpose(line), EVCL_ERROR_SHAPE, "evcl_matrix_transpose");
    assert_no_view(evcl_flip(grid, EVCL_AXES(2)), EVCL_ERROR_SHAPE, "axis 2");
}

TEST(broadcasts)
{
    evcl_array repeated = evcl_broadcast_to(evcl_slice(grid, 1, 2, 3, 1), EVCL_SHAPE(2, 3, 5));
    assert_layout(repeated, 2, EVCL_SHAPE(2, 3, 5), STRIDES(0, 4, 0));
    assert_true(evcl_index(repeated, 0, 0).flags & EVCL_ARRAY_READ_ONLY);
    assert_shape(evcl_broadcast_to(part(line, 0, 1), EVCL_SHAPE(0)), 0);
    assert_no_view(evcl_broadcast_to(grid, EVCL_SHAPE(3, 5)), EVCL_ERROR_SHAPE, "4 does not broadcast to 5");
    assert_no_view(evcl_broadcast_to(grid, EVCL_SHAPE(4)), EVCL_ERROR_SHAPE, "2 axes");
    assert_no_view(evcl_broadcast_to(line, EVCL_SHAPE(INT64_MAX, 10)), EVCL_ERROR_SHAPE, "overflows");
}

TEST(axes_of_length_one)
{
    evcl_array padded = evcl_expand_dims(evcl_expand_dims(grid, -1), 1);
    assert_layout(padded, 0, EVCL_SHAPE(3, 1, 4, 1), STRIDES(4, 0, 1, 0));
    assert_layout(evcl_squeeze(padded, EVCL_AXES(-1)), 0, EVCL_SHAPE(3, 1, 4), STRIDES(4, 0, 1));
    assert_layout(evcl_squeeze(padded, EVCL_DEFAULT_AXES), 0, EVCL_SHAPE(3, 4), STRIDES(4, 1));
    assert_no_view(evcl_squeeze(padded, EVCL_AXES(0)), EVCL_ERROR_SHAPE, "length 3");
    assert_no_view(evcl_expand_dims(grid, 3), EVCL_ERROR_SHAPE, "axis 3");
    for (int ndim = padded.ndim; ndim < EVCL_MAX_DIMS; ndim++)
        padded = evcl_expand_dims(padded, 0);
    assert_int_equal(padded.ndim, EVCL_MAX_DIMS);
    assert_no_view(evcl_expand_dims(padded, 0), EVCL_ERROR_SHAPE, "at most 16");
}

TEST(diagonals)
{
    assert_layout(evcl_diagonal(grid, 0, 0, 1), 0, EVCL_SHAPE(3), STRIDES(5));
    assert_layout(evcl_diagonal(grid, 2, 0, 1), 2, EVCL_SHAPE(2), STRIDES(5));
    assert_layout(evcl_diagonal(grid, 1, 1, 0), 4, EVCL_SHAPE(2), STRIDES(5));
    assert_layout(evcl_diagonal(block, -1, -1, 0), 1, EVCL_SHAPE(3, 2), STRIDES(4, 13));
    assert_false(evcl_diagonal(grid, 0, 0, 1).flags & EVCL_ARRAY_READ_ONLY);
    assert_shape(evcl_diagonal(grid, INT64_MIN, 0, 1), 0);
    assert_no_view(evcl_diagonal(grid, 0, 1, -1), EVCL_ERROR_SHAPE, "twice");
}

TEST(other_dtypes)
{
    assert_layout(evcl_real_view(pairs), 10, EVCL_SHAPE(3), STRIDES(4));
    assert_layout(evcl_imag_view(pairs), 11, EVCL_SHAPE(3), STRIDES(4));
    assert_int_equal(evcl_imag_view(pairs).dtype, EVCL_FLOAT32);
    assert_layout(evcl_real_view(grid), 0, EVCL_SHAPE(3, 4), STRIDES(4, 1));
    assert_no_view(evcl_imag_view(grid), EVCL_ERROR_DTYPE, "not complex");

    assert_layout(evcl_reinterpret(pairs, EVCL_INT64), 5, EVCL_SHAPE(3), STRIDES(2));
    assert_layout(evcl_reinterpret(part(grid, 1, 3), EVCL_UINT8), 16, EVCL_SHAPE(2, 16), STRIDES(16, 1));
    assert_layout(evcl_reinterpret(part(grid, 1, 3), EVCL_INT64), 2, EVCL_SHAPE(2, 2), STRIDES(2, 1));
    assert_int_equal(evcl_reinterpret(grid, EVCL_INT64).dtype, EVCL_INT64);
    assert_no_view(evcl_reinterpret(pairs, EVCL_UINT8), EVCL_ERROR_SHAPE, "contiguous");
    assert_no_view(evcl_reinterpret(part(line, 1, 5), EVCL_INT64), EVCL_ERROR_SHAPE, "multiples of 8");
    assert_no_view(evcl_reinterpret(part(line, 0, 3), EVCL_INT64), EVCL_ERROR_SHAPE, "multiples of 8");
    assert_no_view(evcl_reinterpret(line, (evcl_dtype)99), EVCL_ERROR_ARGUMENT, "dtype");
}

TEST(free_layouts)
{
    assert_layout(evcl_as_strided(part(line, 2, 3), EVCL_SHAPE(4, 3), STRIDES(1, -1)), 2, EVCL_SHAPE(4, 3),
                  STRIDES(1, -1));
    assert_no_view(evcl_as_strided(line, EVCL_SHAPE(2), NULL), EVCL_ERROR_ARGUMENT, "NULL");
    assert_no_view(evcl_as_strided(line, EVCL_SHAPE(-2), STRIDES(1)), EVCL_ERROR_SHAPE, "negative");
    assert_true(evcl_read_only(line).flags & EVCL_ARRAY_READ_ONLY);
}

TEST(a_failed_view_keeps_its_first_cause)
{
    evcl_array bad = evcl_index(line, 0, 99);
    const evcl_array later[] = {part(bad, 0, 1),
                                evcl_index(bad, 5, 0),
                                evcl_reshape(bad, EVCL_SHAPE(1)),
                                evcl_permute_dims(bad, EVCL_DEFAULT_AXES),
                                evcl_matrix_transpose(bad),
                                evcl_flip(bad, EVCL_DEFAULT_AXES),
                                evcl_broadcast_to(bad, EVCL_SHAPE(2)),
                                evcl_expand_dims(bad, 0),
                                evcl_squeeze(bad, EVCL_DEFAULT_AXES),
                                evcl_diagonal(bad, 0, 0, 1),
                                evcl_real_view(bad),
                                evcl_imag_view(bad),
                                evcl_reinterpret(bad, EVCL_INT8),
                                evcl_as_strided(bad, EVCL_SHAPE(1), STRIDES(1)),
                                evcl_read_only(bad),
                                evcl_retain(bad)};
    for (size_t i = 0; i < COUNT(later); i++)
        assert_no_view(later[i], EVCL_ERROR_BOUNDS, "evcl_index: index 99");
    assert_int_equal(evcl_size(bad), 0);
    assert_no_view(part((evcl_array){0}, 0, 1), EVCL_ERROR_ARGUMENT, "not allocated");
}

TEST(facts_about_arrays)
{
    assert_int_equal(evcl_size(block), 24);
    assert_int_equal(evcl_nbytes(block), 48);
    assert_int_equal(evcl_nbytes((evcl_array){0}), 0);
    assert_int_equal(evcl_size(evcl_int(3)), 1);
    check_shape(HERE, block, evcl_shape_of(block));
    assert_true(evcl_is_contiguous(evcl_expand_dims(part(grid, 1, 3), 1)));
    assert_false(evcl_is_contiguous(evcl_matrix_transpose(grid)));
    assert_false(evcl_is_contiguous(evcl_flip(line, EVCL_DEFAULT_AXES)));
    const uint32_t weak_scalar = EVCL_ARRAY_SCALAR | EVCL_ARRAY_WEAK;
    assert_int_equal(evcl_float(1).flags & weak_scalar, weak_scalar);
    assert_int_equal(evcl_scalar(EVCL_INT8, &(int8_t){1}).flags & weak_scalar, EVCL_ARRAY_SCALAR);
    assert_no_view(evcl_scalar(EVCL_INT8, NULL), EVCL_ERROR_ARGUMENT, "NULL");
}

TEST(facts_about_dtypes_and_statuses)
{
    const char *names[] = {"bool",   "int8",   "int16",   "int32",   "int64",   "uint8",     "uint16",
                           "uint32", "uint64", "float16", "float32", "float64", "complex64", "complex128"};
    const size_t sizes[] = {1, 1, 2, 4, 8, 1, 2, 4, 8, 2, 4, 8, 8, 16};
    for (size_t i = 0; i < COUNT(names); i++) {
        evcl_dtype dtype = (evcl_dtype)(EVCL_BOOL + i);
        assert_string_equal(evcl_dtype_name(dtype), names[i]);
        assert_int_equal(evcl_dtype_from_name(names[i]), dtype);
        assert_int_equal(evcl_dtype_size(dtype), sizes[i]);
    }
    assert_int_equal(evcl_dtype_from_name("float128"), EVCL_DTYPE_DEFAULT);
    assert_int_equal(evcl_dtype_size((evcl_dtype)99), 0);
    assert_non_null(evcl_dtype_name((evcl_dtype)99));
    for (int status = EVCL_OK; status <= EVCL_ERROR_FORKED; status++)
        for (int other = status + 1; other <= EVCL_ERROR_FORKED + 1; other++)
            assert_string_not_equal(evcl_status_string((evcl_status)status),
                                    evcl_status_string((evcl_status)other));
    char version[40];
    snprintf(version, sizeof version, "%d.%d.%d", EVCL_VERSION_MAJOR, EVCL_VERSION_MINOR, EVCL_VERSION_PATCH);
    assert_string_equal(evcl_version(), version);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(slices),
        cmocka_unit_test(indices),
        cmocka_unit_test(reshapes),
        cmocka_unit_test(permutations_and_flips),
        cmocka_unit_test(broadcasts),
        cmocka_unit_test(axes_of_length_one),
        cmocka_unit_test(diagonals),
        cmocka_unit_test(other_dtypes),
        cmocka_unit_test(free_layouts),
        cmocka_unit_test(a_failed_view_keeps_its_first_cause),
        cmocka_unit_test(facts_about_arrays),
        cmocka_unit_test(facts_about_dtypes_and_statuses),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
