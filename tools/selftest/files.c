/* Checks of the formats of files. Each has one small matrix, whose bytes are written out here. */
#include "../os/system.h"
#include "base/os_draft.h"
#include "check.h"

#include <string.h>

#define BYTES(literal) ((evi_piece){literal, sizeof(literal) - 1})

/* {{1, 2}, {3, 4}} as float32. */
#define ELEMENTS "\0\0\x80\x3f\0\0\0\x40\0\0\x40\x40\0\0\x80\x40"

#define NPY                                                                          \
    "\x93NUMPY\1\0\x76\0{'descr': '<f4', 'fortran_order': False, 'shape': (2, 2), }" \
    "                                                          \n" ELEMENTS

/* A file in a folder of its own. */
typedef struct place {
    evi_text folder, path;
} place;

static place new_place(const char *name)
{
    place made = {0};
    require(make_temporary_folder(&made.folder), "cannot make a temporary folder: %s", evi_os_error_text());
    evi_text_printf(&made.path, "%s/%s", made.folder.data, name);
    require(!made.path.failed, "the host is out of memory");
    return made;
}

/* A failed check ends its process, so this comes before any verdict. */
static void remove_place(place *used)
{
    evi_os_remove(used->path.data);
    remove_empty_folder(used->folder.data);
    evi_text_free(&used->path);
    evi_text_free(&used->folder);
}

static evcl_array loaded(const char *name, evi_piece contents, const evcl_file_params *params)
{
    place given = new_place(name);
    evcl_file *file = NULL;
    evcl_array x = {0};
    const bool written = evi_os_replace_file(given.path.data, &contents, 1, false);
    const evcl_status opened = evcl_file_open(&file, given.path.data, params);
    if (opened == EVCL_OK)
        evcl_file_load(q, &x, file, NULL, NULL);
    evcl_file_close(file);
    remove_place(&given);
    require(written, "cannot write a temporary %s", name);
    skip_if_unsupported(opened, NULL);
    return x;
}

static evi_piece saved(const char *name, evcl_array x)
{
    place target = new_place(name);
    const evcl_status status =
        evcl_save_files(q, &(evcl_saved_array){target.path.data, "m", x}, 1, NULL, NULL);
    int64_t bytes = 0;
    const int file = evi_os_open(target.path.data, &bytes);
    void *contents = scratch(1, file < 0 ? 0 : (size_t)bytes);
    const bool was_read = file >= 0 && evi_os_read(file, contents, (size_t)bytes) == bytes;
    if (file >= 0)
        evi_os_close(file);
    remove_place(&target);
    skip_if_unsupported(status, q);
    require(was_read, "cannot read back %s", name);
    return (evi_piece){contents, (size_t)bytes};
}

static evcl_array matrix(void)
{
    return evcl_reshape(VECTOR(F32, 1, 2, 3, 4), EVCL_SHAPE(2, 2));
}

static void expect_matrix(const char *name, evi_piece contents, const evcl_file_params *params)
{
    const evcl_array x = loaded(name, contents, params);
    EXPECT_LIST(name, x, 1, 2, 3, 4);
    require(x.ndim == 2 && x.shape[0] == 2, "%s was loaded in a wrong shape", name);
}

static void expect_both_ways(const char *name, evi_piece contents, const evcl_file_params *params)
{
    expect_matrix(name, contents, params);
    const evi_piece found = saved(name, matrix());
    require(found.bytes == contents.bytes && memcmp(found.data, contents.data, found.bytes) == 0,
            "%s was saved with other bytes", name);
}

static void formats(void)
{
    expect_both_ways("m.npy", BYTES(NPY), NULL);
    expect_both_ways("m.bin", BYTES(ELEMENTS), EVCL_PARAMS(file, .dtype = F32, .shape = EVCL_SHAPE(2, 2)));
    expect_both_ways("m.csv", BYTES("1.0,2.0\n3.0,4.0\n"), NULL);
    expect_both_ways("m.mtx", BYTES("%%MatrixMarket matrix array real general\n2 2\n1.0\n3.0\n2.0\n4.0\n"),
                     NULL);
}

/* Both directions go in pieces, which a transposed view makes kernels gather. */
static void large_files(void)
{
    const int64_t side = 2100, count = side * side;
    const double *values = whole_numbers(count, 0, 1000000);
    const evi_piece contents =
        saved("large.bin", evcl_matrix_transpose(to_device(I32, EVCL_SHAPE(side, side), values)));
    require(contents.bytes == (size_t)count * sizeof(int32_t), "a large file has %zu bytes", contents.bytes);
    const int32_t *elements = contents.data;
    for (int64_t i = 0; i < count; i++)
        require(elements[i] == values[i % side * side + i / side], "element %d of a large file is wrong",
                (int)i);
    EXPECT("a large file", loaded("large.bin", contents, EVCL_PARAMS(file, .dtype = I32)), count, EXACTLY,
           elements[i]);
}

/* An archive holds more than the format settles, so only its member's bytes are compared. */
static void expect_archive(const char *name, evi_piece member)
{
    const evi_piece archive = saved(name, matrix());
    bool has_member = false;
    for (size_t at = 0; at + member.bytes <= archive.bytes; at++)
        has_member |= memcmp((const char *)archive.data + at, member.data, member.bytes) == 0;
    require(has_member, "%s lacks the bytes of its matrix", name);
    expect_matrix(name, archive, NULL);
}

static void npz(void)
{
    expect_archive("m.npz", BYTES(NPY));
}

static void safetensors(void)
{
    expect_matrix("given.safetensors",
                  BYTES("\x3a\0\0\0\0\0\0\0{\"m\":{\"dtype\":\"F32\",\"shape\":[2,2],\"data_offsets\":[0,16]}"
                        "} " ELEMENTS),
                  NULL);
    expect_archive("m.safetensors", BYTES(ELEMENTS));
}

const check file_checks[] = {
    {"files", ".npy, raw bytes, a table and Matrix Market, read and written", formats},
    {"large-files", "a view that is saved and loaded in pieces", large_files},
    {"npz", "NumPy's archive", npz},
    {"safetensors", "a safetensors file", safetensors},
    {0},
};
