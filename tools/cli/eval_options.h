/* The command line of `evcl eval`. */
#ifndef EVAL_OPTIONS_H
#define EVAL_OPTIONS_H

#include "file_options.h"

#include <evcl/io.h>

/* NAME=TEXT */
typedef struct assignment {
    const char *name, *text;
    evcl_file_params reading;
    char *columns; /* of a table, between commas; or NULL for all */
} assignment;

typedef struct eval_options {
    const char *program, *program_file, *device;
    char *program_read; /* from the file, or standard input */
    bool help, time, explain, source;
    int input_count, output_count;
    assignment *inputs, *outputs;
    assignment defaults; /* of the inputs */
    evcl_save_files_params saving;
    evcl_format_params printing;
} eval_options;

/* Prints the help if it is asked for, or what is wrong. Returns an exit status; release the options whatever
 * it is. It cuts the words of `argv` at their '='. */
int eval_options_parse(eval_options *options, int argc, char **argv);
void eval_options_release(eval_options *options);

/* A number as Python writes it, such as -3, 2.5e-3, 1+2j, inf or True. */
bool read_number(const char *text, evcl_array *number);

#endif
