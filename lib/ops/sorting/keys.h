/* Reading keys in a kernel: by their column, and as integers that sort as they do. */
#ifndef EVI_KEYS_H
#define EVI_KEYS_H

#include "launch/routine.h"
#include "launch/task.h"
#include "ops/sorting/rows.h"

/* What to exclusive-or an integer key with, or the sign bit that negates a float one. */
uint64_t evi_order_flip(evcl_dtype dtype, bool descending);

/* Gives a routine clsrc/item/sort_key.cl and the number `flip`. */
void evi_routine_keys(evi_routine *routine, evcl_dtype dtype, bool descending);

/* The int64 position along the task's last axis. */
evi_ref evi_task_column(evi_task *task);

/* The element of x, of an unsigned dtype or complex128, at the int64 `column` of the task's current row. x
 * has the task's shape but for the last axis. */
evi_ref evi_task_fetch(evi_task *task, const evi_operand *x, evi_ref column);

/* out[..., i] = x[..., columns[..., i]], for int64 columns that are in range. */
bool evi_gather_columns(evi_call *call, const evi_operand *out, const evi_operand *x,
                        const evi_operand *columns);

/* The bits of each key, as one array, or as two for the parts of complex keys. */
typedef struct evi_key_bits {
    evcl_dtype dtype;
    bool descending;
    evi_operand parts[2];
} evi_key_bits;

evi_key_bits evi_key_bits_of(const evi_operand *keys, bool descending);

/* A uint32 or uint64 that sorts as the key does; for complex128, word 0 or the more significant word 1. With
 * `column`, the key is the one at that place of the row. */
evi_ref evi_task_order(evi_task *task, const evi_key_bits *keys, const evi_ref *column, int word);

#endif
