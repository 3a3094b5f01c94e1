// SPDX-License-Identifier: MIT
/* Reads the lines that start with %. */
#include "lib/log/clocks.h"
#include "convert/textform/reader.h"

/* The limits of doc/reference/limits.md, which bound the reader's memory. */
#define FACT_BYTES_LIMIT (960 * 1024UL)
#define CLOCKS_LIMIT 65536
#define SECTIONS_LIMIT 300
#define DEFAULT_LIMIT 256

static bool at_end(struct textform_reader *reader, char *rest)
{
	const char *word = scan_word(&rest);

	return !word || refuse(reader, "'%.64s' is one word too many", word);
}

static bool parse_fact(struct textform_reader *reader, char *rest)
{
	char *key = scan_word(&rest), *value = scan_word(&rest);

	if (!value || !scan_string(key) || !scan_string(value))
		return refuse(reader, "it should be %%fact KEY \"VALUE\"");
	if (!fact_key_is_valid(key))
		return refuse(reader, "no fact can be called '%.64s'", key);
	reader->fact_bytes += strlen(key) + strlen(value) + sizeof("=");
	if (reader->fact_bytes > FACT_BYTES_LIMIT)
		return refuse(reader, "the facts have over %lu KiB",
			      FACT_BYTES_LIMIT / 1024);
	facts_add(&reader->facts, key, value);
	return at_end(reader, rest);
}

static bool parse_clock(char **rest, const char *name, u64 *ns)
{
	char *word = scan_word(rest);

	return word && !strcmp(strsep(&word, "="), name) && word &&
	       scan_unsigned(word, UINT64_MAX, ns);
}

static bool parse_clocks(struct textform_reader *reader, char *rest)
{
	u64 monotonic, boottime, realtime;
	size_t count = reader->clocks.count;

	if (!parse_clock(&rest, "monotonic", &monotonic) ||
	    !parse_clock(&rest, "boottime", &boottime) ||
	    !parse_clock(&rest, "realtime", &realtime))
		return refuse(
			reader,
			"it should be %%clocks monotonic=NS boottime=NS realtime=NS");
	if (count == CLOCKS_LIMIT)
		return refuse(reader, "there are over %d such lines",
			      CLOCKS_LIMIT);
	if (count &&
	    (monotonic <= reader->clocks.at[count - 1].monotonic ||
	     monotonic - reader->clocks.at[0].monotonic > TIME_LIMIT_NS))
		return refuse(
			reader,
			"it must be later than the one before, and within ten years of the first");
	*array_push(&reader->clocks) = (struct rec_sync){
		.monotonic = monotonic,
		.boottime = boottime,
		.realtime = realtime,
	};
	return at_end(reader, rest);
}

static bool parse_length(struct textform_reader *reader, char *rest)
{
	if (!scan_time(scan_word(&rest) ?: "", &reader->length_ns))
		return refuse(reader,
			      "it should be %%length SECONDS, up to ten years");
	return at_end(reader, rest);
}

static bool parse_origin(char **rest, u64 *origin)
{
	const char *kind = scan_word(rest) ?: "";

	*origin = ORIGIN_NOTES;
	return !strcmp(kind, "cached") ||
	       (!strcmp(kind, "timed") &&
		scan_unsigned(scan_word(rest) ?: "", UINT8_MAX, origin) &&
		*origin != ORIGIN_NOTES);
}

static bool parse_section(struct textform_reader *reader, char *rest)
{
	const char *name = scan_word(&rest);
	u64 origin;

	if (!dictionary_name_is_valid(name) || !parse_origin(&rest, &origin))
		return refuse(
			reader,
			"it should be %%section NAME cached, or %%section NAME timed ORIGIN");
	if (reader->sections.count == SECTIONS_LIMIT)
		return refuse(reader, "there are over %d sections",
			      SECTIONS_LIMIT);
	*array_push(&reader->sections) =
		(struct textform_section){ must(strdup(name)), origin };
	return at_end(reader, rest);
}

/* @word is such as plain, or stride=8; *@value is what follows the sign. */
static bool parse_encoding(struct textform_reader *reader, char *word,
			   enum field_encoding *encoding, const char **value)
{
	const char *name = strsep(&word, "=") ?: "";

	*value = word;
	for (*encoding = 0; *encoding < ENCODING_COUNT; ++*encoding)
		if (!strcmp(name, syntax_encodings[*encoding]) &&
		    (*encoding == BY_DEFAULT ||
		     (*encoding == BY_STRIDE) == !!word))
			return true;
	return refuse(
		reader,
		"an encoding is plain, default, default=VALUE, delta or stride=STEP");
}

static bool encode_time(struct textform_reader *reader,
			enum field_encoding encoding, const char *value)
{
	if (encoding == BY_DEFAULT)
		return refuse(reader, "the time has no default");
	if (value && !scan_time(value, &reader->time.stride))
		return refuse(reader, "'%.64s' is not a time", value);
	reader->time.encoding = encoding;
	return true;
}

static bool set_default(struct textform_reader *reader,
			struct field_coding *coding,
			const struct field_def *field, const char *value)
{
	if (strlen(value) > DEFAULT_LIMIT)
		return refuse(reader, "a default has at most %d bytes",
			      DEFAULT_LIMIT);
	if (!scan_value(field, strdupa(value), reader->entry.data))
		return refuse(reader, "%s cannot be '%.64s'", field->name,
			      value);
	coding->default_word = must(strdup(value));
	return true;
}

static bool encode_field(struct textform_reader *reader,
			 struct field_coding *coding,
			 const struct field_def *field,
			 enum field_encoding encoding, const char *value)
{
	coding->encoding = encoding;
	free(coding->default_word);
	coding->default_word = NULL;
	if (syntax_is_relative(encoding) && field->type->count != 1)
		return refuse(reader, "%s is not one number", field->name);
	if (encoding == BY_STRIDE && !scan_step(field, value, &coding->stride))
		return refuse(reader, "'%.64s' is no step for %s", value,
			      field->name);
	return encoding != BY_DEFAULT || !value ||
	       set_default(reader, coding, field, value);
}

static bool parse_encode(struct textform_reader *reader, char *rest)
{
	char *record = scan_word(&rest);
	enum field_encoding encoding;
	unsigned int taken = 0;
	const char *value, *name;
	u8 id;

	if (!parse_encoding(reader, scan_word(&rest), &encoding, &value))
		return false;
	if (!strcmp(record, "time"))
		return encode_time(reader, encoding, value) &&
		       at_end(reader, rest);
	if (!textform_find_record(reader, record, &id))
		return false;
	while ((name = scan_word(&rest))) {
		const struct field_def *field =
			textform_find_field(reader, id, name, taken);
		size_t place;

		if (!field)
			return false;
		place = field - reader->dictionary.records[id].fields;
		taken |= BIT(place);
		if (!encode_field(reader, &reader->codings[id][place], field,
				  encoding, value))
			return false;
	}
	return taken || refuse(reader, "it names no field");
}

static bool parse_end(struct textform_reader *reader, char *rest)
{
	reader->ending = ENDED;
	return at_end(reader, rest);
}

static bool parse_cut(struct textform_reader *reader, char *rest)
{
	reader->ending = ENDED_CUT;
	return at_end(reader, rest);
}

bool textform_parse_metadata(struct textform_reader *reader, char *rest)
{
	static const struct {
		const char *word;
		bool (*parse)(struct textform_reader *reader, char *rest);
		bool anywhere;
	} kinds[] = {
		{ "%fact", parse_fact },
		{ "%clocks", parse_clocks },
		{ "%length", parse_length },
		{ "%section", parse_section },
		{ "%record", textform_parse_type },
		{ "%encode", parse_encode, true },
		{ "%end", parse_end, true },
		{ "%cut", parse_cut, true },
	};
	const char *word = scan_word(&rest);

	for (size_t i = 0; i < ARRAY_SIZE(kinds); i++) {
		if (strcmp(word, kinds[i].word) != 0)
			continue;
		if (reader->writer && !kinds[i].anywhere)
			return refuse(reader,
				      "%s must come before the first record",
				      word);
		return kinds[i].parse(reader, rest);
	}
	return refuse(reader, "no metadata line starts with %.64s", word);
}
