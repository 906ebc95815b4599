/* The words of a raw kernel's command, which is one whose group_size is 0: a grid, and then for each argument
 * a tag, followed by its bytes if it is passed by value. */
#ifndef EVI_RAW_COMMAND_H
#define EVI_RAW_COMMAND_H

#include "runtime/device/launch.h"

#include <string.h>

#define EVI_WORDS_FOR(bytes) (((bytes) + sizeof(uint64_t) - 1) / sizeof(uint64_t))

typedef enum evi_passing {
    EVI_PASS_BUFFER, /* the next of the command's */
    EVI_PASS_IMAGE,  /* the next of the images */
    EVI_PASS_LOCAL,
    EVI_PASS_VALUE
} evi_passing;

static inline uint64_t evi_raw_command_tag(evi_passing passing, size_t bytes)
{
    return (uint64_t)bytes << 2 | passing;
}

static inline evi_grid evi_raw_command_grid(const uint64_t *words)
{
    evi_grid grid;
    memcpy(&grid, words, sizeof grid);
    return grid;
}

/* With NULL for `buffers`, each is NULL. */
cl_int evi_raw_command_set_arguments(cl_kernel kernel, const uint64_t *words, size_t count,
                                     const cl_mem *buffers, const cl_mem *images);

#endif
