#include "options.h"

#include <stdio.h>
#include <stdlib.h>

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
