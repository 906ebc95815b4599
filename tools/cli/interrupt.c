#include "interrupt.h"

#include <evcl/replay.h>

#include <errno.h>
#include <pthread.h>
#include <semaphore.h>
#include <signal.h>
#include <stdatomic.h>
#include <unistd.h>

static sem_t woken;
static pthread_t thread;
static bool watching;
static atomic_bool interrupted;

static void note(int number)
{
    (void)number;
    interrupted = true;
    sem_post(&woken);
}

/* A handler may not take the context's lock. */
static void *watch(void *ctx)
{
    size_t loops = 0;
    while (sem_wait(&woken) != 0 && errno == EINTR)
        continue;
    if (interrupted && (evcl_interrupt_loops(ctx, &loops) != EVCL_OK || !loops))
        interrupt_pass_on();
    return NULL;
}

void interrupt_begin(evcl_context *ctx)
{
    struct sigaction before;
    watching = sigaction(SIGINT, NULL, &before) == 0 && before.sa_handler != SIG_IGN &&
               sem_init(&woken, 0, 0) == 0 && pthread_create(&thread, NULL, watch, ctx) == 0;
    if (watching)
        sigaction(SIGINT,
                  &(struct sigaction){.sa_handler = note, .sa_flags = (int)(SA_RESTART | SA_RESETHAND)},
                  NULL);
}

void interrupt_end(void)
{
    if (!watching)
        return;
    signal(SIGINT, SIG_DFL);
    sem_post(&woken);
    pthread_join(thread, NULL);
    watching = false;
}

void interrupt_pass_on(void)
{
    if (!interrupted)
        return;
    signal(SIGINT, SIG_DFL);
    kill(getpid(), SIGINT);
    pause();
}
