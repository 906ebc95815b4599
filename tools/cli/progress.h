/* A line on a terminal that shows that a long run is alive. */
#ifndef PROGRESS_H
#define PROGRESS_H

#include "base/os_thread.h"

#include <evcl/context.h>

typedef struct progress {
    const evcl_context *ctx;
    evi_thread thread;
    evi_mutex lock;
    evi_condition stopped;
    bool running;
} progress;

/* Does nothing unless standard error is a terminal, and shows nothing in the first second. */
void progress_begin(progress *p, const evcl_context *ctx);

/* For work that knows how far it is: shows a bar with that share, from 0 to 1, on a terminal. */
void progress_bar(double share, const char *label);

/* Takes the line off the terminal, if it is there, to make way for other text. Any thread may call it. */
void progress_clear(void);

/* Clears the line. */
void progress_end(progress *p);

#endif
