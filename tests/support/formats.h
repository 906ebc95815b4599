/* Files in each format, for the tests that try them all. */
#ifndef TESTS_FORMATS_H
#define TESTS_FORMATS_H

#include "device.h"
#include "system.h"

/* Saves x, under the name "x", in a new folder. It skips the test if this build lacks that format. */
static inline path saved_as(const char *file_name, evcl_array x, bool compress)
{
    path file = path_of("%s/%s", scratch_folder().text, file_name);
    evcl_status status = evcl_save_files(q, &(evcl_saved_array){file.text, "x", x}, 1,
                                         EVCL_PARAMS(save_files, .compress = compress), NULL);
    if (status == EVCL_ERROR_UNSUPPORTED && strstr(evcl_message(q), "this build of evcl lacks"))
        skip();
    assert_finishes(q);
    return file;
}

#endif
