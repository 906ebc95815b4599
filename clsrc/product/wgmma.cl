/* The form for Hopper's wgmma. A team of 128 work-items multiplies 64 rows by the whole tile of y, straight from local
 * memory and while it goes on with other work. The driver only takes these instructions in a binary, so they are
 * written as comments, which lib/runtime/compile/sm_90a.c takes out of the PTX. */

#define UNIT_DEPTH (32 / CELL_BYTES)
#define SUMS (TILE_COLUMNS / 2)
#define LAG (ASYNC && STAGES > 3)
#define sum_row(item, i) ((item) / 32 * 16 + (item) % 32 / 4 + (i) / 2 % 2 * 8)
#define sum_column(item, i) ((i) / 4 * 8 + (item) % 4 * 2 + (i) % 2)

typedef struct {
    total_t at[SUMS];
#if PLANES > 1
    total_t latest[SUMS]; /* of one tile: the units round towards zero, so long sums are kept outside them */
#endif
} sums_t;

/* Its fields are the address, the steps to the next 128 bytes of sides and to the next 8 lines, and the swizzle. */
INLINE ulong describe(uint address)
{
    return (address >> 4 & 0x3fff) | (ulong)(DEPTH * 128 >> 4) << 16 | (ulong)(1024 >> 4) << 32 | (ulong)1 << 62;
}

#if MODEL
#define HOPPER(text)
#define PIN(sums)
#define DESCRIBE(tile) describe((tile) - x)
#define WGMMA(sums, left, right) model_wgmma(sums, x, left, right, ITEM % 128)
#else
#define HOPPER(text) asm volatile("//sm_90a " text : : : "memory")
#define DESCRIBE(tile) describe(ADDRESS_OF(tile))

/* Only the PTX of the first build is wanted, so this leaves its assembler nothing to do. */
#undef BEGIN_FORM
#define BEGIN_FORM() asm volatile("/*sm_90*/exit;" : : : "memory")

/* Keeps the compiler from moving a use of the sums to before this point. */
#define PIN(sums) UNROLL for (int i = 0; i < SUMS; i++) asm volatile("" : PTX_REGISTER((sums)[i]) : : "memory")

#define SUMS_4(s, i) PTX_REGISTER(s[i]), PTX_REGISTER(s[i + 1]), PTX_REGISTER(s[i + 2]), PTX_REGISTER(s[i + 3])
#define SUMS_16(s, i) SUMS_4(s, i), SUMS_4(s, i + 4), SUMS_4(s, i + 8), SUMS_4(s, i + 12)
#define SUMS_32(s, i) SUMS_16(s, i), SUMS_16(s, i + 16)
#define SUMS_64(s, i) SUMS_32(s, i), SUMS_32(s, i + 32)
#define SUMS_128(s, i) SUMS_64(s, i), SUMS_64(s, i + 64)
#define NAMES_32 "%2" ",%3,%4,%5,%6,%7,%8,%9,%10,%11,%12,%13,%14,%15,%16,%17,%18" \
    ",%19,%20,%21,%22,%23,%24,%25,%26,%27,%28,%29,%30,%31,%32,%33"
#define NAMES_64 NAMES_32 ",%34,%35,%36,%37,%38,%39,%40,%41,%42,%43,%44,%45,%46,%47,%48,%49" \
    ",%50,%51,%52,%53,%54,%55,%56,%57,%58,%59,%60,%61,%62,%63,%64,%65"
#define NAMES_128 NAMES_64 ",%66,%67,%68,%69,%70,%71,%72,%73,%74,%75,%76,%77,%78,%79,%80,%81" \
    ",%82,%83,%84,%85,%86,%87,%88,%89,%90,%91,%92,%93,%94,%95,%96,%97" \
    ",%98,%99,%100,%101,%102,%103,%104,%105,%106,%107,%108,%109,%110,%111,%112,%113" \
    ",%114,%115,%116,%117,%118,%119,%120,%121,%122,%123,%124,%125,%126,%127,%128,%129"

#if TILE_COLUMNS == 64
#define SHAPE "m64n64"
#define NAMES NAMES_32
#define ALL_SUMS SUMS_32
#elif TILE_COLUMNS == 128
#define SHAPE "m64n128"
#define NAMES NAMES_64
#define ALL_SUMS SUMS_64
#else
#define SHAPE "m64n256"
#define NAMES NAMES_128
#define ALL_SUMS SUMS_128
#endif

/* Floats have two signs, and those of 16 bits say whether each tile is transposed. */
#define TRANSPOSED_0 ", 1"
#define TRANSPOSED_1 ", 0"
#if CELL_BYTES == 1
#define OPTIONS ""
#elif CELL_BYTES == 4
#define OPTIONS ", 1, 1"
#else
#define OPTIONS ", 1, 1" PASTE(TRANSPOSED_, X_TILE_ALONG_TERMS) PASTE(TRANSPOSED_, Y_TILE_ALONG_TERMS)
#endif

#define WGMMA(sums, left, right)                                                                                    \
    {                                                                                                               \
        ulong a = left, b = right;                                                                                  \
        asm volatile("//sm_90a wgmma.mma_async.sync.aligned." SHAPE PTX_DEPTH PTX_TYPES " {" NAMES "}, %0, %1, 1" \
                     OPTIONS ";"                                                                                    \
                     : "+l"(a), "+l"(b), ALL_SUMS(sums, 0));                                                        \
    }
#endif

/* By way of a shuffle, from which the assembler knows that a whole warp has the same. */
INLINE uint team_number(void)
{
    uint team = ITEM / 128;
#if !MODEL
    asm("shfl.sync.idx.b32 %0, %0, 0, 31, -1;" : "+r"(team));
#endif
    return team;
}

#define PUBLISH_TILES() HOPPER("fence.proxy.async.shared::cta;")

/* The unit swizzles by itself, so it is given the place that a cell would have in the first of 8 lines. */
#define X_AT(plane, term) (x_tile + ((plane) * TILE_BYTES(TILE_ROWS) + X_OFFSET(0, term)) / 16)
#define Y_AT(plane, term) (y_tile + ((plane) * TILE_BYTES(TILE_COLUMNS) + Y_OFFSET(0, term)) / 16)

INLINE void add_planes(total_t *sums, local const uchar *x, ulong x_tile, int x_plane, ulong y_tile, int y_plane)
{
    HOPPER("wgmma.fence.sync.aligned;");
    GPU_UNROLL for (int term = 0; term < DEPTH; term += UNIT_DEPTH)
        WGMMA(sums, X_AT(x_plane, term), Y_AT(y_plane, term));
    HOPPER("wgmma.commit_group.sync.aligned;");
}

INLINE void multiply_tiles(sums_t *sums, local const uchar *x, local const uchar *y)
{
    const ulong x_tile = DESCRIBE(x + X_OFFSET(team_number() * 64, 0)), y_tile = DESCRIBE(y);
#if PLANES == 1
    add_planes(sums->at, x, x_tile, 0, y_tile, 0);
#else
    GPU_UNROLL for (int i = 0; i < SUMS; i++)
        sums->latest[i] = 0;
    PIN(sums->latest);
    /* The smallest come first. The three that are left out are below a float32's last bit. Unrolled, this would take
     * half as long again to compile. */
    ROLLED for (int order = PLANES - 1; order >= 0; order--)
        ROLLED for (int plane = 0; plane <= order; plane++)
            add_planes(sums->latest, x, x_tile, plane, y_tile, order - plane);
#endif
}

#if PLANES > 1
/* The units round towards zero, which leaves a sum almost a unit of its last place short. So its last addition rounds
 * the other way. That changes no result that is exact. */
INLINE float add_outwards(float a, float b)
{
    const float sum = a + b, from_b = sum - a, rest = (a - (sum - from_b)) + (b - from_b);
    return as_float(as_uint(sum) + (sum > 0 ? rest > 0 : rest < 0));
}
#endif

INLINE void settle(sums_t *sums, bool last)
{
#if LAG
    HOPPER("wgmma.wait_group.sync.aligned 1;");
#else
    HOPPER("wgmma.wait_group.sync.aligned 0;");
#endif
#if PLANES > 1
    PIN(sums->latest);
    if (last)
        GPU_UNROLL for (int i = 0; i < SUMS; i++)
            sums->at[i] = add_outwards(sums->at[i], sums->latest[i]);
    else
        GPU_UNROLL for (int i = 0; i < SUMS; i++)
            sums->at[i] += sums->latest[i];
#endif
}

INLINE void conclude(sums_t *sums)
{
    HOPPER("wgmma.wait_group.sync.aligned 0;");
    PIN(sums->at);
}
