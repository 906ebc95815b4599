#include "io/npy_descr.h"

#include "base/dtype.h"

#include <string.h>

static const char kind_letters[] = {[EVI_KIND_BOOL] = 'b',
                                    [EVI_KIND_UNSIGNED] = 'u',
                                    [EVI_KIND_SIGNED] = 'i',
                                    [EVI_KIND_FLOAT] = 'f',
                                    [EVI_KIND_COMPLEX] = 'c'};

/* NumPy writes neither letters nor names, but it reads them, so other writers use them. */
static const struct {
    const char *name;
    char letter;
    evi_kind kind;
    size_t size;
} c_types[] = {
    {"bool_", '?', EVI_KIND_BOOL, 1},
    {"byte", 'b', EVI_KIND_SIGNED, 1},
    {"ubyte", 'B', EVI_KIND_UNSIGNED, 1},
    {"short", 'h', EVI_KIND_SIGNED, sizeof(short)},
    {"ushort", 'H', EVI_KIND_UNSIGNED, sizeof(short)},
    {"intc", 'i', EVI_KIND_SIGNED, sizeof(int)},
    {"uintc", 'I', EVI_KIND_UNSIGNED, sizeof(int)},
    {"long", 'l', EVI_KIND_SIGNED, sizeof(long)},
    {"ulong", 'L', EVI_KIND_UNSIGNED, sizeof(long)},
    {"longlong", 'q', EVI_KIND_SIGNED, sizeof(long long)},
    {"ulonglong", 'Q', EVI_KIND_UNSIGNED, sizeof(long long)},
    {"int", 'n', EVI_KIND_SIGNED, sizeof(size_t)},
    {"int_", 'n', EVI_KIND_SIGNED, sizeof(size_t)},
    {"uint", 'N', EVI_KIND_UNSIGNED, sizeof(size_t)},
    {"intp", 'p', EVI_KIND_SIGNED, sizeof(intptr_t)},
    {"uintp", 'P', EVI_KIND_UNSIGNED, sizeof(intptr_t)},
    {"half", 'e', EVI_KIND_FLOAT, 2},
    {"single", 'f', EVI_KIND_FLOAT, 4},
    {"double", 'd', EVI_KIND_FLOAT, 8},
    {"float", 'd', EVI_KIND_FLOAT, 8},
    {"csingle", 'F', EVI_KIND_COMPLEX, 8},
    {"cdouble", 'D', EVI_KIND_COMPLEX, 16},
    {"complex", 'D', EVI_KIND_COMPLEX, 16},
};

static char host_order_mark(void)
{
    const uint16_t one = 1;
    return *(const unsigned char *)&one ? '<' : '>';
}

static const char *without_order_mark(const char *descr)
{
    return *descr && strchr("<>=|", *descr) ? descr + 1 : descr;
}

static evcl_dtype find_dtype(const char *descr)
{
    const char *code = without_order_mark(descr);
    if (!code[0])
        return EVCL_DTYPE_DEFAULT;
    for (size_t i = 0; i < sizeof c_types / sizeof *c_types; i++)
        if ((code[0] == c_types[i].letter && !code[1]) || strcmp(descr, c_types[i].name) == 0)
            return evi_dtype_of(c_types[i].kind, c_types[i].size);
    const char *letter = memchr(kind_letters, code[0], sizeof kind_letters);
    uint64_t size;
    if (letter && evi_parse_unsigned(code + 1, &size) && size <= evcl_dtype_size(EVCL_COMPLEX128))
        return evi_dtype_of((evi_kind)(letter - kind_letters), (size_t)size);
    const evcl_dtype named = evcl_dtype_from_name(descr);
    return named == EVCL_BFLOAT16 ? EVCL_DTYPE_DEFAULT : named;
}

evcl_dtype evi_npy_descr_dtype(const char *descr, bool *swapped)
{
    evcl_dtype dtype = find_dtype(descr);
    *swapped = evcl_dtype_size(dtype) > 1 && (*descr == '<' || *descr == '>') && *descr != host_order_mark();
    return dtype;
}

evcl_dtype evi_npy_descr_characters(const char *descr, int *count, bool *swapped)
{
    const char *code = without_order_mark(descr);
    uint64_t length;
    if ((*code != 'S' && *code != 'U') || !evi_parse_unsigned(code + 1, &length) || !length ||
        length > INT16_MAX)
        return EVCL_DTYPE_DEFAULT;
    *count = (int)length;
    *swapped = (*descr == '<' || *descr == '>') && *descr != host_order_mark();
    return *code == 'S' ? EVCL_UINT8 : EVCL_UINT32;
}

const char *evi_npy_descr_family(const char *descr)
{
    static const struct {
        const char *start, *family;
    } families[] = {
        {"O", "object"},     {"S", "strings"},      {"U", "strings"},      {"T", "strings"},
        {"V", "raw bytes"},  {"M", "datetime"},     {"m", "timedelta"},    {"f12", "float96"},
        {"f16", "float128"}, {"c24", "complex192"}, {"c32", "complex256"},
    };
    if (strchr(descr, ','))
        return "structured";
    const char *code = without_order_mark(descr);
    for (size_t i = 0; i < sizeof families / sizeof *families; i++)
        if (strncmp(code, families[i].start, strlen(families[i].start)) == 0)
            return families[i].family;
    return "unknown";
}

void evi_npy_descr_write(evi_text *text, evcl_dtype dtype)
{
    size_t size = evcl_dtype_size(dtype);
    evi_text_printf(text, "%c%c%zu", size == 1 ? '|' : host_order_mark(), kind_letters[evi_dtype_kind(dtype)],
                    size);
}
