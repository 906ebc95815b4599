/* The functions of device.h that depend on no dtype. */

EVCL_FUNCTION long evcl_offset(evcl_layout layout, long position)
{
    ulong rest = position;
    long offset = 0;
    /* Constant subscripts let a GPU read the layout where it lies, among the arguments. */
    UNROLL for (int axis = EVCL_MAX_DIMS - 1; axis > 0; axis--)
        if (axis < layout.ndim) {
            ulong outer = rest / (ulong)layout.shape[axis];
            offset += (long)(rest - outer * layout.shape[axis]) * layout.strides[axis];
            rest = outer;
        }
    return offset + (long)rest * layout.strides[0];
}

EVCL_FUNCTION long evcl_offset_1d(evcl_layout layout, long i)
{
    return i * layout.strides[0];
}

EVCL_FUNCTION long evcl_offset_2d(evcl_layout layout, long i, long j)
{
    return i * layout.strides[0] + j * layout.strides[1];
}

EVCL_FUNCTION long evcl_offset_3d(evcl_layout layout, long i, long j, long k)
{
    return i * layout.strides[0] + j * layout.strides[1] + k * layout.strides[2];
}

EVCL_FUNCTION uint evcl_group_size(void)
{
    return get_local_size(0) * get_local_size(1) * get_local_size(2);
}

EVCL_FUNCTION uint evcl_group_rank(void)
{
    return get_local_id(0) + get_local_size(0) * (get_local_id(1) + get_local_size(1) * get_local_id(2));
}
