/* SPDX-License-Identifier: MIT */
/* Merges separate recordings of one boot, record by record.  See log_copy(). */
#ifndef LOG_REWRITE_MERGE_H
#define LOG_REWRITE_MERGE_H

#include "lib/base/cpulist.h"
#include "lib/log/rewrite/numbers.h"
#include "lib/log/rewrite/record_writer.h"

#define MERGE_BATCH 64

/* A loss that a log begins in, which the log before it may have counted. */
struct first_loss {
	u64 count;
	s64 to_ns;
	u32 pid;
	s16 cpu;
	u8 source;
	bool counted;
};

/* One of the logs.  Times count from the start of the earliest. */
struct merge_part {
	const struct log *log;
	size_t number; /* for messages: its place on the command line, from 1 */
	s64 from_ns;
	s64 to_ns;
	cpu_set_t cpus;
	struct own_numbers numbers;
	ARRAY(struct first_loss) first_losses;
	size_t first_losses_met;

	struct log_cursor *cursor; /* while it is being read */
	size_t next;
	size_t count;
	struct log_record batch[MERGE_BATCH];
};

struct merge {
	ARRAY(struct merge_part) parts; /* by from_ns */
	s64 end_ns;
	struct facts facts;
	struct dictionary dictionary;
	struct joint_numbers numbers;
	struct record_writer *writer;
	struct log_entry entry;
};

int log_merge(struct log *const *logs, size_t count, int fd,
	      const struct copy_options *options, struct error *err);

/* merge_plan.c: fills in the parts, facts and dictionary, or refuses the logs. */
int merge_plan(struct merge *merge, struct log *const *logs, size_t count,
	       struct error *err);
int merge_refuse_duplicates(const struct merge_part *a,
			    const struct merge_part *b, const char *whose,
			    u32 id, struct error *err);

/* merge_notes.c */
void merge_notes(struct merge *merge);

/* Makes merge->entry of @record, with the merged log's times and numbers. */
static inline void merge_take(struct merge *merge, struct merge_part *part,
			      const struct log_record *record)
{
	entry_take(&merge->entry, part->log, record);
	entry_shift(&merge->entry, &merge->dictionary, part->from_ns);
	record_renumber(merge->entry.data, &merge->dictionary,
			numbers_translate, &part->numbers);
}

#endif
