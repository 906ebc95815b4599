/* Prints docs/operations.md from the descriptors and the language's own functions. */
#include "lang/functions.h"

#include <stdio.h>
#include <string.h>

static void print_names(const char *names)
{
    for (size_t length; *names; names += length + (names[length] == '|')) {
        length = strcspn(names, "|");
        printf("`%.*s`%s", (int)length, names, names[length] ? ", " : " | ");
    }
}

static void print_parameter(const char *keywords, bool first, bool *optional)
{
    *optional |= strchr("?*", *keywords) != NULL;
    printf("%s%s", first ? "" : ", ", *keywords == '*' ? "*, " : "");
    keywords += strspn(keywords, "?*");
    const char *given = strchr(keywords, '=');
    printf("%.*s%s", (int)strcspn(keywords, "|= "), keywords, given ? given : *optional ? "=" : "");
}

int main(void)
{
    puts("# Functions of expressions\n\n"
         "`ninja -C build update-operations` writes this page from the operations' descriptors. A parameter "
         "with `=` is\n"
         "optional, and those after `*` only have keywords. A name that starts with a dot is a method of "
         "arrays.\n\n"
         "| Names | Parameters | Results | Example |\n|---|---|---|---|");
    for (const evi_operation *const *next = evi_operations; *next; next++) {
        const evi_operation *operation = *next;
        bool optional = false;
        printf("| ");
        print_names(operation->names);
        putchar('`');
        for (const evi_parameter *parameter = operation->parameters; parameter->keywords; parameter++)
            print_parameter(parameter->keywords, parameter == operation->parameters, &optional);
        printf("` | ");
        if (operation->results && strchr(operation->results, '|'))
            print_names(operation->results);
        else
            printf("| ");
        printf("`%s` |\n", operation->example);
    }
    puts("\nThese are the language's own. They give views where NumPy does.\n\n| Names | Parameters "
         "|\n|---|---|");
    for (int table = 0; table < 2; table++)
        for (const evi_builtin *row = table ? evi_view_builtins : evi_conversion_builtins; row->names;
             row++) {
            bool optional = false, first = true, keywords = false;
            printf("| ");
            print_names(row->names);
            putchar('`');
            for (const char *text = row->parameters; *text;
                 text += strcspn(text, " "), text += *text == ' ') {
                optional |= *text == '?';
                keywords |= *text == '*';
                if (strchr("?*", *text))
                    continue;
                printf("%s%s%.*s%s", first ? "" : ", ", keywords ? "*, " : "", (int)strcspn(text, "| "), text,
                       optional ? "=" : "");
                first = keywords = false;
            }
            puts("` |");
        }
    return 0;
}
