#include <evcl/eval.h>

#include "base/params.h"
#include "lang/machine.h"
#include "lang/plan_cache.h"

#include <stdlib.h>

typedef struct program_object {
    evi_object object;
    evi_script script;
    evi_plan_cache plans;
} program_object;

static void release_program(evi_context *context, evi_object *object)
{
    evi_plan_cache_release(&((program_object *)object)->plans, context);
    evi_script_release(&((program_object *)object)->script);
    free(object);
}

static const evi_object_kind program_kind = {"the program", release_program};

/* Other queues must not read what a refused program should have written. Of a script that was never read,
 * that could be any output. */
static void poison_outputs(evi_call *call, const evi_script *script, const evcl_names *names)
{
    for (size_t i = 0; names && names->bindings && i < names->count; i++) {
        const evcl_binding *binding = &names->bindings[i];
        int word =
            script && binding->name ? evi_script_find_word(script, binding->name, strlen(binding->name)) : -1;
        if (!script || (word >= 0 && script->words.items[word].last_store.line))
            evi_call_poison(call, binding->output);
    }
    for (const evi_call_access *access = call->accesses.items;
         access < call->accesses.items + call->accesses.count; access++)
        if (evi_access_writes(access) && access->buffer >= 0 &&
            !call->buffers.items[access->buffer].new_bytes)
            evi_queue_poison(call->queue, call->buffers.items[access->buffer].block);
}

static bool plan_or_load(evi_call *call, const evi_script *script, evi_plan_cache *cache,
                         const evcl_names *names, const evcl_eval_params *params)
{
    evi_run_signature signature;
    evi_tape tape = {0};
    if (!evi_run_sign(&signature, call, names, params))
        evi_machine_run(call, script, names, params, NULL);
    else if (!evi_plan_cache_load(cache, call, &signature) &&
             evi_machine_run(call, script, names, params, &tape))
        evi_plan_cache_keep(cache, call, &signature, &tape);
    evi_tape_release(&tape);
    evi_vector_free(&signature.words);
    return evi_call_ok(call);
}

static evi_ticket run(evi_call *call, const evi_script *script, evi_plan_cache *cache,
                      const evcl_names *names, const evcl_eval_params *given)
{
    evi_ticket ticket = {0};
    evcl_eval_params params;
    if (evi_call_ok(call) && evi_params_read_padded(&params, given, &call->error) &&
        (cache ? plan_or_load(call, script, cache, names, &params)
               : evi_machine_run(call, script, names, &params, NULL)))
        ticket = evi_call_send(call);
    if (!evi_call_ok(call))
        poison_outputs(call, script, names);
    return ticket;
}

evcl_event evcl_eval(evcl_queue *q, const char *text, const evcl_names *names, const evcl_eval_params *params,
                     const evcl_wait_list *wait_for)
{
    evi_call call;
    evi_script script = {0};
    evi_call_begin(&call, __func__, q, NULL, wait_for);
    bool compiled = evi_script_compile(&script, text, &call.error);
    evi_ticket ticket = run(&call, compiled ? &script : NULL, NULL, names, params);
    evi_script_release(&script);
    return evi_call_conclude(&call, ticket);
}

evcl_status evcl_program_create(evcl_program **program, evcl_context *ctx, const char *text)
{
    evi_error error;
    evi_error_init(&error, __func__);
    program_object *created = program ? calloc(1, sizeof *created) : NULL;
    if (program)
        *program = NULL;
    if (!created) {
        evi_error_set(&error, program ? EVCL_ERROR_OUT_OF_MEMORY : EVCL_ERROR_ARGUMENT,
                      program ? "out of host memory" : "program is NULL");
        return evi_error_report(&error);
    }
    evi_context *context =
        evi_script_compile(&created->script, text, &error) ? evi_context_enter(evi_id_of(ctx), &error) : NULL;
    if (context) {
        *program = evi_object_add(context, &created->object, &program_kind, &error);
        evi_context_leave(context);
    } else {
        release_program(NULL, &created->object);
    }
    return evi_error_report(&error);
}

evcl_event evcl_program_run(evcl_queue *q, const evcl_program *program, const evcl_names *names,
                            const evcl_eval_params *params, const evcl_wait_list *wait_for)
{
    evi_call call;
    evi_call_begin(&call, __func__, q, NULL, wait_for);
    program_object *found =
        call.context ? evi_object_use(call.context, program, &program_kind, &call.error) : NULL;
    evi_ticket ticket =
        run(&call, found ? &found->script : NULL, found ? &found->plans : NULL, names, params);
    evi_object_drop(call.context, found);
    return evi_call_conclude(&call, ticket);
}

void evcl_program_destroy(evcl_program *program)
{
    evi_object_destroy(program, &program_kind);
}
