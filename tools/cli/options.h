/* What the subcommands share in reading their options. */
#ifndef OPTIONS_H
#define OPTIONS_H

#include "base/error.h"

#include <stdbool.h>
#include <stdint.h>

/* The subcommand, for messages. */
extern const char *command_name;

/* Prints a line on stderr, and returns false. */
bool complain(const char *format, ...) EVI_PRINTF(1);

/* A message of the library's without the C function that it starts with, which means nothing here. */
const char *without_function(const char *message);

/* "-", which stands for standard input or output. */
bool is_dash(const char *word);

/* A whole number from 0 to `most`. */
bool read_count(const char *text, int64_t most, int64_t *count);

/* What is left of a command line, and the option that was last taken from it. */
typedef struct command_line {
    char **next, **end;
    const char *option;
    char *value;
} command_line;

/* Takes the next word as the option, and cuts --name=value at its '='. */
void take_option_name(command_line *line);

/* These are false after printing why. `wanted` is NULL, or what the value should have been. */
bool take_value(command_line *line);
bool takes_no_value(const command_line *line);
bool check_value(const command_line *line, const char *wanted);

/* False after printing why not. */
bool parse_option_number(const char *command, const char *option, const char *text, int low, int high,
                         int *value);

#endif
