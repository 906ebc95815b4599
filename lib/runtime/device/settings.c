#include "runtime/device/settings.h"

#include "base/os.h"
#include "base/text.h"

#include <string.h>

bool evi_setting_choice(int *value, const char *field, const char *variable, const char *choices,
                        evi_error *error)
{
    const char *text = *value ? NULL : evi_os_environment(variable);
    if (!*value && !text)
        return true;
    int number = 1;
    for (const char *choice = choices; *choice; number++) {
        size_t length = strcspn(choice, "|");
        if (text ? strlen(text) == length && strncmp(text, choice, length) == 0 : *value == number) {
            *value = number;
            return true;
        }
        choice += length + (choice[length] == '|');
    }
    if (text)
        return evi_fail(error, EVCL_ERROR_ARGUMENT, "%s is \"%.100s\", not one of %s", variable, text,
                        choices);
    return evi_fail(error, EVCL_ERROR_ARGUMENT, "params.%s is %d, which is none of its enum's values", field,
                    *value);
}

bool evi_setting_number(uint64_t *value, const char *variable, evi_error *error)
{
    const char *text = evi_os_environment(variable);
    return !text || evi_parse_unsigned(text, value) ||
           evi_fail(error, EVCL_ERROR_ARGUMENT, "%s is \"%.100s\", not a whole number", variable, text);
}
