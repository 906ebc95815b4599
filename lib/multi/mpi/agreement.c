#include "multi/mpi/agreement.h"

#include "layout/shape.h"

#include <inttypes.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>

const char *evi_mpi_operation_name(evi_mpi_operation operation)
{
    static const char *const names[] = {[EVI_MPI_ALL_REDUCE] = "evcl_mpi_all_reduce",
                                        [EVI_MPI_REDUCE_SCATTER] = "evcl_mpi_reduce_scatter",
                                        [EVI_MPI_ALL_GATHER] = "evcl_mpi_all_gather",
                                        [EVI_MPI_BROADCAST] = "evcl_mpi_broadcast_from",
                                        [EVI_MPI_POINT_TO_POINT] = "evcl_mpi_send_receive"};
    return names[operation];
}

void evi_mpi_agreement_reject(evi_mpi_agreement *agreement, evi_mpi_objection objection, int rank,
                              const char *format, ...)
{
    agreement->objection = objection;
    agreement->rank = rank;
    size_t used = (size_t)snprintf(agreement->text, sizeof agreement->text, "rank %d ", rank);
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(agreement->text + used, sizeof agreement->text - used, format, arguments);
    va_end(arguments);
}

typedef enum term {
    OPERATION,
    REDUCTION,
    ROOT,
    DTYPE,
    SHAPE,
    SEGMENT,
    NO_TERM
} term;

static term first_difference(const evi_mpi_terms *a, const evi_mpi_terms *b)
{
    bool same_shape = a->shape.ndim == b->shape.ndim &&
                      memcmp(a->shape.dims, b->shape.dims, (size_t)a->shape.ndim * sizeof(int64_t)) == 0;
    return a->operation != b->operation           ? OPERATION
           : a->reduction != b->reduction         ? REDUCTION
           : a->root != b->root                   ? ROOT
           : a->dtype != b->dtype                 ? DTYPE
           : !same_shape                          ? SHAPE
           : a->segment_bytes != b->segment_bytes ? SEGMENT
                                                  : NO_TERM;
}

typedef struct phrase {
    char text[sizeof(evi_shape_text) + 32];
} phrase;

static phrase describe(const evi_mpi_terms *terms, term which)
{
    static const char *const reductions[] = {[EVCL_REDUCE_SUM] = "sum",
                                             [EVCL_REDUCE_PROD] = "product",
                                             [EVCL_REDUCE_MIN] = "minimum",
                                             [EVCL_REDUCE_MAX] = "maximum",
                                             [EVCL_REDUCE_MEAN] = "mean"};
    phrase said;
    switch (which) {
    case OPERATION:
        snprintf(said.text, sizeof said.text, "calls %s", evi_mpi_operation_name(terms->operation));
        break;
    case REDUCTION:
        snprintf(said.text, sizeof said.text, "asks for the %s", reductions[terms->reduction]);
        break;
    case ROOT:
        snprintf(said.text, sizeof said.text, "has root %d", terms->root);
        break;
    case DTYPE:
        snprintf(said.text, sizeof said.text, "has dtype %s", evcl_dtype_name(terms->dtype));
        break;
    case SHAPE:
        snprintf(said.text, sizeof said.text, "has %sshape %s",
                 terms->operation == EVI_MPI_ALL_GATHER ? "a result of " : "", EVI_SHAPE_TEXT(&terms->shape));
        break;
    default:
        snprintf(said.text, sizeof said.text, "has segments of %" PRIu64 " bytes", terms->segment_bytes);
    }
    return said;
}

void evi_mpi_agreement_merge(evi_mpi_agreement *into, const evi_mpi_agreement *other)
{
    if (into->objection || other->objection || !into->has_terms) {
        if (other->objection > into->objection || (!into->objection && !into->has_terms) ||
            (other->objection == into->objection && other->rank < into->rank))
            *into = *other;
        return;
    }
    term difference = first_difference(&into->terms, &other->terms);
    const evi_mpi_agreement *low = into->rank <= other->rank ? into : other,
                            *high = low == into ? other : into;
    into->rows += other->rows;
    into->may_fail_late |= other->may_fail_late;
    if (difference == NO_TERM)
        into->rank = low->rank;
    else
        evi_mpi_agreement_reject(into, EVI_MPI_DISAGREEMENT, high->rank, "%s, but rank %d %s",
                                 describe(&high->terms, difference).text, low->rank,
                                 describe(&low->terms, difference).text);
}

void evi_mpi_agreement_close(evi_mpi_agreement *agreement)
{
    const evi_mpi_terms *terms = &agreement->terms;
    if (!agreement->objection && agreement->has_terms && terms->operation == EVI_MPI_ALL_GATHER &&
        agreement->rows != (uint64_t)terms->shape.dims[0])
        evi_mpi_agreement_reject(agreement, EVI_MPI_DISAGREEMENT, agreement->rank,
                                 "%s, as all have, but the lengths of their x add up to %" PRIu64,
                                 describe(terms, SHAPE).text, agreement->rows);
}
