/* Tuples and padding, which both .npy headers and printed arrays need. */
#ifndef EVI_TEXT_PIECES_H
#define EVI_TEXT_PIECES_H

#include "base/text.h"

/* Appends "()", "(3,)" or "(3, 4)". */
void evi_text_add_tuple(evi_text *text, const evcl_shape *shape);

/* Appends a character `count` times, or not at all if that is negative. */
void evi_text_repeat(evi_text *text, char character, int count);

#endif
