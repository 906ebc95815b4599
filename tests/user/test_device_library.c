/* <evcl/device.h> against plain loops and C's <complex.h>. EVCL_TEST_FULL=1 tries every type and more sizes.
 */
#include "support/raw.h"
#include "support/system.h"

#include <complex.h>

/* PoCL takes seconds to make a binary of a kernel with this many barriers. */
#define UNCACHED EVCL_PARAMS(context, .no_disk_cache = true)

enum {
    GROUPS = 3,
    RESULTS = 12 /* for each work-item */
};

static const char group_functions[] =
    DEVICE_LIBRARY CL(kernel void every(global const T *x, global T *out, local T *scratch, local T *copy) {
        uint size = evcl_group_size(), rank = evcl_group_rank();
        x += get_group_id(0) * size;
        out += (get_group_id(0) * size + rank) * 12;
        T own = copy[rank] = x[rank];
        out[0] = evcl_group_sum(own, scratch);
        out[1] = evcl_group_min(own, scratch);
        out[2] = evcl_group_max(own, scratch);
        out[3] = evcl_group_inclusive_sum(own, scratch);
        out[4] = evcl_group_inclusive_min(own, scratch);
        out[5] = evcl_group_inclusive_max(own, scratch);
        out[6] = evcl_group_exclusive_sum(own, scratch);
        out[7] = evcl_group_exclusive_min(own, scratch);
        out[8] = evcl_group_exclusive_max(own, scratch);
        out[9] = evcl_group_dot(own, own, scratch);
        out[10] = evcl_group_dot_n(x, x, size, scratch);
        out[11] = evcl_group_dot_n(copy, copy, size, scratch);
    });

typedef struct element_type {
    const char *option;
    evcl_dtype dtype;
    double lowest, highest;
} element_type;

static const element_type types[] = {{"-DT=float", EVCL_FLOAT32, -INFINITY, INFINITY},
                                     {"-DT=long", EVCL_INT64, -0x1p63, 0x1p63},
                                     {"-DT=uint", EVCL_UINT32, 0, UINT32_MAX},
                                     {"-DT=int", EVCL_INT32, INT32_MIN, INT32_MAX},
                                     {"-DT=ulong", EVCL_UINT64, 0, 0x1p64},
                                     {"-DT=double", EVCL_FLOAT64, -INFINITY, INFINITY}};

static void fold(const element_type *type, const double *x, int64_t count, double *sum_min_max)
{
    double sum = 0, low = type->highest, high = type->lowest;
    for (int64_t i = 0; i < count; i++) {
        sum += x[i];
        low = isnan(x[i]) || x[i] < low ? x[i] : low;
        high = isnan(x[i]) || x[i] > high ? x[i] : high;
    }
    memcpy(sum_min_max, (double[]){sum, low, high}, 3 * sizeof(double));
}

static void check_groups(const element_type *type, evcl_shape local)
{
    evcl_raw_kernel *kernel =
        raw_kernel(group_functions, "every", EVCL_PARAMS(raw_kernel, .options = type->option));
    const int64_t size = shape_size(&local), count = GROUPS * size;
    require(size > 0);
    if (size > limits_of(kernel).largest_group)
        return;
    begin_round(type->option, (int)size);
    double *x = allocate((size_t)count * sizeof *x);
    for (int64_t i = 0; i < count; i++)
        x[i] = (double)random_between(type->lowest < 0 ? -99 : 0, 99);
    if (isinf(type->highest))
        x[count - 1 - size / 2] = NAN;
    evcl_array out = ramp(type->dtype, EVCL_SHAPE(count, RESULTS), 0, 0);
    evcl_array room = evcl_local_memory((size_t)size * evcl_dtype_size(type->dtype));
    evcl_shape global = local;
    global.dims[0] *= GROUPS;
    evcl_raw_run(q, kernel, EVCL_ARGS(vector_of(type->dtype, x, (size_t)count), out, room, room),
                 GRID(.global_size = global, .local_size = local), NULL);
    void *got = fetch(HERE, out);
    for (int64_t i = 0; i < count; i++) {
        const double *group = x + i / size * size;
        double expected[RESULTS] = {0};
        fold(type, group, size, expected);
        fold(type, group, i % size + 1, expected + 3);
        fold(type, group, i % size, expected + 6);
        for (int64_t k = 0; k < size; k++)
            expected[9] += group[k] * group[k];
        expected[10] = expected[11] = expected[9];
        for (int r = 0; r < RESULTS; r++)
            if (!same_value(load_element(got, type->dtype, i * RESULTS + r), expected[r]))
                fail_at(HERE, "result %d of work-item %lld is %g, not %g", r, (long long)i,
                        load_element(got, type->dtype, i * RESULTS + r), expected[r]);
    }
    free(got);
    free(x);
}

TEST(group_functions_for_any_size_and_type)
{
    use_context(UNCACHED);
    check_groups(&types[0], EVCL_SHAPE(100));
    check_groups(&types[1], EVCL_SHAPE(1));
    check_groups(&types[2], EVCL_SHAPE(1));
    const evcl_shape sizes[] = {{1, {1}},  {3, {3, 5, 2}}, {1, {15}},     {1, {16}},
                                {1, {17}}, {1, {257}},     {2, {16, 16}}, {1, {1000}}};
    for (size_t t = 0; getenv("EVCL_TEST_FULL") && t < COUNT(types) - !device_info().has_float64; t++)
        for (size_t s = 0; s < COUNT(sizes); s++)
            check_groups(&types[t], sizes[s]);
}

/* Each group adds a dot product to its vector until the sum passes a bound, so groups loop unequally long. */
static const char looping[] = DEVICE_LIBRARY CL(
    kernel void grow(global int *vectors, int n, int bound, global int *rounds, local int *scratch) {
        global int *x = vectors + get_group_id(0) * n;
        int count = 0, square;
        while ((square = evcl_group_dot_n(x, x, n, scratch)) < bound) {
            int before = evcl_group_exclusive_sum(1, scratch);
            for (int i = before; i < n; i += evcl_group_size())
                x[i] += 1 + square % 3;
            count++;
        }
        if (evcl_group_rank() == 0)
            rounds[get_group_id(0)] = count;
    });

static void check_loop(evcl_shape local)
{
    enum {
        N = 50,
        BOUND = 3000000
    };
    evcl_raw_kernel *grow = raw_kernel(looping, "grow", NULL);
    if (shape_size(&local) > limits_of(grow).largest_group)
        local = EVCL_SHAPE(limits_of(grow).largest_group);
    const int64_t size = shape_size(&local);
    evcl_shape global = local;
    global.dims[0] *= GROUPS;
    evcl_array x = ramp(EVCL_INT32, EVCL_SHAPE(GROUPS, N), 0, 1), rounds = VECTOR(EVCL_INT32, 0, 0, 0);
    evcl_raw_run(q, grow,
                 EVCL_ARGS(x, evcl_int(N), evcl_int(BOUND), rounds, evcl_local_memory((size_t)size * 4)),
                 GRID(.global_size = global, .local_size = local), NULL);
    for (int group = 0; group < GROUPS; group++) {
        int first = group * N, count = 0;
        for (;; count++) {
            int square = 0;
            for (int i = first; i < first + N; i++)
                square += i * i;
            if (square >= BOUND)
                break;
            first += 1 + square % 3;
        }
        assert_ramp(evcl_index(x, 0, group), first, 1);
        assert_values(evcl_index(rounds, 0, group), count);
    }
}

TEST(a_dot_product_steers_a_loop)
{
    use_context(UNCACHED);
    check_loop(EVCL_SHAPE(3, 7, 2));
}

static void with_the_largest_group(void)
{
    use_context(UNCACHED);
    const char *setting = getenv("POCL_MAX_WORK_GROUP_SIZE");
    require(setting);
    const int64_t limit = strtol(setting, NULL, 10);
    check_loop(EVCL_SHAPE(limit));
    if (getenv("EVCL_TEST_FULL"))
        check_groups(&types[0], EVCL_SHAPE(limit));
    evcl_context_destroy(ctx);
}

TEST(small_work_groups)
{
    assert_child_succeeds("with_the_largest_group", "POCL_MAX_WORK_GROUP_SIZE=1");
    assert_child_succeeds("with_the_largest_group", "POCL_MAX_WORK_GROUP_SIZE=12");
}

/* Each row is a call in the kernel, and the same in C. */
/* clang-format off */
#define COMPLEX_ROWS(ROW)                                                                                  \
    ROW(C(add)(z, w), z + w) ROW(C(sub)(z, w), z - w) ROW(C(mul)(z, w), z * w)                             \
    ROW(C(divide)(z, w), z / w) ROW(C(pow)(z, w), cpow(z, w)) ROW(C(fma)(z, w, z), z * w + z)              \
    ROW(C(neg)(z), -z) ROW(C(conj)(z), conj(z)) ROW(C(addr)(z, r), z + r) ROW(C(subr)(z, r), z - r)        \
    ROW(C(mulr)(z, r), z * r) ROW(C(divider)(z, r), z / r) ROW(C(powr)(z, r), cpow(z, r))                  \
    ROW(C(radd)(r, z), r + z) ROW(C(rsub)(r, z), r - z) ROW(C(rmul)(r, z), r * z)                          \
    ROW(C(rdivide)(r, z), r / z) ROW(C(rpow)(r, z), cpow(r, z)) ROW(C(sqrt)(z), csqrt(z))                  \
    ROW(C(exp)(z), cexp(z)) ROW(C(expm1)(z), cexp(z) - 1) ROW(C(log)(z), clog(z))                          \
    ROW(C(log1p)(z), clog(1 + z)) ROW(C(log2)(z), clog(z) / log(2)) ROW(C(log10)(z), clog(z) / log(10))    \
    ROW(C(sin)(z), csin(z)) ROW(C(cos)(z), ccos(z)) ROW(C(tan)(z), ctan(z)) ROW(C(sinh)(z), csinh(z))      \
    ROW(C(cosh)(z), ccosh(z)) ROW(C(tanh)(z), ctanh(z)) ROW(C(asin)(z), casin(z))                          \
    ROW(C(acos)(z), cacos(z)) ROW(C(atan)(z), catan(z)) ROW(C(asinh)(z), casinh(z))                        \
    ROW(C(acosh)(z), cacosh(z)) ROW(C(atanh)(z), catanh(z))                                                \
    ROW(C(new)(C(abs)(z), C(arg)(z)), cabs(z) + I * carg(z))                                               \
    ROW(C(fromreal)(C(abs_squared)(z)), z * conj(z))                                                       \
    ROW(C(new)(C(imag)(z) + z.y, C(real)(z) + z.x), 2 * I * conj(z)) ROW(cfloat_cast(z), z)
/* clang-format on */
#define AS_SOURCE(call, reference) "{ __auto_type v = " #call "; *out++ = C(new)(v.real, v.imag); }\n"
#define AS_VALUE(call, reference) reference,

static void check_complex(evcl_dtype dtype, double tolerance)
{
    static const char source[] = DEVICE_LIBRARY
        "kernel void k(global C(t) *out, C(t) z, C(t) w, float r) {\n" COMPLEX_ROWS(AS_SOURCE) "}";
    const bool single = dtype == EVCL_COMPLEX64;
    evcl_raw_kernel *kernel = raw_kernel(
        source, "k", EVCL_PARAMS(raw_kernel, .options = single ? "-DC(f)=cfloat_##f" : "-DC(f)=cdouble_##f"));
    for (int round = 0; round < test_rounds(20); round++) {
        begin_round("complex", round);
        double parts[4];
        for (int i = 0; i < 4; i++)
            parts[i] = ((double)random_between(-16, 15) + 0.5) / 8;
        const double complex z = parts[0] + I * parts[1], w = parts[2] + I * parts[3];
        const double r = 0.75;
        const double complex expected[] = {COMPLEX_ROWS(AS_VALUE)};
        evcl_array out = ramp(dtype, EVCL_SHAPE(COUNT(expected)), 0, 0);
        evcl_raw_run(
            q, kernel,
            EVCL_ARGS(out, evcl_complex(parts[0], parts[1]), evcl_complex(parts[2], parts[3]), evcl_float(r)),
            ONE_ITEM, NULL);
        void *got = fetch(HERE, out);
        for (size_t i = 0; i < COUNT(expected); i++) {
            double complex value = single ? ((float complex *)got)[i] : ((double complex *)got)[i];
            if (!(cabs(value - expected[i]) <= tolerance * cabs(expected[i])))
                fail_at(HERE, "row %zu is %g%+gi, not %g%+gi", i, creal(value), cimag(value),
                        creal(expected[i]), cimag(expected[i]));
        }
        free(got);
    }
}

TEST(complex_floats_without_doubles)
{
    use_context(EVCL_PARAMS(context, .no_float64 = true, .no_disk_cache = true));
    check_complex(EVCL_COMPLEX64, 4e-6);
}

TEST(complex_doubles)
{
    if (!device_info().has_float64)
        skip();
    use_context(UNCACHED);
    check_complex(EVCL_COMPLEX128, 1e-14);
}

int main(int argc, char **argv)
{
    const role roles[] = {ROLE(with_the_largest_group)};
    if (play_role(argc, argv, roles, COUNT(roles)))
        return 0;
    const struct CMUnitTest tests[] = {
        DEVICE_TEST(group_functions_for_any_size_and_type),
        DEVICE_TEST(a_dot_product_steers_a_loop),
        cmocka_unit_test(small_work_groups),
        DEVICE_TEST(complex_floats_without_doubles),
        DEVICE_TEST(complex_doubles),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
