/* Paths that part and join. The last to leave for a join stays *open*, without a cut or a jump, until another
 * is planned. So a `break` or a `return` that the host decides costs nothing. */
#include "lang/flow.h"

#include "graph/summary.h"

#include "runtime/submit/control.h"

bool evi_path_take(evi_machine *m, evi_path *path)
{
    path->stack_count = m->stack.count;
    if (!(path->values = evi_graph_allocate(&m->graph, (m->slot_count + 1) * sizeof *path->values)))
        return false;
    for (size_t i = 0; i < m->slot_count; i++)
        path->values[i] = (evi_held){m->slots[i].value, m->slots[i].first_value};
    path->values[m->slot_count].value = m->stack.count ? m->stack.items[m->stack.count - 1] : NULL;
    return true;
}

void evi_path_enter(evi_machine *m, const evi_path *path)
{
    for (size_t i = 0; i < m->slot_count; i++) {
        m->slots[i].value = path->values[i].value;
        m->slots[i].first_value = path->values[i].first_value;
    }
    m->stack.count = path->stack_count;
    if (m->stack.count)
        m->stack.items[m->stack.count - 1] = path->values[m->slot_count].value;
}

bool evi_path_keep(evi_machine *m, const evi_path *path)
{
    return evi_vector_push(&m->paths, *path) || evi_fail_host_memory(&m->call->error);
}

evi_value *evi_path_value(evi_machine *m, const evi_path *path, size_t slot)
{
    const evi_held *held = &path->values[slot];
    return held->first_value ? evi_bindings_load_from(m, &m->slots[slot], held->first_value) : held->value;
}

static bool add_path(evi_machine *m, const evi_join *join)
{
    evi_path path = {.join = join, .jump = m->call->commands.count};
    return evi_path_take(m, &path) && evi_path_keep(m, &path);
}

bool evi_fork(evi_machine *m, evi_value *flag, const evi_join *join)
{
    if (!evi_hold_back_all(m) || !evi_cut(m, flag) || !add_path(m, join))
        return false;
    if (evi_is_dry(m))
        return true;
    evi_summary_note(evi_summary_of(m), "line %d: the device's condition is read; nothing fuses across that",
                     evi_present_line(m));
    const evi_operand unplaced = evi_value_operand(flag), placed = evi_graph_place(&m->graph, &unplaced);
    return evi_call_add_test(m->call, &placed);
}

evi_flow evi_leave_for(evi_machine *m, const evi_join *join)
{
    m->last_path_is_open = true;
    return add_path(m, join) ? EVI_LEAVES : EVI_STOPS;
}

static bool close_last_path(evi_machine *m)
{
    m->last_path_is_open = false;
    if (!evi_cut(m, NULL))
        return false;
    m->paths.items[m->paths.count - 1].jump = m->call->commands.count;
    return evi_is_dry(m) || evi_call_add_jump(m->call);
}

/* Takes the latest of the join's paths off the list, and makes it the present one. */
static bool resume(evi_machine *m, const evi_join *join)
{
    size_t at = m->paths.count - 1;
    if (m->last_path_is_open && m->paths.items[at].join != join && !close_last_path(m))
        return false;
    while (m->paths.items[at].join != join)
        at--;
    if (!m->last_path_is_open && !evi_is_dry(m))
        evi_call_aim(m->call, m->paths.items[at].jump, m->call->commands.count);
    m->last_path_is_open = false;
    evi_path_enter(m, &m->paths.items[at]);
    evi_vector_splice(&m->paths, at, 1, 0);
    return true;
}

static void unite_slot(evi_machine *m, evi_join *join, evi_path *united, const evi_path *path, size_t slot)
{
    evi_held *held = &united->values[slot];
    const evi_held *other = &path->values[slot];
    if (held->value == other->value && held->first_value == other->first_value)
        return;
    const char *name = slot < m->slot_count ? m->slots[slot].name->text : NULL;
    evi_value *value =
        (held->value || held->first_value) && (other->value || other->first_value)
            ? evi_unite(m, join, name, evi_path_value(m, united, slot), evi_path_value(m, path, slot))
            : evi_partly_defined(m, join, name);
    *held = (evi_held){value, NULL};
}

/* Each path gets commands of its own that fill the homes, and then jumps behind those of the others. */
static bool unite_paths(evi_machine *m, evi_join *join, size_t count)
{
    evi_path united;
    size_t *jumps = evi_graph_allocate(&m->graph, count * sizeof *jumps);
    if (!jumps || !resume(m, join) || !evi_path_take(m, &united))
        return false;
    for (const evi_path *path = m->paths.items; path < m->paths.items + m->paths.count; path++)
        for (size_t slot = 0; path->join == join && slot <= m->slot_count; slot++)
            unite_slot(m, join, &united, path, slot);
    if (!evi_call_ok(m->call) ||
        (united.stack_count && !evi_check_usable(m, united.values[m->slot_count].value)))
        return false;
    for (size_t i = 0; i < count; i++) {
        if ((i && !resume(m, join)) || !evi_move_in(m, &united) || !evi_cut(m, NULL))
            return false;
        jumps[i] = m->call->commands.count;
        if (i + 1 < count && !evi_is_dry(m) && !evi_call_add_jump(m->call))
            return false;
    }
    for (size_t i = 0; i + 1 < count && !evi_is_dry(m); i++)
        evi_call_aim(m->call, jumps[i], m->call->commands.count);
    return true;
}

evi_flow evi_pass_join(evi_machine *m, evi_join *join, evi_flow flow)
{
    size_t count = 0;
    for (size_t i = 0; i < m->paths.count; i++)
        count += m->paths.items[i].join == join;
    if (flow == EVI_STOPS || !count)
        return flow;
    if (flow == EVI_GOES_ON && evi_leave_for(m, join) == EVI_STOPS)
        return EVI_STOPS;
    count += flow == EVI_GOES_ON;
    return evi_goes_on_if(count == 1 ? resume(m, join) : unite_paths(m, join, count));
}
