/* Inserting and deleting along an axis. */
#include "ops/compose.h"
#include "ops/indexing/operands.h"

#include <evcl/building.h>
#include <evcl/selection.h>
#include <evcl/sorting.h>
#include <inttypes.h>

typedef struct edit {
    evcl_array x, places;
    int axis;
    int64_t length; /* of that axis */
} edit;

static bool take_edit(evi_call *call, const evi_request *request, edit *e)
{
    const evcl_insert_params *params = request->params;
    evi_permit_waits(call);
    e->x = evi_array_input(call, "x", request->in[0]);
    e->places = evi_input(call, "places", request->in[1]);
    if (!params->axes.count)
        e->x = evi_reshaped(call, e->x, EVCL_SHAPE(evi_array_size(&e->x)));
    if (!evi_check_integers(call, "places", &e->places) ||
        !evi_choose_axis(call, &params->axes, 0, e->x.ndim, &e->axis))
        return false;
    e->length = e->x.shape[e->axis];
    return true;
}

/* A place that the host knows, from -length to `last`, counted from the start. */
static bool find_place(evi_call *call, const edit *e, int64_t last, int64_t *place)
{
    const evi_wide_integer given = evi_scalar_integer(&e->places);
    *place = (int64_t)(given < 0 ? given + e->length : given);
    if (given < -e->length || given > last)
        evi_fault_explain(&(evi_fault){.kind = given < 0 ? EVI_FAULT_INDEX : EVI_FAULT_UNSIGNED_INDEX,
                                       .value = (int64_t)given,
                                       .length = e->length},
                          &call->error);
    return evi_call_ok(call);
}

/* The same on the device. */
static evcl_array find_places(evi_call *call, const edit *e, int64_t last)
{
    const evcl_array places = evi_from_start(call, e->places, e->length);
    evi_require_within(call, places, last + 1);
    return places;
}

static evcl_array part(const edit *e, int64_t start, int64_t stop)
{
    return evcl_slice(e->x, e->axis, start, stop, 1);
}

static bool put_slices(evi_call *call, const edit *e, evcl_array target, evcl_array places, evcl_array values)
{
    const evcl_put_params params = {sizeof params, EVCL_AXES(e->axis), EVCL_INDEX_CLIP, .unique = true};
    return evi_perform(call,
                       &(evi_request){&evi_operation_put, {&target}, {&places, &values}, .params = &params});
}

/* A new slice moves on by the number of new ones before it, and so does an old one. */
static evcl_array insert_at_places(evi_call *call, const edit *e, evcl_shape shape, evcl_array values)
{
    const int64_t count = shape.dims[e->axis];
    const evcl_array places = evcl_broadcast_to(find_places(call, e, e->length), EVCL_SHAPE(count));
    const evcl_array order = UNARY(argsort, places), sorted = BINARY(take, places, order);
    const evcl_array old = evi_count_from(call, 0, e->length, EVCL_INT64);
    const evcl_array passed = evi_do(call, searchsorted, .in = {&sorted, &old},
                                     .params = EVCL_PARAMS(searchsorted, .side = EVCL_SIDE_RIGHT));
    shape.dims[e->axis] += e->length;
    const evcl_array result = evi_blank(call, e->x.dtype, shape);
    evi_store_into(call, result, evcl_bool(false)); /* a place out of range leaves gaps */
    put_slices(call, e, result, ADD(old, passed), e->x);
    put_slices(call, e, result, ADD(places, UNARY(argsort, order)), values);
    return result;
}

static bool plan_insert(evi_call *call, const evi_request *request)
{
    edit e;
    if (!take_edit(call, request, &e))
        return false;
    if (e.places.ndim > 1 || (e.places.dtype == EVCL_BOOL && !e.places.ndim))
        return evi_fail(&call->error, EVCL_ERROR_SHAPE, "places must be an integer or a vector");
    evcl_array values = evi_cast(call, evi_input(call, "values", request->in[2]), e.x.dtype);
    e.places = e.places.dtype == EVCL_BOOL ? UNARY(flatnonzero, e.places) : e.places;
    if (!evi_call_ok(call))
        return false;

    /* One place takes any number of slices. If it is no vector, they lie along the first axis of the values.
     */
    while (values.ndim > e.x.ndim && values.shape[0] == 1)
        values = evcl_index(values, 0, 0);
    values = evi_padded_front(values, e.x.ndim);
    values = e.places.ndim ? values : evi_axis_moved(values, 0, e.axis);
    evcl_shape shape = evi_array_shape(&e.x);
    shape.dims[e.axis] = evi_array_size(&e.places) == 1 ? values.shape[e.axis] : e.places.shape[0];
    if (!evi_broadcasts_to(&values, &shape))
        return evi_fail(&call->error, EVCL_ERROR_SHAPE, "values of shape %s do not broadcast to shape %s",
                        EVI_ARRAY_SHAPE_TEXT(&values), EVI_SHAPE_TEXT(&shape));
    values = evcl_broadcast_to(values, shape);
    if (!evi_is_known(&e.places))
        return evi_give_result(call, request, insert_at_places(call, &e, shape, values));
    int64_t place;
    return find_place(call, &e, e.length, &place) &&
           evi_give_result(call, request,
                           evi_joined(call,
                                      (evcl_array[]){part(&e, 0, place), values, part(&e, place, e.length)},
                                      3, e.axis));
}

static evcl_array without_one(evi_call *call, const edit *e)
{
    int64_t place = 0;
    if (evi_is_known(&e->places)) {
        find_place(call, e, e->length - 1, &place);
        return evi_joined(call, (evcl_array[]){part(e, 0, place), part(e, place + 1, e->length)}, 2, e->axis);
    }
    const evcl_array gone = evi_reshaped(call, find_places(call, e, e->length - 1), EVCL_SHAPE_0D);
    const evcl_array early =
        BINARY(less, evi_count_from(call, 0, EVI_MAX(e->length - 1, 0), EVCL_INT64), gone);
    return WHERE(evi_padded_back(early, e->x.ndim - e->axis), part(e, 0, -1), part(e, 1, e->length));
}

static bool plan_delete(evi_call *call, const evi_request *request)
{
    edit e;
    evcl_array kept;
    if (!take_edit(call, request, &e))
        return false;
    if (e.places.dtype == EVCL_BOOL) {
        if (!evi_array_has_shape(&e.places, &EVCL_SHAPE(e.length)))
            return evi_fail(&call->error, EVCL_ERROR_SHAPE,
                            "the mask has shape %s, but the axis has length %" PRId64,
                            EVI_ARRAY_SHAPE_TEXT(&e.places), e.length);
        kept = NOT(e.places);
    } else if (evi_array_size(&e.places) == 1) {
        return evi_give_result(call, request, without_one(call, &e));
    } else {
        const evcl_array no = evcl_bool(false);
        kept = evi_blank(call, EVCL_BOOL, EVCL_SHAPE(e.length));
        evi_store_into(call, kept, evcl_bool(true));
        evi_perform(call, &(evi_request){&evi_operation_put, {&kept}, .in = {&e.places, &no}});
    }
    return evi_give_result(call, request,
                           evi_do(call, select_by_mask, .in = {&e.x, &kept},
                                  .params = EVCL_PARAMS(select_by_mask, .axes = EVCL_AXES(e.axis))));
}

#define PARAMS evcl_insert_params
EVI_OPERATION(insert, "insert", plan_insert, 0,
              TAKES(ARGUMENT(TYPED, "arr"), ARGUMENT(INDICES, "obj"), ARGUMENT(ARRAY, "values"),
                    FIELD(AXIS, "?axis", axes)),
              "insert(v, 16, v)", .lowers = true);
EVI_OPERATION(delete, "delete", plan_delete, 0,
              TAKES(ARGUMENT(TYPED, "arr"), ARGUMENT(INDICES, "obj"), FIELD(AXIS, "?axis", axes)),
              "delete(v, mask)", .lowers = true);
