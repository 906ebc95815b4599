/* From the device to a file, with little host memory. */
#include "files/save.h"

#include "io/infile.h"
#include "ops/transfer/transfer.h"

#include <stdlib.h>

evi_fetcher evi_fetcher_begin(evi_saving *saving, const evi_saved *saved, size_t most_bytes)
{
    evi_fetcher fetcher = {.saving = saving, .saved = saved, .data = saved->host};
    if (saved->host)
        fetcher.bytes = (size_t)evi_array_size(saved->array) * evi_dtype_size(saved->array->dtype);
    else if (!saved->string)
        fetcher.pieces = evi_pieces_of(saved->array, most_bytes);
    return fetcher;
}

bool evi_fetcher_fill(evi_fetcher *fetcher)
{
    evi_saving *saving = fetcher->saving;
    if (fetcher->bytes || fetcher->next == fetcher->pieces.count)
        return fetcher->bytes;
    evi_call call;
    evi_operand input;
    const evcl_array piece = evi_piece_view(&fetcher->pieces, fetcher->next++, fetcher->saved->array);
    evi_fetcher_end(fetcher);
    if (evi_call_begin(&call, saving->function, saving->q, NULL, saving->wait_for))
        evi_call_input(&call, "x", &piece, &input);
    fetcher->data = fetcher->memory = evi_call_end_with_fetch(&call, &input);
    fetcher->bytes = fetcher->memory ? evcl_nbytes(piece) : 0;
    if (!fetcher->memory)
        saving->error = call.error;
    return fetcher->memory;
}

void evi_fetcher_end(evi_fetcher *fetcher)
{
    free(fetcher->memory);
    fetcher->memory = NULL;
}

static bool append(evi_outfile *out, const void *data, size_t bytes)
{
    return evi_draft_append(&out->draft, data, bytes) || evi_fail_io("write", out->path, &out->saving->error);
}

bool evi_outfile_append_text(evi_outfile *out, evi_text *text)
{
    size_t length = text->length;
    text->length = 0;
    return text->failed ? evi_fail_host_memory(&out->saving->error) : append(out, text->data, length);
}

bool evi_outfile_append_array(evi_outfile *out, const evi_saved *saved)
{
    evi_fetcher fetcher = evi_fetcher_begin(out->saving, saved, EVI_FETCHED_BYTES);
    while (evi_fetcher_fill(&fetcher) && append(out, fetcher.data, fetcher.bytes))
        fetcher.bytes = 0;
    evi_fetcher_end(&fetcher);
    return out->saving->error.status == EVCL_OK;
}
