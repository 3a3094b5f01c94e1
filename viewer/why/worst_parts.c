// SPDX-License-Identifier: MIT
#include "viewer/why/worst_parts.h"

/* Further cycles are replayed if they are asked for. */
#define MAX_KEPT_BYTES (32 << 20)

static size_t bytes_of(const struct parts *parts)
{
	return sizeof(*parts) + parts->all.capacity * sizeof(*parts->all.at) +
	       parts->links.capacity * sizeof(*parts->links.at) +
	       (parts->numbers.size + parts->last_links.size) *
		       sizeof(struct map_slot);
}

static void begin(void *arg, const struct replay *replay, struct sleeps *sleeps)
{
	struct worst_parts *worst = arg;

	state_history_follow(&worst->history, replay, sleeps);
}

static void take_event(void *arg, const struct event *event,
		       const struct sleep_changes *changes)
{
	struct worst_parts *worst = arg;

	state_history_take(&worst->history, event, changes);
}

static void free_detail(void *arg, void *detail)
{
	struct worst_parts *worst = arg;

	worst->kept_bytes -= bytes_of(detail);
	parts_free(detail);
	free(detail);
}

static void *make_detail(void *arg, const struct loop_info *loop,
			 struct interval time)
{
	struct worst_parts *worst = arg;
	struct parts *parts;
	bool is_whole;

	if (worst->kept_bytes >= MAX_KEPT_BYTES ||
	    !(worst->thread ? model_task_matches(worst->model, loop->task,
						 worst->thread) :
			      prio_is_realtime(loop->prio)))
		return NULL;
	parts = new_zeroed(struct parts, 1);
	is_whole = parts_attribute_recent(&worst->history, loop->task, time,
					  parts);
	worst->kept_bytes += bytes_of(parts);
	if (is_whole)
		return parts;
	free_detail(worst, parts);
	return NULL;
}

/* What an import omits bears on every answer, and is known only at its end. */
void worst_parts_init(struct worst_parts *worst, struct model *model,
		      const char *thread)
{
	*worst = (struct worst_parts){
		{ begin, take_event, make_detail, free_detail, worst },
		model,
		thread,
	};
	if (log_fact(model_log(model), "imported"))
		model_review(model);
}

void worst_parts_free(struct worst_parts *worst)
{
	state_history_free(&worst->history);
}
