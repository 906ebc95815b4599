#include "host.h"

#define PLAIN_DTYPES(X)       \
    X(EVCL_BOOL, uint8_t);    \
    X(EVCL_INT8, int8_t);     \
    X(EVCL_INT16, int16_t);   \
    X(EVCL_INT32, int32_t);   \
    X(EVCL_INT64, int64_t);   \
    X(EVCL_UINT8, uint8_t);   \
    X(EVCL_UINT16, uint16_t); \
    X(EVCL_UINT32, uint32_t); \
    X(EVCL_UINT64, uint64_t); \
    X(EVCL_FLOAT32, float);   \
    X(EVCL_FLOAT64, double)

static uint16_t half_bits(double value)
{
    int exponent;
    double fraction = frexp(fabs(value), &exponent);
    if (!isfinite(value) || value == 0)
        return isnan(value) ? 0x7e00 : value == 0 ? 0 : value < 0 ? 0xfc00 : 0x7c00;
    return (uint16_t)((value < 0) << 15 | (exponent + 14) << 10 | ((int)(fraction * 2048) - 1024));
}

static double half_value(uint16_t bits)
{
    int exponent = bits >> 10 & 31, fraction = bits & 1023;
    double magnitude = exponent ? ldexp(1024 + fraction, exponent - 25) : ldexp(fraction, -24);
    if (exponent == 31)
        magnitude = fraction ? NAN : INFINITY;
    return bits >> 15 ? -magnitude : magnitude;
}

static evcl_dtype part_dtype(evcl_dtype dtype)
{
    return dtype == EVCL_COMPLEX64 ? EVCL_FLOAT32 : dtype == EVCL_COMPLEX128 ? EVCL_FLOAT64 : dtype;
}

static void store_real(void *elements, evcl_dtype dtype, int64_t index, double value)
{
    switch (dtype) {
#define STORE(name, type)                        \
    case name:                                   \
        ((type *)elements)[index] = (type)value; \
        break
        PLAIN_DTYPES(STORE);
    default:
        ((uint16_t *)elements)[index] = half_bits(value);
    }
}

static double load_real(const void *elements, evcl_dtype dtype, int64_t index)
{
    switch (dtype) {
#define LOAD(name, type) \
    case name:           \
        return (double)((const type *)elements)[index]
        PLAIN_DTYPES(LOAD);
    default:
        return half_value(((const uint16_t *)elements)[index]);
    }
}

void store_element(void *elements, evcl_dtype dtype, int64_t index, double value)
{
    evcl_dtype real = part_dtype(dtype);
    store_real(elements, real, real == dtype ? index : 2 * index, dtype == EVCL_BOOL ? value != 0 : value);
    if (real != dtype)
        store_real(elements, real, 2 * index + 1, 0);
}

double load_element(const void *elements, evcl_dtype dtype, int64_t index)
{
    evcl_dtype real = part_dtype(dtype);
    if (real == dtype)
        return load_real(elements, dtype, index);
    return load_real(elements, real, 2 * index + 1) == 0 ? load_real(elements, real, 2 * index) : HUGE_VAL;
}

bool same_value(double a, double b)
{
    return a == b || (isnan(a) && isnan(b));
}

int64_t shape_size(const evcl_shape *shape)
{
    int64_t size = 1;
    for (int axis = 0; axis < shape->ndim; axis++)
        size *= shape->dims[axis];
    return size;
}

void unravel(const evcl_shape *shape, int64_t position, int64_t *coordinates)
{
    for (int axis = shape->ndim; axis-- > 0; position /= shape->dims[axis])
        coordinates[axis] = position % shape->dims[axis];
}

int64_t ravel(const evcl_shape *shape, const int64_t *coordinates)
{
    int64_t position = 0;
    for (int axis = 0; axis < shape->ndim; axis++)
        position = position * shape->dims[axis] + coordinates[axis];
    return position;
}

static unsigned long long setting(const char *name, unsigned long long usual)
{
    const char *text = getenv(name);
    return text && *text ? strtoull(text, NULL, 10) : usual;
}

int test_rounds(int usual)
{
    return (int)setting("EVCL_TEST_ROUNDS", (unsigned)usual);
}

static uint64_t random_state;

/* SplitMix64. */
static uint64_t random_bits(void)
{
    uint64_t bits = random_state += UINT64_C(0x9e3779b97f4a7c15);
    bits = (bits ^ bits >> 30) * UINT64_C(0xbf58476d1ce4e5b9);
    bits = (bits ^ bits >> 27) * UINT64_C(0x94d049bb133111eb);
    return bits ^ bits >> 31;
}

void begin_round(const char *name, int round)
{
    unsigned long long seed = setting("EVCL_TEST_SEED", 1);
    note_case("%s, round %d of EVCL_TEST_SEED=%llu", name, round, seed);
    random_state = seed << 24 ^ (uint64_t)round;
    for (const char *letter = name; *letter; letter++)
        random_state = random_bits() + (unsigned char)*letter;
}

int64_t random_between(int64_t low, int64_t high)
{
    return low + (int64_t)(random_bits() % (uint64_t)(high - low + 1));
}

bool one_in(int chances)
{
    return random_between(1, chances) == 1;
}

void random_permutation(int *items, int count)
{
    for (int i = 0; i < count; i++) {
        int other = (int)random_between(0, i);
        items[i] = i;
        items[i] = items[other];
        items[other] = i;
    }
}
