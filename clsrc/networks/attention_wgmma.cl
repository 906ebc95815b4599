/* The products of attention by Hopper's wgmma, on floats of 16 bits. Four warps multiply their registers by 64 sides of
 * a tile, straight from local memory. product/wgmma.cl says why the instructions are comments. */

#if MODEL
#define HOPPER(text)
#define PIN(constraint, value)

/* A tile starts at a multiple of 1024 bytes, and the unit permutes the runs of a line by its address. */
INLINE uint4 modelled_factor(local const uint4 *start, bool transposed, uint first_side)
{
    union {
        uint4 all;
        ushort at[8];
    } y;
    for (uint i = 0; i < 8; i++) {
        const uint side = first_side + i / 4 * 8 + LANE / 4, term = i / 2 % 2 * 8 + LANE % 4 * 2 + i % 2;
        const int offset = transposed ? term * 128 + side * 2 : side * 128 + term * 2;
        const int address = (ADDRESS_OF(start) & 1023) + offset;
        y.at[i] = ((local const ushort *)start)[(offset + (address ^ (address >> 7 & 7) << 4) - address) / 2];
    }
    return y.all;
}

#define WGMMA(access, keep, sums, x, start, transposed)              \
    ROLLED for (int unit = 0; unit < 4; unit++) {                    \
        for (int i = 0; i < UNIT_SUMS && !keep; i++)                 \
            (sums)[unit][i] = 0;                                     \
        multiply_unit((sums)[unit], x, modelled_factor(start, transposed, 16 * unit)); \
    }
#else
#define HOPPER(text) asm volatile("//sm_90a " text : : : "memory")

/* As lib/runtime/compile/sm_90a.h requires. */
#undef BEGIN_FORM
#define BEGIN_FORM() asm volatile("/*sm_90*/exit;" : : : "memory")

/* Keeps the compiler from moving work on a register across this point. */
#define PIN(constraint, value) asm volatile("" : constraint(value) : : "memory")

/* Its fields are the address, two steps of 8 lines, and the swizzle. */
#define DESCRIBE(start) upsample(1u << 30 | 64, 64 << 16 | ADDRESS_OF(start) >> 4 & 0x3fff)

#define UNIT(access, s) \
    access(s[0]), access(s[1]), access(s[2]), access(s[3]), access(s[4]), access(s[5]), access(s[6]), access(s[7])
#define WGMMA(access, keep, sums, x, start, transposed)                                                                \
    asm volatile("//sm_90a wgmma.mma_async.sync.aligned.m64n64k16" PTX_TYPES " {%0,%1,%2,%3,%4,%5,%6,%7,%8,%9,%10," \
                 "%11,%12,%13,%14,%15,%16,%17,%18,%19,%20,%21,%22,%23,%24,%25,%26,%27,%28,%29,%30,%31}, " \
                 "{%32,%33,%34,%35}, %36, " #keep ", 1, 1, " #transposed ";"                                          \
                 : UNIT(access, (sums)[0]), UNIT(access, (sums)[1]), UNIT(access, (sums)[2]), UNIT(access, (sums)[3]) \
                 : "r"((x).s0), "r"((x).s1), "r"((x).s2), "r"((x).s3), "l"(DESCRIBE(start)));
#endif

#define PUBLISH_TILES() HOPPER("fence.proxy.async.shared::cta;")

INLINE void await_products(void)
{
    HOPPER("wgmma.commit_group.sync.aligned;");
    HOPPER("wgmma.wait_group.sync.aligned 0;");
}

INLINE void score_tile(scores_t scores, local const uint4 *query_tile, local const uint4 *key_tile,
                       local uint8 *exchange)
{
    /* The queries are loaded each time. If they stay in registers, ptxas 13.0 writes the weights over them. */
    uint4 own[STRIPS][STEPS];
    EACH_STRIP EACH_UNIT for (int step = 0; step < STEPS; step++)
        own[s][step] = OWN_QUERIES(s, step);
    HOPPER("wgmma.fence.sync.aligned;");
    EACH_STRIP EACH_UNIT for (int u = 0; u < KEY_UNITS; u += 4) {
        WGMMA("=f", 0, scores[s] + u, own[s][0], key_tile + RUN_AT(KEYS, 16 * u, 0), 0)
        EACH_UNIT for (int step = 1; step < STEPS; step++)
            WGMMA("+f", 1, scores[s] + u, own[s][step], key_tile + RUN_AT(KEYS, 16 * u, 2 * step), 0)
    }
    await_products();
    EACH_STRIP EACH_SUM(KEY_UNITS) PIN("+f", scores[s][u][i]);
}

INLINE void add_values(sums_t sums, per_query_t fade, scores_t weights, local const uint4 *value_tile,
                       local uint8 *exchange)
{
    EACH_STRIP {
        uint4 x[KEY_UNITS];
        EACH_SUM(VALUE_UNITS) {
            sums[s][u][i] *= fade[s][HALF_OF(i)];
            PIN("+f", sums[s][u][i]);
        }
        UNROLL for (int step = 0; step < KEY_UNITS; step++) {
            x[step] = round_weights(weights[s][step]);
            PIN("+r", x[step].s0);
            PIN("+r", x[step].s1);
            PIN("+r", x[step].s2);
            PIN("+r", x[step].s3);
        }
        HOPPER("wgmma.fence.sync.aligned;");
        EACH_UNIT for (int step = 0; step < KEY_UNITS; step++)
            EACH_UNIT for (int u = 0; u < VALUE_UNITS; u += 4)
                WGMMA("+f", 1, sums[s] + u, x[step], value_tile + RUN_AT(KEYS, 16 * step, 2 * u), 1)
    }
    await_products();
    EACH_STRIP EACH_SUM(VALUE_UNITS) PIN("+f", sums[s][u][i]);
}
