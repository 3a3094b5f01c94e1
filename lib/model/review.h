/* SPDX-License-Identifier: MIT */
/*
 * A state is true, unknown, or marked as inferred.  An event can show that an
 * earlier state was wrong, so the first replay to pass through a log reviews it:
 * it collects the contradictions, and works out what the log omits.  Replays that
 * begin after that show the corrected states.
 */
#ifndef MODEL_REVIEW_H
#define MODEL_REVIEW_H

#include "lib/model/row.h"

/* The event that the log must have missed, for a later one to be as it is. */
enum contradiction {
	MISSED_SWITCH, /* a CPU has another task, or a task another CPU */
	MISSED_RUN, /* a ready task is woken again, or a living tid is reused */
	MISSED_WAKEUP, /* a sleeping task gets a CPU */
	MISSED_MIGRATION, /* a task gets a CPU that it was not ready on */
	MISSED_EXIT, /* the CPU is no longer in an interrupt */
	MISSED_ENTRY, /* an interrupt that had not begun ends */
	CONTRADICTION_KINDS
};

/* What a log leaves out, so that its silence proves less. */
enum omission {
	OMITS_SWITCHES = 1 << 0, /* it was filtered */
	OMITS_CPUS = 1 << 1,
	OMITS_WAKEUPS = 1 << 2,
	OMITS_MIGRATIONS = 1 << 3,
	OMITS_INTERRUPT_EXITS = 1 << 4,
	OMITS_INTERRUPT_ENTRIES = 1 << 5,
	OMITS_CALL_EXITS = 1 << 6, /* of system calls */
	OMITS_CORRECTIONS = 1 << 7, /* it needs more than can be kept */
};

#define OMITS_ANY_STATE (OMITS_SWITCHES | OMITS_CORRECTIONS)
#define OMITS_INTERRUPT_HALVES (OMITS_INTERRUPT_EXITS | OMITS_INTERRUPT_ENTRIES)

/* Until a replay has reached the end of a log that has ended, it has only rtmond's -p. */
struct review {
	u64 contradictions[CONTRADICTION_KINDS];
	/* Others, where a tracer had not yet started everywhere or had begun to stop. */
	u64 at_edges;
	unsigned int omissions;
	/* These are OMITS_CPUS, unless an import has no other sign of that. */
	cpu_set_t silent_cpus;
	/* In an import, each CPU's last event.  Its tracer may have stopped there. */
	s64 last_event_ns[MAX_CPUS];
	bool has_wakeups;
	bool revises; /* later replays differ from the first */
	bool done;
};

const struct review *model_get_review(const struct model *model);

/*
 * Makes the review with a pass of its own, for a caller that cannot begin again
 * at replay_is_outdated().
 */
void model_review(struct model *model);

/* Whether nothing shows that @cpu was still being recorded after @ns. */
bool model_cpu_has_ended(const struct model *model, int cpu, s64 ns);

u64 model_contradictions(const struct model *model);

static inline bool model_omits(const struct model *model,
			       unsigned int omissions)
{
	return model_get_review(model)->omissions & omissions;
}

/* Whether tasks' and CPUs' states of that kind rest on a silence that is no proof. */
bool model_infers(const struct model *model, enum activity activity);
/* The same, for a state of any kind. */
bool model_infers_any(const struct model *model);
/* The same, for which CPU a ready task waits for. */
bool model_infers_ready_cpu(const struct model *model);

#endif
