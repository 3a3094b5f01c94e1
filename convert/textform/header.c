// SPDX-License-Identifier: MIT
/* Writes what comes before the records: provenance, sections, types, encodings. */
#include <time.h>

#include "convert/textform/textform.h"
#include "convert/textform/writer.h"

/*
 * A line should be readable by itself.  So only the numbering of copied stack
 * memory, which nobody searches, depends on the line before.
 */
static enum field_encoding choose_encoding(u8 id, const struct field_def *field)
{
	if (id == EV_STACK_BLOCK &&
	    field->offset == offsetof(struct rec_stack_block, block))
		return BY_STRIDE;
	if (id == EV_STACK_COPY &&
	    field->offset == offsetof(struct rec_stack_copy, registers))
		return BY_DELTA;
	if (!dictionary_builtin()->records[id].name)
		return BY_PLAIN;
	if (field->flags & (FIELD_OPTIONAL | FIELD_REDACTED))
		return BY_DEFAULT;
	return BY_PLAIN;
}

static bool name_is_taken(const struct dictionary *dictionary, u8 id)
{
	const struct record_def *defs = dictionary->records;

	for (int other = 0; other < id; other++)
		if (defs[other].name &&
		    !strcmp(defs[other].name, defs[id].name))
			return true;
	return !strcmp(defs[id].name, "time");
}

struct record_style *textform_style_new(const struct dictionary *dictionary,
					u8 id)
{
	const struct record_def *def = &dictionary->records[id];
	struct record_style *style = new_zeroed(struct record_style, 1);

	text_add(&style->name, def->name);
	if (name_is_taken(dictionary, id))
		text_printf(&style->name, "/%d", id);
	for (unsigned int i = 0; i < def->field_count; i++)
		if (def->fields[i].type->size)
			style->fields[i].encoding =
				choose_encoding(id, &def->fields[i]);
	return style;
}

static void add_comment(struct text *out, const char *words, const char *fact)
{
	if (!fact)
		return;
	text_printf(out, "# %s ", words);
	emit_string(out, fact);
	text_add(out, ".\n");
}

static void add_provenance(struct text *out, const struct log *log)
{
	time_t start =
		(time_t)(log_status(log).start_realtime_ns / NSEC_PER_SEC);
	char date[sizeof("-2147483648-12-31 23:59:59")];
	struct tm parts;

	text_add(out, "# An rtmon log as text; rtview opens it as it is.\n");
	add_comment(out, "Recorded by", log_fact(log, "recorder"));
	add_comment(out, "Recorded on", log_fact(log, "host"));
	add_comment(out, "Imported from", log_fact(log, "imported"));
	if (start && gmtime_r(&start, &parts) &&
	    strftime(date, sizeof(date), "%F %T", &parts))
		text_printf(out, "# By its own clock, it starts at %s UTC.\n",
			    date);
	for_each_fact(fact, log_facts(log)) {
		if (!fact_is_copied(fact->key))
			continue;
		text_add(out, "%fact ");
		emit_word(out, fact->key);
		text_char(out, ' ');
		emit_string(out, fact->value);
		text_char(out, '\n');
	}
}

static void add_clocks(const struct rec_sync *sync, void *out)
{
	text_printf(out,
		    "%%clocks monotonic=%llu boottime=%llu realtime=%llu\n",
		    sync->monotonic, sync->boottime, sync->realtime);
}

static void add_times(struct text *out, const struct log *log)
{
	struct rec_sync start = log_sync_at(log, 0);

	add_clocks(&start, out);
	log_for_each_jump(log, add_clocks, out);
	text_add(out, "%length ");
	emit_time(out, log_status(log).end_ns);
	text_char(out, '\n');
}

static void add_sections(struct textform_writer *writer)
{
	for (const struct textform_section *section = syntax_sections;
	     section->name; section++) {
		if (!(writer->sections & BIT(section - syntax_sections)))
			continue;
		text_printf(&writer->out, "%%section %s ", section->name);
		if (section->origin == ORIGIN_NOTES)
			text_add(&writer->out, "cached");
		else
			text_printf(&writer->out, "timed %d", section->origin);
		text_printf(&writer->out, " # %s\n", section->about);
	}
	for (int origin = 0; origin <= UINT8_MAX; origin++)
		if (writer->later_origins[origin])
			text_printf(&writer->out,
				    "%%section " LATER_SECTION " timed %d\n",
				    origin, origin);
}

static void add_type(struct text *out, u8 id, const struct record_def *def)
{
	text_printf(out, "%%record %s %d %s %s %d ", def->name, id,
		    def->is_event ? "event" : "note", class_name(def->class),
		    MAX(def->k_number, NO_K));
	emit_string(out, def->description);
	for_each_field(field, def) {
		text_printf(out, " %s:%s:%s", field->name, field->type->name,
			    meaning_name(field->meaning));
		for (const struct field_flag_word *flag = syntax_field_flags;
		     flag->word; flag++)
			if (field->flags & flag->flag)
				text_printf(out, ":%s", flag->word);
	}
	text_char(out, '\n');
}

static void add_encoding(struct text *out, const struct record_def *def,
			 struct record_style *style,
			 enum field_encoding encoding)
{
	bool begun = false;

	for (unsigned int i = 0; i < def->field_count; i++) {
		if (style->fields[i].encoding != encoding)
			continue;
		if (!begun)
			text_printf(out, "%%encode %s %s%s",
				    text_string(&style->name),
				    syntax_encodings[encoding],
				    encoding == BY_STRIDE ? "=1" : "");
		begun = true;
		text_printf(out, " %s", def->fields[i].name);
	}
	if (begun)
		text_char(out, '\n');
}

void textform_write_header(struct textform_writer *writer)
{
	const struct record_def *defs = writer->dictionary->records;
	struct text *out = &writer->out;

	text_printf(out, "%stext %d\n", TEXT_FORM_MAGIC, TEXT_FORM_VERSION);
	add_provenance(out, writer->log);
	add_times(out, writer->log);
	add_sections(writer);
	for (int id = 0; id < RECORD_IDS; id++) {
		if (!writer->styles[id])
			continue;
		add_type(out, id, &defs[id]);
		for (int encoding = BY_PLAIN; encoding < ENCODING_COUNT;
		     encoding++)
			add_encoding(out, &defs[id], writer->styles[id],
				     encoding);
	}
	text_add(
		out,
		"# seconds section [CPU] pid/tid(name) record field=value...\n");
}
