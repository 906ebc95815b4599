#include "user/snippets/c_parser.h"

static bool at_end(const evi_c_parser *p)
{
    return evi_c_peek(p->reader).kind == EVI_C_END;
}

int evi_c_add_variable(evi_c_parser *p, evi_c_variable variable)
{
    p->c.refused |= p->count == EVI_C_MAX_VARIABLES;
    if (p->count < EVI_C_MAX_VARIABLES)
        p->variables[p->count++] = variable;
    return p->count - 1;
}

/* Names are not shadowed, so they need no scopes. */
static evi_c_token take_new_name(evi_c_parser *p)
{
    static const char taken[] =
        "auto break case const constant continue default do else enum extern for "
        "global goto if inline kernel local private return signed sizeof static struct "
        "switch typedef union unsigned void volatile while i true false";
    evi_c_token name = evi_c_next(&p->reader);
    p->c.refused |= name.kind != EVI_C_NAME || evi_c_take_variable(p, name) || evi_c_find_function(p, name) ||
                    evi_type_in_code(name) || evi_c_is_among(name, taken);
    return name;
}

static void declare(evi_c_parser *p, evcl_dtype dtype, bool constant)
{
    do {
        evi_c_variable variable = {.name = take_new_name(p), .dtype = dtype, .assignable = !constant};
        variable.value = evi_c_accept(p, "=") ? evi_body_cast(&p->c.body, evi_c_expression(p), dtype)
                                              : evi_body_constant(&p->c.body, dtype, EVI_ZERO);
        evi_c_add_variable(p, variable);
    } while (!p->c.refused && evi_c_accept(p, ","));
}

static void store(evi_c_parser *p, evi_c_variable *target, evi_ref value)
{
    evi_body *body = &p->c.body;
    evi_ref returned = p->variables[p->frame.returned].value;
    value = evi_body_cast(body, value, target->dtype);
    if (!target->outlives || returned == evi_body_constant(body, EVCL_BOOL, EVI_ZERO))
        target->value = value;
    else
        target->value = evi_body_where(body, returned, target->value, value);
}

static void assign(evi_c_parser *p)
{
    evi_c_variable *target = evi_c_take_variable(p, evi_c_next(&p->reader));
    evi_c_token sign = evi_c_next(&p->reader);
    p->c.refused |= !target || !target->assignable || !evi_c_is_among(sign, "= += -= *= /= &= |= ^= <<= >>=");
    if (!target)
        return;
    evi_ref value = evi_c_expression(p);
    store(p, target, evi_c_is(sign, "=") ? value : evi_c_binary(&p->c, sign, target->value, value));
}

static void leave(evi_c_parser *p)
{
    if (p->frame.result >= 0)
        store(p, &p->variables[p->frame.result], evi_c_expression(p));
    p->variables[p->frame.returned].value = evi_body_constant(&p->c.body, EVCL_BOOL, EVI_ONE);
}

static void simple_statement(evi_c_parser *p, bool may_declare)
{
    bool constant = evi_c_accept(p, "const");
    evcl_dtype declared = evi_c_accept_type(p);
    p->c.refused |= declared ? !may_declare : constant;
    if (declared)
        declare(p, declared, constant);
    else if (evi_c_accept(p, "return"))
        leave(p);
    else
        assign(p);
    if (!at_end(p))
        evi_c_expect(p, ";");
}

/* NOLINTBEGIN(misc-no-recursion): bounded by evi_c_descend() */
static void statement(evi_c_parser *p, bool may_declare);

static void block(evi_c_parser *p)
{
    int outside = p->count;
    while (!p->c.refused && !evi_c_accept(p, "}"))
        statement(p, true);
    p->count = outside;
}

static void branch(evi_c_parser *p)
{
    evi_ref other[EVI_C_MAX_VARIABLES];
    int count = p->count;
    evi_c_expect(p, "(");
    evi_ref condition = evi_body_cast(&p->c.body, evi_c_expression(p), EVCL_BOOL);
    evi_c_expect(p, ")");
    for (int v = 0; v < count; v++)
        other[v] = p->variables[v].value;
    statement(p, false);
    for (int v = 0; v < count; v++) {
        evi_ref if_true = p->variables[v].value;
        p->variables[v].value = other[v];
        other[v] = if_true;
    }
    if (evi_c_accept(p, "else"))
        statement(p, false);
    for (int v = 0; v < count; v++)
        if (other[v] != p->variables[v].value)
            p->variables[v].value = evi_body_where(&p->c.body, condition, other[v], p->variables[v].value);
}

static void statement(evi_c_parser *p, bool may_declare)
{
    if (evi_c_descend(p) && !evi_c_accept(p, ";")) {
        if (evi_c_accept(p, "{"))
            block(p);
        else if (evi_c_accept(p, "if"))
            branch(p);
        else
            simple_statement(p, may_declare);
    }
    p->depth--;
}
/* NOLINTEND(misc-no-recursion) */

static int add_hidden(evi_c_parser *p, evcl_dtype dtype)
{
    return evi_c_add_variable(p, (evi_c_variable){.dtype = dtype,
                                                  .outlives = true,
                                                  .value = evi_body_constant(&p->c.body, dtype, EVI_ZERO)});
}

void evi_c_statements(evi_c_parser *p)
{
    p->frame = (evi_c_frame){.result = -1, .returned = add_hidden(p, EVCL_BOOL)};
    while (!p->c.refused && !at_end(p))
        statement(p, true);
}

static void take_parameters(evi_c_parser *p, const evi_ref *arguments, int count)
{
    int taken = 0;
    do {
        bool constant = evi_c_accept(p, "const");
        evcl_dtype dtype = evi_c_accept_type(p);
        if (!dtype || taken == count) {
            p->c.refused = true;
            return;
        }
        evi_ref value = count < 0 ? evi_body_constant(&p->c.body, dtype, EVI_ZERO)
                                  : evi_body_cast(&p->c.body, arguments[taken++], dtype);
        evi_c_add_variable(
            p, (evi_c_variable){
                   .name = take_new_name(p), .dtype = dtype, .assignable = !constant, .value = value});
    } while (!p->c.refused && evi_c_accept(p, ","));
    p->c.refused |= taken < count;
    evi_c_expect(p, ")");
}

evi_ref evi_c_expand(evi_c_parser *p, const evi_c_definition *function, const evi_ref *arguments, int count)
{
    const evi_c_frame caller = p->frame;
    p->reader = function->parameters;
    p->frame.first = p->count;
    p->frame.result = add_hidden(p, function->result);
    p->frame.returned = add_hidden(p, EVCL_BOOL);
    take_parameters(p, arguments, count);
    evi_c_expect(p, "{");
    block(p);
    evi_ref value = p->variables[p->frame.result].value;
    p->count = p->frame.first;
    p->frame = caller;
    return value;
}

static void skip_line_marks(evi_c_parser *p)
{
    for (evi_c_reader ahead = p->reader;
         evi_c_next(&ahead).opens_directive && evi_c_is(evi_c_next(&ahead), "line"); p->reader = ahead)
        while (evi_c_peek(ahead).inside_directive && !evi_c_peek(ahead).opens_directive)
            evi_c_next(&ahead);
}

void evi_c_definitions(evi_c_parser *p)
{
    for (skip_line_marks(p); !p->c.refused && !at_end(p); skip_line_marks(p)) {
        while (evi_c_accept(p, "static") || evi_c_accept(p, "inline"))
            continue;
        evi_c_definition function = {.result = evi_c_accept_type(p)};
        function.name = take_new_name(p);
        evi_c_expect(p, "(");
        function.parameters = p->reader;
        p->c.refused |= !function.result || p->function_count == EVI_C_MAX_FUNCTIONS;
        if (p->c.refused)
            return;
        evi_c_expand(p, &function, NULL, -1);
        p->functions[p->function_count++] = function;
    }
}
