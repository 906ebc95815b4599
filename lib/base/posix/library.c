#include "base/os_library.h"

#include <dlfcn.h>
#include <string.h>

void *evi_os_load_library(const char *name)
{
    return dlopen(name, RTLD_NOW | RTLD_LOCAL);
}

evi_any_function *evi_os_find_function(void *library, const char *name)
{
    void *address = dlsym(library, name);
    evi_any_function *function;
    memcpy(&function, &address, sizeof function); /* ISO C has no such cast */
    return function;
}
