/* For the descriptors of dense linear algebra, which all lower: checking matrices, and running a method as
 * one step of the graph. The graph then sees to outputs that overlap an input or have another dtype. */
#ifndef EVI_DENSE_STEP_H
#define EVI_DENSE_STEP_H

#include "ops/dense/methods.h"
#include "ops/operation.h"

enum {
    EVI_STEP_ARRAYS = 3
};

/* What a method gets: stacks that it can launch on. The first input's matrices are not empty. */
typedef struct evi_job {
    evi_call *call;
    evi_operand in[EVI_STEP_ARRAYS], out[EVI_STEP_ARRAYS];
    evi_verdicts verdicts; /* on the first input */
    int options;
} evi_job;

typedef struct evi_method {
    evi_operation step;
    bool (*run)(const evi_job *job);
} evi_method;

bool evi_plan_step(evi_call *call, const evi_request *request);

/* `name` is for summaries. */
#define EVI_METHOD(id, name, run) \
    static const evi_method id = {{name, evi_plan_step, .parameters = (const evi_parameter[]){{0}}}, run}

/* The matrices of a result. Without a dtype it is absent. */
typedef struct evi_form {
    evcl_dtype dtype;
    int64_t rows, columns;
} evi_form;

typedef struct evi_step_request {
    const evi_method *method;
    int options;
    evcl_dtype dtype; /* that the first two inputs are converted to */
    const evcl_array *in[EVI_STEP_ARRAYS];
    evi_form
        out[EVI_STEP_ARRAYS]; /* with the batch of the second input if there is one, and else of the first */
    bool raises;              /* unless there is a status */
    evcl_array *status;       /* NULL, or an output of the call */
} evi_step_request;

/* For empty matrices, results that are not empty are the identity. */
bool evi_run_step(evi_call *call, const evi_step_request *step, evcl_array results[EVI_STEP_ARRAYS]);

/* The status that a C call's params or a program's flag asks for, or NULL. In a program it follows `results`
 * others. */
static inline evcl_array *evi_status_of(const evi_request *request, evcl_array *in_params, bool flag,
                                        int results)
{
    return flag ? request->out[results] : in_params;
}

/* evi_input() for matrices. `dtype`, which starts as 0, is promoted to one that they are computed in. */
bool evi_take_matrices(evi_call *call, const char *name, const evcl_array *given, bool square,
                       evcl_array *matrices, evcl_dtype *dtype);

/* The same for the right-hand sides of `a`, which become matrices with the batch of the result. */
bool evi_take_sides(evi_call *call, const evcl_array *given, const evcl_array *a, evcl_array *b,
                    evcl_dtype *dtype);

static inline int64_t evi_height(const evcl_array *matrices)
{
    return matrices->shape[matrices->ndim - 2];
}

static inline int64_t evi_width(const evcl_array *matrices)
{
    return matrices->shape[matrices->ndim - 1];
}

/* Matrices of one column as vectors. */
evcl_array evi_as_vectors(evcl_array columns);

/* With the listed axes moved to the end, in the order of the list. */
evcl_array evi_with_axes_last(evi_call *call, const evcl_array *array, const evcl_axes *axes);

/* spectra.c: results are U, S and Vh, as evcl_svd() gives them, or only S. */
typedef enum evi_svd_kind {
    EVI_SVD_VALUES,
    EVI_SVD_REDUCED,
    EVI_SVD_FULL
} evi_svd_kind;

bool evi_run_svd(evi_call *call, const evcl_array *a, evcl_dtype dtype, evi_svd_kind kind, evcl_array *status,
                 evcl_array results[EVI_STEP_ARRAYS]);

#define EVI_STATUS_FLAG ARGUMENT(FLAG, "*status")

#endif
