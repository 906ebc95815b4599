/* Plain snippets never reach the compiler as text. Here random ones must agree with the same text that does.
 */
#include "support/user_kernels.h"

enum {
    OUTPUTS = 5,
    ELEMENTS = 300
};

typedef struct text {
    char bytes[1 << 13];
} text;

static void add(text *to, const char *words)
{
    size_t length = strlen(to->bytes);
    snprintf(to->bytes + length, sizeof to->bytes - length, "%s", words);
}

#define ADD_ONE_OF(to, ...) \
    add(to, (const char *[]){__VA_ARGS__}[random_between(0, EVCL_COUNT_OF(const char *, __VA_ARGS__) - 1)])

/* NOLINTBEGIN(misc-no-recursion) */
static void add_real(text *to, int depth);

/* Only unsigned values are multiplied or shifted left, so nothing overflows into undefined behaviour. */
static void add_integer(text *to, int depth)
{
    int64_t choice = depth ? random_between(0, 5) : -1;
    if (choice < 0) {
        ADD_ONE_OF(to, "c[i]", "s", "k[i]", "u", "w", "t", "3", "0x1fu", "-7", "1");
    } else if (choice == 0) {
        ADD_ONE_OF(to, "~(", "!(", "-(", "(short)(", "(uchar)(", "(ulong)(", "(bool)(", "13u * (uint)(",
                   "twist(");
        add_integer(to, depth - 1);
        add(to, ")");
    } else if (choice == 1) {
        add(to, "(");
        add_real(to, depth - 1);
        ADD_ONE_OF(to, " < ", " >= ", " != ");
        add_real(to, depth - 1);
        add(to, ")");
    } else {
        add_integer(to, depth - 1);
        ADD_ONE_OF(to, " + ", " - ", " & ", " | ", " ^ ", " >> ", " < ", " >= ", " == ", " && ", " || ",
                   " ? k[i] : ");
        add_integer(to, depth - 1);
    }
}

static void add_real(text *to, int depth)
{
    int64_t choice = depth ? random_between(0, 4) : -1;
    if (choice < 0) {
        ADD_ONE_OF(to, "x[i]", "y", "0.1f", "25e-1F", ".75f");
    } else if (choice == 0) {
        ADD_ONE_OF(to, "-(", "fabs(", "floor(", "rint(", "fmax(y, ", "fmin(y, ", "ramp(2, ");
        add_real(to, depth - 1);
        add(to, ")");
    } else if (choice == 1) {
        add(to, "x[i] * (");
        add_integer(to, depth - 1);
        add(to, ")");
    } else {
        add_real(to, depth - 1);
        ADD_ONE_OF(to, " + ", " - ", " * ");
        add_real(to, depth - 1);
    }
}
/* NOLINTEND(misc-no-recursion) */

static text random_body(void)
{
    static const char *const starts[] = {"int t = s; t ^= ",
                                         "; p[i] = ",
                                         "; if (",
                                         ") { float h = y; y = h * 2; f[i] += ",
                                         "; } else if (t & 1) return; else g = ",
                                         "; r = ",
                                         "; b = "};
    text body = {0};
    for (size_t i = 0; i < COUNT(starts); i++) {
        add(&body, starts[i]);
        (i == 3 || i == 4 ? add_real : add_integer)(&body, (int)random_between(2, 3));
    }
    return body;
}

static evcl_array random_array(evcl_dtype dtype, int64_t low, int64_t high, double scale)
{
    double values[ELEMENTS];
    for (int i = 0; i < ELEMENTS; i++)
        values[i] = (double)random_between(low, high) * scale;
    if (dtype == F32)
        values[random_between(0, ELEMENTS - 1)] = NAN;
    return vector_of(dtype, values, ELEMENTS);
}

static void run(const char *body, const char *preamble, const evcl_array *in, evcl_array *out)
{
    evcl_elementwise_kernel *kernel =
        ELEMENTWISE("const char *c, ushort s, const int *k, unsigned u, long w, const float *x, float y,"
                    "long *p, float *f, out float g, out unsigned char r, out bool b",
                    body, .preamble = preamble);
    RUN(kernel, in[0], in[1], in[2], in[3], in[4], in[5], in[6], evcl_output(&out[0]), evcl_output(&out[1]),
        evcl_output(&out[2]), evcl_output(&out[3]), evcl_output(&out[4]));
}

#define FUNCTIONS                                                                                            \
    "static inline short twist(uint v) { if (v & 2) return v << 5; v += 1; return v >> 33; }"                \
    "float ramp(const int top, float x) { if (x > top) { return top; } else if (x) x -= twist(top); return " \
    "x; }"

TEST(lowered_and_compiled_snippets_agree)
{
    for (int round = 0; round < test_rounds(1); round++) {
        begin_round("arithmetic", round);
        const text body = random_body();
        const evcl_array in[] = {
            random_array(EVCL_INT8, -128, 127, 1), random_array(EVCL_UINT16, 0, 65535, 1),
            random_array(I32, -40, 40, 1),         random_array(EVCL_UINT32, 0, UINT32_MAX, 1),
            random_array(EVCL_INT64, -9, 9, 1e10), random_array(F32, -99, 99, 0.125),
            random_array(F32, -99, 99, 0.25)};
        evcl_array lowered[OUTPUTS] = {0}, compiled[OUTPUTS] = {0};
        note_case("%s", body.bytes);
        run(body.bytes, FUNCTIONS, in, lowered);
        /* Newer compilers refuse a < b < c, which is valid C. */
        run(body.bytes,
            "#pragma clang diagnostic ignored \"-Wparentheses\"\n" FUNCTIONS "typedef int not_plain;", in,
            compiled);
        for (int o = 0; o < OUTPUTS; o++) {
            void *ours = fetch(HERE, lowered[o]), *theirs = fetch(HERE, compiled[o]);
            evcl_dtype dtype = lowered[o].dtype;
            for (int i = 0; dtype == F32 && i < ELEMENTS; i++)
                require(same_value(load_element(ours, F32, i), load_element(theirs, F32, i)));
            require(dtype == F32 || memcmp(ours, theirs, evcl_nbytes(lowered[o])) == 0);
            free(ours);
            free(theirs);
        }
    }
}

TEST(math_is_accurate_either_way)
{
    static const char body[] = "float4 v = (float4)(x); z = sin(x) + exp(-x) * log(x + 1) + cos(v).y";
    const char *const bodies[] = {body, "z = sin(x) + exp(-x) * log(x + 1) + cos(x)"};
    evcl_array x = ramp(F32, EVCL_SHAPE(ELEMENTS), 0, 0.125);
    for (size_t b = 0; b < COUNT(bodies); b++) {
        evcl_array z = {0};
        RUN(ELEMENTWISE("float x, out float z", bodies[b]), x, evcl_output(&z));
        float *found = fetch(HERE, z);
        for (int i = 0; i < ELEMENTS; i++) {
            double at = i * 0.125;
            require(fabs(found[i] - (sin(at) + exp(-at) * log(at + 1) + cos(at))) < 2e-6);
        }
        free(found);
    }
}

/* Returns how many kernels that made. */
static uint64_t assert_maps_ramp(const char *preamble, const char *body, double first, double step)
{
    evcl_array x = ramp(F32, EVCL_SHAPE(ELEMENTS), 0, 1), z = {0};
    const uint64_t before = counters().compiles + counters().cache_loads;
    note_case("%s", body);
    RUN(ELEMENTWISE("float x, out float z", body, .preamble = preamble), x, evcl_output(&z));
    const uint64_t made = counters().compiles + counters().cache_loads - before;
    assert_ramp(z, first, step);
    return made;
}

TEST(macros_mean_what_they_do_in_c)
{
    const char *const plain[][2] = {
        {"#define SUM(a, b) a + b\n", "z = SUM(x, 1) * 3"},
        {"#define N 1\n#define ADD(a, N) ((a) + N)\n#define APPLY(f, v) f(v, N * 3)", "z = APPLY(ADD, (x))"},
        {"#define K (1) \\\n * 3 // three\n#define SAME(v) v\nfloat more(float v) { return v + K; }",
         "z = SAME(SAME(more(x)))"},
    };
    assert_maps_ramp(NULL, "z = x + 1 * 3", 3, 1);
    for (size_t i = 0; i < COUNT(plain); i++)
        require(assert_maps_ramp(plain[i][0], plain[i][1], 3, 1) == 0);

    const char *const others[][2] = {
        {"#define K 1\n#undef K\n#define K 3", "z = x + K"},
        {"#if 0\n#define K 1\n#else\n#define K 3\n#endif", "z = x + K"},
        {"float up(float v) { return v + 1; }\n#define up(v) up(v + 2)", "z = up(x)"},
        {"float up(float v) { return v; }\n#define up(v) (v + 3)\n#define STEP up", "z = STEP(x)"},
    };
    for (size_t i = 0; i < COUNT(others); i++)
        assert_maps_ramp(others[i][0], others[i][1], 3, 1);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        DEVICE_TEST(lowered_and_compiled_snippets_agree),
        DEVICE_TEST(macros_mean_what_they_do_in_c),
        DEVICE_TEST(math_is_accurate_either_way),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
