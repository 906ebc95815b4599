/* A row kernel sweeps over each row once for each stage of a chain of reductions, and then once to write.
 *
 * row_t has the results so far. A work-item takes the same units in every sweep, and if DEPTH is not 0 it keeps a
 * held_t for each: what it has loaded or computed, and needs again. Lanes run along the row, or ACROSS several. */

#define ACROSS (LANE_AXIS < KEPT)

/* Each sweep has its own copy of a reduction's types and functions. */
#define OF_SWEEP(name) PASTE(name, SWEEP)
#define state_t OF_SWEEP(state_t_)
#define single_t OF_SWEEP(single_t_)
#define neutral OF_SWEEP(neutral_)
#define neutral_single OF_SWEEP(neutral_single_)
#define follow OF_SWEEP(follow_)
#define follow_single OF_SWEEP(follow_single_)
#define merge OF_SWEEP(merge_)
#define merge_single OF_SWEEP(merge_single_)
#define state_lane OF_SWEEP(state_lane_)
#define follow_lanes OF_SWEEP(follow_lanes_)
#define merge_lanes OF_SWEEP(merge_lanes_)
#define element OF_SWEEP(element_)
#define settle OF_SWEEP(settle_)

#ifdef SUB_GROUP
#define SHUFFLED LESSER(TEAM, SUB_GROUP) /* members that merge without memory */
#else
#define SHUFFLED 1
#endif

#define MEMBER ((int)get_local_id(0) % TEAM)
#define LANES_IN(left) (WHOLE_UNITS ? WIDTH : (int)LESSER(left, WIDTH))

#if GPU_SCHEDULE && DEPTH
#define EACH_TURN UNROLL for (int turn = 0; turn < DEPTH; turn++)
#elif GPU_SCHEDULE && !ACROSS
#define EACH_TURN                                                         \
    _Pragma("nounroll") for (int done = 0; done * TEAM < p->steps; done += 4) \
        UNROLL for (int k = 0, turn = done; k < 4; k++, turn++)
#else
#define EACH_TURN _Pragma("nounroll") for (int turn = 0; turn * TEAM < p->steps; turn++)
#endif

/* EACH_UNIT() runs its statements with `c`, `count` and `turn` set. A unit that is not `valid` repeats the last,
 * so that no branch stands between a GPU's loads. */
#if ACROSS
#define EACH_UNIT(statements)                                       \
    EACH_TURN {                                                 \
        const cursor_t c = locate(base, p, KEPT, RANK, turn);   \
        const int count = lanes;                                \
        const bool valid = true;                                \
        statements                                              \
    }
#elif GPU_SCHEDULE
#define EACH_UNIT(statements)                                                              \
    EACH_TURN {                                                                        \
        const int step = turn * TEAM + MEMBER, last = (int)p->steps - 1;               \
        const bool valid = turn + 1 < DEPTH || step <= last;                           \
        index_t left;                                                                  \
        const cursor_t c = locate_unit(base, p, KEPT, valid ? step : last, &left);     \
        const int count = LANES_IN(left);                                              \
        statements                                                                     \
    }
#else
#define EACH_UNIT(statements)                                                                      \
    _Pragma("nounroll") for (int run = 0, turn = 0; turn < p->steps; run++) {                  \
        const cursor_t first = locate(base, p, KEPT, LANE_AXIS, run);                          \
        _Pragma("nounroll") for (index_t at = 0; at < LENGTH(p, LANE_AXIS); at += WIDTH, turn++) { \
            const cursor_t c = advance_lanes(first, p, at);                                    \
            const int count = LANES_IN(LENGTH(p, LANE_AXIS) - at);                             \
            const bool valid = true;                                                           \
            statements                                                                         \
        }                                                                                      \
    }
#endif

#define HELD (&held[DEPTH ? turn : 0])

/* A CPU's memory would stand idle while the later sweeps work from its cache. */
INLINE void fetch_next_row(BUFFER_PARAMETERS, const params_t *p, cursor_t c)
{
#if defined(EVCL_CLANG_VECTORS) && !GPU_SCHEDULE && !ACROSS
#define FETCH(s) __builtin_prefetch((const void *)(size_t)(buffer##s + c.at[s] + STRIDE(p, s, KEPT - 1)), 0, 2);
    EACH_CONTIGUOUS_READ(FETCH)
#endif
}
