#ifndef EVI_MATRIX_UNITS_H
#define EVI_MATRIX_UNITS_H

#include "runtime/device/device.h"

/* Only those that its compiler should take, because some compilers print when they refuse a kernel. */
evi_matrix_units evi_matrix_units_of(const evi_device *device);

/* Applies EVCL_MATRIX_UNITS to the target. A CPU gets models of the units that it names. */
bool evi_choose_matrix_units(evi_device *device, evi_error *error);

#endif
