#include "user/raw/signature.h"

#include "codegen/library.h"
#include "layout/loop.h"
#include "runtime/buffers/images.h"

#include <stdio.h>
#include <stdlib.h>

typedef struct named_type {
    char name[16];
    evi_c_type_facts facts;
} named_type;

/* Enumerates OpenCL's scalars and vectors, and the complex types of the device library, until it is false. */
static bool builtin_type(size_t index, named_type *type)
{
    static const uint32_t widths[] = {1, 2, 3, 4, 8, 16};
    const size_t real_types = (EVCL_FLOAT64 - EVCL_INT8 + 1) * EVI_COUNT(widths);
    if (index >= real_types + 2)
        return false;
    bool real = index < real_types;
    evcl_dtype dtype =
        (evcl_dtype)(real ? EVCL_INT8 + index / EVI_COUNT(widths) : EVCL_COMPLEX64 + index - real_types);
    uint32_t lanes = real ? widths[index % EVI_COUNT(widths)] : 1;
    uint32_t bytes = (uint32_t)evi_dtype_size(dtype) * (lanes == 3 ? 4 : lanes);
    type->facts = (evi_c_type_facts){dtype, lanes, bytes, bytes};
    if (real) /* %.0u prints nothing for 0 */
        snprintf(type->name, sizeof type->name, "%s%.0u", evi_c_type_of(dtype)->stored,
                 lanes > 1 ? lanes : 0);
    else
        snprintf(type->name, sizeof type->name, "c%s_t", evi_c_type_of(dtype)->scalar);
    return true;
}

static evi_c_type_facts facts_by_name(const char *name)
{
    named_type type;
    for (size_t i = 0; builtin_type(i, &type); i++)
        if (strcmp(name, type.name) == 0)
            return type.facts;
    return (evi_c_type_facts){0};
}

/* Drivers refuse a buffer that is too short, so a long text is fetched whole and then cut. */
static cl_int query_text(cl_kernel kernel, cl_uint index, cl_kernel_arg_info what, char *kept, size_t room)
{
    size_t bytes = 0;
    cl_int code = clGetKernelArgInfo(kernel, index, what, 0, NULL, &bytes);
    char *text = calloc(bytes + 1, 1);
    if (code == CL_SUCCESS)
        code = text ? clGetKernelArgInfo(kernel, index, what, bytes, text, NULL) : CL_OUT_OF_HOST_MEMORY;
    if (code == CL_SUCCESS)
        snprintf(kept, room, "%s", text);
    free(text);
    return code;
}

/* An image or a sampler. */
static bool query_opaque(cl_kernel kernel, cl_uint index, evi_parameter *parameter, evi_error *error)
{
    static const char *const types[] = {"sampler_t", "image1d_t", "image2d_t", "image3d_t"};
    cl_kernel_arg_access_qualifier access = 0;
    cl_int code =
        clGetKernelArgInfo(kernel, index, CL_KERNEL_ARG_ACCESS_QUALIFIER, sizeof access, &access, NULL);
    if (evi_cl_is_shortage(code))
        return evi_cl_check(error, "clGetKernelArgInfo", code);
    for (uint32_t rank = 0; rank < EVI_COUNT(types); rank++)
        if (strstr(parameter->type, types[rank])) { /* some compilers put the access first */
            parameter->space = rank ? EVI_SPACE_IMAGE : EVI_SPACE_SAMPLER;
            parameter->facts.lanes = rank;
            parameter->written = rank && access != CL_KERNEL_ARG_ACCESS_READ_ONLY;
            return true;
        }
    return evi_fail(error, EVCL_ERROR_UNSUPPORTED, "parameter %s has type %s, which evcl cannot pass",
                    parameter->name, parameter->type);
}

static bool check_image_support(const evi_parameter *parameter, cl_device_id device, evi_error *error)
{
    if (parameter->space != EVI_SPACE_IMAGE && parameter->space != EVI_SPACE_SAMPLER)
        return true;
    return evi_device_has_images(device) ||
           evi_fail(error, EVCL_ERROR_UNSUPPORTED, "parameter %s has type %s, but the device has no images",
                    parameter->name, parameter->type);
}

static bool query_parameter(cl_kernel kernel, cl_uint index, evi_parameter *parameter, evi_error *error)
{
    cl_kernel_arg_address_qualifier space = 0;
    cl_kernel_arg_type_qualifier qualifiers = 0;
    char *type = parameter->type;
    cl_int code =
        clGetKernelArgInfo(kernel, index, CL_KERNEL_ARG_ADDRESS_QUALIFIER, sizeof space, &space, NULL);
    if (code == CL_SUCCESS)
        code = clGetKernelArgInfo(kernel, index, CL_KERNEL_ARG_TYPE_QUALIFIER, sizeof qualifiers, &qualifiers,
                                  NULL);
    if (code == CL_SUCCESS)
        code = query_text(kernel, index, CL_KERNEL_ARG_NAME, parameter->name, sizeof parameter->name);
    if (code == CL_SUCCESS)
        code = query_text(kernel, index, CL_KERNEL_ARG_TYPE_NAME, type, sizeof parameter->type);
    if (!evi_cl_check(error, "clGetKernelArgInfo", code))
        return false;
    size_t length = strlen(type);
    bool pointer = length && type[length - 1] == '*';
    if (!pointer && (space != CL_KERNEL_ARG_ADDRESS_PRIVATE || strcmp(type, "sampler_t") == 0))
        return query_opaque(kernel, index, parameter, error);
    type[length - pointer] = '\0';
    parameter->space = space == CL_KERNEL_ARG_ADDRESS_GLOBAL     ? EVI_SPACE_GLOBAL
                       : space == CL_KERNEL_ARG_ADDRESS_CONSTANT ? EVI_SPACE_CONSTANT
                       : space == CL_KERNEL_ARG_ADDRESS_LOCAL    ? EVI_SPACE_LOCAL
                                                                 : EVI_SPACE_VALUE;
    parameter->written = parameter->space == EVI_SPACE_GLOBAL && !(qualifiers & CL_KERNEL_ARG_TYPE_CONST);
    parameter->facts = facts_by_name(type);
    return true;
}

static void name_operation(evi_signature *signature, const char *name)
{
    snprintf(signature->operation, sizeof signature->operation, "evcl_raw_run(%.48s)", name);
    for (char *c = signature->operation; *c; c++)
        if ((unsigned char)*c >= 0x80)
            *c = '_';
}

static bool query_all(evi_signature *signature, cl_kernel kernel, cl_device_id device, evi_error *error)
{
    for (cl_uint i = 0; i < signature->count; i++) {
        if (!query_parameter(kernel, i, &signature->parameters[i], error) ||
            !check_image_support(&signature->parameters[i], device, error))
            return false;
        signature->image_count += signature->parameters[i].space == EVI_SPACE_IMAGE;
        signature->buffer_count += evi_takes_buffer(&signature->parameters[i]);
    }
    if (signature->image_count > EVI_MAX_IMAGES)
        return evi_fail(error, EVCL_ERROR_UNSUPPORTED, "the kernel takes %zu images, and the limit is %d",
                        signature->image_count, EVI_MAX_IMAGES);
    if (signature->buffer_count > EVI_MAX_STREAMS)
        return evi_fail(error, EVCL_ERROR_UNSUPPORTED, "the kernel takes %zu arrays, and the limit is %d",
                        signature->buffer_count, EVI_MAX_STREAMS);
    cl_int code = clGetKernelWorkGroupInfo(kernel, device, CL_KERNEL_COMPILE_WORK_GROUP_SIZE,
                                           sizeof signature->required_group, signature->required_group, NULL);
    if (code == CL_SUCCESS)
        code = clGetKernelWorkGroupInfo(kernel, device, CL_KERNEL_LOCAL_MEM_SIZE,
                                        sizeof signature->own_local_bytes, &signature->own_local_bytes, NULL);
    return evi_cl_check(error, "clGetKernelWorkGroupInfo", code);
}

evi_signature *evi_signature_query(cl_kernel kernel, cl_device_id device, const char *name, evi_error *error)
{
    cl_uint count = 0;
    if (!evi_cl_check(error, "clGetKernelInfo",
                      clGetKernelInfo(kernel, CL_KERNEL_NUM_ARGS, sizeof count, &count, NULL)))
        return NULL;
    evi_signature *signature = calloc(1, evi_signature_bytes(count));
    if (!signature) {
        evi_error_set_host_memory(error);
        return NULL;
    }
    signature->count = count;
    name_operation(signature, name);
    if (query_all(signature, kernel, device, error))
        return signature;
    free(signature);
    return NULL;
}

static void add_question(evi_text *source, size_t place, const char *name, bool doubles, bool has_complex)
{
    evi_text_printf(source, "{ typedef __typeof__(%s) evcl_asked;\nuint2 evcl_kind = 0;\n", name);
    named_type type;
    for (size_t i = 0; builtin_type(i, &type); i++) {
        evcl_dtype dtype = type.facts.dtype;
        if ((doubles || !evi_dtype_needs_doubles(dtype)) && (has_complex || !evi_dtype_is_complex(dtype)) &&
            (dtype != EVCL_FLOAT16 || type.facts.lanes == 1))
            evi_text_printf(
                source, "if (__builtin_types_compatible_p(evcl_asked, %s)) evcl_kind = (uint2)(%d, %u);\n",
                type.name, dtype, type.facts.lanes);
    }
    evi_text_printf(
        source,
        "evcl_facts[%zu] = (uint4)(evcl_kind, (uint)sizeof(evcl_asked), (uint)__alignof__(evcl_asked));\n}\n",
        place);
}

bool evi_signature_add_probe(evi_text *source, const evi_signature *signature, bool doubles)
{
    bool asked = false, has_complex = source->data && strstr(source->data, "#define EVCL_DEVICE_H");
    evi_text_add(source, "__kernel void " EVI_PROBE_NAME "(__global uint4 *evcl_facts)\n{\n");
    for (size_t i = 0; i < signature->count; i++) {
        const evi_parameter *parameter = &signature->parameters[i];
        if (parameter->facts.bytes || (!evi_takes_buffer(parameter) && parameter->space != EVI_SPACE_VALUE) ||
            strcmp(parameter->type, "void") == 0 || strcmp(parameter->type, "evcl_layout") == 0)
            continue;
        add_question(source, i, parameter->type, doubles, has_complex);
        asked = true;
    }
    evi_text_add(source, "}\n");
    return asked;
}
