/* The strings that name a dtype in a .npy header, such as "<f4". */
#ifndef EVI_NPY_DESCR_H
#define EVI_NPY_DESCR_H

#include "base/text.h"

/* The dtype of that string, or EVCL_DTYPE_DEFAULT if there is none. *swapped tells whether its bytes are in
 * another order than the host's. */
evcl_dtype evi_npy_descr_dtype(const char *descr, bool *swapped);

/* For strings, such as "<U3": the dtype of a character, with their count. Else EVCL_DTYPE_DEFAULT. */
evcl_dtype evi_npy_descr_characters(const char *descr, int *count, bool *swapped);

/* A word for what a string without a dtype stands for, such as "object". */
const char *evi_npy_descr_family(const char *descr);

/* Appends the string of a dtype in host byte order. */
void evi_npy_descr_write(evi_text *text, evcl_dtype dtype);

#endif
