/* The launch of a hand-written kernel in the making; codegen/routine.h shows its source's side. Every name
 * must be a string literal. Definitions and files come in the source in the order that they are added. */
#ifndef EVI_ROUTINE_H
#define EVI_ROUTINE_H

#include "codegen/routine.h"
#include "runtime/submit/recording.h"

typedef struct evi_routine {
    evi_call *call;
    evi_routine_form form;
    bool overflowed;
    int buffer_count, word_count;
    evi_buffer_argument buffers[EVI_MAX_STREAMS];
    uint64_t words[EVI_MAX_PARTS + 1];
} evi_routine;

void evi_routine_begin(evi_routine *routine, evi_call *call, const char *file, int group_size);

/* What the kernel is compiled with. Besides 1, a routine can have only one number of lanes. */
void evi_routine_include(evi_routine *routine, const char *file);
void evi_routine_template(evi_routine *routine, const char *file, evcl_dtype dtype, int lanes);
void evi_routine_constant(evi_routine *routine, const char *name, int32_t value);
void evi_routine_dtype(evi_routine *routine, const char *name, evcl_dtype dtype, int lanes);

/* What it is called with. The caller passes an array's shape and strides as numbers, and sees to overlap. */
void evi_routine_input(evi_routine *routine, const char *name, const evi_operand *operand);
void evi_routine_output(evi_routine *routine, const char *name, const evi_operand *operand);
void evi_routine_number(evi_routine *routine, const char *name, int64_t value);

/* Adds the kernel to the call, unless there are no work-groups. */
bool evi_routine_launch(evi_routine *routine, int64_t groups);

#endif
