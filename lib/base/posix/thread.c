#include "base/os_thread.h"

#include <sched.h>
#include <signal.h>
#include <stdlib.h>
#include <time.h>

enum {
    SECOND_NS = 1000 * 1000 * 1000,
    LEAST_STACK_BYTES =
        2 << 20 /* drivers compile on the calling thread, and macOS gives it a quarter of this */
};

static struct timespec timespec_of(int64_t nanoseconds)
{
    return (struct timespec){nanoseconds / SECOND_NS, nanoseconds % SECOND_NS};
}

int64_t evi_os_now(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (int64_t)now.tv_sec * SECOND_NS + now.tv_nsec;
}

void evi_mutex_init(evi_mutex *mutex)
{
    pthread_mutex_init(mutex, NULL);
}

void evi_mutex_destroy(evi_mutex *mutex)
{
    pthread_mutex_destroy(mutex);
}

void evi_mutex_lock(evi_mutex *mutex)
{
    pthread_mutex_lock(mutex);
}

void evi_mutex_unlock(evi_mutex *mutex)
{
    pthread_mutex_unlock(mutex);
}

void evi_condition_init(evi_condition *condition)
{
    pthread_condattr_t attributes;
    pthread_condattr_init(&attributes);
#ifndef __APPLE__
    pthread_condattr_setclock(&attributes, CLOCK_MONOTONIC);
#endif
    pthread_cond_init(condition, &attributes);
    pthread_condattr_destroy(&attributes);
}

void evi_condition_destroy(evi_condition *condition)
{
    pthread_cond_destroy(condition);
}

void evi_condition_signal(evi_condition *condition)
{
    pthread_cond_signal(condition);
}

void evi_condition_broadcast(evi_condition *condition)
{
    pthread_cond_broadcast(condition);
}

void evi_condition_wait(evi_condition *condition, evi_mutex *mutex)
{
    pthread_cond_wait(condition, mutex);
}

void evi_condition_wait_for(evi_condition *condition, evi_mutex *mutex, int64_t nanoseconds)
{
#ifdef __APPLE__
    const struct timespec span = timespec_of(nanoseconds);
    pthread_cond_timedwait_relative_np(condition, mutex, &span);
#else
    const struct timespec until = timespec_of(evi_os_now() + nanoseconds);
    pthread_cond_timedwait(condition, mutex, &until);
#endif
}

void evi_run_once(evi_once *once, void (*run)(void))
{
    pthread_once(once, run);
}

bool evi_thread_start(evi_thread *thread, void *(*run)(void *argument), void *argument)
{
    pthread_attr_t attributes;
    size_t stack_bytes;
    if (pthread_attr_init(&attributes) != 0)
        return false;
    if (pthread_attr_getstacksize(&attributes, &stack_bytes) == 0 && stack_bytes < LEAST_STACK_BYTES)
        pthread_attr_setstacksize(&attributes, LEAST_STACK_BYTES);
    sigset_t all, before;
    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, &before);
    bool started = pthread_create(thread, &attributes, run, argument) == 0;
    pthread_sigmask(SIG_SETMASK, &before, NULL);
    pthread_attr_destroy(&attributes);
    return started;
}

void evi_thread_join(
    evi_thread *thread) /* NOLINT(readability-non-const-parameter): other systems change it */
{
    pthread_join(*thread, NULL);
}

bool evi_thread_is_current(const evi_thread *thread)
{
    return pthread_equal(*thread, pthread_self());
}

void evi_thread_yield(void)
{
    sched_yield();
}

void evi_thread_sleep(int64_t nanoseconds)
{
    const struct timespec span = timespec_of(nanoseconds);
    nanosleep(&span, NULL);
}

static pthread_key_t kept_key;
static bool has_key;

static void create_key(void)
{
    has_key = pthread_key_create(&kept_key, free) == 0;
}

void *evi_thread_kept(void)
{
    static evi_once once = EVI_ONCE_INITIALIZER;
    evi_run_once(&once, create_key);
    return has_key ? pthread_getspecific(kept_key) : NULL;
}

void evi_thread_keep(void *block)
{
    void *previous = evi_thread_kept();
    free(has_key && pthread_setspecific(kept_key, block) == 0 ? previous : block);
}
