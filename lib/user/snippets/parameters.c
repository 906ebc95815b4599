#include "user/snippets/parameters.h"

#include "base/vector.h"

static const char *const names_in_code[EVI_DTYPE_END] = {
    [EVCL_BOOL] = "bool",
    [EVCL_INT8] = "char int8_t",
    [EVCL_INT16] = "short int16_t",
    [EVCL_INT32] = "int int32_t",
    [EVCL_INT64] = "long int64_t ptrdiff_t",
    [EVCL_UINT8] = "uchar uint8_t",
    [EVCL_UINT16] = "ushort uint16_t",
    [EVCL_UINT32] = "uint uint32_t",
    [EVCL_UINT64] = "ulong uint64_t size_t",
    [EVCL_FLOAT16] = "half",
    [EVCL_FLOAT32] = "float",
    [EVCL_FLOAT64] = "double",
    [EVCL_COMPLEX64] = "cfloat_t",
    [EVCL_COMPLEX128] = "cdouble_t",
    [EVCL_BFLOAT16] = "", /* which OpenCL C lacks */
};

evi_type evi_type_in_code(evi_c_token word)
{
    if (word.length == 1 && word.start[0] >= 'A' && word.start[0] <= 'Z')
        return (evi_type)(EVI_TYPE_GENERIC + word.start[0] - 'A');
    for (int dtype = EVCL_BOOL; dtype < EVI_DTYPE_END; dtype++)
        if (evi_c_is_among(word, names_in_code[dtype]))
            return (evi_type)dtype;
    return 0;
}

/* One declaration, as far as it has been read. */
typedef struct declaration {
    evi_parameter *parameter;
    evi_error *error;
    bool trusted, out, is_signed, is_unsigned;
} declaration;

static bool refuse(const declaration *d, evi_c_token token, const char *complaint)
{
    if (token.kind == EVI_C_END)
        return evi_fail(d->error, EVCL_ERROR_SYNTAX, "arguments:%d:%d: the end of the list %s", token.line,
                        token.column, complaint);
    return evi_fail(d->error, EVCL_ERROR_SYNTAX, "arguments:%d:%d: '%.*s' %s", token.line, token.column,
                    (int)EVI_MIN(token.length, EVI_NAME_BYTES), token.start, complaint);
}

/* NumPy's int8 and float16 are vectors to OpenCL C, so only a list has these names. */
static evi_type type_in_list(const declaration *d, evi_c_token word)
{
    for (int dtype = EVCL_BOOL; dtype < EVI_DTYPE_END; dtype++)
        if (evi_c_is(word, evcl_dtype_name((evcl_dtype)dtype)))
            return (evi_type)dtype;
    if (d->trusted && evi_c_is_among(word, "accumulator_t result_t"))
        return evi_c_is(word, "result_t") ? EVI_TYPE_RESULT : EVI_TYPE_ACCUMULATOR;
    return evi_type_in_code(word);
}

static bool take_type(declaration *d, evi_c_token word)
{
    evi_type type = type_in_list(d, word), *so_far = &d->parameter->type;
    if (!type)
        return refuse(d, word, "is not a type; a generic type is one capital letter");
    bool sized = *so_far == EVCL_INT16 || *so_far == EVCL_INT64;
    if (sized && evi_c_is(word, "int"))
        return true;
    if (*so_far && !(evi_c_is(word, "long") && *so_far == EVCL_INT64))
        return refuse(d, word, "is a second type; is a comma missing?");
    *so_far = type;
    return true;
}

static bool take_word(declaration *d, evi_c_token word)
{
    evi_parameter *parameter = d->parameter;
    bool after_star = parameter->passing != EVI_PASS_PLAIN;
    if (evi_c_is_among(word, "global __global restrict __restrict __restrict__ volatile"))
        return true;
    if (evi_c_is(word, "const"))
        parameter->constant |= !after_star;
    else if (after_star || (word.kind != EVI_C_NAME && !evi_c_is(word, "*")))
        return refuse(d, word, "does not belong here");
    else if (evi_c_is(word, "*"))
        parameter->passing = EVI_PASS_ELEMENT;
    else if (evi_c_is(word, "out"))
        d->out = true;
    else if (evi_c_is_among(word, "signed unsigned"))
        *(evi_c_is(word, "signed") ? &d->is_signed : &d->is_unsigned) = true;
    else
        return take_type(d, word);
    return true;
}

static bool take_name(const declaration *d, evi_c_token name)
{
    if (name.kind != EVI_C_NAME || evi_c_is_among(name, "const signed unsigned") ||
        (evi_type_in_code(name) && name.length > 1))
        return refuse(d, name, "stands where an argument's name should");
    if (name.length >= EVI_NAME_BYTES || memchr(name.start, '\\', name.length))
        return refuse(d, name, "is too long for a name");
    if (!d->trusted && (evi_c_is_among(name, "i n") || strncmp(name.start, "evcl_", 5) == 0))
        return refuse(d, name, "is a reserved name");
    memcpy(d->parameter->name, name.start, name.length);
    return true;
}

static bool conclude(const declaration *d, evi_c_token name)
{
    evi_parameter *parameter = d->parameter;
    if (d->is_signed || d->is_unsigned) {
        evcl_dtype dtype = parameter->type ? (evcl_dtype)parameter->type : EVCL_INT32;
        if (evi_dtype_kind(dtype) != EVI_KIND_SIGNED || (d->is_signed && d->is_unsigned))
            return refuse(d, name, "has a type that cannot be signed or unsigned");
        parameter->type =
            (evi_type)(d->is_signed ? dtype : evi_dtype_of(EVI_KIND_UNSIGNED, evi_dtype_size(dtype)));
    }
    if (!parameter->type)
        return refuse(d, name, "needs a type");
    if (d->out && parameter->constant)
        return refuse(d, name, "cannot be both out and const");
    parameter->written = d->out || (parameter->passing != EVI_PASS_PLAIN && !parameter->constant);
    return true;
}

static bool ends_declaration(evi_c_token token)
{
    return token.kind == EVI_C_END || evi_c_is(token, ",");
}

static bool parse_one(evi_c_reader *reader, declaration *d, const evi_parameter *first)
{
    evi_c_token token = evi_c_next(reader);
    for (; !ends_declaration(token) && !ends_declaration(evi_c_peek(*reader)); token = evi_c_next(reader))
        if (!take_word(d, token))
            return false;
    if (!take_name(d, token) || !conclude(d, token))
        return false;
    for (const evi_parameter *earlier = first; earlier < d->parameter; earlier++)
        if (evi_c_is(token, earlier->name))
            return refuse(d, token, "is declared twice");
    return true;
}

int evi_parameters_parse(const char *list, bool trusted, evi_parameter *parameters, int limit,
                         evi_error *error)
{
    evi_c_reader reader = evi_c_read(list);
    int count = 0;
    if (evi_c_peek(reader).kind == EVI_C_END)
        return 0;
    do {
        if (count == limit) {
            evi_error_set(error, EVCL_ERROR_UNSUPPORTED, "a kernel can have at most %d arguments", limit);
            return -1;
        }
        parameters[count] = (evi_parameter){0};
        declaration d = {.parameter = &parameters[count++], .error = error, .trusted = trusted};
        if (!parse_one(&reader, &d, parameters))
            return -1;
    } while (evi_c_next(&reader).kind != EVI_C_END);
    return count;
}
