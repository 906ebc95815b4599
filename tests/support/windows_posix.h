/* The few POSIX calls of the tests that MinGW lacks. */
#ifndef TESTS_WINDOWS_POSIX_H
#define TESTS_WINDOWS_POSIX_H

#include <direct.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

static inline int setenv(const char *name, const char *value, int overwrite)
{
    return overwrite || !getenv(name) ? _putenv_s(name, value) : 0;
}

static inline int unsetenv(const char *name)
{
    return _putenv_s(name, "");
}

#define mkdir(name, mode) _mkdir(name)
#define alarm(seconds) ((void)(seconds)) /* which leaves a hang to Meson's timeout */

#endif
