// SPDX-License-Identifier: MIT
#include "rtmond/sinks/note_store.h"

#include "lib/base/sorted.h"
#include "rtmond/core/clock.h"
#include "rtmond/core/machine.h"

#define SWEEP_PERIOD_NS (250 * NSEC_PER_MSEC)
#define STACKS_RETIRED_AT (256 * 1024UL)

struct task_change {
	u64 stamp;
	u64 due; /* when it takes effect */
	u64 arrival;
	void *record;
	u32 size;
	u32 tid;
	u32 era; /* 0 unless it is on the counter */
	enum rtmon_clock clock;
};

void note_store_init(struct note_store *store)
{
	*store = (struct note_store){};
	memset(store->running, 0xff, sizeof(store->running));
}

u32 note_store_sync(struct note_store *store, const struct rec_sync *sync)
{
	store->latest_era += sync->counter < store->latest_counter;
	store->latest_counter = sync->counter;
	return store->latest_era;
}

/* A record that is later than the sync before it is from before the restart. */
static u32 era_of(const struct note_store *store, enum rtmon_clock clock,
		  u64 stamp)
{
	if (clock != RTMON_CLOCK_COUNTER || !store->latest_era)
		return 0;
	return store->latest_era - (stamp > store->latest_counter);
}

static void add_change(struct note_store *store, enum rtmon_clock clock,
		       const struct run_place *place)
{
	const struct rec_mappings_lost *lost = place->record;
	const struct rec_task *task = place->record;
	u8 id = record_id(place->record);

	*array_push(&store->changes) = (struct task_change){
		.stamp = place->walker.clock,
		.due = id == EV_MAPPINGS_LOST ? lost->to_ns :
						place->walker.clock,
		.arrival = store->arrivals++,
		.record = memcpy(must(malloc(place->size)), place->record,
				 place->size),
		.size = place->size,
		.tid = place->tid,
		.era = era_of(store, clock, place->walker.clock),
		.clock = clock,
	};
	store->change_bytes += sizeof(struct task_change) + place->size;

	/* An isolated CPU may never have an event that says what it runs. */
	if (id == EV_TASK && task->running && task->cpu < MAX_CPUS &&
	    store->running[task->cpu] == NO_TID)
		store->running[task->cpu] = task->tid;
}

static void keep_note(struct note_store *store, const void *note, size_t size)
{
	switch (record_id(note)) {
	case EV_STACK:
	case EV_STACK_COPY:
	case EV_STACK_BLOCK:
		run_add_copy(&store->stacks, note, size, 0);
		break;
	case EV_LABEL:
	case EV_SAMPLER:
	case EV_KERNEL_OBJECT:
	case EV_KERNEL_SYMBOL:
	case EV_VDSO:
	case EV_MISSING:
		run_add_copy(&store->permanent, note, size, 0);
		break;
	default:
		break;
	}
}

void note_store_add(struct note_store *store, const struct origin *origin,
		    const struct run *run)
{
	struct run_place place = run_start(origin, run);

	if (origin->kind != ORIGIN_NOTES && origin->kind != ORIGIN_CPU)
		return;
	while (run_place_next(&place)) {
		if (unlikely(live_tasks_follows(record_id(place.record))))
			add_change(store, origin->clock, &place);
		else if (origin->kind == ORIGIN_NOTES)
			keep_note(store, place.record, place.size);
	}
	if (origin->kind == ORIGIN_CPU)
		store->running[origin->cpu] = place.walker.tid;
}

static int compare_changes(const void *left, const void *right)
{
	const struct task_change *a = left, *b = right;

	if (a->clock != b->clock)
		return COMPARE(a->clock, b->clock);
	if (a->era != b->era)
		return COMPARE(a->era, b->era);
	return COMPARE(a->due, b->due) ?: COMPARE(a->arrival, b->arrival);
}

static bool is_due(const struct note_store *store,
		   const struct task_change *change)
{
	if (change->clock == RTMON_CLOCK_COUNTER && change->era != store->era)
		return change->era < store->era;
	return change->due < store->at.on[change->clock];
}

/* Only the changes that are due are sorted: the others may be a ring's worth. */
static void apply_due_changes(struct note_store *store)
{
	ARRAY(struct task_change) due = {};
	size_t kept = 0;

	array_for_each(change, &store->changes) {
		if (is_due(store, change))
			*array_push(&due) = *change;
		else
			store->changes.at[kept++] = *change;
	}
	store->changes.count = kept;
	array_sort(&due, compare_changes);
	array_for_each(change, &due) {
		live_tasks_apply(&store->live_tasks, change->record,
				 change->tid);
		store->change_bytes -= sizeof(*change) + change->size;
		free(change->record);
	}
	free(due.at);
}

void note_store_advance(struct note_store *store, struct moment moment, u32 era)
{
	u64 at = moment.on[RTMON_CLOCK_MONOTONIC];

	store->at = moment;
	store->era = era;
	apply_due_changes(store);
	if (at >= store->old_until)
		run_free(&store->old_stacks);
	if (at >= store->swept_at + SWEEP_PERIOD_NS) {
		store->swept_at = at;
		live_tasks_sweep(&store->live_tasks, at,
				 clock_now(RTMON_CLOCK_MONOTONIC),
				 machine_task_is_gone);
	}
}

bool note_store_retire_stacks(struct note_store *store)
{
	if (store->old_stacks.bytes.count ||
	    store->stacks.bytes.count < STACKS_RETIRED_AT)
		return false;
	store->old_stacks = store->stacks;
	store->stacks = (struct run_builder){};
	store->old_until = clock_now(RTMON_CLOCK_MONOTONIC);
	return true;
}

size_t note_store_bytes(const struct note_store *store)
{
	return store->change_bytes + store->stacks.bytes.count +
	       store->old_stacks.bytes.count;
}

static void write_kept(const struct run_builder *kept,
		       struct log_writer *writer, u64 at)
{
	struct run run = run_built(kept);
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
static void write_changes(const struct note_store *store,
			  struct log_writer *writer, enum rtmon_clock clock,
			  u32 era)
{
	const struct record_shape *shapes = dictionary_builtin()->shapes;
	struct run_builder notes = {};

	array_for_each(change, &store->changes) {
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

void note_store_write(const struct note_store *store, struct log_writer *writer)
{
	u64 at = store->at.on[RTMON_CLOCK_MONOTONIC];

	write_kept(&store->permanent, writer, at);
	write_kept(&store->old_stacks, writer, at);
	write_kept(&store->stacks, writer, at);
	live_tasks_write(&store->live_tasks, writer, at);
	write_changes(store, writer, RTMON_CLOCK_MONOTONIC, 0);
	note_store_write_era(store, writer, store->era);
}

void note_store_write_era(const struct note_store *store,
			  struct log_writer *writer, u32 era)
{
	write_changes(store, writer, RTMON_CLOCK_COUNTER, era);
}

void note_store_free(struct note_store *store)
{
	array_for_each(change, &store->changes)
		free(change->record);
	free(store->changes.at);
	live_tasks_free(&store->live_tasks);
	run_free(&store->permanent);
	run_free(&store->stacks);
	run_free(&store->old_stacks);
}
