/* Writes a body as the functions that its skeleton calls. */
#include "codegen/emitter.h"

#include "codegen/library.h"

#include <stddef.h>
#include <stdio.h>
#include <string.h>

evi_type_name evi_type_name_of(evcl_dtype dtype, int lanes)
{
    evi_type_name name;
    snprintf(name.text, sizeof name.text, "%sx%d", evcl_dtype_name(dtype), lanes);
    return name;
}

/* Leaves the call open, after the arguments that loads and stores share. */
static void emit_access(const evi_emitter *e, const char *verb, int s, evi_access access)
{
    static const char *const accesses[] = {[EVI_ACCESS_STRIDED] = "strided",
                                           [EVI_ACCESS_REPEATED] = "repeated",
                                           [EVI_ACCESS_CONTIGUOUS] = "contiguous",
                                           [EVI_ACCESS_ALIGNED] = "aligned",
                                           [EVI_ACCESS_STREAMING] = "streaming"};
    const evi_stream *stream = &e->kernel->streams[s];
    if (e->lanes < e->kernel->form.width)
        access = EVI_ACCESS_STRIDED; /* single elements have no other */
    char place[96];
    if (stream->inner)
        snprintf(place, sizeof place, "buffer%d + c.at[%d] + step * (index_t)p->scalar[%d]", s, s,
                 stream->inner - 1);
    else if (stream->twin && e->in_block)
        snprintf(place, sizeof place, "buffer%d + c.at[%d] + %d", stream->twin - 1, s, stream->apart[0]);
    else
        snprintf(place, sizeof place, "buffer%d + c.at[%d]", s, s);
    if (evi_access_is_stepped(access))
        evi_text_printf(e->source, "load_stepped_%s(%s, %d, count", EVI_TYPE(e, stream->dtype), place,
                        access == EVI_ACCESS_STEP_BACK ? -1 : (int)access - EVI_ACCESS_STEP_BACK + 1);
    else if (evi_access_is_tiled(access))
        evi_text_printf(e->source, "load_tiled_%s(tile%d + c.at[%d], count", EVI_TYPE(e, stream->dtype), s,
                        s);
    else
        evi_text_printf(e->source, "%s_%s_%s(%s, lane_stride(p, %d), count", verb, accesses[access],
                        EVI_TYPE(e, stream->dtype), place, s);
}

static void emit_leaf(const evi_emitter *e, const evi_expression *node)
{
    const evi_c_type *c_type = evi_c_type_of(node->dtype);
    const char *const constants[] = {
        [EVI_ZERO] = "0", [EVI_ONE] = "1", [EVI_LOWEST] = c_type->lowest, [EVI_HIGHEST] = c_type->highest};
    int number = node->arguments[0];
    switch (node->op) {
    case EVI_OP_LOAD:
        emit_access(e, "load", number, e->kernel->streams[number].access);
        evi_text_add(e->source, ")");
        break;
    case EVI_OP_POSITION:
        evi_text_printf(e->source, "positions_%s(c.at[%d], lane_stride(p, %d))", EVI_TYPE(e, node->dtype),
                        number, number);
        break;
    case EVI_OP_SCALAR:
        evi_text_printf(e->source, "splat_%s(as_%s((%s)p->scalar[%d]))", EVI_TYPE(e, node->dtype),
                        c_type->scalar,
                        node->dtype == EVCL_FLOAT64         ? "ulong"
                        : evi_dtype_is_inexact(node->dtype) ? "uint"
                                                            : c_type->scalar,
                        number);
        break;
    case EVI_OP_CONSTANT:
        evi_text_printf(e->source, "splat_%s(%s)", EVI_TYPE(e, node->dtype), constants[number]);
        break;
    default:
        evi_text_printf(e->source, "%s.field%d", node->op == EVI_OP_LEFT ? "left" : "right", number);
    }
}

static void emit_builtin(const evi_emitter *e, const evi_expression *node)
{
    const evi_op_facts *facts = evi_op_describe(node->op);
    if (node->op == EVI_OP_CONVERT) {
        /* %.0d prints nothing for 0. */
        evi_text_printf(e->source, "CONVERT_%d(%s%.0d, v%d)", e->lanes, evi_c_type_of(node->dtype)->scalar,
                        e->lanes > 1 ? e->lanes : 0, node->arguments[0]);
        return;
    }
    bool named_by_result = node->op == EVI_OP_WHERE || node->op == EVI_OP_COMPLEX;
    evcl_dtype dtype = named_by_result ? node->dtype : evi_body_dtype(&e->kernel->body, node->arguments[0]);
    evi_text_printf(e->source, "%s_%s(", facts->name, EVI_TYPE(e, dtype));
    for (int i = 0; i < facts->arity; i++)
        evi_text_printf(e->source, "%sv%d", i ? ", " : "", node->arguments[i]);
    evi_text_add(e->source, ")");
}

/* How a node's value changes from lane to lane. */
typedef enum slope {
    ANY_SLOPE,
    LEVEL,
    RISING /* by 1 */
} slope;

static slope slope_of(const evi_kernel *kernel, int last)
{
    slope slopes[EVI_MAX_EXPRESSIONS];
    for (int n = 0; n <= last; n++) {
        const evi_expression *node = &kernel->body.nodes[n];
        const int arity = evi_op_describe(node->op)->arity;
        int level = 0, rising = 0;
        for (int i = 0; i < arity; i++) {
            level += slopes[node->arguments[i]] == LEVEL;
            rising += slopes[node->arguments[i]] == RISING;
        }
        if (node->op == EVI_OP_LOAD || node->op == EVI_OP_POSITION) {
            const evi_access access = kernel->streams[node->arguments[0]].access;
            level = access == EVI_ACCESS_REPEATED;
            rising = access == EVI_ACCESS_CONTIGUOUS && node->op == EVI_OP_POSITION;
            slopes[n] = level ? LEVEL : rising ? RISING : ANY_SLOPE;
        } else if (node->op == EVI_OP_SCALAR || (node->op >= EVI_OP_WHERE && level == arity)) {
            slopes[n] = LEVEL;
        } else {
            slopes[n] = node->op == EVI_OP_ADD && level && rising ? RISING : ANY_SLOPE;
        }
    }
    return slopes[last];
}

static void emit_gather(const evi_emitter *e, const evi_expression *node)
{
    const evi_body *body = &e->kernel->body;
    int s = body->nodes[node->arguments[0]].arguments[0];
    if (e->lanes > 1 && slope_of(e->kernel, node->arguments[1]) == RISING)
        evi_text_printf(e->source, "gather_run_%s(buffer%d + c.at[%d] + v%d.s0, count)",
                        EVI_TYPE(e, node->dtype), s, s, node->arguments[1]);
    else
        evi_text_printf(e->source, "gather_by_%s_%s(buffer%d + c.at[%d], v%d, count)",
                        evcl_dtype_name(evi_body_dtype(body, node->arguments[1])), EVI_TYPE(e, node->dtype),
                        s, s, node->arguments[1]);
}

static bool is_held(const evi_emitter *e, int node)
{
    return e->held_from && e->held_from[node] && e->held_from[node] <= e->sweep;
}

static void emit_value(const evi_emitter *e, int n)
{
    const evi_expression *node = &e->kernel->body.nodes[n];
    if (is_held(e, n))
        evi_text_printf(e->source, "held->v%d", n);
    else if (node->op == EVI_OP_BROADCAST && e->kernel->form.skeleton == EVI_SKELETON_SWEEP_COLUMNS)
        evi_text_printf(e->source, "row->v%d", n);
    else if (node->op == EVI_OP_BROADCAST)
        evi_text_printf(e->source, "splat_%s(row->v%d)", EVI_TYPE(e, node->dtype), n);
    else if (node->op == EVI_OP_INNER && e->in_block)
        evi_text_printf(e->source, "inner->v%d[row]", n);
    else if (node->op == EVI_OP_INNER)
        evi_text_printf(e->source, "inner_one_%dx%d(BUFFERS, p, c, count)", n, e->lanes);
    else if (node->op == EVI_OP_GATHER)
        emit_gather(e, node);
    else if (node->op == EVI_OP_RESULT)
        evi_text_printf(e->source, "v%d_%d", node->arguments[0], node->arguments[1]);
    else
        (evi_op_describe(node->op)->arity ? emit_builtin : emit_leaf)(e, node);
}

void evi_emit_nodes(const evi_emitter *e, bool *used, bool has_count)
{
    const evi_body *body = &e->kernel->body;
    for (int n = body->count - 1; n >= 0; n--) {
        bool is_computed = used[n] && !is_held(e, n) && body->nodes[n].op != EVI_OP_BROADCAST &&
                           body->nodes[n].op != EVI_OP_INNER;
        for (int i = 0; is_computed && i < evi_op_describe(body->nodes[n].op)->arity; i++)
            used[body->nodes[n].arguments[i]] = true;
    }
    for (int n = 0; n < body->count; n++) {
        const evi_expression *node = &body->nodes[n];
        if (!used[n] || node->op == EVI_OP_POINTER || node->op == EVI_OP_NO_ARGUMENTS ||
            node->op == EVI_OP_ARGUMENT)
            continue;
        if (node->op == EVI_OP_CALL) {
            evi_emit_call(e->source, e->kernel, n, e->lanes, has_count);
            continue;
        }
        evi_text_printf(e->source, "    %s v%d = ", EVI_TYPE(e, node->dtype), n);
        if (e->held_from && e->held_from[n] > e->sweep)
            evi_text_printf(e->source, "held->v%d = ", n);
        emit_value(e, n);
        evi_text_add(e->source, ";\n");
    }
}

static void emit_store_as(const evi_emitter *e, int s, evi_access access)
{
    evi_text_add(e->source, "    ");
    emit_access(e, "store", s, access);
    evi_text_printf(e->source, ", v%d);\n", e->kernel->streams[s].value);
}

void evi_emit_store(const evi_emitter *e, int s)
{
    evi_access access = e->kernel->streams[s].access;
    /* A scan does not move its vectors into alignment: its rounding would then depend on the output's offset.
     */
    if (access == EVI_ACCESS_STREAMING && evi_kernel_scans(e->kernel)) {
        evi_text_printf(e->source, "    if (c.at[%d] %% WIDTH)\n    ", s);
        emit_store_as(e, s, EVI_ACCESS_CONTIGUOUS);
        evi_text_add(e->source, "    else\n    ");
    }
    emit_store_as(e, s, access);
}

/* Computes what `used` has and what the streams of one role get, and only then stores, so that an output may
 * be an input too. Calls that write anywhere run wherever elements are read. */
static void emit_nodes_and_stores(const evi_emitter *e, bool *used, evi_role role)
{
    const evi_kernel *kernel = e->kernel;
    bool reads_elements = role == EVI_ROLE_WRITE_EACH || !kernel->form.field_count;
    for (const evi_stream *stream = kernel->streams; stream < kernel->streams + kernel->form.stream_count;
         stream++)
        used[stream->value] |=
            stream->role == role || (reads_elements && stream->role == EVI_ROLE_WRITE_ANYWHERE);
    evi_emit_nodes(e, used, true);
    for (int s = 0; s < kernel->form.stream_count; s++)
        if (kernel->streams[s].role == role)
            evi_emit_store(e, s);
}

void evi_emit_stores(const evi_emitter *e, evi_role role)
{
    bool used[EVI_MAX_EXPRESSIONS] = {0};
    evi_text_add(e->source, "{\n");
    emit_nodes_and_stores(e, used, role);
    evi_text_add(e->source, "}\n");
}

/* A function that returns a state, whose fields are the nodes at `member` of each evi_field. */
static void emit_state_function(const evi_emitter *e, const char *name, const char *parameters, size_t member)
{
    const evi_kernel *kernel = e->kernel;
    bool used[EVI_MAX_EXPRESSIONS] = {0};
    evi_ref results[EVI_MAX_FIELDS];
    int count = kernel->form.field_count;
    for (int f = 0; f < count; f++) {
        memcpy(&results[f], (const char *)&kernel->fields[f] + member, sizeof(evi_ref));
        used[results[f]] |= kernel->fields[f].sweep == e->sweep;
    }
    evi_text_printf(e->source, "INLINE %s %s%s(%s)\n{\n", e->state, name, e->suffix, parameters);
    if (member == offsetof(evi_field, element) && !evi_kernel_scans(kernel) && !evi_kernel_sweeps(kernel))
        emit_nodes_and_stores(e, used, EVI_ROLE_WRITE_EACH);
    else
        evi_emit_nodes(e, used, member == offsetof(evi_field, element) && evi_kernel_sweeps(kernel));
    evi_text_printf(e->source, "    %s state = {", e->state);
    for (int f = 0; f < count; f++)
        if (kernel->fields[f].sweep == e->sweep)
            evi_text_printf(e->source, ".field%d = v%d, ", f, results[f]);
    evi_text_add(e->source, "};\n    return state;\n}\n");
}

static void emit_state_type(const evi_emitter *e)
{
    bool may_have_gaps = e->lanes > 1 && e->kernel->form.field_count > 1;
    evi_text_add(e->source, may_have_gaps ? "typedef struct UNPADDED {\n" : "typedef struct {\n");
    for (int f = 0; f < e->kernel->form.field_count; f++)
        if (e->kernel->fields[f].sweep == e->sweep)
            evi_text_printf(e->source, "    %s field%d;\n", EVI_TYPE(e, evi_field_dtype(e->kernel, f)), f);
    evi_text_printf(e->source, "} %s;\n", e->state);
}

void evi_emit_state(const evi_emitter *e)
{
    char pair[64];
    snprintf(pair, sizeof pair, "%s left, %s right", e->state, e->state);
    emit_state_type(e);
    emit_state_function(e, "neutral", "void", offsetof(evi_field, neutral));
    emit_state_function(e, "follow", pair, offsetof(evi_field, follow));
    if (!evi_kernel_scans(e->kernel))
        emit_state_function(e, "merge", pair, offsetof(evi_field, merge));
}

static void emit_reduction(const evi_emitter *e, bool finishes)
{
    evi_emit_state(e);
    if (finishes) {
        evi_text_printf(e->source, "INLINE void finish%s(" EVI_AT_CURSOR ", %s left)\n", e->suffix, e->state);
        evi_emit_stores(e, EVI_ROLE_WRITE);
    }
}

void evi_emit_element_as(const evi_emitter *e, const char *name, const char *parameters)
{
    emit_state_function(e, name, parameters, offsetof(evi_field, element));
}

void evi_emit_element(const evi_emitter *e, const char *parameters)
{
    evi_emit_element_as(e, "element", parameters);
    evi_text_add(e->source, "INLINE single_t state_lane(state_t state, int k)\n{\n    single_t single = {");
    for (int f = 0; f < e->kernel->form.field_count; f++)
        if (e->kernel->fields[f].sweep == e->sweep)
            evi_text_printf(e->source, ".field%d = lane_%s(state.field%d, k), ", f,
                            EVI_TYPE(e, evi_field_dtype(e->kernel, f)), f);
    evi_text_add(e->source, "};\n    return single;\n}\n");
}

static void emit_scan(const evi_emitter *e)
{
    evi_text_add(e->source, "INLINE state_t state_with_lane(state_t state, int k, single_t single)\n{\n");
    for (int f = 0; f < e->kernel->form.field_count; f++)
        evi_text_printf(e->source, "    state.field%d = with_lane_%s(state.field%d, k, single.field%d);\n", f,
                        EVI_TYPE(e, evi_field_dtype(e->kernel, f)), f, f);
    evi_text_add(e->source, "    return state;\n}\n");
    evi_text_add(e->source, "INLINE void output(" EVI_AT_CURSOR ", state_t left, state_t right)\n");
    evi_emit_stores(e, EVI_ROLE_WRITE_EACH);
}

void evi_emit_functions(evi_text *source, const evi_kernel *kernel)
{
    const evi_emitter vectors = {source, kernel, kernel->form.width, "", "state_t", 0, NULL, false};
    const evi_emitter singles = {source, kernel, 1, "_single", "single_t", 0, NULL, false};
    if (!kernel->form.field_count) {
        evi_text_add(source, "INLINE void apply(" EVI_AT_CURSOR ")\n");
        evi_emit_stores(&vectors, EVI_ROLE_WRITE);
        return;
    }
    bool columns = evi_kernel_lane_axis(kernel) < kernel->form.kept;
    emit_reduction(&vectors, columns);
    emit_reduction(&singles, !columns);
    evi_emit_element(&vectors, EVI_AT_CURSOR);
    if (evi_kernel_scans(kernel))
        emit_scan(&vectors);
}

static void open_with_left(const evi_emitter *e, evcl_dtype given)
{
    evi_text_printf(e->source, ", %s given)\n{\n    const struct { %s field0; } left = {given};\n",
                    EVI_TYPE(e, given), EVI_TYPE(e, given));
}

void evi_emit_mapping(evi_text *source, const evi_kernel *kernel, const char *name, evcl_dtype given,
                      evi_ref result)
{
    const evi_emitter e = {.source = source, .kernel = kernel, .lanes = kernel->form.width};
    bool used[EVI_MAX_EXPRESSIONS] = {0};
    used[result] = true;
    evi_text_printf(source, "INLINE %s %s(const params_t *p",
                    EVI_TYPE(&e, evi_body_dtype(&kernel->body, result)), name);
    open_with_left(&e, given);
    evi_emit_nodes(&e, used, false);
    evi_text_printf(source, "    return v%d;\n}\n", result);
}

void evi_emit_finish(evi_text *source, const evi_kernel *kernel, evcl_dtype given)
{
    for (int single = 0; single < 2; single++) {
        const evi_emitter e = {.source = source, .kernel = kernel, .lanes = single ? 1 : kernel->form.width};
        bool used[EVI_MAX_EXPRESSIONS] = {0};
        evi_text_printf(source, "INLINE void finish%s(" EVI_AT_CURSOR, single ? "_single" : "");
        open_with_left(&e, given);
        emit_nodes_and_stores(&e, used, EVI_ROLE_WRITE);
        evi_text_add(source, "}\n");
    }
}
