#include <evcl/base.h>

#define QUOTE(token) #token
#define TEXT(macro) QUOTE(macro)

const char *evcl_version(void)
{
    return TEXT(EVCL_VERSION_MAJOR) "." TEXT(EVCL_VERSION_MINOR) "." TEXT(EVCL_VERSION_PATCH);
}
