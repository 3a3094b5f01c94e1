// SPDX-License-Identifier: MIT
#include "viewer/text/anomalies.h"

#include "viewer/text/json.h"

static void text_clock_of(struct text *text, const struct anomaly *anomaly)
{
	if (anomaly->cpu != NO_CPU)
		text_printf(text, "CPU %d's time", anomaly->cpu);
	else if (anomaly->pid != NO_TID)
		text_printf(text, "the time of process %u", anomaly->pid);
	else
		text_add(text, "time");
}

static void text_cause(struct text *text, const struct anomaly *anomaly)
{
	switch (anomaly->cause) {
	case ANOMALY_STEP_BACK:
		text_clock_of(text, anomaly);
		text_add(text, " steps back");
		break;
	case ANOMALY_JUMP:
	case ANOMALY_RESTART:
		if (anomaly->cpu == NO_CPU)
			text_add(text, "the cycle counter jumps");
		else
			text_printf(text, "CPU %d's cycle counter jumps",
				    anomaly->cpu);
		break;
	case ANOMALY_OFFSET:
		if (anomaly->cpu == NO_CPU) {
			text_add(text, "the CPUs' times differ");
			break;
		}
		text_clock_of(text, anomaly);
		text_add(text, " differs from rtmond's");
		break;
	case ANOMALY_ABANDONED:
		text_add(
			text,
			"times come from a cycle counter that the kernel gave up");
		break;
	case ANOMALY_TICKS:
		text_add(
			text,
			"times are ticks with no unit, each shown as a nanosecond");
		break;
	case ANOMALY_COARSE:
		text_add(text, "times move only in steps of ");
		text_duration(text, anomaly->size_ns);
		break;
	default:
		text_clock_of(text, anomaly);
		text_add(text, " is wrong");
	}
}

void text_anomaly(struct text *text, const struct anomaly *anomaly)
{
	text_cause(text, anomaly);
	/* These two are faults of the chosen clock, and last as long as the trace. */
	if (anomaly->cause == ANOMALY_TICKS ||
	    anomaly->cause == ANOMALY_COARSE) {
		text_add(
			text,
			"; record with the trace clock mono, as by trace-cmd record -C mono");
		return;
	}
	if (anomaly->size_ns != UNKNOWN_ERROR) {
		text_add(text, " by ");
		text_duration(text, anomaly->size_ns);
	}
	text_add(text, ", between ");
	text_seconds(text, anomaly->from_ns, 6);
	text_add(text, " and ");
	text_seconds(text, anomaly->to_ns, 6);
	text_add(text, " s");
}

void text_doubts(struct text *text, const struct anomalies *anomalies)
{
	size_t count = 0;

	array_for_each(anomaly, &anomalies->list)
		count += anomaly_is_doubt(anomaly);
	text_anomaly(text, anomalies_worst(anomalies));
	if (count > 1)
		text_printf(text, "; `rtview check` lists %zu more", count - 1);
}

/* Their count, and the size of the longest. */
static struct anomaly all_steps_back(const struct anomalies *anomalies)
{
	struct anomaly all = {};

	array_for_each(anomaly, &anomalies->list) {
		if (anomaly->cause != ANOMALY_STEP_BACK ||
		    anomaly->size_ns == UNKNOWN_ERROR)
			continue;
		all.count += anomaly->count;
		all.size_ns = MAX(all.size_ns, anomaly->size_ns);
	}
	return all;
}

bool text_steps_back(struct text *text, const struct anomalies *anomalies)
{
	struct anomaly steps = all_steps_back(anomalies);

	if (!steps.count)
		return false;
	text_add(text, "time steps back ");
	if (steps.count == 1) {
		text_add(text, "once, by ");
	} else {
		text_grouped(text, steps.count);
		text_add(text, " times, by up to ");
	}
	text_duration(text, steps.size_ns);
	return true;
}

static void json_anomaly(struct text *out, const struct anomaly *anomaly)
{
	const char *cause = NULL;

	for (const struct enum_value *known = enum_values(MEANS_ANOMALY);
	     known->name; known++)
		if (known->number == anomaly->cause)
			cause = known->name;
	json_open(out, NULL, '{');
	json_string(out, "cause", cause);
	json_bool(out, "doubt", anomaly_is_doubt(anomaly));
	json_signed(out, "from_ns", anomaly->from_ns);
	json_signed(out, "to_ns", anomaly->to_ns);
	json_optional(out, "size_ns", anomaly->size_ns, UNKNOWN_ERROR);
	json_unsigned(out, "count", anomaly->count);
	json_optional(out, "cpu", anomaly->cpu, NO_CPU);
	json_optional(out, "pid", anomaly->pid, NO_TID);
	json_close(out, '}');
}

void json_clock(struct text *out, const struct anomalies *anomalies)
{
	struct anomaly steps = all_steps_back(anomalies);

	json_open(out, "clock", '{');
	json_bool(out, "ok", !anomalies_worst(anomalies));
	json_unsigned(out, "steps_back", steps.count);
	json_signed(out, "longest_step_back_ns", steps.size_ns);
	json_open(out, "anomalies", '[');
	array_for_each(anomaly, &anomalies->list)
		json_anomaly(out, anomaly);
	json_close(out, ']');
	json_close(out, '}');
}
