// SPDX-License-Identifier: MIT
#include "viewer/ui/query_terms.h"

#include <ctype.h>

#include "viewer/text/describe.h"

static bool compare(const struct query_term *term, u64 number, bool is_signed)
{
	bool less = is_signed ? (s64)number < (s64)term->number :
				number < term->number;

	if (number == term->number)
		return term->outcomes & EQUAL;
	return term->outcomes & (less ? LESS : GREATER);
}

static bool agrees(const struct query_term *term, bool equal)
{
	return equal == !!(term->outcomes & EQUAL);
}

static bool in_word(char c)
{
	return isalnum((unsigned char)c) || c == '_';
}

static bool has_word(const char *text, const char *word)
{
	for (const char *at = text; (at = strcasestr(at, word)); at++)
		if ((at == text || !in_word(at[-1])) &&
		    !in_word(at[strlen(word)]))
			return true;
	return false;
}

bool query_term_is_task(struct query *query, const struct query_term *term,
			u32 task, s64 ns)
{
	const char *name;

	if (task == NO_TASK)
		return false;
	if (term->is_number)
		return model_task(query->model, task)->tid == term->number;
	name = model_task_name(query->model, task, ns);
	return name && strcasestr(name, term->value);
}

bool query_test_task(struct query *query, const struct query_term *term,
		     const struct event *event)
{
	s64 ns = event->record.ns;

	return agrees(term, query_term_is_task(query, term, event->task, ns) ||
				    query_term_is_task(query, term,
						       event->other, ns));
}

bool query_test_kind(struct query *query, const struct query_term *term,
		     const struct event *event)
{
	return agrees(term, record_set_has(&term->kinds, event->record.id));
}

bool query_test_kind_or_task(struct query *query, const struct query_term *term,
			     const struct event *event)
{
	return query_test_kind(query, term, event) ||
	       query_test_task(query, term, event);
}

bool query_test_number(struct query *query, const struct query_term *term,
		       const struct event *event)
{
	const struct rec_user *user = event->record.data;

	return (event->record.id == EV_USER && user->id == term->number) ||
	       query_test_task(query, term, event);
}

bool query_test_text(struct query *query, const struct query_term *term,
		     const struct event *event)
{
	text_clear(&query->scratch);
	text_event(&query->scratch, query->model, query->symbols, event);
	return strcasestr(text_string(&query->scratch), term->value);
}

bool query_test_tid(struct query *query, const struct query_term *term,
		    const struct event *event)
{
	return event->record.tid != NO_TID &&
	       compare(term, event->record.tid, false);
}

bool query_test_pid(struct query *query, const struct query_term *term,
		    const struct event *event)
{
	return event->record.pid != NO_TID &&
	       compare(term, event->record.pid, false);
}

bool query_test_cpu(struct query *query, const struct query_term *term,
		    const struct event *event)
{
	return event->record.cpu != NO_CPU &&
	       compare(term, event->record.cpu, false);
}

bool query_test_field(struct query *query, const struct query_term *term,
		      const struct event *event)
{
	const struct field_def *field = term->fields[event->record.id];
	unsigned int index = 0;
	u64 number;

	if (!field)
		return false;
	while (term->is_number &&
	       event_number(query->model, event, field, index++, &number))
		if (compare(term, number, field->type->is_signed))
			return true;
	if (index > 1 || (term->outcomes != EQUAL && term->outcomes != UNEQUAL))
		return false;
	text_clear(&query->scratch);
	text_field(&query->scratch, query->model, query->symbols, event, field);
	return agrees(term,
		      has_word(text_string(&query->scratch), term->value));
}

bool query_test_duration(struct query *query, const struct query_term *term,
			 const struct event *event)
{
	if (event->duration_ns == NO_TIME)
		return query_test_field(query, term, event);
	return compare(term, event->duration_ns, true);
}
