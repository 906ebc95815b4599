/* Prints docs/operations.md, or with an argument docs/numpy-names.md, from the descriptors and the language's
 * own functions. */
#include "lang/functions.h"
#include "lang/library.h"
#include "lang/names.h"

#include <stdio.h>
#include <stdlib.h>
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
    putchar('`');
    for (const evi_parameter *parameter = parameters; parameter->keywords; parameter++) {
        const char *keywords = evi_keywords_of(parameter), *given = strchr(keywords, '=');
        optional |= keywords != parameter->keywords;
        printf("%s%s%.*s%s", parameter == parameters ? "" : ", ", *parameter->keywords == '*' ? "*, " : "",
               (int)strcspn(keywords, "|="), keywords,
               given      ? given
               : optional ? "="
                          : "");
    }
    putchar('`');
}

static void print_operations(void)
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
        printf(" | ");
        if (operation->results && strchr(operation->results, '|'))
            print_names(operation->results);
        else
            printf("| ");
        printf("`%s` |\n", operation->example);
    }
    puts("\nThese are the language's own. They hide any of the same name above. Those of `builtins` are "
         "Python's, and need no prefix.\n\n| Names | Parameters |\n|---|---|");
    for (const evi_builtin *const *table = evi_builtin_tables; *table; table++)
        for (const evi_builtin *row = *table; row->names; row++)
            if (!evi_is_private(row->names)) {
                printf("| ");
                print_names(row->names);
                print_parameters(row->parameters);
                puts(" |");
            }
    for (const evi_library_function *row = evi_library; row->names; row++)
        if (!row->extends_for && !evi_is_private(row->names)) {
            printf("| ");
            print_names(row->names);
            printf("`%s` |\n", *row->parameters ? row->parameters : " ");
        }
}

/* Functions of PyOpenCL's and SciPy's, which programs have beside NumPy's. */
#define OTHER_MODULES "evcl|scipy|special|sparse|math|builtins"
#define OTHER_NAMES                                                                                         \
    "acospi|asinpi|atan2pi|atanpi|cospi|sinpi|tanpi|erf|erfc|erfcinv|erfcx|erfinv|exp10|expit|ilogb|j0|j1|" \
    "jn|lgamma|logb|logit|ndtr|ndtri|tgamma|xlogy|y0|y1|yn|softmax|log_softmax|logsumexp|vector_norm|"      \
    "sliding_window_view|bfloat16|int|float|complex|linalg.lu_factor|linalg.lu_solve|linalg.cho_factor|"    \
    "linalg.cho_solve|linalg.solve_triangular"

typedef struct entry {
    char name[EVI_PATH_BYTES];
    size_t rank;
    const evi_parameter *parameters;
    const char *signature, *remark, *reason;
} entry;

typedef EVI_VECTOR(entry) entries;

/* Of two with one name, the earlier is the one that programs get. */
static void add_entries(entries *all, const char *names, entry added)
{
    for (size_t length; *names; names += length + (names[length] == '|')) {
        char module[EVI_PATH_BYTES];
        snprintf(added.name, sizeof added.name, "%.*s", (int)(length = strcspn(names, "|")), names);
        snprintf(module, sizeof module, "%.*s", (int)strcspn(added.name, "."), added.name);
        added.rank = all->count;
        if (!evi_is_private(added.name) && evi_find_choice(module, OTHER_MODULES) < 0 &&
            evi_find_choice(added.name, OTHER_NAMES) < 0 && !evi_vector_push(all, added))
            abort();
    }
}

/* Plain names, then those of each module, then methods. */
static int compare_entries(const void *first, const void *second)
{
    const entry *a = first, *b = second;
    const int parts[] = {(strchr(a->name, '.') != NULL) + (*a->name == '.'),
                         (strchr(b->name, '.') != NULL) + (*b->name == '.')};
    const int order = strcmp(a->name, b->name);
    return parts[0] != parts[1] ? parts[0] - parts[1] : order ? order : a->rank < b->rank ? -1 : 1;
}

static void list_entries(entries *all)
{
    for (const evi_library_function *row = evi_library; row->names; row++)
        add_entries(all, row->names, (entry){.signature = row->parameters});
    for (const evi_builtin *const *table = evi_builtin_tables; *table; table++)
        for (const evi_builtin *row = *table; row->names; row++)
            add_entries(all, row->names, (entry){.parameters = row->parameters});
    for (const evi_operation *const *next = evi_operations; *next; next++)
        add_entries(all, (*next)->names, (entry){.parameters = (*next)->parameters});
    add_entries(all, EVI_GLOBAL_DRAWS,
                (entry){.remark = "the method of that name, on one generator for the program"});
    add_entries(all, EVI_DTYPE_ALIASES "|bool_", (entry){.remark = "a dtype"});
    for (int dtype = EVCL_BOOL; dtype < EVI_DTYPE_END; dtype++)
        add_entries(all, evcl_dtype_name((evcl_dtype)dtype), (entry){.remark = "a dtype"});
    add_entries(all, EVI_DTYPE_CLASSES, (entry){.remark = "a class of dtypes"});
    add_entries(all, evi_other_names, (entry){.remark = "a constant"});
    const char *names = EVI_ARRAY_ATTRIBUTES;
    for (size_t length; *names; names += length + (names[length] == '|')) {
        char dotted[EVI_PATH_BYTES];
        snprintf(dotted, sizeof dotted, ".%.*s", (int)(length = strcspn(names, "|")), names);
        add_entries(all, dotted, (entry){.remark = "an attribute"});
    }
    for (const evi_left_out *row = evi_left_out_names; row->names; row++)
        add_entries(all, row->names, (entry){.reason = row->reason});
    qsort(all->items, all->count, sizeof(entry), compare_entries);
}

static void print_numpy_names(void)
{
    puts("# NumPy's names\n\n"
         "Each public name of NumPy 2 is here, with its parameters in [expressions](expressions.md) or the "
         "reason why it is left out.\n"
         "A name that starts with a dot belongs to arrays or to random generators. The [shared "
         "keywords](expressions.md#numpys-habits), such as\n"
         "`out`, are not repeated. [Functions of expressions](operations.md) has examples, and the functions "
         "that NumPy lacks.\n"
         "`ninja -C build update-numpy-names` writes this page from the descriptors.\n\n"
         "| Name | In evcl |\n|---|---|");
    entries all = {0};
    list_entries(&all);
    for (const entry *row = all.items; row < all.items + all.count; row++) {
        if (row > all.items && strcmp(row[-1].name, row->name) == 0)
            continue;
        printf("| `%s` | ", row->name);
        if (row->parameters)
            print_parameters(row->parameters);
        else if (row->signature)
            printf("`%s`", *row->signature ? row->signature : " ");
        else
            printf("%s%s", row->reason ? "**left out:** " : "", row->reason ? row->reason : row->remark);
        puts(" |");
    }
    evi_vector_free(&all);
}

int main(int argc, char **argv)
{
    (void)argv;
    (argc > 1 ? print_numpy_names : print_operations)();
    return 0;
}
