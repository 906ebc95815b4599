#include "options.h"

#include <errno.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

const char *command_name;

bool complain(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    fprintf(stderr, "evcl %s: ", command_name);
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

bool read_count(const char *text, int64_t most, int64_t *count)
{
    char *end;
    errno = 0;
    *count = strtoll(text, &end, 10);
    return end != text && !*end && !errno && *count >= 0 && *count <= most;
}

void take_option_name(command_line *line)
{
    char *word = *line->next++;
    line->option = word;
    if ((line->value = strncmp(word, "--", 2) == 0 ? strchr(word, '=') : NULL))
        *line->value++ = '\0';
}

bool take_value(command_line *line)
{
    if (!line->value && line->next < line->end)
        line->value = *line->next++;
    if (!line->value)
        complain("%s needs a value", line->option);
    return line->value;
}

bool takes_no_value(const command_line *line)
{
    return !line->value || complain("%s takes no value", line->option);
}

bool check_value(const command_line *line, const char *wanted)
{
    return !wanted || complain("%s takes %s, not '%s'", line->option, wanted, line->value);
}

bool parse_option_number(const char *command, const char *option, const char *text, int low, int high,
                         int *value)
{
    char *end;
    long number = strtol(text, &end, 10);
    *value = (int)number;
    if (!*end && number >= low && number <= high)
        return true;
    fprintf(stderr, "evcl %s: %s takes a number from %d to %d, not '%s'\n", command, option, low, high, text);
    return false;
}
