/* A run is 16 bytes of neighbouring terms of a sum. GPUs keep their tiles in local memory as rows of runs. Matrix units
 * take the elements' bits, and other forms take numbers. */

#if !ON_MATRIX_UNITS
typedef number_t staged_t;
#define STAGED(at) element(load_one)(at)
#elif ELEMENT_BYTES == 2
typedef ushort staged_t;
#define STAGED(at) (*(global const ushort *)(at))
#else
typedef uint staged_t;
#define STAGED(at) (*(global const uint *)(at))
#endif

#define RUN (int)(16 / sizeof(staged_t))

typedef union {
    uint4 bits;
    staged_t at[RUN];
} run_t;

/* A bit for each of the first `count` terms of a run. */
INLINE uint first_terms(long count)
{
    return count >= RUN ? (1 << RUN) - 1 : count > 0 ? (1 << count) - 1 : 0;
}

/* Terms without their bit in `present` are zero, and are not read. */
INLINE uint4 gather_run(global const stored_t *at, long stride, uint present)
{
    run_t run;
    UNROLL for (int k = 0; k < RUN; k++)
        run.at[k] = present >> k & 1 ? STAGED(at + k * stride) : 0;
#if ON_MATRIX_UNITS && ELEMENT_BYTES == 2
    /* Compilers would join these by way of memory. */
    return (uint4)(upsample(run.at[1], run.at[0]), upsample(run.at[3], run.at[2]), upsample(run.at[5], run.at[4]),
                   upsample(run.at[7], run.at[6]));
#else
    return run.bits;
#endif
}

INLINE bool is_aligned(global const void *at)
{
    return !((size_t)at & 15);
}

/* The spare run puts neighbouring rows into different banks. */
#define PITCH (TILE_RUNS + 1)
