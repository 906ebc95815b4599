/* The methods that run on the host, by LAPACKE. Their arguments are as in methods.h. */
#ifndef EVI_DENSE_LAPACK_H
#define EVI_DENSE_LAPACK_H

#include "ops/dense/stacks.h"

/* Refuses the call unless LAPACKE is there, and can count the elements of a square of that side. */
bool evi_lapack_check(evi_call *call, int64_t side);

/* For eigh and svd. LAPACK's reference code does the job as fast as Jacobi on `cores`. */
bool evi_lapack_is_faster(const evi_call *call, const evi_operand *a, int cores);

bool evi_lapack_eig(evi_call *call, const evi_operand *a, const evi_operand *values,
                    const evi_operand *vectors, const evi_verdicts *verdicts);
bool evi_lapack_eigh(evi_call *call, const evi_operand *a, const evi_operand *values,
                     const evi_operand *vectors, bool conjugates, const evi_verdicts *verdicts);
bool evi_lapack_svd(evi_call *call, const evi_operand *a, const evi_operand *u, const evi_operand *values,
                    const evi_operand *vh, const evi_verdicts *verdicts);

#endif
