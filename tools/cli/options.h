/* What the subcommands share in reading their options. */
#ifndef OPTIONS_H
#define OPTIONS_H

#include <stdbool.h>

/* False after printing why not. */
bool parse_option_number(const char *command, const char *option, const char *text, int low, int high,
                         int *value);

#endif
