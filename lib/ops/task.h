/* One kernel in the making: a body of nodes over a loop nest. Every operation computes through this.
 *
 * Begin it, read operands, add nodes to its body, write results, and launch it into the call. Operands must
 * stay where they are until the launch. */
#ifndef EVI_TASK_H
#define EVI_TASK_H

#include "codegen/kernel.h"
#include "runtime/recording.h"

typedef struct evi_task {
    evi_call *call;
    evi_axis_set reduced;
    int ordered_stream; /* the positions that the fields' `follow` needs to see ascend, or -1 */
    const evi_operand *operands[EVI_MAX_STREAMS]; /* NULL for positions */
    uint64_t scalars[EVI_MAX_SCALAR_WORDS];
    evi_variable_use variables[EVI_MAX_SCALAR_WORDS]; /* `given` is 0 for a plain scalar */
    evi_loop loop;
    evi_kernel kernel;
} evi_task;

/* Returns the task's body. It is a reduction over `reduced` if it gets fields. */
evi_body *evi_task_begin(evi_task *task, evi_call *call, const evcl_shape *shape, evi_axis_set reduced);

/* The element of an operand that broadcasts to the task's shape, converted to `dtype`. */
evi_ref evi_task_read(evi_task *task, const evi_operand *operand, evcl_dtype dtype);

/* A host scalar, converted on the host and passed as an argument. */
evi_ref evi_task_scalar(evi_task *task, const evcl_array *scalar, evcl_dtype dtype);

/* offset + i * strides[0] + j * strides[1] + ..., as int32 if `largest`, its greatest magnitude, allows. */
evi_ref evi_task_position(evi_task *task, const evi_walk *walk, int64_t largest);

/* Converts `value` to the operand's dtype. In a reduction the operand has length 1 on the reduced axes, and
 * the value may only depend on the final state and on scalars. */
void evi_task_write(evi_task *task, const evi_operand *operand, evi_ref value);

/* A field of the state of a reduction, and its value in the two states that are being combined. */
typedef struct evi_state {
    evi_field *field;
    evi_ref left, right;
} evi_state;

/* The caller goes on to set the field's `follow` and `merge`. */
evi_state evi_task_add_field(evi_task *task, evi_ref element, evi_constant neutral);

/* A field that combines by one builtin. Returns its final value. */
evi_ref evi_task_fold(evi_task *task, evi_op op, evi_ref element, evi_constant neutral);

/* Adds the task's kernels to its call. Outputs may overlap inputs. */
bool evi_task_launch(evi_task *task);

/* For launch.c: the index of a new stream, whose walk the caller fills in. */
int evi_task_add_stream(evi_task *task, evi_role role, evcl_dtype dtype, const evi_operand *operand);

#endif
