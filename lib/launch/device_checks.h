/* Checks of values that only the device has. A fault fails the call's event; see runtime/order/faults.h. */
#ifndef EVI_DEVICE_CHECKS_H
#define EVI_DEVICE_CHECKS_H

#include "launch/task.h"

/* What a kernel reports through, as clsrc/item/faults.cl describes. */
extern const evi_operand evi_fault_operand;

/* The pointer to it in a task. */
evi_ref evi_task_faults(evi_task *task);

/* Reports a fault wherever the bool `is_fault` holds. `value` and `length` go into its message. */
void evi_task_report_if(evi_task *task, evi_ref is_fault, evi_fault_kind kind, evi_ref value, int64_t length);

/* Adds a kernel that fails the call unless each of the numbers fits that integer dtype. */
bool evi_check_fits_on_device(evi_call *call, const evi_operand *numbers, evcl_dtype dtype);

#endif
