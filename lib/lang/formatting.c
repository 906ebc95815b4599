/* Python's three ways to fill in a string: f-strings, str.format() and the % operator. */
#include "lang/objects.h"

#include <stdio.h>
#include <stdlib.h>

typedef EVI_VECTOR(evi_value *) pieces;

static bool add(evi_machine *m, pieces *all, evi_value *piece)
{
    return piece && (evi_vector_push(all, piece) || evi_fail_host_memory(&m->call->error));
}

static evi_value *part_of(evi_machine *m, const char *first, size_t length)
{
    evi_value *string = evi_string_value(m, "");
    char *text = evi_graph_allocate(&m->graph, length + 1);
    return string && text && (string->text = memcpy(text, first, length)) ? string : NULL;
}

static evi_value *join_all(evi_machine *m, pieces *all)
{
    evi_value *string = evi_call_ok(m->call) ? evi_join_strings(m, all->items, (int)all->count) : NULL;
    evi_vector_free(all);
    return string;
}

evi_value *evi_format_field(evi_machine *m, evi_value *value, const char *field)
{
    evi_placeholder how = {.as_repr = false};
    if (*field == '!' && (field[1] == 'r' || field[1] == 's')) {
        how.as_repr = field[1] == 'r';
        field += 2;
    }
    return evi_format_spec_read(field + (*field == ':'), &how.spec, &m->call->error)
               ? evi_string_of(m, value, &how)
               : NULL;
}

/* After the '%'. */
static bool read_conversion(evi_machine *m, const char **at, evi_placeholder *how)
{
    const char *flags = *at, *field = flags + strspn(flags, "-+ 0"),
               *type = field + strspn(field, "0123456789.");
    const size_t count = (size_t)(field - flags);
    if (!*type || !strchr("diueEfFgGxXosr", *type) || type - field > 16)
        return evi_fail(&m->call->error, EVCL_ERROR_ARGUMENT, "'%%%.10s' is no format that programs have",
                        flags);
    const bool is_text = *type == 's' || *type == 'r', at_left = memchr(flags, '-', count);
    const bool has_zeros = !at_left && !is_text && memchr(flags, '0', count);
    char spec[32];
    snprintf(spec, sizeof spec, "%s%s%s%.*s%.*s",
             at_left     ? "<"
             : has_zeros ? ""
                         : ">",
             is_text                     ? ""
             : memchr(flags, '+', count) ? "+"
             : memchr(flags, ' ', count) ? " "
                                         : "",
             has_zeros ? "0" : "", (int)(type - field), field, !is_text, strchr("iu", *type) ? "d" : type);
    *at = type + 1;
    how->as_repr = *type == 'r';
    if (!evi_format_spec_read(spec, &how->spec, &m->call->error))
        return false;
    how->spec.truncates = how->spec.type == 'd';
    return true;
}

evi_value *evi_format_by_percent(evi_machine *m, const evi_value *format, evi_value *values)
{
    const bool several = values->kind == EVI_VALUE_TUPLE;
    const int count = several ? values->count : 1;
    pieces all = {0};
    int used = 0;
    if (format->count)
        return evi_refuse(m, EVCL_ERROR_ARGUMENT, "a format must be a plain string");
    for (const char *at = format->text; *at && evi_call_ok(m->call);) {
        evi_placeholder how = {.as_repr = false};
        const bool is_literal = *at != '%' || at[1] == '%';
        const size_t length = *at == '%' ? 1 : strcspn(at, "%");
        if (is_literal)
            add(m, &all, part_of(m, at, length));
        at += length + (is_literal && *at == '%');
        if (!is_literal && read_conversion(m, &at, &how) && used++ < count)
            add(m, &all, evi_string_of(m, several ? values->items[used - 1] : values, &how));
    }
    if (used != count)
        evi_error_set(&m->call->error, EVCL_ERROR_ARGUMENT, "the format takes %d values, not %d", used,
                      count);
    return join_all(m, &all);
}

static evi_value *fill_field(evi_machine *m, const char *field, const evi_value *values, int *next)
{
    char *rest;
    const long named =
        strspn(field, "0123456789") ? strtol(field, &rest, 10) : (rest = (char *)field, (*next)++);
    if (*rest && *rest != '!' && *rest != ':')
        return evi_refuse(m, EVCL_ERROR_ARGUMENT, "a field has no name but a number; use an f-string");
    return named < values->count
               ? evi_format_field(m, values->items[named], rest)
               : evi_refuse(m, EVCL_ERROR_ARGUMENT, "the format takes more than %d values", values->count);
}

static evi_value *format_method(evi_machine *m, const evi_builtin *self, evi_value *const *arguments)
{
    pieces all = {0};
    int next = 0;
    (void)self;
    if (arguments[0]->count)
        return evi_refuse(m, EVCL_ERROR_ARGUMENT, "a format must be a plain string");
    for (const char *at = arguments[0]->text; *at && evi_call_ok(m->call);) {
        const size_t plain = strcspn(at, "{}"), field = strcspn(at, "}");
        if (plain || at[1] == *at) {
            add(m, &all, part_of(m, at, EVI_MAX(plain, 1)));
            at += plain ? plain : 2;
        } else if (field && at[field]) {
            const evi_value *inside = part_of(m, at + 1, field - 1);
            add(m, &all, inside ? fill_field(m, inside->text, arguments[1], &next) : NULL);
            at += field + 1;
        } else {
            evi_error_set(&m->call->error, EVCL_ERROR_ARGUMENT, "a '%c' in the format has no partner", *at);
        }
    }
    return join_all(m, &all);
}

static evi_value *as_text(evi_machine *m, const evi_builtin *self, evi_value *const *arguments)
{
    return evi_string_of(m, arguments[0], &(evi_placeholder){.as_repr = self->variant});
}

const evi_builtin evi_format_builtins[] = {
    {"builtins.str|array_str", TAKES(ARGUMENT(UNUSED, "x")), as_text, false},
    {"builtins.repr|array_repr", TAKES(ARGUMENT(UNUSED, "x")), as_text, true},
    {"builtins.str.format", TAKES(ARGUMENT(TEXT, "format"), ARGUMENT(LIST, "values...")), format_method, 0},
    {0},
};
