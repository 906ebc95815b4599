#include "launch/device_checks.h"

const evi_operand evi_fault_operand = {.view.dtype = EVCL_INT32, .buffer = EVI_FAULT_BUFFER};

/* A command has one word for the offset of its node's slot, so a kernel takes the pointer only once. */
evi_ref evi_task_faults(evi_task *task)
{
    for (int s = 0; s < task->kernel.form.stream_count; s++)
        if (task->operands[s] == &evi_fault_operand)
            return evi_body_add(&task->kernel.body, EVI_OP_POINTER, EVCL_INT32, (evi_ref)s, 0, 0);
    return evi_task_pointer(task, &evi_fault_operand, true);
}

void evi_task_report_if(evi_task *task, evi_ref is_fault, evi_fault_kind kind, evi_ref value, int64_t length)
{
    static const evi_function report = {.name = "report_if", .file = "item/faults.cl"};
    evi_body *body = &task->kernel.body;
    const evi_ref arguments[] = {evi_body_cast(body, is_fault, EVCL_INT64), evi_task_integer(task, kind),
                                 evi_body_cast(body, value, EVCL_INT64), evi_task_integer(task, length),
                                 evi_task_faults(task)};
    evi_task_call(task, &report, EVCL_INT64, arguments, EVI_COUNT(arguments));
}

/* NOLINTNEXTLINE(misc-no-recursion): it reads the numbers in their own dtype, which needs no check */
bool evi_check_fits_on_device(evi_call *call, const evi_operand *numbers, evcl_dtype dtype)
{
    evi_task task;
    const evcl_shape shape = evi_array_shape(&numbers->view);
    evi_body *body = evi_task_begin(&task, call, &shape, 0);
    evcl_dtype own = evi_dtype_widened(numbers->view.dtype);
    evi_ref number = evi_task_read(&task, numbers, own), fits;
    evi_ref lowest = evi_body_constant(body, dtype, EVI_LOWEST),
            highest = evi_body_constant(body, dtype, EVI_HIGHEST);
    if (evi_dtype_is_inexact(own)) { /* one more than the highest is a power of two, and so exact */
        evi_ref limit = evi_body_binary(body, EVI_OP_ADD, evi_body_cast(body, highest, own),
                                        evi_body_constant(body, own, EVI_ONE));
        evi_ref whole = evi_body_unary(body, EVI_OP_TRUNC, number);
        fits = evi_body_binary(
            body, EVI_OP_LOGICAL_AND, evi_body_binary(body, EVI_OP_LESS, whole, limit),
            evi_body_binary(body, EVI_OP_GREATER_EQUAL, whole, evi_body_cast(body, lowest, own)));
    } else {
        evi_ref wide = evi_body_cast(body, number, own == EVCL_UINT64 ? EVCL_UINT64 : EVCL_INT64);
        fits = evi_body_binary(
            body, EVI_OP_LOGICAL_AND,
            evi_body_binary(body, EVI_OP_LESS_EQUAL, wide, evi_body_cast(body, highest, EVCL_UINT64)),
            evi_body_binary(body, EVI_OP_GREATER_EQUAL, wide, evi_body_cast(body, lowest, EVCL_INT64)));
    }
    evi_fault_kind kind =
        evi_dtype_is_inexact(own) || own == EVCL_UINT64 ? EVI_FAULT_NO_INTEGER : EVI_FAULT_OVERFLOW;
    evi_task_report_if(&task, evi_body_unary(body, EVI_OP_LOGICAL_NOT, fits), kind, number, dtype);
    return evi_task_launch(&task);
}
