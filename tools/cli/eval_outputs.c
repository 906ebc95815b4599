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

bool save_outputs(evcl_queue *q, const eval_options *options, const output_value *values)
{
    size_t count = (size_t)options->output_count;
    evcl_saved_array *list = calloc(count + 1, sizeof *list);
    if (!list)
        return complain("out of host memory");
    for (size_t i = 0; i < count; i++) {
        const assignment *output = &options->outputs[i];
        const char *path = is_dash(output->text) ? "/dev/stdout" : output->text;
        list[i] = values[i].matrix.indptr.dtype ? evcl_saved_csr(path, &values[i].matrix)
                                                : (evcl_saved_array){path, output->name, values[i].array};
    }
    redirect_signals();
    bool saved = evcl_save_files(q, list, count, &options->saving, NULL) == EVCL_OK ||
                 complain("%s", without_function(evcl_message(q)));
    free(list);
    return saved;
}
