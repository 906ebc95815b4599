/* A step joins the open groups that it follows, and one that reads the same array in the same loop. A group
 * closes when a step follows it without joining. So nothing outside an open group follows it: merging open
 * groups makes no cycle, and a group can stand where its last step did. Unrelated branches stay apart, and
 * overlap. */
#include "graph/grouping.h"

#include <stdlib.h>

enum {
    MOST_MEMBERS = 512 /* declaring accesses takes time quadratic in this */
};

/* A node of a disjoint-set forest, whose roots are the last steps of their groups. */
typedef struct member {
    size_t parent, size;
    bool open;
} member;

static size_t root_of(member *members, size_t step)
{
    while (members[step].parent != step)
        step = members[step].parent = members[members[step].parent].parent;
    return step;
}

static bool join(member *members, size_t step, size_t earlier)
{
    size_t root = root_of(members, earlier);
    if (root == step)
        return true;
    if (!members[step].open || !members[root].open || members[root].size + members[step].size > MOST_MEMBERS)
        return false;
    members[step].size += members[root].size;
    members[root].parent = step;
    return true;
}

typedef struct reader {
    size_t step; /* plus 1 */
    const evcl_array *view;
} reader;

/* `readers` has, for each buffer, the last step that has read a whole loop's worth of it. */
static void join_readers(const evi_step *step, member *members, reader *readers, size_t index)
{
    const evi_statement *first = step->graph->statements;
    for (int i = 0; i < first->read_count; i++) {
        const evi_operand *input = first->reads[i];
        int64_t size = evi_array_size(&input->view);
        if (input->buffer < 0 || input->buffer >= EVI_FIRST_VIRTUAL_BUFFER || size < 2 ||
            size != evi_shape_count(&first->shape))
            continue;
        reader *last = &readers[step->buffers.items[input->buffer]];
        if (last->step && evi_same_elements(last->view, &input->view))
            join(members, index, last->step - 1);
        *last = (reader){index + 1, &input->view};
    }
}

static void form_groups(const evi_recording *recording, member *members, reader *readers)
{
    for (size_t index = 0; index < recording->steps.count; index++) {
        const evi_step *step = recording->steps.items[index];
        members[index] = (member){index, 1, step->graph != NULL};
        for (size_t i = 0; i < step->node->dependency_count; i++) {
            size_t earlier = step->node->dependencies[i].serial - 1;
            if (!join(members, index, earlier))
                members[root_of(members, earlier)].open = false;
        }
        if (step->graph)
            join_readers(step, members, readers, index);
    }
}

static int by_group(const void *a, const void *b)
{
    const evi_placed_step *first = a, *second = b;
    return first->group != second->group
               ? (first->group > second->group) - (first->group < second->group)
               : (first->position > second->position) - (first->position < second->position);
}

static evi_array_life *life_of(const evi_step *step, evi_array_life *lives, const evi_call_access *access)
{
    return &lives[step->buffers.items[access->buffer]];
}

/* An array's life begins where its buffer is claimed. A step that is not needed is dropped, and reads
 * nothing. */
static void go_back_over(evi_placed_step *at, evi_array_life *lives)
{
    const evi_step *step = at->step;
    const evi_call_access *accesses = step->accesses.items;
    at->is_needed = !step->graph;
    for (size_t i = 0; step->graph && i < step->accesses.count; i++) {
        at->lives[i] = *life_of(step, lives, &accesses[i]);
        at->is_needed |= evi_access_writes(&accesses[i]) && at->lives[i].last_read;
    }
    for (const evi_call_access *access = accesses; access < accesses + step->accesses.count; access++) {
        evi_array_life *life = access->buffer >= 0 ? life_of(step, lives, access) : NULL;
        if (life && at->is_needed && !life->last_use)
            life->last_use = at->position;
        if (life && at->is_needed && !life->last_read && (!step->graph || !evi_access_writes(access)))
            life->last_read = at->position;
    }
    for (const evi_call_access *access = accesses; access < accesses + step->accesses.count; access++)
        if (access->kind == EVI_CLAIMS)
            *life_of(step, lives, access) = (evi_array_life){0};
}

evi_placed_step *evi_group_steps(const evi_recording *recording, evi_arena *memory)
{
    size_t count = recording->steps.count, buffers = recording->buffers.count;
    member *members = evi_arena_allocate(memory, count * sizeof *members);
    reader *readers = evi_arena_allocate(memory, buffers * sizeof *readers);
    evi_array_life *lives = evi_arena_allocate(memory, buffers * sizeof *lives);
    evi_placed_step *placed = evi_arena_allocate(memory, count * sizeof *placed);
    if (!members || !readers || !lives || !placed)
        return NULL;
    form_groups(recording, members, readers);
    for (size_t i = 0; i < count; i++)
        placed[i] =
            (evi_placed_step){.step = recording->steps.items[i], .group = root_of(members, i), .position = i};
    qsort(placed, count, sizeof *placed, by_group);
    for (size_t i = 0; i < buffers; i++)
        lives[i].last_read = lives[i].last_use = recording->buffers.items[i].freed ? 0 : SIZE_MAX;
    for (evi_placed_step *at = placed + count; at-- > placed;) {
        at->position = (size_t)(at - placed) + 1;
        if (!(at->lives = evi_arena_allocate(memory, at->step->accesses.count * sizeof *lives)))
            return NULL;
        go_back_over(at, lives);
    }
    return placed;
}
