/* Template for each operand: moves its tiles from memory into local memory. It lies in lines, along the terms or
 * along the sides, and neighbouring work-items take neighbouring chunks of a line. */

#define LINES (OWN_ALONG_TERMS ? OWN_SIDES : DEPTH)
#define SPAN (OWN_ALONG_TERMS ? DEPTH : OWN_SIDES)
#define LINE_STRIDE STRIDE(p, OWN_STREAM, OWN_ALONG_TERMS ? OWN_AXIS : TERM_AXIS)
#define PLACE_STRIDE (OWN_CONTIGUOUS ? 1 : STRIDE(p, OWN_STREAM, OWN_ALONG_TERMS ? TERM_AXIS : OWN_AXIS))
#define LINES_IN_RANGE (OWN_ALONG_TERMS ? source.sides : terms)
#define PLACES_IN_RANGE (OWN_ALONG_TERMS ? terms : source.sides)
#define IS_WHOLE (source.sides == OWN_SIDES && terms == DEPTH)
#define IN_TILE(line, place)                                                                         \
    (tile + CELL_OFFSET(OWN_SIDES, OWN_TILE_ALONG_TERMS, OWN_ALONG_TERMS ? (line) : (place), \
                        OWN_ALONG_TERMS ? (place) : (line)))

/* A work-item's chunks of `width` elements are all at one place of their lines. */
#define CHUNKS(width) ((LINES * SPAN / (width) + GROUP - 1) / GROUP)
#define PLACE(width) (ITEM % (SPAN / (width)) * (width))
#define LINE_STEP(width) (GROUP / (SPAN / (width)))
#define LINE(width, i) (ITEM / (SPAN / (width)) + (i) * LINE_STEP(width))
#define EACH_CHUNK(width)                               \
    GPU_UNROLL for (int i = 0; i < CHUNKS(width); i++) \
        if (LINES * SPAN / (width) % GROUP == 0 || LINE(width, i) < LINES)
#define COUNT(width, i) \
    (LINE_STEP(width) * (i) < LINES_IN_RANGE - (int)LINE(width, 0) \
         ? clamp(PLACES_IN_RANGE - (int)PLACE(width), 0, width) : 0)

/* The same, with `from` at each chunk in memory. It moves by steps, since an offset for each would take registers. */
#define EACH_CHUNK_FROM(width)                                                               \
    GPU_UNROLL for (int i = 0; i < CHUNKS(width); i++, from += LINE_STEP(width) * LINE_STRIDE) \
        if (LINES * SPAN / (width) % GROUP == 0 || LINE(width, i) < LINES)
#define FIRST_CHUNK(width) (source.at + LINE(width, 0) * LINE_STRIDE + PLACE(width) * PLACE_STRIDE)

typedef struct {
    global const OWN_STORED *at; /* the corner of the next tile */
    int sides;                   /* that are in range */
    bool aligned;                /* which a replay can change */
} OWN(source_t);

INLINE OWN(source_t) OWN(source)(const params_t *p, global const OWN_STORED *corner, int sides)
{
    const size_t element = sizeof *corner, chunk = ASYNC ? 16 : WIDTH * element;
    const OWN(source_t) source = {corner, sides, OWN_CONTIGUOUS && ((size_t)corner | LINE_STRIDE * element) % chunk == 0};
    return source;
}

INLINE void OWN(advance)(const params_t *p, OWN(source_t) *source)
{
    source->at += DEPTH * (OWN_ALONG_TERMS ? PLACE_STRIDE : LINE_STRIDE);
}

#if ASYNC

#define PIECE (16 / CELL_BYTES)

INLINE void OWN(copy)(const params_t *p, OWN(source_t) source, int terms, local uchar *tile)
{
    global const OWN_STORED *from = FIRST_CHUNK(PIECE);
    if (source.aligned && IS_WHOLE) {
        EACH_CHUNK_FROM(PIECE) COPY_ASYNC("cg", 16, IN_TILE(LINE(PIECE, i), PLACE(PIECE)), from, 16);
    } else if (source.aligned) {
        EACH_CHUNK_FROM(PIECE)
            COPY_ASYNC("cg", 16, IN_TILE(LINE(PIECE, i), PLACE(PIECE)), from, COUNT(PIECE, i) * CELL_BYTES);
    } else {
#if CELL_BYTES == 8
        from = FIRST_CHUNK(1);
        EACH_CHUNK_FROM(1) COPY_ASYNC("ca", 8, IN_TILE(LINE(1, i), PLACE(1)), from, COUNT(1, i) * 8);
#else
        /* Only a replay that moves the operand gets here. */
        ROLLED for (int i = ITEM; i < LINES * SPAN; i += GROUP) {
            const int line = i / SPAN, place = i % SPAN;
            const bool inside = line < LINES_IN_RANGE && place < PLACES_IN_RANGE;
            global const cell_t *cell = (global const cell_t *)(source.at + line * LINE_STRIDE + place);
            LOCAL_AS(cell_t, IN_TILE(line, place)) = inside ? *cell : 0;
        }
#endif
    }
}

#undef PIECE
#else

/* Fetching only loads, so that nothing waits for memory until the chunks are stashed, a whole step later. Narrow cells
 * come as the words that hold them. */
#define IN_WORDS (OWN_RAW && OWN_CONTIGUOUS && CELL_BYTES < 4 && PLANES == 1)

typedef struct {
#if IN_WORDS
    uint4 words[CHUNKS(WIDTH)];
    uint last[CHUNKS(WIDTH)], excess[CHUNKS(WIDTH)];
#else
    OWN_TYPE at[CHUNKS(WIDTH)];
#endif
} OWN(fetched_t);

INLINE void OWN(fetch)(const params_t *p, OWN(source_t) source, int terms, OWN(fetched_t) *fetched)
{
    global const OWN_STORED *from = FIRST_CHUNK(WIDTH);
#if IN_WORDS
    EACH_CHUNK_FROM(WIDTH) {
        const int bytes = COUNT(WIDTH, i) * CELL_BYTES, excess = (size_t)from % 4;
        global const any_uint *words = (global const any_uint *)((global const uchar *)from - excess);
#define WORD(k) (bytes && 4 * k < excess + bytes ? words[k] : 0)
        fetched->excess[i] = excess;
        fetched->last[i] = WORD(4);
        if (source.aligned && bytes == 16)
            fetched->words[i] = *(global const any_uint4 *)words;
        else
            fetched->words[i] = (uint4)(WORD(0), WORD(1), WORD(2), WORD(3));
#undef WORD
    }
#else
    if (source.aligned && PLACES_IN_RANGE % WIDTH == 0) {
        EACH_CHUNK_FROM(WIDTH) if (COUNT(WIDTH, i)) fetched->at[i] = INPUT(load_aligned)(from, 1, WIDTH);
    } else {
        EACH_CHUNK_FROM(WIDTH) if (COUNT(WIDTH, i))
            fetched->at[i] = INPUT(load_strided)(from, PLACE_STRIDE, COUNT(WIDTH, 0));
    }
#endif
}

/* Intel's compiler would keep a chunk in memory if it were read both as words and as narrow cells. */
#if CELL_BYTES < 4 && (defined(INSTRUCTION_INTEL_8) || defined(INSTRUCTION_INTEL_16))
#define CELL_IN(chunk, k) ((chunk).all[(k) * CELL_BYTES / 4] >> (k) * CELL_BYTES % 4 * 8)
#else
#define CELL_IN(chunk, k) (chunk).at[k]
#endif

/* Only terms that are out of range have to be zero. The sums of other sides are never used. */
INLINE void OWN(stash)(const params_t *p, OWN(source_t) source, int terms, OWN(fetched_t) *fetched,
                       local uchar *tile, extremes_t *extremes)
{
    held_t chunks[CHUNKS(WIDTH)];
#if IN_WORDS
    EACH_CHUNK(WIDTH) {
        const uint4 w = fetched->words[i];
#define JOINED(low, high) BYTES_FROM(low, high, fetched->excess[i])
        chunks[i].all = (uint4)(JOINED(w.x, w.y), JOINED(w.y, w.z), JOINED(w.z, w.w), JOINED(w.w, fetched->last[i]));
#undef JOINED
    }
#else
    EACH_CHUNK(WIDTH) chunks[i].all = to_held(OWN(map)(p, fetched->at[i]));
#endif
    if (terms < DEPTH)
        EACH_CHUNK(WIDTH) keep_first(&chunks[i], COUNT(WIDTH, i));
#if OWN_RAW && !COMPLEX_SUMS && (CELL_BYTES >= 4 || PLANES > 1)
    EACH_CHUNK(WIDTH) fetched->at[i] = chunks[i].all; /* so that both can have the same registers */
#endif
    EACH_CHUNK(WIDTH) {
#if PLANES > 1
        store_planes(IN_TILE(LINE(WIDTH, i), PLACE(WIDTH)), TILE_BYTES(OWN_SIDES), chunks[i].all, extremes);
#else
        if (OWN_ALONG_TERMS == OWN_TILE_ALONG_TERMS && WIDTH * CELL_BYTES <= 16)
            LOCAL_AS(cells_t, IN_TILE(LINE(WIDTH, i), PLACE(WIDTH))) = chunks[i].all;
        else
            UNROLL for (int k = 0; k < WIDTH; k++)
                LOCAL_AS(cell_t, IN_TILE(LINE(WIDTH, i), PLACE(WIDTH) + k)) = CELL_IN(chunks[i], k);
#endif
    }
}

#undef CELL_IN
#undef IN_WORDS
#endif

#if PLANES > 1
INLINE float OWN(factor)(const params_t *p, global const OWN_STORED *at, index_t term)
{
    return OWN(map)(p, INPUT(load_repeated)(at + term * STRIDE(p, OWN_STREAM, TERM_AXIS), 0, 1)).x;
}
#endif

#undef LINES
#undef SPAN
#undef LINE_STRIDE
#undef PLACE_STRIDE
#undef LINES_IN_RANGE
#undef PLACES_IN_RANGE
#undef IS_WHOLE
#undef IN_TILE
#undef CHUNKS
#undef PLACE
#undef LINE
#undef EACH_CHUNK
#undef COUNT
#undef LINE_STEP
#undef EACH_CHUNK_FROM
#undef FIRST_CHUNK
