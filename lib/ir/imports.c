/* Parses import statements. The machine decides which modules there are. */
#include "ir/parser.h"

#include "base/text.h"

/* The word of a dotted name, or -1. */
static int parse_path(evi_parser *p)
{
    evi_text path = {0};
    bool parsed;
    do {
        evi_text_add(&path, path.length ? "." : "");
        evi_text_append(&path, p->at->text, (size_t)p->at->length);
    } while ((parsed = evi_parser_expect_name(p)) && evi_parser_accept(p, "."));
    int word = parsed && !path.failed ? evi_script_add_word(p->script, path.data, path.length) : -1;
    evi_text_free(&path);
    if (word < 0)
        evi_error_set_host_memory(p->error);
    return word;
}

static bool parse_alias(evi_parser *p)
{
    return evi_parser_expect_name(p) && evi_emit_word(p, EVI_CODE_STORE, p->at - 1);
}

/* `import a.b` gives a value to `a`, and `import a.b as c` gives a.b to `c`. */
bool evi_parse_import(evi_parser *p)
{
    do {
        const evi_lexeme *first = p->at;
        int module = parse_path(p);
        if (module < 0 || !evi_emit(p, EVI_CODE_IMPORT, module, first))
            return false;
        p->script->imports_numpy |= evi_lexeme_is(first, "numpy");
        if (!(evi_parser_accept(p, "as")
                  ? parse_alias(p)
                  : evi_emit(p, EVI_CODE_DROP, 0, first) && evi_emit_word(p, EVI_CODE_IMPORT, first) &&
                        evi_emit_word(p, EVI_CODE_STORE, first)))
            return false;
    } while (evi_parser_accept(p, ","));
    return true;
}

bool evi_parse_from(evi_parser *p)
{
    const evi_lexeme *first = p->at;
    int module = parse_path(p);
    if (module < 0 || !(evi_parser_accept(p, "import") || evi_parser_fail_expecting(p, "'import'")))
        return false;
    if (evi_parser_accept(p, "*"))
        return evi_emit(p, EVI_CODE_IMPORT, module, first) && evi_emit(p, EVI_CODE_DROP, 0, first) &&
               (evi_vector_push(&p->script->starred, p->script->words.items[module].text) ||
                evi_fail_host_memory(p->error));
    bool bracketed = evi_parser_accept(p, "(");
    do {
        const evi_lexeme *name = p->at;
        if (!evi_parser_expect_name(p) || !evi_emit(p, EVI_CODE_IMPORT, module, first) ||
            !evi_emit_word(p, EVI_CODE_ATTRIBUTE, name) ||
            !(evi_parser_accept(p, "as") ? parse_alias(p) : evi_emit_word(p, EVI_CODE_STORE, name)))
            return false;
    } while (evi_parser_accept(p, ",") && !evi_lexeme_is(p->at, ")"));
    return !bracketed || evi_parser_accept(p, ")") || evi_parser_fail_expecting(p, "',' or ')'");
}
