#include "multi/mpi/combine.h"

#include "base/dtype.h"

#include <evcl/eval.h>
#include <evcl/view.h>

#include <stdio.h>

static const struct {
    const char *of_two, *of_rows;
} functions[] = {[EVCL_REDUCE_SUM] = {"add", "sum"},
                 [EVCL_REDUCE_PROD] = {"multiply", "prod"},
                 [EVCL_REDUCE_MIN] = {"minimum", "min"},
                 [EVCL_REDUCE_MAX] = {"maximum", "max"},
                 [EVCL_REDUCE_MEAN] = {"add", "sum"}};

evcl_event evi_mpi_combine(evcl_queue *q, evcl_array out, evcl_array terms, evcl_array own, int rank,
                           evcl_reduce_op reduction)
{
    static const char *const names[EVI_MPI_MOST_OPERANDS] = {"a", "b", "c", "d", "e", "f", "g", "h"};
    int ranks = (int)terms.shape[0], operands = ranks <= EVI_MPI_MOST_OPERANDS ? ranks : 0;
    evcl_binding bindings[3 + EVI_MPI_MOST_OPERANDS] = {evcl_let("out", out), evcl_let("n", evcl_int(ranks)),
                                                        evcl_let("a", terms)};
    for (int i = 0; i < operands; i++)
        bindings[2 + i] = evcl_let(names[i], i == rank ? own : evcl_index(terms, 0, i));

    char text[64 + 32 * EVI_MPI_MOST_OPERANDS], *end = text;
    if (evi_dtype_is_short_float(out.dtype))
        end += sprintf(end, "a = astype(a, float32); ");
    if (!operands)
        end += sprintf(end, "a = %s(a, axis=0); ", functions[reduction].of_rows);
    for (int i = 1; i < operands; i++)
        end += sprintf(end, "a = %s(a, %s); ", functions[reduction].of_two, names[i]);
    sprintf(end, "out[...] = a%s", reduction == EVCL_REDUCE_MEAN ? " / n" : "");
    return evcl_eval(q, text, &(evcl_names){2 + (size_t)(operands ? operands : 1), bindings}, NULL, NULL);
}
