/* The command line of `evcl eval`. */
#ifndef EVAL_OPTIONS_H
#define EVAL_OPTIONS_H

#include <evcl/array.h>

/* NAME=TEXT */
typedef struct assignment {
    const char *name, *text;
} assignment;

typedef struct eval_options {
    const char *program, *program_file, *device;
    char *program_read; /* from the file, or standard input */
    bool help, time, explain, source;
    int input_count, output_count;
    assignment *inputs, *outputs;
} eval_options;

/* Prints the help if it is asked for, or what is wrong. Returns an exit status; release the options whatever
 * it is. It cuts the words of `argv` at their '='. */
int eval_options_parse(eval_options *options, int argc, char **argv);
void eval_options_release(eval_options *options);

/* "-", which stands for standard input or output. */
bool is_dash(const char *word);

/* A number as Python writes it, such as -3, 2.5e-3, 1+2j, inf or True. */
bool read_number(const char *text, evcl_array *number);

/* Prints a line on stderr, and returns false. */
bool complain(const char *format, ...) __attribute__((format(printf, 1, 2)));

/* A message of the library's without the C function that it starts with, which means nothing here. */
const char *without_function(const char *message);

#endif
