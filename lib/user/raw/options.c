#include "user/raw/options.h"

#include <stdlib.h>

#define SPACES " \t\n\r\f\v"

/* Ends the next word in place, without its quotes. NULL if there is none, or after an error. */
static char *take_word(char **rest, evi_error *error)
{
    char *word = *rest + strspn(*rest, SPACES), *from = word, *to = word, quote = 0;
    if (!*word)
        return NULL;
    for (; *from && (quote || !strchr(SPACES, *from)); from++)
        if (quote ? *from == quote : *from == '"' || *from == '\'')
            quote = (char)(quote ? 0 : *from);
        else
            *to++ = (char)(*from == '\n' || *from == '\r' ? ' ' : *from);
    *rest = from + (*from != '\0');
    *to = '\0';
    if (quote)
        evi_error_set(error, EVCL_ERROR_ARGUMENT, "params.options has an unclosed quote");
    return quote ? NULL : word;
}

static bool starts_with(const char *word, const char *prefix)
{
    return strncmp(word, prefix, strlen(prefix)) == 0;
}

static bool take_valued(evi_options *options, char letter, const char *value, evi_error *error)
{
    if (!value || !*value)
        return evi_fail(error, EVCL_ERROR_ARGUMENT, "the option -%c lacks its value", letter);
    if (letter == 'I')
        return evi_vector_push(&options->folders, value) || evi_fail_host_memory(error);
    int name_length = (int)strcspn(value, "=");
    if (letter == 'U')
        evi_text_printf(&options->definitions, "#undef %s\n\n", value);
    else
        evi_text_printf(&options->definitions, "#define %.*s %s\n\n", name_length, value,
                        value[name_length] ? value + name_length + 1 : "1");
    return true;
}

static bool pass_on(evi_options *options, const char *word, evi_error *error)
{
    if (starts_with(word, "-i") || starts_with(word, "--include"))
        return evi_fail(error, EVCL_ERROR_ARGUMENT,
                        "the option %.100s would hide a file from the kernel cache; use -I and #include",
                        word);
    options->names_standard |= starts_with(word, "-cl-std=");
    evi_text_printf(&options->for_compiler, " %s", word);
    return true;
}

bool evi_options_parse(evi_options *options, const char *text, evi_error *error)
{
    evi_text_add(&options->definitions, "#line 1 \"options\"\n");
    evi_text_add(&options->for_compiler, "");
    char *rest = options->words = strdup(text ? text : "");
    if (!rest)
        return evi_fail_host_memory(error);
    for (char *word; error->status == EVCL_OK && (word = take_word(&rest, error));)
        if (word[0] == '-' && word[1] && strchr("DUI", word[1]))
            take_valued(options, word[1], word[2] ? word + 2 : take_word(&rest, error), error);
        else
            pass_on(options, word, error);
    if (options->definitions.failed || options->for_compiler.failed)
        evi_error_set_host_memory(error);
    return error->status == EVCL_OK;
}

void evi_options_free(evi_options *options)
{
    evi_text_free(&options->definitions);
    evi_text_free(&options->for_compiler);
    evi_vector_free(&options->folders);
    free(options->words);
}
