// SPDX-License-Identifier: MIT
#include "convert/export/values.h"

static bool has_names(const struct field_def *field)
{
	return field_is_name(field) || enum_values(field->meaning) ||
	       field->meaning == MEANS_LABEL_ITS_KIND ||
	       field->meaning == MEANS_ERRNO ||
	       field->meaning == MEANS_ERRNO_OF_RET;
}

enum value_type value_type(const struct field_def *field)
{
	if (field_is_string(field) || field_is_list(field) ||
	    field_is_hex(field) || has_names(field))
		return VALUE_TEXT;
	if (field->meaning == MEANS_BOOL)
		return VALUE_BOOL;
	return field->type->is_signed || field->meaning == MEANS_PRIO ||
			       field->meaning == MEANS_CLOCK ||
			       field->meaning == MEANS_OWN_TIME ?
		       VALUE_SIGNED :
		       VALUE_UNSIGNED;
}

static bool add_element(struct values *values, const struct field_def *field,
			unsigned int index)
{
	struct text *text = values->scratch;
	const char *name;
	u64 number;

	if (!event_number(values->model, values->event, field, index, &number))
		return false;
	name = number_name(values->model, field, number);
	if (!name && field_is_name(field))
		return false;
	values->value.number = number;
	if (index)
		text_char(text, ' ');
	if (name)
		text_add(text, name);
	else if (field_is_hex(field))
		text_hex(text, number);
	else
		text_unsigned(text, number);
	return true;
}

static bool read_text(struct values *values, const struct field_def *field)
{
	const char *data = values->event->record.data;
	struct text *text = values->scratch;

	text_clear(text);
	if (!field_is_string(field))
		for (unsigned int i = 0; add_element(values, field, i); i++)
			;
	else if (field->meaning == MEANS_TEXT)
		text_bytes(text, data + field->offset,
			   field_count(field, data));
	else if (field_count(field, data))
		text_field(text, values->model, values->symbols, values->event,
			   field);
	values->value.text = text_string(text);
	return *values->value.text;
}

static bool read_field(struct values *values, const struct field_def *field)
{
	struct value *value = &values->value;

	if (field->flags & (FIELD_HIDDEN | FIELD_REDACTED))
		return false;
	if (field_is_hex(field) && field->meaning != MEANS_HEX &&
	    field->type->size && field->type->count)
		values->code = field;
	value->name = field->name;
	value->type = value_type(field);
	if (value->type == VALUE_TEXT)
		return read_text(values, field);
	if (!event_number(values->model, values->event, field, 0,
			  &value->number))
		return false;
	if (field->meaning == MEANS_PRIO)
		value->number -= RECORD_PRIO(0);
	return true;
}

static bool read_symbol(struct values *values)
{
	struct location location =
		event_location(values->symbols, values->event, values->code, 0);

	values->code = NULL;
	if (!location.function)
		return false;
	text_clear(values->scratch);
	text_add(values->scratch, location.function);
	text_char(values->scratch, '+');
	text_hex(values->scratch, location.offset);
	values->value = (struct value){ "symbol", MAX_FIELDS, VALUE_TEXT,
					.text = text_string(values->scratch) };
	return true;
}

bool values_next(struct values *values)
{
	const struct record_def *def = event_def(values->model, values->event);

	while (values->next < def->field_count) {
		values->value.field = values->next++;
		if (read_field(values, &def->fields[values->value.field]))
			return true;
	}
	return values->code && read_symbol(values);
}

const struct field_def *record_field(const struct record_def *def,
				     const char *name)
{
	for (unsigned int i = 0; name && i < def->field_count; i++)
		if (!strcmp(def->fields[i].name, name))
			return &def->fields[i];
	return NULL;
}

void text_identifier(struct text *text, const char *name)
{
	for (; *name; name++) {
		bool letter = (*name | 0x20) >= 'a' && (*name | 0x20) <= 'z';
		bool digit = *name >= '0' && *name <= '9';

		text_char(text, letter || digit ? *name : '_');
	}
}

void text_event_title(struct text *text, const struct model *model,
		      const struct event *event)
{
	const struct rec_foreign *foreign = event->record.data;
	const struct rec_mark *mark = event->record.data;
	size_t start = text->count;

	if (event->record.id == EV_MARK)
		text_untrusted(text, mark->name, mark->name_size);
	else if (event->record.id == EV_FOREIGN)
		text_untrusted(text,
			       model_label(model, foreign->name)->name ?: "",
			       SIZE_MAX);
	if (text->count == start)
		text_untrusted(text, event_def(model, event)->name, SIZE_MAX);
}

static const struct {
	const char *row;
	const char *slice; /* unless it has a name of its own */
} kinds[] = {
	[TRACK_CPU] = { "losses", "events lost" },
	[TRACK_IRQ] = { "interrupts" },
	[TRACK_SYSCALL] = { "system calls" },
	[TRACK_HANDLER] = { "signal handlers" },
	[TRACK_SPAN] = { "spans", "unnamed" },
	[TRACK_COUNTER] = { "counters", "unnamed" },
	[TRACK_FAULT] = { "page faults", "page fault" },
	[TRACK_RECLAIM] = { "reclaim", "reclaim" },
	[TRACK_COMPACT] = { "compaction", "compaction" },
	[TRACK_LOCK] = { "kernel locks", "lock wait" },
};

const char *slice_kind_name(enum track_kind kind)
{
	return (kind < ARRAY_SIZE(kinds) ? kinds[kind].row : NULL) ?: "other";
}

void text_slice_title(struct text *text, const struct model *model,
		      const struct slice *slice)
{
	enum track_kind kind = slice->kind;
	u32 string = kind == TRACK_COUNTER ?
			     model_track(model, slice->track)->sub :
			     slice->who;
	size_t start = text->count;

	if (kind == TRACK_IRQ)
		text_label(text, model, slice->who);
	else if (kind == TRACK_SYSCALL)
		text_syscall(text, model, slice->who);
	else if (kind == TRACK_HANDLER)
		text_signal(text, slice->who);
	else if (kind == TRACK_SPAN || kind == TRACK_COUNTER)
		text_untrusted(text, model_string(model, string), SIZE_MAX);
	if (text->count == start)
		text_add(
			text,
			(kind < ARRAY_SIZE(kinds) ? kinds[kind].slice : NULL) ?:
				slice_kind_name(kind));
}

const char *slice_flag(const struct walk *walk, const struct slice *slice,
		       const struct event *event, bool opens)
{
	if (opens)
		return slice->since_ns < walk->ns ? "began_earlier" : NULL;
	return event || slice->kind == TRACK_CPU ? NULL : "unfinished";
}
