// SPDX-License-Identifier: MIT
#include "viewer/ui/query.h"

#include <ctype.h>
#include <errno.h>
#include <math.h>

#include "viewer/ui/words.h"

#define OPERATORS "=!<>"

/* A set of the outcomes of comparing an event's value with the term's. */
enum { LESS = 1, EQUAL = 2, GREATER = 4, UNEQUAL = LESS | GREATER };

struct query;

struct term {
	bool (*test)(struct query *query, const struct term *term,
		     const struct event *event);
	const char *value;
	u64 number;
	bool is_number;
	int outcomes;
	struct kinds kinds;
	const struct field_def *fields[RECORD_IDS];
};

struct query {
	const struct model *model;
	char *text;
	char *words; /* the text, cut up */
	struct kinds kinds; /* all that can match: the index skips the rest */
	ARRAY(struct term) terms;
	struct text scratch;
};

static bool compare(const struct term *term, u64 number, bool is_signed)
{
	bool less = is_signed ? (s64)number < (s64)term->number :
				number < term->number;

	if (number == term->number)
		return term->outcomes & EQUAL;
	return term->outcomes & (less ? LESS : GREATER);
}

static bool agrees(const struct term *term, bool equal)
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

static bool task_is(struct query *query, const struct term *term, u32 task,
		    s64 ns)
{
	const char *name;

	if (task == NO_TASK)
		return false;
	if (term->is_number)
		return model_task(query->model, task)->tid == term->number;
	name = model_task_name(query->model, task, ns);
	return name && strcasestr(name, term->value);
}

static bool test_task(struct query *query, const struct term *term,
		      const struct event *event)
{
	s64 ns = event->record.ns;

	return agrees(term, task_is(query, term, event->task, ns) ||
				    task_is(query, term, event->other, ns));
}

static bool test_kind(struct query *query, const struct term *term,
		      const struct event *event)
{
	return agrees(term, kinds_has(&term->kinds, event->record.id));
}

static bool test_kind_or_task(struct query *query, const struct term *term,
			      const struct event *event)
{
	return test_kind(query, term, event) || test_task(query, term, event);
}

static bool test_number(struct query *query, const struct term *term,
			const struct event *event)
{
	const struct rec_user *user = event->record.data;

	return (event->record.id == EV_USER && user->id == term->number) ||
	       test_task(query, term, event);
}

static bool test_text(struct query *query, const struct term *term,
		      const struct event *event)
{
	text_clear(&query->scratch);
	text_event(&query->scratch, query->model, event);
	return strcasestr(text_string(&query->scratch), term->value);
}

static bool test_tid(struct query *query, const struct term *term,
		     const struct event *event)
{
	return event->record.tid != NO_TID &&
	       compare(term, event->record.tid, false);
}

static bool test_pid(struct query *query, const struct term *term,
		     const struct event *event)
{
	return event->record.pid != NO_TID &&
	       compare(term, event->record.pid, false);
}

static bool test_cpu(struct query *query, const struct term *term,
		     const struct event *event)
{
	return event->record.cpu != NO_CPU &&
	       compare(term, event->record.cpu, false);
}

static bool test_field(struct query *query, const struct term *term,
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
	text_field(&query->scratch, query->model, event, field);
	return agrees(term,
		      has_word(text_string(&query->scratch), term->value));
}

static bool test_duration(struct query *query, const struct term *term,
			  const struct event *event)
{
	if (event->duration_ns == NO_TIME)
		return test_field(query, term, event);
	return compare(term, event->duration_ns, true);
}

static bool accept(const struct event *event, void *arg)
{
	struct query *query = arg;

	array_for_each(term, &query->terms)
		if (!term->test(query, term, event))
			return false;
	return true;
}

/* A whole number, in decimal or hex, or a duration with its unit. */
static bool parse_number(const char *text, u64 *number)
{
	static const struct {
		const char *name;
		double ns;
	} units[] = {
		{ "ns", 1 },   { "us", 1e3 }, { "µs", 1e3 },
		{ "ms", 1e6 }, { "s", 1e9 },
	};
	char *end;
	double amount;

	errno = 0;
	*number = strtoull(text, &end, strncasecmp(text, "0x", 2) ? 10 : 16);
	if (!*end)
		return !errno;
	amount = strtod(text, &end);
	for (size_t i = 0; i < ARRAY_SIZE(units) && end != text; i++)
		if (!strcmp(end, units[i].name)) {
			*number = llround(amount * units[i].ns);
			return fabs(amount * units[i].ns) < 0x1p63;
		}
	return false;
}

static bool names_kind(const struct dictionary *dictionary, u8 id,
		       const char *word, bool exactly)
{
	const struct record_def *def = &dictionary->records[id];
	const char *tag = kind_tag(dictionary, id);
	char k_name[16];

	if (!def->name || !def->is_event)
		return false;
	if (!exactly)
		return strcasestr(def->name, word) || strcasestr(tag, word);
	snprintf(k_name, sizeof(k_name), "K%d", def->k_number);
	return !strcasecmp(def->name, word) || !strcasecmp(tag, word) ||
	       !strcasecmp(k_name, word);
}

static bool find_kinds(struct query *query, struct term *term, bool exactly)
{
	const struct dictionary *dictionary = model_dictionary(query->model);

	for (int id = 0; id < RECORD_IDS; id++)
		if (names_kind(dictionary, id, term->value, exactly))
			kinds_add(&term->kinds, id);
	return kinds_meet(&term->kinds, &term->kinds);
}

static bool find_fields(struct query *query, struct term *term,
			const char *name)
{
	const struct record_def *defs = model_dictionary(query->model)->records;

	for (int id = 0; id < RECORD_IDS; id++)
		for (int i = 0; defs[id].is_event && i < defs[id].field_count;
		     i++)
			if (!strcmp(defs[id].fields[i].name, name)) {
				term->fields[id] = &defs[id].fields[i];
				kinds_add(&term->kinds, id);
			}
	return kinds_meet(&term->kinds, &term->kinds);
}

static bool names_task(struct query *query, const struct term *term)
{
	for (u32 task = 0; task < model_task_count(query->model); task++)
		if (task_is(query, term, task, END_OF_TIME))
			return true;
	return false;
}

static void narrow(struct query *query, const struct term *term)
{
	for (size_t i = 0; i < ARRAY_SIZE(query->kinds.words); i++)
		query->kinds.words[i] &= term->kinds.words[i];
}

/* A word that names no event and no task is sought in the events' text. */
static void parse_word(struct query *query, struct term *term)
{
	bool is_task = names_task(query, term);

	if (term->is_number) {
		term->test = test_number;
	} else if (find_kinds(query, term, true) ||
		   (find_kinds(query, term, false) && !is_task)) {
		term->test = test_kind;
		narrow(query, term);
	} else {
		term->test = is_task ? test_kind_or_task : test_text;
	}
}

static int parse_named(struct query *query, struct term *term, const char *name,
		       struct error *err)
{
	static const struct {
		const char *name;
		typeof(test_cpu) *test;
	} figures[] = {
		{ "tid", test_tid },	       { "pid", test_pid },
		{ "cpu", test_cpu },	       { "", test_duration },
		{ "duration", test_duration },
	};
	bool by_size = term->outcomes != EQUAL && term->outcomes != UNEQUAL;

	for (size_t i = 0; i < ARRAY_SIZE(figures); i++)
		if (!strcmp(name, figures[i].name))
			term->test = figures[i].test;
	if ((term->test || by_size) && !term->is_number)
		return error_set(err, -EINVAL,
				 "%s is not a number, or a time such as 5ms",
				 term->value);
	if (term->test) {
		find_fields(query, term, "duration_ns");
	} else if (!strcmp(name, "task") && !by_size) {
		term->test = test_task;
	} else if (!strcmp(name, "event") && !by_size) {
		if (!find_kinds(query, term, true) &&
		    !find_kinds(query, term, false))
			return error_set(err, -EINVAL, "no event is named %s",
					 term->value);
		term->test = test_kind;
		if (term->outcomes == EQUAL)
			narrow(query, term);
	} else if (find_fields(query, term, name)) {
		term->test = test_field;
		narrow(query, term);
	} else {
		return error_set(err, -EINVAL, "no event has a field %s", name);
	}
	return 0;
}

static int parse_operator(const char *text, size_t length)
{
	static const char *const spellings[] = {
		[LESS] = "<",	  [EQUAL] = "=",
		[GREATER] = ">",  [LESS | EQUAL] = "<=",
		[UNEQUAL] = "!=", [GREATER | EQUAL] = ">=",
	};

	for (int i = LESS; i < ARRAY_SIZE(spellings); i++)
		if (strlen(spellings[i]) == length &&
		    !strncmp(text, spellings[i], length))
			return i;
	return 0;
}

static int parse_term(struct query *query, char *word, struct error *err)
{
	struct term *term = array_push(&query->terms);
	char *sign = word + strcspn(word, OPERATORS);
	size_t length = strspn(sign, OPERATORS);

	*term = (struct term){
		.value = length ? sign + length : word,
		.outcomes = length ? parse_operator(sign, length) : EQUAL,
	};
	if (!term->outcomes || !*term->value)
		return error_set(
			err, -EINVAL,
			"%s is not NAME=VALUE; the signs are = != < <= > >=",
			word);
	term->is_number = parse_number(term->value, &term->number);
	if (!length) {
		parse_word(query, term);
		return 0;
	}
	*sign = '\0';
	return parse_named(query, term, word, err);
}

int query_parse(const struct model *model, const char *text,
		struct query **result, struct error *err)
{
	struct query *query = new_zeroed(struct query, 1);
	char *rest, *word;
	int ret = 0;

	query->model = model;
	query->text = must(strdup(text));
	query->words = rest = must(strdup(text));
	memset(&query->kinds, 0xff, sizeof(query->kinds));
	while (!ret && (word = strsep(&rest, " ")))
		if (*word)
			ret = parse_term(query, word, err);
	if (ret < 0)
		query_free(query);
	else
		*result = query;
	return ret;
}

void query_free(struct query *query)
{
	if (!query)
		return;
	text_free(&query->scratch);
	free(query->terms.at);
	free(query->words);
	free(query->text);
	free(query);
}

const char *query_text(const struct query *query)
{
	return query->text;
}

struct search query_search(struct query *query)
{
	return (struct search){ .kinds = &query->kinds,
				.accept = accept,
				.arg = query };
}
