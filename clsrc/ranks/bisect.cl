/* On a CPU, for rows that fit in a cache: halves the range of values until exactly the wanted elements lie below
 * its end. A step only compares and counts, in whole vectors. They are signed, as those compare fastest. */

#define TOP_BIT ((ORDER_t)1 << (8 * sizeof(ORDER_t) - 1))
#define ORDER_OF(place) ((ORDER_t)(place) ^ TOP_BIT)
#define HIGHEST ((PLACE_t)~TOP_BIT)
#define LOWEST ((PLACE_t)TOP_BIT)

typedef union {
    PLACES_t all;
    ORDERS_t orders;
    PLACE_t at[KEY_LANES];
} places_t;

INLINE PLACE_t least_of(PLACES_t places)
{
    const places_t lanes = {places};
    PLACE_t least = HIGHEST;
    UNROLL for (int k = 0; k < KEY_LANES; k++)
        least = LESSER(least, lanes.at[k]);
    return least;
}

#define GREATEST_OF(places) (~least_of(~(places)))

INLINE int count_through(const places_t *row, int vectors, PLACE_t limit)
{
    places_t above = {0};
    _Pragma("unroll 4") for (int i = 0; i < vectors; i++)
        above.all += row[i].all > limit;
    PLACE_t through = vectors * KEY_LANES;
    UNROLL for (int k = 0; k < KEY_LANES; k++)
        through += above.at[k];
    return through;
}

KERNEL void evcl_kernel(PARAMETERS)
{
    BEGIN_ROUTINE
    places_t places[CAPACITY / KEY_LANES];
    const int vectors = (length + KEY_LANES - 1) / KEY_LANES;
    for (long row = GROUP_ID * share, end = min(row + share, rows); row < end; row++) {
        PLACES_t lows = HIGHEST, highs = LOWEST;
        for (int i = 0; i < vectors; i++) {
            const int left = length - i * KEY_LANES;
            const places_t own = {
                .orders = orders_of(KEYS(load_contiguous)(keys + row * row_stride + i * KEY_LANES, 1, left), flip) ^ TOP_BIT};
            places[i].all = own.all;
            lows = own.all < lows ? own.all : lows;
            highs = own.all > highs ? own.all : highs;
        }
        for (int i = length; i < vectors * KEY_LANES; i++)
            places[vectors - 1].at[i % KEY_LANES] = HIGHEST;
        const PLACE_t least = least_of(lows), greatest = GREATEST_OF(highs);

        for (long k = 0; k < count; k++) {
            const int wanted = RANK_OF(row, k) + 1;
            PLACE_t low = least, high = greatest;
            int through = length; /* the count up to and with `high` */
            while (low < high && through > wanted) {
                const PLACE_t middle = low + (PLACE_t)((ORDER_OF(high) - ORDER_OF(low)) / 2);
                const int counted = count_through(places, vectors, middle);
                low = counted < wanted ? middle + 1 : low;
                high = counted < wanted ? high : middle;
                through = counted < wanted ? through : counted;
            }
            PLACES_t before = LOWEST, after = HIGHEST;
            for (int i = 0; i < vectors; i++) {
                const PLACES_t own = places[i].all;
                /* Without masks, since Oclgrind negates a comparison of vectors wrongly. */
                const PLACES_t within = own > high ? (PLACES_t)LOWEST : own;
                const PLACES_t beyond = own > high ? own : (PLACES_t)HIGHEST;
                before = within > before ? within : before;
                after = beyond < after ? beyond : after;
            }
            const PLACE_t found = GREATEST_OF(before);
            GIVE(row * count + k, ORDER_OF(found), ORDER_OF(through > wanted || through == length ? found : least_of(after)),
                 IS_NAN(ORDER_OF(greatest)));
        }
    }
}
