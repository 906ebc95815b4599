#include "base/name_table.h"

#include "base/hash.h"

#include <assert.h>
#include <string.h>

/* The name's slot, or the free one that it would get. */
static size_t slot_of(const evi_name_table *table, const char *name, size_t length)
{
    for (uint64_t at = evi_hash(name, length, 0);; at++) {
        const struct evi_name_slot *slot = &table->slots[at % EVI_NAME_TABLE_SLOTS];
        if (!slot->name || (slot->length == length && memcmp(slot->name, name, length) == 0))
            return at % EVI_NAME_TABLE_SLOTS;
    }
}

void evi_name_table_add(evi_name_table *table, const char *name, size_t length, const void *row)
{
    struct evi_name_slot *slot = &table->slots[slot_of(table, name, length)];
    if (slot->name)
        return;
    *slot = (struct evi_name_slot){name, length, row};
    table->count++;
    assert(table->count <= EVI_NAME_TABLE_SLOTS / 2);
}

void evi_name_table_add_each(evi_name_table *table, const char *names, const void *row)
{
    for (size_t length; *names; names += length + (names[length] == '|'))
        evi_name_table_add(table, names, length = strcspn(names, "|"), row);
}

const void *evi_name_table_find(const evi_name_table *table, const char *name)
{
    return table->slots[slot_of(table, name, strlen(name))].row;
}
