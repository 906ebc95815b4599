/* Calls from a body to functions in OpenCL C. Argument i of call node n lives in the variable v<n>_<i>. */
#include "codegen/emit.h"

#include "codegen/library.h"

#include <string.h>

typedef struct argument_list {
    int count;
    evi_ref nodes[EVI_MAX_EXPRESSIONS];
} argument_list;

static void list_arguments(const evi_body *body, const evi_expression *call, argument_list *list)
{
    list->count = 0;
    for (evi_ref at = call->arguments[0]; body->nodes[at].op == EVI_OP_ARGUMENT;
         at = body->nodes[at].arguments[0])
        list->count++;
    evi_ref at = call->arguments[0];
    for (int i = list->count - 1; i >= 0; i--, at = body->nodes[at].arguments[0])
        list->nodes[i] = body->nodes[at].arguments[1];
}

/* The values are in variables whose names start with `prefix`. */
static void emit_invocation(evi_text *source, const evi_kernel *kernel, int node, const argument_list *list,
                            int lanes, char prefix)
{
    const evi_callee *callee = &kernel->callees[kernel->body.nodes[node].arguments[1]];
    if (callee->function->user_code)
        evi_text_printf(source, "    %s(", callee->function->name);
    else
        evi_text_printf(source, "    %s_%sx%d(", callee->function->name,
                        evcl_dtype_name((evcl_dtype)callee->dtype), lanes);
    for (int i = 0; i < list->count; i++) {
        const evi_expression *argument = &kernel->body.nodes[list->nodes[i]];
        evi_text_add(source, i ? ", " : "");
        if (argument->op == EVI_OP_POINTER)
            evi_text_printf(source, "buffer%d + c.at[%d]", argument->arguments[0], argument->arguments[0]);
        else
            evi_text_printf(source, "&%c%d_%d", prefix, node, i);
    }
    evi_text_add(source, ");\n");
}

/* The dtype's name, or NULL for a pointer. */
static const char *value_type(const evi_kernel *kernel, const argument_list *list, int i)
{
    const evi_expression *argument = &kernel->body.nodes[list->nodes[i]];
    return argument->op == EVI_OP_POINTER ? NULL : evcl_dtype_name(argument->dtype);
}

/* Lane k of a position is worked out anew, so that the compiler sees neighbours as neighbours. */
static void emit_lane(evi_text *source, const evi_kernel *kernel, evi_ref value, int lanes)
{
    const evi_expression *node = &kernel->body.nodes[value];
    const evi_expression *origin =
        node->op == EVI_OP_CONVERT ? &kernel->body.nodes[node->arguments[0]] : node;
    if (origin->op == EVI_OP_POSITION)
        evi_text_printf(source, "c.at[%d] + k * lane_stride(p, %d);\n", origin->arguments[0],
                        origin->arguments[0]);
    else
        evi_text_printf(source, "lane_%sx%d(v%d, k);\n", evcl_dtype_name(node->dtype), lanes, value);
}

void evi_emit_call(evi_text *source, const evi_kernel *kernel, int node, int lanes, bool has_count)
{
    const evi_expression *call = &kernel->body.nodes[node];
    argument_list list;
    const char *type;
    list_arguments(&kernel->body, call, &list);
    for (int i = 0; i < list.count; i++)
        if ((type = value_type(kernel, &list, i)))
            evi_text_printf(source, "    %sx%d v%d_%d = v%d;\n", type, lanes, node, i, list.nodes[i]);
    if (lanes == 1 || kernel->callees[call->arguments[1]].function->takes_vectors) {
        emit_invocation(source, kernel, node, &list, lanes, 'v');
        return;
    }
    evi_text_printf(source, "    UNROLL for (int k = 0; k < WIDTH; k++) %s{\n",
                    has_count ? "if (k < count) " : "");
    for (int i = 0; i < list.count; i++)
        if ((type = value_type(kernel, &list, i))) {
            evi_text_printf(source, "    %sx1 k%d_%d = ", type, node, i);
            emit_lane(source, kernel, list.nodes[i], lanes);
        }
    emit_invocation(source, kernel, node, &list, 1, 'k');
    for (int i = 0; i < list.count; i++)
        if ((type = value_type(kernel, &list, i)))
            evi_text_printf(source, "    v%d_%d = with_lane_%sx%d(v%d_%d, k, k%d_%d);\n", node, i, type,
                            lanes, node, i, node, i);
    evi_text_add(source, "    }\n");
}

static bool share_a_template(const evi_callee *a, const evi_callee *b)
{
    return a->dtype == b->dtype && a->function->file && b->function->file &&
           strcmp(a->function->file, b->function->file) == 0;
}

void evi_emit_callees(evi_text *source, const evi_kernel *kernel)
{
    if (evi_user_code_of(kernel))
        evi_text_add(source, evi_user_code_of(kernel)->prototypes);
    for (int i = 0; i < kernel->form.callee_count; i++) {
        const evi_callee *callee = &kernel->callees[i];
        bool pasted = !callee->function->file, wide = false;
        for (int k = 0; k < kernel->form.callee_count; k++)
            if (share_a_template(&kernel->callees[k], callee)) {
                pasted |= k < i;
                wide |= kernel->callees[k].function->takes_vectors && kernel->form.width > 1;
            }
        if (!pasted && callee->function->include)
            evi_library_add_file(source, callee->function->include);
        if (!pasted)
            evi_library_add_template(source, callee->function->file, (evcl_dtype)callee->dtype, 1);
        if (!pasted && wide)
            evi_library_add_template(source, callee->function->file, (evcl_dtype)callee->dtype,
                                     kernel->form.width);
    }
}
