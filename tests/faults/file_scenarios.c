/* Archives, tables, and arrays that are loaded in pieces. */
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

const scenario file_scenarios[] = {
    {"saving_a_table", saving, .subject = "csv"},
    {"saving_npz", saving, .subject = "npz"},
    {"saving_safetensors", saving, .subject = "safetensors"},
    {"loading_a_table", loading, .subject = "csv"},
    {"loading_npz", loading, .subject = "npz"},
    {"loading_safetensors", loading, .subject = "safetensors"},
    {SCENARIO(loading_in_pieces)},
    {0},
};
