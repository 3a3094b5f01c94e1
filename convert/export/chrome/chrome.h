/* SPDX-License-Identifier: MIT */
/*
 * Writes Trace Event JSON.  Its only rows are threads, whose slices must nest,
 * so each CPU and each kind of a thread's slices gets a made-up thread.
 */
#ifndef CONVERT_EXPORT_CHROME_CHROME_H
#define CONVERT_EXPORT_CHROME_CHROME_H

#include "convert/export/titles.h"
#include "convert/export/values.h"

/* These ids are above PID_MAX_LIMIT, so no task has them. */
#define CPUS_PID 5000000
#define UNKNOWN_PID 5000001
#define FIRST_MADE_UP_TID 6000000

/*
 * A slice is held, and written whole at its end.  Given a begin and an end at
 * the same time, Perfetto would take the end first.
 */
struct held_slice {
	s64 since_ns;
	size_t start; /* in its row's text */
	const struct record_def *opener; /* or NULL */
};

struct chrome_row {
	u32 pid;
	u32 tid;
	ARRAY(struct held_slice) held;
	struct text text; /* the held slices' names and first arguments */
};

struct chrome {
	struct export_walk walk;
	struct map row_numbers; /* by kind and owner */
	ARRAY(struct chrome_row) rows;
	struct map tids; /* that have a row */
	struct map pids; /* that have a name */
	struct text name;
	struct text scratch;
};

/* rows.c.  A pointer to a row is good until the next row is asked for. */
struct chrome_row *chrome_row(struct chrome *chrome, enum track_kind kind,
			      u32 owner);
/* The row of a CPU's tasks and events; NO_CPU has one too. */
struct chrome_row *chrome_cpu_row(struct chrome *chrome, int cpu);
void chrome_free_rows(struct chrome *chrome);

/* Starts a record, and returns the text to add its other keys to. */
struct text *chrome_start(struct chrome *chrome, const char *phase,
			  const struct chrome_row *row, s64 ns);
void chrome_microseconds(struct text *out, const char *key, s64 ns);

/* Closes "args" and the record.  The next record writes its own comma. */
static inline void chrome_end(struct text *out)
{
	json_close(out, '}');
	json_close(out, '}');
	out->count--;
}

static inline struct text *chrome_new_name(struct chrome *chrome)
{
	text_clear(&chrome->name);
	return &chrome->name;
}

#endif
