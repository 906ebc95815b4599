#include "user/raw/offsets.h"

#include "ir/c_tokens.h"

typedef struct splicer {
    evi_text *source;
    const char *copied; /* the text before this is in the source */
    const char *name;
    const evi_signature *signature;
} splicer;

/* What stands between a pair of parentheses. */
typedef struct parenthesis {
    evi_c_reader inside, after;
    evi_c_token closing;
} parenthesis;

static parenthesis find_closing(evi_c_reader inside)
{
    parenthesis found = {.inside = inside, .after = inside};
    int depth = 1;
    do {
        found.closing = evi_c_next(&found.after);
        depth += evi_c_is(found.closing, "(") - evi_c_is(found.closing, ")");
    } while (depth && found.closing.kind != EVI_C_END);
    return found;
}

static bool mentions(const parenthesis *list, const char *name)
{
    evi_c_reader reader = list->inside;
    for (evi_c_token token; (token = evi_c_next(&reader)).start < list->closing.start;)
        if (evi_c_is(token, name))
            return true;
    return false;
}

static bool mentions_every_buffer(const parenthesis *list, const evi_signature *signature)
{
    for (size_t i = 0; i < signature->count; i++)
        if (evi_takes_buffer(&signature->parameters[i]) && !mentions(list, signature->parameters[i].name))
            return false;
    return true;
}

static void copy_up_to(splicer *state, const char *place)
{
    evi_text_append(state->source, state->copied, (size_t)(place - state->copied));
    state->copied = place;
}

/* Also drops the const of `float *const x`, which would forbid moving x. */
static void add_parameter(splicer *state, const parenthesis *list)
{
    bool after_star = false;
    evi_c_reader reader = list->inside;
    for (evi_c_token token; (token = evi_c_next(&reader)).start < list->closing.start;) {
        after_star = evi_c_is(token, "*") || (after_star && !evi_c_is(token, ","));
        if (after_star && evi_c_is(token, "const")) {
            copy_up_to(state, token.start);
            state->copied += token.length;
        }
    }
    copy_up_to(state, list->closing.start);
    evi_text_add(state->source, ", evcl_offsets_t evcl_offsets");
}

static void add_shifts(splicer *state, evi_c_token brace)
{
    copy_up_to(state, brace.start + brace.length);
    size_t buffer = 0;
    for (size_t i = 0; i < state->signature->count; i++) {
        const evi_parameter *parameter = &state->signature->parameters[i];
        const char *space = parameter->space == EVI_SPACE_CONSTANT ? "__constant" : "__global";
        if (evi_takes_buffer(parameter))
            evi_text_printf(state->source, " %s = (%s void *)((%s char *)%s + evcl_offsets.evcl_bytes[%zu]);",
                            parameter->name, space, space, parameter->name, buffer++);
    }
}

/* A prototype gets the parameter too. Another kernel that calls this one has pointers that need no moving. */
static void complete_mention(splicer *state, const parenthesis *list, bool prototype)
{
    if (prototype) {
        add_parameter(state, list);
        return;
    }
    copy_up_to(state, list->closing.start);
    evi_text_add(state->source, ", ((evcl_offsets_t){{0}})");
}

static bool could_be_head(const splicer *state, const parenthesis *list, bool after_keyword)
{
    return (after_keyword || mentions(list, state->name)) && mentions_every_buffer(list, state->signature);
}

/* A head is a parenthesis before a brace. It follows the kernel's name, unless a macro makes that. */
static size_t splice_heads(splicer *state, const char *text, bool by_name)
{
    size_t heads = 0;
    bool in_kernel_head = false;
    evi_c_token previous = {0}, before_that = {0};
    evi_c_reader reader = evi_c_read(text);
    for (evi_c_token token; (token = evi_c_next(&reader)).kind != EVI_C_END;
         before_that = previous, previous = token) {
        in_kernel_head =
            evi_c_is_among(token, "kernel __kernel") || (in_kernel_head && !evi_c_is_among(token, "; { }"));
        if (!evi_c_is(token, "(") || !previous.start ||
            !(by_name ? evi_c_is(previous, state->name) : previous.kind == EVI_C_NAME || in_kernel_head))
            continue;
        parenthesis list = find_closing(reader);
        evi_c_token next = evi_c_peek(list.after);
        if (by_name && evi_c_is(next, ";")) {
            complete_mention(state, &list, before_that.start && evi_c_is(before_that, "void"));
        } else if (evi_c_is(next, "{") && (by_name || could_be_head(state, &list, in_kernel_head))) {
            add_parameter(state, &list);
            add_shifts(state, next);
            heads++;
        } else {
            continue;
        }
        reader = list.after;
    }
    return heads;
}

bool evi_offsets_splice(evi_text *source, const char *text, const char *name, const evi_signature *signature)
{
    evi_text_printf(source, "typedef struct { long evcl_bytes[%zu]; } evcl_offsets_t;\n",
                    signature->buffer_count);
    const size_t start = source->length;
    for (int by_name = 1; by_name >= 0; by_name--) {
        splicer state = {source, text, name, signature};
        source->length = start;
        if (splice_heads(&state, text, by_name)) {
            evi_text_add(source, state.copied);
            return true;
        }
    }
    return false;
}

bool evi_offsets_arrived(cl_kernel kernel, const evi_signature *signature, evi_error *error)
{
    cl_uint count = 0;
    return evi_cl_check(error, "clGetKernelInfo",
                        clGetKernelInfo(kernel, CL_KERNEL_NUM_ARGS, sizeof count, &count, NULL)) &&
           count == signature->count + 1;
}
