/* For a program that is linked with the static library and --wrap=evi_hazards_collect. */
#ifndef TESTS_SABOTAGE_H
#define TESTS_SABOTAGE_H

#include <evcl/evcl.h>

/* While this is set, a write no longer waits for earlier reads. All other edges stay. */
extern bool dropping_write_after_read;

/* Blocks until everything that can run without another gate being opened has ended. */
void wait_for_ungated_work(evcl_context *context);

#endif
