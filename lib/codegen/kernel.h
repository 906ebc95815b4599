/* The structure of a kernel: all that its source depends on besides the target. It holds no sizes and no
 * scalar values, so one kernel serves many calls. */
#ifndef EVI_KERNEL_H
#define EVI_KERNEL_H

#include "codegen/function.h"
#include "ir/body.h"
#include "layout/loop.h"

/* The hand-written loop that the body goes into. They are under clsrc/cpu/ and clsrc/gpu/. */
typedef enum evi_skeleton {
    EVI_SKELETON_MAP,
    EVI_SKELETON_MAP_BLOCKS, /* a few rows for each work-item, only on a GPU */
    EVI_SKELETON_MAP_TILES,
    EVI_SKELETON_MAP_FLAT,       /* tiles whose rows make one run */
    EVI_SKELETON_REDUCE_TILES,   /* only on a CPU */
    EVI_SKELETON_REDUCE_ROWS,    /* lanes run along a reduced axis */
    EVI_SKELETON_REDUCE_STRANDS, /* the same for a few neighbours at once, only on a CPU */
    EVI_SKELETON_REDUCE_COLUMNS, /* lanes run along a kept axis */
    EVI_SKELETON_SWEEP_ROWS,     /* a chain of reductions; see clsrc/rows/ */
    EVI_SKELETON_SWEEP_COLUMNS,
    EVI_SKELETON_SCAN_ROWS,
    EVI_SKELETON_SCAN_COLUMNS, /* on a GPU, only short ones */
    EVI_SKELETON_SCAN_TOTALS,  /* phase 0 of rows that commute, only on a GPU */
    EVI_SKELETON_SCAN_ONCE     /* one long row in a single pass, only on some GPUs */
} evi_skeleton;

typedef enum evi_role {
    EVI_ROLE_POSITION, /* no memory: the body uses the position itself */
    EVI_ROLE_READ,
    EVI_ROLE_READ_ANYWHERE, /* by a callee, through a pointer */
    EVI_ROLE_WRITE,
    EVI_ROLE_WRITE_EACH, /* by a reduction or a scan, for each element that it reads */
    EVI_ROLE_WRITE_ANYWHERE,
    EVI_ROLE_SCRATCH /* the skeleton's own memory: the last stream of a scan */
} evi_role;

static inline bool evi_role_writes(evi_role role)
{
    return role != EVI_ROLE_POSITION && role != EVI_ROLE_READ && role != EVI_ROLE_READ_ANYWHERE;
}

/* How a stream's lanes lie in memory. */
typedef enum evi_access {
    EVI_ACCESS_STRIDED,
    EVI_ACCESS_STEP_BACK, /* strides of -1 and of 2 to 4, which a CPU loads as whole vectors */
    EVI_ACCESS_STEP_2,
    EVI_ACCESS_STEP_3,
    EVI_ACCESS_STEP_4,
    EVI_ACCESS_REPEATED,
    EVI_ACCESS_CONTIGUOUS,
    EVI_ACCESS_ALIGNED,
    EVI_ACCESS_STREAMING, /* aligned stores that bypass the caches */
    EVI_ACCESS_TILED,     /* contiguous in a copy; clsrc/item/tiles.cl explains these five */
    EVI_ACCESS_TILED_ACROSS,
    EVI_ACCESS_TILED_ROW,
    EVI_ACCESS_TILED_COLUMN,
    EVI_ACCESS_TILED_STACK
} evi_access;

/* EVI_ACCESS_STRIDED, which is 0, if the stride has no access of its own. */
static inline evi_access evi_stepped_access(int64_t stride)
{
    return stride == -1                 ? EVI_ACCESS_STEP_BACK
           : stride >= 2 && stride <= 4 ? (evi_access)(EVI_ACCESS_STEP_BACK + stride - 1)
                                        : EVI_ACCESS_STRIDED;
}

static inline bool evi_access_is_stepped(evi_access access)
{
    return access >= EVI_ACCESS_STEP_BACK && access <= EVI_ACCESS_STEP_4;
}

static inline bool evi_access_is_tiled(evi_access access)
{
    return access >= EVI_ACCESS_TILED;
}

/* These structs have no padding: their bytes are the cache key. */

/* An operand as the loop nest sees it. Stream s follows walk s of the loop. */
typedef struct evi_stream {
    uint16_t role, dtype, access;
    evi_ref value; /* what is written, or the call that writes anywhere */
    uint8_t inner; /* 1 plus the scalar word of its stride along the inner axis, if it has one */
    /* What lets the rows of a block share their loads; see clsrc/item/blocks.cl. */
    uint8_t still;   /* a bit for rows, and one for planes */
    uint8_t twin;    /* 1 plus an earlier stream of the same buffer, or 0 */
    int8_t apart[3]; /* from that, in lanes, rows and planes */
} evi_stream;

/* One field of a reduction's state. `follow` and `merge` combine the LEFT and RIGHT states, and `follow` may
 * assume that the left one's elements came first. Written streams see the final state as LEFT.
 *
 * A scan only uses `follow`; if `merge` is the same node, that tells it that the order does not matter. What
 * it writes for each element sees the state before that element as LEFT, and the state that includes it as
 * RIGHT. */
typedef struct evi_field {
    evi_ref element, neutral, follow, merge;
    uint16_t sweep; /* of a row kernel */
} evi_field;

typedef struct evi_callee {
    const evi_function *function; /* which lives as long as the context */
    uint64_t dtype;               /* of the template's instance */
} evi_callee;

enum {
    EVI_MAX_FIELDS = 8,
    EVI_MAX_CALLEES = 8,
    EVI_MAX_SCALAR_WORDS = 64
};

typedef struct evi_kernel_form {
    uint8_t skeleton, width, kept, rank, wide_index, stream_count, field_count, scalar_words;
    uint8_t callee_count;
    uint8_t row_axis, column_axis; /* of tiles */
    uint8_t strand_axis;           /* see clsrc/cpu/reduce_strands.cl */
    uint8_t solo;     /* a reduction or scan so short that each vector of outputs is done on its own */
    uint8_t overlaps; /* a CPU may do some columns twice */
    uint8_t team_bits, whole_units; /* of a row kernel, as is the next; see clsrc/rows/units.cl */
    uint8_t block[2];               /* its rows and planes */
    uint16_t depth;                 /* also of a scan of short rows */
    uint16_t nests;                 /* its body has an EVI_OP_INNER */
    int16_t leading_stream; /* a stream that a short first vector in each row brings into alignment, or -1 */
} evi_kernel_form;

typedef struct evi_kernel {
    evi_kernel_form form;
    evi_stream streams[EVI_MAX_STREAMS];
    evi_field fields[EVI_MAX_FIELDS];
    evi_callee callees[EVI_MAX_CALLEES];
    evi_body body;
} evi_kernel;

typedef struct evi_kernel_key {
    size_t length;
    unsigned char bytes[sizeof(evi_kernel)];
} evi_kernel_key;

void evi_kernel_make_key(const evi_kernel *kernel, evi_kernel_key *key);
void evi_kernel_from_key(evi_kernel *kernel, const unsigned char *key, size_t length);

static inline bool evi_kernel_scans(const evi_kernel *kernel)
{
    return kernel->form.skeleton >= EVI_SKELETON_SCAN_ROWS;
}

static inline bool evi_kernel_sweeps(const evi_kernel *kernel)
{
    return kernel->form.skeleton == EVI_SKELETON_SWEEP_ROWS ||
           kernel->form.skeleton == EVI_SKELETON_SWEEP_COLUMNS;
}

static inline bool evi_kernel_has_tiles(const evi_kernel *kernel)
{
    return kernel->form.skeleton >= EVI_SKELETON_MAP_TILES &&
           kernel->form.skeleton <= EVI_SKELETON_REDUCE_TILES;
}

static inline int evi_kernel_lane_axis(const evi_kernel *kernel)
{
    bool columns = kernel->form.skeleton == EVI_SKELETON_REDUCE_COLUMNS ||
                   kernel->form.skeleton == EVI_SKELETON_SWEEP_COLUMNS ||
                   kernel->form.skeleton == EVI_SKELETON_SCAN_COLUMNS;
    return (columns ? kernel->form.kept : kernel->form.rank) - 1;
}

/* Lanes would only make such a kernel longer to compile, and leave fewer work-items to share it. */
static inline bool evi_kernel_is_heavy(const evi_kernel *kernel)
{
    bool heavy = false;
    for (int i = 0; i < kernel->form.callee_count; i++)
        heavy |= kernel->callees[i].function->heavy;
    return heavy;
}

/* Whether the order of its elements does not matter. */
static inline bool evi_kernel_commutes(const evi_kernel *kernel)
{
    bool commutes = true;
    for (int f = 0; f < kernel->form.field_count; f++)
        commutes &= kernel->fields[f].merge == kernel->fields[f].follow;
    return commutes;
}

/* A bit for each dtype that its body gathers. */
uint32_t evi_kernel_gathered_dtypes(const evi_kernel *kernel);

/* Makes a scheduled kernel right for any offsets in any buffers, with the same geometry. */
void evi_kernel_assume_nothing(evi_kernel *kernel);

/* The bytes of one lane of a reduction's state. */
int evi_kernel_state_bytes(const evi_kernel *kernel);

/* The same with the padding of a struct. */
int evi_kernel_padded_state_bytes(const evi_kernel *kernel);

#endif
