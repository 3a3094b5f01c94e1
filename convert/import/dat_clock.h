/* SPDX-License-Identifier: MIT */
/* Which clock a trace.dat has, and how its readings become nanoseconds. */
#ifndef CONVERT_IMPORT_DAT_CLOCK_H
#define CONVERT_IMPORT_DAT_CLOCK_H

#include "convert/import/dat_options.h"

/* The clock uptime counts in the kernel's USER_HZ. */
#define UPTIME_STEP_NS (10 * NSEC_PER_MSEC)
#define MOST_CLOCK_SAMPLES 256

enum dat_unit {
	UNIT_NS, /* libtracecmd's times are right as they are */
	UNIT_SCALED,
	UNIT_UPTIME,
	UNIT_CYCLES, /* at a steady rate that is not known */
	UNIT_EVENTS, /* the clock counter, which does not measure time */
};

struct dat_clock {
	enum dat_unit unit;
	bool is_monotonic;
	const struct dat_instance *instance; /* whose clock it is, or NULL */

	/* Private. */
	u64 multiplier;
	unsigned int shift;
	s64 offset_ns;
	struct clock_sample {
		u64 ticks;
		u64 ns;
	} samples[MOST_CLOCK_SAMPLES];
	unsigned int sample_count;
	unsigned int thinnings;
	u64 samples_offered;
};

/* @options must last as long as @clock. */
void dat_clock_choose(struct dat_clock *clock,
		      const struct dat_options *options);
/* Whether the instance called @name has this clock, as far as the file shows. */
bool dat_clock_is_shared(const struct dat_clock *clock,
			 const struct dat_options *options, const char *name);

/* Notes that a timer expired at @ticks, when the timer's own clock read @ns. */
void dat_clock_sample(struct dat_clock *clock, u64 ticks, u64 ns);
/* Turns UNIT_CYCLES into UNIT_SCALED, if the samples agree on a rate. */
void dat_clock_calibrate(struct dat_clock *clock);

/* @reading is as the kernel stored it, unless the unit is UNIT_NS. */
static inline u64 dat_clock_ns(const struct dat_clock *clock, u64 reading)
{
	return (u64)((unsigned __int128)reading * clock->multiplier >>
		     clock->shift) +
	       clock->offset_ns;
}

#endif
