#include "io/text_pieces.h"

#include <inttypes.h>

void evi_text_add_tuple(evi_text *text, const evcl_shape *shape)
{
    evi_text_add(text, "(");
    for (int axis = 0; axis < shape->ndim; axis++)
        evi_text_printf(text, "%s%" PRId64, axis ? ", " : "", shape->dims[axis]);
    evi_text_add(text, shape->ndim == 1 ? ",)" : ")");
}

void evi_text_repeat(evi_text *text, char character, int count)
{
    for (int i = 0; i < count; i++)
        evi_text_append(text, &character, 1);
}
