#include "members.h"

#include <evcl/interop.h>

evcl_queue *queues[MOST_MEMBERS];
evcl_queue_list group = {0, queues};
int members;

static evcl_context *contexts[MOST_MEMBERS];

/* The default device's index if it is alone. */
static int device_of_another_platform(void)
{
    evcl_device_info usual = {.size = sizeof usual}, other = usual;
    int index, count;
    assert_ok(evcl_device_choose(NULL, &index));
    assert_ok(evcl_device_describe(index, &usual));
    assert_ok(evcl_device_count(&count));
    for (int i = 0; i < count; i++) {
        assert_ok(evcl_device_describe(i, &other));
        if (strcmp(other.platform, usual.platform) == 0)
            continue;
        static bool told;
        if (!told)
            print_message("mixing %s with %s\n", usual.platform, other.platform);
        told = true;
        return i;
    }
    return index;
}

static evcl_context *create(bool staged, bool other_platform)
{
    char device[16] = "";
    if (other_platform)
        snprintf(device, sizeof device, "%d", device_of_another_platform());
    staged = staged && !getenv("EVCL_STAGING");
    if (staged)
        setenv("EVCL_STAGING", "1", 0);
    evcl_context *context;
    evcl_status status = evcl_context_create(&context, EVCL_PARAMS(context, .device = device));
    if (staged)
        unsetenv("EVCL_STAGING");
    assert_ok(status);
    return context;
}

static void disband(void)
{
    evcl_context_destroy(ctx);
    for (; members > 0; members--)
        evcl_context_destroy(contexts[members - 1]);
}

void form_group(int count, placement where, const evcl_queue_params *params)
{
    disband();
    evcl_context *halves[2] = {0};
    if (where == SUB_DEVICES && count > 1 &&
        evcl_context_create_split(halves, 2, NULL) != EVCL_ERROR_UNSUPPORTED)
        require(halves[0] && halves[1]);
    for (int m = 0; m < count; m++) {
        if (halves[0])
            contexts[m] = halves[m % 2];
        else if (m > 0 && where == ONE_CONTEXT)
            contexts[m] = contexts[0];
        else if (m > 0 && where == ONE_OPENCL_CONTEXT)
            assert_ok(evcl_context_wrap(&contexts[m], evcl_context_cl(contexts[0]), NULL, NULL));
        else
            contexts[m] = create(where == STAGED || (where == MIXED && m % 3 == 2), where == MIXED && m % 2);
        members = m + 1;
        assert_ok(evcl_queue_create(&queues[m], contexts[m], params));
    }
    group.count = (size_t)count;
    become(0);
}

void become(int member)
{
    ctx = contexts[member];
    q = queues[member];
}

int close_group(void **state)
{
    disband();
    return close_device(state);
}

void make_ramps(evcl_array *xs, int64_t length)
{
    for (int m = members - 1; m >= 0; m--) {
        become(m);
        xs[m] = ramp(EVCL_FLOAT32, EVCL_SHAPE(length), 10 * m, 1);
    }
}

void finish_all(void)
{
    for (int m = 0; m < members; m++)
        assert_finishes(queues[m]);
}
