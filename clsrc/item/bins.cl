/* Which bin an element falls into, and what it adds there. Without BY_EDGES its value is its bin. */

typedef struct {
    long bins;
#if BY_EDGES
    global const edge_t *edges;
    edge_t first, last;
    float bins_per_unit;
#else
    global int *faults;
#endif
} binning_t;

#if BY_EDGES

#define EDGE(b, i) edge(load_one)((b).edges + (i))
#define DISTANCE(from, to) ((float)edge(subtract)(to, from))

INLINE binning_t measure_edges(long bins, global const edge_t *edges)
{
    binning_t b = {bins, edges};
    b.first = EDGE(b, 0);
    b.last = EDGE(b, bins);
    b.bins_per_unit = bins / DISTANCE(b.first, b.last);
    return b;
}
#define BINNING measure_edges(bins, edges)

/* The edges alone decide. If they are evenly spaced, a guess mostly saves the search. */
INLINE long bin_of(binning_t b, element_t element)
{
    const edge_t value = element;
    if (!(value >= b.first && value <= b.last))
        return -1;
    float place = DISTANCE(b.first, value) * b.bins_per_unit;
    long bin = place > 0 && place < 0x1p31f ? LESSER((long)(int)place, b.bins - 1) : 0;
    if ((EDGE(b, bin) <= value) & (value < EDGE(b, bin + 1)))
        return bin;
    bin = 0;
    for (long left = b.bins - 1; left > 0;) {
        long step = (left + 1) / 2;
        bin += EDGE(b, bin + step) <= value ? step : 0;
        left -= step;
    }
    return bin;
}

#else

#define BINNING {bins, faults}

INLINE long bin_of(binning_t b, element_t element)
{
    if ((ulong)(long)element < (ulong)b.bins)
        return element;
    if (element < 0)
        report_fault(b.faults, FAULT_NEGATIVE, element, 0);
    return -1;
}

#endif

#define ELEMENT(i) element(load_one)(x + (i) * stride)
#if WEIGHTED
#define WEIGHT(i) ((counter_t)weight(load_one)(weights + (i) * weight_stride))
#else
#define WEIGHT(i) ((counter_t)1)
#endif
