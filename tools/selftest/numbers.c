/* Checks of elementwise operations and reductions. */
#include "check.h"

enum {
    ROWS = 301,
    COLUMNS = 517,
    COUNT = ROWS * COLUMNS
};

static void layouts(void)
{
    const double *x = whole_numbers(COUNT, -1000, 1000), *row = whole_numbers(COLUMNS, -1000, 1000);
    evcl_array matrix = to_device(F32, EVCL_SHAPE(ROWS, COLUMNS), x),
               flat = evcl_reshape(matrix, EVCL_SHAPE(-1));
    evcl_multiply(q, fresh(), matrix, to_device(F32, EVCL_SHAPE(COLUMNS), row), NULL);
    EXPECT("a matrix times a row", result, COUNT, EXACTLY, x[i] * row[i % COLUMNS]);
    evcl_subtract(q, fresh(), evcl_slice(flat, 0, 1, COUNT, 1), evcl_slice(flat, 0, 0, -1, 1), NULL);
    EXPECT("views at an odd offset", result, COUNT - 1, EXACTLY, x[i + 1] - x[i]);
    evcl_copy(q, fresh(), evcl_matrix_transpose(matrix), NULL);
    EXPECT("a transposed copy", result, COUNT, EXACTLY, x[i % ROWS * COLUMNS + i / ROWS]);
    evcl_arange(q, fresh(), I32, evcl_int(COUNT), evcl_int(0), evcl_int(-1), NULL);
    EXPECT("arange", result, COUNT, EXACTLY, COUNT - i);
}

static void integer_division(void)
{
    evcl_array x = VECTOR(I32, 7, -7, 7, -7, 7, INT32_MIN, 0, INT32_MAX),
               y = VECTOR(I32, 2, 2, -2, -2, 0, -1, 0, 1);
    evcl_floor_divide(q, fresh(), x, y, NULL);
    EXPECT_LIST("x // y", result, 3, -4, -4, 3, 0, INT32_MIN, 0, INT32_MAX);
    evcl_remainder(q, fresh(), x, y, NULL);
    EXPECT_LIST("x % y", result, 1, 1, -1, -1, 0, 0, 0, 0);
}

/* Ordinary numbers, with those among them that vector code gets wrong for its neighbours. */
static double *with_wild_neighbours(void)
{
    const double wild[] = {0x1p24, INFINITY, NAN, 0x1p-13, 0x1p100};
    double *x = whole_numbers(COLUMNS, 1, 4000);
    for (int i = 0; i < COLUMNS; i++)
        x[i] = i % 7 == 3 ? wild[i / 7 % 5] : x[i] / 256;
    return x;
}

/* The tolerances are those of the OpenCL specification. */
static void functions(void)
{
    const double *x = with_wild_neighbours();
    evcl_array values = to_device(F32, EVCL_SHAPE(COLUMNS), x);
    evcl_sin(q, fresh(), values, NULL);
    EXPECT("sin", result, COLUMNS, WITHIN_ULPS(4, FLT_EPSILON), sin(x[i]));
    evcl_exp(q, fresh(), values, NULL);
    EXPECT("exp", result, COLUMNS, WITHIN_ULPS(3, FLT_EPSILON), exp(x[i]));
    evcl_log(q, fresh(), values, NULL);
    EXPECT("log", result, COLUMNS, WITHIN_ULPS(3, FLT_EPSILON), log(x[i]));
    evcl_pow(q, fresh(), values, evcl_float(0.75), NULL);
    EXPECT("pow", result, COLUMNS, WITHIN_ULPS(16, FLT_EPSILON), pow(x[i], 0.75));
}

/* The tolerances are those of the manual. */
static void special_functions(void)
{
    const double *x = with_wild_neighbours();
    evcl_array values = to_device(F32, EVCL_SHAPE(COLUMNS), x), errors = {0}, logarithms = {0};
    evcl_eval(q, "e = erf(x); g = lgamma(x); z = cbrt(x)",
              EVCL_NAMES(evcl_let("x", values), evcl_bind("e", &errors), evcl_bind("g", &logarithms),
                         evcl_bind("z", fresh())),
              NULL, NULL);
    EXPECT("erf", errors, COLUMNS, WITHIN_ULPS(3, FLT_EPSILON), erf(x[i]));
    EXPECT("lgamma", logarithms, COLUMNS, ((tolerance){16 * FLT_EPSILON, 16 * FLT_EPSILON}), lgamma(x[i]));
    EXPECT("cbrt", result, COLUMNS, WITHIN_ULPS(2, FLT_EPSILON), cbrt(x[i]));

    /* The Wronskian of the Bessel functions, which holds on both sides of each change of method. */
    evcl_eval(
        q, "z = (jn(5, x) * yn(4, x) - jn(4, x) * yn(5, x)) * x * (pi / 2)",
        EVCL_NAMES(evcl_let("x", VECTOR(F32, 0.25, 1, 3, 4.5, 7, 9, 30, 1000)), evcl_bind("z", fresh())),
        NULL, NULL);
    EXPECT("Bessel functions", result, 8, WITHIN_ULPS(100, FLT_EPSILON), 1);
}

static void rounding(void)
{
    cl_device_fp_config offered = 0;
    clGetDeviceInfo(evcl_context_cl_device(ctx), CL_DEVICE_SINGLE_FP_CONFIG, sizeof offered, &offered, NULL);
    const tolerance allowed = WITHIN_ULPS(offered & CL_FP_CORRECTLY_ROUNDED_DIVIDE_SQRT ? 0 : 3, FLT_EPSILON);
    const double *x = whole_numbers(COLUMNS, 5000, 1 << 20);
    evcl_array values = to_device(F32, EVCL_SHAPE(COLUMNS), x), roots = {0}, rest = {0};
    evcl_eval(q, "z = 7 / x; r = sqrt(x); e = x * x + c",
              EVCL_NAMES(evcl_let("x", values), evcl_let("c", evcl_float(-0x1p39)), evcl_bind("z", fresh()),
                         evcl_bind("r", &roots), evcl_bind("e", &rest)),
              NULL, NULL);
    EXPECT("division", result, COLUMNS, allowed, (float)(7 / x[i]));
    EXPECT("sqrt", roots, COLUMNS, allowed, (float)sqrt(x[i]));
    EXPECT("x * x + c, rounded twice", rest, COLUMNS, EXACTLY, (float)((float)(x[i] * x[i]) - 0x1p39));
}

static void conversions(void)
{
    evcl_astype(q, fresh(), VECTOR(F32, -2.75, 2.75, NAN, 0x1p40, -INFINITY), I32, NULL);
    EXPECT_LIST("float32 to int32", result, -2, 2, 0, INT32_MAX, INT32_MIN);
    evcl_astype(q, fresh(), VECTOR(F32, 1, -2, 2049, 2051, 65520, 0x1p-24), EVCL_FLOAT16, NULL);
    must_finish(q);
    EXPECT_LIST("the bits of float32 as float16", evcl_reinterpret(result, EVCL_UINT16), 0x3c00, 0xc000,
                0x6800, 0x6802, 0x7c00, 1);

    /* The halves from 1 to 2, of which the view starts at an odd address. */
    double *bits = scratch(1024, sizeof *bits);
    for (int i = 0; i < 1024; i++)
        bits[i] = 0x3c00 + i;
    evcl_array halves = evcl_reinterpret(to_device(EVCL_UINT16, EVCL_SHAPE(1024), bits), EVCL_FLOAT16);
    evcl_astype(q, fresh(), evcl_slice(halves, 0, 1, 1024, 1), F32, NULL);
    EXPECT("unaligned float16 to float32", result, 1023, EXACTLY, 1 + (double)(i + 1) / 1024);
}

static void complex_numbers(void)
{
    const int64_t parts = 2L * COLUMNS;
    const double *z = whole_numbers(parts, -100, 100);
    evcl_array values = to_device(EVCL_COMPLEX64, EVCL_SHAPE(COLUMNS), z);
    evcl_multiply(q, fresh(), values, evcl_complex(2, 3), NULL);
    EXPECT("z * (2 + 3j)", result, parts, EXACTLY, i % 2 ? 2 * z[i] + 3 * z[i - 1] : 2 * z[i] - 3 * z[i + 1]);
    evcl_abs(q, fresh(), values, NULL);
    EXPECT("abs", result, COLUMNS, WITHIN_ULPS(4, FLT_EPSILON), hypot(z[2 * i], z[2 * i + 1]));
}

static void doubles(void)
{
    evcl_device_info info = {.size = sizeof info};
    must_succeed(evcl_context_device(ctx, &info));
    if (!info.has_float64)
        skip_check("the device has no doubles");
    const double *x = with_wild_neighbours();
    evcl_array values = to_device(EVCL_FLOAT64, EVCL_SHAPE(COLUMNS), x);
    evcl_pow(q, fresh(), values, evcl_float(0.75), NULL);
    EXPECT("pow", result, COLUMNS, WITHIN_ULPS(16 + 1, DBL_EPSILON), pow(x[i], 0.75)); /* 1 is the host's */
    evcl_sum(q, fresh(), VECTOR(EVCL_FLOAT64, 0x1p50, 1, 2, 3), NULL, NULL);
    EXPECT_LIST("a sum", result, 0x1p50 + 6);
}

static void reductions(void)
{
    double *x = whole_numbers(COUNT, -50, 50), total = 0;
    double *of_rows = scratch(ROWS, sizeof(double)), *of_columns = scratch(COLUMNS, sizeof(double));
    x[COUNT - 999] = x[COUNT - 5] = 60;
    for (int i = 0; i < COUNT; i++) {
        total += x[i];
        of_rows[i / COLUMNS] += x[i];
        of_columns[i % COLUMNS] += x[i];
    }
    evcl_array matrix = to_device(F32, EVCL_SHAPE(ROWS, COLUMNS), x);
    evcl_sum(q, fresh(), matrix, NULL, NULL);
    EXPECT_LIST("a sum", result, total);
    evcl_sum(q, fresh(), matrix, EVCL_PARAMS(sum, .axes = EVCL_AXES(1)), NULL);
    expect_values("sums of rows", result, of_rows, ROWS, EXACTLY);
    evcl_sum(q, fresh(), matrix, EVCL_PARAMS(sum, .axes = EVCL_AXES(0)), NULL);
    expect_values("sums of columns", result, of_columns, COLUMNS, EXACTLY);
    evcl_argmax(q, fresh(), matrix, NULL, NULL);
    EXPECT_LIST("the first of two maxima", result, COUNT - 999);

    evcl_array ones = {0};
    evcl_ones(q, &ones, F32, EVCL_SHAPE(17 << 20), NULL);
    evcl_sum(q, fresh(), ones, NULL, NULL);
    EXPECT("a sum past 2^24", result, 1, WITHIN_ULPS(4, FLT_EPSILON), 17 << 20);
}

const check number_checks[] = {
    {"layouts", "elementwise operations on broadcast, shifted and transposed views", layouts},
    {"division", "integer division by 0, and of the lowest value by -1", integer_division},
    {"functions", "sin, exp, log and pow next to huge numbers and NaN", functions},
    {"special", "erf, lgamma, cbrt and Bessel functions", special_functions},
    {"rounding", "a fused expression keeps the rounding of each step", rounding},
    {"conversions", "saturation, and float16 at odd addresses", conversions},
    {"complex", "complex arithmetic", complex_numbers},
    {"doubles", "float64 functions and sums", doubles},
    {"reductions", "sums along each axis, long sums and argmax", reductions},
    {0},
};
