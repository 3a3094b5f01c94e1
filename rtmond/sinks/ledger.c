// SPDX-License-Identifier: MIT
#include "rtmond/sinks/ledger.h"

#include "lib/base/sorted.h"
#include "rtmond/clock.h"
#include "rtmond/machine.h"

#define SWEEP_PERIOD_NS (250 * NSEC_PER_MSEC)
#define STACKS_RETIRED_AT (256 * 1024UL)

struct change {
	u64 stamp;
	u64 due; /* when it takes effect */
	u64 arrival;
	void *record;
	u32 size;
	u32 tid;
	u32 era; /* 0 unless it is on the counter */
	enum rtmon_clock clock;
};

void ledger_init(struct ledger *ledger)
{
	*ledger = (struct ledger){};
	memset(ledger->running, 0xff, sizeof(ledger->running));
}

u32 ledger_sync(struct ledger *ledger, const struct rec_sync *sync)
{
	ledger->latest_era += sync->counter < ledger->latest_counter;
	ledger->latest_counter = sync->counter;
	return ledger->latest_era;
}

/* A record that is later than the sync before it is from before the restart. */
static u32 era_of(const struct ledger *ledger, enum rtmon_clock clock,
		  u64 stamp)
{
	if (clock != RTMON_CLOCK_COUNTER || !ledger->latest_era)
		return 0;
	return ledger->latest_era - (stamp > ledger->latest_counter);
}

static void add_change(struct ledger *ledger, enum rtmon_clock clock,
		       const struct run_place *place)
{
	const struct rec_mappings_lost *lost = place->record;
	const struct rec_task *task = place->record;
	u8 id = record_id(place->record);

	*array_push(&ledger->changes) = (struct change){
		.stamp = place->walker.clock,
		.due = id == EV_MAPPINGS_LOST ? lost->to_ns :
						place->walker.clock,
		.arrival = ledger->arrivals++,
		.record = memcpy(must(malloc(place->size)), place->record,
				 place->size),
		.size = place->size,
		.tid = place->tid,
		.era = era_of(ledger, clock, place->walker.clock),
		.clock = clock,
	};
	ledger->change_bytes += sizeof(struct change) + place->size;

	/* An isolated CPU may never have an event to say so. */
	if (id == EV_TASK && task->running && task->cpu < MAX_CPUS &&
	    ledger->running[task->cpu] == NO_TID)
		ledger->running[task->cpu] = task->tid;
}

static void shelve(struct ledger *ledger, const void *note, size_t size)
{
	switch (record_id(note)) {
	case EV_STACK:
	case EV_STACK_COPY:
	case EV_STACK_BLOCK:
		run_add_copy(&ledger->stacks, note, size, 0);
		break;
	case EV_LABEL:
	case EV_SAMPLER:
	case EV_KERNEL_OBJECT:
	case EV_KERNEL_SYMBOL:
	case EV_VDSO:
	case EV_MISSING:
		run_add_copy(&ledger->lasting, note, size, 0);
		break;
	default:
		break;
	}
}

void ledger_add(struct ledger *ledger, const struct origin *origin,
		const struct run *run)
{
	struct run_place place = run_start(origin, run);

	if (origin->kind != ORIGIN_NOTES && origin->kind != ORIGIN_CPU)
		return;
	while (run_place_next(&place)) {
		if (unlikely(live_tasks_follows(record_id(place.record))))
			add_change(ledger, origin->clock, &place);
		else if (origin->kind == ORIGIN_NOTES)
			shelve(ledger, place.record, place.size);
	}
	if (origin->kind == ORIGIN_CPU)
		ledger->running[origin->cpu] = place.walker.tid;
}

static int compare_changes(const void *left, const void *right)
{
	const struct change *a = left, *b = right;

	if (a->clock != b->clock)
		return COMPARE(a->clock, b->clock);
	if (a->era != b->era)
		return COMPARE(a->era, b->era);
	return COMPARE(a->due, b->due) ?: COMPARE(a->arrival, b->arrival);
}

static bool is_due(const struct ledger *ledger, const struct change *change)
{
	if (change->clock == RTMON_CLOCK_COUNTER && change->era != ledger->era)
		return change->era < ledger->era;
	return change->due < ledger->at.on[change->clock];
}

/* Only those that are due are sorted: the others may be a ring's worth. */
static void apply_due_changes(struct ledger *ledger)
{
	ARRAY(struct change) due = {};
	size_t kept = 0;

	array_for_each(change, &ledger->changes) {
		if (is_due(ledger, change))
			*array_push(&due) = *change;
		else
			ledger->changes.at[kept++] = *change;
	}
	ledger->changes.count = kept;
	array_sort(&due, compare_changes);
	array_for_each(change, &due) {
		live_tasks_apply(&ledger->live_tasks, change->record,
				 change->tid);
		ledger->change_bytes -= sizeof(*change) + change->size;
		free(change->record);
	}
	free(due.at);
}

void ledger_advance(struct ledger *ledger, struct moment moment, u32 era)
{
	u64 at = moment.on[RTMON_CLOCK_MONOTONIC];

	ledger->at = moment;
	ledger->era = era;
	apply_due_changes(ledger);
	if (at >= ledger->old_until)
		run_free(&ledger->old_stacks);
	if (at >= ledger->swept_at + SWEEP_PERIOD_NS) {
		ledger->swept_at = at;
		live_tasks_sweep(&ledger->live_tasks, at,
				 clock_now(RTMON_CLOCK_MONOTONIC),
				 machine_task_is_gone);
	}
}

bool ledger_retire_stacks(struct ledger *ledger)
{
	if (ledger->old_stacks.bytes.count ||
	    ledger->stacks.bytes.count < STACKS_RETIRED_AT)
		return false;
	ledger->old_stacks = ledger->stacks;
	ledger->stacks = (struct run_builder){};
	ledger->old_until = clock_now(RTMON_CLOCK_MONOTONIC);
	return true;
}

size_t ledger_bytes(const struct ledger *ledger)
{
	return ledger->change_bytes + ledger->stacks.bytes.count +
	       ledger->old_stacks.bytes.count;
}

static void write_shelf(const struct run_builder *shelf,
			struct log_writer *writer, u64 at)
{
	struct run run = run_built(shelf);
	struct run_builder notes = {};

	if (!run.size)
		return;
	for_each_record(place, &(struct origin){}, &run) {
		run_add_copy(&notes, place.record, place.size, at);
		log_write_notes(writer, RTMON_CLOCK_MONOTONIC, &notes,
				RUN_SIZE_TARGET);
	}
	log_write_notes(writer, RTMON_CLOCK_MONOTONIC, &notes, 0);
	run_free(&notes);
}

/* The changes that are events reach the log with the other events. */
static void write_changes(const struct ledger *ledger,
			  struct log_writer *writer, enum rtmon_clock clock,
			  u32 era)
{
	const struct record_shape *shapes = dictionary_builtin()->shapes;
	struct run_builder notes = {};

	array_for_each(change, &ledger->changes) {
		if (change->clock != clock || change->era != era ||
		    shapes[record_id(change->record)].is_event)
			continue;
		run_add_copy(&notes, change->record, change->size,
			     change->stamp);
		log_write_notes(writer, clock, &notes, RUN_SIZE_TARGET);
	}
	log_write_notes(writer, clock, &notes, 0);
	run_free(&notes);
}

void ledger_write(const struct ledger *ledger, struct log_writer *writer)
{
	u64 at = ledger->at.on[RTMON_CLOCK_MONOTONIC];

	write_shelf(&ledger->lasting, writer, at);
	write_shelf(&ledger->old_stacks, writer, at);
	write_shelf(&ledger->stacks, writer, at);
	live_tasks_write(&ledger->live_tasks, writer, at);
	write_changes(ledger, writer, RTMON_CLOCK_MONOTONIC, 0);
	ledger_write_era(ledger, writer, ledger->era);
}

void ledger_write_era(const struct ledger *ledger, struct log_writer *writer,
		      u32 era)
{
	write_changes(ledger, writer, RTMON_CLOCK_COUNTER, era);
}

void ledger_free(struct ledger *ledger)
{
	array_for_each(change, &ledger->changes)
		free(change->record);
	free(ledger->changes.at);
	live_tasks_free(&ledger->live_tasks);
	run_free(&ledger->lasting);
	run_free(&ledger->stacks);
	run_free(&ledger->old_stacks);
}
