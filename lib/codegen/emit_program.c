#include "codegen/emit.h"

#include "base/vector.h"
#include "codegen/arguments.h"
#include "codegen/emitter.h"
#include "codegen/library.h"
#include "codegen/rare_builtins.h"
#include "codegen/scan_schedule.h"
#include "codegen/tile_schedule.h"
#include "codegen/tuning.h"

/* Whether it only adds up integers that were single bytes. */
static bool sums_bytes(const evi_kernel *kernel)
{
    const evi_body *body = &kernel->body;
    const evi_expression *term = &body->nodes[kernel->fields[0].element],
                         *sum = &body->nodes[kernel->fields[0].follow];
    return kernel->form.field_count == 1 && sum->op == EVI_OP_ADD &&
           body->nodes[sum->arguments[0]].op == EVI_OP_LEFT &&
           body->nodes[sum->arguments[1]].op == EVI_OP_RIGHT && term->op == EVI_OP_CONVERT &&
           evi_dtype_is_integer(term->dtype) && evi_dtype_size(term->dtype) == 8 &&
           evi_dtype_size(evi_body_dtype(body, term->arguments[0])) == 1;
}

static void emit_reduction_form(evi_text *source, const evi_target *target, const evi_kernel *kernel)
{
    const evi_kernel_form *form = &kernel->form;
    evi_text_printf(source, "#define COMMUTES %d\n#define SOLO %d\n#define OVERLAPS %d\n",
                    evi_kernel_commutes(kernel), form->solo, form->overlaps);
    evi_text_printf(source, "#define BLOCK %d\n#define TILE %d\n#define WAYS %d\n", EVI_CPU_BLOCK,
                    evi_schedule_tile(target, kernel), evi_schedule_ways(target, kernel));
    evi_text_add(source, "#define EACH_CONTIGUOUS_READ(DO)");
    for (int s = 0; s < form->stream_count; s++)
        if (kernel->streams[s].role == EVI_ROLE_READ && kernel->streams[s].access == EVI_ACCESS_CONTIGUOUS)
            evi_text_printf(source, " DO(%d)", s);
    evi_text_add(source, "\n");
    if (!target->gpu_schedule && form->width > 1 && !form->nests && sums_bytes(kernel))
        evi_text_printf(source, "#define SUM_OF_BYTES %s\n",
                        evi_c_type_of(evi_field_dtype(kernel, 0))->scalar);
    if (form->skeleton == EVI_SKELETON_REDUCE_STRANDS)
        evi_text_printf(source, "#define STRAND_AXIS %d\n#define MOST_STRANDS %d\n", form->strand_axis,
                        EVI_MOST_STRANDS);
}

static void emit_scan_form(evi_text *source, const evi_target *target, const evi_kernel *kernel)
{
    evi_text_printf(source, "#define SCRATCH buffer%d\n", kernel->form.stream_count - 1);
    evi_text_printf(source, "#define DEPTH %d\n#define SLOW_BARRIERS %d\n#define POLLS %d\n",
                    evi_scan_depth(target, kernel), target->slow_barriers, target->look_back_polls);
}

static void emit_tile_form(evi_text *source, const evi_target *target, const evi_kernel *kernel)
{
    const evi_kernel_form *form = &kernel->form;
    bool flat = form->skeleton == EVI_SKELETON_MAP_FLAT;
    evi_text_printf(source, "#define FLAT %d\n#define ROW_AXIS %d\n#define COLUMN_AXIS %d\n", flat,
                    form->row_axis, form->column_axis);
    evi_text_printf(source, "#define TILE_SPACE %s\n#define RUNS_ALIGNED %d\n",
                    target->gpu_schedule ? "local" : "private",
                    flat && target->gpu_schedule && form->leading_stream < 0);
    evi_text_printf(source, "#define TILE_ROOM %d\n#define TABLE_ROOM %d\n#define EACH_TILED(DO)",
                    evi_tile_room(target, kernel), evi_tuning_of(target)->widest_table);
    for (int s = 0; s < form->stream_count; s++)
        if (evi_access_is_tiled(kernel->streams[s].access))
            evi_text_printf(source, " DO(%d, %sx%d, %d)", s, evcl_dtype_name(kernel->streams[s].dtype),
                            form->width, kernel->streams[s].access - EVI_ACCESS_TILED);
    evi_text_add(source, "\n");
}

/* The streams that a CPU's lanes move through, other than in a copy or past the caches. */
static void emit_streams_in_memory(evi_text *source, const evi_kernel *kernel)
{
    evi_text_add(source, "#define EACH_IN_MEMORY(DO)");
    for (int s = 0; s < kernel->form.stream_count; s++) {
        const evi_stream *stream = &kernel->streams[s];
        const bool writes = stream->role == EVI_ROLE_WRITE && !kernel->form.field_count;
        if ((writes || stream->role == EVI_ROLE_READ) && stream->access != EVI_ACCESS_REPEATED &&
            stream->access < EVI_ACCESS_STREAMING)
            evi_text_printf(source, " DO(%d)", s);
    }
    evi_text_add(source, "\n");
}

static void emit_form(evi_text *source, const evi_target *target, const evi_kernel *kernel)
{
    const evi_kernel_form *form = &kernel->form;
    evi_text_printf(source, "#define WIDTH %d\n#define KEPT %d\n#define RANK %d\n#define LANE_AXIS %d\n",
                    form->width, form->kept, form->rank, evi_kernel_lane_axis(kernel));
    evi_text_printf(source, "#define STREAMS %d\n#define SCALAR_WORDS %d\n", form->stream_count,
                    EVI_MAX(form->scalar_words, 1));
    evi_text_add(source, form->wide_index ? "typedef long index_t;\ntypedef ulong count_t;\n"
                                          : "typedef int index_t;\ntypedef uint count_t;\n");
    evi_text_printf(source, "#define SPARE_UNITS %d\n", evi_schedule_spare_units(target, kernel));
    if (form->leading_stream >= 0)
        evi_text_printf(source, "#define LEADING_STREAM %d\n", form->leading_stream);
    if (!target->gpu_schedule)
        emit_streams_in_memory(source, kernel);
    if (form->field_count)
        emit_reduction_form(source, target, kernel);
    if (evi_kernel_has_tiles(kernel))
        emit_tile_form(source, target, kernel);
    if (evi_kernel_scans(kernel))
        emit_scan_form(source, target, kernel);
}

static void emit_streams(evi_text *source, const evi_kernel *kernel)
{
    unsigned contiguous = 0, repeated = 0;
    evi_text parameters = {0}, names = {0};
    for (int s = 0; s < kernel->form.stream_count; s++) {
        const evi_stream *stream = &kernel->streams[s];
        repeated |= (unsigned)(stream->access == EVI_ACCESS_REPEATED) << s;
        contiguous |= (unsigned)(stream->access >= EVI_ACCESS_CONTIGUOUS) << s;

        if (stream->role == EVI_ROLE_POSITION)
            continue;
        const char *comma = names.length ? ", " : "";
        evi_text_printf(&parameters, "%sglobal %s%s *buffer%d", comma,
                        evi_role_writes(stream->role) ? "" : "const ", evi_c_type_of(stream->dtype)->stored,
                        s);
        evi_text_printf(&names, "%sbuffer%d", comma, s);
    }
    evi_text_printf(source, "#define CONTIGUOUS_STREAMS 0x%x\n#define REPEATED_STREAMS 0x%x\n", contiguous,
                    repeated);
    if (parameters.data && names.data) /* before the tiles join them */
        evi_text_printf(source, "#define MEMORY_PARAMETERS %s\n#define MEMORY_BUFFERS %s\n", parameters.data,
                        names.data);
    for (int s = 0; s < kernel->form.stream_count; s++)
        if (evi_access_is_tiled(kernel->streams[s].access)) {
            evi_text_printf(&parameters, ", TILE_SPACE const element_%sx%d *tile%d",
                            evcl_dtype_name(kernel->streams[s].dtype), kernel->form.width, s);
            evi_text_printf(&names, ", tile%d", s);
        }
    source->failed |= parameters.failed || names.failed;
    if (parameters.data && names.data)
        evi_text_printf(source, "#define BUFFER_PARAMETERS %s\n#define BUFFERS %s\n", parameters.data,
                        names.data);
    evi_text_free(&parameters);
    evi_text_free(&names);
}

static bool needs_math(const evi_body *body, const evi_expression *node)
{
    if (node->op == EVI_OP_ABS || node->op == EVI_OP_SIGN)
        return evi_dtype_is_complex(evi_body_dtype(body, node->arguments[0]));
    if (node->op == EVI_OP_INNER)
        return node->arguments[2] == EVI_OP_HYPOT;
    return node->op == EVI_OP_POW || evi_op_describe(node->op)->promotion == EVI_PROMOTE_TO_FLOAT ||
           evi_is_rare_builtin(node->op);
}

/* A bit for each dtype of a stream with such an access. */
static uint32_t dtypes_accessed(const evi_kernel *kernel, bool (*is_such)(evi_access access))
{
    uint32_t dtypes = 0;
    for (int s = 0; s < kernel->form.stream_count; s++)
        dtypes |= (uint32_t)is_such(kernel->streams[s].access) << kernel->streams[s].dtype;
    return dtypes;
}

static void emit_library(evi_text *source, const evi_target *target, const evi_kernel *kernel)
{
    uint32_t dtypes = 0;
    bool with_math = false;
    for (const evi_expression *node = kernel->body.nodes; node < kernel->body.nodes + kernel->body.count;
         node++) {
        dtypes |= UINT32_C(1) << node->dtype;
        with_math |= needs_math(&kernel->body, node);
    }
    for (int i = 0; i < kernel->form.callee_count; i++) {
        dtypes |= kernel->callees[i].function->dtypes | UINT32_C(1) << kernel->callees[i].dtype;
        with_math |= kernel->callees[i].function->needs_math;
    }
    /* These get their templates even if the body turns out not to need their values. */
    dtypes |= dtypes_accessed(kernel, evi_access_is_stepped) | dtypes_accessed(kernel, evi_access_is_tiled);
    evi_library_add_prelude(source);
    evi_library_add_file(source, "item/cursor.cl");
    evi_library_add_dtypes(source, target, dtypes, kernel->form.width, with_math);
    evi_add_rare_builtins(source, &kernel->body, kernel->form.width);
}

/* The templates that only some accesses need, once for each dtype. */
static void emit_accesses(evi_text *source, const evi_target *target, const evi_kernel *kernel)
{
    uint32_t stepped = dtypes_accessed(kernel, evi_access_is_stepped),
             tiled = dtypes_accessed(kernel, evi_access_is_tiled);
    if (evi_kernel_has_tiles(kernel)) {
        evi_library_add_file(source, "item/tiles.cl");
        evi_library_add_file(source, target->gpu_schedule ? "gpu/tile_steps.cl" : "cpu/tile_steps.cl");
    }
    const uint32_t gathered = evi_kernel_gathered_dtypes(kernel);
    for (evcl_dtype dtype = EVCL_BOOL; (stepped | tiled | gathered) >> dtype; dtype++) {
        if (gathered >> dtype & 1)
            evi_library_add_template(source, "item/gather.cl", dtype, 1);
        if (gathered >> dtype & 1 && kernel->form.width > 1)
            evi_library_add_template(source, "item/gather.cl", dtype, kernel->form.width);
        if (stepped >> dtype & 1)
            evi_library_add_template(source, "cpu/stepped.cl", dtype, kernel->form.width);
        if (tiled >> dtype & 1) {
            evi_library_add_template(source, "item/tiled.cl", dtype, kernel->form.width);
            evi_library_add_template(source, target->gpu_schedule ? "gpu/fill_tile.cl" : "cpu/fill_tile.cl",
                                     dtype, kernel->form.width);
        }
    }
}

/* Whether it would spill from the 64 registers that a work-item has in Intel's sub-groups of 16. */
static bool is_crowded(const evi_kernel *kernel)
{
    enum {
        ROOMY_NODES = 48,
        ROOMY_COLUMN_STREAMS = 6 /* each has a place in every row that is on its way */
    };
    const evi_kernel_form *form = &kernel->form;
    const int state_bytes = evi_kernel_state_bytes(kernel);
    const bool holds_vectors = form->skeleton != EVI_SKELETON_REDUCE_ROWS;
    return evi_kernel_sweeps(kernel) || form->callee_count || form->nests ||
           kernel->body.count > ROOMY_NODES || form->field_count > 1 ||
           (holds_vectors && (state_bytes > 4 || form->width > 4)) ||
           (form->skeleton == EVI_SKELETON_REDUCE_COLUMNS && form->stream_count > ROOMY_COLUMN_STREAMS);
}

void evi_emit_sub_groups(evi_text *source, const evi_kernel *kernel)
{
    evi_text_add(source, is_crowded(kernel) ? "#define CROWDED\n" : "");
    evi_library_add_file(source, EVI_SUB_GROUP_FILE);
}

static void emit_skeleton(evi_text *source, const evi_target *target, const evi_kernel *kernel)
{
    static const char *const skeletons[][2] = {
        [EVI_SKELETON_MAP] = {"cpu/map.cl", "gpu/map.cl"},
        [EVI_SKELETON_MAP_BLOCKS] = {NULL, "gpu/map_blocks.cl"},
        [EVI_SKELETON_MAP_TILES] = {"cpu/map_tiles.cl", "gpu/map_tiles.cl"},
        [EVI_SKELETON_MAP_FLAT] = {"cpu/map_tiles.cl", "gpu/map_tiles.cl"},
        [EVI_SKELETON_REDUCE_TILES] = {"cpu/reduce_tiles.cl", NULL},
        [EVI_SKELETON_REDUCE_ROWS] = {"cpu/reduce_rows.cl", "gpu/reduce_rows.cl"},
        [EVI_SKELETON_REDUCE_STRANDS] = {"cpu/reduce_strands.cl", NULL},
        [EVI_SKELETON_REDUCE_COLUMNS] = {"cpu/reduce_columns.cl", "gpu/reduce_columns.cl"},
        [EVI_SKELETON_SCAN_ROWS] = {"cpu/scan_rows.cl", "gpu/scan_rows.cl"},
        [EVI_SKELETON_SCAN_COLUMNS] = {"cpu/scan_columns.cl", "gpu/scan_columns.cl"},
        [EVI_SKELETON_SCAN_TOTALS] = {NULL, "gpu/scan_totals.cl"},
        [EVI_SKELETON_SCAN_ONCE] = {NULL, "gpu/scan_once.cl"},
    };
    bool scans = evi_kernel_scans(kernel);
    if (kernel->form.field_count)
        evi_library_add_file(source, scans ? "item/running.cl" : "item/fold.cl");
    if (kernel->form.field_count && target->gpu_schedule &&
        kernel->form.skeleton != EVI_SKELETON_SCAN_COLUMNS) {
        if (!kernel->form.solo)
            evi_emit_sub_groups(source, kernel);
        evi_library_add_file(source, scans ? "group/scan_tile.cl" : "group/merge.cl");
    }
    if (!target->gpu_schedule && evi_kernel_lane_axis(kernel) < kernel->form.kept)
        evi_library_add_file(source, kernel->form.field_count ? "cpu/columns.cl" : "cpu/run.cl");
    if (!target->gpu_schedule && evi_kernel_has_tiles(kernel))
        evi_library_add_file(source, "cpu/tile_loop.cl");
    evi_library_add_file(source, skeletons[kernel->form.skeleton][target->gpu_schedule]);
}

void evi_emit_preamble(evi_text *source, const evi_target *target, const evi_kernel *kernel)
{
    emit_form(source, target, kernel);
    emit_streams(source, kernel);
    emit_library(source, target, kernel);
}

static void emit_program(evi_text *source, const evi_target *target, const void *subject)
{
    const evi_kernel *kernel = subject;
    size_t start = source->length;
    evi_library_add_target(source, target, evi_schedule_group_size(target));
    evi_emit_preamble(source, target, kernel);
    emit_accesses(source, target, kernel);
    evi_emit_callees(source, kernel);
    evi_emit_inner(source, kernel, kernel->form.width);
    if (evi_kernel_sweeps(kernel)) {
        if (kernel->form.width > 1)
            evi_emit_inner(source, kernel, 1);
        evi_emit_rows(source, target, kernel);
        return;
    }
    evi_emit_functions(source, kernel);
    if (kernel->form.skeleton == EVI_SKELETON_MAP_BLOCKS ||
        kernel->form.skeleton == EVI_SKELETON_REDUCE_COLUMNS)
        evi_emit_blocks(source, kernel);
    emit_skeleton(source, target, kernel);
    evi_emit_user_code(source, start, target, kernel);
}

evi_recipe evi_kernel_recipe(const evi_kernel *kernel, const evi_target *target, evi_kernel_key *key)
{
    evi_kernel_make_key(kernel, key);
    return (evi_recipe){.key = key->bytes,
                        .key_length = key->length,
                        .emit = emit_program,
                        .subject = kernel,
                        .buffer_count = evi_argument_buffers(kernel),
                        .word_count = evi_argument_words(kernel),
                        .group_size = (size_t)evi_schedule_group_size(target)};
}
