// SPDX-License-Identifier: MIT
#include "viewer/report/html/lanes.h"

#include "viewer/text/why/answer.h"

/* What comes just before and after a cycle shows where its delay began. */
#define MARGIN_SHARE 12

static void join(struct html_bar *to, const struct html_bar *next)
{
	to->time.to_ns = next->time.to_ns;
	to->changes += next->changes + 1;
	for (int state = 0; state < HTML_STATES; state++)
		to->ns[state] += next->ns[state];
	for (int state = 0; state < HTML_STATES; state++)
		if (to->ns[state] > to->ns[to->state])
			to->state = state;
}

static bool is_short(const struct html_lane *lane, const struct html_bar *bar)
{
	return interval_ns(bar->time) < lane->grain_ns;
}

static void join_short_bars(struct html_lane *lane)
{
	struct html_bar *last = lane->bars;

	for (size_t i = 1; i < lane->count; i++)
		if (is_short(lane, last) && is_short(lane, &lane->bars[i]))
			join(last, &lane->bars[i]);
		else
			*++last = lane->bars[i];
	lane->count = last - lane->bars + 1;
}

/* It frees a quarter of the bars, so that it is seldom needed. */
static void coarsen(struct html_lane *lane)
{
	join_short_bars(lane);
	while (lane->count > HTML_MOST_BARS * 3 / 4) {
		lane->grain_ns += lane->grain_ns / 4 + 1;
		join_short_bars(lane);
	}
}

void html_lane_add(struct html_lane *lane, struct interval piece,
		   enum html_state state, u32 who)
{
	struct html_bar *last = lane->count ? &lane->bars[lane->count - 1] :
					      NULL;
	struct html_bar bar = { piece, .state = state, .who = who };

	if (interval_ns(piece) <= 0)
		return;
	if (last && !last->changes && last->state == state &&
	    last->who == who) {
		last->time.to_ns = piece.to_ns;
		last->ns[state] += interval_ns(piece);
		return;
	}
	if (lane->count == HTML_MOST_BARS)
		coarsen(lane);
	bar.ns[state] = interval_ns(piece);
	lane->bars[lane->count++] = bar;
}

static enum html_state state_of(enum activity activity)
{
	static const enum html_state states[ACT_COUNT] = {
		[ACT_NONE] = HTML_ABSENT,	  [ACT_UNKNOWN] = HTML_UNKNOWN,
		[ACT_LOST] = HTML_UNKNOWN,	  [ACT_IDLE] = HTML_IDLE,
		[ACT_RUNNING] = HTML_RUNNING,	  [ACT_KERNEL] = HTML_RUNNING,
		[ACT_INTERRUPT] = HTML_INTERRUPT, [ACT_READY] = HTML_READY,
		[ACT_BLOCKED] = HTML_ASLEEP,	  [ACT_IO] = HTML_IO,
		[ACT_STOPPED] = HTML_STOPPED,
	};

	return states[activity];
}

static void read_task(struct html_lane *lane, struct state_history *history)
{
	const struct task_history *own =
		state_history_task(history, lane->task);
	struct interval piece;

	for_each_piece(phase, piece, &own->phases, history->slice) {
		enum html_state state = state_of(phase->activity);
		bool has_cpu = state == HTML_RUNNING || state == HTML_READY ||
			       state == HTML_INTERRUPT;

		if (state == HTML_RUNNING && phase->stalls & ~STALL_LOCK &&
		    state_history_ends_faults(history))
			state = HTML_FAULT;
		html_lane_add(lane, piece, state,
			      has_cpu ? phase->cpu : NO_CPU);
	}
}

static void read_cpu(struct html_lane *lane, struct state_history *history,
		     u32 explained)
{
	const struct cpu_history *own = state_history_cpu(history, lane->cpu);
	struct interval piece;

	if (!own) {
		html_lane_add(lane, history->slice, HTML_UNKNOWN, NO_TASK);
		return;
	}
	for_each_piece(phase, piece, &own->phases, history->slice) {
		enum html_state state = state_of(phase->activity);

		if (state == HTML_RUNNING && phase->task != explained)
			state = HTML_OTHER_TASK;
		html_lane_add(lane, piece, state,
			      state == HTML_INTERRUPT ? phase->label :
							phase->task);
	}
}

static void add_task(struct html_lanes *lanes, u32 task)
{
	if (task == NO_TASK ||
	    model_task(lanes->explanation->model, task)->idle_cpu != NO_CPU)
		return;
	for (size_t i = 0; i < lanes->count; i++)
		if (lanes->all[i].task == task)
			return;
	if (lanes->count == HTML_MOST_TASK_LANES)
		lanes->lacks_lanes = true;
	else
		lanes->all[lanes->count++].task = task;
}

static void add_cpu(struct html_lanes *lanes, int cpu)
{
	size_t cpus = 0;

	if (cpu == NO_CPU)
		return;
	for (size_t i = 0; i < lanes->count; i++) {
		if (lanes->all[i].task != NO_TASK)
			continue;
		if (lanes->all[i].cpu == cpu)
			return;
		cpus++;
	}
	if (cpus == HTML_MOST_CPU_LANES) {
		lanes->lacks_lanes = true;
	} else {
		lanes->all[lanes->count].task = NO_TASK;
		lanes->all[lanes->count++].cpu = cpu;
	}
}

/* It leaves @spare lanes free. */
static void add_chain(struct html_lanes *lanes, const struct chain *chain,
		      size_t spare)
{
	for (size_t link = 0; link < chain->count; link++) {
		if (spare && lanes->count + spare >= HTML_MOST_TASK_LANES)
			return;
		add_task(lanes, chain->links[link]->finding.is.task);
	}
}

/* Lanes follow the main chain from the thread to its culprit, and the rest come after. */
static void choose(struct html_lanes *lanes)
{
	const struct explanation *explanation = lanes->explanation;
	const struct finding *blamed = blamed_finding(explanation);

	add_task(lanes, explanation->task);
	add_chain(lanes, &explanation->chains[0], 2);
	add_task(lanes, blamed ? blamed->is.task : NO_TASK);
	add_task(lanes, explanation->culprit);
	for (size_t i = 0; i < ARRAY_SIZE(explanation->chains); i++)
		add_chain(lanes, &explanation->chains[i], 0);
	array_for_each(link, &explanation->parts.links)
		add_task(lanes, link->task);
	add_cpu(lanes, blamed ? blamed->cpu : NO_CPU);
	add_cpu(lanes, explanation->is_cycle ? explanation->cycle.cpu : NO_CPU);
	array_for_each(part, &explanation->parts.all)
		if (!reason_has(part->finding.is.reason, TRAIT_GROUP))
			add_cpu(lanes, part->finding.cpu);
}

struct html_lanes *html_lanes_read(const struct explanation *explanation)
{
	struct html_lanes *lanes = new_zeroed(struct html_lanes, 1);
	s64 margin_ns = interval_ns(explanation->time) / MARGIN_SHARE + 1;
	s64 end_ns = model_end_ns(explanation->model);
	struct state_history history;
	struct interval rest;

	lanes->explanation = explanation;
	lanes->time = (struct interval){ explanation->time.from_ns - margin_ns,
					 explanation->time.to_ns + margin_ns };
	choose(lanes);
	state_history_init(&history, explanation->scan);
	rest = (struct interval){ MAX(lanes->time.from_ns, 0),
				  MIN(lanes->time.to_ns, end_ns) };
	for (; rest.from_ns < rest.to_ns; rest.from_ns = history.slice.to_ns) {
		state_history_slice(&history, rest);
		for (size_t i = 0; i < lanes->count; i++)
			if (lanes->all[i].task != NO_TASK)
				read_task(&lanes->all[i], &history);
			else
				read_cpu(&lanes->all[i], &history,
					 explanation->task);
	}
	state_history_free(&history);
	return lanes;
}
