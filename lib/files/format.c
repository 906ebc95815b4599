#include <evcl/io.h>

#include "base/params.h"
#include "io/array_text.h"
#include "ops/transfer/transfer.h"

#include <stdlib.h>

evcl_status evcl_format(evcl_queue *q, char **text, evcl_array x, const evcl_format_params *params,
                        const evcl_wait_list *wait_for)
{
    evi_call call;
    evi_operand shown;
    evcl_format_params options;
    if (text)
        *text = NULL;
    if (evi_call_begin(&call, __func__, q, NULL, wait_for) &&
        (text || evi_fail(&call.error, EVCL_ERROR_ARGUMENT, "text is NULL")) &&
        evi_params_read(&options, sizeof options, params, &call.error) &&
        evi_array_text_check(&options, &call.error))
        evi_select_shown(&call, &x, &options, &shown);
    void *elements = evi_call_end_with_fetch(&call, &shown);
    if (elements && text) {
        evi_text formatted = {0};
        const evcl_shape shape = evi_array_shape(&x);
        evi_array_text(&formatted, x.dtype, &shape, elements, &options);
        if (formatted.failed) {
            evi_text_free(&formatted);
            evi_error_set_host_memory(&call.error);
        } else {
            *text = formatted.data;
        }
    }
    free(elements);
    return evi_report_late(q, &call.error);
}
