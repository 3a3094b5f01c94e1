// SPDX-License-Identifier: MIT
/* Reads the types that a header declares, and finds them by name. */
#include <errno.h>
#include <limits.h>
#include <xxhash.h>

#include "convert/textform/reader.h"

/* This leaves room for the longest names, description and list of fields. */
#define TYPE_LINE_LIMIT 8192

static u64 key_of(const char *name)
{
	return XXH3_64bits(name, strlen(name));
}

/* The file's own types come first, so a later release's cannot take their names. */
static void enter_name(struct textform_reader *reader, u8 id, bool declared)
{
	u64 key = key_of(reader->dictionary.records[id].name);
	u32 holder = map_get(&reader->ids, key);

	if (holder == MAP_NONE || (declared && !reader->declared[holder]))
		map_put(&reader->ids, key, id);
	reader->declared[id] = declared;
}

void textform_types_init(struct textform_reader *reader)
{
	reader->dictionary = *dictionary_builtin();
	for (int id = 0; id < RECORD_IDS; id++)
		if (reader->dictionary.records[id].name)
			enter_name(reader, id, false);
}

bool textform_find_record(struct textform_reader *reader, char *word, u8 *id)
{
	const char *name = strsep(&word, "/");
	u64 number = map_get(&reader->ids, key_of(name));

	if ((word && !scan_unsigned(word, UINT8_MAX, &number)) ||
	    number == MAP_NONE ||
	    strcmp(reader->dictionary.records[number].name ?: "/", name) != 0)
		return refuse(reader, "no record is called '%.64s'", name);
	if (number == EV_TIME || number == EV_CHUNK)
		return refuse(reader, "%s is only for a log's own bytes", name);
	*id = number;
	return true;
}

const struct field_def *textform_find_field(struct textform_reader *reader,
					    u8 id, const char *name,
					    unsigned int taken)
{
	const struct record_def *def = &reader->dictionary.records[id];
	bool known = false;

	for_each_field(field, def) {
		if (!field->type->size || strcmp(field->name, name) != 0)
			continue;
		if (!(taken & BIT(field - def->fields)))
			return field;
		known = true;
	}
	if (known)
		error_set(&reader->why, 0, "it has %s twice", name);
	else
		error_set(&reader->why, 0, "%s stores no field '%.64s'",
			  def->name, name);
	return NULL;
}

/* A flag of a later release is passed over, as a log's reader would. */
static bool parse_field(struct textform_reader *reader, char *word,
			struct field_def *field)
{
	const char *type, *meaning, *flag;

	field->name = strsep(&word, ":");
	type = strsep(&word, ":");
	meaning = strsep(&word, ":");
	if (!meaning || !dictionary_name_is_valid(field->name))
		return refuse(reader,
			      "a field is NAME:TYPE:MEANING, and any flags");
	field->type = field_type_find(type);
	if (!field->type)
		return refuse(reader, "no type is called '%.64s'", type);
	field->meaning = meaning_find(meaning);
	while ((flag = strsep(&word, ":")))
		for (const struct field_flag_word *known = syntax_field_flags;
		     known->word; known++)
			if (!strcmp(flag, known->word))
				field->flags |= known->flag;
	return true;
}

static bool parse_type_head(char **rest, struct record_def *def, u64 *id)
{
	enum { NAME, ID, KIND, CLASS, K_NUMBER, DESCRIPTION, WORDS };
	u64 k_number = (u64)NO_K;
	char *words[WORDS];

	for (int i = 0; i < WORDS; i++) {
		words[i] = scan_word(rest);
		if (!words[i])
			return false;
	}
	if (strcmp(words[K_NUMBER], "-1") != 0 &&
	    !scan_unsigned(words[K_NUMBER], INT_MAX, &k_number))
		return false;
	def->name = words[NAME];
	def->is_event = !strcmp(words[KIND], "event");
	def->class = class_find(words[CLASS]);
	def->k_number = (int)k_number;
	def->description = words[DESCRIPTION];
	return dictionary_name_is_valid(def->name) &&
	       scan_unsigned(words[ID], UINT8_MAX, id) && *id != EV_PADDING &&
	       (def->is_event || !strcmp(words[KIND], "note")) &&
	       scan_string(words[DESCRIPTION]) &&
	       dictionary_text_is_valid(def->description);
}

static bool learn(struct textform_reader *reader, u8 id,
		  const struct record_def *def)
{
	const char *known = reader->dictionary.records[id].name;
	int ret;

	if (reader->declared[id])
		return refuse(reader, "record %d is declared twice", id);
	if (known && strcmp(known, def->name) != 0)
		return refuse(reader, "record %d is %s in every release", id,
			      known);
	ret = dictionary_learn(&reader->dictionary, id, def);
	if (ret == -EPROTO)
		return refuse(reader, "no release lays out %s in that way",
			      known);
	if (ret < 0)
		return refuse(
			reader,
			"a record has at most 251 bytes of fixed fields, and then one of variable length");
	enter_name(reader, id, true);
	return true;
}

bool textform_parse_type(struct textform_reader *reader, char *rest)
{
	struct record_def def = {};
	char *word;
	u64 id;

	if (strlen(rest) > TYPE_LINE_LIMIT)
		return refuse(reader, "a declaration has at most %d bytes",
			      TYPE_LINE_LIMIT);
	*array_push(&reader->type_lines) = rest = must(strdup(rest));
	if (!parse_type_head(&rest, &def, &id))
		return refuse(
			reader,
			"it should be %%record NAME ID event|note CLASS K \"DESCRIPTION\" FIELD...");
	while ((word = scan_word(&rest))) {
		if (def.field_count == MAX_FIELDS)
			return refuse(reader, "a record has at most %d fields",
				      MAX_FIELDS);
		if (!parse_field(reader, word, &def.fields[def.field_count++]))
			return false;
	}
	return learn(reader, id, &def);
}
