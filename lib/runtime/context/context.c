#include "runtime/device/context.h"

#include "base/params.h"
#include "runtime/context/stored_tuning.h"
#include "runtime/device/limits.h"
#include "runtime/device/matrix_units.h"
#include "runtime/device/settings.h"
#include "runtime/order/hold.h"
#include "runtime/submit/control.h"
#include "runtime/submit/external_access.h"

#include <stdlib.h>

static void quiesce(evi_context *context)
{
    evi_error unreported = {0};
    evi_controllers_end(context);
    evi_dag_drain_ungated(context);
    evi_watcher_stop(context);
    /* Once more for the last bridges that were opened, unless that work needs the helper thread. */
    if (!context->staging.jobs.count && !context->watcher.stand_ins.count)
        evi_dag_drain_ungated(context);
    if (context->trace)
        evi_trace_end(context, &unreported);
}

static void release(evi_context *context)
{
    evi_external_accesses_release(context);
    EVI_LIST_EACH (queue, &context->queues, evi_queue, in_context)
        evi_object_drop(context, queue->recording);
    evi_objects_release(context);
    evi_upload_cache_shrink(context, 0);
    evi_staging_release(&context->staging);
    evi_transfer_queues_release(&context->transfer_queues);
    evi_faults_release(&context->faults);
    evi_timings_release(&context->timings);
    evi_trace_release(context->trace);
    evi_watcher_release(&context->watcher);
    EVI_LIST_EACH (queue, &context->queues, evi_queue, in_context)
        evi_queue_release(queue);
    evi_pool_release(&context->pool);
    evi_host_memory_release(&context->host_memory);
    evi_programs_release(&context->programs);
    evi_dag_release(&context->graph);
    evi_hazards_release(&context->host_hazards);
    evi_attachments_drop(&context->pool.due_attachments);
    evi_handles_release(&context->handles);
    evi_turns_release(context->turns);
    if (context->join_target)
        clReleaseMemObject(context->join_target);
    if (context->cl)
        clReleaseContext(context->cl);
    evi_condition_destroy(&context->root_ended);
    evi_mutex_destroy(&context->lock);
    free(context);
}

static const evi_context_hooks hooks = {
    quiesce,          release,      evi_attachments_drop, evi_enqueue, evi_staging_run_one,
    evi_timings_keep, evi_trace_add};

static bool apply_params(evi_context *context, const evcl_context_params *params, evi_error *error)
{
    evi_device *device = &context->device;
    int schedule = (int)params->schedule;
    uint64_t no_doubles = 0, runs_ahead = device->info.type != EVCL_DEVICE_CPU;
    if (!evi_setting_choice(&schedule, "schedule", "EVCL_SCHEDULE", "cpu|gpu", error) ||
        !evi_setting_number(&no_doubles, "EVCL_NO_FP64", error) ||
        !evi_setting_number(&runs_ahead, "EVCL_RUN_AHEAD", error) ||
        !evi_choose_matrix_units(device, error) || !evi_device_limit_groups(device, error) ||
        !evi_device_limit_polls(device, error))
        return false;
    if (schedule)
        device->target.gpu_schedule = schedule == EVCL_SCHEDULE_GPU;
    device->runs_ahead = runs_ahead && !(device->quirks.mistranslates_guards && device->target.gpu_schedule);
    device->largest_arguments -= device->runs_ahead ? sizeof(uint64_t) : 0; /* for the guard */
    if (no_doubles || params->no_float64)
        device->target.doubles = device->info.has_float64 = false;
    /* The GPU schedule gets the source that a GPU would, so that testing it on a CPU means something. */
    if (device->target.gpu_schedule)
        device->target.clang_vectors = device->target.own_math = false;
    if (params->fast_math) /* which would fold away the rounding tricks of our own functions */
        device->target.own_math = false;

    evcl_dtype widest = device->target.doubles ? EVCL_FLOAT64 : EVCL_FLOAT32;
    context->default_float = params->default_float ? params->default_float : widest;
    if (context->default_float == EVCL_FLOAT64 && widest != EVCL_FLOAT64)
        return evi_fail(error, EVCL_ERROR_UNSUPPORTED,
                        "params.default_float is float64, but the device has no doubles");
    if (context->default_float != EVCL_FLOAT32 && context->default_float != EVCL_FLOAT64)
        return evi_fail(error, EVCL_ERROR_DTYPE, "params.default_float is %s, not float32 or float64",
                        evcl_dtype_name(params->default_float));
    context->pool.stats.cap_bytes =
        params->pool_cap_bytes ? params->pool_cap_bytes : device->info.memory_bytes;
    evi_upload_cache_configure(&context->upload_cache, params);
    return evi_staging_configure(&context->staging, &context->device, error) &&
           evi_programs_configure(&context->programs, device, params, error) &&
           evi_tuning_configure(context, params, error);
}

static bool attach_driver(evi_context *context, cl_context cl, evi_error *error)
{
    cl_int code;
    const cl_context_properties properties[] = {CL_CONTEXT_PLATFORM,
                                                (cl_context_properties)context->device.platform, 0};
    if (cl)
        code = clRetainContext(cl);
    else
        cl = clCreateContext(properties, 1, &context->device.id, NULL, NULL, &code);
    context->cl = code == CL_SUCCESS ? cl : NULL;
    return evi_cl_check(error, "clCreateContext", code);
}

bool evi_context_open(evcl_context **ctx, cl_context cl, const evi_device *device,
                      const evcl_context_params *params, evi_error *error)
{
    if (!evi_device_check_trusted(device, error))
        return false;
    evi_context *context = calloc(1, sizeof *context);
    if (!context)
        return evi_fail_host_memory(error);
    context->hooks = &hooks;
    context->device = *device;
    context->users = 1;
    evi_mutex_init(&context->lock);
    evi_condition_init(&context->root_ended);
    evi_programs_init(&context->programs);
    evi_transfer_queues_init(&context->transfer_queues);
    if (!apply_params(context, params, error) || !attach_driver(context, cl, error) ||
        (!cl && context->staging.copier_count && !evi_faults_pin(context, error)) ||
        !evi_trace_begin_from_environment(context, error) || !evi_registry_add(context, NULL, error)) {
        release(context);
        return false;
    }
    evi_registry_drain_at_exit(EVI_STAGE_CONTEXT);
    *ctx = evi_token_of(context->id);
    return true;
}

evcl_status evcl_context_create(evcl_context **ctx, const evcl_context_params *params)
{
    evi_error error = {.operation = __func__};
    evcl_context_params settings;
    evi_device device;
    int index;
    if (ctx)
        *ctx = NULL;
    if (!ctx)
        evi_error_set(&error, EVCL_ERROR_ARGUMENT, "ctx is NULL");
    else if (evi_params_read(&settings, sizeof settings, params, &error) &&
             evi_device_select(settings.device, &device, &index, &error))
        evi_context_open(ctx, NULL, &device, &settings, &error);
    return evi_error_report(&error);
}

void evcl_context_destroy(evcl_context *ctx)
{
    evi_context *context = evi_context_enter(evi_id_of(ctx), NULL);
    if (!context)
        return;
    if (!context->transfer_queues.dismissed && !evi_watcher_is_this_thread(&context->watcher)) {
        evi_transfer_queues_dismiss(context);
        context->closing = true;
        EVI_LIST_EACH (root, &context->graph.gates, evi_node, in_owner)
            if (root->kind == EVI_NODE_GATE && !root->awaited)
                evi_root_open(context, root);
        evi_watcher_poll_sources(context);
        while (context->graph.nodes.last)
            evi_dag_wait(context, EVI_OWNER(context->graph.nodes.last, evi_node, in_graph)->ticket);
        quiesce(context);
        /* Only now, because other contexts take the events of a missing one to have ended. */
        EVI_LIST_EACH (queue, &context->queues, evi_queue, in_context)
            evi_registry_remove(queue->id);
        evi_registry_remove(context->id);
        context->users--;
    }
    evi_context_leave(context);
}

/* What never changes, all zero for a context that is gone. */
typedef struct fixed_facts {
    cl_context cl;
    cl_device_id device;
    evcl_schedule schedule;
    evcl_dtype default_float;
} fixed_facts;

static fixed_facts facts_of(const evcl_context *ctx)
{
    evi_context *context = evi_context_enter(evi_id_of(ctx), NULL);
    if (!context)
        return (fixed_facts){0};
    evcl_schedule schedule = context->device.target.gpu_schedule ? EVCL_SCHEDULE_GPU : EVCL_SCHEDULE_CPU;
    fixed_facts facts = {context->cl, context->device.id, schedule, context->default_float};
    evi_context_leave(context);
    return facts;
}

cl_context evcl_context_cl(const evcl_context *ctx)
{
    return facts_of(ctx).cl;
}

cl_device_id evcl_context_cl_device(const evcl_context *ctx)
{
    return facts_of(ctx).device;
}

evcl_schedule evcl_context_schedule(const evcl_context *ctx)
{
    return facts_of(ctx).schedule;
}

evcl_dtype evcl_context_default_float(const evcl_context *ctx)
{
    return facts_of(ctx).default_float;
}

evcl_status evcl_context_device(const evcl_context *ctx, evcl_device_info *info)
{
    evi_error error = {.operation = __func__};
    evi_context *context = evi_context_enter(evi_id_of(ctx), &error);
    if (context) {
        evi_params_write(info, &context->device.info, sizeof *info, &error);
        evi_context_leave(context);
    }
    return evi_error_report(&error);
}

evcl_status evcl_context_counters(const evcl_context *ctx, evcl_counters *counters)
{
    evi_error error = {.operation = __func__};
    evi_context *context = evi_context_enter(evi_id_of(ctx), &error);
    if (context) {
        evi_dag_sweep(context, EVI_BY_LIBRARY);
        context->counters.in_flight = context->graph.nodes.count;
        context->counters.allocations = context->pool.stats.allocations;
        evi_params_write(counters, &context->counters, sizeof *counters, &error);
        evi_context_leave(context);
    }
    return evi_error_report(&error);
}

void evcl_queue_destroy(evcl_queue *q)
{
    evi_queue *queue = evi_queue_enter(evi_id_of(q), NULL);
    if (!queue)
        return;
    evi_external_accesses_end_foreign(queue);
    evi_object_drop(queue->context, queue->recording);
    queue->recording = NULL;
    evi_registry_remove(queue->id);
    queue->destroyed = true;
    /* Nobody can finish it any more, so nothing is gained by keeping its nodes for the application to see. */
    EVI_LIST_EACH (node, &queue->nodes, evi_node, in_owner)
        node->checked = false;
    evi_queue_take_error(queue);
    evi_queue_leave(queue);
}
