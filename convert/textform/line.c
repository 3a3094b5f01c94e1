// SPDX-License-Identifier: MIT
/* Reads a record's line: TIME SECTION [CPU] TASK RECORD FIELD=VALUE... */
#include "lib/base/cpulist.h"
#include "lib/log/clocks.h"
#include "convert/textform/reader.h"

static void remember(const struct textform_reader *reader,
		     struct field_coding *coding, u64 value)
{
	coding->last = value;
	coding->last_generation = reader->generation;
}

/*
 * A line that could not be read may have changed any value, so no earlier value
 * is used after it.
 */
static bool has_last(struct textform_reader *reader,
		     const struct field_coding *coding, const char *name)
{
	return coding->last_generation == reader->generation ||
	       refuse(reader, "the %s before it is not known", name);
}

static bool parse_time(struct textform_reader *reader, const char *word)
{
	const struct field_coding *time = &reader->time;
	s64 *ns = &reader->entry.ns, step = time->stride;

	if (*word != '+')
		return scan_time(word, ns) ||
		       refuse(reader,
			      "it does not start with seconds, up to ten years");
	if (time->encoding != (word[1] ? BY_DELTA : BY_STRIDE))
		return refuse(reader, "it needs %%encode time %s",
			      word[1] ? "delta" : "stride=STEP");
	if (!has_last(reader, time, "time"))
		return false;
	if ((word[1] && !scan_time(word + 1, &step)) ||
	    time->last + step > TIME_LIMIT_NS)
		return refuse(reader,
			      "its time is not in seconds, up to ten years");
	*ns = (s64)time->last + step;
	return true;
}

static bool parse_section(struct textform_reader *reader, const char *word,
			  u8 *origin)
{
	array_for_each(section, &reader->sections) {
		*origin = section->origin;
		if (!strcmp(section->name, word))
			return true;
	}
	for (const struct textform_section *section = syntax_sections;
	     section->name; section++) {
		*origin = section->origin;
		if (!strcmp(section->name, word))
			return true;
	}
	return refuse(reader, "no section is called '%.64s'", word);
}

static bool parse_id(const char *word, u32 limit, u32 *id)
{
	u64 number = NO_TID;
	bool valid = !strcmp(word, "-") || scan_unsigned(word, limit, &number);

	*id = number;
	return valid;
}

static bool parse_cpu(struct textform_reader *reader, char *word, u8 origin)
{
	char *close = word && *word == '[' ? strchr(word, ']') : NULL;
	u32 cpu;

	if (close && !close[1])
		*close = '\0';
	if (!close || *close || !parse_id(word + 1, MAX_CPUS - 1, &cpu))
		return refuse(reader, "a CPU is [0] to [%d], or [-]",
			      MAX_CPUS - 1);
	if (origin == ORIGIN_CPU && cpu == NO_TID)
		return refuse(reader, "a kernel record needs a CPU");
	reader->entry.cpu = (s16)cpu;
	return true;
}

static bool parse_task(struct textform_reader *reader, char *word)
{
	struct log_entry *entry = &reader->entry;
	const char *first;

	if (word)
		scan_annotation(word);
	first = strsep(&word, "/");
	if (!first || !parse_id(first, NO_TID, &entry->pid) ||
	    !parse_id(word ?: first, NO_TID, &entry->tid))
		return refuse(reader, "a task is TID, PID/TID or -");
	if (!word && !origin_is_program(entry->origin))
		entry->pid = NO_TID;
	return true;
}

static bool add_to_last(struct textform_reader *reader,
			const struct field_def *field,
			const struct field_coding *coding, s64 step)
{
	u64 number = coding->last + step;
	bool fell = field->type->is_signed ? (s64)number < (s64)coding->last :
					     number < coding->last;

	if (!has_last(reader, coding, field->name))
		return false;
	if (fell != (step < 0) || !scan_field_holds(field, number))
		return refuse(reader, "the step takes %s out of its range",
			      field->name);
	field_store(field, reader->entry.data, 0, number);
	return true;
}

static bool parse_delta(struct textform_reader *reader,
			const struct field_def *field,
			const struct field_coding *coding, char sign,
			const char *word)
{
	s64 step;

	if (coding->encoding != BY_DELTA)
		return refuse(reader, "%s is not encoded as a delta",
			      field->name);
	if (!scan_step(field, word, &step) || step < 0)
		return refuse(reader, "'%.64s' is no step for %s", word,
			      field->name);
	return add_to_last(reader, field, coding, sign == '-' ? -step : step);
}

/* Takes NAME=VALUE, NAME+=STEP or NAME-=STEP, and adds its bit to @given. */
static bool parse_field(struct textform_reader *reader, u8 id, char *name,
			unsigned int *given)
{
	char *at = name + strcspn(name, "+-="), sign = *at;
	char *value = at + (sign && sign != '=');
	const struct field_def *field;
	size_t place;

	if (*value++ != '=')
		return refuse(reader, "'%.64s' is not FIELD=VALUE", name);
	*at = '\0';
	field = textform_find_field(reader, id, name, *given);
	if (!field)
		return false;
	place = field - reader->dictionary.records[id].fields;
	*given |= BIT(place);
	if (sign != '=')
		return parse_delta(reader, field, &reader->codings[id][place],
				   sign, value);
	return scan_value(field, value, reader->entry.data) ||
	       refuse(reader, "%s is a %s, and cannot have that value", name,
		      field->type->name);
}

static bool supply_field(struct textform_reader *reader,
			 const struct field_def *field,
			 const struct field_coding *coding)
{
	struct log_entry *entry = &reader->entry;
	u64 number = syntax_usual_value(field);

	if (!syntax_in_columns(&reader->dictionary, entry, field, &number)) {
		if (coding->encoding == BY_STRIDE)
			return add_to_last(reader, field, coding,
					   coding->stride);
		if (coding->encoding != BY_DEFAULT)
			return refuse(reader, "it lacks %s", field->name);
		if (coding->default_word)
			return scan_value(field, strdupa(coding->default_word),
					  entry->data);
	}
	if (field->type->count == 1)
		field_store(field, entry->data, 0, number);
	return true;
}

/* Nothing can be added to a value that is unknown. */
static void remember_field(const struct textform_reader *reader,
			   const struct field_def *field,
			   struct field_coding *coding)
{
	const void *record = reader->entry.data;

	remember(reader, coding, field_number(field, record, 0));
	if (syntax_may_be_unknown(field) &&
	    !(~coding->last & field_mask(field)))
		coding->last_generation = 0;
}

static bool parse_record(struct textform_reader *reader, char *rest)
{
	char *word = scan_word(&rest);
	const struct record_def *def;
	unsigned int given = 0;
	u8 id;

	if (!word)
		return refuse(reader, "it names no record");
	if (!textform_find_record(reader, word, &id))
		return false;
	reader->entry.data[0] = id;
	while ((word = scan_word(&rest)))
		if (!parse_field(reader, id, word, &given))
			return false;
	def = &reader->dictionary.records[id];
	for_each_field(field, def) {
		struct field_coding *coding =
			&reader->codings[id][field - def->fields];

		if (!field->type->size)
			continue;
		if (!(given & BIT(field - def->fields)) &&
		    !supply_field(reader, field, coding))
			return false;
		if (field->type->count == 1)
			remember_field(reader, field, coding);
	}
	return true;
}

bool textform_parse_record_line(struct textform_reader *reader, char *rest)
{
	struct log_entry *entry = &reader->entry;
	const char *time = scan_word(&rest);
	u8 origin;

	entry_make(entry, EV_PADDING, ORIGIN_NOTES, NO_CPU, 0);
	if (!parse_time(reader, time) ||
	    !parse_section(reader, scan_word(&rest) ?: "", &origin))
		return false;
	if (origin != ORIGIN_NOTES) {
		if (!parse_cpu(reader, scan_word(&rest), origin))
			return false;
		entry->origin = origin;
		if (!parse_task(reader, scan_word(&rest)))
			return false;
		remember(reader, &reader->time, entry->ns);
	}
	return parse_record(reader, rest);
}
