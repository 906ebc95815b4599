/* Counts the work-items for which each step of sub_group.cl gives what it should. No standard promises that sub-groups
 * are runs of neighbours, or how wide AMD's compiler makes them. The host expects GROUP. */

INLINE uint word_of(uint id)
{
    return (id + 1) * 2654435761u;
}

KERNEL void evcl_kernel(global uint *right)
{
    local uint shared[GROUP];
    const uint id = get_local_id(0), first = id - OWN_LANE, own = word_of(id), far = SUB_GROUP - 1 - OWN_LANE;
    uint sum = 0;
    lane_mask_t alike = 0;
    for (uint lane = 0; lane < SUB_GROUP; lane++) {
        sum += lane <= OWN_LANE ? word_of(first + lane) : 0;
        alike |= (lane_mask_t)(~(word_of(first + lane) ^ own) >> 20 & 1) << lane;
    }
    shared[id] = own;
    SYNC_SUB_GROUP();
    bool agrees = shared[first + far] == word_of(first + far);
    agrees &= word_of_lane(own, far) == word_of(first + far);
    agrees &= word_across(own, SUB_GROUP / 2) == word_of(id ^ SUB_GROUP / 2);
    agrees &= sum_through_lane(own) == sum;
    agrees &= lanes_alike(own, 20) == alike;
    if (agrees)
        atomic_inc(right);
}
