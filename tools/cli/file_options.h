/* The options that say how to read a file, which `evcl eval` and `evcl info` share. */
#ifndef FILE_OPTIONS_H
#define FILE_OPTIONS_H

#include "options.h"

#include <evcl/files.h>

extern const char file_options_help[];

bool is_file_option(const char *option);

/* Takes the present option, which is one of them. False after printing why not. */
bool take_file_option(command_line *line, evcl_file_params *params);

/* NULL, or what the name should have been. */
const char *read_format(const char *name, evcl_file_format *format);

/* "-" is standard input. */
evcl_status open_file(evcl_file **file, const char *path, const evcl_file_params *params);

#endif
