#include "launch/routine.h"

#include "launch/kernel_command.h"

void evi_routine_begin(evi_routine *routine, evi_call *call, const char *file, int group_size)
{
    routine->call = call;
    routine->form = (evi_routine_form){.file = file, .group_size = group_size};
    routine->overflowed = false;
    routine->buffer_count = 0;
    routine->word_count = 1;
}

static bool add_part(evi_routine *routine, evi_part_kind kind, const char *name, evcl_dtype dtype,
                     int32_t value)
{
    routine->overflowed |=
        routine->form.part_count == EVI_MAX_PARTS || routine->buffer_count == EVI_MAX_STREAMS;
    if (!routine->overflowed)
        routine->form.parts[routine->form.part_count++] =
            (evi_part){(uint16_t)kind, (uint16_t)dtype, value, name};
    return !routine->overflowed;
}

void evi_routine_include(evi_routine *routine, const char *file)
{
    add_part(routine, EVI_PART_FILE, file, 0, 0);
}

void evi_routine_template(evi_routine *routine, const char *file, evcl_dtype dtype, int lanes)
{
    add_part(routine, EVI_PART_TEMPLATE, file, dtype, lanes);
}

void evi_routine_constant(evi_routine *routine, const char *name, int32_t value)
{
    add_part(routine, EVI_PART_CONSTANT, name, 0, value);
}

void evi_routine_dtype(evi_routine *routine, const char *name, evcl_dtype dtype, int lanes)
{
    add_part(routine, EVI_PART_DTYPE, name, dtype, lanes);
}

static void add_array(evi_routine *routine, evi_part_kind kind, const char *name, const evi_operand *operand)
{
    if (!add_part(routine, kind, name, operand->view.dtype, 0))
        return;
    routine->buffers[routine->buffer_count++] =
        (evi_buffer_argument){operand->buffer, (uint16_t)routine->word_count, (uint16_t)operand->view.dtype};
    routine->words[routine->word_count++] =
        operand->buffer == EVI_NO_BUFFER ? 0 : (uint64_t)operand->view.offset;
}

void evi_routine_input(evi_routine *routine, const char *name, const evi_operand *operand)
{
    add_array(routine, EVI_PART_INPUT, name, operand);
}

void evi_routine_output(evi_routine *routine, const char *name, const evi_operand *operand)
{
    add_array(routine, EVI_PART_OUTPUT, name, operand);
}

void evi_routine_number(evi_routine *routine, const char *name, int64_t value)
{
    if (add_part(routine, EVI_PART_NUMBER, name, 0, 0))
        routine->words[routine->word_count++] = (uint64_t)value;
}

bool evi_routine_launch(evi_routine *routine, int64_t groups)
{
    if (routine->overflowed)
        return evi_fail_too_large(routine->call);
    for (int i = 0; i < routine->buffer_count; i++)
        routine->call->can_fail |= routine->buffers[i].buffer == EVI_FAULT_BUFFER;
    if (!groups || routine->call->inferring)
        return evi_call_ok(routine->call);
    const evi_recipe recipe = evi_routine_recipe(&routine->form);
    uint64_t *words = evi_call_add_kernel(routine->call, &recipe, false, routine->buffers, (size_t)groups);
    routine->words[0] = (uint64_t)groups;
    if (words)
        memcpy(words, routine->words, recipe.word_count * sizeof *words);
    return words;
}
