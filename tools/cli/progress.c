#include "progress.h"

#include "../os/system.h"

#include <stdatomic.h>
#include <stdio.h>

#define CLEAR_LINE "\r\033[K"

static atomic_bool is_shown;

void progress_clear(void)
{
    if (atomic_exchange(&is_shown, false))
        fputs(CLEAR_LINE, stderr);
}

void progress_bar(double share, const char *label)
{
    static const char bar[] = "##############################";
    const int width = sizeof bar - 1, percent = share < 1 ? (int)(100 * share) : 100;
    if (!is_terminal(stderr))
        return;
    fprintf(stderr, CLEAR_LINE "[%-*.*s] %3d%% %s", width, width * percent / 100, bar, percent, label);
    is_shown = true;
}

static bool runs_for_another_second(progress *p)
{
    const int64_t end = evi_os_now() + 1000000000;
    evi_mutex_lock(&p->lock);
    for (int64_t left; p->running && (left = end - evi_os_now()) > 0;)
        evi_condition_wait_for(&p->stopped, &p->lock, left);
    const bool running = p->running;
    evi_mutex_unlock(&p->lock);
    return running;
}

static void *show(void *argument)
{
    progress *p = argument;
    int seconds = 0;
    while (runs_for_another_second(p)) {
        evcl_counters counters = {.size = sizeof counters};
        evcl_context_counters(p->ctx, &counters);
        fprintf(stderr, CLEAR_LINE "%d s: %llu kernels compiled, %llu launched", ++seconds,
                (unsigned long long)counters.compiles, (unsigned long long)counters.launches);
        is_shown = true;
    }
    progress_clear();
    return NULL;
}

void progress_begin(progress *p, const evcl_context *ctx)
{
    *p = (progress){.ctx = ctx, .running = is_terminal(stderr)};
    evi_mutex_init(&p->lock);
    evi_condition_init(&p->stopped);
    if (p->running && !evi_thread_start(&p->thread, show, p))
        p->running = false;
}

void progress_end(progress *p)
{
    evi_mutex_lock(&p->lock);
    const bool was_running = p->running;
    p->running = false;
    evi_condition_signal(&p->stopped);
    evi_mutex_unlock(&p->lock);
    if (was_running)
        evi_thread_join(&p->thread);
    evi_condition_destroy(&p->stopped);
    evi_mutex_destroy(&p->lock);
}
