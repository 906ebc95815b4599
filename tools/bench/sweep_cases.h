/* The unfriendly jobs of `evcl bench sweep`. */
#ifndef SWEEP_CASES_H
#define SWEEP_CASES_H

#include <evcl/evcl.h>

typedef enum sweep_operation {
    SWEEP_COPY,
    SWEEP_ADD,
    SWEEP_DOT, /* and the rest run along `axis` */
    SWEEP_SUM,
    SWEEP_MEAN,
    SWEEP_MAX,
    SWEEP_ARGMAX,
    SWEEP_SCAN,
    SWEEP_SORT
} sweep_operation;

/* How an operand of the job's shape lies in memory. */
typedef enum sweep_layout {
    ABSENT,
    DENSE,
    ODD_OFFSET,
    STEP_2,
    BACKWARDS,   /* along the last axis */
    PADDED,      /* each row has one more element */
    FORTRAN,     /* as x.T does */
    LAST_FIRST,  /* the last axis is outermost in memory, as when planes become pixels */
    FIRST_LAST,  /* and the reverse */
    LAST_TWO,    /* are swapped */
    ROW,         /* broadcast along all but the last axis */
    COLUMN,      /* broadcast along the last */
    EVERY_OTHER, /* broadcast along axes 1, 3 and so on */
} sweep_layout;

enum {
    MOST_CASES = 128,
    SWEEP_AXES = 8,
    ALL_AXES = -1,

    /* Lengths that follow from --size. */
    REST = -1,
    SIDE = -2,    /* a power of two near the square root */
    ODD_SIDE = -3 /* a little less */
};

typedef struct sweep_case {
    const char *name;
    sweep_operation operation;
    evcl_dtype dtype;
    int64_t shape[SWEEP_AXES]; /* 0 ends it */
    sweep_layout x, y;
    int axis;
} sweep_case;

/* Those of one dtype are together. A NULL name ends them. */
extern const sweep_case sweep_cases[MOST_CASES + 1];

/* A case at one size. */
typedef struct sweep_job {
    const sweep_case *row;
    evcl_shape shape;
    int64_t offsets[2], strides[2][SWEEP_AXES];
    int64_t spanned; /* elements of both operands, with the gaps that share their cache lines */
} sweep_job;

/* The operands lie in one buffer of 2 * room + 1 elements. `row` is NULL if they do not fit. */
sweep_job sweep_job_of(const sweep_case *row, int64_t room);

#endif
