/* Sub-groups: runs of SUB_GROUP neighbouring work-items, from 8 to 64, which trade values without memory or a barrier of
 * the whole group. SUB_GROUP is 1 where there are none, and then nothing else is defined. All of a sub-group must reach
 * each of these together:
 *
 *     word_of_lane(word, lane)        the word of that lane
 *     word_across(word, distance)     that of the lane whose number differs in this one bit
 *     word_below(word, distance)      that of the lane so much lower; any if there is none
 *     lanes_alike(word, bit)          a bit for each lane whose word has the same value in this bit
 *     SYNC_SUB_GROUP()                orders its accesses to local memory
 *
 * NVIDIA's compiler is known by itself. For AMD and Intel the host defines EVCL_SUB_GROUP, once sub_group_probe.cl has
 * passed. A kernel that needs many registers is CROWDED. */

#if defined(__NV_CL_C_VERSION) && GROUP >= 32
#define SUB_GROUP 32
#elif !defined(EVCL_SUB_GROUP) || GROUP < EVCL_SUB_GROUP
#define SUB_GROUP 1
#elif defined(CROWDED) && defined(EVCL_FEW_REGISTERS)
#define SUB_GROUP 8
#else
#define SUB_GROUP EVCL_SUB_GROUP
#endif

#if SUB_GROUP > 1

#define OWN_LANE ((uint)get_local_id(0) % SUB_GROUP)

#if SUB_GROUP > 32
typedef ulong lane_mask_t;
#else
typedef uint lane_mask_t;
#endif
#define ALL_LANES (~(lane_mask_t)0 >> (8 * sizeof(lane_mask_t) - SUB_GROUP))

/* Replaces a variable of any type with what one of the word_ functions fetches. */
#define SHUFFLE(type, variable, fetch, argument)                \
    {                                                           \
        enum { WORDS = (sizeof(type) + 3) / 4 };                \
        DEFINE_WORDS(words_t, WORDS);                           \
        union {                                                 \
            type whole;                                         \
            words_t words;                                      \
        } moved = {variable};                                   \
        words_t fetched = moved.words;                          \
        UNROLL for (int k = 0; k < WORDS; k++)                  \
            WORD_AT(fetched, k) = fetch(WORD_AT(fetched, k), argument); \
        moved.words = fetched;                                  \
        variable = moved.whole;                                 \
    }

#ifdef __NV_CL_C_VERSION

#define DEFINE_WORDS(name, count) typedef struct { uint at[count]; } name
#define WORD_AT(words, k) (words).at[k]

#define SYNC_SUB_GROUP() asm volatile("bar.warp.sync 0xffffffff;" ::: "memory")

INLINE uint word_across(uint word, uint distance)
{
    asm volatile("shfl.sync.bfly.b32 %0, %0, %1, 31, -1;" : "+r"(word) : "r"(distance));
    return word;
}

INLINE uint word_of_lane(uint word, uint lane)
{
    asm volatile("shfl.sync.idx.b32 %0, %0, %1, 31, -1;" : "+r"(word) : "r"(lane));
    return word;
}

INLINE uint word_below(uint word, uint distance)
{
    uint other;
    asm volatile("shfl.sync.up.b32 %0, %1, %2, 0, 0xffffffff;" : "=r"(other) : "r"(word), "r"(distance));
    return other;
}

INLINE lane_mask_t lanes_alike(uint word, int bit)
{
    uint alike;
    asm volatile("{ .reg .pred p; and.b32 %0, %1, %2; setp.ne.u32 p, %0, 0;"
                 "  vote.sync.ballot.b32 %0, p, 0xffffffff; @!p not.b32 %0, %0; }"
                 : "=r"(alike)
                 : "r"(word), "r"(1 << bit));
    return alike;
}

#else

/* A vector, since Intel's compiler leaves an array that overlays one of longs in memory. */
#define DEFINE_WORDS(name, count) typedef uint name __attribute__((ext_vector_type(count)))
#define WORD_AT(words, k) (words)[k]

#ifdef __AMDGCN__

#define word_of_lane(word, lane) (uint) __builtin_amdgcn_ds_bpermute((lane) % SUB_GROUP * 4, word)

#if SUB_GROUP == 64 && __has_builtin(__builtin_amdgcn_ballot_w64)
#define lanes_where __builtin_amdgcn_ballot_w64
#elif SUB_GROUP == 32 && __has_builtin(__builtin_amdgcn_ballot_w32)
#define lanes_where __builtin_amdgcn_ballot_w32
#else
#define lanes_where(condition) (lane_mask_t) __builtin_amdgcn_uicmp(condition, 0, 33 /* not equal */)
#endif

#define SYNC_SUB_GROUP()                                                                    \
    (__builtin_amdgcn_fence(__ATOMIC_RELEASE, "wavefront"), __builtin_amdgcn_wave_barrier(), \
     __builtin_amdgcn_fence(__ATOMIC_ACQUIRE, "wavefront"))

#else

#undef KERNEL
#define SUB_GROUP_KERNEL __attribute__((intel_reqd_sub_group_size(SUB_GROUP), reqd_work_group_size(GROUP, 1, 1))) kernel
#ifdef CROWDED
#define KERNEL ROOMY SUB_GROUP_KERNEL
#else
#define KERNEL SUB_GROUP_KERNEL
#endif

/* Of cl_khr_subgroup_ballot, which the compiler does not declare for OpenCL C 1.2. */
uint4 __attribute__((overloadable, convergent)) sub_group_ballot(int condition);

#define word_of_lane(word, lane) intel_sub_group_shuffle((uint)(word), (uint)(lane) % SUB_GROUP)
#define lanes_where(condition) (lane_mask_t) as_ulong(sub_group_ballot((int)(condition)).xy)
#define SYNC_SUB_GROUP() sub_group_barrier(CLK_LOCAL_MEM_FENCE)

#endif

#define word_across(word, distance) word_of_lane(word, OWN_LANE ^ (distance))
#define word_below(word, distance) word_of_lane(word, OWN_LANE - (distance))

INLINE lane_mask_t lanes_alike(uint word, int bit)
{
    const bool is_set = word >> bit & 1;
    const lane_mask_t set = lanes_where(is_set);
    return is_set ? set : set ^ ALL_LANES;
}

#endif

/* The sum of `own` over this lane and the lower ones. */
INLINE uint sum_through_lane(uint own)
{
    UNROLL for (uint step = 1; step < SUB_GROUP; step *= 2) {
        const uint other = word_below(own, step);
        own += OWN_LANE >= step ? other : 0;
    }
    return own;
}

#endif
