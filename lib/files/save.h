/* Saving arrays to files of any format, all of them or none. No context is locked meanwhile. */
#ifndef EVI_SAVE_H
#define EVI_SAVE_H

#include "base/os_draft.h"
#include "layout/pieces.h"
#include "runtime/submit/call.h"

#include <evcl/files.h>

enum {
    EVI_FETCHED_BYTES = 8 << 20
};

typedef struct evi_saved {
    const char *path, *name;
    const evcl_array *array;
    const void *host;       /* if not NULL, the elements in C order; `array` is then only their layout */
    const char *string;     /* in place of both, for a member of a .npz file */
    const evcl_csr *matrix; /* in place of all those */
} evi_saved;

typedef struct evi_file_writer evi_file_writer;

typedef struct evi_saving {
    const char *function; /* the public one, for messages */
    evcl_queue *q;
    const evcl_wait_list *wait_for;
    evcl_save_files_params params;
    evi_error error;
} evi_saving;

/* One file, with the arrays that go into it. */
typedef struct evi_outfile {
    evi_saving *saving;
    const char *path;
    evcl_file_format format;
    const evi_file_writer *writer;
    const evi_saved **arrays;
    size_t count;
    evi_draft draft;
} evi_outfile;

struct evi_file_writer {
    bool holds_several;              /* which must then have distinct names */
    bool needs_name;                 /* even for one */
    bool (*check)(evi_outfile *out); /* before anything waits or is written; may be NULL */
    bool (*write)(evi_outfile *out);
};

extern const evi_file_writer evi_npy_writer, evi_npz_writer, evi_safetensors_writer, evi_raw_writer,
    evi_table_writer, evi_mtx_writer, evi_sparse_npz_writer;

/* All of a public function that saves. If saving->error has a failure already, it only reports that. */
evcl_status evi_save(evi_saving *saving, const evi_saved *arrays, size_t count);

/* sparse_save.c */

/* NULL unless it is from evcl_saved_csr(). */
const evcl_csr *evi_saved_matrix(const evcl_saved_array *saved);

bool evi_check_saved_matrix(evi_call *call, const evcl_csr *matrix);

/* It also checks the indices, so that no file is written that cannot be read. */
bool evi_wait_for_matrix(evi_saving *saving, const evcl_csr *matrix);

/* A view of the matrix without its spare places. */
bool evi_saved_entries(evi_saving *saving, const evcl_csr *matrix, evcl_csr *entries);

/* fetch.c */

/* Downloads an array piece by piece, in C order. */
typedef struct evi_fetcher {
    evi_saving *saving;
    const evi_saved *saved;
    evi_pieces pieces;
    int64_t next;
    void *memory;
    const char *data; /* what is left of the present piece, for the caller to use up */
    size_t bytes;
} evi_fetcher;

evi_fetcher evi_fetcher_begin(evi_saving *saving, const evi_saved *saved, size_t most_bytes);

/* Fetches the next piece if the present one is used up. False at the end, or after an error. */
bool evi_fetcher_fill(evi_fetcher *fetcher);

void evi_fetcher_end(evi_fetcher *fetcher);

/* The first also empties the text. */
bool evi_outfile_append_text(evi_outfile *out, evi_text *text);
bool evi_outfile_append_array(evi_outfile *out, const evi_saved *saved);

#endif
