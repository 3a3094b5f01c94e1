/* SPDX-License-Identifier: MIT */
/*
 * What differs between two logs' facts.  Those that differ between any two runs, such as
 * the boot's id, pids and the frequency of the moment, are left out.
 */
#ifndef RUN_COMPARE_SETTINGS_H
#define RUN_COMPARE_SETTINGS_H

#include "lib/base/cpulist.h"
#include "lib/log/facts.h"
#include "viewer/run/compare_rule.h"

/* Its strings are not safe to print. */
struct setting_change {
	const char *key;
	char *values[RUN_SIDES];
	/* The values are then the words that only that run has, and may be empty. */
	bool is_by_word;
	/* Where it holds, if it is not of the whole machine. */
	cpu_set_t cpus;
	ARRAY(char *) irqs; /* a name, or else a number */
};

/* All zeros is an empty one. */
struct setting_changes {
	ARRAY(struct setting_change) all;
	/* The keys that a run lacks and the other has.  They are no differences. */
	ARRAY(const char *) unrecorded[RUN_SIDES];
};

struct irq_name {
	u32 irq;
	char *name;
};

struct machine_view {
	const struct log_fact *facts;
	ARRAY(struct irq_name) irq_names; /* of those that the log names */
};

/*
 * Takes over two strings, each NULL if it is not recorded.  Returns the change, which is
 * an earlier one if that has the same key and values; or NULL if there is none.
 */
struct setting_change *setting_changes_add(struct setting_changes *changes,
					   const char *key, char *old,
					   char *new);
void setting_changes_free(struct setting_changes *changes);

void compare_machines(struct setting_changes *changes,
		      const struct machine_view views[RUN_SIDES]);
/* How the two were recorded. */
void compare_recordings(struct setting_changes *changes,
			const struct machine_view views[RUN_SIDES]);

/* compare_values.c.  Each gives a setting as a string to free, or NULL if it is unknown. */

struct setting_reader {
	const char *key;
	/* @cpu is given only to those of a CPU. */
	char *(*read)(const struct log_fact *facts, const char *key, int cpu);
	enum { OF_MACHINE, OF_CPU, OF_WORDS } form;
};

/* A NULL key ends these. */
extern const struct setting_reader machine_readers[], recording_readers[];

char *setting_of_irq(const struct log_fact *facts, u32 irq);
char *setting_of_quota(const struct log_fact *facts, u32 pid);
char *setting_of_duration(s64 ns);

#endif
