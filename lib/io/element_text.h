/* Elements of any dtype as NumPy prints them. They lie in host memory, aligned or not. */
#ifndef EVI_ELEMENT_TEXT_H
#define EVI_ELEMENT_TEXT_H

#include "io/float_text.h"

/* The elements of an array, with what it takes to print them all equally wide. */
typedef struct evi_elements {
    evcl_dtype dtype;
    const unsigned char *data;
    size_t count;
    int width;                        /* of bools and integers */
    evi_float_format real, imaginary; /* of the other dtypes */
} evi_elements;

/* `data` must outlive the result. */
evi_elements evi_elements_measure(evcl_dtype dtype, const void *data, size_t count, int precision,
                                  bool suppress);

void evi_element_text(evi_text *text, const evi_elements *elements, size_t index);

/* Appends str() of a NumPy scalar, which no print option changes. */
void evi_scalar_text(evi_text *text, evcl_dtype dtype, const void *element);

/* Appends a real element for a file. A float gets the digits that identify it as a float64, so it reads back
 * exactly in any dtype that holds it. */
void evi_exact_number_text(evi_text *text, evcl_dtype dtype, const char *element);

#endif
