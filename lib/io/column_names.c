#include "io/column_names.h"

#include "io/decimal.h"

/* The count of letters that the text has in common with the start of a word in lower case. */
static size_t shared_letters(const char *text, const char *word)
{
    size_t count = 0;
    while (word[count] && (text[count] | ' ') == word[count])
        count++;
    return count;
}

/* Such as MARCH1 or Sep-2. */
static bool is_date(const char *name)
{
    static const char *const months[] = {"january",   "february", "march",    "april",
                                         "may",       "june",     "july",     "august",
                                         "september", "october",  "november", "december"};
    for (size_t i = 0; i < EVI_COUNT(months); i++) {
        size_t letters = shared_letters(name, months[i]);
        const char *day = name + letters + strspn(name + letters, " -/.");
        if (letters >= 3 && *day && !day[strspn(day, "0123456789")])
            return true;
    }
    return false;
}

static bool needs_apostrophe(const char *name)
{
    evi_decimal number;
    name += strspn(name, "' ");
    size_t length = strlen(name);
    return length && (strchr("=+-@\t\r\n.0123456789", *name) || evi_decimal_read(name, length, &number) ||
                      (length == 4 && shared_letters(name, "true") == length) ||
                      (length == 5 && shared_letters(name, "false") == length) || is_date(name));
}

void evi_column_name_write(evi_text *text, const char *name)
{
    const char *quote = name[strcspn(name, ",; \t\r\n\"#")] ? "\"" : "";
    evi_text_add(text, quote);
    evi_text_add(text, needs_apostrophe(name) ? "'" : "");
    for (; *name; name++)
        evi_text_append(text, *name == '"' ? "\"\"" : name, 1 + (*name == '"'));
    evi_text_add(text, quote);
}

void evi_column_name_read(const evi_cell *cell, char *name)
{
    size_t length = 0;
    for (size_t i = 0; i < cell->length; i += 1 + (cell->quoted && cell->text[i] == '"'))
        name[length++] = cell->text[i];
    name[length] = '\0';
    if (*name == '\'' && needs_apostrophe(name))
        memmove(name, name + 1, length);
}
