/* Transforms in a CPU's cache. Each lane of a vector has a transform of its own, so nothing is shuffled. */

#pragma OPENCL FP_CONTRACT ON

#if DOUBLES
#define PART_SCALAR double
#define QUARTER_TURN M_PI_2
#else
#define PART_SCALAR float
#define QUARTER_TURN M_PI_2_F
#endif
#define PARTS PASTE(PART_SCALAR, WIDTH)
#define WHOLES PASTE(int, WIDTH)

typedef struct {
    part_t re, im;
} point_t;

/* The powers of the root of unity whose order is the transform's length. */
typedef struct {
    PART_SCALAR re[LONGEST] __attribute__((aligned(64))), im[LONGEST];
} roots_t;

INLINE point_t plus(point_t a, point_t b)
{
    return (point_t){a.re + b.re, a.im + b.im};
}

INLINE point_t minus(point_t a, point_t b)
{
    return (point_t){a.re - b.re, a.im - b.im};
}

INLINE point_t times(point_t a, point_t b)
{
    return (point_t){a.re * b.re - a.im * b.im, a.re * b.im + a.im * b.re};
}

INLINE point_t times_i(point_t a)
{
    return (point_t){-a.im, a.re};
}

INLINE point_t root(const roots_t *roots, int power)
{
    return (point_t){roots->re[power], roots->im[power]};
}

/* exp(-2 pi i share / whole). Quarter turns come off in integers, so the series sees an exact, small angle. */
INLINE point_t turn(WHOLES share, int whole)
{
    const PART_SCALAR one = 1;
    const WHOLES quarters = CONVERT_VECTOR(WHOLES, CONVERT_VECTOR(PARTS, share) * (4 * one / whole) + one / 2);
    const part_t angle = CONVERT_VECTOR(PARTS, 4 * share - quarters * whole) / whole * QUARTER_TURN;
    const part_t square = angle * angle;
    part_t c = 1, s = 1;
    UNROLL for (int k = sizeof one == 4 ? 10 : 18; k > 0; k -= 2) {
        c = 1 - square * (one / (k * (k - 1))) * c;
        s = 1 - square * (one / (k * (k + 1))) * s;
    }
    const WHOLES sign = 1 - (quarters & 2), odd = quarters & 1;
    return times((point_t){c, -angle * s},
                 (point_t){CONVERT_VECTOR(PARTS, (1 - odd) * sign), CONVERT_VECTOR(PARTS, -odd * sign)});
}

/* Each of these transforms the points that lie `gap` apart, and turns result k by k times `power`. */

#define PUT(k, value) (x[(k) * gap] = power ? times(value, root(roots, (k) * power)) : (value))

INLINE void butterfly_2(point_t *x, int gap, const roots_t *roots, int power)
{
    const point_t a = x[0], b = x[gap];
    x[0] = plus(a, b);
    PUT(1, minus(a, b));
}

INLINE void butterfly_4(point_t *x, int gap, const roots_t *roots, int power)
{
    const point_t a = plus(x[0], x[2 * gap]), b = minus(x[0], x[2 * gap]);
    const point_t c = plus(x[gap], x[3 * gap]), d = times_i(minus(x[gap], x[3 * gap]));
    x[0] = plus(a, c);
    PUT(1, minus(b, d));
    PUT(2, minus(a, c));
    PUT(3, plus(b, d));
}

/* Results k and radix - k share their cosines and sines. `room` has a point for each term. */
INLINE void butterfly_odd(point_t *x, int gap, const roots_t *roots, int power, int radix, int unit, point_t *room)
{
    const point_t first = x[0];
    point_t total = first;
    for (int t = 1; 2 * t < radix; t++) {
        room[2 * t - 2] = plus(x[t * gap], x[(radix - t) * gap]);
        room[2 * t - 1] = minus(x[t * gap], x[(radix - t) * gap]);
        total = plus(total, room[2 * t - 2]);
    }
    x[0] = total;
    for (int k = 1; 2 * k < radix; k++) {
        point_t even = first, odd = {0, 0};
        for (int t = 1, share = k; 2 * t < radix; t++, share += share + k < radix ? k : k - radix) {
            const point_t w = root(roots, share * unit), sum = room[2 * t - 2], difference = room[2 * t - 1];
            even = (point_t){sum.re * w.re + even.re, sum.im * w.re + even.im};
            odd = (point_t){difference.re * w.im + odd.re, difference.im * w.im + odd.im};
        }
        PUT(k, plus(even, times_i(odd)));
        PUT(radix - k, minus(even, times_i(odd)));
    }
}

#undef PUT

INLINE int first_radix(int length)
{
    if (length % 2 == 0)
        return length % 4 ? 2 : 4;
    int radix = 3;
    while (length % radix)
        radix += 2;
    return radix;
}

#define EACH_BUTTERFLY(butterfly)                                \
    for (point_t *block = all; block < all + count; block += size) \
        for (point_t *x = block; x < block + gap; x++)           \
            butterfly
#define OWN_POWER ((int)(x - block) * step)

/* Decimation in frequency: splits the blocks of `size` among `count` points until they have at most `smallest`, and
 * returns the size that they then have. */
static __attribute__((noinline)) int split_blocks(point_t *all, int count, int size, int smallest,
                                                  const roots_t *roots, int length)
{
    while (size > smallest) {
        const int radix = first_radix(size), gap = size / radix, step = length / size, unit = length / radix;
        point_t for_three[2], for_five[4], for_any[LARGEST_PRIME];
        if (radix == 4)
            EACH_BUTTERFLY(butterfly_4(x, gap, roots, OWN_POWER));
        else if (radix == 2)
            EACH_BUTTERFLY(butterfly_2(x, gap, roots, OWN_POWER));
        else if (radix == 3)
            EACH_BUTTERFLY(butterfly_odd(x, gap, roots, OWN_POWER, 3, unit, for_three));
        else if (radix == 5)
            EACH_BUTTERFLY(butterfly_odd(x, gap, roots, OWN_POWER, 5, unit, for_five));
        else
            EACH_BUTTERFLY(butterfly_odd(x, gap, roots, OWN_POWER, radix, unit, for_any));
        size = gap;
    }
    return size;
}

/* Blocks that fit in the first cache are finished one by one. */
INLINE void transform(point_t *points, int length, const roots_t *roots)
{
    const int cached = (16 << 10) / sizeof(point_t);
    const int size = split_blocks(points, length, length, cached, roots, length);
    for (int at = 0; size > 1 && at < length; at += size)
        split_blocks(points + at, size, size, 1, roots, length);
}

/* Where transform() leaves each term. The inverse has the same terms, backwards. */
INLINE void find_places(ushort *places, int length, bool inverse)
{
    places[0] = 0;
    for (int size = length, known = 1; size > 1;) {
        const int radix = first_radix(size);
        size /= radix;
        for (int k = known; k < known * radix; k++)
            places[k] = places[k - known] + size;
        known *= radix;
    }
    for (int k = 1; inverse && 2 * k < length; k++) {
        const ushort other = places[length - k];
        places[length - k] = places[k];
        places[k] = other;
    }
}
