/* Reading one element as a C value. */
#include <evcl/transfer.h>

#include "base/scalar.h"
#include "ops/transfer/transfer.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>

static bool check_readable(evi_call *call, const evcl_array *x, evcl_dtype wanted)
{
    if (evi_array_size(x) != 1)
        return evi_fail(&call->error, EVCL_ERROR_SHAPE, "x must have one element, but has shape %s",
                        EVI_ARRAY_SHAPE_TEXT(x));
    return !evi_dtype_is_complex(x->dtype) || evi_dtype_is_complex(wanted) || wanted == EVCL_BOOL ||
           evi_fail(&call->error, EVCL_ERROR_DTYPE, "x is %s; use evcl_read_complex",
                    evcl_dtype_name(x->dtype));
}

static bool check_fits_int64(const evcl_array *scalar, evi_error *error)
{
    double real = evi_scalar_real(scalar);
    if (evi_dtype_is_inexact(scalar->dtype))
        return (real >= -0x1p63 && real < 0x1p63) ||
               evi_fail(error, EVCL_ERROR_DTYPE, "x %s, and does not fit in int64",
                        isnan(real) ? "is NaN" : "is too large in magnitude");
    return !evi_scalar_outside(scalar, EVCL_INT64) ||
           evi_fail(error, EVCL_ERROR_DTYPE, "x is %" PRIu64 ", and does not fit in int64",
                    (uint64_t)evi_scalar_integer(scalar));
}

static evcl_status read_as(const char *name, evcl_dtype wanted, evcl_queue *q, void *value,
                           const evcl_array *x, const evcl_wait_list *wait_for)
{
    evi_call call;
    evi_operand input;
    if (evi_call_begin(&call, name, q, NULL, wait_for) &&
        (value || evi_fail(&call.error, EVCL_ERROR_ARGUMENT, "value is NULL")) &&
        evi_call_input(&call, "x", x, &input))
        check_readable(&call, x, wanted);
    void *element = evi_call_end_with_fetch(&call, &input);
    uint64_t converted[2] = {0};
    if (element) {
        const evcl_array scalar = evcl_scalar(x->dtype, element);
        if (wanted != EVCL_INT64 || check_fits_int64(&scalar, &call.error))
            evi_scalar_store(&scalar, wanted, converted);
    }
    if (value)
        memcpy(value, converted, evi_dtype_size(wanted));
    free(element);
    return evi_report_late(q, &call.error);
}

evcl_status evcl_read_double(evcl_queue *q, double *value, evcl_array x, const evcl_wait_list *wait_for)
{
    return read_as(__func__, EVCL_FLOAT64, q, value, &x, wait_for);
}

evcl_status evcl_read_int64(evcl_queue *q, int64_t *value, evcl_array x, const evcl_wait_list *wait_for)
{
    return read_as(__func__, EVCL_INT64, q, value, &x, wait_for);
}

evcl_status evcl_read_bool(evcl_queue *q, bool *value, evcl_array x, const evcl_wait_list *wait_for)
{
    return read_as(__func__, EVCL_BOOL, q, value, &x, wait_for);
}

evcl_status evcl_read_complex(evcl_queue *q, double parts[2], evcl_array x, const evcl_wait_list *wait_for)
{
    return read_as(__func__, EVCL_COMPLEX128, q, parts, &x, wait_for);
}
