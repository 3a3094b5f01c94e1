// SPDX-License-Identifier: MIT
/* Cycles that a program marks itself, by spans or pairs of events. */
#include "lib/cycles/finder.h"

#include <string.h>

static bool event_is(const struct event *event, const char *name)
{
	const struct rec_user *user = event->record.data;
	const struct rec_mark *mark = event->record.data;
	char *end;

	if (event->record.id == EV_USER)
		return strtoul(name, &end, 10) == user->id && *name && !*end;
	return event->record.id == EV_MARK &&
	       strnlen(mark->name, mark->name_size) == strlen(name) &&
	       !memcmp(mark->name, name, strlen(name));
}

static void begin_at(struct cycle_finder *finder, struct loop *loop, s64 ns,
		     s16 cpu)
{
	cycle_finder_open(finder, loop,
			  (struct cycle){ ns, .ran_ns = NO_TIME, .cpu = cpu });
	loop->wakes++;
}

void cycle_finder_user_event(struct cycle_finder *finder,
			     const struct model *model,
			     const struct event *event)
{
	const struct cycle_options *options = finder->options;
	const struct rec_span_end *span = event->record.data;
	s64 ns = event->record.ns;
	struct loop *loop;

	if (finder->finished)
		return;
	if (options->begin) {
		if (event_is(event, options->end))
			cycle_finder_close(finder,
					   cycle_finder_candidate(
						   finder, CYCLE_BY_EVENTS, 0),
					   ns, ENDS_ASLEEP);
		if (event_is(event, options->begin))
			begin_at(finder,
				 cycle_finder_candidate(finder, CYCLE_BY_EVENTS,
							0),
				 ns, event->record.cpu);
	} else if (event->record.id == EV_SPAN_END &&
		   event->duration_ns != NO_TIME &&
		   (options->span ? !strcmp(model_string(model, event->who),
					    options->span) :
				    !span->depth)) {
		loop = cycle_finder_candidate(finder, CYCLE_BY_SPAN,
					      event->who);
		begin_at(finder, loop, ns - event->duration_ns,
			 event->record.cpu);
		cycle_finder_close(finder, loop, ns, ENDS_ASLEEP);
	}
}
