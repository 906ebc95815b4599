/* LAPACKE's drivers for one matrix of doubles, real or complex, with contiguous columns. The library is
 * loaded when it is first needed. These allocate its workspace themselves, since it would print if it lacked
 * memory. */
#ifndef EVI_DENSE_LAPACKE_H
#define EVI_DENSE_LAPACKE_H

#include <stdbool.h>

bool evi_lapacke_load(void);

/* Whether it runs on a BLAS that is known to be tuned. */
bool evi_lapacke_is_tuned(void);

typedef enum evi_lapacke_driver {
    EVI_GEEV,  /* results: complex values, and complex vectors */
    EVI_SYEVD, /* real values, and vectors; from the lower triangle */
    EVI_GESDD  /* real values, U and Vh */
} evi_lapacke_driver;

typedef struct evi_lapacke_problem {
    evi_lapacke_driver driver;
    bool is_complex;
    bool is_full; /* of U and Vh */
    int rows, columns;
    double *a;          /* finite; it is destroyed */
    double *results[3]; /* vectors may be NULL */
} evi_lapacke_problem;

enum {
    EVI_LAPACKE_NO_MEMORY = -1000
};

/* Returns LAPACK's `info`, or that. */
int evi_lapacke_solve(const evi_lapacke_problem *problem);

#endif
