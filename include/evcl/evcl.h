/* evcl: NumPy's arrays on OpenCL devices. This header includes all of libevcl's.
 *
 * Every operation has one form:
 *
 *     evcl_event evcl_OP(evcl_queue *q, evcl_array *out, evcl_array in..., [params,] wait_for);
 *
 * It enqueues its work after the events in `wait_for`, returns an event that covers all of that work, and
 * does not wait for the device. The few that do, such as those whose result's length depends on data, are
 * marked WAITS. A refused call enqueues nothing, changes no output and returns a failed event; the queue
 * keeps the cause for evcl_finish(). The library never prints and never exits. */
#ifndef EVCL_EVCL_H
#define EVCL_EVCL_H

#include <evcl/arguments.h>
#include <evcl/array.h>
#include <evcl/base.h>
#include <evcl/building.h>
#include <evcl/collective.h>
#include <evcl/context.h>
#include <evcl/convolution.h>
#include <evcl/creation.h>
#include <evcl/deferred.h>
#include <evcl/dense.h>
#include <evcl/device_list.h>
#include <evcl/dlpack.h>
#include <evcl/elementwise.h>
#include <evcl/eval.h>
#include <evcl/event.h>
#include <evcl/fft.h>
#include <evcl/files.h>
#include <evcl/host_memory.h>
#include <evcl/indexing.h>
#include <evcl/interop.h>
#include <evcl/interpolation.h>
#include <evcl/io.h>
#include <evcl/kernel.h>
#include <evcl/linalg.h>
#include <evcl/lists.h>
#include <evcl/logic.h>
#include <evcl/memory.h>
#include <evcl/networks.h>
#include <evcl/queue.h>
#include <evcl/random.h>
#include <evcl/raw_kernel.h>
#include <evcl/reduction.h>
#include <evcl/replay.h>
#include <evcl/scan.h>
#include <evcl/scope.h>
#include <evcl/selection.h>
#include <evcl/shaping.h>
#include <evcl/sharing.h>
#include <evcl/solvers.h>
#include <evcl/sorting.h>
#include <evcl/sparse.h>
#include <evcl/special.h>
#include <evcl/spectral.h>
#include <evcl/statistics.h>
#include <evcl/timing.h>
#include <evcl/transfer.h>
#include <evcl/tuning.h>
#include <evcl/view.h>

#endif
