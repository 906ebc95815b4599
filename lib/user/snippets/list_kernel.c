/* From the text of a list kernel to that of its snippet. */
#include "user/snippets/list_kernel.h"

#include "base/params.h"

#include <evcl/lists.h>

const evi_object_kind evi_list_kind = {"the list kernel", evi_snippet_kernel_release};

static const evi_part_form body = {.label = "body", .scope = EVI_SCOPE_ELEMENT};

/* Only a list's place and its values are written. */
int evi_count_lists(const evi_snippet *snippet)
{
    int written = 0;
    for (int a = 0; a < snippet->argument_count; a++)
        written += snippet->arguments[a].written;
    return written / 2;
}

typedef struct list_text {
    evi_text arguments, preamble, body;
    evi_text pointers; /* a use of each in a macro, so that none is taken for an element */
} list_text;

static bool add_arguments(list_text *text, const char *given, evi_error *error)
{
    evi_parameter arguments[EVI_MAX_PARAMETERS];
    const int count = evi_parameters_parse(given, false, arguments, EVI_MAX_PARAMETERS, error);
    for (int a = 0; a < count; a++) {
        if (arguments[a].written)
            return evi_fail(error, EVCL_ERROR_SYNTAX,
                            "%s must be const: the body runs twice, and only appends", arguments[a].name);
        if (arguments[a].passing != EVI_PASS_PLAIN)
            evi_text_printf(&text->pointers, "(void)%s, ", arguments[a].name);
    }
    evi_text_printf(&text->arguments, "%s\n%s", given, count > 0 ? "," : "");
    return count >= 0;
}

static bool add_list(list_text *text, const evi_parameter *list, evi_error *error)
{
    const char *name = list->name;
    const bool generic = list->type >= EVI_TYPE_GENERIC;
    const char letter[] = {(char)('A' + list->type - EVI_TYPE_GENERIC), '\0'};
    if (list->passing != EVI_PASS_PLAIN || list->written)
        return evi_fail(error, EVCL_ERROR_SYNTAX, "the list %s takes a plain type, as in 'int %s'", name,
                        name);
    if (strlen(name) + sizeof "_values_" > EVI_NAME_BYTES)
        return evi_fail(error, EVCL_ERROR_SYNTAX, "'%s' is too long for the name of a list", name);
    evi_text_printf(&text->arguments, "out long %s_place_, long %s_end_, %s *%s_values_", name, name,
                    generic ? letter : evcl_dtype_name((evcl_dtype)list->type), name);
    evi_text_printf(&text->pointers, "(void)%s_values_, ", name);
    /* The value is computed in both passes, as that may change the body's variables. */
    evi_text_printf(&text->preamble,
                    "#define APPEND_%s(evcl_value) (%s_place_ < %s_end_ ? (void)(%s_values_[%s_place_++] = "
                    "%s(evcl_value)) : (void)((void)(evcl_value), %s_place_++))\n",
                    name, name, name, name, name, list->type == EVCL_BOOL ? "(bool)" : "", name);
    return true;
}

static bool add_lists(list_text *text, const char *given, evi_error *error)
{
    evi_parameter lists[EVI_MAX_PARAMETERS];
    evi_error cause = {0};
    const int count = evi_parameters_parse(given, false, lists, EVI_MAX_PARAMETERS, &cause);
    if (count < 0)
        return evi_fail(error, cause.status, "params.lists, which is read as %s", cause.message);
    if (!count || count > EVI_MOST_LISTS)
        return evi_fail(error, EVCL_ERROR_SYNTAX, "params.lists must declare from 1 to %d lists",
                        EVI_MOST_LISTS);
    for (int i = 0; i < count; i++) {
        evi_text_add(&text->arguments, i ? ", " : "");
        if (!add_list(text, &lists[i], error))
            return false;
    }
    return true;
}

/* Ours comes after the user's text, whose lines so keep their numbers. A blank line ends a splice. */
static bool write_text(list_text *text, const evcl_list_kernel_params *params, evi_error *error)
{
    evi_text_printf(&text->preamble, "%s\n\n", params->preamble ? params->preamble : "");
    if (!add_arguments(text, params->arguments ? params->arguments : "", error) ||
        !add_lists(text, params->lists, error))
        return false;
    if (text->pointers.failed)
        return evi_fail_host_memory(error);
    evi_text_printf(&text->preamble, "#define EVCL_POINTERS (void)(%s0)\n", text->pointers.data);
    evi_text_printf(&text->body, "%s\n\n; EVCL_POINTERS", params->body);
    return !(text->arguments.failed || text->preamble.failed || text->body.failed) ||
           evi_fail_host_memory(error);
}

evcl_status evcl_list_kernel_create(evcl_list_kernel **kernel, evcl_context *ctx,
                                    const evcl_list_kernel_params *params)
{
    evi_error error = {.operation = __func__};
    evcl_list_kernel_params ours;
    list_text text = {0};
    if (kernel)
        *kernel = NULL;
    if (!evi_params_read(&ours, sizeof ours, params, &error))
        return evi_error_report(&error);
    if (!kernel || !ours.body || !ours.lists)
        evi_error_set(&error, EVCL_ERROR_ARGUMENT, "%s is NULL",
                      !kernel     ? "kernel"
                      : ours.body ? "params.lists"
                                  : "params.body");
    else if (write_text(&text, &ours, &error))
        *kernel =
            evi_snippet_kernel_create(ctx, &evi_list_kind,
                                      &(evi_snippet_text){.forms = &body,
                                                          .part_count = 1,
                                                          .parts = {text.body.data},
                                                          .arguments = text.arguments.data,
                                                          .preamble = text.preamble.data,
                                                          .include_folder_count = ours.include_folder_count,
                                                          .include_folders = ours.include_folders,
                                                          .name = ours.name},
                                      &error);
    evi_text_free(&text.arguments);
    evi_text_free(&text.preamble);
    evi_text_free(&text.body);
    evi_text_free(&text.pointers);
    return evi_error_report(&error);
}

void evcl_list_kernel_destroy(evcl_list_kernel *kernel)
{
    evi_object_destroy(kernel, &evi_list_kind);
}
