/* How attention lies in the registers of NVIDIA's warps. Each has STRIPS times 16 queries, whose scores stay there:
 * the sums of the first product lie in the lanes that need them as factors of the second. A form defines:
 *
 *     score_tile()   the scores of the queries against a tile of KEYS keys
 *     add_values()   fades the sums, and adds the weights times a tile of values
 *     VALUE_OF()     the column of the result that a sum belongs to */

#define BLOCK (GROUP / 32 * STRIPS * 16)
#define KEY_UNITS (KEYS / 16)
#define VALUE_UNITS (SPAN / 16)
#define STEPS (SPAN / UNIT_DEPTH)
#define EACH_STRIP EACH_UNIT for (int s = 0; s < STRIPS; s++)
#define EACH_SUM(units) UNROLL for (int u = 0; u < (units); u++) UNROLL for (int i = 0; i < UNIT_SUMS; i++)

/* A lane's sums belong to two queries. */
#define HALF_OF(i) ((i) / 2 % 2)
#define QUERY_OF(s, i) ((WARP * STRIPS + (s)) * 16 + unit_row(LANE, i))

#define OWN_QUERIES(s, step) left_factor(query_tile, (WARP * STRIPS + (s)) * 16, (step) * UNIT_DEPTH)

#define BEGIN_FORM()

typedef float scores_t[STRIPS][KEY_UNITS][UNIT_SUMS];
typedef float sums_t[STRIPS][VALUE_UNITS][UNIT_SUMS];
typedef float per_query_t[STRIPS][2];

#if CELL_BYTES == 2
#define VALUE_OF(u, i) (16 * (u) + unit_column(LANE, i))

INLINE uint4 round_weights(const float *w)
{
    return (uint4)(round_pair(w[0], w[1]), round_pair(w[2], w[3]), round_pair(w[4], w[5]), round_pair(w[6], w[7]));
}
#endif
