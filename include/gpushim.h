/* gpushim: the GPU through one small, stable C ABI. This header includes every topic.
 *
 * Rules that hold for every call:
 * - There is no init call and no current device. Work takes a stream, first, and runs on that
 *   stream's device. Every call is thread-safe and leaves the thread's CUDA context as it was.
 * - A call that can fail returns a gsh_status and leaves a message for gsh_error_get_message.
 *   A refused call changes nothing and sets its out-handle to null.
 * - Handles are checked. Release them in any order, from any thread: children and queued work
 *   keep what they use alive. Releasing a null handle does nothing.
 * - A struct that starts with `struct_size` only ever grows at its end. Zero it, set `struct_size`
 *   to its sizeof, and fill in what you need: zero is each field's default. A null pointer to a
 *   descriptor (a `_desc`) means all defaults.
 * - Host pointers and strings are finished with when the call returns.
 * - An object's device is in its `_get_info`, or else comes from its `_get_device`.
 * - Text comes back through (text, capacity, length): at most capacity - 1 bytes and a terminating
 *   zero are written, and *length is the whole text's length. `length` may be null, and so may
 *   `text` when capacity is 0. */
#ifndef GPUSHIM_H
#define GPUSHIM_H

#include "gpushim/array.h"
#include "gpushim/base.h"
#include "gpushim/buffer.h"
#include "gpushim/communicator.h"
#include "gpushim/device.h"
#include "gpushim/exchange.h"
#include "gpushim/filter.h"
#include "gpushim/formula.h"
#include "gpushim/graph.h"
#include "gpushim/launch.h"
#include "gpushim/mapping.h"
#include "gpushim/module.h"
#include "gpushim/number.h"
#include "gpushim/operator.h"
#include "gpushim/progress.h"
#include "gpushim/python.h"
#include "gpushim/resample.h"
#include "gpushim/scan.h"
#include "gpushim/select.h"
#include "gpushim/solver.h"
#include "gpushim/sort.h"
#include "gpushim/sparse.h"
#include "gpushim/status.h"
#include "gpushim/stream.h"
#include "gpushim/surface.h"
#include "gpushim/texture.h"
#include "gpushim/tracking.h"
#include "gpushim/view.h"

#endif
