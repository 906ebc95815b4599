/* Arrays as files and as text; <evcl/files.h> has archives, tables and options. These calls block, each as it
 * says. A failure is kept by the queue like that of any operation. Nothing here depends on the locale. */
#ifndef EVCL_IO_H
#define EVCL_IO_H

#include <evcl/array.h>
#include <evcl/event.h>

/* Reads the one array of a file: a .npy file of version 1, 2 or 3, in either byte order and in C or Fortran
 * order; a table of numbers; a dense Matrix Market file; or an archive with one member. It reads the file at
 * once and blocks meanwhile, but never for the wait list: only the writing of `out` follows that. */
EVCL_API evcl_event evcl_load(evcl_queue *q, evcl_array *out, const char *path,
                              const evcl_wait_list *wait_for);

/* Waits for x and writes it as a .npy file in C order, whatever its name. The file is replaced atomically:
 * after any failure an existing one is as it was. It keeps its symbolic links and permissions, and its owner
 * if the process may set that. A pipe, a device or an open descriptor, such as /dev/stdout, is written as a
 * stream. */
EVCL_API evcl_status evcl_save(evcl_queue *q, const char *path, evcl_array x, const evcl_wait_list *wait_for);

/* Saves arrays[i] as paths[i]. No file is replaced until all have been written. */
EVCL_API evcl_status evcl_save_all(evcl_queue *q, const char *const *paths, const evcl_array *arrays,
                                   size_t count, const evcl_wait_list *wait_for);

/* NumPy's print options. Zero is the default; for a precision or a threshold of 0, pass -1. */
typedef struct evcl_format_params {
    size_t size;
    int precision;     /* most digits after the point; 8 */
    int edge_items;    /* elements at each end of a shortened axis; 3 */
    int line_width;    /* 75 */
    bool suppress;     /* never use scientific notation because of small values */
    bool repr;         /* as Python's repr(x), "array([1, 2], dtype=int8)", rather than as print(x) */
    int64_t threshold; /* larger arrays are shortened with "..."; 1000 */
} evcl_format_params;

/* Waits for x and sets *text to what NumPy prints for it, without a final newline. Only the elements shown
 * leave the device. Release the text with evcl_free_text(). After a failure it is NULL. */
EVCL_API evcl_status evcl_format(evcl_queue *q, char **text, evcl_array x, const evcl_format_params *params,
                                 const evcl_wait_list *wait_for);

#endif
