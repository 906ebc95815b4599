#include "runtime/submit/recent_calls.h"

#include "base/hash.h"
#include "base/scalar.h"
#include "runtime/submit/kept_plan.h"

#include <stdlib.h>

struct evi_recent_call {
    EVI_VECTOR(uint64_t) signature; /* empty without a plan */
    evi_kept_plan plan;
    bool allocates;
    evi_operand new_output;
};

/* Which earlier arrays it is a view of is part of that, so that a call in place has an entry of its own. */
static uint64_t *describe(uint64_t *words, const evcl_array *const *arrays, int index)
{
    const evcl_array *array = arrays[index];
    uint64_t relatives = evi_array_is_zeroed(array);
    for (int k = 0; k < index; k++)
        relatives = 2 * relatives +
                    (arrays[k]->private_.generation && arrays[k]->private_.slot == array->private_.slot);
    *words++ = (uint64_t)array->flags << 32 | (uint32_t)array->dtype;
    *words++ = relatives << 32 | (uint32_t)array->ndim;
    *words++ = (uint64_t)array->offset;
    for (int axis = 0; axis < array->ndim; axis++) {
        *words++ = (uint64_t)array->shape[axis];
        *words++ = (uint64_t)array->strides[axis];
    }
    for (size_t i = 0; evi_is_scalar(array) && i < EVI_COUNT(array->private_.payload); i++)
        *words++ = array->private_.payload[i];
    return words;
}

static bool sign(evi_call_signature *signature, int operation)
{
    uint64_t *end = signature->words;
    *end++ = (uint64_t)operation;
    for (int i = 0; i <= signature->inputs; i++) {
        if (signature->arrays[i]->ndim > EVCL_MAX_DIMS)
            return false;
        end = describe(end, signature->arrays, i);
    }
    signature->word_count = (size_t)(end - signature->words);
    signature->hash = evi_hash(signature->words, signature->word_count * sizeof *end, 0);
    return true;
}

bool evi_recent_calls_load(evi_call *call, evi_call_signature *signature, int operation,
                           const evcl_array *const *inputs, int count)
{
    signature->word_count = 0;
    signature->inputs = count;
    for (int i = 0; i <= count; i++)
        signature->arrays[i] = i < count ? inputs[i] : call->out;
    /* A recording, a trace and an output that loses its weakness want more than a plan keeps. */
    if (!call->out || call->step || call->context->trace || (call->out->flags & EVCL_ARRAY_WEAK) ||
        !sign(signature, operation))
        return false;
    const evi_recent_call *recent = call->context->recent_calls[signature->hash % EVI_RECENT_CALLS].kept;
    if (!recent || recent->signature.count != signature->word_count ||
        memcmp(recent->signature.items, signature->words, signature->word_count * sizeof(uint64_t)) != 0 ||
        !evi_kept_plan_load(&recent->plan, call, signature->arrays))
        return false;
    if (recent->allocates)
        evi_call_hand_out(call, call->out, &recent->new_output);
    return true;
}

static bool keep(evi_recent_call *recent, const evi_call *call, const evi_call_signature *signature)
{
    recent->allocates = call->new_outputs.count > 0;
    if (recent->allocates)
        recent->new_output = call->new_outputs.items[0].operand;
    if (!evi_kept_plan_take(&recent->plan, call))
        return false;
    for (int i = 0; i < signature->inputs + !recent->allocates; i++) {
        const evcl_array *array = signature->arrays[i];
        bool written = i == signature->inputs;
        /* Another thread may have freed it while this one compiled. */
        if (!evi_is_scalar(array) &&
            (!evi_handles_find(call->context, array) ||
             !evi_kept_plan_add_array(&recent->plan, call, i, array, !written, written)))
            return false;
    }
    return evi_vector_reserve(&recent->signature, signature->word_count);
}

/* A plan is kept at the second sight of its call, so calls that never recur cost little and displace nothing.
 */
void evi_recent_calls_note(const evi_call *call, const evi_call_signature *signature)
{
    if (!signature->word_count)
        return;
    evi_recent_slot *slot = &call->context->recent_calls[signature->hash % EVI_RECENT_CALLS];
    bool seen = slot->last_missed == signature->hash;
    slot->last_missed = signature->hash;
    if (!seen || (!slot->kept && !(slot->kept = calloc(1, sizeof *slot->kept))))
        return;
    evi_recent_call *recent = slot->kept;
    recent->signature.count = 0;
    if (keep(recent, call, signature)) {
        recent->signature.count = signature->word_count;
        memcpy(recent->signature.items, signature->words, signature->word_count * sizeof(uint64_t));
    }
}

void evi_recent_calls_release(evi_context *context)
{
    for (size_t i = 0; i < EVI_RECENT_CALLS; i++) {
        evi_recent_call *recent = context->recent_calls[i].kept;
        if (recent) {
            evi_kept_plan_release(&recent->plan);
            evi_vector_free(&recent->signature);
        }
        free(recent);
    }
}
