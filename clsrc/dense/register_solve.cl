/* Solves for up to TEAM right-hand sides, or for the identity. A member eliminates in one row, which it puts into the
 * tile when that becomes the pivot's. Then it substitutes in one right-hand side. */

/* The first member with the largest size. */
INLINE int winner(local part_t *sizes, int member, part_t size)
{
#if SHUFFLES
    part_t largest = size;
    UNROLL for (int distance = 1; distance < TEAM; distance *= 2) {
        part_t other;
        SHUFFLE(part_t, other, largest, distance);
        largest = GREATER(other, largest);
    }
    const uint votes = votes_of_warp(size == largest) >> (ITEM % 32 - member);
    return 31 - (int)clz(votes & -votes);
#else
    sizes[member] = size;
    SYNC;
    int first = 0;
    size = sizes[0];
    EACH(i, 1, ORDER) {
        first = sizes[i] > size ? i : first;
        size = GREATER(sizes[i], size);
    }
    return first;
#endif
}

KERNEL void evcl_kernel(PARAMETERS)
{
    local part_t sizes[GROUP];
    local int sources[GROUP];
    BEGIN_TEAM
    const int n = order, leader = ITEM - member;
    one_t own[ORDER];
    load_column(own, ELEMENT(a, matrix, 0, LESSER(member, n - 1)), a_down, n);
    put_column(tile, member, own, 0, member < n ? n : 0);
    sources[ITEM] = 0;
    SYNC;
    REPEAT(j, ORDER)
        own[j] = AT(LESSER(member, ORDER - 1), j);
    SYNC;
    bool is_left = member < n;
    int info = 0;
    REPEAT(k, ORDER) {
        const part_t size = is_left ? one(pivot_size)(own[k]) : -1;
        if (winner(sizes + leader, member, size) == member && is_left) {
            is_left = false;
            sources[leader + k] = member;
            REPEAT(j, ORDER)
                AT(k, j) = own[j];
        }
        SYNC;
        const bool is_zero = one(size)(AT(k, k)) == 0;
        info = !info && is_zero ? k + 1 : info;
        /* What is done would only overflow, which makes a division slow. */
        own[k] = one(quotient)(one(either)(is_left, own[k], ONE), one(either)(is_zero, ONE, AT(k, k)));
        EACH(j, k + 1, ORDER)
            own[j] = one(minus_product)(own[j], own[k], AT(k, j));
    }
    global const stored_t *const side = ELEMENT(b, matrix, 0, LESSER(member, side_count - 1));
    if (has_b)
        REPEAT(i, ORDER)
            own[i] = READ(side + sources[leader + i] * b_down);
    else
        REPEAT(i, ORDER)
            own[i] = identity(sources[leader + i], member);
    EACH(i, 1, ORDER)
        EACH(p, 0, i)
            own[i] = one(minus_product)(own[i], AT(i, p), own[p]);
    REPEAT(back, ORDER) {
        const int i = ORDER - 1 - back;
        EACH(p, 1, back + 1)
            own[i] = one(minus_product)(own[i], AT(i, ORDER - p), own[ORDER - p]);
        own[i] = one(either)(i < n, one(quotient)(own[i], AT(i, i)), one(zero)());
    }
    store_column(ELEMENT(x, matrix, 0, member), x_down, is_live && member < side_count ? n : 0, own);
    if (is_live && !member)
        GIVE_VERDICT(matrix, FAULT_SINGULAR, info, info, false);
    SYNC;
}
