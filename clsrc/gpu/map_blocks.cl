/* A stencil, or a map over pairs, on a GPU: each work-item takes one vector in each row of a block. */

KERNEL void evcl_kernel(BUFFER_PARAMETERS, params_t params)
{
    const params_t *p = &params;
    count_t unit = GROUP_ID * GROUP + get_local_id(0);
    if (unit >= (count_t)p->units)
        return;
    cursor_t corner = origin(p);
    int count = WIDTH, rows = BLOCK_ROWS, planes = BLOCK_PLANES;
    UNROLL for (int axis = LANE_AXIS; axis >= 0; axis--) {
        const int side = axis == LANE_AXIS ? WIDTH : axis == ROW_AXIS ? BLOCK_ROWS : axis == PLANE_AXIS ? BLOCK_PLANES : 1;
        const count_t blocks = ((count_t)LENGTH(p, axis) + side - 1) / side, outer = axis ? unit / blocks : 0;
        const index_t start = (unit - outer * blocks) * side;
        const int taken = LESSER(LENGTH(p, axis) - start, side);
        corner = axis == LANE_AXIS ? advance_lanes(corner, p, start) : advance(corner, p, axis, start);
        count = axis == LANE_AXIS ? taken : count;
        rows = axis == ROW_AXIS ? taken : rows;
        planes = axis == LANE_AXIS - 2 ? taken : planes;
        unit = outer;
    }
    if ((WIDTH == 1 || count == WIDTH) && rows == BLOCK_ROWS && planes == BLOCK_PLANES) {
        apply_to_block(BUFFERS, p, corner);
        return;
    }
    _Pragma("nounroll") for (int plane = 0; plane < planes; plane++)
        _Pragma("nounroll") for (int row = 0; row < rows; row++)
            apply(BUFFERS, p, advance(advance(corner, p, ROW_AXIS, row), p, PLANE_AXIS, plane), WIDTH == 1 ? 1 : count);
}
