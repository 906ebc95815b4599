/* The cost model: a map is computed again for each use unless that takes longer than a launch, a store and a
 * load. Times are in additions of float32.
 *
 * It errs towards storing, since the passes that merge statements drop a store again if one kernel has all
 * its uses. */
#include "graph/passes.h"

#include "runtime/device/context.h"

#include <stdlib.h>

enum {
    /* For each compute unit. A GPU's are slower than a CPU's cores, but it takes less time to launch. */
    LAUNCH_TIME = 600000,
    GPU_BYTE_TIME = 8,
    CPU_BYTE_TIME = 4,
    HIDDEN_TIME = 8, /* for each element, while the kernel waits for memory anyway */
    DIVISION_TIME = 10,
    EXP_TIME = 20,
    FUNCTION_TIME = 40,
    POWER_TIME = 100,
    MOST_USES = 64, /* that are told apart */

    /* Pairs whose results would take more memory than this are never stored, whatever that costs in time. */
    LARGEST_PAIRS = 1 << 28,
    PAIR_REUSE = 16
};

typedef struct use {
    const evi_operand *read;
    const evi_statement *user;
    const struct use *next;
} use;

typedef struct evi_demand {
    const use *uses;
    int use_count;
    double elements;  /* that its uses would compute */
    double unrolled;  /* the same, where the coordinates of a result share them */
    double revisited; /* of those, by a kernel that comes to the same elements after another */
} demand;

/* How many results will have one evaluation of the read in common. */
static int64_t sharers(const evi_statement *user, const evi_operand *read)
{
    const int axis = evi_axis_to_unroll(user), own = axis - (user->shape.ndim - read->view.ndim);
    return axis >= 0 && (own < 0 || read->view.shape[own] == 1) ? user->shape.dims[axis] : 1;
}

static void add_use(evi_graph *graph, demand *wanted, const evi_statement *user, const evi_operand *read)
{
    const int64_t count = evi_shape_count(&user->shape);
    bool revisits = false;
    for (const use *known = wanted->uses; known; known = known->next) {
        if (known->read == read && known->user->axes == user->axes &&
            evi_shape_count(&known->user->shape) == count)
            return;
        revisits |= known->read == read;
    }
    wanted->elements += (double)count;
    wanted->unrolled += (double)count / (double)sharers(user, read);
    wanted->revisited += revisits ? (double)evi_array_size(&read->view) : 0;
    if (wanted->use_count++ < MOST_USES)
        wanted->uses = evi_graph_copy(graph, &(use){read, user, wanted->uses}, sizeof(use));
}

demand *evi_find_demands(evi_graph *graph)
{
    demand *demands = evi_graph_allocate(graph, (graph->statements.count + 1) * sizeof *demands);
    evi_writes writes;
    if (!evi_writes_begin(&writes, graph))
        return NULL;
    for (size_t at = 0; at < graph->statements.count; at++) {
        const evi_statement *user = &graph->statements.items[at];
        for (int i = 0; evi_is_loop(user) && !user->is_shortcut && i < user->read_count; i++) {
            const size_t writer = evi_last_writer(&writes, user->reads[i]);
            if (writer)
                add_use(graph, &demands[writer], user, user->reads[i]);
        }
        if (!evi_writes_add(&writes, graph, at))
            return NULL;
    }
    return demands;
}

static double builtin_time(const evi_term *map)
{
    const evcl_dtype dtype = map->arguments[map->arity - 1]->dtype;
    const evi_op op = map->op;
    const bool divides = op == EVI_OP_DIVIDE || op == EVI_OP_RECIPROCAL || op == EVI_OP_SQRT;
    const double time = op == EVI_OP_POW                       ? POWER_TIME
                        : op == EVI_OP_EXP || op == EVI_OP_LOG ? EXP_TIME
                        : op == EVI_OP_REMAINDER || op == EVI_OP_FLOOR_DIVIDE || evi_op_is_transcendental(op)
                            ? FUNCTION_TIME
                        : divides || (op == EVI_OP_ABS && evi_dtype_is_complex(dtype)) ? DIVISION_TIME
                                                                                       : 1;
    /* Wider numbers take more registers and longer series, and short floats are rounded after each step. */
    const double width = (double)EVI_MAX(evi_dtype_size(dtype) / 4, 1);
    return time * (time > 1 ? width * width : width) + 2 * evi_dtype_is_short_float(dtype);
}

/* NOLINTNEXTLINE(misc-no-recursion): a term fits a kernel, which bounds its depth */
static double time_of(const evi_graph *graph, const evi_term *term)
{
    if (!evi_term_visit(graph, term) || term->kind == EVI_TERM_SCALAR)
        return 0;
    double time = term->kind == EVI_TERM_MAP ? builtin_time(term) : 1;
    for (int i = 0; i < term->arity; i++)
        time += time_of(graph, term->arguments[i]);
    return term->kind == EVI_TERM_INNER ? time * (double)term->inner_length : time;
}

/* For each element. Views that overlap, as in a stencil, come from memory once. */
static double bytes_read(const evi_statement *map)
{
    double bytes = 0;
    for (int i = 0; i < map->read_count; i++) {
        bool counted = map->reads[i]->buffer < 0;
        for (int k = 0; k < i; k++)
            counted |= evi_operands_overlap(map->reads[k], map->reads[i]);
        const int64_t elements = EVI_MIN(evi_array_size(&map->reads[i]->view), evi_shape_count(&map->shape));
        bytes += counted ? 0 : (double)elements * (double)evi_dtype_size(map->reads[i]->view.dtype);
    }
    return bytes / (double)evi_shape_count(&map->shape);
}

/* The axis along which it moves least, counted from the last; -1 unless it moves along two or more. */
static int closest_axis(const evcl_array *view)
{
    int closest = -1, moving = 0;
    for (int axis = 0; axis < view->ndim; axis++)
        if (view->shape[axis] > 1 && view->strides[axis] &&
            (!moving++ || llabs(view->strides[axis]) < llabs(view->strides[closest])))
            closest = axis;
    return moving > 1 ? view->ndim - 1 - closest : -1;
}

double evi_transposing_time(const evi_graph *graph, const evi_statement *map)
{
    if (!graph->call->context || graph->call->context->device.target.gpu_schedule)
        return 0;
    const int written = closest_axis(&map->writes->target.view);
    double time = 0;
    for (int i = 0; written >= 0 && i < map->read_count; i++) {
        const evcl_array *view = &map->reads[i]->view;
        const int read = closest_axis(view);
        if (read >= 0 && read != written && evi_array_size(view) == evi_shape_count(&map->shape))
            time += (double)evi_dtype_size(view->dtype) * 2 * CPU_BYTE_TIME;
    }
    return time;
}

bool evi_is_worth_recomputing(evi_graph *graph, const demand *demands, size_t writer)
{
    const evi_statement *map = &graph->statements.items[writer - 1];
    const evi_target *target =
        graph->call->context ? &graph->call->context->device.target : &(evi_target){.compute_units = 2};
    const demand *wanted = &demands[writer];
    const double made = (double)evi_shape_count(&map->shape),
                 bytes = (double)evi_dtype_size(map->writes->term->dtype);
    const bool over_pairs = evi_is_over_pairs(map, PAIR_REUSE);
    const double elements = over_pairs ? wanted->unrolled : wanted->elements;
    if (elements <= made || (made * bytes > LARGEST_PAIRS && over_pairs))
        return true;
    graph->last_stamp++;
    const double byte_time = target->gpu_schedule ? GPU_BYTE_TIME : CPU_BYTE_TIME;
    const double element_time = time_of(graph, map->writes->term) + evi_transposing_time(graph, map);
    const double recomputing = (elements - made) * EVI_MAX(element_time - HIDDEN_TIME, 0) +
                               wanted->revisited * EVI_MAX(bytes_read(map) - bytes, 0) * byte_time;
    return recomputing <= 2 * made * bytes * byte_time + (double)LAUNCH_TIME * target->compute_units;
}
