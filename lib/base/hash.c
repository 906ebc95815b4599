#include "base/hash.h"

#include <string.h>

/* Every step is a bijection of the state, so a change to a single word always changes the result. */
static uint64_t absorb(uint64_t state, uint64_t word)
{
    const uint64_t golden_ratio = 0x9e3779b97f4a7c15;
    state = (state ^ word) * golden_ratio;
    return state ^ state >> 29;
}

uint64_t evi_hash(const void *data, size_t bytes, uint64_t seed)
{
    const unsigned char *next = data;
    uint64_t state = absorb(seed, bytes), word = 0;
    for (; bytes >= sizeof word; bytes -= sizeof word, next += sizeof word) {
        memcpy(&word, next, sizeof word);
        state = absorb(state, word);
    }
    word = 0;
    if (bytes)
        memcpy(&word, next, bytes);
    return absorb(absorb(state, word), 0);
}
