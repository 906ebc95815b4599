/* Drawing from a stream, as a step of a call. */
#ifndef EVI_DRAW_H
#define EVI_DRAW_H

#include "runtime/submit/call.h"

enum {
    EVI_STREAM_KEY,
    EVI_STREAM_POSITION,
    EVI_STREAM_SUBSTREAM,
    EVI_STREAM_LENGTH
};

typedef enum evi_distribution {
    EVI_UNIFORM,
    EVI_NORMAL,
    EVI_INTEGERS,
    EVI_NUMBERED /* uint64, with each one's position in the bits below the span, a power of two */
} evi_distribution;

typedef struct evi_draw {
    evi_distribution distribution;
    evcl_dtype dtype;
    uint64_t low, span; /* of integers; a span of 0 is 2^64 */
} evi_draw;

/* Checks a stream that the call draws from. */
bool evi_take_stream(evi_call *call, const evcl_array *array, evi_operand *stream);

/* Makes the call follow the earlier uses of this stream, in every dependency mode. */
void evi_order_stream(evi_call *call, const evi_operand *stream);

/* Refuses an output that would overwrite the stream. */
bool evi_check_stream_apart(evi_call *call, const evi_operand *stream, const evi_operand *out);

/* Fills `out`, of any dtype and layout, and advances the stream. */
bool evi_draw_into(evi_call *call, const evi_operand *out, const evi_operand *stream, const evi_draw *draw);

/* Moves its position past the blocks of a draw. */
bool evi_advance_stream(evi_call *call, const evi_operand *stream, int64_t blocks);

/* A temporary of 64-bit values. */
bool evi_draw_bits(evi_call *call, const evcl_shape *shape, const evi_operand *stream, evi_operand *bits);

#endif
