#include "ops/linalg/blas_user.h"

#include "ops/linalg/tuning.h"
#include "runtime/device/driver_cache.h"
#include "runtime/memory/pool_policy.h"

#include <stdlib.h>

enum {
    MOST_DEAD_CONTEXTS = 3
};

typedef struct tuned_pair {
    cl_device_id device;
    evcl_dtype dtype;
} tuned_pair;

/* CLBlast's parameters and programs belong to the process, so this does too. No context is locked under it.
 */
static struct {
    pthread_mutex_t lock;
    EVI_VECTOR(tuned_pair) tuned;
    size_t live_contexts, dead_contexts; /* that have programs in its cache */
    atomic_uint era;                     /* ends when the cache is cleared */
} shared = {.lock = PTHREAD_MUTEX_INITIALIZER, .era = 1};

/* A cached program keeps its OpenCL context alive, and CLBlast can only drop them all. That makes the living
 * contexts compile again, so while there are some it waits for a few dead ones. */
static void forget_context(void)
{
    pthread_mutex_lock(&shared.lock);
    if (--shared.live_contexts == 0 || ++shared.dead_contexts > MOST_DEAD_CONTEXTS) {
        evi_clblast_clear_cache();
        shared.dead_contexts = 0;
        shared.era++;
    }
    pthread_mutex_unlock(&shared.lock);
}

static void release_user(evi_context *context, evi_object *object)
{
    evi_blas_user *user = (evi_blas_user *)object;
    (void)context;
    if (user->has_programs)
        forget_context();
    evi_side_queues_release(&user->side_queues);
    clReleaseCommandQueue(user->own_queue);
    free(user);
}

static const evi_object_kind user_kind = {"CLBlast's state", release_user};

evi_blas_user *evi_blas_user_of(const evi_context *context)
{
    return evi_object_of_kind(context, &user_kind);
}

static evi_blas_user *add_user(evi_context *context, evi_error *error)
{
    evi_blas_user *user = calloc(1, sizeof *user);
    cl_int code = CL_OUT_OF_HOST_MEMORY;
    if (user)
        user->own_queue = clCreateCommandQueue(context->cl, context->device.id, 0, &code);
    if (evi_cl_check(error, "clCreateCommandQueue", code))
        return evi_object_add(context, &user->object, &user_kind, error) ? user : NULL;
    free(user);
    return NULL;
}

static bool tune_once(const evi_context *context, cl_command_queue queue, evcl_dtype dtype, evi_error *error)
{
    for (size_t i = 0; i < shared.tuned.count; i++)
        if (shared.tuned.items[i].device == context->device.id && shared.tuned.items[i].dtype == dtype)
            return true;
    return evi_cl_check(error, "setting up CLBlast", evi_clblast_tune(context, queue, dtype)) &&
           (evi_vector_push(&shared.tuned, (tuned_pair){context->device.id, dtype}) ||
            evi_fail_host_memory(error));
}

/* The era in which the program is ready, or 0 after an error. */
static unsigned compile(const evi_context *context, evi_blas_user *user, evcl_dtype dtype, evi_error *error)
{
    unsigned era = 0;
    pthread_mutex_lock(&shared.lock);
    if (evi_clblast_load(error)) {
        shared.live_contexts += !user->has_programs;
        user->has_programs = true;
        if (tune_once(context, user->own_queue, dtype, error) &&
            evi_cl_check(error, "compiling CLBlast's kernels", evi_clblast_compile(dtype, user->own_queue)))
            era = shared.era;
        evi_registry_drain_at_exit(EVI_STAGE_COMPILER);
    }
    pthread_mutex_unlock(&shared.lock);
    return era;
}

bool evi_blas_is_ready(const evi_context *context, evcl_dtype dtype)
{
    const evi_blas_user *user = evi_blas_user_of(context);
    return user && user->compiled_in[dtype] == shared.era && evi_clblast_is_loaded();
}

evi_blas_user *evi_blas_prepare(evi_context *context, evcl_dtype dtype, evi_error *error)
{
    evi_blas_user *user = evi_blas_user_of(context);
    if (!user && !(user = add_user(context, error)))
        return NULL;
    if (evi_blas_is_ready(context, dtype))
        return user;
    evi_pools_leave_room(context, EVI_COMPILER_BYTES);
    evi_context_unlock(context);
    unsigned era = !context->device.quirks.has_fragile_cache || evi_driver_cache_check(error)
                       ? compile(context, user, dtype, error)
                       : 0;
    evi_context_lock(context);
    user->compiled_in[dtype] = era;
    return era ? user : NULL;
}
