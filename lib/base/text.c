#include "base/text.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static bool reserve(evi_text *text, size_t more)
{
    if (text->failed)
        return false;
    if (text->data && text->capacity - text->length > more)
        return true;
    size_t capacity = 2 * (text->length + more) + 64;
    char *data = more < SIZE_MAX / 4 - text->length ? realloc(text->data, capacity) : NULL;
    if (!data) {
        text->failed = true;
        return false;
    }
    text->data = data;
    text->capacity = capacity;
    return true;
}

void evi_text_append(evi_text *text, const char *bytes, size_t length)
{
    if (!reserve(text, length))
        return;
    if (length)
        memcpy(text->data + text->length, bytes, length);
    text->length += length;
    text->data[text->length] = '\0';
}

void evi_text_add(evi_text *text, const char *string)
{
    evi_text_append(text, string, strlen(string));
}

void evi_text_printf(evi_text *text, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    int length = vsnprintf(NULL, 0, format, arguments);
    va_end(arguments);
    if (length < 0)
        text->failed = true;
    if (!reserve(text, (size_t)length))
        return;
    va_start(arguments, format);
    vsnprintf(text->data + text->length, (size_t)length + 1, format, arguments);
    va_end(arguments);
    text->length += (size_t)length;
}

void evcl_free_text(char *text)
{
    free(text);
}

void evi_text_free(evi_text *text)
{
    free(text->data);
    *text = (evi_text){0};
}

static int lower(char c)
{
    return c >= 'A' && c <= 'Z' ? c - 'A' + 'a' : c;
}

bool evi_contains_ignoring_case(const char *whole, const char *part)
{
    for (;; whole++) {
        size_t matched = 0;
        while (part[matched] && lower(whole[matched]) == lower(part[matched]))
            matched++;
        if (!part[matched])
            return true;
        if (!*whole)
            return false;
    }
}

bool evi_parse_unsigned(const char *digits, uint64_t *value)
{
    uint64_t total = 0;
    for (const char *c = digits; *c; c++)
        if (*c < '0' || *c > '9' || __builtin_mul_overflow(total, 10, &total) ||
            __builtin_add_overflow(total, *c - '0', &total))
            return false;
    *value = total;
    return *digits != '\0';
}

bool evi_name_check(const char *name, evi_error *error)
{
    static const char letters[] = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_";
    size_t length = name ? strspn(name, letters) : 0;
    return !name || (length > 0 && length < EVI_NAME_BYTES && !name[length]) ||
           evi_fail(error, EVCL_ERROR_ARGUMENT, "params.name must be 1 to %d letters, digits and underscores",
                    EVI_NAME_BYTES - 1);
}

int evi_find_choice(const char *text, const char *choices)
{
    for (int position = 0;; position++, choices++) {
        size_t length = strcspn(choices, "|=");
        if (strncmp(text, choices, length) == 0 && !text[length])
            return position;
        if (*(choices += length) != '|')
            return -1;
    }
}
