/* Settings that a params field makes, or else an environment variable. A value that makes no sense is an
 * error in either place. */
#ifndef EVI_SETTINGS_H
#define EVI_SETTINGS_H

#include "base/error.h"

/* `choices` names the values from 1 up, split by '|'. A *value of 0 takes the variable's, if that is set. */
bool evi_setting_choice(int *value, const char *field, const char *variable, const char *choices,
                        evi_error *error);

/* Leaves *value as it is if the variable is not set. */
bool evi_setting_number(uint64_t *value, const char *variable, evi_error *error);

#endif
