/* `evcl info`: what files hold. It needs no device. */
#include "commands.h"
#include "file_options.h"

#include <evcl/evcl.h>

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum {
    WIDEST_NAME = 60 /* that the others are lined up with */
};

static const char synopsis[] = "usage: evcl info [OPTION...] FILE...\n";

static const char details[] =
    "\n"
    "Lists the name, dtype and shape of each array in FILE, and why one cannot be loaded. A table has\n"
    "its matrix, and each column that has a name. In place of FILE, - is standard input.\n"
    "\n";

typedef struct input {
    const char *path;
    evcl_file_params params;
} input;

/* A file's own text must not steer the terminal, or break the line. Gives the count of characters. */
static int show(const char *text, FILE *to)
{
    int width = 0;
    for (const unsigned char *at = (const unsigned char *)text; *at; at++) {
        bool is_control = *at < ' ' || *at == 0x7F;
        width += is_control ? 4 : (*at & 0xC0) != 0x80;
        if (to)
            fprintf(to, is_control ? "\\x%02x" : "%c", *at);
    }
    return width;
}

static const char *name_of(const evcl_file_entry *entry)
{
    return entry->name ? entry->name : "-";
}

static void print_entry(const evcl_file_entry *entry, int name_width)
{
    fputs("  ", stdout);
    int width = show(name_of(entry), stdout);
    printf("%*s", width < name_width ? name_width - width : 0, "");
    if (entry->dtype) {
        printf("  %-10s  (", evcl_dtype_name(entry->dtype));
        for (int axis = 0; axis < entry->shape.ndim; axis++)
            printf("%s%" PRId64, axis ? ", " : "", entry->shape.dims[axis]);
        fputs(entry->shape.ndim == 1 ? ",)" : ")", stdout);
    }
    if (entry->dtype && entry->sparse_entries >= 0)
        printf("  sparse, %" PRId64 " listed", entry->sparse_entries);
    if (entry->problem) {
        fputs("  cannot be loaded: ", stdout);
        show(entry->problem, stdout);
    }
    putchar('\n');
}

static bool describe(const input *given)
{
    evcl_file *file;
    evcl_file_entry entry = {.size = sizeof entry};
    if (open_file(&file, given->path, &given->params) != EVCL_OK)
        return fflush(stdout), complain("%s", without_function(evcl_message(NULL)));
    int name_width = 0;
    for (size_t i = 0; evcl_file_describe(file, i, &entry) == EVCL_OK; i++) {
        int width = show(name_of(&entry), NULL);
        name_width = width > name_width && width <= WIDEST_NAME ? width : name_width;
    }
    show(given->path, stdout);
    printf(": %s\n", entry.format ? evcl_file_format_name(entry.format) : "an empty archive");
    for (size_t i = 0; evcl_file_describe(file, i, &entry) == EVCL_OK; i++)
        print_entry(&entry, name_width);
    evcl_file_close(file);
    return true;
}

/* inputs[0] has the options of all, and the files follow it. */
static bool parse_words(command_line line, input *inputs, int *count, bool *help)
{
    for (bool options_ended = false; line.next < line.end && !*help;) {
        if (options_ended || **line.next != '-' || is_dash(*line.next)) {
            inputs[++*count] = (input){*line.next++, inputs[0].params};
            continue;
        }
        take_option_name(&line);
        options_ended = strcmp(line.option, "--") == 0;
        *help = strcmp(line.option, "--help") == 0 || strcmp(line.option, "-h") == 0;
        if (!options_ended && !*help &&
            !(is_file_option(line.option) ? take_file_option(&line, &inputs[*count].params)
                                          : complain("unknown option '%s'", line.option)))
            return false;
    }
    return *help || *count || complain("there is no file");
}

int info_command(int argc, char **argv)
{
    input *inputs = calloc((size_t)argc + 1, sizeof *inputs);
    if (!inputs)
        return complain("out of host memory"), EXIT_FAILURE;
    inputs[0].params.size = sizeof inputs[0].params;
    int count = 0, status = EXIT_SUCCESS;
    bool help = false;
    if (!parse_words((command_line){.next = argv, .end = argv + argc}, inputs, &count, &help))
        status = (fputs(synopsis, stderr), EXIT_USAGE);
    else if (help)
        printf("%s%s%s", synopsis, details, file_options_help);
    for (int i = 1; status != EXIT_USAGE && !help && i <= count; i++)
        status = describe(&inputs[i]) ? status : EXIT_FAILURE;
    free(inputs);
    return status;
}
