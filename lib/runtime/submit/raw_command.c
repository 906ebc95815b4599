#include "runtime/submit/raw_command.h"

cl_int evi_raw_command_set_arguments(cl_kernel kernel, const uint64_t *words, size_t count,
                                     const cl_mem *buffers, const cl_mem *images)
{
    cl_int code = CL_SUCCESS;
    cl_uint index = 0;
    for (size_t at = EVI_WORDS_FOR(sizeof(evi_grid)); at < count && code == CL_SUCCESS; index++) {
        evi_passing passing = (evi_passing)(words[at] & 3);
        size_t bytes = words[at++] >> 2;
        if (passing == EVI_PASS_BUFFER)
            code = clSetKernelArg(kernel, index, sizeof(cl_mem), buffers ? buffers++ : NULL);
        else if (passing == EVI_PASS_IMAGE)
            code = clSetKernelArg(kernel, index, sizeof(cl_mem), images++);
        else
            code = clSetKernelArg(kernel, index, bytes, passing == EVI_PASS_VALUE ? words + at : NULL);
        at += passing == EVI_PASS_VALUE ? EVI_WORDS_FOR(bytes) : 0;
    }
    return code;
}
