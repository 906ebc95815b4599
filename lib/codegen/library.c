#include "codegen/library.h"

#include "base/embedded.h"
#include "base/vector.h"

#include <string.h>

extern const evi_embedded_file evi_embedded_files[];

static const evi_c_type c_types[EVI_DTYPE_END] = {
    [EVCL_BOOL] = {"uchar", "uchar", "0", "1"},
    [EVCL_INT8] = {"char", "char", "SCHAR_MIN", "SCHAR_MAX"},
    [EVCL_INT16] = {"short", "short", "SHRT_MIN", "SHRT_MAX"},
    [EVCL_INT32] = {"int", "int", "INT_MIN", "INT_MAX"},
    [EVCL_INT64] = {"long", "long", "LONG_MIN", "LONG_MAX"},
    [EVCL_UINT8] = {"uchar", "uchar", "0", "UCHAR_MAX"},
    [EVCL_UINT16] = {"ushort", "ushort", "0", "USHRT_MAX"},
    [EVCL_UINT32] = {"uint", "uint", "0", "UINT_MAX"},
    [EVCL_UINT64] = {"ulong", "ulong", "0", "ULONG_MAX"},
    [EVCL_FLOAT16] = {"float", "half", "-INFINITY", "INFINITY"},
    [EVCL_FLOAT32] = {"float", "float", "-INFINITY", "INFINITY"},
    [EVCL_FLOAT64] = {"double", "double", "-INFINITY", "INFINITY"},
    [EVCL_COMPLEX64] = {"float", "float2", "-INFINITY", "INFINITY"},
    [EVCL_COMPLEX128] = {"double", "double2", "-INFINITY", "INFINITY"},
    [EVCL_BFLOAT16] = {"float", "evcl_bfloat16_t", "-INFINITY", "INFINITY"},
};

const evi_c_type *evi_c_type_of(evcl_dtype dtype)
{
    return &c_types[dtype];
}

void evi_library_add_target(evi_text *source, const evi_target *target, int group_size)
{
    evi_text_add(source, target->doubles ? "#define EVCL_DOUBLES\n" : "");
    evi_text_add(source, target->clang_vectors ? "#define EVCL_CLANG_VECTORS\n" : "");
    evi_text_add(source, target->guard_vector_math ? "#define EVCL_GUARD_VECTOR_MATH\n" : "");
    evi_text_add(source, target->own_math ? "#define EVCL_OWN_MATH\n" : "");
    evi_text_add(source, target->registers == EVI_REGISTERS_FEW ? "#define EVCL_FEW_REGISTERS\n" : "");
    evi_text_add(source,
                 target->registers == EVI_REGISTERS_ON_REQUEST ? "#define EVCL_REGISTERS_ON_REQUEST\n" : "");
    evi_text_printf(source, "#define GROUP %d\n", group_size);
}

void evi_library_add_file(evi_text *source, const char *path)
{
    evi_text_printf(source, "#line 1 \"clsrc/%s\"\n", path);
    for (const evi_embedded_file *file = evi_embedded_files; file->path; file++)
        if (strcmp(file->path, path) == 0)
            evi_text_add(source, (const char *)file->text);
    evi_text_add(source, "#line 1 \"generated\"\n");
}

void evi_library_add_prelude(evi_text *source)
{
    evi_library_add_file(source, "item/prelude.cl");
    evi_library_add_file(source, "item/bfloat16.cl");
}

static void add_templates(evi_text *source, const evi_target *target, evcl_dtype dtype, bool with_math)
{
    if (evi_dtype_is_complex(dtype)) {
        evi_library_add_file(source, "item/complex.cl");
        if (with_math)
            evi_library_add_file(source, "item/complex_math.cl");
        return;
    }
    evi_library_add_file(source, "item/real.cl");
    evi_library_add_file(source, "item/memory.cl");
    evi_library_add_file(source, evi_dtype_is_inexact(dtype) ? "item/float.cl" : "item/integer.cl");
    if (!with_math || !evi_dtype_is_inexact(dtype))
        return;
    evi_library_add_file(source, "item/math_forms.cl");
    evi_library_add_file(source, "item/float_math.cl");
    if (target->own_math && dtype != EVCL_FLOAT64) {
        evi_library_add_file(source, "item/float32_series.cl");
        evi_library_add_file(source, "item/float32_math.cl");
    }
}

static void begin_instance(evi_text *source, evcl_dtype dtype, int lanes)
{
    evcl_dtype part = evi_dtype_real(dtype);
    size_t size = evi_dtype_size(evi_dtype_widened(part));
    evi_text_printf(source, "#define NAME %s\n#define PART %s\n#define SCALAR %s\n#define STORED %s\n",
                    evcl_dtype_name(dtype), evcl_dtype_name(part), c_types[dtype].scalar,
                    c_types[dtype].stored);
    evi_text_printf(source, "#define SIGNED %s\n#define UNSIGNED %s\n#define BITS %zu\n",
                    c_types[evi_dtype_of(EVI_KIND_SIGNED, size)].scalar,
                    c_types[evi_dtype_of(EVI_KIND_UNSIGNED, size)].scalar, 8 * size);
    /* %.0d prints nothing for 0. */
    evi_text_printf(source, "#define LANES %d\n#define SUFFIX %.0d\n#define IS_BOOL %d\n#define IS_HALF %d\n",
                    lanes, lanes > 1 ? lanes : 0, dtype == EVCL_BOOL, evi_dtype_is_short_float(dtype));
    evi_text_printf(source, "#define IS_BFLOAT %d\n", dtype == EVCL_BFLOAT16);
    evi_text_printf(source, "#define IS_FLOAT %d\n#define IS_COMPLEX %d\n",
                    evi_dtype_kind(dtype) == EVI_KIND_FLOAT, evi_dtype_is_complex(dtype));
}

static void end_instance(evi_text *source)
{
    static const char *const parameters[] = {"NAME",     "PART",      "SCALAR",   "STORED",    "SIGNED",
                                             "UNSIGNED", "BITS",      "LANES",    "SUFFIX",    "IS_BOOL",
                                             "IS_HALF",  "IS_BFLOAT", "IS_FLOAT", "IS_COMPLEX"};
    for (size_t i = 0; i < EVI_COUNT(parameters); i++)
        evi_text_printf(source, "#undef %s\n", parameters[i]);
}

static void add_instance(evi_text *source, const evi_target *target, evcl_dtype dtype, int lanes,
                         bool with_math)
{
    begin_instance(source, dtype, lanes);
    add_templates(source, target, dtype, with_math);
    end_instance(source);
}

void evi_library_add_template(evi_text *source, const char *path, evcl_dtype dtype, int lanes)
{
    begin_instance(source, dtype, lanes);
    evi_library_add_file(source, path);
    end_instance(source);
}

void evi_library_add_dtypes(evi_text *source, const evi_target *target, uint32_t dtypes, int width,
                            bool with_math)
{
    for (int dtype = EVI_DTYPE_END - 1; dtype >= EVCL_BOOL; dtype--)
        if (dtypes >> dtype & 1)
            dtypes |= UINT32_C(1) << evi_dtype_real((evcl_dtype)dtype);
    /* In the enum, complex dtypes come after their parts. */
    for (int dtype = EVCL_BOOL; dtype < EVI_DTYPE_END; dtype++) {
        if (!(dtypes >> dtype & 1))
            continue;
        add_instance(source, target, (evcl_dtype)dtype, 1, with_math);
        if (width > 1)
            add_instance(source, target, (evcl_dtype)dtype, width, with_math);
    }
}
