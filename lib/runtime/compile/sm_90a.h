/* NVIDIA's driver compiles OpenCL C for sm_90, which lacks wgmma, but it takes a binary for sm_90a. Its
 * binaries are PTX text. So a kernel writes such instructions as comments, and is built twice. It starts with
 * an exit, which only the first build keeps. */
#ifndef EVI_SM_90A_H
#define EVI_SM_90A_H

#include "base/text.h"

/* Appends the PTX with its target changed, and with each "//sm_90a " taken out. The kernel then leaves
 * registers for `groups` work-groups on a compute unit. False if it is no PTX for sm_90 of a version that has
 * wgmma. */
bool evi_ptx_for_sm_90a(evi_text *edited, const char *ptx, int groups);

#endif
