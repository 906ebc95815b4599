/* Archives, tables, dense Matrix Market, raw bytes, and arrays that pass in pieces. */
#include "turns.h"

#include <unistd.h>

static bool save_both(const char *file, evcl_array a, evcl_array b)
{
    const evcl_saved_array arrays[] = {{file, "a", a}, {file, "b", b}};
    bool saved = evcl_save_files(q, arrays, COUNT(arrays), NULL, NULL) == EVCL_OK;
    skip_if_missing(q, "this build of evcl lacks");
    return saved;
}

static void load_b(const char *name)
{
    evcl_file *file;
    if (went_well(evcl_file_open(&file, name, NULL)))
        evcl_file_load(q, &out[0], file, "b", NULL);
    evcl_file_close(file);
}

static path old_file(void)
{
    path file = path_of("%s/saved.%s", folder.text, (const char *)playing->subject);
    layer_arm(false);
    require(save_both(file.text, in.order, in.order));
    layer_arm(true);
    return file;
}

static void saving(void)
{
    path file = old_file();
    bool saved = save_both(file.text, in.x, in.x);
    require(finished(q) == saved && list_folder(folder.text).count == 1);
    load_b(file.text);
    if (saved)
        assert_ramp(out[0], 1, 1);
    else
        assert_values(out[0], 2, 0, 1);
}

static void loading(void)
{
    load_b(old_file().text);
    if (finished(q))
        assert_values(out[0], 2, 0, 1);
}

static void loading_in_pieces(void)
{
    const int64_t length = 16 * MIB + 1;
    evcl_file *file;
    path name = path_of("%s/large.bin", folder.text);
    layer_arm(false);
    write_file(name.text, "\1\2", 2);
    require(truncate(name.text, length) == 0);
    layer_arm(true);
    if (went_well(evcl_file_open(&file, name.text, EVCL_PARAMS(file, .dtype = EVCL_UINT8))))
        evcl_file_load(q, &out[0], file, NULL, NULL);
    evcl_file_close(file);
    if (!finished(q))
        return;
    assert_values(part(out[0], 0, 3), 1, 2, 0);
    assert_values(part(out[0], length - 1, length), 0);
}

static void saving_in_pieces(void)
{
    const int64_t length = 16 * MIB + 1;
    const path name = path_of("%s/large.bin", folder.text);
    const evcl_array twos = evcl_broadcast_to(part(in.order, 0, 1), EVCL_SHAPE(length / 4 + 1));
    size_t bytes;
    write_file(name.text, "old", 3);
    bool saved = evcl_save_files(q, &(evcl_saved_array){name.text, NULL, twos}, 1, NULL, NULL) == EVCL_OK;
    require(finished(q) == saved && list_folder(folder.text).count == 1);
    int32_t *values = (int32_t *)read_file(name.text, &bytes), wrong = 0;
    require(bytes == (saved ? evcl_nbytes(twos) : 3));
    for (size_t i = 0; i < bytes / sizeof *values; i++)
        wrong |= values[i] ^ 2;
    free(values);
    require(!wrong);
}

/* Whichever of the two calls fails, the file is whole: the old one or the new. */
static void a_matrix_through(const char *name, const evcl_save_files_params *how, const evcl_file_params *as)
{
    const path target = path_of("%s/%s", folder.text, name);
    evcl_file *file = NULL;
    size_t bytes;
    write_file(target.text, "old", 3);
    bool saved =
        evcl_save_files(q, &(evcl_saved_array){target.text, "m", in.matrix}, 1, how, NULL) == EVCL_OK;
    skip_if_missing(q, "this build of evcl lacks");
    if (saved && went_well(evcl_file_open(&file, target.text, as)))
        evcl_file_load(q, &out[0], file, NULL, NULL);
    evcl_file_close(file);
    if (finished(q)) {
        check_shape(HERE, out[0], EVCL_SHAPE(2, 3));
        assert_ramp(out[0], 1, 1);
    }
    free(read_file(target.text, &bytes));
    require((bytes > 3) == saved && list_folder(folder.text).count == 1);
}

static void a_matrix_through_raw_bytes(void)
{
    a_matrix_through("m.bin", NULL, EVCL_PARAMS(file, .dtype = EVCL_FLOAT32, .shape = EVCL_SHAPE(2, -1)));
}

static void a_matrix_through_compressed_npz(void)
{
    a_matrix_through("m.npz", EVCL_PARAMS(save_files, .compress = true), NULL);
}

static void a_matrix_through_text(void)
{
    a_matrix_through(playing->subject, NULL, NULL);
}

static void loading_columns(void)
{
    static const char text[] = "Sales\n\nday;\"net; in all\";count\nMon;1.000,5;3\nTue;2,25;4\n";
    const path name = path_of("%s/sales.csv", folder.text);
    evcl_file *file;
    write_file(name.text, text, strlen(text));
    if (went_well(evcl_file_open(&file, name.text, EVCL_PARAMS(file, .thousands = "."))))
        evcl_file_load_columns(q, &out[0], file, (const char *[]){"count", "net; in all"}, 2, NULL);
    evcl_file_close(file);
    if (finished(q))
        assert_values(out[0], 3, 1000.5, 4, 2.25);
}

static void loading_npy_in_another_order(void)
{
    static const char contents[] = "\x93NUMPY\1\0\x35\0{'descr':'>i2','fortran_order':True,'shape':(2,2)}  \n"
                                   "\0\1\0\3\0\2\0\4";
    const path name = path_of("%s/turned.npy", folder.text);
    write_file(name.text, contents, sizeof contents - 1);
    evcl_load(q, &out[0], name.text, NULL);
    if (finished(q))
        assert_ramp(out[0], 1, 1);
}

const scenario file_scenarios[] = {
    {"saving_a_table", saving, .subject = "csv"},
    {"saving_npz", saving, .subject = "npz"},
    {"saving_safetensors", saving, .subject = "safetensors"},
    {"loading_a_table", loading, .subject = "csv"},
    {"loading_npz", loading, .subject = "npz"},
    {"loading_safetensors", loading, .subject = "safetensors"},
    {SCENARIO(loading_in_pieces)},
    {SCENARIO(saving_in_pieces), .is_long = true},
    {SCENARIO(a_matrix_through_raw_bytes)},
    {SCENARIO(a_matrix_through_compressed_npz)},
    {"a_matrix_through_tsv", a_matrix_through_text, .subject = "m.tsv"},
    {"a_matrix_through_txt", a_matrix_through_text, .subject = "m.txt"},
    {"a_matrix_through_dense_mtx", a_matrix_through_text, .subject = "m.mtx"},
    {SCENARIO(loading_columns)},
    {SCENARIO(loading_npy_in_another_order)},
    {0},
};
