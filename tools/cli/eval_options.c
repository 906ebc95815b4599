#include "eval_options.h"

#include "commands.h"

#include <evcl/eval.h>

#include <ctype.h>
#include <errno.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static const char synopsis[] =
    "usage: evcl eval [OPTION...] PROGRAM [NAME=FILE | NAME=NUMBER]... [-o NAME=FILE]...\n"
    "       evcl eval [OPTION...] -f FILE [NAME=FILE | NAME=NUMBER]... [-o NAME=FILE]...\n";

static const char details[] =
    "\n"
    "Runs PROGRAM, a subset of Python over NumPy's names, as fused kernels on an OpenCL device:\n"
    "\n"
    "  evcl eval 'z = x * y + sin(x); s = sum(z, axis=0)' x=x.npy y=2.5 -o z=z.npy -o s=s.npy\n"
    "  evcl eval \"mean(d['price'])\" d=sales.csv\n"
    "\n"
    "A last statement that is a bare expression is printed, and of a tuple each value. In place of\n"
    "PROGRAM or a FILE, - is standard input or output. d['name'] is a member of an archive, or a\n"
    "column of a table.\n"
    "\n"
    "  -f FILE           read the program from FILE\n"
    "  --device DEVICE   an index, cpu, gpu, or part of a name; by default EVCL_DEVICE, else the best\n"
    "  --time            report the time on stderr, without that of loading and saving\n"
    "  --explain         print what each kernel does, and why it is not fused with the next\n"
    "  --source          print the kernels' source\n"
    "  --help            print this\n"
    "\n"
    "  --precision N     print at most N digits after the point; 8\n"
    "  --threshold N     shorten arrays of more than N elements, 1000; or all to print every element\n"
    "  --edge-items N    elements at each end of a shortened axis; 3\n"
    "  --line-width N    characters in a line; 75\n"
    "  --suppress        print small values without an exponent\n"
    "\n"
    "  -o NAME=FILE      save the last value of NAME as .npy, .npz, .safetensors, .csv, .tsv, .txt, .mtx\n"
    "                    or .bin; several to one FILE make one archive or table. A sparse matrix goes to\n"
    "                    .mtx or .npz. A run that fails changes no file\n"
    "  --save-as FORMAT  of all outputs, whatever their names\n"
    "  --compress        deflate .npz files\n"
    "  --names           give a table a header even if it has only one array\n"
    "\n";

static const char ending[] =
    "  --columns A,B...  make the table's matrix of only these columns, by name or by number from 1\n"
    "\n"
    "Exit status: 0, 1 for bad input or a failed run, 2 for bad usage.\n";

static bool read_integer(const char *text, evcl_array *number)
{
    const char *digits = text + (*text == '-' || *text == '+');
    int base = *digits == '0' && tolower((unsigned char)digits[1]) == 'x' ? 16 : 10;
    char *end;
    errno = 0;
    *number = *text == '-' ? evcl_int(strtoll(text, &end, base)) : evcl_uint(strtoull(text, &end, base));
    return isdigit((unsigned char)*digits) && !*end && !errno;
}

bool read_number(const char *text, evcl_array *number)
{
    evcl_array integer;
    char *end, *second_end;
    double first = strtod(text, &end), second = strtod(end, &second_end);
    if (strcmp(text, "True") == 0 || strcmp(text, "False") == 0)
        *number = evcl_bool(*text == 'T');
    else if (read_integer(text, &integer))
        *number = integer;
    else if (end != text && (!*end || strcmp(end, "j") == 0))
        *number = *end ? evcl_complex(0, first) : evcl_float(first);
    else if (end != text && (*end == '+' || *end == '-') && strcmp(second_end, "j") == 0)
        *number = evcl_complex(first, second);
    else
        return false;
    return true;
}

static bool add_assignment(char *word, assignment *list, int *count, const assignment *defaults)
{
    size_t length = 0;
    while (isalnum((unsigned char)word[length]) || word[length] == '_')
        length++;
    if (!length || isdigit((unsigned char)*word) || word[length] != '=' || !word[length + 1])
        return complain("'%s' is not of the form NAME=VALUE", word);
    word[length] = '\0';
    for (int i = 0; i < *count; i++)
        if (strcmp(list[i].name, word) == 0)
            return complain("'%s' is given twice", word);
    list[(*count)++] = (assignment){word, word + length + 1, defaults->reading, defaults->columns};
    return true;
}

static bool *find_flag(eval_options *options, const char *option)
{
    const struct {
        const char *name;
        bool *flag;
    } flags[] = {{"--help", &options->help},
                 {"-h", &options->help},
                 {"--time", &options->time},
                 {"--explain", &options->explain},
                 {"--source", &options->source},
                 {"--suppress", &options->printing.suppress},
                 {"--compress", &options->saving.compress},
                 {"--names", &options->saving.header}};
    for (size_t i = 0; i < sizeof flags / sizeof *flags; i++)
        if (strcmp(option, flags[i].name) == 0)
            return flags[i].flag;
    return NULL;
}

/* To the library, 0 is the default and -1 is zero. */
static bool take_print_setting(command_line *line, bool may_be_zero, int *setting)
{
    int64_t count = 0;
    bool taken = take_value(line) &&
                 check_value(line, read_count(line->value, INT_MAX, &count) && (count || may_be_zero) ? NULL
                                   : may_be_zero ? "a count"
                                                 : "a count from 1");
    *setting = count ? (int)count : -1;
    return taken;
}

static bool take_threshold(command_line *line, int64_t *threshold)
{
    *threshold = INT64_MAX;
    bool taken = take_value(line) && check_value(line, strcmp(line->value, "all") == 0 ||
                                                               read_count(line->value, INT64_MAX, threshold)
                                                           ? NULL
                                                           : "a count, or all");
    *threshold = *threshold ? *threshold : -1;
    return taken;
}

static bool take_input_option(eval_options *options, command_line *line)
{
    assignment *input =
        options->input_count ? &options->inputs[options->input_count - 1] : &options->defaults;
    evcl_array number;
    if (options->input_count && read_number(input->text, &number))
        return complain("%s must follow a file, but %s is a number", line->option, input->name);
    if (is_file_option(line->option))
        return take_file_option(line, &input->reading);
    return take_value(line) && (input->columns = line->value);
}

static bool take_option(eval_options *options, command_line *line)
{
    take_option_name(line);
    const char *option = line->option;
    bool *flag = find_flag(options, option);
    if (flag)
        return (*flag = takes_no_value(line));
    if (is_file_option(option) || strcmp(option, "--columns") == 0)
        return take_input_option(options, line);
    if (strcmp(option, "--precision") == 0)
        return take_print_setting(line, true, &options->printing.precision);
    if (strcmp(option, "--edge-items") == 0)
        return take_print_setting(line, false, &options->printing.edge_items);
    if (strcmp(option, "--line-width") == 0)
        return take_print_setting(line, false, &options->printing.line_width);
    if (strcmp(option, "--threshold") == 0)
        return take_threshold(line, &options->printing.threshold);
    if (strcmp(option, "--save-as") == 0)
        return take_value(line) && check_value(line, read_format(line->value, &options->saving.format));
    if (strcmp(option, "--device") == 0)
        return take_value(line) && (options->device = line->value);
    if (strcmp(option, "-o") == 0)
        return take_value(line) &&
               add_assignment(line->value, options->outputs, &options->output_count, &options->defaults);
    if (strcmp(option, "-f") != 0)
        return complain("unknown option '%s'", option);
    if (options->program)
        return complain("there is a program before -f");
    return take_value(line) && (options->program = options->program_file = line->value);
}

/* A program may start with a minus sign. */
static bool is_option(const eval_options *options, const char *word)
{
    return *word == '-' && (options->program || strcmp(word, "-o") == 0 || strcmp(word, "-f") == 0 ||
                            strcmp(word, "-h") == 0 || (word[1] == '-' && isalpha((unsigned char)word[2])));
}

static bool parse_words(eval_options *options, int argc, char **argv)
{
    bool options_ended = false, valid = true;
    for (command_line line = {.next = argv, .end = argv + argc};
         valid && !options->help && line.next < line.end;) {
        if (!options_ended && strcmp(*line.next, "--") == 0)
            options_ended = *line.next++;
        else if (!options_ended && is_option(options, *line.next))
            valid = take_option(options, &line);
        else if (options->program)
            valid = add_assignment(*line.next++, options->inputs, &options->input_count, &options->defaults);
        else
            options->program = *line.next++;
    }
    for (int i = 0; valid && i < options->input_count; i++)
        if (is_dash(options->program) && is_dash(options->inputs[i].text))
            return complain("standard input cannot be both the program and %s", options->inputs[i].name);
    return valid && (options->help || options->program || complain("there is no program"));
}

static bool read_program(eval_options *options)
{
    /* One byte too many, so that the library refuses a longer program. */
    char *text = options->program_read = calloc(EVCL_MAX_PROGRAM_BYTES + 2, 1);
    if (!text)
        return complain("out of host memory");
    FILE *file = is_dash(options->program) ? stdin : fopen(options->program, "rb");
    size_t length = file ? fread(text, 1, EVCL_MAX_PROGRAM_BYTES + 1, file) : 0;
    bool read = (file && !ferror(file)) ||
                complain("cannot read the program from '%s': %s", options->program, strerror(errno));
    if (file && file != stdin)
        fclose(file);
    options->program = text;
    if (!read)
        return false;
    return strlen(text) == length ||
           complain("the program has a zero byte; if it is UTF-16, save it as UTF-8");
}

int eval_options_parse(eval_options *options, int argc, char **argv)
{
    *options = (eval_options){.inputs = calloc((size_t)argc + 1, sizeof(assignment)),
                              .outputs = calloc((size_t)argc + 1, sizeof(assignment)),
                              .defaults.reading.size = sizeof options->defaults.reading,
                              .saving.size = sizeof options->saving,
                              .printing.size = sizeof options->printing};
    if (!options->inputs || !options->outputs)
        return complain("out of host memory"), EXIT_FAILURE;
    if (!parse_words(options, argc, argv))
        return fputs(synopsis, stderr), EXIT_USAGE;
    if (options->help)
        printf("%s%s%s%s", synopsis, details, file_options_help, ending);
    bool is_text = options->help || !(options->program_file || is_dash(options->program));
    return is_text || read_program(options) ? EXIT_SUCCESS : EXIT_FAILURE;
}

void eval_options_release(eval_options *options)
{
    free(options->program_read);
    free(options->inputs);
    free(options->outputs);
}
