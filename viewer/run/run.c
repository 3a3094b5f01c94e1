// SPDX-License-Identifier: MIT
/* Opens each of a run's logs in turn, and puts its threads in order. */
#include "viewer/run/run.h"

#include "lib/base/map.h"
#include "lib/base/sorted.h"
#include "viewer/run/choice.h"
#include "viewer/run/sums.h"
#include "viewer/text/omissions.h"
#include "viewer/text/warn.h"

int whole_run_open(struct whole_run *run, char *const *names,
		   const struct input_options *input,
		   const struct run_options *options, struct error *err)
{
	int ret;

	*run = (struct whole_run){ *options };
	ret = input_parts_prepare(&run->input, names, input, err);
	array_for_each(part, &run->input.all) {
		*array_push(&run->parts) = (struct run_part){ part };
		run->end_ns = part->end_ns;
	}
	return ret;
}

/* A time without an @ is the run's, and not that of each log. */
static int parse_time(const struct run_part *part, const char *text, s64 *ns,
		      struct error *err)
{
	int ret = model_parse_time(part->model, text, ns, err);

	if (!ret && text && *text != '@')
		*ns -= part->input->start_ns;
	return ret;
}

static int options_of(const struct whole_run *run, const struct run_part *part,
		      struct cycle_options *options, struct error *err)
{
	const struct run_options *given = &run->options;

	*options = (struct cycle_options){
		.to_ns = END_OF_TIME,
		.owned = &part->input->owned,
		.cpus = given->cpus,
		.deadline_ns = given->deadline_ns,
		.max_latency_ns = given->max_latency_ns,
		.measure = given->measure,
		.worst = 1,
		.marks = given->marks,
	};
	return parse_time(part, given->from, &options->from_ns, err) ?:
		       parse_time(part, given->to, &options->to_ns, err);
}

static void take_log(struct run_part *part)
{
	const struct log *log = model_log(part->model);
	const struct input_log *input = &part->input->log;
	struct log_status status = log_status(log);
	struct scan_losses losses = cycle_scan_losses(part->scan);
	struct text omissions = {};

	for_each_fact(fact, log_facts(log))
		facts_add(&part->facts, fact->key, fact->value);
	text_all_omissions(&omissions, part->model);
	part->omissions = (char *)text_string(&omissions);
	part->flaws = (struct run_flaws){
		.dropped = losses.events,
		.has_loss = losses.count,
		.hides_losses = log_fact(log, FACT_LOSSES_UNKNOWN),
		.is_cut = status.cut,
		.is_damaged = status.damaged_chunks || input->damaged,
		.is_partial = input->flawed || log_fact(log, "partial"),
	};
}

static int read_cycles(struct whole_run *run, struct run_part *part,
		       const struct run_observer *observer, struct error *err)
{
	struct thread_choice choice;
	struct cycle_options options;
	int ret = options_of(run, part, &options, err);

	if (ret < 0)
		return ret;
	part->is_selected = options.to_ns >= 0 &&
			    options.from_ns <= model_end_ns(part->model);
	thread_choice_make(&choice, run, part, options);
	take_log(part);
	ret = run_add_cycles(run, part, choice.tasks, observer, err);
	part->explainer = explainer_new(part->scan);
	if (!ret && observer->end_part)
		observer->end_part(observer->arg, run, part);
	explainer_free(part->explainer);
	cycle_scan_free(part->scan);
	thread_choice_free(&choice);
	part->explainer = NULL;
	part->scan = NULL;
	return ret;
}

static int read_part(struct whole_run *run, struct run_part *part,
		     const struct run_observer *observer, struct error *err)
{
	const struct input_log *input = &part->input->log;
	int ret = model_open(input->file, false, &part->model, err);

	if (ret < 0) {
		input_name_in_error(input, err);
		return ret;
	}
	part->symbols =
		symbols_open(model_log(part->model), run->options.sysroot);
	ret = read_cycles(run, part, observer, err);
	if (!run->is_rewound)
		warn_of_log(input->path, model_log(part->model), input->flawed);
	/* The logs of one boot have the same programs, and would repeat each other. */
	if (!run->has_warned_of_symbols)
		warn_of_symbols(part->symbols);
	run->has_warned_of_symbols |= !!symbols_notice(part->symbols, 0);
	symbols_close(part->symbols);
	model_close(part->model);
	part->symbols = NULL;
	part->model = NULL;
	return ret;
}

/* A script that reads only the counts must not take a doubt for an all-clear. */
static void settle_doubt(struct run_thread *thread)
{
	thread->unknown += thread->gaps;
	if (thread->gaps && (!thread->doubt || thread->doubt == DOUBT_RESPONSE))
		thread->doubt = DOUBT_LOSS;
	if (thread->silent_ns && thread->is_timed && !thread->doubt)
		thread->doubt = DOUBT_SILENCE;
	if (thread->doubt && thread->doubt != DOUBT_RESPONSE)
		thread->unknown = MAX(thread->unknown, 1);
}

/* A thread that ran long by itself, and so made another late, is not the victim. */
static void find_culprits(const struct whole_run *run)
{
	struct map blamed = {};

	array_for_each(thread, &run->threads)
		array_for_each(group, &(*thread)->tail.groups)
			if ((*group)->culprit_tid != (*thread)->tid)
				map_put(&blamed, (*group)->culprit_tid, true);
	array_for_each(entry, &run->threads) {
		struct run_thread *thread = *entry;

		thread->is_culprit =
			thread->late &&
			map_get(&blamed, thread->tid) != MAP_NONE &&
			thread->tail.groups.at[0]->culprit_tid == thread->tid;
	}
	map_free(&blamed);
}

static s64 worst_late_ns(const struct run_thread *thread)
{
	return thread->tail.groups.count ? thread->tail.groups.at[0]->worst_ns :
					   0;
}

int run_thread_compare(const struct run_thread *a, const struct run_thread *b)
{
	int order = COMPARE(run_thread_lateness(b), run_thread_lateness(a));

	order = order ?: COMPARE(a->is_culprit, b->is_culprit);
	/* A program that is started with chrt has real-time threads that are no loops. */
	order = order ?: COMPARE(b->keeps_period, a->keeps_period);
	order = order ?: COMPARE(worst_late_ns(b), worst_late_ns(a));
	order = order ?: COMPARE(a->prio, b->prio);
	return order ?: COMPARE(a->number, b->number);
}

static int by_urgency(const void *left, const void *right)
{
	return run_thread_compare(*(struct run_thread *const *)left,
				  *(struct run_thread *const *)right);
}

int whole_run_read(struct whole_run *run, const struct run_observer *observer,
		   struct error *err)
{
	static const struct run_observer nobody;
	int ret = 0;

	array_for_each(part, &run->parts)
		ret = ret ?: read_part(run, part, observer ?: &nobody, err);
	array_for_each(thread, &run->threads)
		settle_doubt(*thread);
	find_culprits(run);
	array_sort(&run->threads, by_urgency);
	if (run->options.thread)
		run->choice = RUN_NAMED;
	else
		run->choice = run->has_realtime ? RUN_REALTIME : RUN_NORMAL;
	return ret;
}

void whole_run_rewind(struct whole_run *run)
{
	array_for_each(entry, &run->threads) {
		struct run_thread *thread = *entry;

		for (size_t m = 0; m < CYCLE_MEASURES; m++)
			histogram_free(&thread->times[m].all);
		tail_free(&thread->tail);
		stages_free(&thread->stages);
		free(thread->comm);
		free(thread);
	}
	array_for_each(part, &run->parts) {
		facts_free(&part->facts);
		free(part->omissions);
		*part = (struct run_part){ part->input };
	}
	free(run->threads.at);
	*run = (struct whole_run){
		run->options,
		run->input,
		run->parts,
		run->end_ns,
		.has_warned_of_symbols = run->has_warned_of_symbols,
		.is_rewound = true,
	};
}

void whole_run_free(struct whole_run *run)
{
	whole_run_rewind(run);
	free(run->parts.at);
	input_parts_free(&run->input);
}

const struct explanation *run_explain(const struct run_part *part,
				      const struct cycle_place *place)
{
	return explainer_explain(part->explainer,
				 cycle_scan_numbered_loop(part->scan,
							  place->loop),
				 &place->cycle, place->measure);
}
