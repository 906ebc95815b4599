/* Rolling: each rolled axis is cut in two, and the pieces are copied to their new places. */
#include "launch/copy.h"
#include "ops/indexing/operands.h"
#include "ops/operation.h"
#include "ops/shaping/assembly.h"
#include "ops/shaping/shaping.h"
#include "ops/shaping/shifted.h"

#include <evcl/view.h>

enum {
    AXES_AT_ONCE = 4, /* the pieces double with each, so more go by way of a temporary */
    LOOK_BACK = 64    /* statements, for the roll that another continues */
};

/* NOLINTNEXTLINE(misc-no-recursion): once for each axis */
static bool copy_rolled(evi_call *call, const evi_operand *to, const evi_operand *from, const int64_t *shifts,
                        evi_axis_set axes)
{
    if (!axes)
        return evi_copy(call, to, from);
    int axis = __builtin_ctz(axes);
    int64_t wrapped = shifts[axis], kept = to->view.shape[axis] - wrapped;
    const evi_operand pieces[] = {evi_part_of(to, axis, wrapped, kept), evi_part_of(from, axis, 0, kept),
                                  evi_part_of(to, axis, 0, wrapped), evi_part_of(from, axis, kept, wrapped)};
    return copy_rolled(call, &pieces[0], &pieces[1], shifts, axes & (axes - 1)) &&
           copy_rolled(call, &pieces[2], &pieces[3], shifts, axes & (axes - 1));
}

/* Each shift is from 0 up to the length of its axis. */
static bool roll(evi_call *call, const evi_operand *to, const evi_operand *from, const int64_t *shifts)
{
    const evcl_shape shape = evi_array_shape(&to->view);
    evi_operand source = *from, between;
    evi_axis_set axes = 0;
    for (int axis = 0; axis < shape.ndim; axis++) {
        if (shifts[axis] && __builtin_popcount(axes) == AXES_AT_ONCE) {
            if (!evi_call_temporary(call, to->view.dtype, &shape, &between) ||
                !copy_rolled(call, &between, &source, shifts, axes))
                return false;
            source = between;
            axes = 0;
        }
        axes |= (evi_axis_set)(shifts[axis] != 0) << axis;
    }
    return copy_rolled(call, to, &source, shifts, axes);
}

static int64_t add_shift(int64_t so_far, int64_t shift, int64_t length)
{
    if (!length)
        return 0;
    int64_t forward = shift % length + (shift % length < 0 ? length : 0);
    return (int64_t)(((uint64_t)so_far + (uint64_t)forward) % (uint64_t)length);
}

static bool roll_as_row(evi_call *call, const evi_operand *to, const evi_operand *x, const int64_t *shifts)
{
    const evcl_shape shape = evi_array_shape(&to->view), length = EVCL_SHAPE(evi_array_size(&to->view));
    evi_operand from = *x, row = {evcl_reshape(to->view, length), to->buffer};
    bool direct = !(row.view.flags & EVCL_ARRAY_FAILED);
    return evi_flatten(call, &from) && (direct || evi_call_temporary(call, to->view.dtype, &length, &row)) &&
           roll(call, &row, &from, shifts) &&
           (direct || evi_copy(call, to, &(evi_operand){evcl_reshape(row.view, shape), row.buffer}));
}

/* Shifts and axes broadcast together. Without axes, `totals` has the one shift of x as a row. */
static bool add_up_shifts(evi_call *call, const evcl_shape *shifts, const evcl_axes *axes,
                          const evcl_array *x, int64_t *totals)
{
    int listed = axes->count ? EVI_MAX(axes->count, 0) : 1, axis = 0;
    if (axes->count < -1 || listed > EVCL_MAX_DIMS)
        return evi_fail(&call->error, EVCL_ERROR_SHAPE, "params lists %d axes", axes->count);
    int count = listed == 1 ? shifts->ndim : listed;
    if (count < 0 || count > EVCL_MAX_DIMS || (shifts->ndim != 1 && shifts->ndim != count))
        return evi_fail(&call->error, EVCL_ERROR_SHAPE, "the %d shifts and the %d axes differ in length",
                        shifts->ndim, listed);
    for (int i = 0; i < count; i++) {
        if (axes->count &&
            !evi_choose_axis(call, &EVCL_AXES(axes->axis[listed == 1 ? 0 : i]), 0, x->ndim, &axis))
            return false;
        totals[axis] = add_shift(totals[axis], shifts->dims[shifts->ndim == 1 ? 0 : i],
                                 axes->count ? x->shape[axis] : evi_array_size(x));
    }
    return true;
}

static bool plan_roll(evi_call *call, const evi_request *request)
{
    const evcl_array *x = request->in[0];
    const evcl_roll_params *params = request->params;
    evi_operand source;
    int64_t totals[EVCL_MAX_DIMS] = {0};
    if (!evi_call_input(call, "x", x, &source) || !evi_keep_in_memory(call, &source) ||
        !add_up_shifts(call, request->shapes[0], &params->axes, x, totals))
        return false;
    const evcl_shape shape = evi_array_shape(x);
    evi_assembly result;
    return evi_assembly_begin(&result, call, source.view.dtype, &shape, &source, 1) &&
           (params->axes.count ? roll : roll_as_row)(call, &result.target, &source, totals) &&
           evi_assembly_finish(&result, call);
}

typedef struct evi_roll {
    evi_operand source;
    int64_t shifts[EVCL_MAX_DIMS];
} evi_roll;

static bool writes_to(const evi_statement *statement, const evi_operand *operand)
{
    for (int i = 0; i < statement->write_count; i++)
        if (evi_operands_overlap(&statement->writes[i].target, operand))
            return true;
    return false;
}

/* The roll whose result x is, if its source is still as it was; or else x with no shifts. */
static evi_roll roll_behind(const evi_graph *graph, const evi_operand *x)
{
    const evi_roll none = {.source = *x};
    const evi_statement *statements = graph->statements.items;
    const size_t count = graph->statements.count, oldest = count - EVI_MIN(count, LOOK_BACK);
    size_t writer = count;
    while (writer > oldest && !writes_to(&statements[writer - 1], x))
        writer--;
    const evi_statement *maker = writer > oldest ? &statements[writer - 1] : NULL;
    if (!maker || !maker->roll || !evi_same_elements(&maker->writes->target.view, &x->view) ||
        maker->roll->source.view.dtype != x->view.dtype ||
        !evi_array_has_shape(&maker->roll->source.view, &maker->shape))
        return none;
    for (const evi_statement *later = maker; later < statements + count; later++)
        if (writes_to(later, &maker->roll->source))
            return none;
    return *maker->roll;
}

/* A roll of a roll adds up the shifts, so that the first is not stored. */
static bool lower_roll(evi_call *call, const evi_request *request)
{
    const evcl_array *x = request->in[0];
    const evcl_axes *axes = &((const evcl_roll_params *)request->params)->axes;
    if (!evi_suits_shifted_loads(call, x) || (!axes->count && x->ndim > 1))
        return evi_perform_whole(call, request, plan_roll);
    const evcl_shape shape = evi_array_shape(x);
    evi_graph *graph = call->graph;
    evi_operand input;
    if (!evi_call_input(call, "x", x, &input))
        return false;
    evi_roll whole = roll_behind(graph, &input);
    return add_up_shifts(call, request->shapes[0], axes, x, whole.shifts) &&
           evi_give_shifted(call, &whole.source, &shape, whole.shifts, EVCL_PAD_WRAP, NULL) &&
           (graph->statements.items[graph->statements.count - 1].roll =
                evi_graph_copy(graph, &whole, sizeof whole));
}

#define PARAMS evcl_roll_params
EVI_OPERATION(roll, "roll", lower_roll, 0,
              TAKES(ARGUMENT(ARRAY, "x|a"), ARGUMENT(SHAPE, "shift"), FIELD(AXES, "?axis", axes)),
              .example = "roll(v, 5)", .lowers = true);
