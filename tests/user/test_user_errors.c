/* Bad snippets and bad calls of them; and snippets that depend on files. */
#include "support/system.h"
#include "support/user_kernels.h"

static evcl_status create(const char *arguments, const char *body)
{
    evcl_elementwise_kernel *kernel;
    evcl_status status = evcl_elementwise_kernel_create(
        &kernel, ctx, EVCL_PARAMS(elementwise_kernel, .arguments = arguments, .body = body));
    require((status == EVCL_OK) == (kernel != NULL));
    return status;
}

TEST(unreadable_text_is_refused_with_its_place)
{
    static const char *const cases[][3] = {
        {"flaot *z", "", "arguments:1:1: 'flaot' is not a type"},
        {"float *z,\n float a float b", "", "arguments:2:8: 'a' is not a type"},
        {"float *z, z", "", "'z' needs a type"},
        {"float *z,", "", "the end of the list stands where an argument's name should"},
        {"float *z,, int a", "", "',' stands where"},
        {"float *z, int", "", "'int' stands where"},
        {"float **z", "", "'*' does not belong here"},
        {"float z[]", "", "'z' is not a type"},
        {"float *z, int z", "", "'z' is declared twice"},
        {"float *z, int n", "", "'n' is a reserved name"},
        {"unsigned float *z", "", "cannot be signed or unsigned"},
        {"out const float z", "", "both out and const"},
        {"local float *z", "", "'local' is not a type"},
        {" ", "", "declares nothing"},
        {"const float *x, float a", "", "nothing to write"},
        {"float *z", "z[i] = 1;\n }", "body:2:2: this bracket closes nothing"},
        {"float *z", "z[i] = (1", "a bracket is still open"},
        {"float *z", "z[i] = 1; /* ", "body:1:11: this comment is never closed"},
        {"float *z", "#include \"x.h\"", "belongs in the preamble"},
    };
    for (size_t c = 0; c < COUNT(cases); c++) {
        note_case("%s / %s", cases[c][0], cases[c][1]);
        assert_fails(create(cases[c][0], cases[c][1]), EVCL_ERROR_SYNTAX, cases[c][2]);
    }
    assert_fails(create(NULL, ""), EVCL_ERROR_ARGUMENT, "params.arguments is NULL");
    assert_fails(create("int *z", NULL), EVCL_ERROR_ARGUMENT, "params.body is NULL");
    char many[1024] = "int *z";
    for (int a = 0; a < 48; a++)
        snprintf(many + strlen(many), sizeof many - strlen(many), ", int a%d", a);
    assert_fails(create(many, ""), EVCL_ERROR_UNSUPPORTED, "at most 48 arguments");
}

/* A wrong array for the first argument makes the message tell what its type was read as. */
TEST(types_have_many_spellings)
{
    static const char *const cases[][2] = {
        {"__global unsigned long long int * restrict out", "out must be uint64"},
        {"unsigned *z", "z must be uint32"},
        {"signed char *const z", "z must be int8"},
        {"short unsigned int *z", "z must be uint16"},
        {"uint16 /* not a vector */ *z", "z must be uint16"},
        {"out int64_t z", "z must be int64"},
        {"half *z", "z must be float16"},
    };
    evcl_array z = FLOATS(1);
    for (size_t c = 0; c < COUNT(cases); c++)
        assert_refused(RUN(ELEMENTWISE(cases[c][0], ""), z), EVCL_ERROR_DTYPE, cases[c][1]);
}

TEST(bad_calls_name_the_argument_and_change_nothing)
{
    evcl_elementwise_kernel *axpy = AXPY;
    evcl_array one = evcl_int(1), x = FLOATS(1, 2), z = FLOATS(7, 7), absent = {0};
    assert_refused(RUN(axpy, one, x, z), EVCL_ERROR_ARGUMENT, "takes 4 arguments, but was given 3");
    assert_refused(evcl_elementwise_run(q, axpy, NULL, NULL, NULL), EVCL_ERROR_ARGUMENT, "given 0");
    assert_refused(RUN(axpy, one, x, INTS(1, 2), z), EVCL_ERROR_DTYPE,
                   "y must be float32, but is an array of int32");
    assert_refused(RUN(axpy, evcl_complex(1, 1), x, x, z), EVCL_ERROR_DTYPE, "a must be float32");
    assert_refused(RUN(axpy, VECTOR(EVCL_COMPLEX64, 1), x, x, z), EVCL_ERROR_DTYPE, "a must be float32");
    assert_refused(RUN(axpy, one, one, x, z), EVCL_ERROR_ARGUMENT, "x must be an array");
    assert_refused(RUN(axpy, one, x, FLOATS(1, 2, 3), z), EVCL_ERROR_SHAPE, "y does not fit");
    assert_refused(RUN(axpy, one, x, x, part(z, 0, 1)), EVCL_ERROR_SHAPE, "z is written and has shape (1,)");
    assert_refused(RUN(axpy, one, x, x, evcl_read_only(z)), EVCL_ERROR_ARGUMENT, "declare it const");
    assert_refused(RUN(axpy, one, x, x, absent), EVCL_ERROR_HANDLE, "z is a zeroed array");
    assert_refused(RUN(axpy, one, evcl_output(&absent), x, z), EVCL_ERROR_ARGUMENT, "x cannot be allocated");
    assert_refused(RUN(axpy, one, x, x, evcl_output(NULL)), EVCL_ERROR_ARGUMENT, "z is NULL");
    assert_refused(RUN_OVER(axpy, 0, 2, 0, one, x, x, evcl_output(&absent)), EVCL_ERROR_ARGUMENT,
                   "cannot be 0");
    assert_refused(RUN(ELEMENTWISE("float *x, float *z", "z[i] = x[i]"), z, z), EVCL_ERROR_ARGUMENT,
                   "x and z overlap");
    assert_refused(RUN(ELEMENTWISE("const float *x, float *z", "z[i] = x[i] + x[0]"), FLOATS(1), z),
                   EVCL_ERROR_BOUNDS, "x has size 1, but i reaches 1");
    assert_refused(RUN(ELEMENTWISE("float x, out T z", "z = x"), x, evcl_output(&absent)), EVCL_ERROR_DTYPE,
                   "no argument tells the type T of z");
    evcl_elementwise_kernel_destroy(axpy);
    assert_refused(RUN(axpy, one, x, x, z), EVCL_ERROR_HANDLE, "the elementwise kernel was destroyed");
    assert_refused(RUN((const void *)DOT, x, x), EVCL_ERROR_HANDLE, "the elementwise kernel");
    assert_values(z, 7, 7);
    assert_int_equal(absent.dtype, 0);
}

TEST(other_queues_cannot_read_what_a_refused_call_left_unwritten)
{
    evcl_array z = FLOATS(7, 7), result = {0};
    evcl_queue *other = new_queue(NULL);
    RUN(AXPY, evcl_int(1), INTS(1, 2), z, z);
    evcl_copy(other, &result, z, NULL);
    assert_int_equal(evcl_take_error(other), EVCL_ERROR_DTYPE);
    assert_int_equal(evcl_take_error(q), EVCL_ERROR_DTYPE);
}

TEST(bad_reductions)
{
    evcl_reduction_kernel *kernel;
    evcl_array x = ramp(F32, EVCL_SHAPE(2, 2), 0, 1), out = {0};
#define CREATE(list, ...)         \
    evcl_reduction_kernel_create( \
        &kernel, ctx, EVCL_PARAMS(reduction_kernel, .arguments = list, .neutral = "0", __VA_ARGS__))
    assert_fails(CREATE("float x", .map = "x"), EVCL_ERROR_ARGUMENT, "params.reduce is NULL");
    assert_fails(CREATE("float x", .reduce = "a + x"), EVCL_ERROR_SYNTAX, "reduce cannot use the argument x");
    assert_fails(CREATE("float *x", .reduce = "a", .final = "x[0]"), EVCL_ERROR_SYNTAX,
                 "final cannot use the array x");
    assert_fails(CREATE("out float x", .reduce = "a"), EVCL_ERROR_SYNTAX, "x cannot be out");
    assert_fails(CREATE("float x", .reduce = "a", .name = "a\"b"), EVCL_ERROR_ARGUMENT, "params.name");
    assert_fails(CREATE("float x", .reduce = "a", .result = (evcl_dtype)99), EVCL_ERROR_DTYPE, "99");
    assert_ok(CREATE("float x, float s", .reduce = "a + b", .final = "a * s", .name = "scaled"));
    assert_refused(evcl_reduction_run(q, &out, kernel, EVCL_ARGS(x, x), NULL, NULL), EVCL_ERROR_ARGUMENT,
                   "evcl_snippet(scaled): s must be a scalar");
    assert_refused(evcl_reduction_run(
                       q, &out, DOT, EVCL_ARGS(x, x),
                       EVCL_PARAMS(reduction_run, .axes = EVCL_AXES(0), .range = EVCL_RANGE(0, 1, 1)), NULL),
                   EVCL_ERROR_ARGUMENT, "a range needs all axes");
}

TEST(the_compiler_blames_the_users_own_line)
{
    evcl_array x = FLOATS(1), z = FLOATS(7);
    assert_refused(RUN(ELEMENTWISE("const float *x, float *z", "z[i] = 1;\n\nz[i] = x[i] + oops;"), x, z),
                   EVCL_ERROR_COMPILE, "body:3:15");
    assert_refused(RUN(ELEMENTWISE("const float *x, float *z", "z[i] = 1; x[i] = 2"), x, z),
                   EVCL_ERROR_COMPILE, "body:1:");
    assert_refused(
        RUN(ELEMENTWISE("float *z", "z[i] = 1", .preamble = "\nfloat unused(float x) { return oops; }"), z),
        EVCL_ERROR_COMPILE, "preamble:2:");
    assert_values(z, 7);
}

TEST(doubles_are_refused_without_them)
{
    setenv("EVCL_NO_FP64", "1", 1);
    use_context(NULL);
    unsetenv("EVCL_NO_FP64");
    assert_refused(RUN(ELEMENTWISE("double a, float *z", "z[i] = a"), evcl_float(1), FLOATS(1)),
                   EVCL_ERROR_UNSUPPORTED, "float64");
}

TEST(a_changed_header_makes_a_new_kernel)
{
    const path folder = scratch_folder();
    evcl_array z = INTS(0);
    for (int value = 1; value <= 2; value++) {
        const path header = path_of("#define VALUE %d\n", value);
        write_file(path_of("%s/value.h", folder.text).text, header.text, strlen(header.text));
        RUN(ELEMENTWISE("int *z", "z[i] = VALUE",
                        .preamble = "#include <evcl/device.h>\n#include \"value.h\"",
                        .include_folder_count = 1, .include_folders = (const char *[]){folder.text}),
            z);
        assert_values(z, value);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        DEVICE_TEST(unreadable_text_is_refused_with_its_place),
        DEVICE_TEST(types_have_many_spellings),
        DEVICE_TEST(bad_calls_name_the_argument_and_change_nothing),
        DEVICE_TEST(other_queues_cannot_read_what_a_refused_call_left_unwritten),
        DEVICE_TEST(bad_reductions),
        DEVICE_TEST(the_compiler_blames_the_users_own_line),
        DEVICE_TEST(doubles_are_refused_without_them),
        DEVICE_TEST(a_changed_header_makes_a_new_kernel),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
