/* A small array is read whole, and is uploaded by the call. A large one goes piece by piece through a queue
 * of its own, which no pending work holds up, to a buffer that nothing else uses. */
#include "files/upload.h"

#include "launch/copy.h"
#include "layout/pieces.h"
#include "ops/transfer/transfer.h"
#include "runtime/order/event.h"
#include "runtime/submit/submit.h"

#include <evcl/view.h>

enum {
    MOST_WHOLE_BYTES = 16 << 20,
    PIECE_BYTES = 4 << 20,
    SHORTEST_RUN_BYTES = 4 << 10,
    TURNS = 2 /* one piece is read while the other is uploaded */
};

typedef struct uploading {
    evi_call *call;
    const evi_element_stream *stream;
    evi_queue *side;
    evi_block *memory[TURNS];
    evi_ticket uploads[TURNS];
} uploading;

static bool read_unlocked(evi_call *call, const evi_element_stream *stream, void *data, size_t bytes)
{
    evi_context_unlock(call->context);
    bool read = stream->read(stream->source, data, bytes, &call->error);
    evi_context_lock(call->context);
    return read;
}

/* Fortran's order is the C order of the transpose. */
static evi_operand in_stream_order(const evi_element_stream *stream, evi_operand operand)
{
    if (stream->fortran_order)
        operand.view = evcl_permute_dims(operand.view, EVCL_DEFAULT_AXES);
    return operand;
}

/* The pool only gives memory that gated work still uses when it is at its cap. */
static evi_ticket submit_aside(evi_call *call, evi_call *aside)
{
    evi_ticket ticket = evi_call_send(aside);
    if (evi_dag_is_gated(&call->context->graph, ticket))
        evi_error_set(&aside->error, EVCL_ERROR_OUT_OF_MEMORY,
                      "out of memory: the rest of the pool is waiting behind a gate");
    if (evi_call_ok(call) && !evi_call_ok(aside))
        call->error = aside->error;
    return evi_call_ok(aside) ? ticket : (evi_ticket){0};
}

static bool wait_for(evi_call *call, evi_ticket ticket)
{
    evi_dag_wait(call->context, ticket);
    const evi_failure *failure = ticket.serial ? evi_dag_failure(&call->context->graph, ticket.serial) : NULL;
    if (failure)
        evi_failure_explain(failure, "its upload", &call->error);
    return evi_call_ok(call);
}

static bool take_idle_buffer(uploading *u, evi_operand *fresh)
{
    evi_call *call = u->call, aside;
    evi_call_init(&aside, call->error.operation, u->side);
    evi_call_temporary(&aside, u->stream->dtype, &u->stream->shape, fresh);
    if (wait_for(call, submit_aside(call, &aside)) &&
        (fresh->buffer = evi_call_add_block(call, aside.buffers.items[fresh->buffer].block)) >= 0) {
        call->buffers.items[fresh->buffer].scratch = true;
        evi_call_add_access(call, fresh->buffer, (evi_range){0, (int64_t)evcl_nbytes(fresh->view)},
                            EVI_OVERWRITES);
    }
    evi_call_release(&aside);
    return evi_call_ok(call);
}

static evi_ticket upload_piece(uploading *u, evi_block *memory, evi_block *target, const evcl_array *view)
{
    evi_call aside;
    evi_range extent;
    evi_array_extent(view, &extent);
    evi_call_init(&aside, u->call->error.operation, u->side);
    const evi_operand to = {*view, evi_call_add_block(&aside, target)};
    if (to.buffer >= 0 && evi_call_add_block(&aside, memory) >= 0 &&
        evi_call_add_access(&aside, to.buffer, extent,
                            evi_array_fills(view, extent) ? EVI_OVERWRITES : EVI_UPDATES))
        evi_upload(&aside, &to, u->stream->dtype, memory->host);
    evi_ticket ticket = submit_aside(u->call, &aside);
    evi_call_release(&aside);
    return ticket;
}

/* Pieces in Fortran's order would each write a little of every row of a tall array. So its pieces are whole
 * rows, for which a run is read from each column. */
static bool goes_by_rows(const evi_element_stream *stream)
{
    return stream->fortran_order && stream->move_to && stream->shape.ndim > 1 &&
           evi_shape_count(&stream->shape) / stream->shape.dims[0] <= PIECE_BYTES / SHORTEST_RUN_BYTES;
}

static bool read_rows(const uploading *u, int64_t first_row, int64_t rows, char *data)
{
    const evi_element_stream *stream = u->stream;
    const int64_t size = (int64_t)evi_dtype_size(stream->dtype), count = evi_shape_count(&stream->shape);
    for (int64_t first = first_row; first < count; first += stream->shape.dims[0], data += rows * size) {
        stream->move_to(stream->source, first * size);
        if (!read_unlocked(u->call, stream, data, (size_t)(rows * size)))
            return false;
    }
    return true;
}

static bool fill(uploading *u, const evi_operand *target)
{
    evi_call *call = u->call;
    const bool by_rows = goes_by_rows(u->stream);
    const evcl_array whole = by_rows ? target->view : in_stream_order(u->stream, *target).view;
    size_t size = evi_dtype_size(u->stream->dtype);
    const evi_pieces pieces = evi_pieces_of(&whole, PIECE_BYTES / size * evi_dtype_size(whole.dtype));
    for (int turn = 0; turn < TURNS; turn++) {
        if (!evi_call_allocate_memory(call, PIECE_BYTES))
            return false;
        u->memory[turn] = call->buffers.items[call->buffers.count - 1].block;
    }
    for (int64_t i = 0; i < pieces.count && wait_for(call, u->uploads[i % TURNS]); i++) {
        evcl_array piece = evi_piece_view(&pieces, i, &whole);
        evi_block *memory = u->memory[i % TURNS];
        bool read = by_rows
                        ? read_rows(u, i * pieces.length, piece.shape[0], memory->host)
                        : read_unlocked(call, u->stream, memory->host, (size_t)evi_array_size(&piece) * size);
        if (by_rows)
            piece = evcl_permute_dims(piece, EVCL_DEFAULT_AXES);
        if (read)
            u->uploads[i % TURNS] =
                upload_piece(u, memory, call->buffers.items[target->buffer].block, &piece);
    }
    for (int turn = 0; turn < TURNS; turn++) {
        wait_for(call, u->uploads[turn]);
        /* The call's own work may be held for long, and has no use for this memory. */
        evi_pool_disown(&call->context->pool, call->buffers.items[--call->buffers.count].block);
    }
    return evi_call_ok(call);
}

/* An existing output is only written in place if nothing is pending and nothing can yet refuse the call. */
static bool upload_in_pieces(uploading *u, evcl_array *out)
{
    evi_call *call = u->call;
    const evi_element_stream *stream = u->stream;
    evi_operand output, fresh;
    bool is_new = evi_array_is_zeroed(out);
    if ((!is_new && !evi_call_output_to(call, "out", out, stream->dtype, &stream->shape, &output)) ||
        !evi_submit_check_edges(call))
        return false;
    if (!is_new && stream->is_checked && !call->edges.count && !call->queue->wrapped)
        return fill(u, &output);
    return take_idle_buffer(u, &fresh) && fill(u, &fresh) &&
           (is_new ? evi_call_hand_out(call, out, &fresh) : evi_copy(call, &output, &fresh));
}

static bool upload_aside(evi_call *call, evcl_array *out, const evi_element_stream *stream)
{
    uploading u = {.call = call, .stream = stream};
    u.side = evi_queue_create(call->context, NULL,
                              EVCL_PARAMS(queue, .dependencies = EVCL_DEPENDENCIES_EXPLICIT, .lanes = 1),
                              &call->error);
    if (!u.side)
        return false;
    evcl_queue *side = evi_token_of(u.side->id);
    u.side->users++;
    upload_in_pieces(&u, out);
    u.side->users--;
    evi_context_unlock(call->context);
    evcl_queue_destroy(side);
    evi_context_lock(call->context);
    return evi_call_ok(call);
}

bool evi_upload_stream(evi_call *call, evcl_array *out, const evi_element_stream *stream)
{
    if (!evi_call_check_dtype(call, stream->dtype) ||
        !evi_shape_check(&stream->shape, stream->dtype, &call->error))
        return false;
    size_t bytes = (size_t)evi_shape_count(&stream->shape) * evi_dtype_size(stream->dtype);
    /* Each replay of a recording uploads the elements again, so it keeps them all. */
    if (out && bytes > MOST_WHOLE_BYTES && !call->step)
        return upload_aside(call, out, stream);
    evi_operand output;
    void *data = evi_call_output_to(call, "out", out, stream->dtype, &stream->shape, &output)
                     ? evi_call_allocate_memory(call, bytes)
                     : NULL;
    if (!data || !read_unlocked(call, stream, data, bytes))
        return false;
    output = in_stream_order(stream, output);
    return evi_upload(call, &output, stream->dtype, data);
}
