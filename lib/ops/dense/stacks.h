/* Stacks of matrices, as the launches of dense linear algebra take them.
 *
 * A stack is an operand whose last two axes are the matrix; a vector counts as one column. The stacks of one
 * launch have the same batch axes. An operand without a dtype is absent. */
#ifndef EVI_DENSE_STACKS_H
#define EVI_DENSE_STACKS_H

#include "codegen/sizes.h"
#include "launch/product.h"
#include "launch/routine.h"

static inline bool evi_is_present(const evi_operand *stack)
{
    return stack && stack->view.dtype;
}

int64_t evi_matrix_count(const evi_operand *stack);

/* Rows [top, bottom) and columns [left, right) of each matrix. */
evi_operand evi_block_of(const evi_operand *stack, int64_t top, int64_t bottom, int64_t left, int64_t right);
evi_operand evi_rows_of(const evi_operand *stack, int64_t top, int64_t bottom);
evi_operand evi_transposed(const evi_operand *stack);

/* Over the batch axes of `model`: a view, unless kernels could not step through that. */
bool evi_repeat_stack(evi_call *call, const evi_operand *stack, const evi_operand *model,
                      evi_operand *repeated);

/* A temporary with the batch axes of `model`, and contiguous columns. */
bool evi_new_stack(evi_call *call, const evi_operand *model, evcl_dtype dtype, int64_t rows, int64_t columns,
                   evi_operand *stack);

/* Whether the first `axes` axes merge into two, which is what kernels can step through. */
bool evi_batch_is_regular(const evcl_array *view, int axes);

/* Where the failures of a stack's matrices go. */
typedef struct evi_verdicts {
    evi_operand status; /* int32 matrices of one element, or absent */
    bool raises;        /* a failure fails the call */
} evi_verdicts;

/* Says that no matrix has failed. */
bool evi_acquit(evi_call *call, const evi_verdicts *verdicts);

/* Begins a kernel of clsrc/dense/. Its type many_t has `lanes`. */
void evi_dense_begin(evi_routine *routine, evi_call *call, const char *file, evcl_dtype dtype, int group_size,
                     int lanes);

/* Whether work-groups share the work. Otherwise a group is one work-item, with vectors and much private
 * memory. */
bool evi_is_teamed(const evi_call *call);

/* For a kernel whose work-items do not cooperate. */
int evi_plain_group(const evi_call *call);

/* Adds a stack under a literal name, with its steps and has_<name>. `dtype` is that of an absent one. */
#define EVI_STACK_NAMES(name)                                                                   \
    (const char *const[])                                                                       \
    {                                                                                           \
        name, "has_" name, name "_inner", name "_inner_step", name "_outer_step", name "_down", \
            name "_across"                                                                      \
    }
#define evi_routine_stack(routine, name, stack, dtype) \
    evi_add_stack(routine, EVI_STACK_NAMES(name), stack, dtype)
void evi_add_stack(evi_routine *routine, const char *const *names, const evi_operand *stack,
                   evcl_dtype dtype);

/* Adds what GIVE_VERDICT() needs. `verdicts` may be NULL. */
void evi_routine_verdicts(evi_routine *routine, const evi_verdicts *verdicts, const evi_operand *stack);

enum {
    EVI_LOWER = 1,
    EVI_UPPER = 2,
    EVI_DIAGONAL = 4,
    EVI_WHOLE = EVI_LOWER | EVI_UPPER | EVI_DIAGONAL
};

/* Copies those parts, and gives the others the identity's values. The diagonal is where row = column + shift.
 * `from` may be `to`. */
bool evi_copy_parts(evi_call *call, const evi_operand *to, const evi_operand *from, int parts, int64_t shift);

/* The same for all of it, unless the two are the same. */
bool evi_copy_stack(evi_call *call, const evi_operand *to, const evi_operand *from);

enum {
    EVI_CONJUGATE_X = 1,
    EVI_CONJUGATE_Y = 2,
    EVI_SUBTRACT = 4
};

/* out = x @ y, or out -= x @ y. The factors share no element with `out`. */
bool evi_multiply_stacks(evi_call *call, const evi_operand *out, const evi_operand *x, const evi_operand *y,
                         int how);

#endif
