/* Saves the outputs of `evcl eval`: all of them, or none. */
#ifndef EVAL_OUTPUTS_H
#define EVAL_OUTPUTS_H

#include "eval_options.h"

/* Prints the cause of a failure. */
bool save_outputs(evcl_queue *q, const eval_options *options, const evcl_array *arrays);

#endif
