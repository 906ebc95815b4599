/* print(), `raise` and failed assertions. Their text is put together as the program runs, so the caller never
 * waits.
 */
#include "lang/flow.h"
#include "lang/objects.h"

#include "io/array_text.h"
#include "launch/copy.h"
#include "ops/transfer/transfer.h"
#include "runtime/submit/printing.h"

typedef struct piece_params {
    size_t size;
    uint64_t stamp; /* so that equal pieces are not taken for the same work */
    const char *text;
    evi_print_piece piece;
} piece_params;

static bool plan_piece(evi_call *call, const evi_request *request)
{
    const piece_params *params = request->params;
    evi_operand shown = {0};
    call->can_fail = true; /* so it is kept, though it writes nothing */
    return (!params->piece.dtype || evi_select_shown(call, request->in[0], &params->piece.format, &shown)) &&
           evi_call_add_print(call, &params->piece, params->text, &shown);
}

static const evi_operation print_piece = {
    .names = "print", .plan = plan_piece, .parameters = TAKES(ARGUMENT(ARRAY, "x"))};

/* `last` says what becomes of the whole. The arrays among the pieces are dense copies. */
static bool add_pieces(evi_machine *m, const evi_value *string, const evi_print_piece *last)
{
    for (int i = 0; i < EVI_MAX(string->count, 1) && evi_call_ok(m->call); i += 2) {
        evi_value *array = i + 1 < string->count ? string->items[i + 1] : NULL;
        const bool is_last =
            i + 2 >= string->count || (i + 3 == string->count && !*string->items[i + 2]->text);
        piece_params params = {sizeof params, ++m->graph.last_stamp,
                               (string->count ? string->items[i] : string)->text,
                               is_last ? *last : (evi_print_piece){0}};
        evcl_array x = evcl_none();
        if (array && evi_as_array(m, array, "x", &x)) {
            params.piece.dtype = x.dtype;
            params.piece.shape = evi_array_shape(&x);
            params.piece.spec = array->placeholder->spec;
            params.piece.format = m->format;
            params.piece.format.repr = array->placeholder->as_repr;
        }
        evi_perform(m->call, &(evi_request){.operation = &print_piece, .in = {&x}, .params = &params});
        if (is_last)
            break;
    }
    return evi_call_ok(m->call);
}

bool evi_print(evi_machine *m, const evi_value *string)
{
    return string &&
           (!m->params.print ||
            add_pieces(m, string, &(evi_print_piece){.print = m->params.print, .user = m->params.user}));
}

bool evi_raise(evi_machine *m, const char *what, evi_value *message)
{
    const bool on_device = m->paths.count || m->probes;
    evi_text start = {0};
    if (on_device)
        evi_text_printf(&start, "line %d: ", evi_present_line(m));
    if (!evi_in_library(m))
        evi_text_printf(&start, "%s%s", what, message->kind == EVI_VALUE_NONE ? "" : ": ");
    evi_value *parts[] = {start.failed ? NULL : evi_string_value(m, start.length ? start.data : ""),
                          message->kind == EVI_VALUE_NONE
                              ? evi_string_value(m, "")
                              : evi_string_of(m, message, &(evi_placeholder){.as_repr = false})};
    evi_text_free(&start);
    const evi_value *whole = parts[0] && parts[1] ? evi_join_strings(m, parts, 2) : NULL;
    if (!whole)
        return evi_fail_host_memory(&m->call->error);
    return on_device || whole->count ? add_pieces(m, whole, &(evi_print_piece){.fails = true})
                                     : evi_fail(&m->call->error, EVCL_ERROR_ARGUMENT, "%s", whole->text);
}

static evi_value *text_or(evi_machine *m, evi_value *given, const char *name, const char *usual)
{
    return !given ? evi_string_value(m, usual)
           : given->kind == EVI_VALUE_STRING
               ? given
               : evi_refuse(m, EVCL_ERROR_ARGUMENT, "%s must be a string", name);
}

static evi_value *print(evi_machine *m, const evi_builtin *self, evi_value *const *arguments)
{
    const evi_value *values = arguments[0];
    evi_value *between = text_or(m, arguments[1], "sep", " "), *end = text_or(m, arguments[2], "end", "\n");
    evi_value **parts = evi_graph_allocate(&m->graph, (size_t)(2 * values->count + 1) * sizeof(evi_value *));
    int count = 0;
    (void)self;
    for (int i = 0; i < values->count && evi_call_ok(m->call); i++) {
        if (i)
            parts[count++] = between;
        parts[count++] = evi_string_of(m, values->items[i], &(evi_placeholder){.as_repr = false});
    }
    if (!evi_call_ok(m->call))
        return NULL;
    parts[count++] = end;
    return evi_print(m, evi_join_strings(m, parts, count)) ? evi_value_create(&m->graph, EVI_VALUE_NONE)
                                                           : NULL;
}

/* The params have -1 for a zero. */
static bool take_option(evi_machine *m, const evi_value *value, const char *name, int64_t most,
                        int64_t *option)
{
    double given = 0;
    if (!value || !evi_as_real(m, value, name, &given))
        return !value;
    *option = given >= (double)most ? most : given >= 1 ? (int64_t)given : -1;
    return given >= 0 || evi_fail(&m->call->error, EVCL_ERROR_ARGUMENT, "%s cannot be negative", name);
}

static evi_value *set_options(evi_machine *m, const evi_builtin *self, evi_value *const *arguments)
{
    evcl_format_params *format = &m->format;
    int64_t precision = format->precision, edge_items = format->edge_items, line_width = format->line_width;
    (void)self;
    if (m->paths.count || m->probes)
        return evi_refuse(m, EVCL_ERROR_ARGUMENT,
                          "it cannot be in a branch or a loop that the device decides");
    if (!take_option(m, arguments[0], "precision", INT32_MAX, &precision) ||
        !take_option(m, arguments[1], "threshold", INT64_MAX, &format->threshold) ||
        !take_option(m, arguments[2], "edgeitems", INT32_MAX, &edge_items) ||
        !take_option(m, arguments[3], "linewidth", INT32_MAX, &line_width) ||
        !evi_as_bool(m, arguments[4], "suppress", &format->suppress))
        return NULL;
    format->precision = (int)precision;
    format->edge_items = (int)edge_items;
    format->line_width = (int)line_width;
    return evi_array_text_check(format, &m->call->error) ? evi_value_create(&m->graph, EVI_VALUE_NONE) : NULL;
}

const evi_builtin evi_print_builtins[] = {
    {"builtins.print",
     TAKES(ARGUMENT(LIST, "values..."), ARGUMENT(TEXT, "*sep"), ARGUMENT(TEXT, "end"),
           ARGUMENT(UNUSED, "flush")),
     print, 0},
    {"set_printoptions",
     TAKES(ARGUMENT(INTEGER, "?precision"), ARGUMENT(INTEGER, "threshold"), ARGUMENT(INTEGER, "edgeitems"),
           ARGUMENT(INTEGER, "linewidth"), ARGUMENT(FLAG, "suppress")),
     set_options, 0},
    {0},
};
