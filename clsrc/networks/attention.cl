/* What the forms of attention share. A group takes a block of one head's queries through all the keys that they see, a
 * tile at a time. For each query it keeps the highest score so far, and the sums of the weights and of the weighted
 * values relative to that score. When the highest score rises, the sums fade by the same factor. */

#if NUMBER_BYTES == 8
#define SCALE as_double(scale_bits)
#else
#define SCALE as_float((uint)scale_bits)
#endif

#define OF_HEAD(array) (head0 * array##_stride0 + head1 * array##_stride1 + head2 * array##_stride2)

/* IN_PARTS, the first axis of the heads runs through parts of the keys. */
#if IN_PARTS
#define OWN_KEYS LESSER(keys - head0 * part_keys, part_keys)
#else
#define OWN_KEYS keys
#endif

/* A sheet is a slice of one head's columns. Late queries have the most work under a causal mask, so they start first,
 * in a band of sheets whose keys share the cache. */
#define BAND (GROUP > 1 && causal ? 32 : 1)

/* Moves the arrays to the group's sheet, and declares `first_query`, `columns` and `seen_keys`. */
#define BEGIN_ATTENTION(block_queries, block_columns)                                                   \
    BEGIN_ROUTINE                                                                                       \
    const long blocks = (queries + (block_queries) - 1) / (block_queries);                              \
    const long slices = (width + (block_columns) - 1) / (block_columns);                                \
    const ulong sheets = params.groups / blocks, first_sheet = GROUP_ID / (BAND * blocks) * BAND;       \
    const ulong band = LESSER(sheets - first_sheet, BAND), in_band = GROUP_ID - first_sheet * blocks;   \
    const long first_query = (blocks - 1 - (long)(in_band / band)) * (block_queries);                   \
    const long sheet = first_sheet + in_band % band, head = sheet / slices;                             \
    const long first_column = sheet % slices * (block_columns);                                         \
    const long head2 = head % heads2, head1 = head / heads2 % heads1, head0 = head / heads2 / heads1;   \
    const int columns = LESSER(width - first_column, (block_columns));                                  \
    const long seen_keys = causal ? LESSER(keys, LESSER(queries, first_query + (block_queries))) : OWN_KEYS; \
    query += OF_HEAD(query);                                                                            \
    key += OF_HEAD(key);                                                                                \
    value += OF_HEAD(value) + first_column * value_column_stride;                                       \
    out += OF_HEAD(out) + first_column * out_column_stride;

/* What to subtract from scores. While all are -inf, their weights must be 0 and not NaN. */
#define SHIFT_FOR(highest) ((highest) == -INFINITY ? 0 : (highest))
