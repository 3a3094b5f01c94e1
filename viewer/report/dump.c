// SPDX-License-Identifier: MIT
/* rtview dump: one line for each event. */
#include "viewer/report/report.h"
#include "viewer/text/stack.h"

/*
 * A record's JSON keys.  The log's dictionary is untrusted, so they are
 * escaped, once.
 */
struct record_keys {
	struct text event;
	struct text fields[MAX_FIELDS];
};

struct dump {
	const struct model *model;
	struct symbols *symbols;
	struct text *out;
	struct text scratch;
	struct record_keys *keys[RECORD_IDS];
};

static const struct record_keys *keys_of(struct dump *dump, u8 id)
{
	const struct record_def *def =
		&model_dictionary(dump->model)->records[id];
	struct record_keys *keys = dump->keys[id];

	if (keys)
		return keys;
	keys = dump->keys[id] = new_zeroed(struct record_keys, 1);
	json_string(&keys->event, "event", def->name);
	for (unsigned int i = 0; i < def->field_count; i++)
		json_untrusted_key(&keys->fields[i], def->fields[i].name);
	return keys;
}

static void put_number(struct dump *dump, const struct field_def *field,
		       u64 number)
{
	const char *name;

	switch (field->meaning) {
	case MEANS_HEX:
	case MEANS_USER_CODE:
	case MEANS_KERNEL_CODE:
		json_hex(dump->out, NULL, number);
		return;
	case MEANS_BOOL:
		json_bool(dump->out, NULL, number);
		return;
	case MEANS_PRIO:
		json_signed(dump->out, NULL, (s64)number - RECORD_PRIO(0));
		return;
	default:
		name = number_name(dump->model, field, number);
	}
	if (name || field_is_name(field))
		json_string(dump->out, NULL, name);
	else if (field->type->is_signed)
		json_signed(dump->out, NULL, (s64)number);
	else
		json_unsigned(dump->out, NULL, number);
}

static void put_pairs(struct text *out, const struct event *event,
		      const struct field_def *field)
{
	json_open(out, NULL, '{');
	for (struct pair pair = {}; event_next_pair(event, field, &pair);) {
		json_untrusted_key(out, pair.name);
		json_string(out, NULL, pair.value);
	}
	json_close(out, '}');
}

static void put_value(struct dump *dump, const struct event *event,
		      const struct field_def *field)
{
	bool redacted = field->flags & FIELD_REDACTED;
	const char *data = event->record.data;
	u64 number;

	if (event_number(dump->model, event, field, 0, &number) &&
	    !field_is_list(field)) {
		put_number(dump, field, number);
	} else if (field_is_list(field) && !redacted) {
		json_open(dump->out, NULL, '[');
		for (unsigned int i = 0;
		     event_number(dump->model, event, field, i, &number); i++)
			put_number(dump, field, number);
		json_close(dump->out, ']');
	} else if (!field_is_string(field) || redacted) {
		json_null(dump->out, NULL);
	} else if (field->meaning == MEANS_PAIRS) {
		put_pairs(dump->out, event, field);
	} else if (field->meaning == MEANS_TEXT) {
		json_bytes(dump->out, NULL, data + field->offset,
			   field_count(field, data));
	} else {
		text_clear(&dump->scratch);
		text_field(&dump->scratch, dump->model, dump->symbols, event,
			   field);
		json_string(dump->out, NULL, text_string(&dump->scratch));
	}
}

static void put_symbol(struct dump *dump, const struct event *event,
		       const struct field_def *field)
{
	struct location location =
		event_location(dump->symbols, event, field, 0);

	if (!location.function) {
		json_null(dump->out, "symbol");
		return;
	}
	text_clear(&dump->scratch);
	text_add(&dump->scratch, location.function);
	text_char(&dump->scratch, '+');
	text_hex(&dump->scratch, location.offset);
	json_string(dump->out, "symbol", text_string(&dump->scratch));
}

/* Returns NULL if a USER_STACK has no frames from the @first on. */
static const char *user_frames(struct dump *dump, const struct event *event,
			       size_t first)
{
	text_clear(&dump->scratch);
	text_raw_user_frames(&dump->scratch, dump->symbols, event, first);
	return dump->scratch.count ? text_string(&dump->scratch) : NULL;
}

static void put_args(struct dump *dump, const struct event *event,
		     const struct record_keys *keys)
{
	const struct record_def *def =
		&model_dictionary(dump->model)->records[event->record.id];
	const struct field_def *code = NULL;

	json_open(dump->out, "args", '{');
	for (unsigned int i = 0; i < def->field_count; i++) {
		const struct field_def *field = &def->fields[i];

		if (field->flags & FIELD_HIDDEN)
			continue;
		text_bytes(dump->out, keys->fields[i].at,
			   keys->fields[i].count);
		put_value(dump, event, field);
		if ((field->meaning == MEANS_USER_CODE ||
		     field->meaning == MEANS_KERNEL_CODE) &&
		    field->type->size && field->type->count)
			code = field;
	}
	if (code)
		put_symbol(dump, event, code);
	if (event->record.id == EV_USER_STACK)
		json_string(dump->out, "frames", user_frames(dump, event, 0));
	json_close(dump->out, '}');
}

static void put_event(struct dump *dump, const struct event *event)
{
	const struct record_keys *keys = keys_of(dump, event->record.id);
	const struct log_record *record = &event->record;
	struct text *out = dump->out;

	json_open(out, NULL, '{');
	json_unsigned(out, "seq", event->seq);
	json_signed(out, "ns", record->ns);
	json_optional(out, "cpu", record->cpu, NO_CPU);
	json_optional(out, "tid", record->tid, NO_TID);
	json_optional(out, "pid", record->pid, NO_TID);
	json_string(out, "comm",
		    model_task_name(dump->model, event->task, record->ns));
	text_bytes(out, keys->event.at, keys->event.count);
	put_args(dump, event, keys);
	json_close(out, '}');
	json_finish(out);
}

static void put_line(struct dump *dump, const struct event *event)
{
	const char *callers = event->record.id == EV_USER_STACK ?
				      user_frames(dump, event, 1) :
				      NULL;

	text_event(dump->out, dump->model, dump->symbols, event);
	if (callers) {
		text_add(dump->out, ", under ");
		text_untrusted(dump->out, callers, SIZE_MAX);
	}
	text_char(dump->out, '\n');
}

static void dump_free(struct dump *dump)
{
	for (int id = 0; id < RECORD_IDS; id++) {
		if (!dump->keys[id])
			continue;
		text_free(&dump->keys[id]->event);
		for (int i = 0; i < MAX_FIELDS; i++)
			text_free(&dump->keys[id]->fields[i]);
		free(dump->keys[id]);
	}
	text_free(&dump->scratch);
}

int report_dump(struct report *report, struct error *err)
{
	struct dump dump = { .model = report->model,
			     .symbols = report->symbols,
			     .out = &report->out };
	struct replay *replay = replay_new(report->model);
	const struct event *event;
	int ret = 0;

	/* Which interrupt an event is in depends on whether the trace has exits. */
	if (log_fact(model_log(report->model), "imported"))
		model_review(report->model);
	while (!ret && (event = replay_next(replay)) &&
	       event->record.ns <= report->to_ns) {
		if (!report_has_event(report, event))
			continue;
		if (report->request->json)
			put_event(&dump, event);
		else
			put_line(&dump, event);
		ret = report_drain(&report->out, err);
	}
	replay_free(replay);
	dump_free(&dump);
	return ret;
}
