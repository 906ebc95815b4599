/* numpy.random.default_rng(). A generator is a stream, and its methods are operations. */
#include "lang/flow.h"
#include "lang/functions.h"
#include "lang/names.h"

#include "base/os.h"
#include "operations.h"
#include "ops/random/draw.h"

/* The host draws it while it plans, so nothing may run that plan twice. */
static evi_value *fresh_seed(evi_machine *m)
{
    uint64_t seed;
    if (m->call->step || m->paths.count || m->probes)
        return evi_refuse(m, EVCL_ERROR_ARGUMENT,
                          "it needs a seed in a recording, a loop or a branch that the device decides");
    if (!evi_os_random(&seed))
        return evi_refuse(m, EVCL_ERROR_UNSUPPORTED, "the system gives no seed: %s", evi_os_error_text());
    if (m->tape)
        m->tape->unusable = true;
    return evi_value_number(&m->graph, evi_number_integer(seed), false);
}

static evi_value *default_rng(evi_machine *m, const evi_builtin *self, evi_value *const *arguments)
{
    evi_value *seed = arguments[0] ? arguments[0] : fresh_seed(m);
    (void)self;
    if (!seed || (seed->kind == EVI_VALUE_ARRAY && seed->view.dtype == EVCL_UINT64 &&
                  evi_array_has_shape(&seed->view, &EVCL_SHAPE(EVI_STREAM_LENGTH))))
        return seed;
    if (evi_value_is_too_wide(seed))
        return evi_refuse(m, EVCL_ERROR_ARGUMENT, "the seed does not fit in 64 bits");
    return evi_call_operation(m, &evi_operation_random_seed, &seed);
}

evi_value *evi_global_stream(evi_machine *m)
{
    evi_value **stream = &m->slots[m->script->generator].value;
    if (!*stream)
        *stream = default_rng(m, NULL, (evi_value *const[]){NULL});
    return *stream && evi_check_usable(m, *stream) ? *stream : NULL;
}

/* In place, since functions that were imported hold the stream. */
static evi_value *seed(evi_machine *m, const evi_builtin *self, evi_value *const *arguments)
{
    evi_value **stream = &m->slots[m->script->generator].value, *seeded = default_rng(m, self, arguments);
    if (seeded && (!*stream || (*stream)->kind == EVI_VALUE_CONFLICT))
        *stream = evi_converted(m, seeded, EVCL_UINT64);
    else if (seeded)
        evi_assign(m, *stream, seeded);
    return evi_call_ok(m->call) ? evi_value_create(&m->graph, EVI_VALUE_NONE) : NULL;
}

const evi_builtin evi_generator_builtins[] = {
    {"random.default_rng|random.RandomState", TAKES(ARGUMENT(ARRAY, "?seed")), default_rng, 0},
    {"random.seed", TAKES(ARGUMENT(ARRAY, "?seed")), seed, 0},
    {0},
};
