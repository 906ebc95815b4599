/* Intrusive doubly linked lists. A zeroed list is empty. */
#ifndef EVI_LIST_H
#define EVI_LIST_H

#include <stddef.h>

typedef struct evi_link {
    struct evi_link *previous, *next;
} evi_link;

typedef struct evi_list {
    evi_link *first, *last;
    size_t count;
} evi_list;

static inline void *evi_link_owner(evi_link *link, size_t offset)
{
    return link ? (char *)link - offset : NULL;
}

/* The struct whose `member` is `link`, or NULL for NULL. */
#define EVI_OWNER(link, type, member) ((type *)evi_link_owner(link, offsetof(type, member)))

/* The body may remove `item`, but no other. */
#define EVI_LIST_EACH(item, list, type, member)                                                  \
    for (__typeof__(type) *(item) = EVI_OWNER((list)->first, type, member), *item##_next = NULL; \
         (item) && (item##_next = EVI_OWNER((item)->member.next, type, member), 1); (item) = item##_next)

static inline void evi_list_append(evi_list *list, evi_link *link)
{
    *link = (evi_link){.previous = list->last};
    *(list->last ? &list->last->next : &list->first) = link;
    list->last = link;
    list->count++;
}

static inline void evi_list_remove(evi_list *list, evi_link *link)
{
    *(list->first == link ? &list->first : &link->previous->next) = link->next;
    *(list->last == link ? &list->last : &link->next->previous) = link->previous;
    list->count--;
}

#endif
