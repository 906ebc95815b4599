/* What a name means that the program has given no value: a function, a dtype, a constant or a module.
 *
 * Functions are listed under NumPy's names without "numpy.", and SciPy's without "scipy.", which they only
 * keep where NumPy has another function of that name. A module is whatever such a name has before a dot. */
#include "lang/names.h"

#include "base/name_table.h"
#include "lang/flow.h"
#include "lang/functions.h"
#include "lang/library.h"

#include <math.h>
#include <stdio.h>

/* NumPy's functions that SciPy's of the same name must not fall back to, as their defaults or results differ.
 */
#define UNLIKE_IN_SCIPY "linalg.cholesky|linalg.qr|linalg.lstsq|linalg.eig|linalg.eigvals"

#define PYTHON_TYPES "bool_|int|float|complex"
#define CONSTANTS "pi|e|inf|nan|euler_gamma"

const char evi_other_names[] =
    PYTHON_TYPES "|" CONSTANTS "|newaxis|True_|False_|little_endian|__array_api_version__|" EVI_GLOBAL_DRAWS
                 "|" EVI_DTYPE_ALIASES "|" EVI_DTYPE_CLASSES;

const char *evi_names_of_function(size_t *position)
{
    size_t at = (*position)++;
    for (const evi_builtin *const *table = evi_builtin_tables; *table; table++)
        for (const evi_builtin *row = *table; row->names; row++)
            if (!at--)
                return row->names;
    for (const evi_library_function *row = evi_library; row->names; row++)
        if (!row->extends_for && !at--)
            return row->names;
    return evi_operations[at] ? evi_operations[at]->names : NULL;
}

static evi_name_table builtins, modules;

static void list_names(void)
{
    for (const evi_builtin *const *table = evi_builtin_tables; *table; table++)
        for (const evi_builtin *row = *table; row->names; row++)
            evi_name_table_add_each(&builtins, row->names, row);
    size_t position = 0;
    for (const char *name; (name = evi_names_of_function(&position));)
        for (const char *end = name; *end; end++)
            if (*end == '|')
                name = end + 1;
            else if (*end == '.')
                evi_name_table_add(&modules, name, (size_t)(end - name), name);
}

static const void *look_up(const evi_name_table *table, const char *name)
{
    static evi_once once = EVI_ONCE_INITIALIZER;
    evi_run_once(&once, list_names);
    return evi_name_table_find(table, name);
}

evi_value *evi_find_function(evi_machine *m, const char *dotted, const char *shown, evi_value *self)
{
    const evi_builtin *builtin = look_up(&builtins, dotted);
    const evi_operation *operation = builtin ? NULL : evi_find_operation(dotted);
    const evi_linked *linked = builtin || operation ? NULL : evi_find_linked(m->script, dotted);
    evi_value *value = builtin || operation || linked
                           ? evi_value_sequence(&m->graph, EVI_VALUE_FUNCTION, &self, self != NULL)
                           : NULL;
    if (value) {
        value->linked = linked;
        value->definition = linked ? linked->definition : NULL;
        value->function = builtin;
        value->operation = operation;
        value->text = shown;
    }
    return value;
}

static evi_value *module_value(evi_machine *m, const char *path)
{
    evi_value *value = evi_value_create(&m->graph, EVI_VALUE_MODULE);
    return value && (value->text = evi_graph_copy(&m->graph, path, strlen(path) + 1)) ? value : NULL;
}

evi_value *evi_dtype_value(evi_machine *m, evcl_dtype dtype, const char *python_name)
{
    evi_value *value = evi_value_create(&m->graph, EVI_VALUE_DTYPE);
    if (value) {
        value->view.dtype = dtype;
        value->text = python_name;
    }
    return value;
}

static evi_value *find_constant(evi_machine *m, const char *name)
{
    static const double constants[] = {M_PI, M_E, INFINITY, NAN, 0.577215664901532860606, 2 * M_PI};
    int which = strncmp(name, "math.", 5) == 0 ? evi_find_choice(name + 5, "pi|e|inf|nan||tau")
                                               : evi_find_choice(name, CONSTANTS);
    return which < 0 ? NULL
                     : evi_value_number(&m->graph,
                                        (evi_number){.kind = EVI_KIND_FLOAT, .real = constants[which]}, true);
}

/* `shown` lasts as long as the script. */
static evi_value *find_listed(evi_machine *m, const char *name, const char *shown)
{
    evi_value *value = evi_find_function(m, name, shown, NULL);
    if (value || (value = find_constant(m, name)))
        return value;
    if (evi_find_choice(name, EVI_GLOBAL_DRAWS) >= 0) {
        evi_value *stream = evi_global_stream(m);
        return stream ? evi_find_function(m, strchr(name, '.'), shown, stream) : NULL;
    }
    if (evi_find_choice(name, "True_|False_") >= 0)
        return evi_as_typed_scalar(m, evi_bool_value(m, *name == 'T'), EVCL_BOOL);
    if (strcmp(name, "little_endian") == 0)
        return evi_bool_value(m, true);
    if (strcmp(name, "__array_api_version__") == 0)
        return evi_string_value(m, "2025.12");
    if (strcmp(name, "newaxis") == 0)
        return evi_value_create(&m->graph, EVI_VALUE_NONE);
    evcl_dtype dtype = evi_dtype_named(name, m->call->context->default_float);
    if (dtype || evi_find_choice(name, EVI_DTYPE_CLASSES) >= 0)
        return evi_dtype_value(m, dtype, !dtype || evi_find_choice(name, PYTHON_TYPES) >= 0 ? shown : NULL);
    return NULL;
}

static bool starts_with(const char *text, const char *start)
{
    return strncmp(text, start, strlen(start)) == 0;
}

const char *evi_listed_name(const char *path)
{
    return path + (starts_with(path, "numpy.") || starts_with(path, "scipy.") ? strlen("numpy.") : 0);
}

/* A path may leave out "numpy." or "scipy.", and then means NumPy's if there are both. */
static evi_value *find_path(evi_machine *m, const char *path, const char *shown)
{
    const char *listed = evi_listed_name(path);
    if (evi_is_private(listed) && !evi_in_library(m))
        return NULL;
    bool of_scipy = starts_with(path, "scipy."), is_root = !strchr(listed, '.');
    char in_scipy[EVI_PATH_BYTES + sizeof "scipy."];
    snprintf(in_scipy, sizeof in_scipy, "scipy.%s", listed);
    evi_value *value = of_scipy ? find_listed(m, path, shown) : NULL;
    if (!value && !(of_scipy && (is_root || evi_find_choice(listed, UNLIKE_IN_SCIPY) >= 0)))
        value = find_listed(m, listed, shown);
    if (!value && listed == path && !is_root)
        value = find_listed(m, in_scipy, shown);
    if (!value && evi_call_ok(m->call) &&
        (evi_find_choice(path, "numpy|scipy") >= 0 || look_up(&modules, listed) ||
         look_up(&modules, in_scipy)))
        value = module_value(m, path);
    return value;
}

static evi_value *find_member(evi_machine *m, const char *module, const char *name)
{
    char path[EVI_PATH_BYTES];
    snprintf(path, sizeof path, "%s.%s", module, name);
    return find_path(m, path, name);
}

evi_value *evi_find_builtin(evi_machine *m, const char *name)
{
    const evi_script *script = m->script;
    evi_value *value = NULL;
    for (size_t i = evi_in_library(m) ? 0 : script->starred.count; !value && i-- > 0;)
        if (strcmp(script->starred.items[i], "numpy") != 0)
            value = find_member(m, script->starred.items[i], name);
    char own[EVI_PATH_BYTES];
    snprintf(own, sizeof own, "builtins.%s", name);
    if (value || (value = evi_find_function(m, own, name, NULL)))
        return value;
    if (strcmp(name, "__name__") == 0)
        return evi_string_value(m, "__main__");
    if ((value = find_path(m, strcmp(name, "np") == 0 ? "numpy" : name, name)))
        value->is_pythons = value->kind == EVI_VALUE_FUNCTION;
    return value;
}

evi_value *evi_module_member(evi_machine *m, const evi_value *module, const char *name)
{
    evi_value *value = find_member(m, module->text, name);
    return value ? value : evi_refuse_unknown(m, module->text, name);
}

evi_value *evi_import(evi_machine *m, const char *path)
{
    char root[EVI_PATH_BYTES];
    snprintf(root, sizeof root, "%.*s", (int)strcspn(path, "."), path);
    if (evi_find_choice(root, "numpy|scipy|math|evcl") < 0)
        return evi_refuse_for_any_lengths(m, EVCL_ERROR_ARGUMENT,
                                          "programs import only numpy, scipy, math and evcl, not '%s'", root);
    evi_value *module = strcmp(path, root) == 0 ? module_value(m, path) : find_path(m, path, path);
    return module && module->kind == EVI_VALUE_MODULE
               ? module
               : evi_refuse_for_any_lengths(m, EVCL_ERROR_ARGUMENT, "evcl has no module '%.100s'", path);
}
