#include "launch/kernel_command.h"

/* Tells a recording where a replay can put other arrays into the next command. */
static bool note_for_replay(evi_call *call, const evi_program *generated, const evi_buffer_argument *buffers,
                            int count)
{
    evi_relocation relocation = {.command = call->commands.count, .generated = generated};
    memcpy(relocation.buffers, buffers, (size_t)count * sizeof *buffers);
    return evi_vector_push(&call->step->relocations, relocation);
}

static bool starts_with(const char *text, const char *start)
{
    return strncmp(text, start, strlen(start)) == 0;
}

/* The templates of clsrc/item/ are most of every source, and say nothing about this one. */
static void add_without_library(evi_text *text, const char *source)
{
    bool in_instance = false, in_library = false;
    for (size_t length; *source; source += length) {
        length = strcspn(source, "\n");
        length += source[length] == '\n';
        bool directive = starts_with(source, "#line ");
        in_library = directive ? starts_with(source, "#line 1 \"clsrc/item/") : in_library;
        in_instance |= starts_with(source, "#define NAME ");
        if (!directive && !in_library && !in_instance)
            evi_text_append(text, source, length);
        in_instance &= !starts_with(source, "#undef IS_COMPLEX");
    }
    evi_text_add(text, "\n");
}

static void explain(evi_call *call, const evi_recipe *recipe, size_t groups)
{
    size_t number = 1;
    for (size_t i = 0; i < call->commands.count; i++)
        number += call->commands.items[i].kind == EVI_COMMAND_KERNEL;
    evi_text_printf(call->explanation, "/* ==== kernel %zu: %d buffers, %zu work-groups of %zu ==== */\n",
                    number, recipe->buffer_count, groups, recipe->group_size);
    evi_text source = {0};
    recipe->emit(&source, &call->context->device.target, recipe->subject);
    call->explanation->failed |= source.failed;
    if (!source.failed)
        add_without_library(call->explanation, source.data);
    evi_text_free(&source);
}

uint64_t *evi_call_add_kernel(evi_call *call, const evi_recipe *recipe, bool generated,
                              const evi_buffer_argument *buffers, size_t groups)
{
    if ((recipe->word_count + (size_t)recipe->buffer_count) * sizeof(uint64_t) >
        call->context->device.largest_arguments)
        (void)evi_fail_too_large(call);
    const evi_program *program =
        evi_call_ok(call) ? evi_programs_get(call->context, recipe, &call->error) : NULL;
    if (!program)
        return NULL;
    if (!evi_vector_reserve(&call->words, recipe->word_count) || !evi_vector_reserve(&call->commands, 1) ||
        (call->step && !note_for_replay(call, generated ? program : NULL, buffers, recipe->buffer_count))) {
        evi_error_set_host_memory(&call->error);
        return NULL;
    }
    if (call->explanation)
        explain(call, recipe, groups);
    evi_command *command = &call->commands.items[call->commands.count++];
    *command = (evi_command){.kind = EVI_COMMAND_KERNEL,
                             .buffer_count = recipe->buffer_count,
                             .kernel = program->kernel,
                             .first_word = call->words.count,
                             .word_count = recipe->word_count,
                             .groups = groups,
                             .group_size = recipe->group_size};
    for (int i = 0; i < recipe->buffer_count; i++) {
        command->buffers[i] = buffers[i].buffer;
        if (buffers[i].buffer == EVI_FAULT_BUFFER)
            command->fault_word = buffers[i].offset_word;
    }
    call->words.count += recipe->word_count;
    return call->words.items + command->first_word;
}
