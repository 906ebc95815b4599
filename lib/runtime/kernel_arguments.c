#include "runtime/kernel_arguments.h"

#include "runtime/call.h"

static evi_last_arguments *recall(evi_kernel_arguments *memory, cl_kernel kernel)
{
    uint64_t hash = (uint64_t)(uintptr_t)kernel * UINT64_C(0x9e3779b97f4a7c15) >> 40;
    evi_last_arguments *last = &memory->last[hash % EVI_REMEMBERED_KERNELS];
    if (last->kernel != kernel) {
        last->kernel = kernel;
        last->has_words = false;
        memset(last->blocks, 0, sizeof last->blocks);
    }
    return last;
}

static cl_int set_words(evi_last_arguments *last, const evi_call *call, const evi_command *command)
{
    const uint64_t *words = call->words.items + command->first_word;
    size_t bytes = command->word_count * sizeof *words;
    if (last->has_words && memcmp(last->words, words, bytes) == 0)
        return CL_SUCCESS;
    last->has_words = bytes <= sizeof last->words;
    if (last->has_words)
        memcpy(last->words, words, bytes);
    return clSetKernelArg(command->kernel, (cl_uint)command->buffer_count, bytes, words);
}

static cl_int set_buffer(evi_last_arguments *last, const evi_call *call, int index, int buffer)
{
    evi_block *block = buffer >= 0 ? call->buffers.items[buffer].block : NULL;
    if (block && !block->number)
        block->number = ++call->context->kernel_arguments.last_block_number;
    if (block && last->blocks[index] == block->number)
        return CL_SUCCESS;
    last->blocks[index] = block ? block->number : 0;
    cl_int code = CL_SUCCESS;
    cl_mem memory = block                        ? block->buffer
                    : buffer == EVI_FAULT_BUFFER ? evi_faults_buffer(call->queue, &code)
                                                 : NULL;
    return code == CL_SUCCESS ? clSetKernelArg(last->kernel, (cl_uint)index, sizeof(cl_mem), &memory) : code;
}

cl_int evi_kernel_arguments_set(const evi_call *call, const evi_command *command)
{
    evi_last_arguments *last = recall(&call->context->kernel_arguments, command->kernel);
    cl_int code = set_words(last, call, command);
    for (int i = 0; i < command->buffer_count && code == CL_SUCCESS; i++)
        code = set_buffer(last, call, i, command->buffers[i]);
    if (code != CL_SUCCESS)
        last->kernel = NULL;
    return code;
}
