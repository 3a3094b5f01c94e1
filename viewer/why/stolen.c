// SPDX-License-Identifier: MIT
/* The kernel adds up steal time at a later tick, so these counts lie past the cycle. */
#include "viewer/why/stolen.h"

static void read_counts(struct state_history *history, struct part *part)
{
	struct finding *finding = &part->finding;
	struct cpu_absence absence = { part->longest, .cpu = finding->cpu };

	state_history_slice(history, (struct interval){ absence.time.to_ns - 1,
							absence.time.to_ns });
	absence_add_counts(&absence, history);
	finding->smis = absence.smis;
	finding->steal_ns = absence.steal_ns;
}

static bool may_be_stolen(const struct explanation *explanation,
			  const struct part *part)
{
	enum reason reason = part->finding.is.reason;

	/* The search for absences has read their counts. */
	if (part_is_absence(part))
		return false;
	return (reason == REASON_LATE_TIMER || reason == REASON_FIRMWARE ||
		reason == REASON_IDLE_CPU) &&
	       part->ns > interval_ns(explanation->time) / NEGLIGIBLE_SHARE;
}

void stolen_name(struct explanation *explanation, struct state_history *history)
{
	if (!explanation->unusual ||
	    !cycle_scan_saw(explanation->scan, EV_STOLEN))
		return;
	array_for_each(part, &explanation->parts.all) {
		struct finding *finding = &part->finding;

		if (!may_be_stolen(explanation, part))
			continue;
		read_counts(history, part);
		if (finding->is.reason == REASON_FIRMWARE ||
		    (!finding->smis && !finding->steal_ns))
			continue;
		/* The counts are of a longer time than the stall. */
		finding->inferred = true;
		finding->is.reason = REASON_FIRMWARE;
		finding->is.other = NO_TASK;
		code_stack_put(finding->stack);
		finding->stack = NULL;
		part->culprit = NO_TASK;
	}
}
