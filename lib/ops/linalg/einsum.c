/* Reads einsum's subscripts. */
#include "ops/linalg/contraction.h"

#include <evcl/linalg.h>

#include <limits.h>
#include <stdio.h>

/* The subscripts of one array. */
typedef struct subscripts {
    char letters[EVCL_MAX_DIMS];
    int count;
    int dots_at; /* how many letters come before "..."; -1 without one */
} subscripts;

typedef struct reader {
    evi_call *call;
    const char *text;
    evi_contraction contraction;
    int leading; /* the most axes that a "..." stands for; they have the first labels */
    int label_count;
    uint8_t labels[CHAR_MAX + 1];
    int uses[CHAR_MAX + 1];
} reader;

#define REFUSE(r, ...) evi_fail(&(r)->call->error, EVCL_ERROR_ARGUMENT, __VA_ARGS__)

static bool at_arrow(const reader *r)
{
    return strncmp(r->text, "->", 2) == 0;
}

/* Up to a comma, an arrow or the end. */
static bool read_subscripts(reader *r, subscripts *found)
{
    *found = (subscripts){.dots_at = -1};
    for (; *r->text && *r->text != ',' && !at_arrow(r); r->text++) {
        const char c = *r->text;
        if ((c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z')) {
            if (found->count == EVCL_MAX_DIMS)
                return REFUSE(r, "the subscripts give one array more than %d axes", EVCL_MAX_DIMS);
            found->letters[found->count++] = c;
        } else if (strncmp(r->text, "...", 3) == 0 && found->dots_at < 0) {
            found->dots_at = found->count;
            r->text += 2;
        } else if (c != ' ') {
            return REFUSE(r, "the subscripts of an array are letters and at most one '...', not '%.20s'",
                          r->text);
        }
    }
    return true;
}

static bool read_inputs(reader *r, subscripts *inputs)
{
    const int count = r->contraction.count;
    for (int i = 0; i < count; i++) {
        const evcl_array *array = &r->contraction.factors[i].array;
        if (!read_subscripts(r, &inputs[i]))
            return false;
        if ((*r->text == ',') != (i + 1 < count))
            return REFUSE(r, "the subscripts are for %s operands than the %d given",
                          i + 1 < count ? "fewer" : "more", count);
        if (inputs[i].dots_at < 0 ? inputs[i].count != array->ndim : inputs[i].count > array->ndim)
            return evi_fail(&r->call->error, EVCL_ERROR_SHAPE, "operand %d has shape %s, but %d subscripts",
                            i, EVI_ARRAY_SHAPE_TEXT(array), inputs[i].count);
        r->text += *r->text == ',';
        r->leading = EVI_MAX(r->leading, array->ndim - inputs[i].count);
    }
    return true;
}

static bool label_letters(reader *r, const subscripts *input)
{
    for (int i = 0; i < input->count; i++) {
        const int letter = (unsigned char)input->letters[i];
        if (r->uses[letter]++)
            continue;
        if (r->label_count == EVI_MAX_LABELS)
            return REFUSE(r, "the subscripts name more than %d different axes", EVI_MAX_LABELS);
        r->contraction.letters[r->label_count] = (char)letter;
        r->labels[letter] = (uint8_t)r->label_count++;
    }
    return true;
}

static evi_labels labels_of(const reader *r, const subscripts *given, int ndim)
{
    evi_labels labels = {.count = ndim};
    const int dots = ndim - given->count;
    for (int i = 0; i < given->count; i++)
        labels.of_axis[i < given->dots_at ? i : i + dots] = r->labels[(unsigned char)given->letters[i]];
    for (int i = 0; i < dots; i++)
        labels.of_axis[given->dots_at + i] = (uint8_t)(r->leading - dots + i);
    return labels;
}

static bool fail_too_many_axes(reader *r)
{
    return evi_fail(&r->call->error, EVCL_ERROR_SHAPE, "the result would have more than %d axes",
                    EVCL_MAX_DIMS);
}

/* Without an arrow: the leading axes, and then the letters that occur once, in the alphabet's order. */
static bool imply_result(reader *r, subscripts *result)
{
    *result = (subscripts){.dots_at = 0};
    for (int letter = 'A'; letter <= 'z'; letter++) {
        if (r->uses[letter] != 1)
            continue;
        if (result->count == EVCL_MAX_DIMS)
            return fail_too_many_axes(r);
        result->letters[result->count++] = (char)letter;
    }
    return true;
}

static bool read_result(reader *r, subscripts *result)
{
    r->text += 2;
    if (!read_subscripts(r, result))
        return false;
    if (*r->text)
        return REFUSE(r, "the subscripts go on after the result's, with '%.20s'", r->text);
    for (int i = 0; i < result->count; i++) {
        const char letter = result->letters[i];
        if (!r->uses[(unsigned char)letter])
            return REFUSE(r, "the result's subscript '%c' is in no operand", letter);
        if (memchr(result->letters, letter, (size_t)i))
            return REFUSE(r, "the result has the subscript '%c' twice", letter);
    }
    return !r->leading || result->dots_at >= 0 ||
           REFUSE(r, "the result needs a '...' for the operands' further axes");
}

static bool plan_einsum(evi_call *call, const evi_request *request)
{
    const evcl_arguments *list = request->list;
    reader r = {.call = call, .text = request->text};
    if (!request->text)
        return REFUSE(&r, "subscripts is NULL");
    if (!list || !list->values || !list->count || list->count > EVI_MAX_FACTORS)
        return REFUSE(&r, "it takes from 1 to %d operands", EVI_MAX_FACTORS);
    const int count = (int)list->count;
    evi_factor *factors = evi_graph_allocate(call->graph, list->count * sizeof *factors);
    for (int i = 0; factors && i < count; i++) {
        char name[24];
        snprintf(name, sizeof name, "operand %d", i);
        factors[i].array = evi_input(call, name, &list->values[i]);
    }
    r.contraction =
        (evi_contraction){count, factors, .dtype = ((const evcl_einsum_params *)request->params)->dtype};
    subscripts inputs[EVI_MAX_FACTORS], result;
    if (!factors || !evi_call_ok(call) || !read_inputs(&r, inputs))
        return false;
    r.label_count = r.leading;
    for (int i = 0; i < count; i++) {
        if (!label_letters(&r, &inputs[i]))
            return false;
        factors[i].labels = labels_of(&r, &inputs[i], factors[i].array.ndim);
    }
    if (!(at_arrow(&r) ? read_result(&r, &result) : imply_result(&r, &result)))
        return false;
    if (result.count + r.leading > EVCL_MAX_DIMS)
        return fail_too_many_axes(&r);
    r.contraction.result = labels_of(&r, &result, result.count + r.leading);
    return evi_contract(call, &r.contraction);
}

#define PARAMS evcl_einsum_params
EVI_OPERATION(einsum, "einsum", plan_einsum, 0,
              TAKES(ARGUMENT(TEXT, "subscripts"), ARGUMENT(LIST, "operands..."),
                    FIELD(DTYPE, "*dtype", dtype), IGNORED(UNUSED, "optimize", NULL)),
              "einsum('ij,jk,kl->il', m, m, m)", .lowers = true);
