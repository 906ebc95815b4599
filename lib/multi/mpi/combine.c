#include "multi/mpi/combine.h"

#include "base/dtype.h"

#include <evcl/deferred.h>
#include <evcl/queue.h>
#include <evcl/view.h>

#include <stdio.h>

static const struct {
    const char *of_two, *of_rows;
} functions[] = {[EVCL_REDUCE_SUM] = {"add", "sum"},
                 [EVCL_REDUCE_PROD] = {"multiply", "prod"},
                 [EVCL_REDUCE_MIN] = {"minimum", "min"},
                 [EVCL_REDUCE_MAX] = {"maximum", "max"},
                 [EVCL_REDUCE_MEAN] = {"add", "sum"}};

static const char *const names[EVI_MPI_MOST_OPERANDS] = {"a", "b", "c", "d", "e", "f", "g", "h"};

static evcl_status create_program(evcl_program **program, evcl_context *ctx, evcl_reduce_op reduction,
                                  bool widens, int operands)
{
    char text[64 + 32 * EVI_MPI_MOST_OPERANDS], *end = text;
    if (widens)
        end += sprintf(end, "a = astype(a, float32); ");
    if (!operands)
        end += sprintf(end, "a = %s(a, axis=0); ", functions[reduction].of_rows);
    for (int i = 1; i < operands; i++)
        end += sprintf(end, "a = %s(a, %s); ", functions[reduction].of_two, names[i]);
    sprintf(end, "out[...] = a%s", reduction == EVCL_REDUCE_MEAN ? " / n" : "");
    return evcl_program_create(program, ctx, text);
}

evcl_event evi_mpi_combine(evi_mpi_combiner *combiner, evcl_queue *q, evcl_array out, evcl_array terms,
                           evcl_array own, int rank, evcl_reduce_op reduction)
{
    int ranks = (int)terms.shape[0], operands = ranks <= EVI_MPI_MOST_OPERANDS ? ranks : 0;
    bool widens = evi_dtype_is_short_float(out.dtype);
    evcl_program **program = &combiner->programs[reduction][widens];
    evcl_status status =
        *program ? EVCL_OK : create_program(program, evcl_queue_context(q), reduction, widens, operands);
    if (status != EVCL_OK)
        return evcl_refuse(q, NULL, status, evcl_message(NULL));

    evcl_binding bindings[3 + EVI_MPI_MOST_OPERANDS] = {evcl_let("out", out), evcl_let("n", evcl_int(ranks)),
                                                        evcl_let("a", terms)};
    for (int i = 0; i < operands; i++)
        bindings[2 + i] = evcl_let(names[i], i == rank ? own : evcl_index(terms, 0, i));
    return evcl_program_run(q, *program, &(evcl_names){2 + (size_t)(operands ? operands : 1), bindings}, NULL,
                            NULL);
}
