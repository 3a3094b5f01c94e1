// SPDX-License-Identifier: MIT
/* What programs write to trace_marker, in atrace's convention or not. */
#include <errno.h>

#include "lib/ftrace/rules.h"

/* Spans that are never ended pile up, and deeper ones then share this depth. */
#define DEEPEST 63
#define NO_ADDRESS UINT64_MAX

/* A loss may have taken any span's end. */
static u32 *open_spans(struct translator *translator,
		       const struct ftrace_event *event)
{
	struct known_task *task = known_task_of_event(translator, event);

	if (task->losses != translator->losses)
		task->spans = 0;
	task->losses = translator->losses;
	return &task->spans;
}

void translator_span_begin(struct translator *translator,
			   const struct ftrace_event *event, const char *name)
{
	u32 depth = (*open_spans(translator, event))++;
	struct rec_span_begin *record = translator_add_tail(
		translator, event, EV_SPAN_BEGIN, name, strlen(name));

	record->depth = MIN(depth, DEEPEST);
	record->address = NO_ADDRESS;
}

void translator_span_end(struct translator *translator,
			 const struct ftrace_event *event)
{
	u32 *spans = open_spans(translator, event);
	u32 depth = *spans ? --*spans : 0;
	struct rec_span_end *record =
		translator_add(translator, event, EV_SPAN_END);

	record->depth = MIN(depth, DEEPEST);
}

void translator_counter(struct translator *translator,
			const struct ftrace_event *event, const char *name,
			size_t name_size, s64 value)
{
	struct rec_counter *record = translator_add_tail(
		translator, event, EV_COUNTER, name, name_size);

	record->value = value;
}

void translator_mark(struct translator *translator,
		     const struct ftrace_event *event, const char *name,
		     u64 value)
{
	struct rec_mark *record = translator_add_tail(
		translator, event, EV_MARK, name, strlen(name));

	record->value = value;
	record->address = NO_ADDRESS;
}

/* What follows "B|123|", or NULL. */
static const char *after_pid(const char *text)
{
	size_t digits =
		text[0] && text[1] == '|' ? strspn(text + 2, "0123456789") : 0;

	return digits && text[2 + digits] == '|' ? text + 3 + digits : NULL;
}

/* NAME|VALUE, and perhaps |CATEGORY.  A name may have bars of its own. */
static bool take_counter(struct translator *translator,
			 const struct ftrace_event *event, const char *text)
{
	for (const char *bar = text; (bar = strchr(bar, '|')); bar++) {
		char *end;
		s64 value;

		errno = 0;
		value = strtoll(bar + 1, &end, 10);
		if (end == bar + 1 || errno || (*end && *end != '|'))
			continue;
		translator_counter(translator, event, text, bar - text, value);
		return true;
	}
	return false;
}

static bool take_marker(struct translator *translator,
			const struct ftrace_event *event, int how)
{
	const char *text = ftrace_text(event, "buf"), *rest;

	if (!text)
		return false;
	rest = after_pid(text);
	if (text[0] == 'E' && (!text[1] || text[1] == '|'))
		translator_span_end(translator, event);
	else if (text[0] == 'B' && rest)
		translator_span_begin(translator, event, rest);
	else if (text[0] != 'C' || !rest ||
		 !take_counter(translator, event, rest))
		translator_mark(translator, event,
				text[0] == 'I' && rest ? rest : text, 0);
	return true;
}

const struct rule marker_rules[] = {
	{ "print", take_marker },
	{},
};
