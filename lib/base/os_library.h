/* Shared libraries that are loaded when they are needed. They are never unloaded. */
#ifndef EVI_OS_LIBRARY_H
#define EVI_OS_LIBRARY_H

/* How the name of a library's file ends, for a major version. */
#if defined(_WIN32)
#define EVI_OS_LIBRARY_SUFFIX(major) ".dll"
#elif defined(__APPLE__)
#define EVI_OS_LIBRARY_SUFFIX(major) "." major ".dylib"
#else
#define EVI_OS_LIBRARY_SUFFIX(major) ".so." major
#endif

typedef void evi_any_function(void);

/* NULL if it is missing or cannot be loaded. */
void *evi_os_load_library(const char *name);

/* From the library or one that it needs, or NULL. */
evi_any_function *evi_os_find_function(void *library, const char *name);

#endif
