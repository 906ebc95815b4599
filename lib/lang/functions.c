/* Matching a call's arguments to parameters. */
#include "lang/names.h"
#include "lang/objects.h"

#include "operations.h"
#include "ops/elementwise/elementwise.h"

#define refuse(m, ...) evi_fail_for_any_lengths(&(m)->call->error, __VA_ARGS__)

static bool place_keyword(evi_machine *m, const evi_parameter *parameters, const evi_value *keyword,
                          evi_value **placed, evi_shared_keywords *shared)
{
    if (keyword->kind != EVI_VALUE_KEYWORD)
        return refuse(m, EVCL_ERROR_SYNTAX, "an argument without a keyword follows one with a keyword");
    for (; parameters->keywords && evi_find_choice(keyword->text, evi_keywords_of(parameters)) < 0;
         parameters++)
        placed++;
    if (!parameters->keywords && shared && evi_place_shared_keyword(shared, keyword))
        return true;
    if (!parameters->keywords || *placed)
        return refuse(m, EVCL_ERROR_ARGUMENT,
                      *placed ? "'%.100s' is given twice" : "it takes no keyword '%.100s'", keyword->text);
    return (*placed = keyword->items[0]);
}

/* x.reshape(2, 3) is x.reshape((2, 3)). */
static bool place_plain(evi_machine *m, const evi_parameter *parameters, evi_value *const *given, int count,
                        evi_value **placed)
{
    int at = 0;
    for (; parameters[at].keywords && *parameters[at].keywords != '*'; at++) {
        bool gathers = strstr(parameters[at].keywords, "...");
        if (gathers && count >= (parameters[at].kind == EVI_TAKES_LIST ? at : at + 2))
            return (placed[at] = evi_value_sequence(&m->graph, EVI_VALUE_TUPLE, given + at, count - at));
        placed[at] = at < count ? given[at] : NULL;
    }
    return count <= at || refuse(m, EVCL_ERROR_ARGUMENT,
                                 "it takes at most %d without a keyword, not %d arguments", at, count);
}

static bool place_arguments(evi_machine *m, const evi_parameter *parameters, evi_value *const *given,
                            int count, evi_value **placed, evi_shared_keywords *shared)
{
    int plain = 0;
    while (plain < count && given[plain]->kind != EVI_VALUE_KEYWORD)
        plain++;
    if (!place_plain(m, parameters, given, plain, placed))
        return false;
    for (int i = plain; i < count; i++)
        if (!place_keyword(m, parameters, given[i], placed, shared))
            return false;
    for (bool optional = false; parameters->keywords; parameters++, placed++) {
        optional |= evi_keywords_of(parameters) != parameters->keywords;
        if (!optional && !*placed)
            return refuse(m, EVCL_ERROR_ARGUMENT, "it needs the argument '%.*s'",
                          (int)strcspn(parameters->keywords, "|."), parameters->keywords);
        if (optional && *placed && (*placed)->kind == EVI_VALUE_NONE && !evi_takes_none(parameters))
            *placed = NULL;
    }
    return true;
}

/* Such as the product of a shape, which the host can then use. NULL without an error for other calls. */
static evi_value *fold_integers(evi_machine *m, const evi_operation *operation, evi_value *const *placed)
{
    const evi_value *list = placed[0];
    const bool adds = operation == &evi_operation_sum, multiplies = operation == &evi_operation_prod;
    if ((!adds && !multiplies && operation != &evi_operation_min && operation != &evi_operation_max) ||
        !evi_value_is_sequence(list) || !list->count || placed[1] || placed[2] || placed[3])
        return NULL;
    int64_t total = 0;
    for (int i = 0; i < list->count; i++) {
        if (list->items[i]->kind != EVI_VALUE_NUMBER || list->items[i]->view.dtype != EVCL_INT64)
            return NULL;
        const int64_t next = (int64_t)list->items[i]->number.integer;
        total = !i           ? next
                : adds       ? (int64_t)((uint64_t)total + (uint64_t)next)
                : multiplies ? (int64_t)((uint64_t)total * (uint64_t)next)
                : (next < total) == (operation == &evi_operation_min) ? next
                                                                      : total;
    }
    return evi_as_array_value(m, evi_integer_value(m, total), "the result", EVCL_INT64);
}

/* NOLINTBEGIN(misc-no-recursion): builtins call a fixed set of others */

evi_value *evi_call_placed(evi_machine *m, const evi_value *function, evi_value *const *placed)
{
    const evi_operation *operation = function->operation;
    if (!operation)
        return function->function->handler(m, function->function, placed);
    evi_value *folded = fold_integers(m, operation, placed);
    return folded || !evi_call_ok(m->call) ? folded
           : evi_is_elementwise(operation) ? evi_apply(m, (evi_op)operation->variant, placed)
                                           : evi_call_operation(m, operation, placed);
}

/* An elementwise function's next argument is `out`, and ravel's is `order`. */
static const char *keyword_after_parameters(const evi_operation *operation, int position)
{
    if (operation && evi_is_elementwise(operation))
        return position == evi_op_describe((evi_op)operation->variant)->arity ? "out" : NULL;
    const bool ravels = operation && (evi_find_choice(".ravel", operation->names) >= 0 ||
                                      evi_find_choice(".flatten", operation->names) >= 0);
    return ravels && position == 1 ? "order" : NULL;
}

static evi_value *call_listed(evi_machine *m, const evi_value *function, evi_value **given, int count)
{
    const evi_operation *operation = function->operation;
    const char *names = operation ? operation->names : function->function->names;
    const bool is_numpys = strncmp(names, "builtins.", strlen("builtins.")) != 0 && !evi_is_private(names) &&
                           strncmp(names, "math.", strlen("math.")) != 0;
    for (int i = 0; is_numpys && i < count; i++) {
        const char *keyword = keyword_after_parameters(operation, i);
        if (given[i]->kind == EVI_VALUE_KEYWORD)
            given[i] = evi_keyword(m, given[i]->text, evi_without_iterators(m, given[i]->items[0]));
        else
            given[i] = keyword ? evi_keyword(m, keyword, given[i]) : evi_without_iterators(m, given[i]);
        if (!given[i])
            return NULL;
    }
    evi_value *placed[EVI_MAX_PARAMETERS + 1] = {0};
    evi_shared_keywords shared = {0};
    if (!place_arguments(m, operation ? operation->parameters : function->function->parameters, given, count,
                         placed, is_numpys ? &shared : NULL))
        return NULL;
    return shared.out || shared.where || shared.initial || shared.dtype || shared.casting || shared.order
               ? evi_call_with_shared_keywords(m, function, placed, &shared)
               : evi_call_placed(m, function, placed);
}

evi_value *evi_call_function(evi_machine *m, const evi_value *function, evi_value *const *arguments,
                             int count)
{
    if (function->kind == EVI_VALUE_DTYPE)
        return evi_call_type(m, function, arguments, count);
    if (function->kind != EVI_VALUE_FUNCTION)
        return evi_refuse_for_any_lengths(m, EVCL_ERROR_ARGUMENT, "%s cannot be called",
                                          evi_value_kind_name(function));
    if (function->definition)
        return evi_refuse_for_any_lengths(m, EVCL_ERROR_ARGUMENT, "this function cannot be called here");
    m->subject = function->text;
    if (function->function == evi_dict_builtins)
        return evi_dict_of_arguments(m, arguments, count);
    evi_value *result = function->is_pythons ? evi_call_as_python(m, function->text, arguments, count) : NULL;
    if (result || !evi_call_ok(m->call))
        return result;
    if (count == 1 && function->operation == &evi_operation_where)
        return evi_call_named(m, "nonzero", arguments, 1);
    evi_value **given = evi_graph_allocate(&m->graph, (size_t)(count + 1) * sizeof(evi_value *));
    if (!given)
        return NULL;
    given[0] = function->count ? function->items[0] : NULL;
    memcpy(given + function->count, arguments, (size_t)count * sizeof(evi_value *));
    return call_listed(m, function, given, function->count + count);
}

evi_value *evi_call_named(evi_machine *m, const char *name, evi_value *const *arguments, int count)
{
    const char *subject = m->subject;
    const evcl_dtype dtype = evi_dtype_named(name, m->call->context->default_float);
    const evi_value *function = !evi_call_ok(m->call) ? NULL
                                : dtype               ? evi_dtype_value(m, dtype, name)
                                                      : evi_find_function(m, name, subject, NULL);
    for (int i = 0; function && i < count; i++)
        if (!arguments[i])
            return NULL;
        else if (!function->operation)
            evi_pin(m, arguments[i]);
    evi_value *result =
        function ? evi_call_function(m, function, arguments, count) : evi_refuse_unknown(m, NULL, name);
    m->subject = subject;
    return result;
}

/* NOLINTEND(misc-no-recursion) */
