/* What the plans of distributions share. They lower, so arrays are as for evi_do(). */
#ifndef EVI_RANDOM_PARAMETERS_H
#define EVI_RANDOM_PARAMETERS_H

#include "ops/compose.h"

/* The request's first input, checked. */
evcl_array evi_stream_input(evi_call *call, const evi_request *request);

/* Fails the call unless all of x meet the requirement: at once for a known scalar, and else once it runs. */
bool evi_check_parameter(evi_call *call, const char *name, evcl_array x, evi_requirement requirement);

/* The same for bools that say whether it is met. */
bool evi_check_met(evi_call *call, evcl_array is_met, evi_requirement requirement);

/* A draw with up to two parameters, which are the request's inputs after the stream. */
typedef struct evi_parametric_draw {
    evcl_array stream;
    evcl_array parameters[2]; /* real; zeroed if omitted */
    const char *names[2];
    evcl_shape shape;
    evcl_dtype dtype; /* of the result if that is of floats */
} evi_parametric_draw;

/* `names` has one for each parameter that there is. */
bool evi_begin_draw(evi_call *call, const evi_request *request, const char *const names[2],
                    evi_parametric_draw *draw);

/* For a draw of vectors: appends the length of a parameter, which must be a vector that is not empty. */
bool evi_append_axis(evi_call *call, const char *name, const evcl_array *vector, evcl_shape *shape);

/* Gives the result. A program gets a single value as one of Python's numbers, as it would from NumPy. */
bool evi_give_draw(evi_call *call, const evi_request *request, evcl_array result);

#endif
