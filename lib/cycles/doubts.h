/* SPDX-License-Identifier: MIT */
/* Which times a wrong clock may have invented. */
#ifndef CYCLES_DOUBTS_H
#define CYCLES_DOUBTS_H

#include "lib/cycles/loop.h"

/*
 * The doubt with the largest error of those that meet the time, or NULL.  A
 * program's own clock bears only on a @loop of its own events.
 */
const struct anomaly *doubt_between(const struct cycle_options *options,
				    const struct loop *loop, s64 from_ns,
				    s64 to_ns);
/* The doubt that could account for all of @cycle's length, or NULL. */
const struct anomaly *doubt_of_cycle(const struct cycle_options *options,
				     const struct loop *loop,
				     const struct cycle *cycle);

#endif
