// SPDX-License-Identifier: MIT
#include "viewer/why/long_runs.h"

/* A part, beside the same part of the median cycle. */
struct comparison {
	const struct explanation *explanation;
	struct part *part;
	const struct part *usual;
	s64 excess_ns;
};

/* Returns false if @part has too little of the delay to need a reason. */
static bool compare(struct comparison *comparison,
		    const struct explanation *explanation, struct part *part)
{
	static const struct part nothing = { .run.fork.task = NO_TASK };
	s64 delay_ns = interval_ns(explanation->time);
	const struct part *usual = NULL;

	if (!explanation->unusual ||
	    (explanation->compared && !explanation->by_excess))
		return false;
	if (explanation->compared) {
		usual = parts_find_like(&explanation->usual, part);
		delay_ns -= explanation_usual_ns(explanation);
	}
	usual = usual ?: &nothing;
	*comparison = (struct comparison){ explanation, part, usual,
					   part->ns - usual->ns };
	return comparison->excess_ns > delay_ns / NEGLIGIBLE_SHARE;
}

/* A loop writes to most of its pages in each cycle, so a fork costs the next most. */
static bool follows_fork(const struct explanation *explanation,
			 const struct part *part, s64 from_ns)
{
	s64 period_ns = explanation->loop ? explanation->loop->period_ns : 0;

	return part->run.fork.task != NO_TASK &&
	       part->run.fork.from_ns >= from_ns - (period_ns ?: LOOK_BACK_NS);
}

/* A fork that the median cycle follows too has not made the difference. */
static bool has_unusual_fork(const struct comparison *comparison)
{
	const struct explanation *explanation = comparison->explanation;

	return follows_fork(explanation, comparison->part,
			    explanation->time.from_ns) &&
	       !(explanation->compared &&
		 follows_fork(explanation, comparison->usual,
			      explanation->loop->usual.from_ns));
}

/* Whether the further faults can have taken most of the excess. */
static bool faults_account_for(const struct comparison *comparison)
{
	const struct part *usual = comparison->usual;
	u64 faults = comparison->part->run.faults;
	s64 each_ns = ASSUMED_FAULT_NS;

	if (faults <= usual->run.faults)
		return false;
	/* The usual faults fit into the usual run, which bounds what one costs. */
	if (usual->run.faults)
		each_ns = MIN(each_ns, 2 * usual->ns / (s64)usual->run.faults);
	return (double)(faults - usual->run.faults) * (double)each_ns >=
	       (double)comparison->excess_ns;
}

/* After a fork a thread faults on its stack at least, so a log with no count has none. */
static bool hides_faults(const struct comparison *comparison)
{
	const struct explanation *explanation = comparison->explanation;

	return !model_has_class(explanation->model, CLASS_VM) &&
	       (!cycle_scan_saw(explanation->scan, EV_FAULT_COUNT) ||
		!prio_is_realtime(comparison->part->finding.prio));
}

static bool implies_faults(const struct comparison *comparison)
{
	const struct part *part = comparison->part;

	return comparison->explanation->compared && hides_faults(comparison) &&
	       has_unusual_fork(comparison) &&
	       part->run.fork.from_ns <= part->longest.from_ns;
}

/* The mean, or 0 if the frequency is unknown for some of the part. */
static u32 mean_khz(const struct part *part)
{
	if (!part->ns || part->run.clocked_ns < part->ns)
		return 0;
	return (u32)(part->run.khz_ns / (double)part->ns + 0.5);
}

/* Whether the usual frequency would have saved most of the excess. */
static bool frequency_accounts_for(const struct comparison *comparison)
{
	const struct part *part = comparison->part;
	const struct finding *finding = &part->finding;

	return finding->usual_khz &&
	       (double)part->ns *
			       (1 - (double)finding->khz / finding->usual_khz) >
		       (double)comparison->excess_ns / 2;
}

/* Little but a fork makes locked memory fault, and it may be written much later. */
static bool is_due_to_fork(const struct comparison *comparison)
{
	const struct run_evidence *run = &comparison->part->run;

	return has_unusual_fork(comparison) ||
	       (run->locked && run->fork.task != NO_TASK);
}

static void blame(struct parts *parts, struct part *part, u32 culprit)
{
	part->culprit = culprit;
	array_for_each(child, &part->children)
		blame(parts, &parts->all.at[*child], culprit);
}

static void blame_fork(struct parts *parts, const struct comparison *comparison)
{
	struct part *part = comparison->part;

	part->finding.inferred |= !has_unusual_fork(comparison);
	part->finding.is.reason = REASON_FORK_FAULT;
	part->finding.is.other = part->run.fork.task;
	blame(parts, part, part->run.fork.task);
}

static void name_counted_faults(struct parts *parts, struct part *parent,
				const struct comparison *comparison)
{
	struct part *part = comparison->part;

	part->finding.is.reason = REASON_FAULT;
	part->finding.is.cause = CAUSE_FAULTS;
	part->finding.inferred = true;
	part->finding.untimed = true;
	if (parent->finding.is.reason == REASON_CAUSE)
		parent->finding.is.cause = CAUSE_FAULTS;
	if (is_due_to_fork(comparison))
		blame_fork(parts, comparison);
}

static void name_run(struct parts *parts, struct part *parent,
		     const struct comparison *comparison)
{
	const struct explanation *explanation = comparison->explanation;
	struct part *part = comparison->part;
	struct finding *finding = &part->finding;
	u32 khz = mean_khz(part), usual_khz = mean_khz(comparison->usual);

	/* The vm class has already taken each fault out of the running. */
	if (!model_has_class(explanation->model, CLASS_VM) &&
	    part->run.faults > comparison->usual->run.faults)
		finding->faults = MIN(part->run.faults, UINT32_MAX);
	if (khz && khz < usual_khz - usual_khz / NOISE_WORK_SHARE) {
		finding->khz = khz;
		finding->usual_khz = usual_khz;
	}
	if (frequency_accounts_for(comparison))
		finding->is.reason = REASON_LOW_FREQUENCY;
	else if (finding->faults ? faults_account_for(comparison) :
				   implies_faults(comparison))
		name_counted_faults(parts, parent, comparison);
}

static void name_children(struct explanation *explanation, struct part *parent)
{
	struct parts *parts = &explanation->parts;

	array_for_each(child, &parent->children) {
		struct part *part = &parts->all.at[*child];
		enum reason reason = part->finding.is.reason;
		struct comparison comparison;

		part->finding.locked = part->run.locked;
		if (reason != REASON_RUNNING && reason != REASON_FAULT)
			name_children(explanation, part);
		else if (!compare(&comparison, explanation, part))
			continue;
		else if (reason == REASON_RUNNING)
			name_run(parts, parent, &comparison);
		else if (is_due_to_fork(&comparison))
			blame_fork(parts, &comparison);
	}
}

/* Of all that copy_process() does, only the copy of the memory takes this lock. */
static bool waits_for_fork(const struct finding *finding)
{
	return finding->is.reason == REASON_LOCK && finding->stack &&
	       finding->stack->lock && finding->end_stack &&
	       !strcmp(finding->stack->lock, "mmap_lock") &&
	       code_stack_has_function(finding->end_stack, "copy_process");
}

/* A FORK event comes at the fork's end, which a thread that it woke may put off. */
static void add_unfinished_forks(struct parts *parts)
{
	array_for_each(wait, &parts->all) {
		struct process_fork fork = { wait->longest.from_ns,
					     wait->finding.is.other };

		if (!waits_for_fork(&wait->finding))
			continue;
		array_for_each(part, &parts->all)
			if (part->finding.is.task == wait->finding.is.task &&
			    part->latest.to_ns > fork.from_ns &&
			    (part->run.fork.task == NO_TASK ||
			     part->run.fork.from_ns < fork.from_ns))
				part->run.fork = fork;
	}
}

void long_runs_name(struct explanation *explanation)
{
	add_unfinished_forks(&explanation->parts);
	name_children(explanation, explanation->parts.all.at);
}

static bool keeps_cpu(const struct task_history *own, struct interval whole)
{
	struct interval piece;

	for_each_piece(phase, piece, &own->phases, whole)
		if (phase->activity != ACT_RUNNING &&
		    phase->activity != ACT_INTERRUPT)
			return false;
	return true;
}

/* The first count after @part, unless most of the run that it covers is later. */
static void add_late_count(struct state_history *history, struct part *part)
{
	s64 from_ns = part->latest.to_ns;
	const struct task_history *own;
	const struct fault_count *count;
	size_t at;

	state_history_slice(history, (struct interval){ from_ns - 1, from_ns });
	own = state_history_task(history, part->finding.is.task);
	at = state_history_find(own->fault_counts.at, own->fault_counts.count,
				sizeof(*count), from_ns - 1);
	if (at < own->fault_counts.count &&
	    own->fault_counts.at[at].from_ns < from_ns)
		at++;
	if (at == own->fault_counts.count)
		return;
	count = &own->fault_counts.at[at];
	if (count->counted_ns < from_ns + MIN(part->ns, LONGEST_TICK_NS) &&
	    keeps_cpu(own, (struct interval){ from_ns, count->counted_ns })) {
		part->run.faults += count->count;
		part->run.locked = count->locked;
	}
}

void long_runs_add_late_counts(struct explanation *explanation,
			       struct state_history *history)
{
	struct comparison comparison;

	if (!cycle_scan_saw(explanation->scan, EV_FAULT_COUNT))
		return;
	array_for_each(part, &explanation->parts.all)
		if (part->finding.is.reason == REASON_RUNNING &&
		    compare(&comparison, explanation, part))
			add_late_count(history, part);
}
