// SPDX-License-Identifier: MIT
#include "viewer/ui/query.h"

#include <errno.h>

#include "lib/base/prefix.h"
#include "lib/base/sizes.h"
#include "viewer/ui/kind.h"
#include "viewer/ui/query_terms.h"

#define OPERATORS "=!<>"

static bool accept(const struct event *event, void *arg)
{
	struct query *query = arg;

	array_for_each(term, &query->terms)
		if (!term->test(query, term, event))
			return false;
	return true;
}

/* An empty name stands for the duration. */
static bool names_time(const char *name, size_t length)
{
	return !length ||
	       (length == strlen("duration") && has_prefix(name, "duration")) ||
	       (length > strlen("_ns") &&
		has_prefix(name + length - strlen("_ns"), "_ns"));
}

bool query_parse_whole(const char *text, u64 *number)
{
	struct quantity parts;
	char *end;

	errno = 0;
	*number = strtoull(text, &end, strncasecmp(text, "0x", 2) ? 10 : 16);
	if (!*end && end != text)
		return !errno;
	return quantity_split(text, &parts) && !parts.fraction_size &&
	       !parts.unit_size &&
	       !quantity_value(&parts, 1, UINT64_MAX, number);
}

/* Reads a whole number, a time with its unit, or a size unless @is_time. */
static int parse_amount(const char *text, bool is_time, u64 *number,
			struct error *err)
{
	const char *digits = text + (*text == '-' || *text == '+');
	struct quantity parts;
	int ret = 0;

	if (query_parse_whole(text, number))
		return 0;
	if (!quantity_split(digits, &parts) || !parts.unit_size)
		return error_set(err, -EINVAL,
				 "%s is not a number, or a time such as 5ms",
				 text);
	if (is_time || size_parse(digits, number) < 0)
		ret = time_parse(digits, (s64 *)number, err);
	if (*text == '-')
		*number = -*number;
	return ret;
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

static bool find_kinds(struct query *query, struct query_term *term,
		       bool exactly)
{
	const struct dictionary *dictionary = model_dictionary(query->model);

	for (int id = 0; id < RECORD_IDS; id++)
		if (names_kind(dictionary, id, term->value, exactly))
			record_set_add(&term->kinds, id);
	return record_sets_intersect(&term->kinds, &term->kinds);
}

static bool find_fields(struct query *query, struct query_term *term,
			const char *name)
{
	const struct record_def *defs = model_dictionary(query->model)->records;

	for (int id = 0; id < RECORD_IDS; id++)
		for (int i = 0; defs[id].is_event && i < defs[id].field_count;
		     i++)
			if (!strcmp(defs[id].fields[i].name, name)) {
				term->fields[id] = &defs[id].fields[i];
				record_set_add(&term->kinds, id);
			}
	return record_sets_intersect(&term->kinds, &term->kinds);
}

static bool names_task(struct query *query, const struct query_term *term)
{
	for (u32 task = 0; task < model_task_count(query->model); task++)
		if (query_term_is_task(query, term, task, END_OF_TIME))
			return true;
	return false;
}

static void narrow(struct query *query, const struct query_term *term)
{
	for (size_t i = 0; i < ARRAY_SIZE(query->kinds.words); i++)
		query->kinds.words[i] &= term->kinds.words[i];
}

/* A word that names no event and no task is sought in the events' text. */
static void parse_word(struct query *query, struct query_term *term)
{
	bool is_task = names_task(query, term);

	if (term->is_number) {
		term->test = query_test_number;
	} else if (find_kinds(query, term, true) ||
		   (find_kinds(query, term, false) && !is_task)) {
		term->test = query_test_kind;
		narrow(query, term);
	} else {
		term->test = is_task ? query_test_kind_or_task :
				       query_test_text;
	}
}

static int parse_named(struct query *query, struct query_term *term,
		       const char *name, struct error *err)
{
	static const struct {
		const char *name;
		term_test *test;
	} figures[] = {
		{ "tid", query_test_tid },
		{ "pid", query_test_pid },
		{ "cpu", query_test_cpu },
		{ "", query_test_duration },
		{ "duration", query_test_duration },
	};
	bool by_size = term->outcomes != EQUAL && term->outcomes != UNEQUAL;
	bool is_time = names_time(name, strlen(name));
	struct error cause = { "a task is matched with = or !=" };

	for (size_t i = 0; i < ARRAY_SIZE(figures); i++)
		if (!strcmp(name, figures[i].name))
			term->test = figures[i].test;
	if (strcmp(name, "task") != 0)
		term->is_number = !parse_amount(term->value, is_time,
						&term->number, &cause);
	if ((term->test || by_size) && !term->is_number)
		return error_set(err, -EINVAL, "%s", cause.text);
	if (term->test) {
		find_fields(query, term, "duration_ns");
	} else if (!strcmp(name, "task") && !by_size) {
		term->test = query_test_task;
	} else if (!strcmp(name, "event") && !by_size) {
		if (!find_kinds(query, term, true) &&
		    !find_kinds(query, term, false))
			return error_set(err, -EINVAL, "no event is named %s",
					 term->value);
		term->test = query_test_kind;
		if (term->outcomes == EQUAL)
			narrow(query, term);
	} else if (find_fields(query, term, name)) {
		term->test = query_test_field;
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
	struct query_term *term = array_push(&query->terms);
	char *sign = word + strcspn(word, OPERATORS);
	size_t length = strspn(sign, OPERATORS);

	*term = (struct query_term){
		.value = length ? sign + length : word,
		.outcomes = length ? parse_operator(sign, length) : EQUAL,
	};
	if (!term->outcomes || !*term->value)
		return error_set(
			err, -EINVAL,
			"%s is not NAME=VALUE; the signs are = != < <= > >=",
			word);
	term->is_number = query_parse_whole(term->value, &term->number);
	if (!length) {
		parse_word(query, term);
		return 0;
	}
	*sign = '\0';
	return parse_named(query, term, word, err);
}

/* Returns true if @next is the unit of @word, as in ">59.3 ms" or "bytes>1.5 MiB". */
static bool takes_unit(const char *word, const char *next)
{
	size_t length = strcspn(word, OPERATORS);
	char unit[8] = "1";
	size_t size = strcspn(next, " ");
	u64 bytes;

	if (!word[length] || !strchr(DECIMAL_DIGITS, word[strlen(word) - 1]) ||
	    size >= sizeof(unit) - 1)
		return false;
	memcpy(unit + 1, next, size);
	if (names_time(word, length))
		return time_is_unit(unit + 1);
	return strstr(unit, "iB") && !size_parse(unit, &bytes);
}

/* As strsep(), but a value keeps the unit that follows it. */
static char *next_word(char **rest)
{
	char *word = strsep(rest, " ");

	if (word && *rest && takes_unit(word, *rest)) {
		(*rest)[-1] = ' ';
		strsep(rest, " ");
	}
	return word;
}

int query_parse(const struct model *model, struct symbols *symbols,
		const char *text, struct query **result, struct error *err)
{
	struct query *query = new_zeroed(struct query, 1);
	char *rest, *word;
	int ret = 0;

	query->model = model;
	query->symbols = symbols;
	query->text = must(strdup(text));
	query->words = rest = must(strdup(text));
	memset(&query->kinds, 0xff, sizeof(query->kinds));
	while (!ret && (word = next_word(&rest)))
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

struct event_search query_search(struct query *query)
{
	return (struct event_search){ .kinds = &query->kinds,
				      .accept = accept,
				      .arg = query };
}
