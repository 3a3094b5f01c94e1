// SPDX-License-Identifier: MIT
#include "lib/log/preamble.h"

#include <errno.h>
#include <stdio.h>

#include "lib/log/format.h"
#include "lib/log/redact.h"

#define NAME_LETTERS \
	"ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789_"

static void format_record(FILE *out, int id, const struct record_def *def)
{
	fprintf(out, "record=%d\t%s\t%s\t%s\t%d\t%s", id,
		def->is_event ? "event" : "note", def->name,
		class_name(def->class), def->k_number, def->description);
	for (unsigned int i = 0; i < def->field_count; i++) {
		const struct field_def *field = &def->fields[i];

		fprintf(out, "\t%s %s %s %d", field->type->name, field->name,
			meaning_name(field->meaning), field->flags);
	}
	fputc('\0', out);
}

char *preamble_format(const struct log_fact *facts, bool compressed,
		      size_t *size)
{
	const struct record_def *defs = dictionary_builtin()->records;
	char *strings;
	FILE *out = must(open_memstream(&strings, size));

	if (compressed)
		fprintf(out, "requires=%s%c", FEATURE_ZSTD, '\0');
	for (; facts && facts->key; facts++)
		if (facts->value)
			fprintf(out, "%s=%s%c", facts->key, facts->value, '\0');
	for (int id = 0; id < RECORD_IDS; id++)
		if (defs[id].name)
			format_record(out, id, &defs[id]);
	fclose(out);
	return strings;
}

static char *value_of(char *string, const char *key)
{
	size_t length = strlen(key);

	if (strncmp(string, key, length) != 0 || string[length] != '=')
		return NULL;
	return string + length + 1;
}

const char *preamble_fact(const struct preamble *preamble, const char *key)
{
	for (size_t at = 0; at < preamble->size;
	     at += strlen(preamble->strings + at) + 1) {
		const char *value = value_of(preamble->strings + at, key);

		if (value)
			return value;
	}
	return NULL;
}

bool preamble_is_fact(const char *key)
{
	return strcmp(key, "record") != 0 && strcmp(key, "requires") != 0;
}

/* The dictionary's words go to terminals and into JSON as they are. */
static bool is_name(const char *word)
{
	return word && *word && strlen(word) < 64 &&
	       !word[strspn(word, NAME_LETTERS)];
}

static bool is_plain_text(const char *text)
{
	for (const char *c = text; c && *c; c++)
		if (*c < ' ' || *c > '~')
			return false;
	return text && strlen(text) < 512;
}

static bool parse_field(char *text, struct field_def *field)
{
	const char *type = strsep(&text, " "), *meaning;

	field->name = strsep(&text, " ");
	meaning = strsep(&text, " ");
	field->type = field_type_find(type);
	if (!text || !field->type || !is_name(field->name))
		return false;
	field->text = "";
	field->flags = strtoul(text, NULL, 10);
	field->meaning = MEANS_DEC;
	for (int i = 0; i < MEANS_COUNT; i++)
		if (!strcmp(meaning, meaning_name(i)))
			field->meaning = i;
	return true;
}

static bool parse_record(char *text, struct record_def *def)
{
	const char *kind = strsep(&text, "\t"), *class, *k_number;

	def->name = strsep(&text, "\t");
	class = strsep(&text, "\t");
	k_number = strsep(&text, "\t");
	def->description = strsep(&text, "\t");
	if (!is_plain_text(def->description) || !is_name(def->name))
		return false;
	def->is_event = !strcmp(kind, "event");
	def->k_number = (int)strtol(k_number, NULL, 10);
	for (int i = 0; i < CLASS_COUNT; i++)
		if (!strcmp(class, class_name(i)))
			def->class = i;
	while (text)
		if (def->field_count == MAX_FIELDS ||
		    !parse_field(strsep(&text, "\t"),
				 &def->fields[def->field_count++]))
			return false;
	return true;
}

static bool same_layout(const struct record_def *a, const struct record_def *b)
{
	if (a->field_count != b->field_count)
		return false;
	for (unsigned int i = 0; i < a->field_count; i++)
		if (a->fields[i].type != b->fields[i].type)
			return false;
	return true;
}

/* An entry that cannot be understood is left out, and shows as unknown. */
static int learn_record(struct dictionary *dictionary, char *text,
			struct error *err)
{
	struct record_def def = {
		.summary = "An event of a later version of rtmon.",
		.causes = "Not known to this version.",
		.effect = "Not known to this version.",
		.glyph = "?",
		.ascii = '?',
		.class = CLASS_META,
	};
	unsigned long id = strtoul(text, &text, 10);
	struct record_def *known;

	if (id == EV_PADDING || id >= RECORD_IDS || *text != '\t' ||
	    !parse_record(text + 1, &def))
		return 0;
	known = &dictionary->records[id];
	if (known->name && !same_layout(known, &def))
		return error_set(
			err, -EPROTO,
			"lays out record %s in a way that no release has",
			known->name);
	if (!known->name) {
		*known = def;
		if (dictionary_lay_out(dictionary, id) < 0)
			*known = (struct record_def){};
	}
	return 0;
}

static int check_feature(const char *feature, struct error *err)
{
	if (!strcmp(feature, FEATURE_ZSTD))
		return 0;
	return error_set(
		err, -ENOTSUP,
		"needs the feature '%s', which this version lacks: use a later rtmon",
		is_name(feature) ? feature : "?");
}

int preamble_parse(struct preamble *preamble, struct error *err)
{
	bool redacted = preamble_fact(preamble, FACT_REDACTED);
	size_t length;
	int ret = 0;

	for (size_t at = 0; !ret && at < preamble->size; at += length + 1) {
		char *string = preamble->strings + at;
		char *feature = value_of(string, "requires");
		char *record = value_of(string, "record");

		length = strlen(string);
		if (feature)
			ret = check_feature(feature, err);
		else if (record)
			ret = learn_record(&preamble->dictionary, record, err);
	}
	if (redacted)
		redact_dictionary(&preamble->dictionary);
	return ret;
}
