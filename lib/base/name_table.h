/* Finds the rows of evcl's own tables by name. The names must outlast it. Start with {0}. */
#ifndef EVI_NAME_TABLE_H
#define EVI_NAME_TABLE_H

#include <stddef.h>

enum {
    EVI_NAME_TABLE_SLOTS = 2048
};

typedef struct evi_name_table {
    size_t count;
    struct evi_name_slot {
        const char *name;
        size_t length;
        const void *row;
    } slots[EVI_NAME_TABLE_SLOTS];
} evi_name_table;

/* A name keeps the first row that it gets. */
void evi_name_table_add(evi_name_table *table, const char *name, size_t length, const void *row);

/* For names that are split by '|'. */
void evi_name_table_add_each(evi_name_table *table, const char *names, const void *row);

/* NULL if it is not there. */
const void *evi_name_table_find(const evi_name_table *table, const char *name);

#endif
