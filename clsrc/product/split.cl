/* A float32 as the exact sum of three bfloat16. That fails for infinities and their neighbours, and for bits below
 * 2^-133, so the extremes are noted, and the few sums that they may have spoilt are done again. */

typedef struct {
    float largest;
    uint least; /* twice the bits of the least magnitude but zero, less one */
} extremes_t;

/* Rounds to nearest, and keeps a NaN. */
INLINE uint to_bfloats(float low, float high)
{
    uint pair;
#if MODEL
    const uint2 bits = as_uint2((float2)(low, high));
    const uint2 rounded = isnan((float2)(low, high)) ? (uint2)0x7fff : (bits + 0x7fff + (bits >> 16 & 1)) >> 16;
    pair = rounded.x | rounded.y << 16;
#else
    asm("cvt.rn.bf16x2.f32 %0, %1, %2;" : "=r"(pair) : "f"(high), "f"(low));
#endif
    return pair;
}

INLINE void store_planes(local uchar *to, uint plane_bytes, float4 value, extremes_t *extremes)
{
    const uint4 ranks = as_uint4(value) * 2 - 1;
    extremes->least = min(min(min(ranks.x, ranks.y), min(ranks.z, ranks.w)), extremes->least);
    const float4 sizes = fabs(value);
    extremes->largest = fmax(fmax(fmax(sizes.x, sizes.y), fmax(sizes.z, sizes.w)), extremes->largest);
    UNROLL for (int plane = 0; plane < PLANES; plane++) {
        const uint low = to_bfloats(value.x, value.y), high = to_bfloats(value.z, value.w);
        LOCAL_AS(uint2, to + plane * plane_bytes) = (uint2)(low, high);
        value -= as_float4((uint4)(low << 16, low & 0xffff0000, high << 16, high & 0xffff0000));
    }
}

INLINE bool lost_bits(extremes_t extremes)
{
    return extremes.least < as_uint(0x1p-109f) * 2;
}

/* Below this no sum overflows, so a NaN comes from a NaN. */
INLINE bool may_overflow(extremes_t extremes)
{
    return extremes.largest > 0x1p40f;
}

INLINE bool may_be_spoilt(float sum, index_t terms, extremes_t extremes)
{
    return isfinite(sum) ? lost_bits(extremes) && fabs(sum) <= extremes.largest * 0x1p-107f * terms
                         : may_overflow(extremes);
}
