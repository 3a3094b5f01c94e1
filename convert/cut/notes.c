// SPDX-License-Identifier: MIT
/* Chooses the notes of a cut, and folds those before it into the live tasks. */
#include "lib/base/sorted.h"
#include "lib/log/rewrite/numbers.h"
#include "convert/cut/cutter.h"

struct early_note {
	s64 due_ns;
	size_t arrival; /* 0 for a MAPPINGS_LOST, which comes before its repairs */
	void *record;
};

static s64 due_time(const struct log *log, const struct log_record *note)
{
	const struct rec_mappings_lost *lost = note->data;

	return note->id == EV_MAPPINGS_LOST ?
		       log_clock_to_ns(log, note, lost->to_ns) :
		       note->ns;
}

static bool is_early(const struct cutter *cutter, const struct log_record *note)
{
	return live_tasks_follows(note->id) &&
	       !log_dictionary(cutter->log)->shapes[note->id].is_event &&
	       due_time(cutter->log, note) < cutter->from_ns;
}

static void gather(const struct log_record *note, void *arg)
{
	struct cutter *cutter = arg;
	size_t size =
		record_size(log_dictionary(cutter->log), note->data, SIZE_MAX);
	size_t arrival = 1 + cutter->early_notes.count;

	if (is_early(cutter, note))
		*array_push(&cutter->early_notes) = (struct early_note){
			.due_ns = due_time(cutter->log, note),
			.arrival = note->id == EV_MAPPINGS_LOST ? 0 : arrival,
			.record = memcpy(must(malloc(size)), note->data, size),
		};
}

static int compare_notes(const void *left, const void *right)
{
	const struct early_note *a = left, *b = right;

	return COMPARE(a->due_ns, b->due_ns) ?: COMPARE(a->arrival, b->arrival);
}

void cutter_gather_early_notes(struct cutter *cutter)
{
	log_for_each_note(cutter->log, 0, gather, cutter);
	array_sort(&cutter->early_notes, compare_notes);
}

void cutter_take_early_notes(struct cutter *cutter, s64 ns)
{
	for (; cutter->early_notes_taken < cutter->early_notes.count;
	     cutter->early_notes_taken++) {
		struct early_note *note =
			&cutter->early_notes.at[cutter->early_notes_taken];

		if (note->due_ns > ns)
			return;
		live_tasks_apply(&cutter->live_tasks, note->record, NO_TID);
		free(note->record);
	}
}

static void write_early_mapping(const struct rec_mapping *mapping, void *arg)
{
	struct cutter *cutter = arg;

	if (map_get(&cutter->pids, mapping->pid) == MAP_NONE)
		return;
	memcpy(entry_make(&cutter->entry, EV_MAPPING, ORIGIN_NOTES, NO_CPU, 0),
	       mapping, sizeof(*mapping) + mapping->path_size);
	cutter_add(cutter);
}

/* A child starts with its parent's code. */
static void follow_parent(const struct log_record *note, void *arg)
{
	const struct rec_space *space = note->data;
	struct cutter *cutter = arg;

	if (note->id == EV_SPACE && note->ns >= cutter->from_ns &&
	    note->ns <= cutter->to_ns)
		map_put(&cutter->pids, space->parent, true);
}

static u32 mark(enum numbering numbering, u32 number, void *arg)
{
	struct cutter *cutter = arg;

	if (numbering == NUMBERING_STACKS)
		map_put(&cutter->stacks, number, true);
	return number;
}

void cutter_want_stack(struct cutter *cutter, const struct log_record *record)
{
	entry_take(&cutter->entry, cutter->log, record);
	record_renumber(cutter->entry.data, log_dictionary(cutter->log), mark,
			cutter);
}

static bool is_wanted_stack(const struct cutter *cutter,
			    const struct log_record *note)
{
	const struct rec_stack *stack = note->data;

	return map_get(&cutter->stacks, stack->stack) != MAP_NONE;
}

static void follow_stack(const struct log_record *note, void *cutter)
{
	if (record_is_stack_note(note->id) && is_wanted_stack(cutter, note))
		cutter_want_stack(cutter, note);
}

/*
 * A task that no fork has shown is known by its first note, however late that
 * is.  So such a note moves to the task's first event, less what may have changed.
 */
static void write_late_task(struct cutter *cutter,
			    const struct log_record *note)
{
	struct rec_task *record = (void *)cutter->entry.data;
	const struct task *task;
	u32 id;

	entry_take(&cutter->entry, cutter->log, note);
	id = model_find_task(cutter->model, record->tid, cutter->to_ns);
	if (id == NO_TASK)
		return;
	task = model_task(cutter->model, id);
	if (task->parent != NO_TASK || task->pid != record->pid ||
	    task->first_ns < cutter->from_ns || task->first_ns > cutter->to_ns)
		return;
	cutter->entry.ns = task->first_ns;
	record->state = record->policy = UNKNOWN_8;
	record->cpu = UNKNOWN_16;
	record->running = false;
	cutter_add(cutter);
}

static void write_task(struct cutter *cutter, const struct log_record *note)
{
	const struct rec_task *record = note->data;

	if (note->ns <= cutter->to_ns) {
		cutter_write_if_gone(cutter,
				     model_find_task(cutter->model, record->tid,
						     note->ns));
		entry_take(&cutter->entry, cutter->log, note);
		cutter_add(cutter);
	} else if (map_get(&cutter->tids_noted, record->tid) == MAP_NONE) {
		write_late_task(cutter, note);
	}
	map_put(&cutter->tids_noted, record->tid, true);
}

static bool is_wanted(const struct cutter *cutter,
		      const struct log_record *note)
{
	const struct rec_mapping *mapping = note->data;
	const struct rec_space *space = note->data;

	switch (note->id) {
	/* These are of the whole recording. */
	case EV_TOTAL:
	case EV_SAMPLER_TOTAL:
		return false;
	/* What rtmond reads from /proc later was there some time before. */
	case EV_MAPPING:
		return note->ns <= cutter->to_ns ||
		       map_get(&cutter->pids, mapping->pid) != MAP_NONE;
	case EV_SPACE:
		return note->ns <= cutter->to_ns ||
		       map_get(&cutter->pids, space->pid) != MAP_NONE;
	default:
		return !record_is_stack_note(note->id) ||
		       is_wanted_stack(cutter, note);
	}
}

static void write_note(const struct log_record *note, void *arg)
{
	struct cutter *cutter = arg;

	if (is_early(cutter, note))
		return;
	if (note->id == EV_TASK) {
		write_task(cutter, note);
	} else if (is_wanted(cutter, note)) {
		entry_take(&cutter->entry, cutter->log, note);
		cutter_add(cutter);
	}
}

void cutter_write_notes(struct cutter *cutter)
{
	/* A stack leads to a copy, and that to blocks; each is written before. */
	for (int step = 0; step < 2 && cutter->stacks.count; step++)
		log_for_each_note(cutter->log, 0, follow_stack, cutter);
	log_for_each_note(cutter->log, 0, follow_parent, cutter);
	live_tasks_for_each_mapping(&cutter->live_tasks, write_early_mapping,
				    cutter);
	log_for_each_note(cutter->log, 0, write_note, cutter);
}
