/* Saves the outputs of `evcl eval`: all of them, or none. */
#ifndef EVAL_OUTPUTS_H
#define EVAL_OUTPUTS_H

#include "eval_options.h"

/* A name's last value, in one of the two. */
typedef struct output_value {
    evcl_array array;
    evcl_csr matrix;
} output_value;

/* Prints the cause of a failure. */
bool save_outputs(evcl_queue *q, const eval_options *options, const output_value *values);

#endif
