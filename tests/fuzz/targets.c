#include "targets.h"

#include "idle_driver.h"
#include "runtime/compile/disk_cache.h"
#include "support/device.h"

#include <errno.h>

enum {
    MOST_FIELDS = 6,
    MOST_ENTRIES = 8
};

/* An input's parts, between lines of "--". Those that it lacks are empty. */
typedef struct fields {
    char *of[MOST_FIELDS];
} fields;

static fields split(const char *data, size_t bytes)
{
    fields parts = {{memcpy(allocate(bytes), data, bytes)}};
    for (int i = 1; i < MOST_FIELDS; i++) {
        char *last = parts.of[i - 1], *line = strstr(last, "\n--\n");
        parts.of[i] = line ? line + 4 : last + strlen(last);
        if (line)
            *line = '\0';
    }
    return parts;
}

static const char *scratch_file(void)
{
    static path file;
    if (!*file.text)
        file = path_of("%s/input", scratch_folder().text);
    return file.text;
}

/* While there is a header, it is every file whose name ends in ".h", and no other can be opened. */
static const char *header;

/* NOLINTBEGIN(bugprone-reserved-identifier): the linker chooses these names */
__typeof__(evi_os_open) __real_evi_os_open, __wrap_evi_os_open;

int __wrap_evi_os_open(const char *name, int64_t *bytes)
{
    if (!header)
        return __real_evi_os_open(name, bytes);
    const char *suffix = strrchr(name, '.');
    errno = ENOENT;
    if (!suffix || strcmp(suffix, ".h") != 0)
        return -1;
    write_file(scratch_file(), header, strlen(header));
    return __real_evi_os_open(scratch_file(), bytes);
}
/* NOLINTEND(bugprone-reserved-identifier) */

/* The length of the input picks the schedule. */
static void begin(size_t bytes)
{
    use_context(EVCL_PARAMS(context, .device = "0", .no_disk_cache = true,
                            .schedule = bytes % 2 ? EVCL_SCHEDULE_CPU : EVCL_SCHEDULE_GPU));
}

static void end(void)
{
    evcl_context_destroy(ctx);
    set_compiler_answers("", "");
    header = NULL;
}

/* A refusal has a message of one line, which names the call. */
static bool accepted(evcl_status status, const evcl_queue *queue)
{
    const char *message = evcl_message(queue);
    require(status == EVCL_OK ||
            (strncmp(message, "evcl_", 5) == 0 && strstr(message, ": ") && !strchr(message, '\n')));
    return status == EVCL_OK;
}

/* An output is a whole array, or else untouched. */
static void check_outcome(evcl_array output)
{
    if (!accepted(evcl_finish(q), q))
        require(!output.dtype);
    else if (output.dtype)
        assert_ok(evcl_array_status(output));
}

static evcl_array blank(evcl_dtype dtype, evcl_shape shape)
{
    evcl_array x = {0};
    assert_ok(evcl_event_status(evcl_empty(q, &x, dtype, shape, NULL)));
    return x;
}

static void npy(const char *data, size_t bytes)
{
    evcl_array x = {0};
    begin(bytes);
    write_file(scratch_file(), data, bytes);
    evcl_load(q, &x, scratch_file(), NULL);
    check_outcome(x);
    if (bytes && *data == '\x93') /* else it may be another format, which takes more */
        require(pool_stats().peak_bytes <= 4 * bytes + 1024 && evcl_nbytes(x) <= bytes);
    end();
}

/* A matrix that loads has the form that evcl_csr promises. Its shape alone may ask for any amount of memory.
 */
static void sparse_matrix(const char *data, size_t bytes)
{
    evcl_file *file;
    evcl_file_entry entry = {.size = sizeof entry};
    evcl_array dense = {0};
    evcl_csr a = {0};
    begin(bytes);
    write_file(scratch_file(), data, bytes);
    if (accepted(evcl_file_open(&file, scratch_file(), NULL), NULL) &&
        evcl_file_describe(file, 0, &entry) == EVCL_OK && entry.shape.dims[0] < 1 << 20) {
        evcl_file_load(q, &dense, file, NULL, NULL);
        check_outcome(dense);
        evcl_file_load_csr(q, &a, file, NULL);
        check_outcome(a.data);
        require(!a.data.dtype ||
                (!dense.dtype && a.indptr.shape[0] == a.shape[0] + 1 &&
                 a.indices.shape[0] == a.data.shape[0] && a.data.shape[0] <= 2 * entry.sparse_entries));
    }
    evcl_file_close(file);
    end();
}

/* An entry loads as it is described, unless its elements turn out to be bad. */
static void load_entries(const char *data, size_t bytes, const evcl_file_params *params, size_t most_growth)
{
    evcl_file *file;
    evcl_file_entry entry = {.size = sizeof entry};
    const path changed =
        path_of("evcl_file_load: '%s': the file has changed since it was opened", scratch_file());
    write_file(scratch_file(), data, bytes);
    if (!accepted(evcl_file_open(&file, scratch_file(), params), NULL))
        return;
    begin(bytes);
    for (size_t i = 0; i < MOST_ENTRIES && evcl_file_describe(file, i, &entry) == EVCL_OK; i++) {
        evcl_array x = {0};
        evcl_file_load(q, &x, file, entry.name, NULL);
        require(strcmp(evcl_message(q), changed.text) != 0); /* as when the passes over a table disagree */
        check_outcome(x);
        if (x.dtype) {
            require(!entry.problem && x.dtype == entry.dtype && evcl_nbytes(x) <= most_growth * bytes);
            check_shape(HERE, x, entry.shape);
        }
    }
    evcl_file_close(file);
    end();
}

static void npz(const char *data, size_t bytes)
{
    load_entries(data, bytes, EVCL_PARAMS(file, .format = EVCL_FILE_NPZ), 1 << 26);
}

static void safetensors(const char *data, size_t bytes)
{
    load_entries(data, bytes, EVCL_PARAMS(file, .format = EVCL_FILE_SAFETENSORS), 1);
}

/* Once as it is, and once with options that its last bytes pick. */
static void table(const char *data, size_t bytes)
{
    load_entries(data, bytes, EVCL_PARAMS(file, .format = EVCL_FILE_CSV), 16);
    if (bytes < 2)
        return;
    unsigned a = (uint8_t)data[bytes - 1], b = (uint8_t)data[bytes - 2];
    load_entries(data, bytes - 2,
                 EVCL_PARAMS(file, .format = EVCL_FILE_CSV, .separator = "\0,; "[a & 3],
                             .decimal = "\0.,"[a >> 2 & 3], .thousands = a & 16 ? "." : NULL,
                             .missing = a & 32 ? "NA" : NULL,
                             .dtype = a & 64 ? EVCL_INT16 : EVCL_DTYPE_DEFAULT, .header = (int)(b & 3) - 1,
                             .skip_rows = b >> 2 & 3, .max_rows = b >> 4 & 3, .ndmin = (int)(b >> 6)),
                 16);
}

/* The first bytes are the options. */
static void raw_bytes(const char *data, size_t bytes)
{
    if (bytes < 4)
        return;
    const signed char *options = (const signed char *)data;
    load_entries(data + 4, bytes - 4,
                 EVCL_PARAMS(file, .format = EVCL_FILE_RAW, .dtype = (evcl_dtype)(options[0] & 31),
                             .big_endian = options[0] & 32, .offset = options[1],
                             .shape = {options[0] & 64 ? 2 : 0, {options[2], options[3]}}),
                 1);
}

static void expression(const char *data, size_t bytes)
{
    fields parts = split(data, bytes);
    evcl_array result = {0};
    begin(bytes);
    evcl_array y = blank(EVCL_FLOAT64, EVCL_SHAPE(4));
    evcl_eval(q, parts.of[0],
              EVCL_NAMES(evcl_let("x", blank(EVCL_FLOAT32, EVCL_SHAPE(3, 4))), evcl_bind("y", &y),
                         evcl_let("i", blank(EVCL_INT32, EVCL_SHAPE(4))),
                         evcl_let("m", blank(EVCL_BOOL, EVCL_SHAPE(3, 4))),
                         evcl_let("c", blank(EVCL_COMPLEX64, EVCL_SHAPE(2, 1, 4))),
                         evcl_let("s", blank(EVCL_UINT64, EVCL_SHAPE(3))), evcl_let("a", evcl_float(0.5))),
              EVCL_PARAMS(eval, .result = &result, .allow_wait = true, .max_rounds = 10), NULL);
    if (!strstr(parts.of[0], "range(")) /* which may be very long; destroying the context ends it */
        check_outcome(result);
    end();
    free(parts.of[0]);
}

/* The argument list, a body that is also a reduction's map, a preamble, and a header. */
static void snippet(const char *data, size_t bytes)
{
    static const char *const folders[] = {"headers"};
    fields parts = split(data, bytes);
    evcl_elementwise_kernel *elementwise;
    evcl_reduction_kernel *reduction;
    evcl_array result = {0};
    begin(bytes);
    header = parts.of[3];
    const evcl_array values[] = {blank(EVCL_FLOAT32, EVCL_SHAPE(5)), blank(EVCL_INT32, EVCL_SHAPE(5)),
                                 evcl_int(2), blank(EVCL_FLOAT32, EVCL_SHAPE(5))};
    evcl_arguments arguments = {1, values};
    for (const char *c = parts.of[0]; *c && arguments.count < COUNT(values); c++)
        arguments.count += *c == ',';
    if (accepted(evcl_elementwise_kernel_create(&elementwise, ctx,
                                                EVCL_PARAMS(elementwise_kernel, .arguments = parts.of[0],
                                                            .body = parts.of[1], .preamble = parts.of[2],
                                                            .include_folder_count = 1,
                                                            .include_folders = folders)),
                 NULL))
        evcl_elementwise_run(q, elementwise, &arguments, NULL, NULL);
    check_outcome(result);
    if (accepted(
            evcl_reduction_kernel_create(&reduction, ctx,
                                         EVCL_PARAMS(reduction_kernel, .arguments = parts.of[0],
                                                     .map = parts.of[1], .neutral = "0", .reduce = "a + b")),
            NULL))
        evcl_reduction_run(q, &result, reduction, &arguments, NULL, NULL);
    check_outcome(result);
    end();
    free(parts.of[0]);
}

/* The source of a kernel called k, its signature, the options, a header, and the compiler's complaints. */
static void raw_kernel(const char *data, size_t bytes)
{
    fields parts = split(data, bytes);
    evcl_raw_kernel *kernel;
    begin(bytes);
    header = parts.of[3];
    set_compiler_answers(parts.of[1], parts.of[4]);
    evcl_array x = blank(EVCL_FLOAT32, EVCL_SHAPE(8));
    if (accepted(evcl_raw_kernel_create(&kernel, ctx, parts.of[0], "k",
                                        EVCL_PARAMS(raw_kernel, .options = parts.of[2])),
                 NULL))
        evcl_raw_run(q, kernel, EVCL_ARGS(part(x, 4, 8), evcl_int(1), evcl_local_memory(16)), NULL, NULL);
    check_outcome((evcl_array){0});
    end();
    free(parts.of[0]);
}

static bool loads(const evi_disk_cache *cache, const char *file, const char *data, size_t bytes)
{
    size_t note_bytes, binary_bytes;
    write_file(file, data, bytes);
    unsigned char *contents = evi_disk_cache_load(cache, (evi_cache_key){0}, &note_bytes, &binary_bytes);
    if (!contents)
        return false;
    size_t both = note_bytes + binary_bytes;
    require(binary_bytes && both < bytes && memcmp(contents, data + bytes - both, both) == 0);
    free(contents);
    return true;
}

/* The input is first an entry's file, and then the contents of a sound one, which its last bytes damage. */
static void cache_entry(const char *data, size_t bytes)
{
    static path folder;
    if (!*folder.text)
        folder = scratch_folder();
    const evi_disk_cache cache = {folder.text, UINT64_MAX, NULL};
    const path file = path_of("%s/%032d.kernel", folder.text, 0);
    loads(&cache, file.text, data, bytes);
    if (bytes < 4)
        return;
    const uint8_t *choice = (const uint8_t *)data + bytes - 4;
    size_t note_bytes = choice[0] % bytes, stored_bytes;
    evi_disk_cache_store(&cache, (evi_cache_key){0}, (evi_piece){data, note_bytes},
                         (evi_piece){data + note_bytes, bytes - note_bytes});
    char *stored = read_file(file.text, &stored_bytes);
    size_t at = (size_t)(choice[1] << 8 | choice[2]) % stored_bytes;
    require(loads(&cache, file.text, stored, stored_bytes) && !loads(&cache, file.text, stored, at));
    stored[at] = (char)(stored[at] ^ (choice[3] ? choice[3] : 1));
    require(!loads(&cache, file.text, stored, stored_bytes));
    free(stored);
}

/* The text that `evcl tune` stores, and that params.tuning takes. */
static void tuning(const char *data, size_t bytes)
{
    char *text = memcpy(allocate(bytes), data, bytes);
    evcl_context *tuned;
    evcl_tuning_number number = {.size = sizeof number};
    const evcl_context_params *params =
        EVCL_PARAMS(context, .device = "0", .no_disk_cache = true, .tuning = text,
                    .schedule = bytes % 2 ? EVCL_SCHEDULE_CPU : EVCL_SCHEDULE_GPU);
    if (accepted(evcl_context_create(&tuned, params), NULL))
        for (int i = 0; evcl_tuning_describe(tuned, i, &number) == EVCL_OK; i++)
            require(number.lowest <= number.value && number.value <= number.highest);
    evcl_context_destroy(tuned);
    free(text);
}

const target targets[] = {
    {"npy", npy},
    {"sparse_matrix", sparse_matrix},
    {"npz", npz},
    {"safetensors", safetensors},
    {"table", table},
    {"raw_bytes", raw_bytes},
    {"expression", expression},
    {"snippet", snippet},
    {"raw_kernel", raw_kernel},
    {"cache_entry", cache_entry},
    {"tuning", tuning},
    {0},
};
