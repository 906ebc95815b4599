/* Short ways to run expressions on `q`. */
#ifndef TESTS_PROGRAMS_H
#define TESTS_PROGRAMS_H

#include "device.h"

#define BIND(name) evcl_bind(#name, &(name))
#define LET(name) evcl_let(#name, name)

static inline evcl_event eval(const char *text, const evcl_names *names)
{
    return evcl_eval(q, text, names, NULL, NULL);
}

static inline evcl_event eval_waiting(const char *text, const evcl_names *names)
{
    return evcl_eval(q, text, names, EVCL_PARAMS(eval, .allow_wait = true), NULL);
}

/* The value of the last statement. */
#define result_of(text, names) evaluate(HERE, text, names)
static inline evcl_array evaluate(place at, const char *text, const evcl_names *names)
{
    evcl_array result = {0};
    evcl_eval(q, text, names, EVCL_PARAMS(eval, .result = &result, .allow_wait = true), NULL);
    check_status(at, evcl_finish(q), EVCL_OK, q, "");
    return result;
}

#endif
