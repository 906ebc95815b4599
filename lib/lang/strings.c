/* Values as text. What the host knows is written out at once, and arrays stay pieces of their string. */
#include "lang/flow.h"
#include "lang/objects.h"
#include "lang/sparse.h"

#include <inttypes.h>

enum {
    LONGEST_STRING = 1 << 20
};

typedef struct builder {
    evi_machine *m;
    evi_text text; /* since the last piece */
    EVI_VECTOR(evi_value *) pieces;
} builder;

static evi_value *take_text(builder *b)
{
    evi_value *string = b->text.failed ? NULL : evi_string_value(b->m, b->text.length ? b->text.data : "");
    if (!string)
        evi_error_set_host_memory(&b->m->call->error);
    b->m->steps += b->text.length / 128;
    b->text.length = 0;
    return string;
}

static void add_piece(builder *b, evi_value *piece)
{
    if (piece && !evi_vector_push(&b->pieces, piece))
        evi_error_set_host_memory(&b->m->call->error);
}

static evi_value *finish(builder *b)
{
    evi_value *string = take_text(b);
    if (b->pieces.count) {
        add_piece(b, string);
        if ((string =
                 evi_value_sequence(&b->m->graph, EVI_VALUE_STRING, b->pieces.items, (int)b->pieces.count)))
            string->text = "{...}";
    }
    evi_text_free(&b->text);
    evi_vector_free(&b->pieces);
    return evi_call_ok(b->m->call) ? string : NULL;
}

static bool has_room(builder *b)
{
    return evi_call_ok(b->m->call) && evi_take_step(b->m) &&
           (b->text.length <= LONGEST_STRING ||
            evi_fail(&b->m->call->error, EVCL_ERROR_ARGUMENT, "a string is longer than the limit of %d bytes",
                     LONGEST_STRING));
}

static void add_string(builder *b, const evi_value *string)
{
    if (!string->count)
        evi_text_add(&b->text, string->text);
    for (int i = 0; i < string->count && has_room(b); i++)
        if (string->items[i]->kind == EVI_VALUE_STRING) {
            evi_text_add(&b->text, string->items[i]->text);
        } else {
            add_piece(b, take_text(b));
            add_piece(b, string->items[i]);
        }
}

/* The piece is a copy, since the array may change before the string is printed. */
static void add_data(builder *b, evi_value *value, evi_placeholder how)
{
    evi_machine *m = b->m;
    const evcl_dtype dtype = value->view.dtype;
    const bool is_scalar = value->kind == EVI_VALUE_NUMBER || value->immutable;
    const bool names_type = how.as_repr && is_scalar && !(value->view.flags & EVCL_ARRAY_WEAK);
    evcl_array scalar;
    how.as_repr &= !is_scalar;
    if (names_type)
        evi_text_printf(&b->text, "np.%s%s", dtype == EVCL_BOOL ? "" : evcl_dtype_name(dtype),
                        dtype == EVCL_BOOL ? "" : "(");
    evi_pin(m, value);
    if (value->kind == EVI_VALUE_NUMBER && value->number.kind == EVI_KIND_SIGNED) {
        evi_format_integer(&b->text, value->number.integer, &how.spec);
    } else if (evi_known_scalar(value, &scalar)) {
        uint64_t element[2];
        evi_scalar_store(&scalar, dtype, element);
        evi_format_element(&b->text, dtype, element, &how.spec);
    } else {
        evi_value *copy = evi_converted(m, value, evi_value_dtype(m, value));
        if (copy)
            copy->placeholder = evi_graph_copy(&m->graph, &how, sizeof how);
        add_piece(b, take_text(b));
        add_piece(b, copy);
    }
    evi_text_add(&b->text, !names_type ? "" : dtype == EVCL_BOOL ? "_" : ")");
}

/* As SciPy's repr(). */
static void add_sparse(builder *b, evi_value *matrix)
{
    evi_value *count = evi_sparse_attribute(b->m, matrix, "nnz");
    evi_text_printf(&b->text, "<Compressed Sparse Row sparse %s of dtype '%s'\n\twith ",
                    matrix->text ? "matrix" : "array", evcl_dtype_name(matrix->view.dtype));
    if (count)
        add_data(b, count, (evi_placeholder){.as_repr = false});
    evi_text_printf(&b->text, " stored elements and shape (%" PRId64 ", %" PRId64 ")>", matrix->view.shape[0],
                    matrix->view.shape[1]);
}

/* NOLINTNEXTLINE(misc-no-recursion): a value has a bounded depth */
static void add_value(builder *b, evi_value *value, bool as_repr)
{
    const bool is_list = value->kind == EVI_VALUE_LIST;
    const char *quote = as_repr ? "'" : "";
    if (value->kind == EVI_VALUE_NUMBER || value->kind == EVI_VALUE_ARRAY) {
        add_data(b, value, (evi_placeholder){.as_repr = as_repr});
    } else if (value->kind == EVI_VALUE_STRING) {
        evi_text_add(&b->text, quote);
        add_string(b, value);
        evi_text_add(&b->text, quote);
    } else if (evi_value_is_sequence(value) || value->kind == EVI_VALUE_SLICE) {
        evi_text_add(&b->text, is_list ? "[" : value->kind == EVI_VALUE_SLICE ? "slice(" : "(");
        for (int i = 0; i < value->count && has_room(b); i++) {
            evi_text_add(&b->text, i ? ", " : "");
            add_value(b, value->items[i], true);
        }
        evi_text_add(&b->text, is_list ? "]" : value->count == 1 ? ",)" : ")");
    } else if (value->kind == EVI_VALUE_SPARSE) {
        add_sparse(b, value);
    } else if (value->kind == EVI_VALUE_DICT) {
        evi_text_add(&b->text, "{");
        for (int i = 0; i < value->count && has_room(b); i++) {
            evi_text_add(&b->text, i % 2 ? ": " : i ? ", " : "");
            add_value(b, value->items[i], true);
        }
        evi_text_add(&b->text, "}");
    } else if (value->kind == EVI_VALUE_DTYPE && value->view.dtype) {
        evi_text_printf(&b->text, as_repr ? "dtype('%s')" : "%s", evcl_dtype_name(value->view.dtype));
    } else if (value->kind == EVI_VALUE_NONE || value->kind == EVI_VALUE_ELLIPSIS) {
        evi_text_add(&b->text, value->kind == EVI_VALUE_NONE ? "None" : "Ellipsis");
    } else if (evi_check_usable(b->m, value)) {
        evi_error_set(&b->m->call->error, EVCL_ERROR_ARGUMENT, "%s cannot be shown as text",
                      evi_value_kind_name(value));
    }
}

static bool has_spec(const evi_format_spec *spec)
{
    return spec->width || spec->sign || spec->separator || spec->type || spec->has_precision;
}

evi_value *evi_string_of(evi_machine *m, evi_value *value, const evi_placeholder *how)
{
    builder b = {.m = m};
    evi_error *error = &m->call->error;
    const bool is_number =
        (value->kind == EVI_VALUE_NUMBER || value->kind == EVI_VALUE_ARRAY) && !value->view.ndim;
    if (has_spec(&how->spec) && is_number) {
        if (evi_format_spec_check(&how->spec, evi_value_is_too_wide(value) ? EVCL_INT64 : value->view.dtype,
                                  error))
            add_data(&b, value, (evi_placeholder){how->spec, false});
        return finish(&b);
    }
    add_value(&b, value, how->as_repr);
    evi_value *plain = finish(&b);
    if (!plain || !has_spec(&how->spec))
        return plain;
    if (plain->count)
        return evi_refuse(m, EVCL_ERROR_ARGUMENT, "a format needs a single number or a plain string, not %s",
                          evi_value_kind_name(value));
    b = (builder){.m = m};
    if (evi_format_spec_check(&how->spec, 0, error))
        evi_format_string(&b.text, plain->text, &how->spec);
    return finish(&b);
}

evi_value *evi_join_strings(evi_machine *m, evi_value *const *strings, int count)
{
    builder b = {.m = m};
    for (int i = 0; i < count && has_room(&b); i++)
        add_string(&b, strings[i]);
    return finish(&b);
}
