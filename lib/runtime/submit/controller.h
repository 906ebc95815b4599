/* The inside of a controller, which steps through the commands of a call; see control.h. */
#ifndef EVI_CONTROLLER_H
#define EVI_CONTROLLER_H

#include "runtime/submit/control.h"
#include "runtime/submit/guesses.h"
#include "runtime/submit/host_step.h"
#include "runtime/submit/printing.h"

enum {
    EVI_LONGEST_STRETCH = 128 /* in commands, for which the helper thread keeps the lock */
};

/* The commands in flight. Its queue and node are in no list and no graph. */
typedef struct evi_stretch {
    evi_queue queue;
    evi_node node;
    evi_command commands[EVI_LONGEST_STRETCH];
    cl_event events[EVI_LONGEST_STRETCH + 2];
    size_t length;
    cl_event first_event; /* of all stretches, for the call's time */
    uint64_t sent_at;     /* in nanoseconds */
    int polls;

    uint64_t flag;
    const evi_command *awaited; /* the test or the print that it ends with, or NULL */
    evi_guesses guesses;
} evi_stretch;

struct evi_controller {
    evi_source source;
    evi_ticket start, root, node;
    EVI_VECTOR(evi_command) commands;
    EVI_VECTOR(uint64_t) words;
    size_t next;
    evi_stretch *stretch; /* once it has started */
    evi_line line;
    evi_host_run *host; /* of the next command */
    evi_error error;
    bool calls_back; /* to print, with the lock dropped */
    bool interrupted, ended;
};

/* stretches.c */

bool evi_stretch_open(evi_context *context, evi_controller *c);

/* Enqueues the next one. */
void evi_stretch_send(evi_context *context, evi_controller *c);

/* False while it is in flight. Otherwise the controller knows where to go on, or has an error. */
bool evi_stretch_collect(evi_context *context, evi_controller *c);

/* Keeps the OpenCL queue for a later controller if `reusable`, since drivers are slow to make one. */
void evi_stretch_close(evi_context *context, evi_controller *c, bool reusable);

uint64_t evi_stretch_age(const evi_stretch *stretch);

#endif
