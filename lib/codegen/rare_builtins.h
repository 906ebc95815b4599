/* The builtins whose source a kernel only gets if it uses them, so that all others compile sooner. */
#ifndef EVI_RARE_BUILTINS_H
#define EVI_RARE_BUILTINS_H

#include "base/text.h"
#include "ir/body.h"

bool evi_is_rare_builtin(evi_op op);

/* Appends the templates that the body needs. They build on those of its dtypes, with their math. */
void evi_add_rare_builtins(evi_text *source, const evi_body *body, int width);

#endif
