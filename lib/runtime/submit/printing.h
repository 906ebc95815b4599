/* Text that a call prints as it runs. Each EVI_COMMAND_PRINT is one *piece* of a line: fixed text, and then
 * perhaps an array. Its controller downloads that, and calls back when the line is whole. */
#ifndef EVI_PRINTING_H
#define EVI_PRINTING_H

#include "io/python_format.h"
#include "runtime/submit/call.h"

#include <evcl/io.h>

typedef void evi_print_function(const char *text, void *user);

typedef struct evi_print_piece {
    evi_print_function *print; /* only in the last of a line */
    void *user;
    bool fails;       /* it ends the line too, which becomes the call's error */
    evcl_dtype dtype; /* of the array; 0 if there is none */
    evcl_shape shape;
    evcl_format_params format;
    evi_format_spec spec; /* for a single number */
} evi_print_piece;

/* `shown` has the elements that the format shows, densely. It is not looked at if the piece has no array. */
bool evi_call_add_print(evi_call *call, const evi_print_piece *piece, const char *text,
                        const evi_operand *shown);

/* Start it zeroed. */
typedef struct evi_line {
    evi_text text;
    void *elements;
    evi_print_function *print; /* once the line is whole */
    void *user;
} evi_line;

/* Where to download the command's elements to; NULL after an error. */
void *evi_line_make_room(evi_line *line, const evi_command *command, evi_error *error);

/* Adds the piece in a command's words, with those elements. */
void evi_line_add(evi_line *line, const uint64_t *words, evi_error *error);

/* Calls back with a whole line, and starts the next. It drops the lock. */
void evi_line_deliver(evi_line *line, evi_context *context);

void evi_line_release(evi_line *line);

#endif
