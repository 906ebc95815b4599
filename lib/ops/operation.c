#include "ops/operation.h"

#include "base/name_table.h"
#include "graph/plan_cache.h"
#include "launch/copy.h"

#include <evcl/view.h>
#include <string.h>

static evi_name_table operations_by_name;

static void list_operations(void)
{
    for (const evi_operation *const *operation = evi_operations; *operation; operation++)
        evi_name_table_add_each(&operations_by_name, (*operation)->names, *operation);
}

const evi_operation *evi_find_operation(const char *name)
{
    static evi_once once = EVI_ONCE_INITIALIZER;
    evi_run_once(&once, list_operations);
    return evi_name_table_find(&operations_by_name, name);
}

/* A request's arguments by value. */
typedef struct arguments {
    const evi_operation *operation;
    evi_plan *plan;
    evcl_array inputs[EVI_MAX_INPUTS];
    evcl_shape shapes[2];
    int64_t integers[3];
    double real;
    evcl_dtype dtype;
    bool flattens;
    uint64_t params[EVI_MAX_PARAMS_BYTES / sizeof(uint64_t)];
} arguments;

/* A request that waits in a graph for its launch. */
typedef struct deferred {
    evi_opaque opaque;
    evi_request request;
    arguments arguments, key;
    evcl_arguments list;
    evcl_array outputs[EVI_MAX_OUTPUTS];
    bool is_new[EVI_MAX_OUTPUTS];
} deferred;

static bool plan_deferred(evi_call *call, const evi_opaque *self)
{
    deferred *work = (deferred *)self;
    for (int i = 0; i < EVI_MAX_OUTPUTS; i++)
        work->outputs[i] = work->is_new[i] ? (evcl_array){0} : work->outputs[i];
    call->out = work->request.out[0];
    call->may_narrow = false;
    return work->arguments.plan(call, &work->request) && evi_call_ok(call);
}

static void copy_request(evi_graph *graph, deferred *work, const evi_request *given)
{
    arguments *own = &work->arguments;
    evi_request *request = &work->request;
    *request = *given;
    own->operation = given->operation;
    memcpy(own->integers, given->integers, sizeof own->integers);
    own->real = given->real;
    own->dtype = given->dtype;
    own->flattens = given->flattens;
    request->params = memcpy(own->params, given->params, *(const size_t *)given->params);
    for (int i = 0; i < EVI_MAX_INPUTS && given->in[i]; i++)
        request->in[i] = memcpy(&own->inputs[i], given->in[i], sizeof(evcl_array));
    for (int i = 0; i < 2 && given->shapes[i]; i++)
        request->shapes[i] = memcpy(&own->shapes[i], given->shapes[i], sizeof(evcl_shape));
    for (int i = 0; i < EVI_MAX_OUTPUTS; i++) {
        request->out[i] = given->out[i] ? memcpy(&work->outputs[i], given->out[i], sizeof(evcl_array)) : NULL;
        work->is_new[i] = !work->outputs[i].dtype;
    }
    if (given->list) {
        work->list =
            (evcl_arguments){given->list->count, evi_graph_copy(graph, given->list->values,
                                                                given->list->count * sizeof(evcl_array))};
        request->list = &work->list;
    }
    memcpy(&work->key, own, sizeof *own);
    work->opaque = (evi_opaque){.plan = plan_deferred,
                                .name = given->operation->names,
                                .picks = given->operation->picks,
                                .key = &work->key,
                                .key_bytes = sizeof work->key};
}

static void add_read(evi_graph *graph, deferred *work, evi_statement *statement, evcl_array *array,
                     bool written)
{
    const evi_operand operand = evi_nested_operand(array);
    if (!array->dtype || (array->flags & (EVCL_ARRAY_SCALAR | EVCL_ARRAY_NONE)))
        return;
    work->opaque.inputs[statement->read_count] = array;
    statement->reads[statement->read_count++] = evi_graph_copy(graph, &operand, sizeof operand);
    if (written) {
        statement->writes[statement->write_count++] = (evi_write){operand, NULL, array, true};
        work->opaque.key = NULL;
    }
}

/* The key tells only where there are arrays in memory, since the statement's reads stand for those. */
static void add_argument(evi_graph *graph, deferred *work, evi_statement *statement, evcl_array *array,
                         bool written)
{
    int before = statement->read_count;
    add_read(graph, work, statement, array, written);
    if (statement->read_count > before)
        memset((char *)&work->key + ((char *)array - (char *)&work->arguments), 1, sizeof *array);
}

static int arrays_in_field(const evi_parameter *parameter)
{
    evi_parameter_kind kind = parameter->kind;
    return parameter->place != EVI_IN_PARAMS ? 0
           : kind == EVI_TAKES_PAIR
               ? 2
               : kind == EVI_TAKES_ARRAY || kind == EVI_TAKES_TYPED || kind == EVI_TAKES_INDICES;
}

static bool list_operands(evi_graph *graph, deferred *work, evi_statement *statement)
{
    const evi_parameter *parameters = work->request.operation->parameters;
    size_t most = EVI_MAX_INPUTS + EVI_MAX_OUTPUTS + 2 * EVI_MAX_PARAMETERS + work->list.count;
    *statement =
        (evi_statement){.opaque = &work->opaque,
                        .reads = evi_graph_allocate(graph, most * sizeof(void *)),
                        .writes = evi_graph_allocate(graph, (EVI_MAX_OUTPUTS + 1) * sizeof(evi_write))};
    if (!(work->opaque.inputs = evi_graph_allocate(graph, most * sizeof(void *))))
        return false;
    for (int i = 0; i < EVI_MAX_INPUTS; i++)
        add_argument(graph, work, statement, &work->arguments.inputs[i],
                     !i && parameters->kind == EVI_TAKES_STREAM);
    for (; parameters->keywords; parameters++)
        for (int i = 0; i < arrays_in_field(parameters); i++)
            add_argument(graph, work, statement,
                         (evcl_array *)(void *)((char *)work->arguments.params + parameters->offset) + i,
                         false);
    for (size_t i = 0; i < work->list.count; i++) {
        add_read(graph, work, statement, (evcl_array *)&work->list.values[i], false);
        work->opaque.key = evi_is_scalar(&work->list.values[i]) ? NULL : work->opaque.key;
    }
    for (int i = 0; i < EVI_MAX_OUTPUTS; i++)
        add_read(graph, work, statement, &work->outputs[i], true);
    return evi_call_ok(graph->call);
}

static bool infer(evi_call *call, deferred *work, evi_statement *statement)
{
    call->inferring = true;
    call->can_fail = false;
    bool inferred = plan_deferred(call, &work->opaque);
    call->inferring = false;
    work->opaque.can_fail = call->can_fail;
    for (int i = 0; inferred && i < EVI_MAX_OUTPUTS; i++)
        if (work->is_new[i] && work->outputs[i].dtype)
            statement->writes[statement->write_count++] =
                (evi_write){evi_nested_operand(&work->outputs[i]), NULL, &work->outputs[i], false};
    return inferred;
}

static bool defer(evi_graph *graph, const evi_request *request, evi_plan *plan)
{
    evi_call *call = graph->call;
    evi_statement statement;
    size_t guesses = call->guesses;
    deferred *work = evi_graph_allocate(graph, sizeof *work);
    if (!work)
        return false;
    work->arguments.plan = plan;
    copy_request(graph, work, request);
    if (!list_operands(graph, work, &statement))
        return false;
    bool inferred = infer(call, work, &statement), waits = call->guesses != guesses;
    if (waits && (!graph->may_wait || graph->before_wait)) { /* so a guess is not to blame for an error */
        evi_error_init(&call->error, call->error.operation);
        call->guesses = guesses;
        if (!graph->may_wait)
            return evi_fail_for_any_lengths(&call->error, EVCL_ERROR_ARGUMENT,
                                            "the result's shape depends on data, which takes a wait for the "
                                            "device; set params.allow_wait");
        inferred = graph->before_wait(graph) && evi_graph_launch_now(graph, &statement);
    } else {
        inferred = inferred && evi_graph_add(graph, statement);
    }
    for (int i = 0; inferred && i < EVI_MAX_OUTPUTS; i++)
        if (request->out[i] && work->is_new[i])
            *request->out[i] = work->outputs[i];
    return inferred;
}

bool evi_perform_whole(evi_call *call, const evi_request *request, evi_plan *plan)
{
    if (call->nested)
        return defer(call->graph, request, plan);
    call->virtual_buffers = NULL;
    return plan(call, request);
}

bool evi_perform(evi_call *call, const evi_request *request)
{
    static const uint64_t no_params[EVI_MAX_PARAMS_BYTES / sizeof(uint64_t)];
    const evi_operation *operation = request->operation;
    evi_request whole = *request;
    whole.params = request->params ? request->params : no_params;
    evcl_array *out = call->out;
    bool nested = call->nested, may_narrow = call->may_narrow;
    call->out = request->out[0];
    call->nested = true;
    call->may_narrow = false;
    bool performed = evi_call_ok(call) && (operation->lowers ? operation->plan(call, &whole)
                                                             : defer(call->graph, &whole, operation->plan));
    call->out = out;
    call->nested = nested;
    call->may_narrow = may_narrow;
    return performed && evi_call_ok(call);
}

evcl_array evi_result_of(evi_call *call, const evi_operation *operation, evi_request request)
{
    evcl_array result = {0};
    request.operation = operation;
    request.out[0] = &result;
    return evi_perform(call, &request) ? result : (evcl_array){0};
}

evcl_array evi_input(evi_call *call, const char *argument, const evcl_array *array)
{
    evi_operand operand;
    return evi_call_input(call, argument, array, &operand) ? evi_nested_array(&operand) : (evcl_array){0};
}

evcl_array evi_as_row(evi_call *call, const evcl_array *array)
{
    const evcl_shape length = EVCL_SHAPE(evi_array_size(array));
    evcl_array copy = {0};
    if (!(evcl_reshape(*array, length).flags & EVCL_ARRAY_FAILED))
        return evcl_reshape(*array, length);
    bool nested = call->nested;
    call->nested = true;
    evi_give(call, &copy, *array);
    call->nested = nested;
    return evi_call_ok(call) ? evcl_reshape(copy, length) : (evcl_array){0};
}

bool evi_produce(evi_call *call, evcl_dtype dtype, const evcl_shape *shape, const char *argument,
                 const evi_operand *source)
{
    evi_operand output;
    return evi_output_for(call, dtype, shape, argument, &source->view, &output) &&
           evi_graph_store(call->graph, &output, evi_graph_read(call->graph, source, dtype));
}

bool evi_give(evi_call *call, evcl_array *out, evcl_array result)
{
    const evi_operand source = evi_nested_operand(&result);
    const evcl_shape shape = evi_array_shape(&result);
    evi_operand output;
    return evi_call_ok(call) && evi_call_output_to(call, "out", out, result.dtype, &shape, &output) &&
           evi_graph_store(call->graph, &output, evi_term_load(call->graph, &source));
}

static bool plan_call(evi_call *call, const evi_request *request)
{
    if (!request->operation->lowers)
        return request->operation->plan(call, request) && evi_call_ok(call);
    evi_graph graph;
    evi_graph_begin(&graph, call);
    bool planned = request->operation->plan(call, request) && evi_graph_finish(&graph);
    evi_graph_release(&graph);
    return planned;
}

/* A loop makes the same few calls again and again, and for small arrays planning is much of their cost. */
static bool plan_or_load(evi_call *call, const evi_request *request)
{
    evi_plan_key key;
    bool keyed = evi_plan_key_begin(&key, call, request->operation, false) && call->out;
    for (int i = 0; keyed && request->in[i]; i++)
        keyed = evi_plan_key_add_array(&key, request->in[i], NULL);
    keyed = keyed && evi_plan_key_add_array(&key, call->out, call->out);
    if (!(keyed && evi_plan_cache_load(call, &key)) && plan_call(call, request) && keyed)
        evi_plan_cache_keep(call, &key, &(evi_tape){0});
    evi_vector_free(&key.words);
    return evi_call_ok(call);
}

evcl_event evi_call_end_performing(evi_call *call, const evi_request *request)
{
    bool planned =
        evi_call_ok(call) && (request->operation->keeps_plans ? plan_or_load : plan_call)(call, request);
    evi_ticket ticket = planned ? evi_call_send(call) : (evi_ticket){0};
    for (int i = 1; !evi_call_ok(call) && i < EVI_MAX_OUTPUTS; i++)
        evi_call_poison(call, request->out[i]);
    return evi_call_conclude(call, ticket);
}
