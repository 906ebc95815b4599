/* One kernel in the making: a body of nodes over a loop nest. Every operation computes through this.
 *
 * Begin it, read operands, add nodes to its body, write results, and launch it into the call. Operands must
 * stay where they are until the launch. */
#ifndef EVI_TASK_H
#define EVI_TASK_H

#include "codegen/recipe.h"
#include "codegen/schedule.h"
#include "runtime/submit/recording.h"

/* launch.c copies one by the order of its last three fields. */
typedef struct evi_task {
    evi_call *call;
    evi_axis_set reduced;
    bool scans;
    bool sweeps;        /* a row kernel: elements may depend on the results of fields of earlier sweeps */
    int ordered_stream; /* the positions that the fields' `follow` needs to see ascend, or -1 */
    const evi_operand *operands[EVI_MAX_STREAMS]; /* NULL for positions */
    uint64_t scalars[EVI_MAX_SCALAR_WORDS];
    evi_variable_use variables[EVI_MAX_SCALAR_WORDS]; /* `given` is 0 for a plain scalar */
    evi_loop loop;
    evi_kernel kernel;
} evi_task;

/* Returns the task's body. It is a reduction over `reduced` if it gets fields. */
evi_body *evi_task_begin(evi_task *task, evi_call *call, const evcl_shape *shape, evi_axis_set reduced);

/* A scan, which runs through `axes` in C order and needs fields. evi_task_write_each() and calls that write
 * anywhere see the state before an element as `left`, and the state that includes it as `right`.
 * evi_task_write() sees the final state as `left`. Elements may be computed twice. */
evi_body *evi_task_begin_scan(evi_task *task, evi_call *call, const evcl_shape *shape, evi_axis_set axes);

/* The element of an operand that broadcasts to the task's shape, converted to `dtype`. A weak integer must
 * fit that. */
evi_ref evi_task_read(evi_task *task, const evi_operand *operand, evcl_dtype dtype);

/* The same for an element of `array` that only evi_task_inner() may use: at the walk's offset from its first,
 * plus `stride` for each step along the inner axis. */
evi_ref evi_task_read_line(evi_task *task, const evi_operand *array, const evi_walk *walk, int64_t stride);

/* Combines the values that `element` has along an inner axis of that length. */
evi_ref evi_task_inner(evi_task *task, evi_op combiner, evi_ref element, int64_t length);

/* A host scalar, converted on the host and passed as an argument. */
evi_ref evi_task_scalar(evi_task *task, const evcl_array *scalar, evcl_dtype dtype);

/* The same for an int64. */
evi_ref evi_task_integer(evi_task *task, int64_t value);

/* The same in the dtype of `model`. */
evi_ref evi_task_number_like(evi_task *task, evi_ref model, double value);

/* offset + i * strides[0] + j * strides[1] + ..., as int32 if `largest`, its greatest magnitude, allows. */
evi_ref evi_task_position(evi_task *task, const evi_walk *walk, int64_t largest);

/* Converts `value` to the operand's dtype. In a reduction the operand has length 1 on the reduced axes, and
 * the value may only depend on the final state and on scalars. */
void evi_task_write(evi_task *task, const evi_operand *operand, evi_ref value);

/* In a reduction: writes an operand of the task's whole shape, as its elements go by. */
void evi_task_write_each(evi_task *task, const evi_operand *operand, evi_ref value);

/* A pointer to the operand's first element, for a callee to read or write anywhere. It is the caller's to see
 * that memory which is written so overlaps no input. */
evi_ref evi_task_pointer(evi_task *task, const evi_operand *operand, bool write);

/* Calls the instance of `function` for `dtype`. If it is given a pointer to write through, it runs once for
 * every element; no other call may be given that pointer. */
evi_ref evi_task_call(evi_task *task, const evi_function *function, evcl_dtype dtype,
                      const evi_ref *arguments, int count);

/* What the call left in one of its arguments. */
evi_ref evi_task_result(evi_task *task, evi_ref call, int argument);

/* A field of the state of a reduction, and its value in the two states that are being combined. */
typedef struct evi_state {
    evi_field *field;
    evi_ref left, right;
} evi_state;

/* The caller goes on to set the field's `follow` and `merge`. */
evi_state evi_task_add_field(evi_task *task, evi_ref element, evi_constant neutral);

/* Adds the task's kernels to its call. Outputs may overlap inputs. */
bool evi_task_launch(evi_task *task);

/* For launchers: adds one kernel of a task that is simplified and scheduled. */
bool evi_task_add_kernel(evi_task *task, const evi_geometry *geometry);

/* The same with a given source. `generated` is as for evi_call_add_kernel(). */
bool evi_task_add_recipe(const evi_task *task, const evi_recipe *recipe, bool generated,
                         const evi_geometry *geometry);

/* For launchers: adds the kernels of a scan that is simplified, and whose outputs are safe to write. */
bool evi_task_add_scan(evi_task *task, bool may_stream);

/* For launchers: the index of a new stream, whose walk the caller fills in. */
int evi_task_add_stream(evi_task *task, evi_role role, evcl_dtype dtype, const evi_operand *operand);

#endif
