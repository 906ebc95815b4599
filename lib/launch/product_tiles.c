/* A product by the kernels of clsrc/product/. */
#include "codegen/emit_product.h"
#include "codegen/sizes.h"
#include "launch/copy.h"
#include "launch/kernel_command.h"
#include "launch/product_nest.h"
#include "launch/product_task.h"
#include "runtime/compile/probes.h"

_Static_assert((int)EVI_MOST_PRODUCT_FORMS <= (int)EVI_MOST_PROBES, "each form needs a verdict");

typedef struct tiled {
    const evi_product *product;
    evi_product_nest nest;
    evi_product_plan plan;
    bool overwrites_input;
    evi_operand operands[2]; /* of the nest's walks 0 and 1 */
    evi_task task;
} tiled;

static evi_ref given(evi_task *task, evcl_dtype dtype)
{
    return evi_body_add(&task->kernel.body, EVI_OP_LEFT, dtype, 0, 0, 0);
}

bool evi_form_passes_probe(evi_call *call, int form)
{
    evi_context *context = call->context;
    evi_verdict verdict = evi_probe_peek(context, form);
    if (verdict != EVI_UNTRIED)
        return verdict != EVI_FAILED;
    uint32_t expected;
    const evi_recipe recipe =
        evi_product_probe_recipe(&evi_product_forms[form], &context->device.target, &expected);
    return evi_probe_run(context, form, &recipe, expected, &call->error) == EVI_PASSED;
}

/* A work-item loads what a map reads before it stores to the same place, so that much overlap is harmless. */
static bool overwrites_input(const evi_task *task, bool factors_apart)
{
    const evi_loop *loop = &task->loop;
    const int last = loop->walk_count - 1;
    const evi_operand *out = task->operands[last];
    for (int s = factors_apart ? 2 : 0; s < last; s++) {
        if (!task->operands[s] || !evi_operands_overlap(task->operands[s], out))
            continue;
        if (s < 2 || task->kernel.streams[s].role != EVI_ROLE_READ ||
            evi_dtype_size(task->kernel.streams[s].dtype) != evi_dtype_size(out->view.dtype) ||
            loop->walks[s].offset != loop->walks[last].offset ||
            memcmp(loop->walks[s].strides, loop->walks[last].strides, (size_t)loop->rank * sizeof(int64_t)) !=
                0)
            return true;
    }
    return false;
}

/* The kernel's conversions depend on its form, so this builds a first task only to see what it reads. */
static bool make_plan(tiled *t)
{
    const evi_product *product = t->product;
    evi_task *task = &t->task;
    bool mapped[2];
    evi_product_begin_task(task, product);
    for (int which = 0; which < 2; which++) {
        evi_ref element = given(task, task->kernel.streams[which].dtype);
        mapped[which] = evi_product_map_input(product, which, task, element) != element;
    }
    evi_product_write(product, task, given(task, product->dtype));
    if (task->kernel.body.overflowed || task->loop.walk_count == EVI_MAX_STREAMS)
        return evi_fail_too_large(product->call);
    evi_product_add_terms(task, product);
    t->overwrites_input = overwrites_input(task, product->factors_apart);
    evi_product_arrange(&t->nest, task, product);
    evi_product_problem problem = evi_product_describe(&t->nest, product);
    for (int s = 0; s < 2; s++) {
        problem.sides[s].mapped = mapped[s ^ t->nest.transposed];
        t->operands[s] = *evi_product_operand(&t->nest, product, s);
    }
    for (; evi_call_ok(product->call); problem.refused_forms |= UINT32_C(1) << t->plan.form) {
        t->plan = evi_product_schedule(&product->call->context->device.target, &problem);
        if (!t->plan.form || evi_form_passes_probe(product->call, t->plan.form))
            return true;
    }
    return false;
}

static evi_ref to_factor(tiled *t, int s, evi_ref element)
{
    const evcl_dtype factor = evi_product_layout_types(&t->plan.layout).factor;
    evi_body *body = &t->task.kernel.body;
    element = evi_product_map_input(t->product, s ^ t->nest.transposed, &t->task, element);
    /* An int8 is the same after any wider integer. */
    if (t->plan.layout.factors != EVI_FACTORS_INT8 || evi_body_dtype(body, element) != factor)
        element = evi_body_cast(body, element, t->product->dtype);
    return evi_body_cast(body, element, factor);
}

/* Copies an operand into aligned lines of factors. A matrix that the batch repeats is copied once. */
static bool repack(tiled *t, int s)
{
    evi_loop *loop = &t->nest.loop;
    evi_walk *walk = &loop->walks[s];
    const evcl_dtype factor = evi_product_layout_types(&t->plan.layout).factor;
    const int last = loop->rank - 2, sides = last - 1 + s, terms = last + 1;
    int axes[EVCL_MAX_DIMS];
    evi_operand from = t->operands[s], *to = &t->operands[s];
    from.view.ndim = last + 1;
    from.view.offset = walk->offset;
    for (int i = 0; i <= last; i++) {
        axes[i] = i < last - 1 ? i : (i == last) == t->plan.layout.along_terms[s] ? terms : sides;
        from.view.strides[i] = walk->strides[axes[i]];
        from.view.shape[i] = i < last - 1 && !walk->strides[i] ? 1 : loop->shape[axes[i]];
    }
    evcl_shape shape = evi_array_shape(&from.view), padded = shape;
    const int64_t granule = 16 / (int64_t)evi_dtype_size(factor);
    padded.dims[last] = evi_divide_up(shape.dims[last], granule) * granule;
    if (!evi_call_temporary(t->product->call, factor, &padded, to))
        return false;
    to->view.shape[last] = shape.dims[last];
    walk->offset = to->view.offset;
    for (int i = 0; i <= last; i++)
        walk->strides[axes[i]] = i < last - 1 && shape.dims[i] == 1 ? 0 : to->view.strides[i];
    evi_task_begin(&t->task, t->product->call, &shape, 0);
    evi_task_write(&t->task, to, to_factor(t, s, evi_task_read(&t->task, &from, from.view.dtype)));
    return evi_task_launch(&t->task);
}

static void set_form(evi_task *task, const evi_product_layout *layout)
{
    const evi_loop *loop = &task->loop;
    evi_kernel *kernel = &task->kernel;
    kernel->form.skeleton = EVI_SKELETON_REDUCE_COLUMNS; /* whose lanes run the same way */
    kernel->form.width = layout->width;
    kernel->form.rank = (uint8_t)loop->rank;
    kernel->form.kept = (uint8_t)loop->kept;
    kernel->form.wide_index = true;
    kernel->form.leading_stream = -1;
    /* A GPU's kernel checks the alignment itself. */
    const evi_access contiguous =
        layout->instruction == EVI_INSTRUCTION_CPU ? EVI_ACCESS_CONTIGUOUS : EVI_ACCESS_ALIGNED;
    for (int s = 2; s < loop->walk_count; s++) {
        const int64_t stride = loop->walks[s].strides[loop->kept - 1];
        const bool in_memory = task->operands[s] != NULL;
        kernel->streams[s].access = (uint16_t)(!in_memory    ? EVI_ACCESS_STRIDED
                                               : stride == 1 ? contiguous
                                               : stride      ? EVI_ACCESS_STRIDED
                                                             : EVI_ACCESS_REPEATED);
    }
}

/* `scratch`, if given, takes the place of the output. For several parts it gets the sums as they are. */
static bool add_kernel(tiled *t, const evi_operand *scratch)
{
    const evi_loop *loop = &t->nest.loop;
    evi_task *task = &t->task;
    evi_product_kernel kernel = {.layout = t->plan.layout, .kernel = &task->kernel};
    evi_product product = *t->product;
    evi_product_begin_task(task, &product);
    for (int s = 0; s < 2; s++) {
        evi_ref element = given(task, t->operands[s].view.dtype);
        task->operands[s] = &t->operands[s];
        task->kernel.streams[s].dtype = (uint16_t)t->operands[s].view.dtype;
        kernel.factors[s] = t->plan.repacks[s] ? element : to_factor(t, s, element);
    }
    evi_ref sum = given(task, evi_product_layout_types(&kernel.layout).sum);
    product.out = scratch ? *scratch : product.out;
    if (t->plan.geometry.parts > 1)
        evi_task_write(task, &product.out, sum);
    else
        evi_product_write(&product, task, sum);
    if (task->kernel.body.overflowed)
        return evi_fail_too_large(task->call);

    const int count = task->loop.walk_count;
    memcpy(&task->loop, loop, offsetof(evi_loop, walks) + (size_t)count * sizeof(evi_walk));
    task->loop.walk_count = count;
    if (scratch) {
        evi_walk *walk = &task->loop.walks[count - 1];
        *walk = loop->walks[loop->walk_count - 1];
        walk->offset += scratch->view.offset;
        walk->strides[loop->rank - 1] = evi_array_size(&scratch->view);
    }
    set_form(task, &kernel.layout);
    evi_product_key key;
    const evi_recipe recipe = evi_product_recipe(&kernel, &task->call->context->device.target, &key);
    return evi_task_add_recipe(task, &recipe, false, &t->plan.geometry);
}

static bool add_kernel_by_way_of_scratch(tiled *t)
{
    const evi_product *product = t->product;
    const evcl_array *dense = &t->nest.dense;
    const int64_t parts = t->plan.geometry.parts, size = evi_array_size(dense);
    const evcl_dtype dtype =
        parts > 1 ? evi_product_layout_types(&t->plan.layout).sum : product->out.view.dtype;
    evi_operand scratch;
    if (!evi_call_temporary(product->call, dtype, &EVCL_SHAPE(parts, size), &scratch))
        return false;
    scratch.view.ndim = dense->ndim;
    memcpy(scratch.view.shape, dense->shape, sizeof dense->shape);
    memcpy(scratch.view.strides, dense->strides, sizeof dense->strides);
    bool added =
        add_kernel(t, &scratch) && (parts > 1 ? evi_product_join_parts(product, &scratch, parts, size)
                                              : evi_copy(product->call, &product->out, &scratch));
    evi_call_discard(product->call, scratch.buffer);
    return added;
}

bool evi_product_by_tiles(const evi_product *product)
{
    tiled t;
    t.product = product;
    if (!make_plan(&t) || (t.plan.repacks[0] && !repack(&t, 0)) || (t.plan.repacks[1] && !repack(&t, 1)))
        return false;
    bool added = t.plan.geometry.parts > 1 || t.overwrites_input ? add_kernel_by_way_of_scratch(&t)
                                                                 : add_kernel(&t, NULL);
    for (int s = 0; s < 2; s++)
        if (t.plan.repacks[s])
            evi_call_discard(product->call, t.operands[s].buffer);
    return added;
}
