/* Writes the functions that take several rows at once: inner reductions, and the bodies of blocks. */
#include "codegen/block_schedule.h"
#include "codegen/emitter.h"
#include "codegen/library.h"

static void emit_one_inner(const evi_emitter *e, int n)
{
    const evi_expression *node = &e->kernel->body.nodes[n];
    const evi_c_type *c_type = evi_c_type_of(node->dtype);
    const evi_op op = (evi_op)node->arguments[2];
    bool used[EVI_MAX_EXPRESSIONS] = {0};
    used[node->arguments[0]] = true;
    evi_text_printf(e->source, "INLINE %s inner_term_%dx%d(" EVI_AT_CURSOR ", index_t step)\n{\n",
                    EVI_TYPE(e, node->dtype), n, e->lanes);
    evi_emit_nodes(e, used, true);
    evi_text_printf(e->source, "    return v%d;\n}\n", node->arguments[0]);
    evi_text_printf(e->source, "#define INNER(name) name##_%dx%d\n#define INNER_LENGTH p->scalar[%d]\n", n,
                    e->lanes, node->arguments[1]);
    evi_text_printf(e->source,
                    "#define COMBINE FN(%s)\n#define NEUTRAL %s\n#define IS_NORM %d\n#define MOST_ROWS %d\n",
                    evi_op_describe(op == EVI_OP_HYPOT ? EVI_OP_ADD : op)->name,
                    op == EVI_OP_MINIMUM   ? c_type->highest
                    : op == EVI_OP_MAXIMUM ? c_type->lowest
                                           : "0",
                    op == EVI_OP_HYPOT, EVI_MOST_BLOCK_ROWS);
    evi_library_add_template(e->source, "item/inner.cl", node->dtype, e->lanes);
}

void evi_emit_inner(evi_text *source, const evi_kernel *kernel, int lanes)
{
    const evi_emitter e = {.source = source, .kernel = kernel, .lanes = lanes};
    for (int n = 0; n < kernel->body.count; n++)
        if (kernel->body.nodes[n].op == EVI_OP_INNER)
            emit_one_inner(&e, n);
}

static void emit_inner_results(const evi_emitter *e)
{
    const evi_body *body = &e->kernel->body;
    evi_text_add(e->source, "typedef struct {\n    char none;\n");
    for (int n = 0; n < body->count; n++)
        if (body->nodes[n].op == EVI_OP_INNER)
            evi_text_printf(e->source, "    %s v%d[%d];\n", EVI_TYPE(e, body->nodes[n].dtype), n,
                            EVI_MOST_BLOCK_ROWS);
    evi_text_add(e->source, "} inner_t;\n#define REDUCE_INNER(cursors, rows, count, inner)");
    for (int n = 0; n < body->count; n++)
        if (body->nodes[n].op == EVI_OP_INNER)
            evi_text_printf(e->source, " inner_rows_%dx%d(BUFFERS, p, cursors, rows, count, inner.v%d);", n,
                            e->lanes, n);
    evi_text_add(e->source, "\n");
}

/* Apart, so that no store stands between the loads of a block. */
static void emit_compute_and_put(const evi_emitter *e)
{
    const evi_kernel *kernel = e->kernel;
    const evi_stream *streams = kernel->streams;
    bool used[EVI_MAX_EXPRESSIONS] = {0};
    evi_text_add(e->source, "typedef struct {\n");
    for (int s = 0; s < kernel->form.stream_count; s++)
        if (streams[s].role == EVI_ROLE_WRITE) {
            used[streams[s].value] = true;
            evi_text_printf(e->source, "    %s stream%d;\n",
                            EVI_TYPE(e, evi_body_dtype(&kernel->body, streams[s].value)), s);
        }
    evi_text_add(e->source, "} results_t;\nINLINE results_t compute(" EVI_IN_BLOCK ")\n{\n");
    evi_emit_nodes(e, used, true);
    evi_text_add(e->source, "    const results_t results = {");
    for (int s = 0; s < kernel->form.stream_count; s++)
        if (streams[s].role == EVI_ROLE_WRITE)
            evi_text_printf(e->source, "v%d, ", streams[s].value);
    evi_text_add(e->source,
                 "};\n    return results;\n}\nINLINE void put(" EVI_AT_CURSOR ", results_t results)\n{\n");
    for (int s = 0; s < kernel->form.stream_count; s++)
        if (streams[s].role == EVI_ROLE_WRITE) {
            evi_text_printf(e->source, "    {\n    const %s v%d = results.stream%d;\n",
                            EVI_TYPE(e, evi_body_dtype(&kernel->body, streams[s].value)), streams[s].value,
                            s);
            evi_emit_store(e, s);
            evi_text_add(e->source, "    }\n");
        }
    evi_text_add(e->source, "}\n");
}

void evi_emit_blocks(evi_text *source, const evi_kernel *kernel)
{
    const evi_emitter e = {source, kernel, kernel->form.width, "", "state_t", .in_block = true};
    evi_text_printf(source, "#define BLOCK_ROWS %d\n#define BLOCK_PLANES %d\n#define EACH_STREAM(DO)",
                    kernel->form.block[0], kernel->form.block[1]);
    for (int s = 0; s < kernel->form.stream_count; s++) {
        const evi_stream *stream = &kernel->streams[s];
        evi_text_printf(source, " DO(%d, %d, %d, %d, %d)", s, stream->still,
                        stream->twin ? stream->twin - 1 : s, stream->apart[1], stream->apart[2]);
    }
    evi_text_add(source, "\n");
    emit_inner_results(&e);
    if (kernel->form.field_count)
        evi_emit_element_as(&e, "element_in_block", EVI_IN_BLOCK);
    else
        emit_compute_and_put(&e);
    evi_library_add_file(source, "item/blocks.cl");
}
