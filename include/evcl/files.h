/* Files of several arrays, tables and raw bytes. docs/files.md describes the formats.
 *
 *     evcl_file *file;
 *     evcl_file_open(&file, "weights.safetensors", NULL);
 *     evcl_file_load(q, &w, file, "layer1.weight", NULL);
 *     evcl_file_close(file);
 *
 * Large arrays pass through the host in small pieces. Nothing here depends on the locale. A build without
 * libzip refuses .npz, and one without Jansson safetensors, with EVCL_ERROR_UNSUPPORTED. */
#ifndef EVCL_FILES_H
#define EVCL_FILES_H

#include <evcl/array.h>
#include <evcl/event.h>
#include <evcl/sparse.h>

typedef enum evcl_file_format {
    EVCL_FILE_DEFAULT = 0, /* when reading, by the first bytes and then the name; when writing, by the name */
    EVCL_FILE_NPY,         /* also what is written under a name that says nothing */
    EVCL_FILE_NPZ,
    EVCL_FILE_SAFETENSORS,
    EVCL_FILE_RAW, /* .bin and .raw: only the elements, in C order */
    EVCL_FILE_CSV, /* the three kinds of table are read alike, whatever separates their cells */
    EVCL_FILE_TSV,
    EVCL_FILE_TEXT, /* .txt: cells between spaces */
    EVCL_FILE_MTX   /* Matrix Market, of a sparse matrix or a dense one */
} evcl_file_format;

/* "npy", "npz", "safetensors", "raw", "csv", "tsv", "txt" or "mtx"; NULL for any other value. */
EVCL_API const char *evcl_file_format_name(evcl_file_format format);

/* An option that the file's format has no use for is refused. Messages call them by these names. */
typedef struct evcl_file_params {
    size_t size;
    evcl_file_format format;

    /* Raw bytes need one. A table takes any integer or real float; by default float64, or float32 on a device
     * without doubles. Matrix Market takes float32, float64 or a complex one in place of its own. */
    evcl_dtype dtype;

    /* Of raw bytes. One length may be -1. By default a vector of them all. */
    evcl_shape shape;
    int64_t offset; /* bytes before the first element */
    bool big_endian;

    /* Of a table. What is not given is found from the file, or the file is refused as ambiguous. */
    char separator;        /* ' ' is any run of spaces and tabs */
    char decimal;          /* '.' or ',' */
    int ndmin;             /* as in numpy.loadtxt: with 2, a single row or column keeps both axes */
    const char *thousands; /* what stands between groups of three digits; by default nothing may */
    const char *missing;   /* a text that means NaN, as an empty cell does */
    int64_t header;        /* the line of the columns' names, from 1; or -1 if there is none */
    int64_t skip_rows;     /* lines at the start that have no rows of the table */
    int64_t max_rows;      /* what follows so many rows is not read */
} evcl_file_params;

/* An open file, which belongs to no context. It serves one thread at a time, and refuses others meanwhile. */
typedef struct evcl_file evcl_file;

/* Reads what the file holds, which for a table takes a pass over all of it. It needs no device. On a failure
 * *file is NULL and evcl_message(NULL) has the cause. */
EVCL_API evcl_status evcl_file_open(evcl_file **file, const char *path, const evcl_file_params *params);

/* NULL and a closed file are ignored. Loads need not have ended. */
EVCL_API void evcl_file_close(evcl_file *file);

/* One array of a file. The texts last until that is closed. */
typedef struct evcl_file_entry {
    size_t size;
    const char *name;    /* NULL for the file as a whole: a .npy file, raw bytes, or the matrix of a table */
    const char *problem; /* NULL, or why it cannot be loaded */
    evcl_shape shape;
    evcl_dtype dtype;        /* EVCL_DTYPE_DEFAULT, and no shape, if evcl has none for it */
    evcl_file_format format; /* of the file */

    /* -1 for a dense array. A sparse matrix has the number of entries that its file lists. */
    int64_t sparse_entries;
} evcl_file_entry;

/* An archive has an entry for each member. A table has its matrix, and then each column that has a name.
 * A sparse matrix is the first entry of its file. 0 for a closed file. */
EVCL_API size_t evcl_file_count(const evcl_file *file);

/* Set entry->size first. */
EVCL_API evcl_status evcl_file_describe(const evcl_file *file, size_t index, evcl_file_entry *entry);

/* As evcl_load(), for the entry of that name. NULL is the file as a whole, or an archive's only member. A
 * column's name may differ in the case of ASCII letters, if no other matches so. */
EVCL_API evcl_event evcl_file_load(evcl_queue *q, evcl_array *out, evcl_file *file, const char *name,
                                   const evcl_wait_list *wait_for);

/* Loads these columns of a table as one matrix of shape (rows, count), in one pass over the file. A name that
 * no column has may be the number of one, from "1". */
EVCL_API evcl_event evcl_file_load_columns(evcl_queue *q, evcl_array *out, evcl_file *file,
                                           const char *const *names, size_t count,
                                           const evcl_wait_list *wait_for);

/* As evcl_csr_load(). */
EVCL_API evcl_event evcl_file_load_csr(evcl_queue *q, evcl_csr *out, evcl_file *file,
                                       const evcl_wait_list *wait_for);

typedef struct evcl_saved_array {
    const char *path;
    const char *name; /* in an archive, or in a table's header; in UTF-8. Otherwise it may be NULL */
    evcl_array array;
} evcl_saved_array;

/* Saves *matrix as evcl_csr_save() does. It must last until the call that gets this has returned. */
EVCL_API evcl_saved_array evcl_saved_csr(const char *path, const evcl_csr *matrix);

typedef struct evcl_save_files_params {
    size_t size;
    evcl_file_format format; /* of all the files */
    bool compress;           /* .npz files, as numpy.savez_compressed does */
    bool header;             /* name the columns of a table even if it has only one array */
    uint16_t reserved;       /* zero */
} evcl_save_files_params;

/* As evcl_save_all(), but in the format that each path names. Arrays with the same path become the members of
 * one archive, or the columns of one table, which replaces the old file whole. */
EVCL_API evcl_status evcl_save_files(evcl_queue *q, const evcl_saved_array *arrays, size_t count,
                                     const evcl_save_files_params *params, const evcl_wait_list *wait_for);

#endif
