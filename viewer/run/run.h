/* SPDX-License-Identifier: MIT */
/*
 * A run is one or more logs, judged as a whole: every cycle of each chosen thread.
 * The logs are read one at a time, and the run's sums outlast them.  Its memory grows
 * with the threads and the logs, and not with the cycles.
 */
#ifndef RUN_RUN_H
#define RUN_RUN_H

#include "lib/base/histogram.h"
#include "viewer/input/parts.h"
#include "viewer/run/stages.h"
#include "viewer/run/tail.h"

/* A string is as the user typed it, or NULL. */
struct run_options {
	const char *thread;
	const char *from;
	const char *to;
	const char *sysroot;
	const cpu_set_t *cpus; /* or NULL for all */
	s64 deadline_ns; /* for the response; or 0 */
	s64 max_latency_ns; /* or 0 */
	enum cycle_measure measure; /* by which a tail is ranked */
	struct cycle_marks marks;
	/* Adds the threads whose names it likes, whatever their priority; or NULL. */
	bool (*also)(void *arg, const char *comm);
	void *also_arg;
};

/* A thread's latencies, or its responses. */
struct run_times {
	struct histogram all; /* empty for the latency of marked cycles */
	s64 min_ns;
	double sum_ns;
	u64 over; /* the options' limit for it, or a deadline of the thread's own */
	u64 skipped_over; /* skipped releases that had already waited longer */
	struct cycle_place longest;
};

struct run_thread {
	size_t number; /* from 0, as they are found; it is good for an index */
	char *comm; /* not safe to print; or NULL */
	u32 tid; /* in the first log that has it */
	u8 prio;
	u8 policy;
	enum cycle_kind kind;
	s64 period_ns; /* or 0 */
	bool keeps_period;
	u64 chief_cycles; /* of the loop that has that period */
	s64 deadline_ns; /* the options', or its own; or 0 */

	u64 cycles;
	u64 missed; /* over a limit */
	u64 late; /* over a limit, or else unusual; the tail has these */
	u64 unknown; /* as in `why`; never 0 if there is a doubt */
	u64 skipped;
	u64 failed_frames; /* overruns and underruns */
	u64 gaps; /* between two logs, in which it ran on */
	enum loop_doubt
		doubt; /* the first reason why it may have had other late cycles */
	struct cycle_place
		doubted; /* what may be a long cycle, if that is the doubt */
	/* These are not counted, but would have been late.  A cycle may be all zeros. */
	struct cycle_place start_up;
	struct cycle_place last; /* it lasts until latest_ns */
	struct cycle_place long_gap; /* after a release that came late itself */
	s64 silent_ns; /* for which its steady loop had no release, until a log ended */
	s64 design_ns; /* the most that it often takes, if that is far above its median; or 0 */
	bool is_timed; /* by a timer of its own */
	bool lacks_timers; /* so a timer's lateness is in none of its times */
	struct run_times times[CYCLE_MEASURES];
	struct tail tail;
	bool is_culprit; /* of its own worst cycle, and of another thread's late ones */
	struct stages stages;

	/* In the last log that has it. */
	size_t part;
	u32 task;
	u32 last_tid;
	s64 last_to_ns; /* where its last cycle ends */
	bool outlives_part;
	bool is_cut_by_end;
};

/* What stands between a log and an all-clear, for any thread. */
struct run_flaws {
	u64 dropped; /* events */
	bool has_loss; /* so perhaps of an unknown number */
	bool hides_losses; /* an import that would not show one */
	bool is_cut;
	bool is_damaged;
	bool is_partial; /* an import that left something unread */
};

struct run_part {
	const struct input_part *input; /* its path, and its place in the run */
	struct facts facts;
	struct run_flaws flaws;
	char *omissions; /* what it leaves out, in safe sentences */
	bool is_selected; /* --from and --to leave some of it */
	u64 cycles; /* of the run's threads */

	/* These are NULL except while the log is read. */
	struct model *model;
	struct symbols *symbols;
	struct cycle_scan *scan;
	struct explainer *explainer;
};

/* Which threads a run has. */
enum run_choice {
	RUN_NAMED, /* by --thread */
	RUN_REALTIME, /* the user's, and those with marked cycles */
	RUN_NORMAL, /* it has no real-time thread, so the user's paced loops */
};

/* The threads that the user may have meant, but that the run does not have. */
struct run_omissions {
	u64 without_cycles; /* real-time ones */
	u64 normal; /* that have cycles */
	u64 namesakes; /* those of them that --thread names, but for idle main threads */
	/* The normal one that was held up longest, if that may have starved it. */
	s64 late_ns; /* or 0 */
	u32 late_tid;
	char late_comm[RECORD_COMM_SIZE + 1];
};

/* Each string in this, at any depth, must be taken out by html_redact_run(). */
struct whole_run {
	struct run_options options;
	struct input_parts input;
	ARRAY(struct run_part) parts;
	s64 end_ns; /* on the run's own time, which is 0 where its first log begins */
	/* In the end, the latest comes first, then those in doubt, then the rest. */
	ARRAY(struct run_thread *) threads;
	enum run_choice choice;
	bool has_named_thread; /* --thread matches a task, with cycles or without */
	bool has_realtime; /* so it takes no more normal threads */
	bool has_warned_of_symbols;
	bool is_rewound; /* so it has given its warnings */
	struct run_omissions omitted;
};

/* For a command that needs more than the sums.  Any member may be NULL. */
struct run_observer {
	/* judged->thread is a struct run_thread.  A thread's cycles come in their order. */
	void (*take_cycle)(void *arg, const struct run_part *part,
			   const struct judged_cycle *judged);
	/* The sums include the log, which is still open.  Its cycles can be explained. */
	void (*end_part)(void *arg, const struct whole_run *run,
			 const struct run_part *part);
	void *arg;
};

/*
 * Finds and orders the logs that @names and a NULL give, so that run->parts and
 * run->end_ns are known.  Call whole_run_free() even if it fails.
 */
int whole_run_open(struct whole_run *run, char *const *names,
		   const struct input_options *input,
		   const struct run_options *options, struct error *err);
/* Reads each log, and warns of what is amiss with it.  It is no error to find no thread. */
int whole_run_read(struct whole_run *run, const struct run_observer *observer,
		   struct error *err);
/* Forgets what was read, so that it can be read again with other options. */
void whole_run_rewind(struct whole_run *run);
void whole_run_free(struct whole_run *run);

/* The order in which run->threads end up. */
int run_thread_compare(const struct run_thread *a, const struct run_thread *b);

/* For a @place in @part, which is open.  The result is good until the next call. */
const struct explanation *run_explain(const struct run_part *part,
				      const struct cycle_place *place);

static inline size_t run_part_number(const struct whole_run *run,
				     const struct run_part *part)
{
	return part - run->parts.at;
}

/* The cycle's release, on the run's time. */
static inline s64 run_place_ns(const struct whole_run *run,
			       const struct cycle_place *place)
{
	return run->parts.at[place->part].input->start_ns +
	       place->cycle.from_ns;
}

static inline bool run_part_is_flawed(const struct run_part *part)
{
	const struct run_flaws *flaws = &part->flaws;

	return flaws->has_loss || flaws->hides_losses || flaws->is_cut ||
	       flaws->is_damaged || flaws->is_partial;
}

static inline bool run_thread_has_limit(const struct whole_run *run,
					const struct run_thread *thread)
{
	return thread->deadline_ns || run->options.max_latency_ns;
}

/* A marked cycle has no latency, and a wake-up that the log lacks leaves only a bound. */
static inline bool cycle_has_measure(const struct loop *loop,
				     const struct cycle *cycle,
				     enum cycle_measure measure)
{
	return !(cycle->inferences & INFERS_WAKEUP) &&
	       (measure == BY_RESPONSE || (loop->info.kind != CYCLE_BY_SPAN &&
					   loop->info.kind != CYCLE_BY_EVENTS));
}

static inline enum lateness run_thread_lateness(const struct run_thread *thread)
{
	if (thread->late)
		return LATE;
	return thread->doubt ? CANNOT_TELL : NOT_LATE;
}

#endif
