// SPDX-License-Identifier: MIT
#include "convert/import/dat_clock.h"

#include <fnmatch.h>
#include <math.h>

#include "lib/base/sorted.h"

/* trace-cmd reads the instances' statistics in turn, far faster than this. */
#define STATISTICS_NS NSEC_PER_SEC
#define RATE_SHIFT 40
#define RATE_TOLERANCE 0.001
#define FEWEST_RATES 3
/* No cycle counter is slower than 1 MHz, and no count of events is so fast. */
#define LONGEST_TICK_NS 1000

static bool is_named(const char *name, const char *pattern)
{
	return !fnmatch(pattern, name, FNM_EXTMATCH);
}

static bool agree(const struct dat_instance *a, const struct dat_instance *b)
{
	const struct dat_instance *earlier = MIN(a, b), *later = MAX(a, b);

	if (!a->has_now || !b->has_now)
		return true;
	/* CPUs may differ by up to a millisecond, and a tick is 0.1 ns or more. */
	return a->in_ticks == b->in_ticks &&
	       later->now + NSEC_PER_MSEC - earlier->now <=
		       (a->in_ticks ? 10 : 1) * STATISTICS_NS;
}

static enum dat_unit unit_of(const char *name,
			     const struct dat_instance *instance)
{
	if (instance && instance->has_now && !instance->in_ticks)
		return UNIT_NS;
	if (!strcmp(name, "uptime"))
		return UNIT_UPTIME;
	if (!strcmp(name, "counter"))
		return UNIT_EVENTS;
	if (instance && instance->has_now)
		return UNIT_CYCLES;
	return is_named(name, "?(local|global|perf|mono|mono_raw|boot|tai)") ?
		       UNIT_NS :
		       UNIT_CYCLES;
}

/*
 * A multiplier is applied here, and not by libtracecmd.  That takes the one for
 * 1 GHz or less as negative, and applies it to any clock, although --tsc2nsec
 * alone leaves the clock in nanoseconds.
 */
static void take_multiplier(struct dat_clock *clock,
			    const struct dat_options *options)
{
	if (clock->unit == UNIT_CYCLES) {
		clock->multiplier = options->multiplier;
		clock->shift = options->shift;
	} else if (clock->unit != UNIT_NS) {
		return;
	}
	clock->unit = UNIT_SCALED;
	clock->offset_ns = options->offset_ns;
}

void dat_clock_choose(struct dat_clock *clock,
		      const struct dat_options *options)
{
	const char *name = options->clock;

	*clock = (struct dat_clock){ .multiplier = 1 };
	array_for_each(instance, &options->instances)
		if (!clock->instance && instance->has_events)
			clock->instance = instance;
	if (clock->instance && !agree(options->instances.at, clock->instance))
		name = "";
	clock->unit = unit_of(name, clock->instance);
	clock->is_monotonic = !strcmp(name, "mono") && !options->offset_ns &&
			      !options->is_synced && clock->unit == UNIT_NS;
	if (clock->unit == UNIT_UPTIME)
		clock->multiplier = UPTIME_STEP_NS;
	if (options->multiplier)
		take_multiplier(clock, options);
}

bool dat_clock_is_shared(const struct dat_clock *clock,
			 const struct dat_options *options, const char *name)
{
	array_for_each(instance, &options->instances)
		if (instance->has_events && !strcmp(instance->name, name))
			return agree(clock->instance, instance);
	return true;
}

/* When the samples fill their room, every other one goes, so they stay spread. */
void dat_clock_sample(struct dat_clock *clock, u64 ticks, u64 ns)
{
	if (clock->samples_offered++ % BIT(clock->thinnings))
		return;
	if (clock->sample_count == MOST_CLOCK_SAMPLES) {
		clock->sample_count /= 2;
		clock->thinnings++;
		for (size_t i = 0; i < clock->sample_count; i++)
			clock->samples[i] = clock->samples[2 * i];
	}
	clock->samples[clock->sample_count++] =
		(struct clock_sample){ ticks, ns };
}

static int compare_rates(const void *a, const void *b)
{
	return COMPARE(*(const double *)a, *(const double *)b);
}

/* The median is taken since a pair of timers may be on two different clocks. */
void dat_clock_calibrate(struct dat_clock *clock)
{
	unsigned int count = clock->sample_count / 2, agreeing = 0;
	double rates[MOST_CLOCK_SAMPLES / 2], median;

	if (count < FEWEST_RATES)
		return;
	for (unsigned int i = 0; i < count; i++) {
		const struct clock_sample *from = &clock->samples[i];
		const struct clock_sample *to = from + count;

		rates[i] = (double)(s64)(to->ns - from->ns) /
			   (double)MAX(to->ticks - from->ticks, 1);
	}
	qsort(rates, count, sizeof(*rates), compare_rates);
	median = rates[count / 2];
	for (unsigned int i = 0; i < count; i++)
		agreeing += fabs(rates[i] - median) < median * RATE_TOLERANCE;
	if (agreeing < MAX(FEWEST_RATES, count / 3) || median > LONGEST_TICK_NS)
		return;
	clock->unit = UNIT_SCALED;
	clock->multiplier = (u64)ldexp(median, RATE_SHIFT);
	clock->shift = RATE_SHIFT;
}
