#include <evcl/eval.h>

#include "expr/machine.h"

#include <stdlib.h>

typedef struct program_object {
    evi_object object;
    evi_script script;
} program_object;

static void release_program(evi_context *context, evi_object *object)
{
    (void)context;
    evi_script_release(&((program_object *)object)->script);
    free(object);
}

static const evi_object_kind program_kind = {"the program", release_program};

/* Other queues must not read what a refused program should have written. Of a script that was never read,
 * that could be any output. */
static void spoil_outputs(evi_call *call, const evi_script *script, const evcl_names *names)
{
    for (size_t i = 0; names && names->bindings && i < names->count; i++) {
        const evcl_binding *binding = &names->bindings[i];
        int word =
            script && binding->name ? evi_script_find_word(script, binding->name, strlen(binding->name)) : -1;
        if (!script || (word >= 0 && script->words.items[word].last_store.line))
            evi_call_spoil(call, binding->output);
    }
    for (const evi_call_access *access = call->accesses.items;
         access < call->accesses.items + call->accesses.count; access++)
        if (evi_access_writes(access) && access->buffer >= 0 &&
            !call->buffers.items[access->buffer].new_bytes)
            evi_queue_spoil(call->queue, call->buffers.items[access->buffer].block);
}

static evi_ticket run(evi_call *call, const evi_script *script, const evcl_names *names,
                      const evcl_eval_params *params)
{
    evi_ticket ticket = {0};
    if (evi_call_ok(call) && evi_machine_run(call, script, names, params))
        ticket = evi_call_send(call);
    if (!evi_call_ok(call))
        spoil_outputs(call, script, names);
    return ticket;
}

evcl_event evcl_eval(evcl_queue *q, const char *text, const evcl_names *names, const evcl_eval_params *params,
                     const evcl_wait_list *wait_for)
{
    evi_call call;
    evi_script script = {0};
    evi_call_begin(&call, __func__, q, NULL, wait_for);
    bool compiled = evi_script_compile(&script, text, &call.error);
    evi_ticket ticket = run(&call, compiled ? &script : NULL, names, params);
    evi_script_release(&script);
    return evi_call_conclude(&call, ticket);
}

evcl_status evcl_program_create(evcl_program **program, evcl_context *ctx, const char *text)
{
    evi_error error;
    evi_error_init(&error, __func__);
    program_object *created = program ? malloc(sizeof *created) : NULL;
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
    evi_ticket ticket = run(&call, found ? &found->script : NULL, names, params);
    evi_object_drop(call.context, found);
    return evi_call_conclude(&call, ticket);
}

void evcl_program_destroy(evcl_program *program)
{
    evi_object_destroy(program, &program_kind);
}
