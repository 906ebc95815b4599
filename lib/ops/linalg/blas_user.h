/* A context's use of CLBlast, from its first large product to its end. */
#ifndef EVI_BLAS_USER_H
#define EVI_BLAS_USER_H

#include "ops/linalg/clblast.h"
#include "ops/linalg/side_queues.h"

typedef struct evi_blas_user {
    evi_object object;
    evi_side_queues side_queues;
    cl_command_queue own_queue; /* for CLBlast to find the context by, and for first launches */
    bool has_programs;
    unsigned
        compiled_in[EVI_DTYPE_END]; /* which era of CLBlast's cache has the dtype's program; 0 for none */

    /* Asking for a scratch size is slow, and loops ask for the same. */
    evi_gemm last_measured;
    int64_t last_scratch_bytes;
} evi_blas_user;

/* The context's own, with CLBlast ready for the dtype; NULL after an error. It may drop the lock. */
evi_blas_user *evi_blas_prepare(evi_context *context, evcl_dtype dtype, evi_error *error);

/* The one that evi_blas_prepare() made, or NULL. */
evi_blas_user *evi_blas_user_of(const evi_context *context);

/* Whether that would compile nothing. */
bool evi_blas_is_ready(const evi_context *context, evcl_dtype dtype);

#endif
