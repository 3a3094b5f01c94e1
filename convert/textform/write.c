// SPDX-License-Identifier: MIT
/* Writes a log as text: the header, then the cached sections, then the rest. */
#include "lib/base/io.h"
#include "convert/textform/textform.h"
#include "convert/textform/writer.h"
#include "viewer/text/describe.h"
#include "viewer/text/field.h"

#define DRAIN_SIZE (128 * 1024UL)
#define BATCH_SIZE 256
/* A delta or a stride starts afresh this often, so a bad line spoils few others. */
#define WHOLE_VALUE_PERIOD 32

static void drain(struct textform_writer *writer)
{
	if (!writer->error)
		writer->error = io_write_all(writer->fd, writer->out.at,
					     writer->out.count);
	text_clear(&writer->out);
}

static const char *task_name(const struct textform_writer *writer,
			     const struct event *event, u32 task)
{
	return model_task_name(writer->model, task, event->record.ns);
}

/* Returns the name that a person would otherwise have to look up, or NULL. */
static const char *annotation_of(struct textform_writer *writer,
				 const struct event *event,
				 const struct field_def *field)
{
	const struct record_def *def =
		&writer->dictionary->records[event->record.id];
	const struct model *model = writer->model;
	u64 number;

	if (field + 1 < def->fields + def->field_count &&
	    field[1].meaning == MEANS_SYSCALL_NAME)
		field++;
	if (field->type->count != 1 ||
	    (!field_is_name(field) && field->meaning != MEANS_TID &&
	     field->meaning != MEANS_SIGNAL) ||
	    !event_number(model, event, field, 0, &number))
		return NULL;
	if (field_is_name(field))
		return number_name(model, field, number);
	if (field->meaning == MEANS_SIGNAL) {
		text_clear(&writer->annotation);
		text_field(&writer->annotation, model, writer->symbols, event,
			   field);
		return text_string(&writer->annotation);
	}
	if (event->other == NO_TASK ||
	    model_task(model, event->other)->tid != number)
		return NULL;
	return task_name(writer, event, event->other);
}

static bool is_usual(const struct field_def *field, const void *record)
{
	unsigned int count = field_count(field, record);
	u64 usual = syntax_usual_value(field);

	for (unsigned int i = 0; i < count; i++)
		if ((field_number(field, record, i) & field_mask(field)) !=
		    usual)
			return false;
	return field->type->count || !count;
}

static bool is_implied(const struct textform_writer *writer,
		       const struct field_def *field,
		       const struct field_style *field_style)
{
	const struct log_entry *entry = &writer->entry;
	u64 number;

	if (syntax_in_columns(writer->dictionary, entry, field, &number))
		return number == field_number(field, entry->data, 0);
	return field_style->encoding == BY_DEFAULT &&
	       is_usual(field, entry->data);
}

static void add_name(struct text *out, const struct field_def *field,
		     const char *sign)
{
	text_char(out, ' ');
	text_add(out, field->name);
	text_add(out, sign);
}

/*
 * Writes the field as a step from its last value.  Returns false if it must be
 * written whole.
 */
static bool add_step(struct textform_writer *writer,
		     const struct record_style *style,
		     const struct field_def *field,
		     struct field_style *field_style)
{
	u64 number = field_number(field, writer->entry.data, 0);
	s64 step = (s64)(number - field_style->last);

	field_style->last = number;
	if (style->written % WHOLE_VALUE_PERIOD == 0)
		return false;
	if (field_style->encoding == BY_STRIDE)
		return step == 1;
	add_name(&writer->out, field, step < 0 ? "-=" : "+=");
	text_unsigned(&writer->out, labs(step));
	return true;
}

static void add_fields(struct textform_writer *writer,
		       const struct event *event)
{
	u8 id = record_id(writer->entry.data);
	const struct record_def *def = &writer->dictionary->records[id];
	struct record_style *style = writer->styles[id];

	text_bytes(&writer->out, style->name.at, style->name.count);
	for_each_field(field, def) {
		struct field_style *field_style =
			&style->fields[field - def->fields];

		if (!field->type->size ||
		    is_implied(writer, field, field_style) ||
		    (syntax_is_relative(field_style->encoding) &&
		     add_step(writer, style, field, field_style)))
			continue;
		add_name(&writer->out, field, "=");
		emit_value(&writer->out, field, writer->entry.data);
		if (event)
			emit_annotation(&writer->out,
					annotation_of(writer, event, field));
	}
	style->written++;
}

static void add_id(struct text *out, u32 id)
{
	if (id == NO_TID)
		text_char(out, '-');
	else
		text_unsigned(out, id);
}

static void add_columns(struct textform_writer *writer,
			const struct event *event)
{
	const struct log_entry *entry = &writer->entry;
	struct text *out = &writer->out;

	text_char(out, '[');
	add_id(out, entry->cpu);
	text_add(out, "] ");
	if (entry->pid != NO_TID || origin_is_program(entry->origin)) {
		add_id(out, entry->pid);
		text_char(out, '/');
	}
	add_id(out, entry->tid);
	if (event)
		emit_annotation(out, task_name(writer, event, event->task));
	text_char(out, ' ');
}

/* Writes writer->entry.  @event is NULL if the record is not an event. */
static void add_entry(struct textform_writer *writer, const struct event *event)
{
	const struct log_entry *entry = &writer->entry;
	u8 id = record_id(entry->data);
	const struct textform_section *section =
		syntax_section_of(entry->origin, id);
	struct text *out = &writer->out;

	/*
	 * Damage since the first pass can make a record that the header has not
	 * declared.
	 */
	if (!writer->styles[id])
		writer->styles[id] = textform_style_new(writer->dictionary, id);
	emit_time(out, entry->ns);
	text_char(out, ' ');
	if (section)
		text_add(out, section->name);
	else
		text_printf(out, LATER_SECTION, entry->origin);
	text_char(out, ' ');
	if (entry->origin != ORIGIN_NOTES)
		add_columns(writer, event);
	add_fields(writer, event);
	text_char(out, '\n');
	if (out->count >= DRAIN_SIZE)
		drain(writer);
}

static void add_line(struct textform_writer *writer,
		     const struct log_record *record, const struct event *event)
{
	entry_take(&writer->entry, writer->log, record);
	add_entry(writer, event);
}

/*
 * The lines' times hide what the clock did, so the anomalies that the first
 * pass found are written as records.
 */
static void add_anomalies(struct textform_writer *writer)
{
	const struct anomalies *anomalies = log_anomalies(writer->log);

	array_for_each(anomaly, &anomalies->list) {
		if (!anomaly->is_hidden)
			continue;
		entry_make_anomaly(&writer->entry, anomaly);
		add_entry(writer, NULL);
	}
}

static void add_note(const struct log_record *note, void *writer)
{
	add_line(writer, note, NULL);
}

static void add_timed(const struct log_record *record, void *arg)
{
	struct textform_writer *writer = arg;
	bool is_event = writer->dictionary->shapes[record->id].is_event;

	add_line(writer, record, is_event ? replay_next(writer->replay) : NULL);
}

static void declare(const struct log_record *record, void *arg)
{
	const struct textform_section *section =
		syntax_section_of(record->origin, record->id);
	struct textform_writer *writer = arg;

	if (section)
		writer->sections |= BIT(section - syntax_sections);
	else
		writer->later_origins[record->origin] = true;
	if (!writer->styles[record->id])
		writer->styles[record->id] =
			textform_style_new(writer->dictionary, record->id);
}

/*
 * Whether this is the gap with which the reader of a cut log ends each CPU.  It
 * is left out, since the reader will add it again.
 */
static bool is_end_of_cut(const struct log_status *status,
			  const struct log_record *record)
{
	const struct rec_gap *gap = record->data;

	return record->id == EV_GAP && status->cut && gap->cause == GAP_CUT &&
	       record->ns == status->end_ns;
}

static void for_each_timed(struct textform_writer *writer, log_note_fn *fn)
{
	struct log_cursor *cursor = log_cursor_new(writer->log);
	struct log_status status = log_status(writer->log);
	struct log_record batch[BATCH_SIZE];
	size_t count;

	while (!writer->error && (count = log_read(cursor, batch, BATCH_SIZE)))
		for (size_t i = 0; i < count; i++)
			if (!is_end_of_cut(&status, &batch[i]))
				fn(&batch[i], writer);
	log_cursor_free(cursor);
}

static void write_all_lines(struct textform_writer *writer)
{
	log_for_each_note(writer->log, 0, declare, writer);
	for_each_timed(writer, declare);
	textform_write_header(writer);
	log_for_each_note(writer->log, 0, add_note, writer);
	add_anomalies(writer);
	for_each_timed(writer, add_timed);
	text_add(&writer->out,
		 log_status(writer->log).cut ? "%cut\n" : "%end\n");
	drain(writer);
}

static void writer_free(struct textform_writer *writer)
{
	for (int id = 0; id < RECORD_IDS; id++) {
		if (writer->styles[id])
			text_free(&writer->styles[id]->name);
		free(writer->styles[id]);
	}
	replay_free(writer->replay);
	text_free(&writer->out);
	text_free(&writer->annotation);
	free(writer);
}

int textform_write(struct model *model, struct symbols *symbols, int fd,
		   struct error *err)
{
	struct textform_writer *writer = new_zeroed(struct textform_writer, 1);
	int ret;

	writer->model = model;
	writer->symbols = symbols;
	writer->log = model_log(model);
	writer->dictionary = model_dictionary(model);
	writer->replay = replay_new(model);
	writer->fd = fd;
	write_all_lines(writer);
	ret = writer->error;
	writer_free(writer);
	return ret < 0 ? error_set(err, ret, "cannot write the text: %m") : 0;
}
