/* What the ways to launch a product share: tasks over the output's axes and one more, which is summed. */
#ifndef EVI_PRODUCT_TASK_H
#define EVI_PRODUCT_TASK_H

#include "launch/product.h"

/* Begins a task of the output's shape, whose streams 0 and 1 are x and y. */
void evi_product_begin_task(evi_task *task, const evi_product *product);

/* Once a task has all its streams, adds the summed axis. The first `count` streams step along it. */
void evi_product_add_axis(evi_task *task, int64_t length, const int64_t *strides, int count);

/* The same for the terms of a task that evi_product_begin_task() began. */
void evi_product_add_terms(evi_task *task, const evi_product *product);

/* An element of x or y after its map, if it has one. */
evi_ref evi_product_map_input(const evi_product *product, int which, evi_task *task, evi_ref element);

/* Rounds a sum to the product's dtype, maps it, and writes it to the output. */
void evi_product_write(const evi_product *product, evi_task *task, evi_ref sum);

/* The ways, for an output that has elements and at least one term. */
bool evi_product_by_tiles(const evi_product *product);
bool evi_product_by_sums(const evi_product *product);

/* For one that suits tiles: a complex product as a real one of twice the terms and columns. */
bool evi_product_suits_reals(const evi_product *product);
bool evi_product_by_reals(const evi_product *product);

/* Adds up `parts` results, which lie `stride` apart from `first` on, and finishes the product with them. */
bool evi_product_join_parts(const evi_product *product, const evi_operand *first, int64_t parts,
                            int64_t stride);

#endif
