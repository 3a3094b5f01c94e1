/* SPDX-License-Identifier: MIT */
/* The times in which firmware or a hypervisor had a CPU, while a task seemed to. */
#ifndef WHY_ABSENCES_H
#define WHY_ABSENCES_H

#include "lib/cycles/scan.h"

struct cpu_absence {
	struct interval time; /* from a timer's due time to its interrupt */
	s64 lead_ns; /* the CPU's silence before that, in which it may have begun */
	s64 steal_ns; /* as in struct finding */
	u32 smis;
	u32 task; /* that seemed to run */
	s16 cpu;
	bool is_proven; /* the timer found user code; otherwise only counts show it */
};

/* Those of one CPU are in the order of time, and do not overlap. */
struct cpu_absences {
	ARRAY(struct cpu_absence) all;
};

/* A STOLEN event. */
struct stolen_count {
	s64 from_ns;
	u64 window_ns;
	s64 steal_ns;
	u32 smis;
};

/* What a state history keeps of a CPU, to find its absences. */
struct cpu_presence {
	ARRAY(struct cpu_absence) suspects; /* some await their counts */
	ARRAY(struct stolen_count) counts;
	s64 seen_ns; /* of its last event */
	struct interval silence; /* that its last interrupt ended */
	/* The one before, if only an interrupt lies between them.  It may be empty. */
	struct interval earlier_silence;
	/* What the timers of the present interrupt suggest.  Its time may be empty. */
	struct cpu_absence suspect;
	bool after_interrupt; /* its last event was the exit of one */
	bool is_masked; /* the kernel had just unmasked that interrupt */
};

struct state_history;

/* Adds those that overlap @time, which is the history's present interval. */
void absences_find(struct cpu_absences *found, struct state_history *history,
		   struct interval time);
/* Gives @absence, which ends in the slice, the counts of its CPU and time. */
void absence_add_counts(struct cpu_absence *absence,
			struct state_history *history);

static inline bool absence_is_counted(const struct cpu_absence *absence)
{
	return absence->smis || absence->steal_ns;
}

#endif
