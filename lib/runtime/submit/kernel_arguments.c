#include "runtime/submit/kernel_arguments.h"

#include "runtime/submit/call.h"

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

static cl_int set_words(evi_last_arguments *last, const evi_command *command, const uint64_t *words)
{
    size_t bytes = command->word_count * sizeof *words;
    if (last->has_words && memcmp(last->words, words, bytes) == 0)
        return CL_SUCCESS;
    last->has_words = bytes <= sizeof last->words;
    if (last->has_words)
        memcpy(last->words, words, bytes);
    return clSetKernelArg(command->kernel, (cl_uint)command->buffer_count, bytes, words);
}

static cl_int set_buffer(evi_kernel_arguments *memory, evi_last_arguments *last, const evi_node *node,
                         int index, int buffer)
{
    evi_block *block = buffer >= 0 ? node->blocks[buffer].block : NULL;
    if (block && !block->number)
        block->number = ++memory->last_block_number;
    if (block && last->blocks[index] == block->number)
        return CL_SUCCESS;
    last->blocks[index] = block ? block->number : 0;
    cl_mem argument = block ? block->buffer : buffer == EVI_FAULT_BUFFER ? node->fault->buffer : NULL;
    return clSetKernelArg(last->kernel, (cl_uint)index, sizeof(cl_mem), &argument);
}

cl_int evi_kernel_arguments_set(evi_context *context, const evi_node *node, const evi_command *command,
                                const uint64_t *words)
{
    evi_last_arguments *last = recall(&context->kernel_arguments, command->kernel);
    cl_int code = set_words(last, command, words);
    for (int i = 0; i < command->buffer_count && code == CL_SUCCESS; i++)
        code = set_buffer(&context->kernel_arguments, last, node, i, command->buffers[i]);
    if (code != CL_SUCCESS)
        last->kernel = NULL;
    return code;
}
