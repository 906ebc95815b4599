#include "ops/scan/scan.h"

void evi_task_segment(evi_task *task, evi_ref starts)
{
    evi_body *body = &task->kernel.body;
    int count = task->kernel.form.field_count;
    evi_state started = evi_task_add_field(task, starts, EVI_ZERO);
    started.field->follow = evi_body_binary(body, EVI_OP_BITWISE_OR, started.left, started.right);
    for (int f = 0; f < count; f++) {
        evi_field *field = &task->kernel.fields[f];
        evi_ref right =
            evi_body_add(body, EVI_OP_RIGHT, evi_body_dtype(body, field->element), (evi_ref)f, 0, 0);
        field->follow = evi_body_where(body, started.right, right, field->follow);
    }
}
