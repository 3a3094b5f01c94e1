// SPDX-License-Identifier: MIT
#include "lib/log/preamble.h"

#include <errno.h>
#include <stdio.h>

#include "lib/log/format.h"

static void format_record(FILE *out, int id, const struct record_def *def)
{
	fprintf(out, "record=%d\t%s\t%s\t%s\t%d\t%s", id,
		def->is_event ? "event" : "note", def->name,
		class_name(def->class), def->k_number, def->description);
	for (unsigned int i = 0; i < def->field_count; i++) {
		const struct field_def *field = &def->fields[i];

		fprintf(out, "\t%s %s %s %d", field->type->name, field->name,
			meaning_name(field->meaning),
			field->flags & ~FIELD_REDACTED);
	}
	fputc('\0', out);
}

char *preamble_format(const struct log_fact *facts,
		      const struct dictionary *dictionary, bool compressed,
		      size_t *size)
{
	const struct record_def *defs = dictionary->records;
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

static bool parse_field(char *text, struct field_def *field)
{
	const char *type = strsep(&text, " "), *meaning;

	field->name = strsep(&text, " ");
	meaning = strsep(&text, " ");
	field->type = field_type_find(type);
	if (!text || !field->type || !dictionary_name_is_valid(field->name))
		return false;
	field->flags = strtoul(text, NULL, 10);
	field->meaning = meaning_find(meaning);
	return true;
}

static bool parse_record(char *text, struct record_def *def)
{
	const char *kind = strsep(&text, "\t"), *class, *k_number;

	def->name = strsep(&text, "\t");
	class = strsep(&text, "\t");
	k_number = strsep(&text, "\t");
	def->description = strsep(&text, "\t");
	if (!dictionary_text_is_valid(def->description) ||
	    !dictionary_name_is_valid(def->name))
		return false;
	def->is_event = !strcmp(kind, "event");
	def->k_number = (int)strtol(k_number, NULL, 10);
	def->class = class_find(class);
	while (text)
		if (def->field_count == MAX_FIELDS ||
		    !parse_field(strsep(&text, "\t"),
				 &def->fields[def->field_count++]))
			return false;
	return true;
}

/* An entry that cannot be understood is left out, and shows as unknown. */
static int learn_record(struct dictionary *dictionary, char *text,
			struct error *err)
{
	unsigned long id = strtoul(text, &text, 10);
	struct record_def def = {};

	if (id == EV_PADDING || id >= RECORD_IDS || *text != '\t' ||
	    !parse_record(text + 1, &def) ||
	    dictionary_learn(dictionary, id, &def) != -EPROTO)
		return 0;
	return error_set(err, -EPROTO,
			 "lays out record %s in a way that no release has",
			 dictionary->records[id].name);
}

static void learn_fact(struct facts *facts, char *text)
{
	const char *key = strsep(&text, "=");

	if (text && fact_key_is_valid(key))
		facts_add(facts, key, text);
}

static int check_feature(const char *feature, struct error *err)
{
	if (!strcmp(feature, FEATURE_ZSTD))
		return 0;
	return error_set(
		err, -ENOTSUP,
		"needs the feature '%s', which this version lacks: use a later rtmon",
		dictionary_name_is_valid(feature) ? feature : "?");
}

int preamble_parse(struct preamble *preamble, struct error *err)
{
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
		else
			learn_fact(&preamble->facts, string);
	}
	if (fact_find(facts_list(&preamble->facts), FACT_REDACTED))
		dictionary_mark_redacted(&preamble->dictionary);
	return ret;
}
