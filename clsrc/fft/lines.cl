/* A pass of Stockham's algorithm on a CPU, whose radix is a whole transform in the cache: it joins `length` transforms
 * of `done` terms into each of done * length. A unit of work has WIDTH lines of `length` points.
 *
 * Either array has the shape (any, points, run), and lines count through its first and last axes. */

typedef struct {
    long run;
    int points, parts; /* of a line, and of a point: 1 if it is real */
    long starts[WIDTH];
    bool side_by_side;
} side_t;

/* Lanes past the last line repeat it. */
INLINE void locate(side_t *side, long first, long lines)
{
    long row = first / side->run, column = first % side->run;
    side->side_by_side = column + WIDTH <= side->run;
    for (int lane = 0; lane < WIDTH; lane++) {
        side->starts[lane] = (row * side->points * side->run + column) * side->parts;
        if (first + lane + 1 < lines && ++column == side->run)
            column = 0, row++;
    }
}

INLINE void transpose(part_t *square)
{
    UNROLL for (int round = 1; round < WIDTH; round *= 2) {
        part_t was[WIDTH];
        UNROLL for (int i = 0; i < WIDTH; i++)
            was[i] = square[i];
        UNROLL for (int i = 0; i < WIDTH; i += 2) {
            square[i / 2] = (part_t)(was[i].even, was[i + 1].even);
            square[(i + WIDTH) / 2] = (part_t)(was[i].odd, was[i + 1].odd);
        }
    }
}

#define READ(at) part(load_contiguous)(at, 1, WIDTH)
#define WRITE(at, value) part(store_contiguous)(at, 1, WIDTH, value)

/* Lines whose points are neighbours move in squares, of which the last overlaps the one before. */
#define EACH_SQUARE(at) for (int next = 0, at; at = LESSER(next, numbers - WIDTH), next < numbers; next += WIDTH)

/* `vectors` has the real and then the imaginary parts of each point. */
INLINE void load(part_t *vectors, global const PART_SCALAR *array, const side_t *side)
{
    const int numbers = side->points * side->parts, real = side->parts == 1;
    const long pitch = side->run * side->parts;
    if (side->side_by_side) {
        global const PART_SCALAR *at = array + side->starts[0];
        for (int i = 0; i < side->points; i++, at += pitch) {
            const part_t a = READ(at), b = real ? a : READ(at + WIDTH);
            vectors[2 * i] = real ? a : (part_t)(a.even, b.even);
            vectors[2 * i + 1] = (part_t)(a.odd, b.odd);
        }
    } else if (side->run == 1 && numbers >= WIDTH) {
        EACH_SQUARE(at) {
            part_t square[WIDTH];
            UNROLL for (int lane = 0; lane < WIDTH; lane++)
                square[lane] = READ(array + side->starts[lane] + at);
            transpose(square);
            UNROLL for (int k = 0; k < WIDTH; k++)
                vectors[(at + k) << real] = square[k];
        }
    } else {
        for (int k = 0; k < numbers; k++) {
            part(lanes) gathered;
            UNROLL for (int lane = 0; lane < WIDTH; lane++)
                gathered.at[lane] = array[side->starts[lane] + (k >> !real) * pitch + (k & !real)];
            vectors[k << real] = gathered.all;
        }
    }
}

#define RESULT(k) (vectors[2 * places[(k) >> !real] + ((k) & !real)] * scale)

INLINE void store(global PART_SCALAR *array, const side_t *side, const part_t *vectors, const ushort *places,
                  PART_SCALAR scale)
{
    const int numbers = side->points * side->parts, real = side->parts == 1;
    const long pitch = side->run * side->parts;
    if (side->side_by_side) {
        global PART_SCALAR *at = array + side->starts[0];
        for (int i = 0; i < side->points; i++, at += pitch) {
            const part_t re = vectors[2 * places[i]] * scale, im = vectors[2 * places[i] + 1] * scale;
            part_t front, back;
            front.even = re.lo, front.odd = im.lo, back.even = re.hi, back.odd = im.hi;
            WRITE(at, real ? re : front);
            if (!real)
                WRITE(at + WIDTH, back);
        }
    } else if (side->run == 1 && numbers >= WIDTH) {
        EACH_SQUARE(at) {
            part_t square[WIDTH];
            UNROLL for (int k = 0; k < WIDTH; k++)
                square[k] = RESULT(at + k);
            transpose(square);
            UNROLL for (int lane = 0; lane < WIDTH; lane++)
                WRITE(array + side->starts[lane] + at, square[lane]);
        }
    } else {
        for (int k = 0; k < numbers; k++) {
            const part(lanes) scattered = {RESULT(k)};
            UNROLL for (int lane = 0; lane < WIDTH; lane++)
                array[side->starts[lane] + (k >> !real) * pitch + (k & !real)] = scattered.at[lane];
        }
    }
}

/* Turns point i by i * terms / whole, as the product of two exact turns. */
INLINE void twiddle(point_t *points, int length, WHOLES terms, int whole, bool inverse)
{
    point_t fine[16];
    for (int i = 0; i < LESSER(length, 16); i++)
        fine[i] = turn(terms * i, whole);
    for (int first = 0; first < length; first += 16) {
        const point_t coarse = turn(terms * first, whole);
        for (int i = first; i < LESSER(first + 16, length); i++) {
            const point_t w = times(coarse, fine[i - first]);
            points[i] = times(points[i], (point_t){w.re, inverse ? -w.im : w.im});
        }
    }
}

typedef union {
    WHOLES all;
    int at[WIDTH];
} wholes_t;

KERNEL void evcl_kernel(PARAMETERS)
{
    BEGIN_ROUTINE
    point_t points[LONGEST];
    roots_t roots;
    ushort places[LONGEST];
    wholes_t shares;
    for (int first = 0; first < length; first += WIDTH) {
        for (int lane = 0; lane < WIDTH; lane++)
            shares.at[lane] = first + lane;
        const point_t powers = turn(shares.all, length);
        *(part_t *)(roots.re + first) = powers.re;
        *(part_t *)(roots.im + first) = powers.im;
    }
    find_places(places, length, inverse);

    const int terms = real ? length / 2 + 1 : length;
    side_t source = {from_run, inverse ? terms : length, real && !inverse ? 1 : 2};
    side_t target = {done * inner, inverse ? length : terms, real && inverse ? 1 : 2};
    const long end = LESSER((long)(GROUP_ID + 1) * share, lines);
    for (long first = GROUP_ID * share; first < end; first += WIDTH) {
        locate(&source, first, lines);
        locate(&target, first, lines);
        load((part_t *)points, (global const PART_SCALAR *)from, &source);
        for (int i = 0; real && i < length; i++)
            if (!inverse || i == 0 || 2 * i == length)
                points[i].im = 0;
            else if (i >= terms)
                points[i] = (point_t){points[length - i].re, -points[length - i].im};
        if (done > 1) {
            for (int lane = 0; lane < WIDTH; lane++)
                shares.at[lane] = LESSER(first + lane, lines - 1) / inner % done;
            twiddle(points, length, shares.all, done * length, inverse);
        }
        transform(points, length, &roots);
        store((global PART_SCALAR *)to, &target, (const part_t *)points, places, (PART_SCALAR)1 / divisor);
    }
}
