#include "eval_outputs.h"

#include <evcl/evcl.h>

#include <pthread.h>
#include <signal.h>
#include <stdlib.h>

static pthread_t saving_thread;

/* The library makes signals wait while it has drafts to remove, but only on its own thread. */
static void end_on_saving_thread(int number)
{
    if (pthread_equal(pthread_self(), saving_thread))
        signal(number, SIG_DFL);
    pthread_kill(saving_thread, number);
}

static void redirect_signals(void)
{
    static const int ending[] = {SIGHUP, SIGINT, SIGQUIT, SIGTERM};
    saving_thread = pthread_self();
    for (size_t i = 0; i < sizeof ending / sizeof *ending; i++) {
        struct sigaction before;
        if (sigaction(ending[i], NULL, &before) == 0 && before.sa_handler != SIG_IGN)
            sigaction(ending[i],
                      &(struct sigaction){.sa_handler = end_on_saving_thread, .sa_flags = SA_RESTART}, NULL);
    }
}

bool save_outputs(evcl_queue *q, const assignment *outputs, const evcl_array *arrays, int count)
{
    const char **paths = calloc((size_t)count + 1, sizeof *paths);
    if (!paths)
        return complain("out of host memory");
    for (int i = 0; i < count; i++)
        paths[i] = is_dash(outputs[i].text) ? "/dev/stdout" : outputs[i].text;
    redirect_signals();
    bool saved = evcl_save_all(q, paths, arrays, (size_t)count, NULL) == EVCL_OK ||
                 complain("%s", without_function(evcl_message(q)));
    free(paths);
    return saved;
}
