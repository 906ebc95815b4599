/* A group of queues for each test, in the ways that members can stand to each other. */
#ifndef TESTS_MEMBERS_H
#define TESTS_MEMBERS_H

#include "device.h"

typedef enum placement {
    OWN_CONTEXTS, /* on the default device */
    STAGED,       /* the same, but as discrete devices are, which cannot read each other's memory */
    MIXED,        /* every third one staged, and every other on another platform if there is one */
    ONE_CONTEXT,
    ONE_OPENCL_CONTEXT,
    SUB_DEVICES, /* two of them, in turns; or as OWN_CONTEXTS where the device has none */
    PLACEMENTS
} placement;

enum {
    MOST_MEMBERS = 10
};

extern evcl_queue *queues[MOST_MEMBERS];
extern evcl_queue_list group;
extern int members;

/* Replaces the group, and becomes its first member. */
void form_group(int count, placement where, const evcl_queue_params *params);

/* Points `ctx` and `q` at a member, so that all of device.h works on it. */
void become(int member);

int close_group(void **state);
#define GROUP_TEST(name) cmocka_unit_test_setup_teardown(name, open_device, close_group)

/* For each member m a float32 vector of 10 m, 10 m + 1 and so on. */
void make_ramps(evcl_array *xs, int64_t length);

/* The array is the sum of all those. It becomes the member. */
#define assert_sum_of_ramps(member, x) (become(member), assert_ramp(x, 5 * members * (members - 1), members))

void finish_all(void);

#endif
