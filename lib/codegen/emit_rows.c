/* Writes a body as the sweeps of a row kernel. clsrc/rows/units.cl explains them. */
#include "base/vector.h"
#include "codegen/emitter.h"
#include "codegen/library.h"
#include "codegen/row_schedule.h"

#define IN_SWEEP EVI_AT_CURSOR ", const row_t *row, held_t *held"

static int count_sweeps(const evi_kernel *kernel)
{
    int sweeps = 0;
    for (int f = 0; f < kernel->form.field_count; f++)
        sweeps = EVI_MAX(sweeps, kernel->fields[f].sweep + 1);
    return sweeps;
}

/* A CPU's loads come from its first cache again, as quickly as from a copy. */
static bool is_worth_holding(const evi_target *target, const evi_kernel *kernel, const evi_expression *node)
{
    return evi_op_is_transcendental(node->op) || node->op == EVI_OP_GATHER || node->op == EVI_OP_INNER ||
           (target->gpu_schedule && node->op == EVI_OP_LOAD &&
            kernel->streams[node->arguments[0]].access != EVI_ACCESS_REPEATED);
}

static void choose_held(const evi_target *target, const evi_kernel *kernel, int sweeps, uint8_t *held_from)
{
    const evi_body *body = &kernel->body;
    uint8_t ready[EVI_MAX_EXPRESSIONS] = {0}; /* the sweep after the first that computes the node */
    int room = kernel->form.depth ? EVI_MOST_HELD : 0;
    for (int sweep = 0; sweep <= sweeps; sweep++) {
        bool used[EVI_MAX_EXPRESSIONS] = {0};
        for (int f = 0; f < kernel->form.field_count; f++)
            used[kernel->fields[f].element] |= kernel->fields[f].sweep == sweep;
        for (int s = 0; s < kernel->form.stream_count && sweep == sweeps; s++)
            used[kernel->streams[s].value] |= kernel->streams[s].role == EVI_ROLE_WRITE_EACH;
        for (int n = body->count - 1; n >= 0; n--) {
            const evi_expression *node = &body->nodes[n];
            if (!used[n] || held_from[n] || node->op == EVI_OP_BROADCAST)
                continue;
            if (ready[n] && room && is_worth_holding(target, kernel, node)) {
                held_from[n] = ready[n];
                room--;
                continue;
            }
            ready[n] = ready[n] ? ready[n] : (uint8_t)(sweep + 1);
            for (int i = 0; node->op != EVI_OP_INNER && i < evi_op_describe(node->op)->arity; i++)
                used[node->arguments[i]] = true;
        }
    }
}

static void emit_types(const evi_emitter *rows, const evi_emitter *units)
{
    const evi_kernel *kernel = rows->kernel;
    const evi_expression *nodes = kernel->body.nodes;
    evi_text_add(rows->source, "typedef struct {\n");
    for (int f = 0; f < kernel->form.field_count; f++)
        evi_text_printf(rows->source, "    %s field%d;\n", EVI_TYPE(rows, evi_field_dtype(kernel, f)), f);
    for (int n = 0; n < kernel->body.count; n++)
        if (nodes[n].op == EVI_OP_BROADCAST)
            evi_text_printf(rows->source, "    %s v%d;\n", EVI_TYPE(rows, nodes[n].dtype), n);
    evi_text_add(rows->source, "} row_t;\ntypedef struct {\n");
    const size_t empty = rows->source->length;
    for (int n = 0; n < kernel->body.count; n++)
        if (units->held_from[n])
            evi_text_printf(rows->source, "    %s v%d;\n", EVI_TYPE(units, nodes[n].dtype), n);
    evi_text_add(rows->source, rows->source->length == empty ? "    char none;\n} held_t;\n" : "} held_t;\n");
}

/* Takes a sweep's totals, and computes once for the row what later sweeps need of them. */
static void emit_settle(const evi_emitter *rows)
{
    const evi_kernel *kernel = rows->kernel;
    const evi_expression *nodes = kernel->body.nodes;
    bool used[EVI_MAX_EXPRESSIONS] = {0};
    evi_text_printf(rows->source, "INLINE void settle(" EVI_AT_CURSOR ", row_t *row, %s total)\n{\n",
                    rows->state);
    for (int f = 0; f < kernel->form.field_count; f++)
        if (kernel->fields[f].sweep == rows->sweep)
            evi_text_printf(rows->source, "    row->field%d = total.field%d;\n", f, f);
    evi_text_add(rows->source, "    const row_t left = *row;\n");
    for (int n = 0; n < kernel->body.count; n++)
        if (nodes[n].op == EVI_OP_BROADCAST && nodes[n].arguments[1] == rows->sweep)
            used[nodes[n].arguments[0]] = true;
    evi_emit_nodes(rows, used, true);
    for (int n = 0; n < kernel->body.count; n++)
        if (nodes[n].op == EVI_OP_BROADCAST && nodes[n].arguments[1] == rows->sweep)
            evi_text_printf(rows->source, "    row->v%d = v%d;\n", n, nodes[n].arguments[0]);
    evi_text_add(rows->source, "}\n");
}

static void emit_form(evi_text *source, const evi_target *target, const evi_kernel *kernel, int sweeps)
{
    const evi_kernel_form *form = &kernel->form;
    bool writes_elements = false;
    for (int s = 0; s < form->stream_count; s++)
        writes_elements |= kernel->streams[s].role == EVI_ROLE_WRITE_EACH;
    evi_text_printf(source,
                    "#define GPU_SCHEDULE %d\n#define TEAM %d\n#define DEPTH %d\n#define WHOLE_UNITS %d\n",
                    target->gpu_schedule, 1 << form->team_bits, form->depth, form->whole_units);
    evi_text_printf(source, "#define WRITES_ELEMENTS %d\n#define SWEEPS %d\n#define EACH_SWEEP(DO)",
                    writes_elements, sweeps);
    for (int sweep = 0; sweep < sweeps; sweep++)
        evi_text_printf(source, " DO(%d)", sweep);
    evi_text_add(source, "\n");
}

void evi_emit_rows(evi_text *source, const evi_target *target, const evi_kernel *kernel)
{
    uint8_t held_from[EVI_MAX_EXPRESSIONS] = {0};
    const int sweeps = count_sweeps(kernel);
    evi_emitter vectors = {source, kernel, kernel->form.width, "", "state_t", 0, NULL, false};
    evi_emitter singles = {source, kernel, 1, "_single", "single_t", 0, NULL, false}, units = vectors;
    const evi_emitter *rows = kernel->form.skeleton == EVI_SKELETON_SWEEP_COLUMNS ? &vectors : &singles;
    units.held_from = held_from;
    choose_held(target, kernel, sweeps, held_from);
    emit_form(source, target, kernel, sweeps);
    if (kernel->form.team_bits)
        evi_emit_sub_groups(source, kernel);
    evi_library_add_file(source, "rows/units.cl");
    emit_types(rows, &units);
    for (; units.sweep < sweeps; vectors.sweep = singles.sweep = ++units.sweep) {
        evi_text_printf(source, "#undef SWEEP\n#define SWEEP %d\n", units.sweep);
        evi_emit_state(&vectors);
        evi_emit_state(&singles);
        evi_emit_element(&units, IN_SWEEP);
        emit_settle(rows);
        evi_library_add_file(source, "item/fold.cl");
        evi_library_add_file(source, "rows/sweep.cl");
    }
    evi_text_add(source, "INLINE void output(" IN_SWEEP ")\n");
    evi_emit_stores(&units, EVI_ROLE_WRITE_EACH);
    evi_text_add(source, "INLINE void finish(" EVI_AT_CURSOR ", row_t left)\n");
    evi_emit_stores(rows, EVI_ROLE_WRITE);
    evi_library_add_file(source, "rows/kernel.cl");
}
