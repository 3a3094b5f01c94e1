// SPDX-License-Identifier: MIT
/*
 * Chooses the notes that a cut needs, and folds those before its start into a
 * table of the live tasks.
 */
#include "lib/base/sorted.h"
#include "lib/log/rewrite/numbers.h"
#include "convert/cut/private.h"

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

static bool is_early(const struct cut *cut, const struct log_record *note)
{
	return live_tasks_follows(note->id) &&
	       !log_dictionary(cut->log)->shapes[note->id].is_event &&
	       due_time(cut->log, note) < cut->from_ns;
}

static void gather(const struct log_record *note, void *arg)
{
	struct cut *cut = arg;
	size_t size =
		record_size(log_dictionary(cut->log), note->data, SIZE_MAX);
	size_t arrival = 1 + cut->early_notes.count;

	if (is_early(cut, note))
		*array_push(&cut->early_notes) = (struct early_note){
			.due_ns = due_time(cut->log, note),
			.arrival = note->id == EV_MAPPINGS_LOST ? 0 : arrival,
			.record = memcpy(must(malloc(size)), note->data, size),
		};
}

static int compare_notes(const void *left, const void *right)
{
	const struct early_note *a = left, *b = right;

	return COMPARE(a->due_ns, b->due_ns) ?: COMPARE(a->arrival, b->arrival);
}

void cut_gather_early_notes(struct cut *cut)
{
	log_for_each_note(cut->log, 0, gather, cut);
	array_sort(&cut->early_notes, compare_notes);
}

void cut_take_early_notes(struct cut *cut, s64 ns)
{
	for (; cut->early_notes_taken < cut->early_notes.count;
	     cut->early_notes_taken++) {
		struct early_note *note =
			&cut->early_notes.at[cut->early_notes_taken];

		if (note->due_ns > ns)
			return;
		live_tasks_apply(&cut->live_tasks, note->record, NO_TID);
		free(note->record);
	}
}

static void write_early_mapping(const struct rec_mapping *mapping, void *arg)
{
	struct cut *cut = arg;

	if (map_get(&cut->pids, mapping->pid) == MAP_NONE)
		return;
	memcpy(entry_make(&cut->entry, EV_MAPPING, ORIGIN_NOTES, NO_CPU, 0),
	       mapping, sizeof(*mapping) + mapping->path_size);
	cut_add(cut);
}

/* A child starts with its parent's code. */
static void follow_parent(const struct log_record *note, void *arg)
{
	const struct rec_space *space = note->data;
	struct cut *cut = arg;

	if (note->id == EV_SPACE && note->ns >= cut->from_ns &&
	    note->ns <= cut->to_ns)
		map_put(&cut->pids, space->parent, true);
}

static u32 want_number(enum numbering numbering, u32 number, void *arg)
{
	struct cut *cut = arg;

	if (numbering == NUMBERING_STACKS)
		map_put(&cut->stacks, number, true);
	return number;
}

void cut_want_stack(struct cut *cut, const struct log_record *record)
{
	entry_take(&cut->entry, cut->log, record);
	record_renumber(cut->entry.data, log_dictionary(cut->log), want_number,
			cut);
}

static bool is_wanted_stack(const struct cut *cut,
			    const struct log_record *note)
{
	const struct rec_stack *stack = note->data;

	return map_get(&cut->stacks, stack->stack) != MAP_NONE;
}

static void follow_stack(const struct log_record *note, void *cut)
{
	if (record_is_stack_note(note->id) && is_wanted_stack(cut, note))
		cut_want_stack(cut, note);
}

/*
 * A task that no fork has shown is known by its first note, however late that
 * is.  So such a note moves to the task's first event, without the fields that
 * may have changed since.
 */
static void write_late_task(struct cut *cut, const struct log_record *note)
{
	struct rec_task *record = (void *)cut->entry.data;
	const struct task *task;
	u32 id;

	entry_take(&cut->entry, cut->log, note);
	id = model_find_task(cut->model, record->tid, cut->to_ns);
	if (id == NO_TASK)
		return;
	task = model_task(cut->model, id);
	if (task->parent != NO_TASK || task->pid != record->pid ||
	    task->first_ns < cut->from_ns || task->first_ns > cut->to_ns)
		return;
	cut->entry.ns = task->first_ns;
	record->state = record->policy = UNKNOWN_8;
	record->cpu = UNKNOWN_16;
	record->running = false;
	cut_add(cut);
}

static void write_task(struct cut *cut, const struct log_record *note)
{
	const struct rec_task *record = note->data;

	if (note->ns <= cut->to_ns) {
		cut_write_if_gone(cut, model_find_task(cut->model, record->tid,
						       note->ns));
		entry_take(&cut->entry, cut->log, note);
		cut_add(cut);
	} else if (map_get(&cut->tids_noted, record->tid) == MAP_NONE) {
		write_late_task(cut, note);
	}
	map_put(&cut->tids_noted, record->tid, true);
}

static bool is_wanted(const struct cut *cut, const struct log_record *note)
{
	const struct rec_mapping *mapping = note->data;
	const struct rec_space *space = note->data;

	switch (note->id) {
	/* Totals count the whole recording, and would be wrong for a part. */
	case EV_TOTAL:
	case EV_SAMPLER_TOTAL:
		return false;
	/*
	 * rtmond reads mappings from /proc late, so a later note may apply here
	 * too.
	 */
	case EV_MAPPING:
		return note->ns <= cut->to_ns ||
		       map_get(&cut->pids, mapping->pid) != MAP_NONE;
	case EV_SPACE:
		return note->ns <= cut->to_ns ||
		       map_get(&cut->pids, space->pid) != MAP_NONE;
	default:
		return !record_is_stack_note(note->id) ||
		       is_wanted_stack(cut, note);
	}
}

static void write_note(const struct log_record *note, void *arg)
{
	struct cut *cut = arg;

	if (is_early(cut, note))
		return;
	if (note->id == EV_TASK) {
		write_task(cut, note);
	} else if (is_wanted(cut, note)) {
		entry_take(&cut->entry, cut->log, note);
		cut_add(cut);
	}
}

void cut_write_notes(struct cut *cut)
{
	/*
	 * A stack note refers to a copy of memory, and the copy to blocks.
	 * Each is earlier in the log than what refers to it, so each level
	 * takes a pass.
	 */
	for (int step = 0; step < 2 && cut->stacks.count; step++)
		log_for_each_note(cut->log, 0, follow_stack, cut);
	log_for_each_note(cut->log, 0, follow_parent, cut);
	live_tasks_for_each_mapping(&cut->live_tasks, write_early_mapping, cut);
	log_for_each_note(cut->log, 0, write_note, cut);
}
