/* Building raw kernels: errors and their lines, headers, options and the cache. */
#include "support/raw.h"
#include "support/system.h"

#include <pthread.h>
#include <sys/stat.h>
#include <unistd.h>

#define assert_build_fails(source, params, status, cause) \
    check_build_fails(HERE, source, params, status, cause)
static void check_build_fails(place at, const char *source, const evcl_raw_kernel_params *params,
                              evcl_status status, const char *cause)
{
    evcl_raw_kernel *kernel = (evcl_raw_kernel *)&at;
    check_status(at, evcl_raw_kernel_create(&kernel, ctx, source, "k", params), status, NULL, cause);
    require(!kernel);
}

static void write_header(const path *folder, const char *name, const char *text)
{
    write_file(path_of("%s/%s", folder->text, name).text, text, strlen(text));
}

#define IN_FOLDER(folder) \
    EVCL_PARAMS(raw_kernel, .include_folder_count = 1, .include_folders = (const char *[]){(folder).text})
#define OPTIONS(text) EVCL_PARAMS(raw_kernel, .options = (text))

static void *has_no_log(void *answer)
{
    *(bool *)answer = !*evcl_build_log();
    return NULL;
}

TEST(errors_have_the_users_own_lines)
{
    path folder = scratch_folder();
    write_header(&folder, "good.h", "\n\n\n#define GOOD 1 /* and no end of line */");
    write_header(&folder, "bad.h", "#pragma once\n\nint f(void) { return in_header; }\n");
    static const char source[] = "#include <evcl/device.h>\n"
                                 "#include \"good.h\" /* a comment\n"
                                 "that goes on */\n"
                                 "#if 0\n"
                                 "#include \"good.h\"\n"
                                 "#endif\n"
                                 "kernel void k(global float *x) { x[0] = first;\n"
                                 "    x[1] = second; }\n"
                                 "#include <bad.h>\n"
                                 "int g(void) { return fourth; }\n";
    assert_build_fails(source, IN_FOLDER(folder), EVCL_ERROR_COMPILE, "source:7:41");
    const char *message = evcl_message(NULL), *log = evcl_build_log();
    require(strstr(message, "first") && strstr(message, "source:8:12") &&
            strstr(message, "evcl_build_log()"));
    require(!strstr(message, "fourth") && strstr(log, "bad.h:3:22") && strstr(log, "source:10:22"));

    pthread_t thread;
    bool private_to_thread = false;
    require(pthread_create(&thread, NULL, has_no_log, &private_to_thread) == 0);
    pthread_join(thread, NULL);
    require(private_to_thread);

    assert_build_fails("\n@", EVCL_PARAMS(raw_kernel, .source_name = "my\"\n.cl"), EVCL_ERROR_COMPILE,
                       "my__.cl:2:1");
}

TEST(a_failed_build_prints_nothing)
{
    if (!strstr(device_info().platform, "Portable"))
        skip(); /* other compilers cannot be told */
    path file = path_of("%s/stderr", scratch_folder().text);
    FILE *capture = fopen(file.text, "w");
    int saved = dup(STDERR_FILENO);
    require(capture && saved >= 0 && dup2(fileno(capture), STDERR_FILENO) >= 0);
    evcl_raw_kernel *kernel;
    evcl_status status = evcl_raw_kernel_create(&kernel, ctx, "kernel void k() { 1; unknown; }", "k", NULL);
    dup2(saved, STDERR_FILENO);
    close(saved);
    fclose(capture);
    size_t bytes;
    free(read_file(file.text, &bytes));
    require(status == EVCL_ERROR_COMPILE && bytes == 0);
}

TEST(what_cannot_be_built_says_why)
{
    const evcl_status argument = EVCL_ERROR_ARGUMENT, compile = EVCL_ERROR_COMPILE;
    assert_build_fails(NULL, NULL, argument, "source is NULL");
    assert_fails(evcl_raw_kernel_create(NULL, ctx, "", "k", NULL), argument, "kernel is NULL");
    assert_build_fails(AXPY_SOURCE, NULL, argument, "no kernel called \"k\"; it has axpy");
    assert_build_fails("kernel void k(image2d_array_t s) {}", NULL, EVCL_ERROR_UNSUPPORTED,
                       "image2d_array_t");
    assert_build_fails("#include \"absent.h\"", NULL, compile, "absent.h");
    assert_build_fails("#define H \"h\"\n#include H", NULL, compile, "must spell out");
    assert_build_fails("", OPTIONS("-DA='1"), argument, "unclosed quote");
    assert_build_fails("", OPTIONS("-I"), argument, "-I lacks its value");
    assert_build_fails("", OPTIONS("-include x.h"), argument, "hide a file");
    assert_build_fails(AXPY_SOURCE, OPTIONS("-no-such-option"), compile, "");
    assert_build_fails("", EVCL_PARAMS(raw_kernel, .include_folder_count = 1), argument,
                       "include_folders is NULL");

    path folder = scratch_folder();
    write_header(&folder, "self.h", "#include \"self.h\"\n");
    write_header(&folder, "twice.h", "#include \"twice.h\"\n#include \"twice.h\"\n");
    assert_build_fails("#include \"self.h\"", IN_FOLDER(folder), compile, "nested too deeply");
    assert_build_fails("#include \"twice.h\"", IN_FOLDER(folder), argument, "is over 32 MiB");
    assert_build_fails("#include \".\"", IN_FOLDER(folder), compile, "readable file");
}

static float value_of(const evcl_raw_kernel *kernel)
{
    evcl_array out = FLOATS(0, 0, 0);
    launch(kernel, part(out, 1, 2));
    float *got = fetch(HERE, out), value = got[1];
    free(got);
    return value;
}

TEST(headers_nest_and_definitions_leave_the_library_alone)
{
    path folder = path_of("%s/with space", scratch_folder().text);
    require(mkdir(folder.text, 0700) == 0 && mkdir(path_of("%s/sub", folder.text).text, 0700) == 0);
    write_header(&folder, "sub/a.h",
                 "#ifndef A_H\n#define A_H\n#include \"b.h\"\nconstant int a = 1;\n#endif\n");
    write_header(&folder, "sub/b.h", "#pragma once\n#include \"../sub/a.h\"\nconstant int b = 20;\n");
    static const char source[] =
        "#include <sub/a.h>\n"
        "  #  include \"sub/b.h\"\n"
        "// #include \"commented.h\"\n"
        "#ifdef GONE\n"
        "#include \"absent.h\"\n"
        "#endif\n"
        "#define size 300\n"
        "#include <evcl/device.h>\n"
        "#if defined FN || defined INLINE || defined NAME || defined R || defined float32\n"
        "#error a macro of the library leaked\n"
        "#endif\n"
        "typedef int INLINE, index_t, float32x1;\n"
        "kernel void k(global T *out) {\n"
        "    *out = a + b + size + SUM + FLAG + cfloat_abs(cfloat_new(0, 0)); }\n";
    path options =
        path_of("-I \"%s\" -DT=float -D 'SUM=1000 + 3000' -DFLAG -DGONE -UGONE -cl-mad-enable", folder.text);
    require(value_of(raw_kernel(source, "k", OPTIONS(options.text))) == 4322);
}

static const char uses_header[] = "#include \"value.h\"\nkernel void k(global float *out) { *out = VALUE; }";

static void load_and_still_check_types(void)
{
    use_context(NULL);
    evcl_raw_kernel *kernel = raw_kernel(uses_header, "k", IN_FOLDER(path_of("%s", getenv("HEADERS"))));
    require(value_of(kernel) == 2 && counters().compiles == 0 && counters().cache_loads == 1);
    assert_refused(launch(kernel, VECTOR(EVCL_INT32, 1)), EVCL_ERROR_DTYPE, "out points to float");
    evcl_context_destroy(ctx);
}

TEST(a_changed_header_gives_the_new_value_and_a_second_process_compiles_nothing)
{
    path headers = scratch_folder(), cache = scratch_folder();
    use_context(EVCL_PARAMS(context, .cache_dir = cache.text));
    write_header(&headers, "value.h", "#include \"inner.h\"\n");
    write_header(&headers, "inner.h", "#define VALUE 1\n");
    evcl_raw_kernel *old = raw_kernel(uses_header, "k", IN_FOLDER(headers));
    require(value_of(raw_kernel(uses_header, "k", IN_FOLDER(headers))) == 1 && counters().compiles == 1);
    write_header(&headers, "inner.h", "#define VALUE 2\n");
    require(value_of(raw_kernel(uses_header, "k", IN_FOLDER(headers))) == 2 && value_of(old) == 1);
    assert_child_succeeds("load_and_still_check_types", path_of("EVCL_CACHE_DIR=%s", cache.text).text,
                          path_of("HEADERS=%s", headers.text).text);

    /* Byte 64 is in the signature. */
    listing files = list_folder(cache.text);
    for (size_t i = 0, bytes; i < files.count; i++) {
        path file = path_of("%s/%s", cache.text, files.names[i]);
        char *entry = read_file(file.text, &bytes);
        entry[64] ^= 1;
        write_file(file.text, entry, bytes);
        free(entry);
    }
    use_context(EVCL_PARAMS(context, .cache_dir = cache.text));
    require(value_of(raw_kernel(uses_header, "k", IN_FOLDER(headers))) == 2 && counters().compiles == 1);
}

int main(int argc, char **argv)
{
    const role roles[] = {ROLE(load_and_still_check_types)};
    if (play_role(argc, argv, roles, COUNT(roles)))
        return 0;
    const struct CMUnitTest tests[] = {
        DEVICE_TEST(errors_have_the_users_own_lines),
        DEVICE_TEST(a_failed_build_prints_nothing),
        DEVICE_TEST(what_cannot_be_built_says_why),
        DEVICE_TEST(headers_nest_and_definitions_leave_the_library_alone),
        DEVICE_TEST(a_changed_header_gives_the_new_value_and_a_second_process_compiles_nothing),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
