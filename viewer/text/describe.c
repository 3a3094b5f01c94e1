// SPDX-License-Identifier: MIT
/* Fills in the dictionary's description of an event. */
#include "viewer/text/describe.h"

#define MAX_PIECES 64
#define NO_FIELD UINT8_MAX

/* A description, split where it has a bracket or names a field. */
struct piece {
	const char *words;
	u16 size;
	char then; /* '[', ']', '{', or '\0' at the end */
	u8 field;
};

struct location event_location(const struct model *model,
			       const struct event *event,
			       const struct field_def *field,
			       unsigned int flags)
{
	return symbols_field(model_symbols(model), &event->record,
			     event->record.pid, field, flags);
}

static void add_address(struct text *text, const struct model *model,
			const struct event *event,
			const struct field_def *field, u64 address)
{
	struct location location = event_location(model, event, field, 0);

	text_hex(text, address);
	if (!location.function)
		return;
	text_add(text, " <");
	text_untrusted(text, location.function, SIZE_MAX);
	if (location.offset) {
		text_char(text, '+');
		text_hex(text, location.offset);
	}
	text_char(text, '>');
}

/* The name is the task's at the time, but the tid is the event's own. */
static void add_tid(struct text *text, const struct model *model,
		    const struct event *event, u32 tid)
{
	const char *name = "idle";
	u32 task = event->other;

	if (tid && (task == NO_TASK || model_task(model, task)->tid != tid))
		task = model_find_task(model, tid, event->record.ns);
	if (tid)
		name = model_task_name(model, task, event->record.ns);
	text_untrusted(text, name && *name ? name : "tid", RECORD_COMM_SIZE);
	if (tid) {
		text_char(text, ' ');
		text_unsigned(text, tid);
	}
}

static bool add_plain(struct text *text, const struct model *model,
		      const struct field_def *field, u64 number)
{
	const char *name = number_name(model, field, number);

	if (name)
		text_untrusted(text, name, SIZE_MAX);
	else if (field_is_name(field))
		return false;
	else if (field->type->is_signed)
		text_signed(text, (s64)number);
	else
		text_unsigned(text, number);
	return true;
}

static bool add_number(struct text *text, const struct model *model,
		       const struct event *event, const struct field_def *field,
		       u64 number)
{
	switch (field->meaning) {
	case MEANS_HEX:
		text_hex(text, number);
		break;
	case MEANS_BOOL:
		text_add(text, number ? "yes" : "no");
		break;
	case MEANS_NS:
	case MEANS_DURATION:
		text_duration(text, (s64)number);
		break;
	case MEANS_CLOCK:
	case MEANS_OWN_TIME:
		text_seconds(text, (s64)number, 6);
		text_char(text, 'S');
		break;
	case MEANS_TID:
	case MEANS_OWN_TID:
	case MEANS_DISK_ASKER:
		add_tid(text, model, event, number);
		break;
	case MEANS_PRIO:
		text_prio(text, number);
		break;
	case MEANS_SIGNAL:
		text_signal(text, number);
		break;
	case MEANS_USER_CODE:
	case MEANS_KERNEL_CODE:
		add_address(text, model, event, field, number);
		break;
	default:
		return add_plain(text, model, field, number);
	}
	return true;
}

static void add_string(struct text *text, const struct event *event,
		       const struct field_def *field)
{
	const char *bytes = event->record.data + field->offset;
	unsigned int size = field_count(field, event->record.data);

	if (field->meaning == MEANS_TEXT)
		text_untrusted(text, bytes, size);
	else
		for (unsigned int i = 0; i < size; i++)
			text_printf(text, "%02x", (u8)bytes[i]);
}

static bool add_pairs(struct text *text, const struct event *event,
		      const struct field_def *field)
{
	const char *gap = "";

	for (struct pair pair = {}; event_next_pair(event, field, &pair);
	     gap = " ") {
		text_add(text, gap);
		text_untrusted(text, pair.name, SIZE_MAX);
		text_char(text, '=');
		text_untrusted(text, pair.value, SIZE_MAX);
	}
	return *gap;
}

/* Adds nothing, and returns false, if the field is unknown. */
static bool add_field(struct text *text, const struct model *model,
		      const struct event *event, const struct field_def *field)
{
	u64 number;

	if (field->flags & FIELD_REDACTED)
		return false;
	if (field_is_string(field) && field->meaning == MEANS_PAIRS)
		return add_pairs(text, event, field);
	if (field_is_string(field)) {
		add_string(text, event, field);
		return true;
	}
	if (!field_is_list(field))
		return event_number(model, event, field, 0, &number) &&
		       add_number(text, model, event, field, number);
	for (unsigned int i = 0; event_number(model, event, field, i, &number);
	     i++) {
		if (i)
			text_add(text, ", ");
		add_number(text, model, event, field, number);
	}
	return true;
}

void text_field(struct text *text, const struct model *model,
		const struct event *event, const struct field_def *field)
{
	if (!add_field(text, model, event, field))
		text_add(text, "unknown");
}

static u8 find_field(const struct record_def *def, const char *name,
		     size_t size)
{
	for (unsigned int i = 0; i < def->field_count; i++)
		if (!strncmp(def->fields[i].name, name, size) &&
		    !def->fields[i].name[size])
			return i;
	return NO_FIELD;
}

static void split(const struct record_def *def, struct piece pieces[MAX_PIECES])
{
	const char *at = def->description ?: "";

	for (struct piece *piece = pieces;; piece++) {
		size_t size = strcspn(at, "[]{");

		*piece = (struct piece){ at, MIN(size, UINT16_MAX), at[size],
					 NO_FIELD };
		if (piece == pieces + MAX_PIECES - 1)
			piece->then = '\0';
		if (!piece->then)
			return;
		at += size + 1;
		if (piece->then != '{')
			continue;
		size = strcspn(at, "}");
		piece->field = find_field(def, at, size);
		at += size + !!at[size];
	}
}

/* Words from the log's own dictionary are not @trusted. */
static void fill_in(struct text *text, const struct model *model,
		    const struct event *event, const struct piece *piece,
		    bool trusted)
{
	const struct field_def *fields =
		model_dictionary(model)->records[event->record.id].fields;
	size_t part = text->count;
	bool whole = true;

	for (;; piece++) {
		if (trusted)
			text_bytes(text, piece->words, piece->size);
		else
			text_untrusted(text, piece->words, piece->size);
		if (!piece->then)
			return;
		if (piece->then == '[') {
			part = text->count;
			whole = true;
		} else if (piece->then == ']') {
			text->count = whole ? text->count : part;
		} else if (piece->field == NO_FIELD ||
			   !add_field(text, model, event,
				      &fields[piece->field])) {
			text_add(text, "unknown");
			whole = false;
		}
	}
}

static bool is_builtin(const struct model *model, u8 id)
{
	return model_dictionary(model)->records[id].name ==
	       dictionary_builtin()->records[id].name;
}

void text_description(struct text *text, const struct model *model,
		      const struct event *event)
{
	static struct piece builtin[RECORD_IDS][MAX_PIECES];
	u8 id = event->record.id;
	struct piece foreign[MAX_PIECES];
	bool trusted = is_builtin(model, id);
	struct piece *pieces = trusted ? builtin[id] : foreign;

	if (!trusted || !pieces->words)
		split(&model_dictionary(model)->records[id], pieces);
	fill_in(text, model, event, pieces, trusted);
}

void text_context(struct text *text, const struct model *model,
		  const struct event *event)
{
	u8 id = event->record.id;

	if (event->nesting && id != EV_INTRENTRY && id != EV_TICK &&
	    id != EV_INTREXIT) {
		if (event->label == NO_LABEL)
			text_add(text,
				 enum_name(MEANS_NESTING, event->nesting));
		else
			text_label(text, model, event->label);
		text_add(text, " on ");
	}
	if (event->task == NO_TASK && event->record.pid != NO_TID)
		text_printf(text, "process %u", event->record.pid);
	else
		text_task_name(text, model, event->task, event->record.ns);
}

void text_event(struct text *text, const struct model *model,
		const struct event *event)
{
	const char *name =
		model_dictionary(model)->records[event->record.id].name;

	if (is_builtin(model, event->record.id))
		text_add(text, name);
	else
		text_untrusted(text, name, SIZE_MAX);
	text_char(text, ' ');
	text_seconds(text, event->record.ns, 6);
	text_add(text, "S[");
	if (event->record.cpu == NO_CPU)
		text_char(text, '?');
	else
		text_unsigned(text, event->record.cpu);
	text_add(text, "] ");
	text_context(text, model, event);
	text_add(text, ": ");
	text_description(text, model, event);
}
