/* Counts the support of itemsets: how many baskets hold all of a set's items. Each item has a bit vector over
 * the baskets, in uint16 words. One custom reduction counts every pair, and then every triple. */
#include <evcl/evcl.h>

#include <inttypes.h>
#include <stdio.h>

enum {
    ITEMS = 12,
    WORDS = 4096,
    BASKETS = 16 * WORDS
};

static uint16_t bits[ITEMS][WORDS];
static uint32_t pairs[ITEMS][ITEMS], triples[ITEMS][ITEMS][ITEMS];

static bool holds(int basket, int item)
{
    return bits[item][basket / 16] >> basket % 16 & 1;
}

/* Every item is in a quarter of the baskets by chance, and 2, 5 and 9 are also bought together. */
static void fill_baskets(void)
{
    uint64_t state = 1;
    for (int basket = 0; basket < BASKETS; basket++)
        for (int item = 0; item < ITEMS; item++) {
            state = state * 6364136223846793005U + 1442695040888963407U;
            bool together = basket % 10 == 0 && (item == 2 || item == 5 || item == 9);
            if (together || state >> 62 == 0)
                bits[item][basket / 16] |= (uint16_t)(1U << basket % 16);
        }
}

static evcl_status count_on_device(evcl_context *ctx, evcl_queue *q)
{
    /* The words are 16 bits wide, and the counts need 32. */
    evcl_reduction_kernel *support;
    evcl_status status = evcl_reduction_kernel_create(
        &support, ctx,
        EVCL_PARAMS(reduction_kernel, .arguments = "uint16_t x, uint16_t y, uint16_t z", .neutral = "0",
                    .map = "popcount(x & y & z)", .reduce = "a + b", .accumulator = EVCL_UINT32));
    if (status != EVCL_OK)
        return fprintf(stderr, "itemsets: %s\n", evcl_message(NULL)), status;

    /* Broadcasting forms the sets: x[:, None, None], x[:, None] and x meet in every triple of rows. */
    evcl_array x = {0}, of_pairs = {0}, of_triples = {0};
    evcl_upload(q, &x, EVCL_UINT16, EVCL_SHAPE(ITEMS, WORDS), bits, sizeof bits, NULL);
    evcl_array second = evcl_expand_dims(x, 1), first = evcl_expand_dims(second, 1);
    const evcl_reduction_run_params *over_words = EVCL_PARAMS(reduction_run, .axes = EVCL_AXES(-1));
    evcl_reduction_run(q, &of_pairs, support, EVCL_ARGS(evcl_int(UINT16_MAX), second, x), over_words, NULL);
    evcl_reduction_run(q, &of_triples, support, EVCL_ARGS(first, second, x), over_words, NULL);
    evcl_download(q, pairs, sizeof pairs, of_pairs, NULL);
    evcl_download(q, triples, sizeof triples, of_triples, NULL);
    if ((status = evcl_finish(q)) != EVCL_OK)
        fprintf(stderr, "itemsets: %s\n", evcl_message(q));
    return status;
}

static uint32_t count_on_host(int a, int b, int c)
{
    uint32_t count = 0;
    for (int basket = 0; basket < BASKETS; basket++)
        count += holds(basket, a) && holds(basket, b) && holds(basket, c);
    return count;
}

/* Prints the triples that are in a twentieth of the baskets, and checks every count. */
static bool report(void)
{
    int wrong = 0;
    for (int a = 0; a < ITEMS; a++)
        for (int b = a + 1; b < ITEMS; b++) {
            wrong += pairs[a][b] != count_on_host(a, b, b);
            for (int c = b + 1; c < ITEMS; c++) {
                wrong += triples[a][b][c] != count_on_host(a, b, c);
                if (triples[a][b][c] >= BASKETS / 20)
                    printf("{%d, %d, %d} is in %" PRIu32 " of %d baskets; {%d, %d} is in %" PRIu32 "\n", a, b,
                           c, triples[a][b][c], BASKETS, a, b, pairs[a][b]);
            }
        }
    printf("%d counts differ from the host's\n", wrong);
    return wrong == 0;
}

int main(void)
{
    evcl_context *ctx;
    evcl_queue *q;
    evcl_status status = evcl_context_create(&ctx, NULL);
    if (status == EVCL_OK)
        status = evcl_queue_create(&q, ctx, NULL);
    if (status != EVCL_OK) {
        fprintf(stderr, "itemsets: %s\n", evcl_message(NULL));
    } else {
        fill_baskets();
        status = count_on_device(ctx, q);
    }
    evcl_context_destroy(ctx);
    return status != EVCL_OK || !report();
}
