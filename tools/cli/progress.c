#include "progress.h"

#include <poll.h>
#include <stdatomic.h>
#include <stdio.h>
#include <unistd.h>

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
    if (!isatty(STDERR_FILENO))
        return;
    fprintf(stderr, CLEAR_LINE "[%-*.*s] %3d%% %s", width, width * percent / 100, bar, percent, label);
    is_shown = true;
}

static void *show(void *argument)
{
    const progress *p = argument;
    struct pollfd stop = {.fd = p->stop[0], .events = POLLIN};
    int seconds = 0;
    while (poll(&stop, 1, 1000) == 0) {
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
    *p = (progress){.ctx = ctx};
    if (!isatty(STDERR_FILENO) || pipe(p->stop) != 0)
        return;
    p->running = pthread_create(&p->thread, NULL, show, p) == 0;
    for (int i = 0; !p->running && i < 2; i++)
        close(p->stop[i]);
}

void progress_end(progress *p)
{
    if (!p->running)
        return;
    close(p->stop[1]);
    pthread_join(p->thread, NULL);
    close(p->stop[0]);
}
