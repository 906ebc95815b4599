/* A scatter on a CPU: each work-item goes through all keys in order, and serves those in its own window. If CHECKS, the
 * keys are the indices as they were given. */

#define BATCH 2048
#define LINE 8   /* writers whose keys share a cache line */
#define AHEAD 64 /* writers: stores retire in order, so few of their lines would be on the way at once */
#define LOAD(at) element(load_repeated)(at, 0, 1)

#if ADDS
#define WRITE(to, from) element(store_strided)(to, 0, 1, element(add)(LOAD(to), LOAD(from)))
#else
#define WRITE(to, from) (*(to) = *(from))
#endif

#define SERVE(writer, key)                                                                         \
    if (ROWS && row_stride == 1 && value_row_stride == 1)                                          \
        for (long k = 0; k < row; k++)                                                             \
            WRITE(array + (lowest + (key) + k), values + (writer) * value_stride + k);             \
    else                                                                                           \
        for (long k = 0; k < (ROWS ? row : 1); k++)                                                \
            WRITE(array + (lowest + (key) + k * row_stride), values + (writer) * value_stride + k * value_row_stride)

/* Negative if the index is out of range. */
#if CHECKS
#define KEY(writer) checked(keys[writer], span, faults, reports)

INLINE long checked(long index, long length, global int *faults, long reports)
{
    if (__builtin_expect((ulong)index >= (ulong)length, 0))
        check_index_int64x1(&index, &length, faults, &reports);
    return index;
}
#else
#define KEY(writer) keys[writer]
#endif

#define TAKE_TURN(writer)             \
    do {                              \
        const long key = KEY(writer); \
        if (key >= 0) {               \
            SERVE(writer, key);       \
        }                             \
    } while (0)

KERNEL void evcl_kernel(PARAMETERS)
{
    BEGIN_ROUTINE
    if (params.groups == 1) {
        long i = 0;
        for (; !ROWS && i + LINE <= writers; i += LINE) {
            ASK_NEAR(keys + i, 2048);
            ASK_NEAR(values + i * value_stride, 1024);
            UNROLL for (int next = 0; next < LINE; next++)
                TAKE_TURN(i + next);
        }
        for (; i < writers; i++) {
            ASK_NEAR(keys + i, 2048);
            TAKE_TURN(i);
        }
        return;
    }
    const long begin = GROUP_ID * window;
    for (long first = 0; first < writers; first += BATCH) {
        /* Listing them first needs no branch, which would be mispredicted for every other key. */
        ushort own[BATCH];
        long own_keys[BATCH], count = 0;
        for (long i = 0; i < LESSER(writers - first, BATCH); i++) {
            ASK_FAR(keys + first + i, BATCH * sizeof *keys);
            ASK_FAR(values + (first + i) * value_stride, 0);
            const long key = KEY(first + i);
            own[count] = i, own_keys[count] = key;
            count += (ulong)(key - begin) < (ulong)window;
        }
        for (long i = -AHEAD; i < count; i++) {
            if (i + AHEAD < count)
                ASK_FAR(array + (lowest + own_keys[i + AHEAD]), 0);
            if (i >= 0) {
                SERVE(first + own[i], own_keys[i]);
            }
        }
    }
}
