/* The fixture of the tests that mpirun starts. Every rank runs every test, each on its own device. */
#ifndef TESTS_RANKS_H
#define TESTS_RANKS_H

#include "../support/device.h"

#include <evcl/mpi.h>

extern int rank, ranks;

/* The ranks before and after this one, in a ring. */
extern int previous, next;

/* A failure on one rank then ends the whole run, rather than leave the others waiting. */
void start_mpi(void);

/* Set by the fixture besides `ctx` and `q`. Its segments are small, so that short arrays have many. */
extern evcl_mpi_comm *comm;
enum {
    SEGMENT_BYTES = 1 << 15,
    SMALL_LENGTH = 64 /* of an array that travels with the votes */
};

int open_comm(void **state);
int close_comm(void **state);
#define MPI_TEST(name) cmocka_unit_test_setup_teardown(name, open_comm, close_comm)

/* Whether it holds on all ranks. */
bool everywhere(bool condition);

/* The ramp that tests give a rank, and the sum of those of all ranks. */
#define OWN_RAMP(length) ramp(EVCL_INT32, EVCL_SHAPE(length), rank, 1)
#define assert_summed(x) assert_ramp(x, ranks *(ranks - 1) / 2.0, ranks)

/* OWN_RAMP() in a buffer whose memory the driver has, so that even a CPU needs transfers for it. */
evcl_array wrapped_ramp(int64_t length);

#endif
