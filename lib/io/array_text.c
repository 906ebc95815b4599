#include "io/array_text.h"

#include "io/element_text.h"
#include "io/text_pieces.h"

#include <inttypes.h>
#include <string.h>

enum {
    DEFAULT_PRECISION = 8,
    DEFAULT_EDGE_ITEMS = 3,
    DEFAULT_LINE_WIDTH = 75,
    DEFAULT_THRESHOLD = 1000
};

static const char repr_opening[] = "array(";

static bool check_option(const char *name, int64_t value, bool can_be_zero, evi_error *error)
{
    if (value >= (can_be_zero ? -1 : 0))
        return true;
    return evi_fail(error, EVCL_ERROR_ARGUMENT,
                    "%s is %" PRId64 "; it must be positive, %sor 0 for the default", name, value,
                    can_be_zero ? "-1 for zero, " : "");
}

bool evi_array_text_check(const evcl_format_params *params, evi_error *error)
{
    return check_option("precision", params->precision, true, error) &&
           check_option("edge_items", params->edge_items, false, error) &&
           check_option("line_width", params->line_width, false, error) &&
           check_option("threshold", params->threshold, true, error);
}

static int64_t option(int64_t value, int64_t default_value)
{
    return value == 0 ? default_value : value < 0 ? 0 : value;
}

/* Saturates, since a broadcast view can stand for more elements than a number holds. */
static uint64_t element_count(const evcl_shape *shape)
{
    uint64_t count = 1;
    for (int axis = 0; axis < shape->ndim; axis++)
        if (__builtin_mul_overflow(count, shape->dims[axis], &count))
            count = UINT64_MAX;
    return count;
}

static bool is_over_threshold(const evcl_shape *shape, const evcl_format_params *params)
{
    return element_count(shape) > (uint64_t)option(params->threshold, DEFAULT_THRESHOLD);
}

evcl_shape evi_array_text_shown_shape(const evcl_shape *shape, const evcl_format_params *params)
{
    evcl_shape shown = *shape;
    if (!is_over_threshold(shape, params))
        return shown;
    int64_t both_edges = 2 * option(params->edge_items, DEFAULT_EDGE_ITEMS);
    for (int axis = 0; axis < shown.ndim; axis++)
        if (shown.dims[axis] > both_edges)
            shown.dims[axis] = both_edges;
    return shown;
}

typedef struct printer {
    evi_text *text;
    const evcl_shape *shape;
    evcl_shape shown;
    bool repr;
    int64_t line_width;
    size_t line_start; /* where in the text the current line starts */
} printer;

static int64_t column(const printer *p)
{
    return (int64_t)(p->text->length - p->line_start);
}

/* The column inside that many brackets. */
static int indent(const printer *p, int depth)
{
    return (p->repr ? (int)strlen(repr_opening) : 0) + depth;
}

static void break_line(printer *p, int newlines, int depth)
{
    evi_text_repeat(p->text, '\n', newlines);
    p->line_start = p->text->length;
    evi_text_repeat(p->text, ' ', indent(p, depth));
}

static void add_comma(const printer *p)
{
    if (p->repr)
        evi_text_add(p->text, ",");
}

/* Separates two items of the last axis, of which the second is `width` wide. */
static void separate_in_row(printer *p, size_t width)
{
    add_comma(p);
    /* Every line leaves room for all that could close the array. */
    int closing_width = p->shape->ndim + (p->repr ? 1 : 0);
    if (column(p) + 1 + (int64_t)width + closing_width <= p->line_width) {
        evi_text_add(p->text, " ");
        return;
    }
    evi_text *text = p->text;
    while (!text->failed && text->data[text->length - 1] == ' ')
        text->data[--text->length] = '\0';
    break_line(p, 1, p->shape->ndim);
}

static void separate(printer *p, int axis, size_t next_width)
{
    int inner_axes = p->shape->ndim - 1 - axis;
    if (inner_axes == 0) {
        separate_in_row(p, next_width);
        return;
    }
    add_comma(p);
    break_line(p, inner_axes, axis + 1);
}

/* Moves `index` on to the next element, and appends all that lies between the two. */
static void step(printer *p, int64_t index[EVCL_MAX_DIMS], size_t next_width)
{
    int last_axis = p->shape->ndim - 1, axis = last_axis;
    for (; ++index[axis] == p->shown.dims[axis] && axis > 0; axis--)
        index[axis] = 0;
    evi_text_repeat(p->text, ']', last_axis - axis);
    if (p->shown.dims[axis] < p->shape->dims[axis] && index[axis] == p->shown.dims[axis] / 2) {
        separate(p, axis, strlen("..."));
        evi_text_add(p->text, "...");
    }
    separate(p, axis, next_width);
    evi_text_repeat(p->text, '[', last_axis - axis);
}

static void add_elements(printer *p, const evi_elements *elements)
{
    int64_t index[EVCL_MAX_DIMS] = {0};
    evi_text word = {0};
    evi_text_repeat(p->text, '[', p->shape->ndim);
    for (size_t i = 0; i < elements->count && !p->text->failed; i++) {
        word.length = 0;
        evi_element_text(&word, elements, i);
        if (i > 0)
            step(p, index, word.length);
        evi_text_append(p->text, word.data, word.length);
        p->text->failed |= word.failed;
    }
    evi_text_repeat(p->text, ']', p->shape->ndim);
    evi_text_free(&word);
}

/* Whether Python would infer the dtype from the printed elements. */
static bool is_implied(evcl_dtype dtype)
{
    return dtype == EVCL_BOOL || dtype == EVCL_INT64 || dtype == EVCL_FLOAT64 || dtype == EVCL_COMPLEX128;
}

/* Ends a repr with what its elements do not tell. */
static void close_repr(printer *p, evcl_dtype dtype, bool over_threshold)
{
    bool empty = element_count(p->shape) == 0;
    bool tells_shape = over_threshold || (empty && p->shape->ndim > 1);
    bool tells_dtype = empty || !is_implied(dtype);
    evi_text closing = {0};
    if (tells_shape) {
        evi_text_add(&closing, "shape=");
        evi_text_add_tuple(&closing, p->shape);
    }
    if (tells_dtype)
        evi_text_printf(&closing, "%sdtype=%s", tells_shape ? ", " : "", evcl_dtype_name(dtype));
    evi_text_add(&closing, ")");
    if (tells_shape || tells_dtype) {
        add_comma(p);
        if (column(p) + 1 + (int64_t)closing.length <= p->line_width)
            evi_text_add(p->text, " ");
        else
            break_line(p, 1, 0);
    }
    evi_text_append(p->text, closing.data, closing.length);
    p->text->failed |= closing.failed;
    evi_text_free(&closing);
}

void evi_array_text(evi_text *text, evcl_dtype dtype, const evcl_shape *shape, const void *shown,
                    const evcl_format_params *params)
{
    printer p = {.text = text,
                 .shape = shape,
                 .shown = evi_array_text_shown_shape(shape, params),
                 .repr = params->repr,
                 .line_width = option(params->line_width, DEFAULT_LINE_WIDTH),
                 .line_start = text->length};
    size_t count = (size_t)element_count(&p.shown);
    if (params->repr)
        evi_text_add(text, repr_opening);
    if (count == 0) {
        evi_text_add(text, "[]");
    } else if (shape->ndim == 0 && (!params->repr || dtype == EVCL_BOOL)) {
        /* A lone True is not padded to the width of False, even in a repr. */
        evi_scalar_text(text, dtype, shown);
    } else {
        int precision = (int)option(params->precision, DEFAULT_PRECISION);
        evi_elements elements = evi_elements_measure(dtype, shown, count, precision, params->suppress);
        add_elements(&p, &elements);
    }
    if (params->repr)
        close_repr(&p, dtype, is_over_threshold(shape, params));
}
