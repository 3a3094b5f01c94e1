// SPDX-License-Identifier: MIT
#include "tests/unit/misses/scenario.h"

/* A backlog has drained by the time that the next delay comes. */
#define CYCLES_PER_DELAY 16
#define LONGEST_DELAY_PERIODS 4
#define FEWEST_CYCLES 30

static enum release_source draw_source(enum loop_shape shape,
				       struct chaos *chaos)
{
	switch (shape) {
	case SHAPE_ABSOLUTE:
		return draw_between(chaos, SOURCE_ABSOLUTE, SOURCE_SKIPPING);
	case SHAPE_RELATIVE:
		return SOURCE_RELATIVE;
	case SHAPE_INTERVAL_TIMER:
		return draw_between(chaos, SOURCE_TIMERFD, SOURCE_POSIX_TIMER);
	case SHAPE_PIPELINE:
	case SHAPE_REQUEST:
		return draw_between(chaos, SOURCE_ABSOLUTE, SOURCE_POSIX_TIMER);
	default:
		return SOURCE_DEVICE;
	}
}

static int draw_stage_count(enum loop_shape shape, struct chaos *chaos)
{
	if (shape == SHAPE_PIPELINE)
		return draw_between(chaos, 2, MOST_STAGES);
	return shape == SHAPE_THREADED_INTERRUPT || shape == SHAPE_REQUEST ? 2 :
									     1;
}

static void draw_stage(struct scenario *scenario, int index,
		       struct chaos *chaos)
{
	static const char *const names[] = { "sensor", "filter" };
	struct thread_spec *stage = &scenario->stages[index];
	s64 most_work_ns = MIN(scenario->period_ns / 3, 200 * US);

	stage->comm = index == scenario->victim	       ? "control" :
		      scenario->shape == SHAPE_REQUEST ? "server" :
							 names[index];
	stage->tid = 201 + index;
	stage->cpu = draw_between(chaos, 0, scenario->cpu_count - 1);
	/* No two stages have the same priority. */
	stage->prio = 19 + MOST_STAGES * draw_between(chaos, 0, 12) + index;
	stage->source = index ? SOURCE_THREAD :
				draw_source(scenario->shape, chaos);
	stage->channel = draw_between(chaos, CHANNEL_READ,
				      index ? CHANNEL_CONDITION : CHANNEL_POLL);
	stage->work_ns = draw_between(chaos, 15 * US,
				      most_work_ns / scenario->stage_count);
	if (!index && scenario->shape == SHAPE_THREADED_INTERRUPT) {
		stage->comm = "irq/28-adc";
		stage->kernel = true;
		stage->work_ns = 8 * US;
	}
}

/* A delay that no log could show is not planted. */
static bool can_be_seen(const struct scenario *scenario,
			const struct planted_delay *delay)
{
	const struct thread_spec *stage = &scenario->stages[delay->stage];

	if (scenario->shape == SHAPE_POLLER)
		return delay->kind == DELAY_HOG_BEFORE;
	switch (delay->kind) {
	case DELAY_MASKED:
		/* Nothing says when a device raised its interrupt. */
		return scenario->stages[0].source != SOURCE_DEVICE ||
		       stage->cpu != scenario->stages[0].cpu;
	case DELAY_NAP:
		/* Two relative sleeps look alike. */
		return !stage->kernel && stage->source != SOURCE_RELATIVE;
	case DELAY_LOCK:
		return !stage->kernel;
	default:
		return true;
	}
}

static void draw_delay(struct scenario *scenario, int index,
		       struct chaos *chaos)
{
	struct planted_delay *delay = &scenario->delays[index];
	s64 longest_ns = draw_one_in(chaos, 2) ?
				 2 * SHORTEST_DELAY_NS :
				 LONGEST_DELAY_PERIODS * scenario->period_ns;

	delay->release = index * CYCLES_PER_DELAY + draw_between(chaos, 8, 13);
	delay->ns = draw_between(chaos, SHORTEST_DELAY_NS, longest_ns);
	delay->holder_cpu = draw_between(chaos, 0, scenario->cpu_count - 1);
	do {
		delay->kind = chaos_below(chaos, DELAY_KINDS);
		delay->stage = chaos_below(chaos, scenario->stage_count);
	} while (!can_be_seen(scenario, delay));
}

void scenario_draw(struct scenario *scenario, enum loop_shape shape,
		   struct chaos *chaos)
{
	static const s64 periods_us[] = {
		250, 333, 500, 1000, 1000, 2000, 4000
	};
	static const int delay_counts[] = { 0, 0, 1, 1, 1, 1, 2, MOST_DELAYS };

	*scenario = (struct scenario){ .shape = shape };
	scenario->cpu_count = draw_between(chaos, 1, MOST_CPUS);
	scenario->period_ns =
		periods_us[chaos_below(chaos, ARRAY_SIZE(periods_us))] * US;
	scenario->jitter_ns = draw_between(chaos, US / 2, 4 * US);
	scenario->has_idle_states = draw_one_in(chaos, 3);
	scenario->sets_past_timers = !draw_one_in(chaos, 3);
	scenario->has_namesake = draw_one_in(chaos, 3) && shape != SHAPE_POLLER;
	scenario->stage_count = draw_stage_count(shape, chaos);
	scenario->victim = shape == SHAPE_REQUEST ? 0 :
						    scenario->stage_count - 1;
	for (int i = 0; i < scenario->stage_count; i++)
		draw_stage(scenario, i, chaos);
	scenario->delay_count =
		delay_counts[chaos_below(chaos, ARRAY_SIZE(delay_counts))];
	for (int i = 0; i < scenario->delay_count; i++)
		draw_delay(scenario, i, chaos);
	scenario->cycles = FEWEST_CYCLES + draw_between(chaos, 0, 5) +
			   scenario->delay_count * CYCLES_PER_DELAY / 2;
}

static void describe_stage(const struct thread_spec *stage, struct text *out)
{
	static const char *const sources[] = {
		[SOURCE_ABSOLUTE] = "absolute sleep",
		[SOURCE_SKIPPING] = "skipping absolute sleep",
		[SOURCE_RELATIVE] = "relative sleep",
		[SOURCE_TIMERFD] = "timerfd",
		[SOURCE_POSIX_TIMER] = "POSIX timer",
	};
	static const char *const channels[] = {
		[CHANNEL_READ] = "read",
		[CHANNEL_POLL] = "poll",
		[CHANNEL_SEMAPHORE] = "semaphore",
		[CHANNEL_CONDITION] = "condition",
	};

	text_printf(out, "; %s %u (CPU %d, RT %d, %s)", stage->comm, stage->tid,
		    stage->cpu, 99 - stage->prio,
		    stage->source < SOURCE_DEVICE ? sources[stage->source] :
						    channels[stage->channel]);
}

void scenario_describe(const struct scenario *scenario, struct text *out)
{
	static const char *const shapes[] = {
		[SHAPE_ABSOLUTE] = "absolute loop",
		[SHAPE_RELATIVE] = "relative loop",
		[SHAPE_INTERVAL_TIMER] = "interval timer",
		[SHAPE_INTERRUPT] = "interrupt",
		[SHAPE_THREADED_INTERRUPT] = "threaded interrupt",
		[SHAPE_PIPELINE] = "pipeline",
		[SHAPE_REQUEST] = "request and reply",
		[SHAPE_POLLER] = "poller",
	};
	static const char *const delays[] = {
		[DELAY_HOG_BEFORE] = "a hog before",
		[DELAY_HOG_WITHIN] = "a hog within",
		[DELAY_MASKED] = "masked interrupts before",
		[DELAY_COMPUTING] = "computing in",
		[DELAY_LOCK] = "a lock in",
		[DELAY_NAP] = "a nap in",
	};

	text_printf(out, "%s, every ", shapes[scenario->shape]);
	text_duration(out, scenario->period_ns);
	for (int i = 0; i < scenario->stage_count; i++)
		describe_stage(&scenario->stages[i], out);
	if (!scenario->sets_past_timers)
		text_add(out, "; Linux 7.3");
	if (scenario->has_namesake)
		text_add(out, "; a normal namesake");
	for (int i = 0; i < scenario->delay_count; i++) {
		const struct planted_delay *delay = &scenario->delays[i];

		text_printf(out, "; %s %s for ", delays[delay->kind],
			    scenario->stages[delay->stage].comm);
		text_duration(out, delay->ns);
	}
}
