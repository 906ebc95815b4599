/* The many ways that Python has to spell a dtype. */
#include "lang/names.h"

evcl_dtype evi_dtype_named(const char *name, evcl_dtype default_float)
{
    static const evcl_dtype aliased[] = {
        EVCL_INT8,    EVCL_UINT8,   EVCL_INT16,   EVCL_UINT16,    EVCL_INT32,     EVCL_UINT32, EVCL_INT64,
        EVCL_UINT64,  EVCL_INT64,   EVCL_UINT64,  EVCL_INT64,     EVCL_UINT64,    EVCL_INT64,  EVCL_UINT64,
        EVCL_FLOAT16, EVCL_FLOAT32, EVCL_FLOAT64, EVCL_COMPLEX64, EVCL_COMPLEX128};
    const evcl_dtype pythons[] = {EVCL_BOOL, EVCL_INT64, default_float,
                                  default_float == EVCL_FLOAT64 ? EVCL_COMPLEX128 : EVCL_COMPLEX64};
    int alias = evi_find_choice(name, EVI_DTYPE_ALIASES),
        python = evi_find_choice(name, "bool_|int|float|complex");
    return alias >= 0 ? aliased[alias] : python >= 0 ? pythons[python] : evcl_dtype_from_name(name);
}

evcl_dtype evi_dtype_of_string(const char *text, evcl_dtype default_float)
{
    static const char letters[] = "?bBhHiIlLqQpPnNefdFD", kinds[] = "buifc";
    static const evcl_dtype lettered[] = {
        EVCL_BOOL,   EVCL_INT8,    EVCL_UINT8,   EVCL_INT16,   EVCL_UINT16,    EVCL_INT32,     EVCL_UINT32,
        EVCL_INT64,  EVCL_UINT64,  EVCL_INT64,   EVCL_UINT64,  EVCL_INT64,     EVCL_UINT64,    EVCL_INT64,
        EVCL_UINT64, EVCL_FLOAT16, EVCL_FLOAT32, EVCL_FLOAT64, EVCL_COMPLEX64, EVCL_COMPLEX128};
    const char *code = text + (*text && strchr("<=|", *text));
    if (*code && !code[1] && strchr(letters, *code))
        return lettered[strchr(letters, *code) - letters];
    uint64_t size;
    if (*code && strchr(kinds, *code) && evi_parse_unsigned(code + 1, &size))
        return evi_dtype_of((evi_kind)(strchr(kinds, *code) - kinds), (size_t)size);
    return evi_dtype_named(text, default_float);
}
