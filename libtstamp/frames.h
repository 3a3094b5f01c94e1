/* SPDX-License-Identifier: MIT */
/* What libfrs calls.  Both are async-signal-safe and keep errno. */
#ifndef LIBTSTAMP_FRAMES_H
#define LIBTSTAMP_FRAMES_H

#include "lib/base/base.h"

/* Does the work of a thread's first call, so that no frame has to. */
void rtmon_frames_prepare(void);

/* Logs @record, of the class framesched, with its head and CPU filled in. */
void rtmon_frames_log(u8 id, const void *record, size_t size);

#endif
