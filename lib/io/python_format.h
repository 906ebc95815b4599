/* Numbers and strings as Python's format() gives them, whatever the locale. */
#ifndef EVI_PYTHON_FORMAT_H
#define EVI_PYTHON_FORMAT_H

#include "base/scalar.h"
#include "base/text.h"

/* What follows the colon in "{x:>+10,.3f}". Zeroed, it is str(). */
typedef struct evi_format_spec {
    char fill, align, sign, separator, type;
    bool has_precision;
    bool truncates; /* a float for 'd', as the % operator does */
    int width, precision;
} evi_format_spec;

bool evi_format_spec_read(const char *text, evi_format_spec *spec, evi_error *error);

/* Refuses a spec that does not suit the dtype, which is 0 for a string. The rest take only what passes. */
bool evi_format_spec_check(const evi_format_spec *spec, evcl_dtype dtype, evi_error *error);

void evi_format_element(evi_text *text, evcl_dtype dtype, const void *element, const evi_format_spec *spec);
void evi_format_integer(evi_text *text, evi_wide_integer value, const evi_format_spec *spec);
void evi_format_string(evi_text *text, const char *string, const evi_format_spec *spec);

#endif
