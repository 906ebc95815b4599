/* A step joins the open groups that it follows, and one that reads the same array in the same loop. A group
 * closes when a step follows it without joining. So nothing outside an open group follows it: merging open
 * groups makes no cycle, and a group can stand where its last step did. Unrelated branches stay apart, and
 * overlap. */
#include "graph/grouping.h"

#include <stdlib.h>

enum {
    MOST_MEMBERS = 512 /* planning takes time quadratic in this */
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

/* `readers` has, for each buffer, the last step plus 1 that has read a whole loop's worth of it. */
static void join_readers(const evi_recording *recording, member *members, size_t *readers, size_t index)
{
    const evi_step *step = recording->steps.items[index];
    const evi_formula *formula = step->formula;
    for (const evi_operand *input = formula->inputs; input < formula->inputs + formula->input_count;
         input++) {
        if (input->buffer < 0 || evi_array_size(&input->view) < 2 ||
            !evi_array_has_shape(&input->view, &formula->shape))
            continue;
        size_t *reader = &readers[step->buffers.items[input->buffer]];
        const evi_formula *other = *reader ? recording->steps.items[*reader - 1]->formula : NULL;
        for (int i = 0; other && i < other->input_count; i++)
            if (other->inputs[i].buffer >= 0 && evi_same_elements(&other->inputs[i].view, &input->view) &&
                recording->steps.items[*reader - 1]->buffers.items[other->inputs[i].buffer] ==
                    step->buffers.items[input->buffer])
                join(members, index, *reader - 1);
        *reader = index + 1;
    }
}

static void form_groups(const evi_recording *recording, member *members, size_t *readers)
{
    for (size_t index = 0; index < recording->steps.count; index++) {
        const evi_step *step = recording->steps.items[index];
        members[index] = (member){index, 1, step->formula != NULL};
        for (size_t i = 0; i < step->node->dependency_count; i++) {
            size_t earlier = step->node->dependencies[i].serial - 1;
            if (!join(members, index, earlier))
                members[root_of(members, earlier)].open = false;
        }
        if (step->formula)
            join_readers(recording, members, readers, index);
    }
}

static int by_group(const void *a, const void *b)
{
    const evi_placed_step *first = a, *second = b;
    return first->group != second->group
               ? (first->group > second->group) - (first->group < second->group)
               : (first->position > second->position) - (first->position < second->position);
}

/* Backwards, from the arrays that outlive the recording. An array's life begins where its buffer is claimed.
 */
static void find_last_reads(const evi_recording *recording, evi_placed_step *placed, size_t *last_reads)
{
    for (size_t i = 0; i < recording->buffers.count; i++)
        last_reads[i] = recording->buffers.items[i].freed ? 0 : SIZE_MAX;
    for (size_t position = recording->steps.count; position > 0; position--) {
        evi_placed_step *at = &placed[position - 1];
        const evi_step *step = at->step;
        at->position = position;
        if (step->formula)
            at->last_read = last_reads[step->buffers.items[step->formula->output.buffer]];
        if (step->formula && !at->last_read) /* it is dropped, and reads nothing */
            continue;
        for (int claims = 0; claims <= 1; claims++)
            for (const evi_call_access *access = step->accesses.items;
                 access < step->accesses.items + step->accesses.count; access++) {
                if (access->buffer < 0 || (access->kind == EVI_CLAIMS) != claims ||
                    (step->formula && !claims && evi_access_writes(access)))
                    continue;
                size_t *last_read = &last_reads[step->buffers.items[access->buffer]];
                *last_read = claims ? 0 : EVI_MAX(*last_read, position);
            }
    }
}

evi_placed_step *evi_group_steps(const evi_recording *recording)
{
    size_t count = recording->steps.count;
    member *members = calloc(count + 1, sizeof *members);
    size_t *per_buffer = calloc(recording->buffers.count + 1, sizeof *per_buffer);
    evi_placed_step *placed = members && per_buffer ? calloc(count + 1, sizeof *placed) : NULL;
    if (placed) {
        form_groups(recording, members, per_buffer);
        for (size_t i = 0; i < count; i++)
            placed[i] = (evi_placed_step){recording->steps.items[i], root_of(members, i), i, 0};
        qsort(placed, count, sizeof *placed, by_group);
        find_last_reads(recording, placed, per_buffer);
    }
    free(members);
    free(per_buffer);
    return placed;
}
