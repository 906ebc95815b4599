/* Template, for float32 and float64: distributions whose elements each take as many random bits as they need.
 * <evcl/random.h> says which bits those are. Every loop ends at once for parameters that are NaN or out of range. */

typedef struct {
    ulong key, position, substream, spare;
    bool has_spare;
} source_t;

#define FROM_STREAM const ulong *key, const ulong *position, const ulong *substream
#define SOURCE {*key, *position, *substream, 0, false}
#define TWO_PI ((T)0x1.921fb6p2f - (T)0x1.777a5cp-23f - (T)0x1.ee59dap-48f)

/* Half a block of Philox4x32-10; philox.cl makes runs of blocks. */
static ulong next_bits(source_t *source)
{
    source->has_spare = !source->has_spare;
    if (!source->has_spare)
        return source->spare;
    uint a = source->position, b = source->position >> 32, c = source->substream, d = source->substream >> 32;
    uint key_low = source->key, key_high = source->key >> 32;
    UNROLL for (int turn = 0; turn < 10; turn++) {
        const ulong left = (ulong)a * 0xd2511f53U, right = (ulong)c * 0xcd9e8d57U;
        a = (uint)(right >> 32) ^ b ^ key_low;
        c = (uint)(left >> 32) ^ d ^ key_high;
        b = right;
        d = left;
        key_low += 0x9e3779b9U;
        key_high += 0xbb67ae85U;
    }
    source->substream += 0x9e3779b97f4a7c15UL;
    source->spare = c | (ulong)d << 32;
    return a | (ulong)b << 32;
}

/* Strictly between 0 and 1. Small ones keep more bits, so that the tails which come from logarithms are long. */
static T next_uniform(source_t *source)
{
    const T u = (T)(long)(next_bits(source) >> 1 | 1) * 0x1p-63f;
    return u < 1 ? u : 1 - (T)(BITS == 32 ? 0x1p-24f : 0x1p-53f);
}

/* A ratio of uniforms, with the ellipses of J. Leva, "A fast normal random number generator" (1992). They nearly always
 * decide without the logarithm, which is slow on single values. */
static T next_normal(source_t *source)
{
    for (;;) {
        const T u = next_uniform(source), v = 1.7156f * (next_uniform(source) - 0.5f);
        const T x = u - 0.449871f, y = fabs(v) + 0.386595f, q = x * x + y * (0.196f * y - 0.25472f * x);
        if (q < 0.27597f || (q < 0.27846f && v * v < -4 * u * u * FN(log)(u)))
            return v / u;
    }
}

/* For a shape of 1 or more. G. Marsaglia and W. Tsang, "A simple method for generating gamma variables" (2000). Their
 * test is rewritten in y, without the terms that cancel for a large shape. */
static T gamma_from_one(source_t *source, T shape)
{
    const T d = shape - (T)1 / 3, c = 1 / (3 * sqrt(d));
    while (shape >= 1 && shape < INFINITY) {
        const T x = next_normal(source), u = next_uniform(source), y = c * x;
        if (y > -1 && (u < 1 - 0.0331f * (x * x) * (x * x) ||
                       FN(log)(u) < 3 * (log1p(y) - y * (1 - y * (0.5f - y / 3))) * d))
            return d * ((1 + y) * (1 + y) * (1 + y));
    }
    return shape;
}

/* A gamma variate is the result times exp(*shrinkage / shape), which may underflow for a shape below 1. */
static T gamma_in_parts(source_t *source, T shape, T *shrinkage)
{
    *shrinkage = shape < 1 ? FN(log)(next_uniform(source)) : 0;
    return gamma_from_one(source, shape < 1 ? shape + 1 : shape);
}

INLINE void FN(sample_gamma)(T *result, const T *shape, const T *scale, FROM_STREAM)
{
    source_t source = SOURCE;
    T shrinkage, x = gamma_in_parts(&source, *shape, &shrinkage);
    *result = *scale * (*shape < 1 ? x * FN(exp)(shrinkage / fabs(*shape)) : x);
}

INLINE void FN(sample_log_gamma)(T *result, const T *shape, const T *unused, FROM_STREAM)
{
    source_t source = SOURCE;
    T shrinkage, x = gamma_in_parts(&source, *shape, &shrinkage);
    *result = FN(log)(x) + shrinkage / fabs(*shape);
}

/* x / (x + y) for two gamma variates, from their ratio. */
INLINE void FN(sample_beta)(T *result, const T *a, const T *b, FROM_STREAM)
{
    source_t source = SOURCE;
    T of_x, of_y;
    const T x = gamma_in_parts(&source, *a, &of_x), y = gamma_in_parts(&source, *b, &of_y), least = fmin(*a, *b);
    const T exponent = least < 1 ? (of_y * (least / *b) - of_x * (least / *a)) / least : 0;
    const T shrunk = exponent == 0 ? 1 : FN(exp)(-fabs(exponent));
    const T first = exponent > 0 ? x * shrunk : x, second = exponent > 0 ? y : y * shrunk;
    *result = first / (first + second);
}

INLINE void FN(sample_student)(T *result, const T *freedom, const T *unused, FROM_STREAM)
{
    source_t source = SOURCE;
    const T shape = *freedom / 2, z = next_normal(&source);
    T shrinkage, x = gamma_in_parts(&source, shape, &shrinkage);
    *result = shape == INFINITY ? z : z * sqrt(shape / x) * (shape < 1 ? FN(exp)(-shrinkage / *freedom) : 1);
}

INLINE void FN(sample_geometric)(long *result, const T *p, const T *unused, FROM_STREAM)
{
    source_t source = SOURCE;
    const T trials = ceil(FN(log)(next_uniform(&source)) / log1p(-*p));
    *result = trials >= 0x1p63f ? LONG_MAX : trials > 1 ? (long)trials : 1;
}

/* As the integers of distributions.cl. */
INLINE void FN(sample_below)(long *result, const long *count, const T *unused, FROM_STREAM)
{
    source_t source = SOURCE;
    const ulong span = max(*count, 1L);
    ulong bits = next_bits(&source);
    while (bits * span < span && bits * span < -span % span)
        bits = next_bits(&source);
    *result = mul_hi(bits, span);
}

/* The logarithm of Poisson's probability of k = mean + excess. Its large terms cancel, so it is formed from the
 * excess and Stirling's series, after C. Loader, "Fast and accurate computation of binomial probabilities" (2000). */
static T log_poisson(long count, T mean, T excess)
{
    const T k = count;
    if (count < 10) {
        int factorial = 1;
        for (int factor = 2; factor <= count; factor++)
            factorial *= factor;
        return k * FN(log)(mean) - mean - FN(log)((T)factorial);
    }
    const T v = excess / (k + mean), r = 1 / k;
    T series = 0;
    UNROLL for (int power = 15; power > 1; power -= 2)
        series = (series + (T)1 / power) * (v * v);
    const T deviance = fabs(v) < 0.1f ? excess * v + 2 * k * v * series : k * FN(log)(k / mean) - excess;
    return -deviance - FN(log)(TWO_PI * k) / 2 - r * ((T)1 / 12 - r * r * ((T)1 / 360 - r * r / 1260));
}

/* For a mean below 10: walks up the probabilities from `first`, that of 0. That of k is the one before times
 * (rate - slope * (k - 1)) / k. Rounding can leave a sliver beyond them all, which is drawn again. */
static long search_upwards(source_t *source, T first, T rate, T slope, long most)
{
    for (;;) {
        T u = next_uniform(source), chance = first;
        for (int k = 0; k <= min(most, 80L); k++) {
            if (u <= chance)
                return k;
            u -= chance;
            chance *= (rate - slope * k) / (k + 1);
        }
    }
}

/* The next two are from W. Hoermann, "The transformed rejection method for generating Poisson random variables" and
 * "The generation of binomial random variates" (1993). A candidate is a step from the mean's integer part, so that it
 * keeps its last digits. */

static long poisson(source_t *source, T mean)
{
    if (!(mean > 0 && mean <= 0x1p62f))
        return 0;
    if (mean < 10)
        return search_upwards(source, FN(exp)(-mean), mean, 0, LONG_MAX);
    const T b = 0.931f + 2.53f * sqrt(mean), a = -0.059f + 0.02483f * b, fraction = mean - floor(mean);
    const T sure = 0.9277f - 3.6224f / (b - 2), height = 1.1239f + 1.1328f / (b - 3.4f);
    for (;;) {
        const T u = next_uniform(source) - 0.5f, v = next_uniform(source), margin = 0.5f - fabs(u);
        const T step = floor((2 * a / margin + b) * u + fraction + 0.43f);
        if (!(step >= -mean && step < 0x1p61f))
            continue;
        const long k = (long)mean + (long)step;
        if ((margin >= 0.07f && v <= sure) ||
            FN(log)(v * height / (a / (margin * margin) + b)) <= log_poisson(k, mean, step - fraction))
            return k;
    }
}

/* For p up to 1/2. Its probabilities are in proportion to those of two Poisson counts whose sum is n. */
static long binomial(source_t *source, long n, T p)
{
    const T q = 1 - p, mean = n * p, others = n * q;
    if (!(n > 0 && p > 0))
        return 0;
    if (mean < 10)
        return search_upwards(source, FN(exp)(n * log1p(-p)), mean / q, p / q, n);
    const T deviation = sqrt(mean * q), b = 1.15f + 2.53f * deviation, a = -0.0873f + 0.0248f * b + 0.01f * p;
    const T sure = 0.92f - 4.2f / b, height = (2.83f + 5.1f / b) * deviation, fraction = mean - floor(mean);
    const long base = mean, mode = base + (fraction + p >= 1);
    for (;;) {
        const T u = next_uniform(source) - 0.5f, v = next_uniform(source), margin = 0.5f - fabs(u);
        const T step = floor((2 * a / margin + b) * u + fraction + 0.5f);
        if (!(step >= -mean && step < 0x1p61f) || base + (long)step > n)
            continue;
        const long k = base + (long)step;
        if (margin >= 0.07f && v <= sure)
            return k;
        const T excess = step - fraction, of_mode = (mode - base) - fraction;
        const T ratio = (log_poisson(k, mean, excess) - log_poisson(mode, mean, of_mode)) +
                        (log_poisson(n - k, others, -excess) - log_poisson(n - mode, others, -of_mode));
        if (FN(log)(v * height / (a / (margin * margin) + b)) <= ratio)
            return k;
    }
}

INLINE void FN(sample_poisson)(long *result, const T *mean, const T *unused, FROM_STREAM)
{
    source_t source = SOURCE;
    *result = poisson(&source, *mean);
}

INLINE void FN(sample_binomial)(long *result, const long *n, const T *p, FROM_STREAM)
{
    source_t source = SOURCE;
    const long rarer = binomial(&source, *n, *p > 0.5f ? 1 - *p : *p);
    *result = *p > 0.5f ? *n - rarer : rarer;
}

#undef FROM_STREAM
#undef SOURCE
#undef TWO_PI
