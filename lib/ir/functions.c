/* Parses the parameters of a `def` or a `lambda`, and gives the names of its body their words. */
#include "ir/parser.h"

#define refuse(p, lexeme, ...) evi_fail_at((p)->error, (lexeme)->place, EVCL_ERROR_SYNTAX, __VA_ARGS__)

static size_t here(const evi_parser *p)
{
    return p->script->instructions.count;
}

static evi_instruction *instruction_at(const evi_parser *p, size_t at)
{
    return &p->script->instructions.items[at];
}

static bool make_local(evi_parser *p, const evi_definition *function, int word)
{
    evi_script *script = p->script;
    if (word >= 0 && script->words.items[word].local >= function->first_local)
        return true;
    int local = word < 0 ? -1 : evi_script_add_private_word(script, script->words.items[word].text);
    if (local >= 0)
        script->words.items[word].local = local;
    return local >= 0 || evi_fail_host_memory(p->error);
}

/* The words from `first_local` on are those of a function around this one. */
static void find_captures(evi_script *script, const evi_instruction *header, int first_local)
{
    for (const evi_instruction *use = header + 1; use <= header + header->length; use++)
        if (use->code == EVI_CODE_LOAD && use->operand >= first_local)
            header->definition->captures = script->words.items[use->operand].captured = true;
}

/* Nothing recurses, so each parameter, and each name that the body assigns to, gets one word of its own. */
static bool bind_locals(evi_parser *p, evi_definition *function, const evi_lexemes *names, size_t body)
{
    evi_script *script = p->script;
    for (size_t i = 0; i < names->count; i++)
        if (evi_script_add_word(script, names->items[i].text, (size_t)names->items[i].length) < 0)
            return evi_fail_host_memory(p->error);
    function->first_local = (int)script->words.count;
    for (const evi_lexeme *name = names->items; name && name < names->items + names->count; name++) {
        int word = evi_script_find_word(script, name->text, (size_t)name->length);
        if (script->words.items[word].local >= function->first_local)
            return refuse(p, name, "the parameter '%.60s' is there twice", script->words.items[word].text);
        if (!make_local(p, function, word))
            return false;
    }
    for (size_t at = body; at < here(p); at++)
        if (instruction_at(p, at)->code == EVI_CODE_DEFINE)
            at += (size_t)instruction_at(p, at)->length;
        else if (instruction_at(p, at)->code == EVI_CODE_STORE &&
                 !make_local(p, function, instruction_at(p, at)->operand))
            return false;
    function->local_count = (int)script->words.count - function->first_local;
    for (evi_instruction *use = instruction_at(p, body); use < instruction_at(p, here(p)); use++) {
        if (use->code != EVI_CODE_LOAD && use->code != EVI_CODE_STORE)
            continue;
        evi_word *word = &script->words.items[use->operand];
        if (word->local >= function->first_local)
            use->operand = word->local;
        else
            word->captured |= evi_script_find_word(script, word->text, strlen(word->text)) == use->operand;
    }
    for (size_t at = body; at < here(p); at++)
        if (instruction_at(p, at)->code == EVI_CODE_DEFINE)
            find_captures(script, instruction_at(p, at), function->first_local);
    return true;
}

/* NOLINTBEGIN(misc-no-recursion): a default may be a lambda, up to the limit on nesting */

/* A type after a parameter or a `->` means nothing. */
static bool skip_annotation(evi_parser *p)
{
    const size_t start = here(p);
    const bool parsed = evi_parse_or(p);
    p->script->instructions.count = start;
    p->choice_end = 0;
    return parsed;
}

static bool parse_parameter(evi_parser *p, bool may_annotate, evi_definition *function, evi_lexemes *names)
{
    const evi_lexeme *name = p->at;
    if (!evi_parser_expect_name(p) || !(evi_vector_push(names, *name) || evi_fail_host_memory(p->error)) ||
        (may_annotate && evi_parser_accept(p, ":") && !skip_annotation(p)))
        return false;
    const bool has_default = evi_parser_accept(p, "=");
    if (!has_default && function->default_count)
        return refuse(p, name, "a parameter without a default follows one with a default");
    function->default_count += has_default;
    return !has_default || evi_parse_expression(p);
}

/* Emits the defaults, and notes the names. */
static bool parse_parameters(evi_parser *p, const char *end, evi_definition *function, evi_lexemes *names)
{
    const evi_lexeme *rest = NULL;
    function->positional_count = -1;
    while (!evi_parser_accept(p, end)) {
        if (function->positional_count < 0 && evi_parser_accept(p, "*")) {
            function->positional_count = (int)names->count;
            rest = evi_lexeme_is_name(p->at) ? p->at++ : NULL;
        } else if (!evi_parser_accept(p, "/") && !parse_parameter(p, *end == ')', function, names)) {
            return false;
        }
        if (!evi_lexeme_is(p->at, end) && !evi_parser_accept(p, ","))
            return evi_parser_fail_expecting(p, *end == ')' ? "',' or ')'" : "',' or ':'");
    }
    function->parameter_count = (int)names->count;
    function->positional_count =
        function->positional_count < 0 ? (int)names->count : function->positional_count;
    function->has_rest = rest;
    if (rest && !evi_vector_push(names, *rest))
        return evi_fail_host_memory(p->error);
    if (*end != ')' || !evi_lexeme_is(p->at, "-") || !evi_lexeme_is(p->at + 1, ">"))
        return true;
    p->at += 2;
    return skip_annotation(p);
}

static bool parse_definition(evi_parser *p, const evi_lexeme *header, evi_body_parser *parse_body,
                             evi_definition *function, evi_lexemes *names)
{
    if (!parse_parameters(p, evi_lexeme_is(header, "def") ? ")" : ":", function, names))
        return false;
    const size_t at = here(p);
    const bool is_nested = p->in_function;
    p->in_function = true;
    if (!evi_emit(p, EVI_CODE_DEFINE, function->default_count, header) || !parse_body(p, header) ||
        !evi_emit(p, EVI_CODE_RETURN, 0, header) || !bind_locals(p, function, names, at + 1))
        return false;
    p->in_function = is_nested;
    instruction_at(p, at)->length = evi_emitted_after(p, at);
    instruction_at(p, at)->definition = function;
    return true;
}

bool evi_parse_function(evi_parser *p, const evi_lexeme *header, const evi_lexeme *name,
                        evi_body_parser *parse_body)
{
    evi_lexemes names = {0};
    evi_definition *function = evi_arena_allocate(&p->script->memory, sizeof *function);
    const int word = function ? evi_script_add_word(p->script, name->text, (size_t)name->length) : -1;
    if (word < 0)
        return evi_fail_host_memory(p->error);
    function->name = p->script->words.items[word].text;
    bool parsed = parse_definition(p, header, parse_body, function, &names);
    evi_vector_free(&names);
    return parsed;
}

static bool parse_result(evi_parser *p, const evi_lexeme *header)
{
    (void)header;
    return evi_parse_expression(p);
}

bool evi_parse_lambda(evi_parser *p)
{
    const evi_lexeme *header = p->at++;
    const bool in_condition = p->in_condition;
    p->in_condition = false;
    bool parsed = evi_parser_descend(p, header) && evi_parse_function(p, header, header, parse_result);
    p->in_condition = in_condition;
    p->depth--;
    return parsed;
}

/* NOLINTEND(misc-no-recursion) */
