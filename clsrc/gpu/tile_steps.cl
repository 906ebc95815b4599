/* What filling a tile and going through it share on a GPU. */

#define LOADS_IN_FLIGHT 8

/* Local memory serves 4 bytes from each bank at a time, so narrower elements are read together. */
#define TILES_IN_BANKS

/* Division by multiplying, which is exact while the product of the two operands is under 2^31. */
INLINE uint inverse_of(uint divisor)
{
    return 0x80000000u / max(divisor, 1u) + 1;
}

INLINE uint quotient(uint dividend, uint inverse)
{
    return mul_hi(2 * dividend, inverse);
}
