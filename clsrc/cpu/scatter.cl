/* A scatter on a CPU: each work-item goes through all keys in order, and serves those in its own window. */

#define BATCH 256
#define LOAD(at) element(load_repeated)(at, 0, 1)

#if ADDS
#define WRITE(to, from) element(store_strided)(to, 0, 1, element(add)(LOAD(to), LOAD(from)))
#else
#define WRITE(to, from) (*(to) = *(from))
#endif

#define SERVE(writer)                                                                                   \
    if (ROWS && row_stride == 1 && value_row_stride == 1)                                               \
        for (long k = 0; k < row; k++)                                                                  \
            WRITE(array + (lowest + keys[writer] + k), values + (writer) * value_stride + k);           \
    else                                                                                                \
        for (long k = 0; k < (ROWS ? row : 1); k++)                                                     \
            WRITE(array + (lowest + keys[writer] + k * row_stride),                                     \
                  values + (writer) * value_stride + k * value_row_stride)

KERNEL void evcl_kernel(PARAMETERS)
{
    BEGIN_ROUTINE
    if (params.groups == 1) {
        for (long i = 0; i < writers; i++)
            if (keys[i] >= 0) {
                SERVE(i);
            }
        return;
    }
    const long begin = GROUP_ID * window;
    for (long first = 0; first < writers; first += BATCH) {
        /* Listing them first needs no branch, which would be mispredicted for every other key. */
        uchar own[BATCH];
        int count = 0;
        for (int i = 0; i < LESSER(writers - first, BATCH); i++) {
            own[count] = i;
            count += (ulong)(keys[first + i] - begin) < (ulong)window;
        }
        for (int i = 0; i < count; i++) {
            SERVE(first + own[i]);
        }
    }
}
