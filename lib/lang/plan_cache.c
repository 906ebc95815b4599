#include "lang/plan_cache.h"

#include <stdlib.h>

typedef struct kept_output {
    int argument;
    evi_new_output output;
} kept_output;

/* Memory that the plan itself brings, such as that of a list of numbers. */
typedef struct own_block {
    size_t buffer;
    evi_block *block;
} own_block;

typedef struct evi_program_plan {
    EVI_VECTOR(uint64_t) signature;
    evi_kept_plan plan;
    evi_tape tape;
    EVI_VECTOR(kept_output) outputs;
    EVI_VECTOR(own_block) blocks;
    evi_number *values; /* room to evaluate the tape */
} program_plan;

static bool is_number(const evcl_array *array)
{
    return evi_is_scalar(array) && (array->flags & EVCL_ARRAY_WEAK) && array->ndim == 0;
}

static bool sign_array(evi_run_signature *signature, const evcl_array *array, evcl_array *output)
{
    if (signature->count == EVI_MOST_KEPT_ARRAYS || array->ndim < 0 || array->ndim > EVCL_MAX_DIMS ||
        evi_is_variable(array) || !evi_vector_reserve(&signature->words, 4 + 2 * (size_t)array->ndim + 2))
        return false;
    uint64_t same_handle = 0, same_variable = 0;
    for (int k = 0; k < signature->count; k++) {
        const evcl_array *other = signature->arguments[k];
        same_handle |= (uint64_t)(array->private_.context && other->private_.context &&
                                  other->private_.slot == array->private_.slot)
                       << k;
        same_variable |= (uint64_t)(other == array) << k;
    }
    signature->outputs[signature->count] = output;
    signature->arguments[signature->count++] = array;
    uint64_t *words = signature->words.items + signature->words.count;
    *words++ = (uint64_t)array->flags << 32 | (uint64_t)array->ndim << 16 |
               (uint64_t)(array->private_.context != 0) << 15 |
               (uint64_t)(evi_dtype_is_valid(array->dtype) ? array->dtype : 0xff * (array->dtype != 0));
    *words++ = same_handle;
    *words++ = same_variable;
    *words++ = (uint64_t)array->offset;
    for (int axis = 0; axis < array->ndim; axis++) {
        *words++ = (uint64_t)array->shape[axis];
        *words++ = (uint64_t)array->strides[axis];
    }
    for (int i = 0; i < 2 && evi_is_scalar(array) && !is_number(array); i++)
        *words++ = array->private_.payload[i];
    signature->words.count = (size_t)(words - signature->words.items);
    return true;
}

static bool sign_binding(evi_run_signature *signature, const evcl_binding *binding)
{
    size_t length = binding->name ? strlen(binding->name) : 0, words = 1 + (length + 7) / 8;
    if (!length || !evi_vector_reserve(&signature->words, words))
        return false;
    bool has_value = !binding->output || !evi_array_is_zeroed(&binding->value);
    uint64_t *start = signature->words.items + signature->words.count;
    start[words - 1] = 0;
    start[0] = 4 * length + 2 * (size_t)has_value + (binding->output != NULL);
    memcpy(start + 1, binding->name, length);
    signature->words.count += words;
    return (!has_value || sign_array(signature, &binding->value, NULL)) &&
           (!binding->output || sign_array(signature, binding->output, binding->output));
}

bool evi_run_sign(evi_run_signature *signature, const evi_call *call, const evcl_names *names,
                  const evcl_eval_params *params)
{
    evi_small_vector_init(&signature->words);
    signature->count = 0;
    /* A recording, a trace and an explanation want more than a plan keeps. */
    if (call->step || call->context->trace || params->explanation ||
        (names && names->count && !names->bindings))
        return false;
    size_t count = names ? names->count : 0,
           results = params->result ? EVI_MAX(params->result_capacity, 1) : 0;
    const evi_queue *queue = call->queue;
    const uint64_t head[] = {count, results, params->result_capacity,
                             params->allow_wait + 2U * queue->timing +
                                 4U * (queue->wrapped && !queue->lanes_in_order)};
    memcpy(signature->words.items, head, sizeof head);
    signature->words.count = EVI_COUNT(head);
    for (size_t i = 0; i < count; i++)
        if (!sign_binding(signature, &names->bindings[i]))
            return false;
    for (size_t i = 0; i < results; i++)
        if (!sign_array(signature, &params->result[i], &params->result[i]))
            return false;
    return true;
}

static void move_to_front(evi_plan_cache *cache, size_t index, program_plan *plan)
{
    for (; index > 0; index--)
        cache->plans[index] = cache->plans[index - 1];
    cache->plans[0] = plan;
}

static void complete(const program_plan *kept, evi_call *call, const evi_run_signature *signature)
{
    evi_tape_patch(&kept->tape, kept->values, call->words.items);
    for (size_t i = 0; i < kept->blocks.count; i++) {
        call->buffers.items[kept->blocks.items[i].buffer].block = kept->blocks.items[i].block;
        kept->blocks.items[i].block->owners++;
    }
    for (size_t i = 0; i < kept->outputs.count; i++) {
        evi_new_output output = kept->outputs.items[i].output;
        output.out = signature->outputs[kept->outputs.items[i].argument];
        if (!evi_vector_push(&call->new_outputs, output))
            evi_error_set_host_memory(&call->error);
    }
}

bool evi_plan_cache_load(evi_plan_cache *cache, evi_call *call, const evi_run_signature *signature)
{
    for (size_t i = 0; i < EVI_PLANS_PER_PROGRAM && cache->plans[i]; i++) {
        program_plan *kept = cache->plans[i];
        if (kept->signature.count != signature->words.count ||
            memcmp(kept->signature.items, signature->words.items, kept->signature.count * sizeof(uint64_t)) !=
                0 ||
            !evi_tape_evaluate(&kept->tape, signature->arguments, kept->values) ||
            !evi_kept_plan_load(&kept->plan, call, signature->arguments))
            continue;
        if (evi_call_ok(call))
            complete(kept, call, signature);
        move_to_front(cache, i, kept);
        return true;
    }
    return false;
}

static int place_of(const evi_run_signature *signature, const evcl_array *array)
{
    for (int i = 0; i < signature->count; i++)
        if (signature->arguments[i] == array)
            return i;
    return -1;
}

static bool keep_array(program_plan *kept, const evi_call *call, int argument, const evcl_array *array)
{
    const evi_handle *handle = evi_handles_find(call->context, array);
    bool written = false;
    for (size_t i = 0; handle && i < call->accesses.count; i++) {
        const evi_call_access *access = &call->accesses.items[i];
        written |= access->buffer >= 0 && evi_access_writes(access) &&
                   call->buffers.items[access->buffer].block == handle->block;
    }
    /* Another thread may have freed it while this one compiled. */
    return handle && evi_kept_plan_add_array(&kept->plan, call, argument, array, true, written);
}

static bool keep_own_block(program_plan *kept, size_t buffer, evi_block *block)
{
    for (size_t i = 0; i < kept->plan.arrays.count; i++)
        if (kept->plan.arrays.items[i].buffer == (int)buffer)
            return true;
    if (!evi_vector_push(&kept->blocks, (own_block){buffer, block}))
        return false;
    block->owners++;
    return true;
}

static bool fill(program_plan *kept, const evi_call *call, const evi_run_signature *signature)
{
    bool ok = evi_vector_copy(&kept->signature, &signature->words) && evi_kept_plan_take(&kept->plan, call) &&
              (kept->values = calloc(kept->tape.entries.count + 1, sizeof *kept->values));
    for (int i = 0; ok && i < signature->count; i++)
        ok = evi_is_scalar(signature->arguments[i]) || evi_array_is_zeroed(signature->arguments[i]) ||
             keep_array(kept, call, i, signature->arguments[i]);
    for (size_t i = 0; ok && i < call->buffers.count; i++)
        ok = !call->buffers.items[i].block || keep_own_block(kept, i, call->buffers.items[i].block);
    for (size_t i = 0; ok && i < call->new_outputs.count; i++) {
        const evi_new_output *output = &call->new_outputs.items[i];
        ok = evi_vector_push(&kept->outputs, (kept_output){place_of(signature, output->out), *output});
    }
    for (size_t i = 0; i < kept->tape.entries.count; i++)
        kept->tape.entries.items[i].argument = place_of(signature, kept->tape.entries.items[i].bound);
    return ok;
}

static void destroy(program_plan *kept, evi_context *context)
{
    if (!kept)
        return;
    for (size_t i = 0; i < kept->blocks.count; i++)
        evi_pool_disown(&context->pool, kept->blocks.items[i].block);
    evi_vector_free(&kept->signature);
    evi_kept_plan_release(&kept->plan);
    evi_tape_release(&kept->tape);
    evi_vector_free(&kept->outputs);
    evi_vector_free(&kept->blocks);
    free(kept->values);
    free(kept);
}

void evi_plan_cache_keep(evi_plan_cache *cache, const evi_call *call, const evi_run_signature *signature,
                         evi_tape *tape)
{
    program_plan *kept = tape->unusable ? NULL : calloc(1, sizeof *kept);
    if (!kept)
        return;
    kept->tape = *tape;
    *tape = (evi_tape){0};
    if (!fill(kept, call, signature)) {
        destroy(kept, call->context);
        return;
    }
    destroy(cache->plans[EVI_PLANS_PER_PROGRAM - 1], call->context);
    move_to_front(cache, EVI_PLANS_PER_PROGRAM - 1, kept);
}

void evi_plan_cache_release(evi_plan_cache *cache, evi_context *context)
{
    for (size_t i = 0; i < EVI_PLANS_PER_PROGRAM; i++)
        destroy(cache->plans[i], context);
}
