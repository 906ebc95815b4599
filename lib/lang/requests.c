/* From the arguments of a call in a program to an operation's request, and from its outputs to values. */
#include "lang/functions.h"

#include "ir/promote.h"

#include <evcl/view.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

typedef struct binder {
    evi_machine *m;
    evi_request *request;
    unsigned char *params;
    evcl_array *inputs, *outputs;
    evcl_shape *shapes;
    int input_count, shape_count, integer_count;
    bool has_target;
    const evi_value *viewed;
    const evi_value *too_wide; /* among the data */
    char name[32];             /* of the parameter, for messages */
} binder;

static evi_value *rows_of(evi_machine *m, evi_value *x);

/* As in Python, an array is the list of its rows. */
static bool as_list(binder *b, evi_value *value)
{
    evi_machine *m = b->m;
    if (value->kind == EVI_VALUE_ARRAY && value->view.ndim && !(value = rows_of(m, value)))
        return false;
    if (!evi_value_is_sequence(value))
        return evi_fail(&m->call->error, EVCL_ERROR_ARGUMENT, "it takes a tuple or a list of arrays, not %s",
                        evi_value_kind_name(value));
    evcl_arguments *list = evi_graph_allocate(&m->graph, sizeof *list);
    evcl_array *arrays = evi_graph_allocate(&m->graph, (size_t)value->count * sizeof *arrays);
    for (int i = 0; i < value->count && evi_call_ok(m->call); i++)
        evi_as_array(m, evi_as_array_value(m, value->items[i], "each array", 0), "each array", &arrays[i]);
    if (list)
        *list = (evcl_arguments){(size_t)value->count, arrays};
    b->request->list = list;
    return evi_call_ok(m->call);
}

static bool as_input(binder *b, evi_parameter_kind kind, evi_value *value, evcl_array *array)
{
    evi_machine *m = b->m;
    if (kind == EVI_TAKES_SCALAR)
        return evi_as_scalar(m, value, b->name, array);
    if (kind == EVI_TAKES_STREAM || kind == EVI_TAKES_TARGET)
        return evi_as_writable(m, value, b->name, array);
    bool upper = kind == EVI_TAKES_HIGH;
    if ((upper || kind == EVI_TAKES_LOW) && value->kind == EVI_VALUE_NUMBER &&
        (evi_clip_ignores(&value->view, b->inputs, upper) ||
         (evi_value_is_too_wide(value) && evi_dtype_is_integer(b->inputs->dtype) &&
          (value->number.integer > 0) == upper)))
        return true;
    if (kind == EVI_TAKES_DATA && evi_value_is_too_wide(value))
        b->too_wide = value;
    if (kind == EVI_TAKES_TYPED || kind == EVI_TAKES_VIEWED)
        value = evi_as_array_value(m, value, b->name, 0);
    if (kind == EVI_TAKES_VIEWED && value)
        b->viewed = value = evi_view(m, value, value->view);
    if (kind == EVI_TAKES_INDICES && evi_value_is_sequence(value) && !value->count)
        value = evi_array_of_numbers(m, value, EVCL_INT64);
    evcl_dtype target = b->outputs[0].dtype;
    if (kind == EVI_TAKES_VALUES && (value = evi_as_array_value(m, value, b->name, target)) &&
        !evi_casts_same_kind(value->view.dtype, target))
        value = evi_converted(m, value, target);
    return value && evi_as_array(m, value, b->name, array);
}

static bool as_pair(binder *b, const evi_value *value, evcl_array *pair)
{
    if (!evi_value_is_sequence(value) || value->count != 2)
        return evi_fail(&b->m->call->error, EVCL_ERROR_ARGUMENT, "%s must be a pair", b->name);
    return evi_as_array(b->m, value->items[0], b->name, &pair[0]) &&
           evi_as_array(b->m, value->items[1], b->name, &pair[1]);
}

/* A number, a pair, or a pair for each axis. */
static bool as_margins(binder *b, const evi_value *value, evcl_shape *margins)
{
    bool by_axis = evi_value_is_sequence(value) && value->count && evi_value_is_sequence(value->items[0]);
    int count = margins[0].ndim = margins[1].ndim = by_axis ? value->count : 1;
    evcl_shape pair = {.ndim = count <= EVCL_MAX_DIMS};
    for (int axis = 0; axis < count && (pair.ndim == 1 || pair.ndim == 2); axis++) {
        if (!evi_as_shape(b->m, by_axis ? value->items[axis] : value, b->name, &pair))
            return false;
        margins[0].dims[axis] = pair.dims[0];
        margins[1].dims[axis] = pair.dims[pair.ndim == 2];
    }
    return pair.ndim == 1 || pair.ndim == 2 ||
           evi_fail(&b->m->call->error, EVCL_ERROR_SHAPE,
                    "%s must be a number, a pair, or a pair for each of the axes", b->name);
}

/* A count of axes, or a pair of lists of them. */
static bool as_summed_axes(binder *b, const evi_value *value, evcl_axes *pair)
{
    evi_machine *m = b->m;
    int64_t count = 0;
    if (evi_value_is_sequence(value))
        return (value->count == 2 ||
                evi_fail(&m->call->error, EVCL_ERROR_ARGUMENT, "axes has %d items, not 2", value->count)) &&
               evi_as_axes(m, value->items[0], b->name, &pair[0]) &&
               evi_as_axes(m, value->items[1], b->name, &pair[1]);
    if (!evi_as_integer(m, value, b->name, &count))
        return false;
    if (count < 0 || count > EVCL_MAX_DIMS)
        return evi_fail(&m->call->error, EVCL_ERROR_SHAPE, "axes must be from 0 to %d", EVCL_MAX_DIMS);
    pair[1] = count ? (evcl_axes){.count = (int)count} : EVCL_NO_AXES;
    for (int axis = 0; axis < count; axis++)
        pair[1].axis[axis] = axis;
    return true;
}

/* One whose default is a number also takes numbers, as SciPy's trans does. */
static bool as_choice(binder *b, const evi_parameter *parameter, const evi_value *value, int *choice)
{
    int64_t number = 0;
    if (value->kind == EVI_VALUE_STRING || !strstr(parameter->keywords, "=0"))
        return evi_as_choice(b->m, value, b->name, parameter->choices, choice);
    bool is_integer = evi_as_integer(b->m, value, b->name, &number);
    *choice = (int)EVI_MAX(EVI_MIN(number, INT32_MAX), INT32_MIN);
    return is_integer;
}

/* A string in the place of a number goes to the enum that follows the number's field, where 0 means none. */
static bool as_named_scalar(binder *b, const evi_parameter *parameter, const evi_value *value,
                            evcl_array *number)
{
    int *name = (int *)(void *)(number + 1);
    return evi_as_choice(b->m, value, b->name, parameter->choices, name) && ++*name;
}

static bool convert(binder *b, const evi_parameter *parameter, evi_value *value, void *place)
{
    evi_machine *m = b->m;
    evi_error *error = &m->call->error;
    bool flag = false;
    int choice = 0;
    switch (parameter->kind) {
    case EVI_TAKES_PAIR:
        return as_pair(b, value, place);
    case EVI_TAKES_LIST:
        return as_list(b, value);
    case EVI_TAKES_TEXT:
        *(const char **)place = value->text;
        return value->kind == EVI_VALUE_STRING ||
               evi_fail(error, EVCL_ERROR_ARGUMENT, "%s must be a string, not %s", b->name,
                        evi_value_kind_name(value));
    case EVI_TAKES_UNUSED:
        return true;
    case EVI_TAKES_INTEGER:
        return evi_as_integer(m, value, b->name, place);
    case EVI_TAKES_COUNT:
        return evi_as_integer(m, value, b->name, place) &&
               (*(int64_t *)place > 0 ||
                evi_fail(error, EVCL_ERROR_ARGUMENT, "%s is %" PRId64 ", but must be positive", b->name,
                         *(int64_t *)place));
    case EVI_TAKES_FLAG:
        if (parameter->choices ? evi_as_choice(m, value, b->name, parameter->choices, &choice)
                               : evi_as_bool(m, value, b->name, &flag))
            flag |= choice;
        if (parameter->place == EVI_IN_REQUEST)
            *(int64_t *)place = flag;
        else
            *(bool *)place = flag;
        return evi_call_ok(m->call);
    case EVI_TAKES_REAL:
        return evi_as_real(m, value, b->name, place);
    case EVI_TAKES_NONZERO:
        return evi_as_real(m, value, b->name, place) &&
               (*(double *)place != 0 || evi_fail(error, EVCL_ERROR_ARGUMENT, "%s must not be 0", b->name));
    case EVI_TAKES_DTYPE:
        return evi_as_dtype(m, value, b->name, place);
    case EVI_TAKES_CHOICE:
        return as_choice(b, parameter, value, place);
    case EVI_TAKES_SCALAR:
        return parameter->choices && value->kind == EVI_VALUE_STRING
                   ? as_named_scalar(b, parameter, value, place)
                   : as_input(b, parameter->kind, value, place);
    case EVI_TAKES_SHAPE:
        return evi_as_shape(m, value, b->name, place);
    case EVI_TAKES_MARGINS:
        return as_margins(b, value, place);
    case EVI_TAKES_AXES:
    case EVI_TAKES_AXES_OR_NONE:
        return evi_as_axes(m, value, b->name, place);
    case EVI_TAKES_AXIS:
    case EVI_TAKES_AXIS_OR_NONE:
        ((evcl_axes *)place)->count = 1;
        return evi_as_axis(m, value, b->name, ((evcl_axes *)place)->axis);
    case EVI_TAKES_SUMMED_AXES:
        return as_summed_axes(b, value, place);
    default:
        return as_input(b, parameter->kind, value, place);
    }
}

static void *next_place(binder *b, evi_parameter_kind kind)
{
    switch (kind) {
    case EVI_TAKES_TARGET:
        b->has_target = true;
        return b->outputs;
    case EVI_TAKES_LIST:
        return NULL;
    case EVI_TAKES_TEXT:
        return &b->request->text;
    case EVI_TAKES_INTEGER:
    case EVI_TAKES_COUNT:
    case EVI_TAKES_FLAG:
        return &b->request->integers[b->integer_count++];
    case EVI_TAKES_REAL:
    case EVI_TAKES_NONZERO:
        return &b->request->real;
    case EVI_TAKES_DTYPE:
        return &b->request->dtype;
    case EVI_TAKES_SHAPE:
    case EVI_TAKES_MARGINS:
        return &b->shapes[b->shape_count++];
    default:
        b->inputs[b->input_count] = evcl_none();
        b->request->in[b->input_count] = &b->inputs[b->input_count];
        return &b->inputs[b->input_count++];
    }
}

/* What stands after '=' in the keywords: None, True, an integer or a string. */
static evi_value *default_of(evi_graph *graph, const char *text)
{
    if (*text != '\'' && *text != 'N')
        return evi_value_number(graph, evi_number_integer(*text == 'T' ? 1 : strtoll(text, NULL, 10)), true);
    evi_value *value = evi_value_create(graph, *text == 'N' ? EVI_VALUE_NONE : EVI_VALUE_STRING);
    char *string = evi_graph_allocate(graph, strlen(text));
    if (string && value) {
        snprintf(string, strlen(text) - 1, "%s", text + 1); /* without the quotes */
        value->text = string;
    }
    return string ? value : NULL;
}

static bool bind(binder *b, const evi_parameter *parameter, evi_value *value)
{
    evcl_array ignored;
    const char *keywords = evi_keywords_of(parameter);
    size_t length = EVI_MIN(strcspn(keywords, "|=."), sizeof b->name - 1);
    memcpy(b->name, keywords, length);
    b->name[length] = '\0';
    void *place = parameter->place == EVI_IN_REQUEST  ? next_place(b, parameter->kind)
                  : parameter->place == EVI_IN_PARAMS ? (void *)(b->params + parameter->offset)
                                                      : &ignored;
    evi_parameter_kind kind = parameter->kind;
    if (!value && strchr(keywords, '='))
        value = default_of(&b->m->graph, strchr(keywords, '=') + 1);
    if (!value)
        return evi_call_ok(b->m->call);
    if (value->kind == EVI_VALUE_NONE && evi_takes_none(parameter))
        return b->request->flattens = true;
    if (value->kind == EVI_VALUE_NONE && kind == EVI_TAKES_INTEGER && strchr(keywords, '='))
        return (*(int64_t *)place = EVCL_NONE);
    if (kind != EVI_TAKES_DATA && kind != EVI_TAKES_LOW && kind != EVI_TAKES_HIGH)
        evi_pin(b->m, value);
    for (int i = 0; value->kind == EVI_VALUE_TUPLE && i < value->count;
         i++) /* as in x.reshape(rows, columns) */
        evi_pin(b->m, value->items[i]);
    return convert(b, parameter, value, place);
}

static evi_value *rows_of(evi_machine *m, evi_value *x)
{
    enum {
        MOST_ROWS = 1 << 16
    };
    if (x->view.shape[0] > MOST_ROWS)
        return evi_refuse(m, EVCL_ERROR_SHAPE, "it gives at most %d arrays", MOST_ROWS);
    evi_value **rows = evi_graph_allocate(&m->graph, (size_t)x->view.shape[0] * sizeof(evi_value *));
    for (int i = 0; rows && i < x->view.shape[0]; i++)
        rows[i] = evi_get_item(m, x, evi_value_number(&m->graph, evi_number_integer(i), true));
    return rows ? evi_value_sequence(&m->graph, EVI_VALUE_TUPLE, rows, (int)x->view.shape[0]) : NULL;
}

static evi_value *result_of(const binder *b, int index)
{
    const evi_operation *operation = b->request->operation;
    const evcl_array *out = &b->outputs[index];
    bool is_view = b->viewed && evi_nested_operand(out).buffer == b->viewed->storage->buffer;
    evi_value *value = is_view ? evi_view(b->m, b->viewed, *out) : evi_result_value(b->m, *out);
    if (value && is_view && !out->ndim && !operation->gives_arrays)
        return evi_as_typed_scalar(b->m, value, out->dtype);
    if (value)
        value->immutable &= !operation->gives_arrays;
    return value && !index && operation->unstacks ? rows_of(b->m, value) : value;
}

static evi_value *results_of(const binder *b)
{
    const evi_operation *operation = b->request->operation;
    evi_value *items[EVI_MAX_OUTPUTS];
    int count = 0;
    for (int i = b->has_target; i < EVI_MAX_OUTPUTS; i++)
        if (b->outputs[i].dtype && !(items[count++] = result_of(b, i)))
            return NULL;
    bool listed = operation->results && *operation->results == '.';
    if (count < 2 && !listed)
        return count ? items[0] : evi_value_create(&b->m->graph, EVI_VALUE_NONE);
    evi_value *tuple = evi_value_sequence(&b->m->graph, EVI_VALUE_TUPLE, items, count);
    if (tuple && !listed)
        tuple->text = operation->results;
    return tuple;
}

evi_value *evi_call_operation(evi_machine *m, const evi_operation *operation, evi_value *const *arguments)
{
    struct {
        evi_request request;
        evcl_array inputs[EVI_MAX_INPUTS], outputs[EVI_MAX_OUTPUTS];
        evcl_shape shapes[2];
        uint64_t params[EVI_MAX_PARAMS_BYTES / sizeof(uint64_t)];
    } room = {.request = {operation, .shapes = {&room.shapes[0], &room.shapes[1]}, .params = room.params}};
    binder b = {m,           &room.request, (unsigned char *)room.params,
                room.inputs, room.outputs,  .shapes = room.shapes};
    for (int i = 0; i < EVI_MAX_OUTPUTS; i++)
        room.request.out[i] = &room.outputs[i];
    for (int i = 0; operation->parameters[i].keywords; i++)
        if (!bind(&b, &operation->parameters[i], arguments[i]))
            return NULL;
    room.params[0] = sizeof room.params;
    return evi_perform(m->call, &room.request) &&
                   (!b.too_wide || evi_value_check_fits(&m->graph, b.too_wide, room.outputs->dtype))
               ? results_of(&b)
               : NULL;
}
