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

static void print_parameters(const evi_parameter *parameters)
{
    bool optional = false;
    for (const evi_parameter *parameter = parameters; parameter->keywords; parameter++) {
        const char *keywords = evi_keywords_of(parameter), *given = strchr(keywords, '=');
        optional |= keywords != parameter->keywords;
        printf("%s%s%.*s%s", parameter == parameters ? "`" : ", ", *parameter->keywords == '*' ? "*, " : "",
               (int)strcspn(keywords, "|="), keywords,
               given      ? given
               : optional ? "="
                          : "");
    }
    printf("` |");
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
        printf("| ");
        print_names(operation->names);
        print_parameters(operation->parameters);
        putchar(' ');
        if (operation->results && strchr(operation->results, '|'))
            print_names(operation->results);
        else
            printf("| ");
        printf("`%s` |\n", operation->example);
    }
    puts("\nThese are the language's own. They hide any of the same name above.\n\n| Names | Parameters "
         "|\n|---|---|");
    for (const evi_builtin *row = evi_builtins; row->names; row++) {
        printf("| ");
        print_names(row->names);
        print_parameters(row->parameters);
        putchar('\n');
    }
    return 0;
}
