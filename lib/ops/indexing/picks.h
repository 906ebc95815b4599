/* The elements that arrays of indices name in another array, for gathers and scatters alike. */
#ifndef EVI_PICKS_H
#define EVI_PICKS_H

#include "ops/operation.h"

#include <evcl/indexing.h>

/* evcl_index_mode in order, as programs spell it. */
#define EVI_INDEX_MODES "raise|wrap|clip"

typedef struct evi_pick {
    evi_operand indices; /* they broadcast to the shape of the picks */
    int64_t length, stride;
} evi_pick;

/* Element (i, j, ...) of `shape` lies at the walk's position in `array`, plus each index times its stride. */
typedef struct evi_picks {
    evi_operand array;
    evcl_shape shape;
    evi_walk walk;
    evcl_index_mode mode;
    bool silent;   /* indices out of range are expected, and are not reported */
    bool unravels; /* the one index counts in C order through an array that no single stride covers */
    int count;
    evi_pick picks[EVCL_MAX_DIMS];
} evi_picks;

/* NumPy's integer-array indexing: each of `axes` has an array in `indices`. Those broadcast together, and
 * their axes come after the first `place` of the array's other axes. */
bool evi_picks_on_axes(evi_picks *picks, evi_call *call, const evi_operand *array, evi_axis_set axes,
                       const evi_operand *indices, int place);

/* Each row along an axis has its own row of indices. */
bool evi_picks_along_axis(evi_picks *picks, evi_call *call, const evi_operand *array,
                          const evi_operand *indices, int along);

/* The picks of evcl_take() or evcl_take_along_axis(). */
bool evi_picks_of_take(evi_picks *picks, evi_call *call, const evi_operand *array, const evcl_array *indices,
                       bool along_axis, const evcl_take_params *params);

typedef struct evi_location {
    evi_ref offset; /* int64, from the array's first element */
    evi_ref valid;
} evi_location;

/* In a task of the picks' shape. It reports the indices that are out of range. */
evi_location evi_picks_locate(evi_task *task, const evi_picks *picks);

/* For picks without elements, whose indices no such task would see. */
bool evi_picks_check_if_empty(evi_call *call, const evi_picks *picks);

bool evi_gather(evi_call *call, const evi_operand *to, const evi_picks *picks);

/* `values` broadcasts to the picks' shape, and is converted as by evcl_astype(). It and the indices may
 * overlap the array. */
bool evi_scatter(evi_call *call, const evi_picks *picks, const evi_operand *values, bool unique);
bool evi_scatter_add(evi_call *call, const evi_picks *picks, const evi_operand *values);

/* x[indices], x[indices] = values and add.at(), for programs. The list and the first two integers of a
 * request are the indices, axes and place of evi_picks_on_axes(). */
extern const struct evi_operation evi_indexed_load, evi_indexed_store, evi_indexed_add;
/* The first, for indices without axes that are known to be in range. It takes no kernel of its own. */
extern const struct evi_operation evi_unchecked_load;
bool evi_picks_of_subscript(evi_picks *picks, evi_call *call, const evi_request *request,
                            const evcl_array *x);

#endif
