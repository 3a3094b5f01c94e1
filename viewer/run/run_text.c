// SPDX-License-Identifier: MIT
/* The phrases for a run's threads, places and groups. */
#include "viewer/run/run_text.h"

#include "viewer/text/why/answer.h"

void text_run_thread(struct text *text, const struct run_thread *thread)
{
	if (thread->comm)
		text_untrusted(text, thread->comm, SIZE_MAX);
	else
		text_add(text, "tid");
	text_printf(text, " %u", thread->tid);
}

void text_run_cycles(struct text *text, const struct run_thread *thread)
{
	bool has_gaps = thread->kind == CYCLE_BY_GAP ||
			thread->kind == CYCLE_BY_STARVATION;

	text_grouped(text, thread->cycles);
	text_printf(text, " %s%s", has_gaps ? "gap" : "cycle",
		    thread->cycles == 1 ? "" : "s");
	if (has_gaps || !thread->keeps_period)
		return;
	text_add(text, " of ");
	text_duration(text, thread->period_ns);
}

static void text_limits(struct text *text, const struct whole_run *run,
			const struct run_thread *thread)
{
	s64 latency_ns = run->options.max_latency_ns;

	text_add(text, " over ");
	if (thread->deadline_ns && !run->options.deadline_ns)
		text_add(text, "its deadline of ");
	if (thread->deadline_ns)
		text_duration(text, thread->deadline_ns);
	if (!latency_ns)
		return;
	text_add(text,
		 thread->deadline_ns ? " or a latency of " : "a latency of ");
	text_duration(text, latency_ns);
}

void text_run_verdict(struct text *text, const struct whole_run *run,
		      const struct run_thread *thread)
{
	bool has_limit = run_thread_has_limit(run, thread);
	bool is_sure = !thread->doubt || thread->doubt == DOUBT_RESPONSE;

	if (!thread->late && thread->doubt) {
		text_add(text, is_sure ? "none started late" : "cannot tell");
		return;
	}
	text_add(text, is_sure ? "" : "at least ");
	if (thread->late > thread->missed) {
		text_grouped(text, thread->late);
		text_add(text, has_limit ? " late, " : " late");
	} else if (!has_limit) {
		text_add(text, "none unusual");
	}
	if (has_limit) {
		if (thread->missed)
			text_grouped(text, thread->missed);
		else
			text_add(text, "none");
		text_limits(text, run, thread);
	}
	if (!thread->late && cycle_ns(&thread->start_up.cycle))
		text_add(text, " after its start-up");
}

void text_run_place(struct text *text, const struct whole_run *run,
		    const struct cycle_place *place)
{
	const char *path = run->parts.at[place->part].input->log.path;

	text_seconds(text, place->cycle.from_ns, 6);
	text_add(text, " s");
	if (run->parts.count == 1)
		return;
	text_add(text, " of ");
	text_untrusted(text, run->input.is_one_folder ? basename(path) : path,
		       SIZE_MAX);
}

const char *tail_group_name(const struct tail_group *group)
{
	static const char *const plain[][2] = {
		{ "preemptor", "preempted" },
		{ "waker", "waiting" },
		{ "fault", "faults" },
		{ "handler", "signal" },
	};

	if (group->is_inversion)
		return cause_name(CAUSE_INVERSION);
	/* What a lock's holder did is not what held the thread up. */
	if (!group->reason || group->cause == CAUSE_LOCK)
		return cause_name(group->cause);
	for (size_t i = 0; i < ARRAY_SIZE(plain); i++)
		if (!strcmp(group->reason, plain[i][0]))
			return plain[i][1];
	return group->reason;
}

s64 run_group_period_ns(const struct run_thread *thread,
			const struct tail_group *group)
{
	return recurrence_period_ns(&group->recurrence, thread->period_ns);
}

void text_period(struct text *text, s64 ns)
{
	if (ns < NSEC_PER_SEC - NSEC_PER_MSEC / 2) {
		text_duration(text, ns);
		return;
	}
	text_seconds(text, ns + NSEC_PER_MSEC / 2, 3);
	text_add(text, " s");
}
