/* A list kernel is an elementwise snippet with three more arguments for each kind of list, after the user's
 * own. */
#ifndef EVI_LIST_KERNEL_H
#define EVI_LIST_KERNEL_H

#include "user/snippets/snippet.h"

enum {
    EVI_MOST_LISTS = 8
};

enum {
    EVI_LIST_PLACE,  /* of the element's next value; APPEND moves it on */
    EVI_LIST_END,    /* from which on nothing is stored */
    EVI_LIST_VALUES, /* of all elements */
    EVI_LIST_ARGUMENTS
};

extern const evi_object_kind evi_list_kind;

int evi_count_lists(const evi_snippet *snippet);

#endif
