#include "launch/fold.h"

double evi_task_terms(const evi_task *task)
{
    double terms = 1;
    for (int axis = 0; axis < task->loop.rank; axis++)
        terms *= evi_has_axis(task->reduced, axis) ? (double)task->loop.shape[axis] : 1;
    return terms;
}

int evi_body_parts(evi_body *body, evi_ref x, evi_ref parts[2])
{
    bool is_complex = evi_dtype_is_complex(evi_body_dtype(body, x));
    parts[0] = evi_body_unary(body, EVI_OP_REAL, x);
    parts[1] = is_complex ? evi_body_unary(body, EVI_OP_IMAG, x) : parts[0];
    return 1 + is_complex;
}

evi_ref evi_body_from_parts(evi_body *body, const evi_ref *parts, int count)
{
    evcl_dtype dtype = evi_body_dtype(body, parts[0]) == EVCL_FLOAT64 ? EVCL_COMPLEX128 : EVCL_COMPLEX64;
    return count == 1 ? parts[0] : evi_body_add(body, EVI_OP_COMPLEX, dtype, parts[0], parts[1], 0);
}

static void set_combination(const evi_task *task, const evi_state *state, evi_ref combined, bool commutes)
{
    state->field->follow = combined;
    if (commutes || !task->scans)
        state->field->merge = combined;
}

#define PRODUCT_FUNCTION(name)                         \
    {                                                  \
        name, "item/product.cl", .takes_vectors = true \
    }

/* See clsrc/item/product.cl. */
typedef struct product {
    evcl_dtype real;
    int parts;
    evi_state fields[5]; /* the steps, the high parts, and the low ones */
} product;

static evi_ref value_of(evi_task *task, const product *p, bool right)
{
    static const evi_function join = PRODUCT_FUNCTION("join_factor");
    evi_ref parts[2] = {0};
    for (int i = 0; i < p->parts; i++) {
        const evi_state *const fields[] = {&p->fields[0], &p->fields[1 + i], &p->fields[1 + p->parts + i]};
        evi_ref arguments[3];
        for (int k = 0; k < 3; k++)
            arguments[k] = right ? fields[k]->right : fields[k]->left;
        parts[i] = evi_task_result(task, evi_task_call(task, &join, p->real, arguments, 3), 1);
    }
    return evi_body_from_parts(&task->kernel.body, parts, p->parts);
}

static evi_fold add_product(evi_task *task, evi_ref element)
{
    static const evi_function multiply[] = {PRODUCT_FUNCTION("multiply_factors"),
                                            PRODUCT_FUNCTION("multiply_complex_factors")};
    evi_body *body = &task->kernel.body;
    product p = {.real = evi_dtype_real(evi_body_dtype(body, element))};
    /* Adding -0 changes nothing, so the compiler leaves it out. */
    evi_ref zero = evi_body_unary(body, EVI_OP_NEGATIVE, evi_body_constant(body, p.real, EVI_ZERO)),
            arguments[2 * EVI_COUNT(p.fields)];
    evi_ref no_steps =
        evi_body_constant(body, evi_dtype_of(EVI_KIND_SIGNED, evi_dtype_size(p.real)), EVI_ZERO);
    evi_ref parts[2];
    p.parts = evi_body_parts(body, element, parts);
    int count = 1 + 2 * p.parts;
    for (int i = 0; i < count; i++) {
        p.fields[i] = evi_task_add_field(task,
                                         i == 0         ? no_steps
                                         : i <= p.parts ? parts[i - 1]
                                                        : zero,
                                         i == 1 ? EVI_ONE : EVI_ZERO);
        arguments[i] = p.fields[i].left;
        arguments[count + i] = p.fields[i].right;
    }
    evi_ref call = evi_task_call(task, &multiply[p.parts - 1], p.real, arguments, 2 * count);
    for (int i = 0; i < count; i++)
        set_combination(task, &p.fields[i], evi_task_result(task, call, i), false);
    evi_ref left = value_of(task, &p, false);
    return (evi_fold){left, task->scans ? value_of(task, &p, true) : left};
}

evi_fold evi_task_add_fold(evi_task *task, evi_op op, evi_ref element, evi_constant neutral)
{
    evi_body *body = &task->kernel.body;
    if (op == EVI_OP_MULTIPLY && evi_dtype_is_inexact(evi_body_dtype(body, element)))
        return add_product(task, element);
    const evi_state state = evi_task_add_field(task, element, neutral);
    set_combination(task, &state, evi_body_binary(body, op, state.left, state.right), op == EVI_OP_ADD);
    return (evi_fold){state.left, state.right};
}
