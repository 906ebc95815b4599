/* The exponential of a CPU's attention. Subnormal weights would slow it down many times, so they are 0. */

INLINE lanes_t weight_of(lanes_t exponent)
{
    const lanes_t least = NUMBER_BYTES == 8 ? -708 : -87;
    return exponent < least ? 0 : lanes(exp)(exponent < least ? 0 : exponent);
}
