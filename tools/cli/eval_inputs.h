/* Loads what a program reads of the files that `evcl eval` is given. */
#ifndef EVAL_INPUTS_H
#define EVAL_INPUTS_H

#include "eval_options.h"

#include <evcl/sparse.h>

/* Start zeroed, and free the bindings and the matrices. */
typedef struct binding_list {
    evcl_binding *bindings;
    size_t count, capacity;
    evcl_csr *matrices; /* a place for each input, to which its binding may point */
} binding_list;

/* Both print the cause of a failure. */
bool add_binding(binding_list *list, evcl_binding binding);
bool bind_inputs(evcl_queue *q, const evcl_program *program, const eval_options *options, binding_list *list);

#endif
