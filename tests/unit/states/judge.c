// SPDX-License-Identifier: MIT
#include "tests/unit/states/judge.h"

#include "lib/model/review.h"

#define LINES_BEFORE 14
#define LINES_AFTER 5

/* What the lines so far say of a CPU, or of the task that has a tid. */
struct subject {
	bool is_cpu;
	u32 id; /* the CPU or the tid */
	bool lost_switch; /* one of its switches, early or late, is not kept */
	bool mentioned;
	bool switched;
	bool switched_out;
	bool waking; /* it is between sched_waking or its fork, and sched_wakeup */
	bool forking;
	u64 interrupts; /* the kinds that a CPU is in */
	size_t last_line; /* of a CPU's that are kept and bear on states */
};

struct judge {
	const struct degraded *trace;
	struct recording *recording;
	struct playback *playback;
	struct text *report;
	size_t line; /* the last that has happened, whether it is kept or not */
	u64 unrelated_kinds;
	u64 visible_interrupts; /* the kinds with an entry or an exit kept */
	bool splits_interrupts; /* some kind lacks its entries or its exits */
	bool has_scheduler; /* every switch, wake-up and migration is kept */
	bool is_complete; /* so is every fork, exit and interrupt */
	struct subject cpus[MOST_CPUS];
	struct subject tasks[MOST_TIDS + 1]; /* the last stands for idle tasks */
};

static struct subject *task_of(struct judge *judge, u32 tid)
{
	return &judge->tasks[tid ? recording_slot(judge->recording, tid) :
				   MOST_TIDS];
}

static void find_kept_roles(struct judge *judge)
{
	const struct degraded *trace = judge->trace;
	u32 lacking = 0;

	for (size_t i = 0; i < judge->recording->kinds.count; i++) {
		enum kind_role role =
			degraded_role(judge->recording->kinds.at[i]);

		if (role == ROLE_UNRELATED)
			judge->unrelated_kinds |= BIT(i);
		if (trace->removed_kinds & BIT(i))
			lacking |= BIT(role);
	}
	judge->has_scheduler =
		!(trace->degradations & (FILTER_TASKS | FILTER_CPUS)) &&
		!(lacking & BIT(ROLE_SCHEDULER));
	judge->is_complete =
		judge->has_scheduler &&
		!(lacking & (BIT(ROLE_LIFE) | BIT(ROLE_INTERRUPT)));
}

static void find_kept_lines(struct judge *judge)
{
	u64 entries = 0, exits = 0;

	for (size_t i = 0; i < judge->recording->lines.count; i++) {
		const struct trace_line *line = &judge->recording->lines.at[i];

		if (judge->trace->kept[i]) {
			if (!(judge->unrelated_kinds & BIT(line->kind)))
				judge->cpus[line->cpu].last_line = i;
			entries |= line->enters;
			exits |= line->exits;
		} else if (line_is(judge->recording, line, "sched_switch")) {
			judge->cpus[line->cpu].lost_switch = true;
			task_of(judge, line->tid)->lost_switch = true;
			task_of(judge, line->target)->lost_switch = true;
		}
	}
	judge->visible_interrupts = entries | exits;
	judge->splits_interrupts = entries != exits;
}

static void follow_line(struct judge *judge)
{
	const struct recording *recording = judge->recording;
	const struct trace_line *line = &recording->lines.at[judge->line];
	struct subject *cpu = &judge->cpus[line->cpu];
	struct subject *task = task_of(judge, line->tid);
	struct subject *target = task_of(judge, line->target);

	cpu->interrupts = (cpu->interrupts | line->enters) & ~line->exits;
	if (line_is(recording, line, "sched_switch")) {
		cpu->switched = task->switched = target->switched = true;
		task->switched_out = true;
	} else if (line_is(recording, line, "task_newtask")) {
		*target = (struct subject){ .id = target->id,
					    .lost_switch = target->lost_switch,
					    .waking = true,
					    .forking = true };
	} else if (line_is(recording, line, "sched_waking")) {
		target->waking = true;
	} else if (line_is(recording, line, "sched_wakeup") ||
		   line_is(recording, line, "sched_wakeup_new")) {
		target->waking = target->forking = false;
	}
	if (judge->trace->kept[judge->line] &&
	    !(judge->unrelated_kinds & BIT(line->kind))) {
		cpu->mentioned = task->mentioned = true;
		/* These two events do not say what their target is doing. */
		if (!line_is(recording, line, "sched_migrate_task") &&
		    !line_is(recording, line, "task_newtask"))
			target->mentioned = true;
	}
}

static bool has_cpu(enum activity activity)
{
	return activity == ACT_RUNNING || activity == ACT_KERNEL ||
	       activity == ACT_IDLE || activity == ACT_INTERRUPT;
}

/* A task that the model lacks is unknown only until the trace mentions it. */
static bool is_unknown(const struct subject *subject, struct shown_state shown)
{
	return shown.activity == ACT_UNKNOWN || shown.activity == ACT_LOST ||
	       (shown.activity == ACT_NONE &&
		(subject->is_cpu || !subject->mentioned));
}

/* Time in a kind of interrupt that left no event may go to what it interrupted. */
static bool is_true_on_cpu(const struct judge *judge,
			   const struct subject *subject,
			   struct true_state truth, struct shown_state shown)
{
	const struct subject *cpu = subject->is_cpu ? subject :
						      &judge->cpus[truth.who];

	if (shown.who != truth.who && shown.who != NO_WHO)
		return false;
	if (shown.activity == ACT_INTERRUPT)
		return truth.interrupted;
	if (truth.interrupted && cpu->interrupts & judge->visible_interrupts)
		return false;
	return truth.activity ==
	       (shown.activity == ACT_KERNEL ? ACT_RUNNING : shown.activity);
}

static bool is_true(const struct judge *judge, const struct subject *subject,
		    struct true_state truth, struct shown_state shown)
{
	if (has_cpu(truth.activity))
		return is_true_on_cpu(judge, subject, truth, shown);
	if (subject->forking && shown.activity == ACT_NONE)
		return true;
	if (subject->waking)
		return shown.activity == ACT_READY ||
		       activity_is_asleep(shown.activity);
	if (truth.activity == ACT_BLOCKED)
		return activity_is_asleep(shown.activity);
	return shown.activity == truth.activity;
}

static bool is_queued(const struct subject *subject, struct true_state truth,
		      struct shown_state shown)
{
	return truth.activity == ACT_READY && shown.activity == ACT_READY &&
	       !subject->waking;
}

/* These three return what is wrong, or NULL. */
static const char *check_rule(const struct judge *judge,
			      const struct subject *subject,
			      struct true_state truth, struct shown_state shown)
{
	const struct model *model = judge->playback->model;

	if (is_unknown(subject, shown) || model_infers(model, shown.activity))
		return NULL;
	if (!is_true(judge, subject, truth, shown))
		return "a wrong state is not marked as inferred";
	if (is_queued(subject, truth, shown) && shown.who != NO_WHO &&
	    shown.who != truth.who && !model_infers_ready_cpu(model))
		return "a ready task's wrong CPU is not marked as inferred";
	return NULL;
}

/* No mark excuses a mistake about who has a CPU, if no switch is missing. */
static const char *check_switches(const struct judge *judge,
				  const struct subject *subject,
				  struct true_state truth,
				  struct shown_state shown)
{
	if (subject->lost_switch || !subject->switched)
		return NULL;
	if (!has_cpu(truth.activity))
		return has_cpu(shown.activity) ?
			       "all its switches are kept, yet it is shown on a CPU" :
			       NULL;
	/* A CPU's state names its task only outside interrupts. */
	if (subject->is_cpu && shown.activity == ACT_INTERRUPT)
		return NULL;
	if (!subject->is_cpu && judge->splits_interrupts &&
	    is_unknown(subject, shown))
		return NULL;
	if (shown.who != truth.who ||
	    (!subject->is_cpu && !has_cpu(shown.activity)))
		return "all its switches are kept, yet who has the CPU is wrong or unknown";
	return NULL;
}

static const char *check_known(const struct judge *judge,
			       const struct subject *subject,
			       struct true_state truth,
			       struct shown_state shown)
{
	bool is_due = subject->is_cpu ? subject->mentioned :
					subject->switched_out;

	if (!is_due || !(has_cpu(truth.activity) ? judge->is_complete :
						   judge->has_scheduler))
		return NULL;
	if (is_unknown(subject, shown) ||
	    (is_queued(subject, truth, shown) && shown.who == NO_WHO))
		return "the trace shows the state, yet it is unknown";
	return NULL;
}

/* After a CPU's last line, nothing shows that it was still being recorded. */
static bool is_past_end(const struct judge *judge,
			const struct subject *subject, struct true_state truth)
{
	if (!subject->is_cpu && truth.who == NO_WHO)
		return false;
	return judge->line >=
	       judge->cpus[subject->is_cpu ? subject->id : truth.who].last_line;
}

/* A truth that was taken from the model is unknown only where the model may be. */
static const char *find_fault(const struct judge *judge,
			      const struct subject *subject,
			      struct true_state truth, struct shown_state shown)
{
	const char *fault;

	if (truth.activity == ACT_UNKNOWN)
		return judge->is_complete ?
			       check_known(judge, subject, truth, shown) :
			       NULL;
	fault = check_rule(judge, subject, truth, shown);
	if (is_unknown(subject, shown) && is_past_end(judge, subject, truth))
		return fault;
	fault = fault ?: check_switches(judge, subject, truth, shown);
	return fault ?: check_known(judge, subject, truth, shown);
}

static void report_lines(const struct judge *judge)
{
	const struct recording *recording = judge->recording;
	size_t first = judge->line - MIN(judge->line, LINES_BEFORE);
	size_t end = MIN(judge->line + 1 + LINES_AFTER, recording->lines.count);

	text_add(
		judge->report,
		"The moment follows the line with >.  The trace lacks those with -.\n");
	for (size_t i = first; i < end; i++)
		text_printf(judge->report, "%c%c%s",
			    i == judge->line ? '>' : ' ',
			    judge->trace->kept[i] ? ' ' : '-',
			    recording->lines.at[i].text);
}

static bool judge_state(const struct judge *judge,
			const struct subject *subject, struct true_state truth,
			struct shown_state shown)
{
	const char *who = subject->is_cpu ? "tid" : "CPU";
	const char *fault = find_fault(judge, subject, truth, shown);
	s64 ns = judge->recording->lines.at[judge->line].ns;

	if (!fault)
		return true;
	text_printf(judge->report, "%s %u after %.6f: %s\n",
		    subject->is_cpu ? "CPU" : "Task", subject->id,
		    (double)ns / NSEC_PER_SEC, fault);
	text_printf(judge->report,
		    "  truth: %s%s, %s %d\n  model: %s, %s %" PRId64 "\n",
		    activity_name(truth.activity),
		    truth.interrupted ? " and interrupted" : "", who, truth.who,
		    activity_name(shown.activity), who, shown.who);
	report_lines(judge);
	return false;
}

/* Of the model's tasks with one tid, all but the latest that exists must be gone. */
static bool judge_tasks(const struct judge *judge, const struct moment *truth)
{
	static const struct true_state gone = { ACT_NONE, .who = NO_WHO };
	static const struct shown_state absent = { ACT_NONE, NO_WHO };
	u64 judged = BIT(MOST_TIDS);

	for (size_t i = judge->playback->tasks.count; i--;) {
		const struct shown_task *task = &judge->playback->tasks.at[i];
		struct subject former;
		bool ok;

		if (task->state.activity == ACT_NONE || task->slot == MOST_TIDS)
			continue;
		former = (struct subject){ .id = judge->tasks[task->slot].id };
		if (judged & BIT(task->slot))
			ok = judge_state(judge, &former, gone, task->state);
		else
			ok = judge_state(judge, &judge->tasks[task->slot],
					 truth->tasks[task->slot], task->state);
		if (!ok)
			return false;
		judged |= BIT(task->slot);
	}
	for (u32 slot = 0; slot < judge->recording->tid_count; slot++)
		if (!(judged & BIT(slot)) &&
		    !judge_state(judge, &judge->tasks[slot], truth->tasks[slot],
				 absent))
			return false;
	return true;
}

static bool judge_moment(const struct judge *judge)
{
	const struct moment *truth = &judge->recording->truth.at[judge->line];

	for (u32 cpu = 0; cpu < judge->recording->cpus; cpu++)
		if (!judge_state(judge, &judge->cpus[cpu], truth->cpus[cpu],
				 judge->playback->cpus[cpu]))
			return false;
	return judge_tasks(judge, truth);
}

/* Judges from the end of a line's microsecond until the next line. */
static bool judge_interval(const struct judge *judge)
{
	const struct trace_line *line =
		&judge->recording->lines.at[judge->line];
	struct playback *playback = judge->playback;

	if (line->ns < playback->start_ns || line->ns >= playback->end_ns)
		return true;
	for (s64 ns = line->ns + NSEC_PER_USEC - 1; ns < line[1].ns;
	     ns = playback_next_ns(playback)) {
		playback_advance(playback, ns);
		if (!judge_moment(judge))
			return false;
	}
	return true;
}

static bool judge_marks(const struct judge *judge)
{
	const struct model *model = judge->playback->model;
	size_t before = judge->report->count;

	for (enum activity activity = 0; activity < ACT_COUNT; activity++) {
		bool off_cpu = activity == ACT_READY ||
			       activity_is_asleep(activity);

		if (model_infers(model, activity) &&
		    (off_cpu ? judge->has_scheduler : judge->is_complete))
			text_printf(
				judge->report,
				"The trace shows the state %s, yet it is inferred\n",
				activity_name(activity));
	}
	if (judge->has_scheduler && model_infers_ready_cpu(model))
		text_add(
			judge->report,
			"The trace shows ready tasks' CPUs, yet they are inferred\n");
	if (judge->is_complete && model_contradictions(model))
		text_printf(judge->report,
			    "A complete trace has %" PRIu64 " contradictions\n",
			    model_contradictions(model));
	return judge->report->count == before;
}

/* A log that ended early or began late would be judged on less. */
static bool judge_extent(const struct judge *judge)
{
	for (size_t i = 0; i < judge->recording->lines.count; i++) {
		const struct trace_line *line = &judge->recording->lines.at[i];

		if (judge->trace->kept[i] &&
		    !(judge->unrelated_kinds & BIT(line->kind)) &&
		    (line->ns < judge->playback->start_ns ||
		     line->ns > judge->playback->end_ns)) {
			text_printf(judge->report,
				    "The log's time leaves out\n%s",
				    line->text);
			return false;
		}
	}
	return true;
}

bool judge_trace(const struct degraded *trace, struct playback *playback,
		 struct text *report)
{
	struct judge judge = { trace, trace->recording, playback, report };

	for (u32 cpu = 0; cpu < MOST_CPUS; cpu++)
		judge.cpus[cpu] = (struct subject){ .is_cpu = true, .id = cpu };
	for (u32 slot = 0; slot < judge.recording->tid_count; slot++)
		judge.tasks[slot].id = judge.recording->tids[slot];
	find_kept_roles(&judge);
	find_kept_lines(&judge);
	for (; judge.line + 1 < judge.recording->lines.count; judge.line++) {
		follow_line(&judge);
		if (!judge_interval(&judge))
			return false;
	}
	return judge_extent(&judge) && judge_marks(&judge);
}
