#include "eval_outputs.h"

#include "../os/system.h"

#include <evcl/evcl.h>

#include <stdlib.h>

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
    take_ending_signals();
    bool saved = evcl_save_files(q, list, count, &options->saving, NULL) == EVCL_OK ||
                 complain("%s", without_function(evcl_message(q)));
    free(list);
    return saved;
}
