#include "runtime/submit/printing.h"

#include "io/array_text.h"

#include <stdlib.h>

/* The words hold the piece, and then its text. */
bool evi_call_add_print(evi_call *call, const evi_print_piece *piece, const char *text,
                        const evi_operand *shown)
{
    evi_command command = {.kind = EVI_COMMAND_PRINT,
                           .first_word = call->words.count,
                           .word_count = (sizeof *piece + strlen(text)) / sizeof(uint64_t) + 1};
    evi_range range;
    if (piece->dtype && evi_array_size(&shown->view) && evi_array_extent(&shown->view, &range)) {
        command.buffers[command.buffer_count++] = shown->buffer;
        command.offset = (size_t)range.begin;
        command.bytes = (size_t)(range.end - range.begin);
    }
    if (call->inferring || !evi_call_ok(call))
        return evi_call_ok(call);
    if (!evi_vector_reserve(&call->words, command.word_count))
        return evi_fail_host_memory(&call->error);
    char *words = memset(call->words.items + call->words.count, 0, command.word_count * sizeof(uint64_t));
    memcpy(words, piece, sizeof *piece);
    memcpy(words + sizeof *piece, text, strlen(text) + 1);
    call->words.count += command.word_count;
    return evi_call_add_command(call, &command);
}

void *evi_line_make_room(evi_line *line, const evi_command *command, evi_error *error)
{
    free(line->elements);
    if (!(line->elements = malloc(command->bytes + 1)))
        evi_error_set_host_memory(error);
    return line->elements;
}

void evi_line_add(evi_line *line, const uint64_t *words, evi_error *error)
{
    evi_print_piece piece;
    memcpy(&piece, words, sizeof piece);
    evi_text_add(&line->text, (const char *)words + sizeof piece);
    if (piece.dtype && !piece.shape.ndim && !piece.format.repr)
        evi_format_element(&line->text, piece.dtype, line->elements, &piece.spec);
    else if (piece.dtype)
        evi_array_text(&line->text, piece.dtype, &piece.shape, line->elements, &piece.format);
    if (line->text.failed)
        evi_error_set_host_memory(error);
    else if (piece.fails)
        evi_error_set(error, EVCL_ERROR_ARGUMENT, "%s", line->text.data);
    line->print = piece.print;
    line->user = piece.user;
}

void evi_line_deliver(evi_line *line, evi_context *context)
{
    evi_line whole = *line;
    *line = (evi_line){0};
    evi_context_unlock(context);
    whole.print(whole.text.data ? whole.text.data : "", whole.user);
    evi_line_release(&whole);
    evi_context_lock(context);
}

void evi_line_release(evi_line *line)
{
    evi_text_free(&line->text);
    free(line->elements);
}
