/* The structure of a kernel: all that its source depends on besides the target. It holds no sizes and no
 * scalar values, so one kernel serves many calls. */
#ifndef EVI_KERNEL_H
#define EVI_KERNEL_H

#include "ir/body.h"
#include "layout/loop.h"

/* The hand-written loop that the body goes into. Each exists under clsrc/cpu/ and clsrc/gpu/. */
typedef enum evi_skeleton {
    EVI_SKELETON_MAP,
    EVI_SKELETON_REDUCE_ROWS,   /* lanes run along a reduced axis */
    EVI_SKELETON_REDUCE_COLUMNS /* lanes run along a kept axis */
} evi_skeleton;

typedef enum evi_role {
    EVI_ROLE_READ,
    EVI_ROLE_WRITE,
    EVI_ROLE_POSITION /* no memory: the body uses the position itself */
} evi_role;

/* How a stream's lanes lie in memory. */
typedef enum evi_access {
    EVI_ACCESS_STRIDED,
    EVI_ACCESS_REPEATED,
    EVI_ACCESS_CONTIGUOUS,
    EVI_ACCESS_ALIGNED,
    EVI_ACCESS_STREAMING /* aligned stores that bypass the caches */
} evi_access;

/* These structs have no padding: their bytes are the cache key. */

/* An operand as the loop nest sees it. Stream s follows walk s of the loop. */
typedef struct evi_stream {
    uint16_t role, dtype, access;
    evi_ref value; /* what is written */
} evi_stream;

/* One field of a reduction's state. `follow` and `merge` combine the LEFT and RIGHT states, and `follow` may
 * assume that the left one's elements came first. Written streams see the final state as LEFT. */
typedef struct evi_field {
    evi_ref element, neutral, follow, merge;
} evi_field;

enum {
    EVI_MAX_FIELDS = 8,
    EVI_MAX_SCALAR_WORDS = 32
};

typedef struct evi_kernel_form {
    uint8_t skeleton, width, kept, rank, wide_index, stream_count, field_count, scalar_words;
    int16_t leading_stream; /* an output that a short first vector in each row brings into alignment, or -1 */
} evi_kernel_form;

typedef struct evi_kernel {
    evi_kernel_form form;
    evi_stream streams[EVI_MAX_STREAMS];
    evi_field fields[EVI_MAX_FIELDS];
    evi_body body;
} evi_kernel;

typedef struct evi_kernel_key {
    size_t length;
    unsigned char bytes[sizeof(evi_kernel)];
} evi_kernel_key;

void evi_kernel_make_key(const evi_kernel *kernel, evi_kernel_key *key);

static inline int evi_kernel_lane_axis(const evi_kernel *kernel)
{
    return (kernel->form.skeleton == EVI_SKELETON_REDUCE_ROWS ? kernel->form.rank : kernel->form.kept) - 1;
}

/* Makes a scheduled kernel right for any offsets in any buffers, with the same geometry. */
void evi_kernel_assume_nothing(evi_kernel *kernel);

/* The bytes of one lane of a reduction's state. */
int evi_kernel_state_bytes(const evi_kernel *kernel);

#endif
