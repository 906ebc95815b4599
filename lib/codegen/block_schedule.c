#include "codegen/block_schedule.h"

#include "codegen/sizes.h"

#include <stdlib.h>
#include <string.h>

enum {
    LANES,
    ROWS,
    PLANES,
    FARTHEST = 8,      /* neighbour that a stencil is taken to have */
    SHORTEST_ROW = 32, /* which a warp takes together */
    MOST_NODES = 2048, /* of a whole block, for the time that it takes to compile */
    MOST_LOADS = 96,   /* of a whole block, for its registers */
    /* Measured on an H200. */
    USUAL_ROWS = 8,
    FEWER_ROWS = 4,
    USUAL_PLANES = 2
};

static int64_t stride_of(const evi_loop *loop, int stream, int direction)
{
    return direction < loop->rank ? loop->walks[stream].strides[loop->rank - 1 - direction] : 0;
}

static int64_t length_of(const evi_loop *loop, int direction)
{
    return direction < loop->rank ? loop->shape[loop->rank - 1 - direction] : 1;
}

/* Whether the stream is always a few steps from an earlier one. */
static bool find_twin(const evi_loop *loop, evi_kernel *kernel, int stream, int earlier)
{
    const evi_stream *other = &kernel->streams[earlier];
    evi_stream *own = &kernel->streams[stream];
    if (other->dtype != own->dtype || other->inner || own->inner || stride_of(loop, stream, LANES) != 1 ||
        memcmp(loop->walks[stream].strides, loop->walks[earlier].strides,
               (size_t)loop->rank * sizeof(int64_t)) != 0)
        return false;
    int64_t rest = loop->walks[stream].offset - loop->walks[earlier].offset;
    int8_t apart[3];
    for (int direction = PLANES; direction >= LANES; direction--) {
        const int64_t stride = stride_of(loop, stream, direction);
        const int64_t steps = stride ? (rest + (rest < 0 ? -1 : 1) * (llabs(stride) / 2)) / stride : 0;
        if (llabs(steps) > FARTHEST)
            return false;
        apart[direction] = (int8_t)steps;
        rest -= steps * stride;
    }
    memcpy(own->apart, apart, sizeof apart);
    own->twin = (uint8_t)(earlier + 1);
    return true;
}

/* Returns a bit for each direction in which some stream has neighbours. */
static unsigned find_twins(const evi_loop *loop, evi_kernel *kernel)
{
    int buffers[EVI_MAX_STREAMS];
    unsigned directions = 0;
    for (int s = 0; s < kernel->form.stream_count; s++) {
        evi_stream *stream = &kernel->streams[s];
        buffers[s] = stream->twin;
        stream->twin = 0;
        for (int earlier = 0; buffers[s] && earlier < s && !stream->twin; earlier++)
            if (buffers[earlier] == buffers[s] && !kernel->streams[earlier].twin)
                find_twin(loop, kernel, s, earlier);
        for (int direction = LANES; stream->twin && direction <= PLANES; direction++)
            directions |= (unsigned)(stream->apart[direction] != 0) << direction;
    }
    return directions;
}

static bool is_loaded_before(const evi_kernel *kernel, int stream, int row, int plane)
{
    const evi_stream *own = &kernel->streams[stream];
    for (int s = 0; own->twin && s < stream; s++) {
        const evi_stream *other = &kernel->streams[s];
        const int other_row = row + own->apart[ROWS] - other->apart[ROWS];
        const int other_plane = plane + own->apart[PLANES] - other->apart[PLANES];
        if ((other->twin ? other->twin : s + 1) == own->twin && other->apart[LANES] == own->apart[LANES] &&
            other_row >= 0 && other_row < kernel->form.block[0] && other_plane >= 0 &&
            other_plane < kernel->form.block[1])
            return true;
    }
    return false;
}

static bool fits(const evi_kernel *kernel)
{
    const int rows = kernel->form.block[0], planes = kernel->form.block[1];
    int loads = 0;
    for (int s = 0; s < kernel->form.stream_count; s++)
        for (int i = 0; kernel->streams[s].role == EVI_ROLE_READ && i < rows * planes; i++)
            loads += is_loaded_before(kernel, s, i % rows, i / rows)
                         ? 0
                         : 1 + (evi_dtype_size(kernel->streams[s].dtype) > 4);
    return loads <= MOST_LOADS && rows * planes * kernel->body.count <= MOST_NODES;
}

static bool choose_block(const evi_loop *loop, evi_kernel *kernel)
{
    uint8_t *block = kernel->form.block;
    const unsigned directions = find_twins(loop, kernel);
    const bool deep = directions >> PLANES & 1;
    if (!kernel->form.nests && !(directions >> ROWS))
        return false;
    block[0] = (uint8_t)EVI_MIN(evi_power_of_two_below(length_of(loop, ROWS)),
                                deep || kernel->form.nests ? FEWER_ROWS : USUAL_ROWS);
    block[1] = (uint8_t)EVI_MIN(evi_power_of_two_below(length_of(loop, PLANES)), deep ? USUAL_PLANES : 1);
    while (block[0] * block[1] > 1 && !fits(kernel))
        block[block[1] >= block[0]] /= 2;
    return block[0] * block[1] > 1;
}

static uint8_t still_bits(const evi_loop *loop, const evi_kernel *kernel, int s)
{
    return kernel->streams[s].role == EVI_ROLE_READ
               ? (uint8_t)((stride_of(loop, s, ROWS) ? 0 : 1) + (stride_of(loop, s, PLANES) ? 0 : 2))
               : 0;
}

bool evi_block_schedule(const evi_target *target, const evi_loop *loop, evi_kernel *kernel,
                        evi_geometry *geometry)
{
    evi_kernel_form *form = &kernel->form;
    bool suits = target->gpu_schedule && !form->callee_count && loop->rank > 1 &&
                 evi_schedule_is_large(loop) && length_of(loop, LANES) >= SHORTEST_ROW;
    for (int s = 0; suits && s < form->stream_count; s++)
        suits = kernel->streams[s].role == EVI_ROLE_POSITION || llabs(stride_of(loop, s, LANES)) <= 1;
    if (!suits || !choose_block(loop, kernel)) {
        form->block[0] = form->block[1] = 0;
        for (evi_stream *stream = kernel->streams; stream < kernel->streams + form->stream_count; stream++)
            stream->twin = stream->apart[LANES] = stream->apart[ROWS] = stream->apart[PLANES] = 0;
        return false;
    }
    form->skeleton = EVI_SKELETON_MAP_BLOCKS;
    form->leading_stream = -1;
    /* A stencil's vectors are out of alignment, so they load lane by lane, and whole ones would spread a warp
     * too far. */
    const int width = evi_schedule_full_width(target, kernel);
    form->width = (uint8_t)(form->nests ? width : EVI_MAX(width / 2, 1));
    for (int s = 0; s < form->stream_count; s++)
        kernel->streams[s].still = still_bits(loop, kernel, s);
    *geometry = (evi_geometry){1, 1, 1, 1, 1, 1, 1, 1};
    for (int direction = LANES; direction < loop->rank; direction++)
        geometry->units *=
            evi_divide_up(length_of(loop, direction), direction == LANES    ? form->width
                                                      : direction <= PLANES ? form->block[direction - ROWS]
                                                                            : 1);
    geometry->groups = evi_divide_up(geometry->units, target->gpu_group);
    return true;
}

void evi_block_mark_still(const evi_loop *loop, evi_kernel *kernel)
{
    for (int s = 0; s < kernel->form.stream_count; s++) {
        bool still = kernel->form.skeleton == EVI_SKELETON_REDUCE_COLUMNS &&
                     kernel->streams[s].role == EVI_ROLE_READ && evi_schedule_is_large(loop);
        for (int axis = loop->kept; still && axis < loop->rank; axis++)
            still = !loop->walks[s].strides[axis];
        kernel->streams[s].still = still;
    }
}
