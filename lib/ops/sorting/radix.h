/* The kernels that sort rows of keys, with or without values. */
#ifndef EVI_RADIX_H
#define EVI_RADIX_H

#include "runtime/submit/call.h"

/* Where the keys, or the values, come from, go to and pass through: C-order arrays of one shape and dtype. */
typedef struct evi_sort_column {
    evi_operand source, result, spare;
} evi_sort_column;

typedef struct evi_radix_sort {
    evi_call *call;
    int64_t rows, length; /* neither is 0 */
    evcl_dtype key_dtype; /* like the values, of at most 8 bytes */
    bool descending;
    int first_bit, bits; /* those of a key that count: whole bytes, with only zeros above them */
    bool has_values;
    bool clears_digits; /* the result keeps only the bits below first_bit */
    evi_sort_column keys, values;
} evi_radix_sort;

typedef enum evi_sort_route {
    EVI_SORT_DIRECT,   /* the source may be the result, and no spare is used */
    EVI_SORT_BY_SPARE, /* the source may be the result */
    EVI_SORT_APART     /* the source must not be the result, and no spare is used */
} evi_sort_route;

/* Describes a sort of whole keys along the last axis of `keys`. The caller fills in the columns. */
evi_radix_sort evi_radix_describe(evi_call *call, const evcl_array *keys, bool descending);

evi_sort_route evi_radix_route(const evi_radix_sort *sort);

/* Chooses the column's result, which is `out` if that will do, and a spare if the route or `wants_spare` asks
 * for one. The source becomes whichever of them may be sorted from. */
bool evi_radix_place(const evi_radix_sort *sort, evi_sort_column *column, const evi_operand *out,
                     evcl_dtype dtype, bool wants_spare);

bool evi_radix_can_clear_digits(const evi_radix_sort *sort);

bool evi_radix_launch(const evi_radix_sort *sort);

/* Gives up the temporaries that evi_radix_place() made. */
void evi_radix_discard(const evi_radix_sort *sort, const evi_sort_column *column, const evi_operand *out);

#endif
