/* The error for a name that means nothing. */
#include "lang/names.h"

#include <stdio.h>

typedef struct search {
    const char *wanted;
    size_t length;
    int distance;  /* of the best so far, or the first that is too far */
    size_t common; /* letters at its start, which break a tie */
    char best[EVI_PATH_BYTES];
} search;

static int lower(char c)
{
    return c >= 'A' && c <= 'Z' ? c - 'A' + 'a' : c;
}

/* In letters that are added, dropped, changed or swapped, whatever their case. */
static int edit_distance(const char *a, size_t a_length, const char *b, size_t b_length)
{
    int rows[3][EVI_PATH_BYTES] = {{0}};
    for (size_t i = 0; i <= a_length; i++)
        for (size_t k = 0; k <= b_length; k++) {
            int *row = rows[i % 3], *above = rows[(i + 2) % 3], *two_above = rows[(i + 1) % 3];
            if (!i || !k) {
                row[k] = (int)(i + k);
                continue;
            }
            int changed = above[k - 1] + (lower(a[i - 1]) != lower(b[k - 1]));
            row[k] = EVI_MIN(changed, 1 + EVI_MIN(above[k], row[k - 1]));
            if (i > 1 && k > 1 && a[i - 1] == b[k - 2] && a[i - 2] == b[k - 1])
                row[k] = EVI_MIN(row[k], two_above[k - 2] + 1);
        }
    return rows[a_length % 3][b_length];
}

/* Only the part after the last dot is compared. Another module than `module` counts as half a letter. */
static void consider(search *s, const char *module, const char *name, size_t length)
{
    if (length >= EVI_PATH_BYTES || evi_is_private(name) || strncmp(name, "ufunc.", strlen("ufunc.")) == 0 ||
        (module && !*module) != (*name == '.'))
        return;
    size_t start = length;
    while (start && name[start - 1] != '.')
        start--;
    size_t hidden = strncmp(name, "builtins.", strlen("builtins.")) == 0 ? strlen("builtins.") : 0;
    bool at_home =
        module ? start == strlen(module) + 1 && strncmp(name, module, start - 1) == 0 : start == hidden;
    int distance = 2 * edit_distance(s->wanted, s->length, name + start, length - start) + !at_home;
    size_t common = 0;
    while (start + common < length && name[start + common] == s->wanted[common])
        common++;
    if (distance < s->distance || (distance == s->distance && *s->best && common > s->common)) {
        s->common = common;
        s->distance = distance;
        hidden += *name == '.' && !hidden;
        snprintf(s->best, sizeof s->best, "%.*s", (int)(length - hidden), name + hidden);
    }
}

static void consider_each(search *s, const char *module, const char *names)
{
    for (size_t length; *names; names += length + (names[length] == '|'))
        consider(s, module, names, length = strcspn(names, "|"));
}

static void find_nearest(search *s, const evi_machine *m, const char *module, bool is_bare)
{
    for (const evi_slot *slot = m->slots; is_bare && slot < m->slots + m->slot_count; slot++)
        if ((slot->first_value || slot->value || slot->name->last_store.line) &&
            strcmp(slot->name->text, s->wanted) != 0)
            consider(s, NULL, slot->name->text, strlen(slot->name->text));
    size_t position = 0;
    for (const char *names; (names = evi_names_of_function(&position));)
        consider_each(s, module, names);
    consider_each(s, module, evi_other_names);
    if (module && !*module)
        consider_each(s, NULL, EVI_ARRAY_ATTRIBUTES);
    for (int dtype = EVCL_BOOL; dtype < EVI_DTYPE_END; dtype++)
        consider_each(s, module, evcl_dtype_name((evcl_dtype)dtype));
}

static const char *why_left_out(const char *listed)
{
    for (const evi_left_out *row = evi_left_out_names; row->names; row++)
        if (evi_find_choice(listed, row->names) >= 0)
            return row->reason;
    return NULL;
}

evi_value *evi_refuse_unknown(evi_machine *m, const char *module, const char *name)
{
    char path[EVI_PATH_BYTES];
    snprintf(path, sizeof path, "%s%s%s", module ? module : "", module ? "." : "", name);
    const bool is_bare = !module, is_attribute = module && !*module;
    const char *listed = evi_listed_name(path), *reason = why_left_out(listed);
    if (module && strncmp(module, "scipy", strlen("scipy")) == 0 && reason)
        reason = NULL;
    if (reason)
        return evi_refuse_for_any_lengths(m, EVCL_ERROR_ARGUMENT, "NumPy has '%s', but evcl does not: %s",
                                          listed, reason);
    search s = {.wanted = name, .length = strlen(name)};
    s.distance = 2 * (s.length < 3 ? 0 : s.length < 6 ? 1 : s.length < 10 ? 2 : 3) + 2;
    if (s.length < EVI_PATH_BYTES)
        find_nearest(&s, m, module && strcmp(module, "numpy") != 0 ? evi_listed_name(module) : NULL, is_bare);
    return evi_refuse_for_any_lengths(
        m, EVCL_ERROR_ARGUMENT, "%s '%s'%s%s%s", is_attribute ? "an array has no attribute" : "unknown name",
        is_attribute ? path + 1 : path, *s.best ? "; did you mean '" : "", s.best, *s.best ? "'?" : "");
}
