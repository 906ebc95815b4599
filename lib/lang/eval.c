#include <evcl/eval.h>

#include "base/params.h"
#include "graph/plan_cache.h"
#include "io/array_text.h"
#include "lang/library.h"
#include "lang/sparse.h"

#include <stdlib.h>

typedef struct program_object {
    evi_object object;
    evi_script script;
    evi_word_list inputs;
} program_object;

static void release_program(evi_context *context, evi_object *object)
{
    if (context)
        evi_plan_cache_forget(context, &((program_object *)object)->script);
    evi_script_release(&((program_object *)object)->script);
    evi_vector_free(&((program_object *)object)->inputs);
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

static bool add_binding(evi_plan_key *key, const evcl_binding *binding)
{
    const bool has[] = {!binding->output || !evi_array_is_zeroed(&binding->value), binding->output};
    return binding->name && evi_plan_key_add_bytes(key, binding->name, strlen(binding->name)) &&
           evi_plan_key_add_bytes(key, has, sizeof has) &&
           (!has[0] || evi_plan_key_add_array(key, &binding->value, NULL)) &&
           (!has[1] || evi_plan_key_add_array(key, binding->output, binding->output));
}

static bool add_format(evi_plan_key *key, const evcl_format_params *format)
{
    const int64_t fields[] = {format->precision, format->edge_items, format->line_width, format->suppress,
                              format->threshold};
    return evi_plan_key_add_bytes(key, fields, sizeof fields);
}

static bool complete_key(evi_plan_key *key, const evcl_names *names, const evcl_eval_params *params)
{
    size_t count = names ? names->count : 0,
           results = params->result ? EVI_MAX(params->result_capacity, 1) : 0;
    const uint64_t head[] = {count,
                             results,
                             params->result_capacity,
                             params->allow_wait,
                             params->max_rounds,
                             params->donates_inputs,
                             (uintptr_t)params->print,
                             (uintptr_t)params->user};
    bool keyed = !params->explanation && !params->summary && (!count || names->bindings) &&
                 evi_plan_key_add_bytes(key, head, sizeof head) &&
                 (!params->print || add_format(key, params->format));
    for (size_t i = 0; keyed && i < count; i++)
        keyed = add_binding(key, &names->bindings[i]);
    for (size_t i = 0; keyed && i < results; i++)
        keyed = evi_plan_key_add_array(key, &params->result[i], &params->result[i]);
    return keyed;
}

static bool plan_or_load(evi_call *call, const evi_script *script, const evcl_names *names,
                         const evcl_eval_params *params)
{
    evi_plan_key key;
    evi_tape tape = {0};
    if (!evi_plan_key_begin(&key, call, script, true) || !complete_key(&key, names, params))
        evi_machine_run(call, script, names, params, NULL);
    else if (!evi_plan_cache_load(call, &key) && evi_machine_run(call, script, names, params, &tape))
        evi_plan_cache_keep(call, &key, &tape);
    evi_tape_release(&tape);
    evi_vector_free(&key.words);
    return evi_call_ok(call);
}

/* Afterwards the params' format is `format`. */
static bool read_params(evcl_eval_params *params, evcl_format_params *format, const evcl_eval_params *given,
                        evi_error *error)
{
    if (!evi_params_read_padded(params, given, error) ||
        !evi_params_check_zero(params->reserved_2, sizeof params->reserved_2, error) ||
        !evi_params_read(format, sizeof *format, params->format, error))
        return false;
    params->format = format;
    return evi_array_text_check(format, error);
}

static evi_ticket run(evi_call *call, const evi_script *script, bool keeps_plan, const evcl_names *names,
                      const evcl_eval_params *given)
{
    evi_ticket ticket = {0};
    evcl_eval_params params;
    evcl_format_params format;
    evi_sparse_bindings sparse = {0};
    if (evi_call_ok(call) && read_params(&params, &format, given, &call->error) &&
        evi_sparse_bindings_expand(&sparse, &names, &call->error) &&
        (keeps_plan && !sparse.has_outputs ? plan_or_load(call, script, names, &params)
                                           : evi_machine_run(call, script, names, &params, NULL)))
        ticket = evi_call_send(call);
    if (!evi_call_ok(call))
        poison_outputs(call, script, names);
    evi_sparse_bindings_end(&sparse, evi_call_ok(call));
    return ticket;
}

evcl_event evcl_eval(evcl_queue *q, const char *text, const evcl_names *names, const evcl_eval_params *params,
                     const evcl_wait_list *wait_for)
{
    evi_call call;
    evi_script script = {0};
    evi_call_begin(&call, __func__, q, NULL, wait_for);
    bool compiled = evi_compile_with_library(&script, text, &call.error);
    evi_ticket ticket = run(&call, compiled ? &script : NULL, false, names, params);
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
    bool compiled =
        evi_compile_with_library(&created->script, text, &error) &&
        (evi_script_list_inputs(&created->script, &created->inputs) || evi_fail_host_memory(&error));
    evi_context *context = compiled ? evi_context_enter(evi_id_of(ctx), &error) : NULL;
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
    evi_ticket ticket = run(&call, found ? &found->script : NULL, true, names, params);
    evi_object_drop(call.context, found);
    return evi_call_conclude(&call, ticket);
}

const char *evcl_program_input(const evcl_program *program, size_t index)
{
    evi_error error;
    evi_error_init(&error, __func__);
    evi_context *context = evi_context_enter(evi_object_context_id(program), &error);
    program_object *found = context ? evi_object_use(context, program, &program_kind, &error) : NULL;
    const char *name = found && index < found->inputs.count
                           ? found->script.words.items[found->inputs.items[index]].text
                           : NULL;
    if (context) {
        evi_object_drop(context, found);
        evi_context_leave(context);
    }
    evi_error_report(&error);
    return name;
}

void evcl_program_destroy(evcl_program *program)
{
    evi_object_destroy(program, &program_kind);
}
