/* Python's view of values, and the little that the library needs beyond what programs have. */
#include "lang/flow.h"
#include "lang/names.h"
#include "lang/objects.h"

#include <evcl/view.h>

static bool is_pythons_number(const evi_value *x)
{
    return x->kind == EVI_VALUE_NUMBER || (x->kind == EVI_VALUE_ARRAY && (x->view.flags & EVCL_ARRAY_WEAK));
}

static bool is_of_number_type(evi_machine *m, evi_value *x, evi_value *type)
{
    const evi_kind kind = x->kind == EVI_VALUE_NUMBER ? x->number.kind : evi_dtype_category(x->view.dtype);
    const evcl_dtype dtype = type->view.dtype;
    if (dtype && type->text && is_pythons_number(x))
        return kind == evi_dtype_category(dtype) || (kind == EVI_KIND_BOOL && dtype == EVCL_INT64);
    if (is_pythons_number(x))
        return dtype == EVCL_BOOL && kind == EVI_KIND_BOOL;
    /* Of NumPy's scalars, only float64 and complex128 are Python's numbers too. */
    if (x->kind != EVI_VALUE_ARRAY || !x->immutable || (type->text && dtype == EVCL_INT64))
        return false;
    const evi_value *answer = evi_call_by_name(m, "issubdtype", x, type);
    return answer && answer->number.integer;
}

static bool is_of_type(evi_machine *m, evi_value *x, evi_value *type)
{
    static const evi_value_kind kinds[] = {EVI_VALUE_ARRAY,  EVI_VALUE_TUPLE, EVI_VALUE_LIST, EVI_VALUE_DICT,
                                           EVI_VALUE_STRING, EVI_VALUE_SLICE, EVI_VALUE_RANGE};
    if (type->kind == EVI_VALUE_DTYPE)
        return (x->kind == EVI_VALUE_ARRAY || x->kind == EVI_VALUE_NUMBER) && is_of_number_type(m, x, type);
    const int which =
        type->function ? evi_find_choice(type->text, "ndarray|tuple|list|dict|str|slice|range") : -1;
    return which < 0 ? evi_fail(&m->call->error, EVCL_ERROR_ARGUMENT, "it takes a type, or a tuple of types")
                     : x->kind == kinds[which] && !x->immutable;
}

static evi_value *is_instance(evi_machine *m, const evi_builtin *self, evi_value *const *arguments)
{
    const evi_value *types = arguments[1];
    const bool several = types->kind == EVI_VALUE_TUPLE;
    bool found = false;
    (void)self;
    for (int i = 0; i < (several ? types->count : 1); i++)
        found |= is_of_type(m, arguments[0], several ? types->items[i] : arguments[1]);
    return evi_bool_value(m, found);
}

static evi_value *is_callable(evi_machine *m, const evi_builtin *self, evi_value *const *arguments)
{
    (void)self;
    return evi_bool_value(m,
                          arguments[0]->kind == EVI_VALUE_FUNCTION || arguments[0]->kind == EVI_VALUE_DTYPE);
}

/* NOLINTNEXTLINE(misc-no-recursion): once for each axis */
static evi_value *nested_lists(evi_machine *m, evi_value *x)
{
    if (x && !x->view.ndim) {
        x->immutable = true;
        x->view.flags |= EVCL_ARRAY_WEAK;
        return x;
    }
    evi_value **rows =
        x ? evi_graph_allocate(&m->graph, (size_t)x->view.shape[0] * sizeof(evi_value *)) : NULL;
    for (int i = 0; rows && i < x->view.shape[0]; i++)
        if (!evi_take_step(m) || !(rows[i] = nested_lists(m, evi_view(m, x, evcl_index(x->view, 0, i)))))
            return NULL;
    return rows ? evi_value_sequence(&m->graph, EVI_VALUE_LIST, rows, (int)x->view.shape[0]) : NULL;
}

/* The numbers stay on the device, in one copy of the array. */
static evi_value *to_list(evi_machine *m, const evi_builtin *self, evi_value *const *arguments)
{
    enum {
        MOST_NUMBERS = 1 << 16
    };
    evi_value *x = arguments[0];
    const evcl_dtype own = x->view.dtype;
    (void)self;
    m->graph.lengths_decide_form = true;
    if (!x->view.ndim)
        return evi_call_by_name(m, ".item", x);
    for (int axis = 0; axis < x->view.ndim; axis++)
        if (EVI_MAX(x->view.shape[axis], evi_array_size(&x->view)) > MOST_NUMBERS)
            return evi_refuse(m, EVCL_ERROR_SHAPE, "at most %d items can be listed; use an array",
                              MOST_NUMBERS);
    const char *type = evi_dtype_is_complex(own) ? "complex" : evi_dtype_is_inexact(own) ? "float" : "int";
    const evcl_dtype dtype =
        own == EVCL_BOOL || own == EVCL_UINT64 ? own : evi_dtype_named(type, m->call->context->default_float);
    return nested_lists(m, evi_converted(m, x, dtype));
}

static evi_value *refuse_call(evi_machine *m, const evi_builtin *self, evi_value *const *arguments)
{
    (void)self;
    (void)arguments;
    return evi_refuse(m, EVCL_ERROR_ARGUMENT, "it is only a type here; use empty() or asarray()");
}

/* Waits for a number. */
static evi_value *fetched(evi_machine *m, const evi_builtin *self, evi_value *const *arguments)
{
    evcl_array scalar;
    (void)self;
    if (!evi_known_scalar(arguments[0], &scalar) &&
        !(evi_check_may_wait(m) && evi_fetch(m, arguments[0], &scalar)))
        return NULL;
    return evi_value_number(&m->graph, evi_number_from_scalar(&scalar), false);
}

/* A function of the library, with its first arguments. */
static evi_value *partial(evi_machine *m, const evi_builtin *self, evi_value *const *arguments)
{
    evi_value *function =
        evi_value_sequence(&m->graph, EVI_VALUE_FUNCTION, arguments[1]->items, arguments[1]->count);
    (void)self;
    if (function) {
        function->linked = arguments[0]->linked;
        function->definition = arguments[0]->definition;
        function->text = arguments[0]->text + 1;
    }
    return function;
}

/* An object whose attributes are the values, by names that '|' splits. */
static evi_value *record(evi_machine *m, const evi_builtin *self, evi_value *const *arguments)
{
    (void)m;
    (void)self;
    arguments[1]->text = arguments[0]->text;
    return arguments[1];
}

static evi_value *device_dtypes(evi_machine *m, const evi_builtin *self, evi_value *const *arguments)
{
    evi_value *dtypes[EVI_DTYPE_END];
    int count = 0;
    (void)self;
    (void)arguments;
    for (evcl_dtype dtype = EVCL_BOOL; dtype < (evcl_dtype)EVI_DTYPE_END; dtype++)
        if (!evi_dtype_needs_doubles(dtype) || m->call->context->device.target.doubles)
            dtypes[count++] = evi_dtype_value(m, dtype, NULL);
    return evi_value_sequence(&m->graph, EVI_VALUE_LIST, dtypes, count);
}

static const evi_parameter one[] = {ARGUMENT(UNUSED, "x"), {0}};
static const evi_parameter one_and_more[] = {ARGUMENT(UNUSED, "first"), ARGUMENT(LIST, "others..."), {0}};

const evi_builtin evi_inspection_builtins[] = {
    {"builtins.isinstance", TAKES(ARGUMENT(UNUSED, "x"), ARGUMENT(UNUSED, "types")), is_instance, 0},
    {"builtins.callable", one, is_callable, 0},
    {".tolist", one, to_list, 0},
    {"ndarray", TAKES(ARGUMENT(LIST, "arguments...")), refuse_call, 0},
    {"_fetched", one, fetched, 0},
    {"_partial", one_and_more, partial, 0},
    {"_record", one_and_more, record, 0},
    {"_device_dtypes", (const evi_parameter[]){{0}}, device_dtypes, 0},
    {0},
};
