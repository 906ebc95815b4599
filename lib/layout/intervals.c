/* A treap: a search tree by each range's beginning, and a heap by a pseudo-random priority. */
#include "layout/intervals.h"

enum {
    LEFT,
    RIGHT
};

static evi_interval *at(const evi_intervals *tree, uint32_t link)
{
    return &tree->slots.items[link - 1];
}

static uint32_t link_of(const evi_intervals *tree, const evi_interval *interval)
{
    return (uint32_t)(interval - tree->slots.items) + 1;
}

/* The field that leads to the interval. */
static uint32_t *link_to(evi_intervals *tree, const evi_interval *interval)
{
    if (!interval->parent)
        return &tree->root;
    uint32_t *children = at(tree, interval->parent)->children;
    return &children[children[RIGHT] == link_of(tree, interval)];
}

static void update_end(const evi_intervals *tree, evi_interval *interval)
{
    interval->furthest_end = interval->range.end;
    for (int side = LEFT; side <= RIGHT; side++)
        if (interval->children[side])
            interval->furthest_end =
                EVI_MAX(interval->furthest_end, at(tree, interval->children[side])->furthest_end);
}

static void update_ends_above(const evi_intervals *tree, const evi_interval *interval)
{
    for (uint32_t link = interval->parent; link; link = at(tree, link)->parent)
        update_end(tree, at(tree, link));
}

static void rotate_up(evi_intervals *tree, evi_interval *child)
{
    uint32_t own = link_of(tree, child), above = child->parent;
    evi_interval *parent = at(tree, above);
    int side = parent->children[RIGHT] == own;
    *link_to(tree, parent) = own;
    child->parent = parent->parent;
    parent->children[side] = child->children[!side];
    if (parent->children[side])
        at(tree, parent->children[side])->parent = above;
    child->children[!side] = above;
    parent->parent = own;
    update_end(tree, parent);
    update_end(tree, child);
}

bool evi_intervals_reserve(evi_intervals *tree, size_t more)
{
    size_t free_slots = tree->slots.count - tree->count;
    return more <= free_slots ||
           (tree->count + more < UINT32_MAX && evi_vector_reserve(&tree->slots, more - free_slots));
}

static uint32_t next_priority(evi_intervals *tree)
{
    uint64_t mixed = ++tree->insertions * UINT64_C(0x9e3779b97f4a7c15);
    return (uint32_t)((mixed ^ mixed >> 31) * UINT64_C(0xbf58476d1ce4e5b9) >> 32);
}

void evi_intervals_insert(evi_intervals *tree, evi_range range, evi_interval_value value)
{
    uint32_t own = tree->first_free ? tree->first_free : (uint32_t)++tree->slots.count, parent = 0;
    evi_interval *added = at(tree, own);
    if (tree->first_free)
        tree->first_free = added->parent;
    uint32_t *link = &tree->root;
    while (*link) {
        evi_interval *passed = at(tree, parent = *link);
        passed->furthest_end = EVI_MAX(passed->furthest_end, range.end);
        link = &passed->children[range.begin >= passed->range.begin];
    }
    *link = own;
    *added = (evi_interval){range, value, range.end, parent, {0, 0}, next_priority(tree)};
    tree->count++;
    while (added->parent && at(tree, added->parent)->priority < added->priority)
        rotate_up(tree, added);
}

void evi_intervals_remove(evi_intervals *tree, evi_interval *interval)
{
    const uint32_t *children = interval->children;
    while (children[LEFT] && children[RIGHT]) {
        evi_interval *left = at(tree, children[LEFT]), *right = at(tree, children[RIGHT]);
        rotate_up(tree, left->priority > right->priority ? left : right);
    }
    uint32_t heir = children[LEFT] | children[RIGHT];
    *link_to(tree, interval) = heir;
    if (heir)
        at(tree, heir)->parent = interval->parent;
    update_ends_above(tree, interval);
    interval->parent = tree->first_free;
    tree->first_free = link_of(tree, interval);
    tree->count--;
}

static bool reaches_past(const evi_intervals *tree, uint32_t link, int64_t position)
{
    return link && at(tree, link)->furthest_end > position;
}

/* The first interval of a subtree that ends after `position`. There must be one. */
static evi_interval *first_ending_after(const evi_intervals *tree, uint32_t link, int64_t position)
{
    for (;;) {
        evi_interval *interval = at(tree, link);
        if (reaches_past(tree, interval->children[LEFT], position))
            link = interval->children[LEFT];
        else if (interval->range.end > position)
            return interval;
        else
            link = interval->children[RIGHT];
    }
}

static evi_interval *if_it_begins_before(evi_interval *interval, int64_t end)
{
    return interval->range.begin < end ? interval : NULL;
}

evi_interval *evi_intervals_first(const evi_intervals *tree, evi_range range)
{
    return reaches_past(tree, tree->root, range.begin)
               ? if_it_begins_before(first_ending_after(tree, tree->root, range.begin), range.end)
               : NULL;
}

evi_interval *evi_intervals_next(const evi_intervals *tree, const evi_interval *interval, evi_range range)
{
    while (!reaches_past(tree, interval->children[RIGHT], range.begin)) {
        while (interval->parent && at(tree, interval->parent)->children[RIGHT] == link_of(tree, interval))
            interval = at(tree, interval->parent);
        if (!interval->parent)
            return NULL;
        evi_interval *successor = at(tree, interval->parent);
        if (successor->range.end > range.begin)
            return if_it_begins_before(successor, range.end);
        interval = successor;
    }
    return if_it_begins_before(first_ending_after(tree, interval->children[RIGHT], range.begin), range.end);
}

void evi_intervals_erase(evi_intervals *tree, evi_range range)
{
    for (evi_interval *met; (met = evi_intervals_first(tree, range));) {
        const evi_range old = met->range;
        const evi_interval_value value = met->value;
        evi_intervals_remove(tree, met);
        if (old.begin < range.begin)
            evi_intervals_insert(tree, (evi_range){old.begin, range.begin}, value);
        if (old.end > range.end)
            evi_intervals_insert(tree, (evi_range){range.end, old.end}, value);
    }
}

void evi_intervals_assign(evi_intervals *tree, evi_range range, evi_interval_value value)
{
    evi_interval *met = evi_intervals_first(tree, range);
    if (met && met->range.begin == range.begin && met->range.end == range.end) {
        met->value = value;
        return;
    }
    evi_intervals_erase(tree, range);
    evi_intervals_insert(tree, range, value);
}

void evi_intervals_release(evi_intervals *tree)
{
    evi_vector_free(&tree->slots);
    *tree = (evi_intervals){0};
}
