/* A growing string. Start with {0}, append freely, and check `failed` once at the end. */
#ifndef EVI_TEXT_H
#define EVI_TEXT_H

#include "base/error.h"

typedef struct evi_text {
    char *data; /* NUL-terminated after any successful append; the owner frees it */
    size_t length, capacity;
    bool failed; /* memory ran out */
} evi_text;

void evi_text_append(evi_text *text, const char *bytes, size_t length);
void evi_text_add(evi_text *text, const char *string);

/* Formats must not print floats: those follow the locale. */
void evi_text_printf(evi_text *text, const char *format, ...) EVI_PRINTF(2);

void evi_text_free(evi_text *text);

/* Whether `part` occurs in `whole`, ignoring ASCII case whatever the locale. */
bool evi_contains_ignoring_case(const char *whole, const char *part);

/* Reads a whole string of decimal digits. */
bool evi_parse_unsigned(const char *digits, uint64_t *value);

enum {
    EVI_NAME_BYTES = 64
};

/* Checks params.name, which may be NULL. It goes into messages, traces and source as it is. */
bool evi_name_check(const char *name, evi_error *error);

/* The position of `text` among `choices`, which '|' splits and a '=' ends; or -1. */
int evi_find_choice(const char *text, const char *choices);

#endif
