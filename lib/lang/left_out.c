/* NumPy's names that programs do not have. The errors and the manual both come from here. */
#include "lang/names.h"

const evi_left_out evi_left_out_names[] = {
    {"arrays hold no strings", "char|strings|str_|bytes_|character"},
    {"arrays hold no dates", "datetime64|timedelta64|datetime_as_string|datetime_data|isnat|busday_count|"
                             "busday_offset|busdaycalendar|is_busday"},
    {"arrays hold no objects or records", "object_|void|rec|recarray|record|flexible"},
    {0},
};
