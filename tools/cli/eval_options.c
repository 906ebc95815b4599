#include "eval_options.h"

#include "commands.h"

#include <evcl/eval.h>

#include <ctype.h>
#include <errno.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

static const char synopsis[] =
    "usage: evcl eval [OPTION...] PROGRAM [NAME=FILE.npy | NAME=NUMBER]... [-o NAME=FILE.npy]...\n"
    "       evcl eval [OPTION...] -f FILE [NAME=FILE.npy | NAME=NUMBER]... [-o NAME=FILE.npy]...\n";

static const char details[] =
    "\n"
    "Runs PROGRAM, a subset of Python over NumPy's names, as fused kernels on an OpenCL device:\n"
    "\n"
    "  evcl eval 'z = x * y + sin(x); s = sum(z, axis=0)' x=x.npy y=2.5 -o z=z.npy -o s=s.npy\n"
    "\n"
    "A last statement that is a bare expression is printed, and of a tuple each value. In place of\n"
    "PROGRAM or a FILE, - is standard input or output.\n"
    "\n"
    "  -f FILE          read the program from FILE\n"
    "  -o NAME=FILE     save the last value of NAME; a run that fails changes no file\n"
    "  --device DEVICE  an index, cpu, gpu, or part of a name; by default EVCL_DEVICE, else the best\n"
    "  --time           report the time on stderr, without that of loading and saving\n"
    "  --explain        print what each kernel does, and why it is not fused with the next\n"
    "  --source         print the kernels' source\n"
    "  --help           print this\n"
    "\n"
    "Exit status: 0, 1 for bad input or a failed run, 2 for bad usage.\n";

bool complain(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    fputs("evcl eval: ", stderr);
    vfprintf(stderr, format, arguments);
    fputc('\n', stderr);
    va_end(arguments);
    return false;
}

const char *without_function(const char *message)
{
    const char *colon = strstr(message, ": ");
    return colon && strncmp(message, "evcl_", 5) == 0 ? colon + 2 : message;
}

bool is_dash(const char *word)
{
    return strcmp(word, "-") == 0;
}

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

static bool add_assignment(char *word, assignment *list, int *count)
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
    list[(*count)++] = (assignment){word, word + length + 1};
    return true;
}

/* Other programs would take such a file for what its name says. */
static bool check_output_name(const char *path)
{
    static const char *const other_formats[] = {".npz", ".csv",  ".tsv", ".txt", ".safetensors",
                                                ".mtx", ".json", ".gz",  ".zip"};
    const char *extension = strrchr(path, '.');
    for (size_t i = 0; extension && i < sizeof other_formats / sizeof *other_formats; i++)
        if (strcasecmp(extension, other_formats[i]) == 0)
            return complain("cannot write '%s': only the .npy format is written, not %s", path, extension);
    return true;
}

/* Takes the option at argv[*at], with its value. */
static bool take_option(eval_options *options, int argc, char **argv, int *at)
{
    const char *word = argv[*at];
    bool output = strcmp(word, "-o") == 0, file = strcmp(word, "-f") == 0;
    if (strcmp(word, "--help") == 0 || strcmp(word, "-h") == 0)
        options->help = true;
    else if (strcmp(word, "--time") == 0)
        options->time = true;
    else if (strcmp(word, "--explain") == 0)
        options->explain = true;
    else if (strcmp(word, "--source") == 0)
        options->source = true;
    else if (strncmp(word, "--device=", 9) == 0)
        options->device = word + 9;
    else if (!output && !file && strcmp(word, "--device") != 0)
        return complain("unknown option '%s'", word);
    else if (++*at == argc)
        return complain("%s needs a value", word);
    else if (output)
        return add_assignment(argv[*at], options->outputs, &options->output_count) &&
               check_output_name(options->outputs[options->output_count - 1].text);
    else if (file && options->program)
        return complain("there is a program before -f");
    else if (file)
        options->program = options->program_file = argv[*at];
    else
        options->device = argv[*at];
    return true;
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
    for (int at = 0; valid && !options->help && at < argc; at++) {
        if (!options_ended && strcmp(argv[at], "--") == 0)
            options_ended = true;
        else if (!options_ended && is_option(options, argv[at]))
            valid = take_option(options, argc, argv, &at);
        else if (options->program)
            valid = add_assignment(argv[at], options->inputs, &options->input_count);
        else
            options->program = argv[at];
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
                              .outputs = calloc((size_t)argc + 1, sizeof(assignment))};
    if (!options->inputs || !options->outputs)
        return complain("out of host memory"), EXIT_FAILURE;
    if (!parse_words(options, argc, argv))
        return fputs(synopsis, stderr), EXIT_USAGE;
    if (options->help)
        printf("%s%s", synopsis, details);
    bool is_text = options->help || !(options->program_file || is_dash(options->program));
    return is_text || read_program(options) ? EXIT_SUCCESS : EXIT_FAILURE;
}

void eval_options_release(eval_options *options)
{
    free(options->program_read);
    free(options->inputs);
    free(options->outputs);
}
