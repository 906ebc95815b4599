/* The order in which to multiply many factors: the cheapest one for a few, and greedy steps until there are
 * few. */
#include "ops/linalg/contraction.h"

#include <math.h>

enum {
    MOST_SEARCHED = 8
};

typedef struct search {
    int count;
    evi_label_set labels[EVI_MAX_FACTORS], result;
    int factor[EVI_MAX_FACTORS]; /* where each lies; they ascend */
    const int64_t *lengths;
    evi_pairing *next_step;
    /* For each subset of the factors: the labels of its product, and one half of its best split. */
    evi_label_set kept[1 << MOST_SEARCHED];
    unsigned half[1 << MOST_SEARCHED];
} search;

static double size_of(const search *s, evi_label_set labels)
{
    double size = 1;
    for (int label = 0; labels; label++, labels >>= 1)
        size *= labels & 1 ? (double)s->lengths[label] : 1;
    return fmin(size, 1e200);
}

/* The labels of those factors that are still needed once they are multiplied. */
static evi_label_set kept_by(const search *s, uint64_t subset)
{
    evi_label_set inside = 0, outside = s->result;
    for (int i = 0; i < s->count; i++)
        *(subset >> i & 1 ? &inside : &outside) |= s->labels[i];
    return inside & outside;
}

/* Joins the pair that shrinks the most, among those that share a label if any do. */
static void take_greedy_step(search *s)
{
    int into = 0, from = 1;
    double least = INFINITY;
    bool found_shared = false;
    for (int i = 0; i < s->count; i++)
        for (int j = i + 1; j < s->count; j++) {
            const bool shared = s->labels[i] & s->labels[j];
            if (found_shared && !shared)
                continue;
            const double growth = size_of(s, kept_by(s, UINT64_C(1) << i | UINT64_C(1) << j)) -
                                  size_of(s, s->labels[i]) - size_of(s, s->labels[j]);
            if (growth < least || shared != found_shared) {
                into = i, from = j;
                least = growth;
                found_shared = shared;
            }
        }
    s->labels[into] = kept_by(s, UINT64_C(1) << into | UINT64_C(1) << from);
    *s->next_step++ = (evi_pairing){s->factor[into], s->factor[from], s->labels[into]};
    s->count--;
    for (int i = from; i < s->count; i++) {
        s->labels[i] = s->labels[i + 1];
        s->factor[i] = s->factor[i + 1];
    }
}

static void find_best_splits(search *s)
{
    double cost[1 << MOST_SEARCHED];
    for (unsigned subset = 1; subset < 1U << s->count; subset++) {
        const unsigned others = subset & (subset - 1); /* all but its first factor */
        s->kept[subset] = kept_by(s, subset);
        s->half[subset] = others;
        cost[subset] = others ? INFINITY : 0;
        for (unsigned half = others; half; half = (half - 1) & others) {
            const unsigned rest = subset ^ half;
            const double total = cost[half] + cost[rest] + size_of(s, s->kept[half] | s->kept[rest]);
            if (total < cost[subset]) {
                cost[subset] = total;
                s->half[subset] = half;
            }
        }
    }
}

/* Returns the factor that has the subset's product, which is its first. */
/* NOLINTNEXTLINE(misc-no-recursion): at most MOST_SEARCHED deep */
static int list_steps(search *s, unsigned subset)
{
    if (!s->half[subset]) {
        int only = 0;
        while (subset >> only > 1)
            only++;
        return s->factor[only];
    }
    const int into = list_steps(s, subset ^ s->half[subset]), from = list_steps(s, s->half[subset]);
    *s->next_step++ = (evi_pairing){into, from, s->kept[subset]};
    return into;
}

void evi_order_contraction(const evi_label_set *factors, int count, evi_label_set result,
                           const int64_t *lengths, evi_pairing *steps)
{
    search s = {.count = count, .result = result, .lengths = lengths, .next_step = steps};
    for (int i = 0; i < count; i++) {
        s.labels[i] = factors[i];
        s.factor[i] = i;
    }
    while (s.count > MOST_SEARCHED)
        take_greedy_step(&s);
    find_best_splits(&s);
    list_steps(&s, (1U << s.count) - 1);
}
