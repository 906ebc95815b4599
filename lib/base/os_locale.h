/* sprintf() with a decimal point, whatever the application's locale. */
#ifndef EVI_OS_LOCALE_H
#define EVI_OS_LOCALE_H

#include <stdbool.h>

/* It must have succeeded once before the second is called. */
bool evi_os_prepare_c_locale(void);
int evi_os_sprintf_in_c_locale(char *text, const char *format, ...);

#endif
