// SPDX-License-Identifier: MIT
#include "lib/ftrace/binary.h"

#include <stdio.h>

#define COMMON_SIZE 8
#define UNKNOWN_COMM "<...>"

/* The kernel's TRACE_FLAG_*. */
enum { FLAG_HARDIRQ = 0x08, FLAG_SOFTIRQ = 0x10, FLAG_NMI = 0x40 };

/* What there is no room for is cut. */
static char *keep_text(struct binary_event *binary, const char *text,
		       size_t size)
{
	char *kept = binary->text + binary->used;

	size = strnlen(text, MIN(size, BINARY_TEXT_ROOM - 1 - binary->used));
	/* trace_marker and trace_printk end their text so. */
	size -= size && text[size - 1] == '\n';
	memcpy(kept, text, size);
	kept[size] = '\0';
	binary->used = MIN(binary->used + size + 1, BINARY_TEXT_ROOM - 1);
	return kept;
}

static bool is_number_size(size_t size)
{
	return size && size <= sizeof(u64) && powerof2(size);
}

static u64 read_number(const struct tep_format_field *field, const void *bytes,
		       size_t size)
{
	u64 number = tep_read_number(field->event->tep, bytes, (int)size);
	int unused = 64 - 8 * (int)size;

	return field->flags & TEP_FIELD_IS_SIGNED ?
		       (s64)(number << unused) >> unused :
		       number;
}

static void add_number(struct binary_event *binary,
		       const struct tep_format_field *field, u64 number)
{
	bool is_code = !strcmp(field->name, "function") ||
		       !strcmp(field->name, "handler");
	const char *name =
		is_code ? tep_find_function(field->event->tep, number) : NULL;
	enum ftrace_form form = FORM_UNSIGNED;

	if (field->flags & TEP_FIELD_IS_POINTER)
		form = FORM_HEX;
	else if (field->flags & TEP_FIELD_IS_SIGNED)
		form = FORM_SIGNED;
	if (name)
		ftrace_add_text(&binary->event, field->name, name);
	else
		ftrace_add_number(&binary->event, field->name, form, number);
}

static void add_list(struct binary_event *binary,
		     const struct tep_format_field *field, const u8 *bytes,
		     size_t size)
{
	static const char *const arguments[] = { "arg0", "arg1", "arg2",
						 "arg3", "arg4", "arg5" };
	size_t step = is_number_size(field->elementsize) ? field->elementsize :
							   1;
	struct trace_seq list;

	if (size == step * ARRAY_SIZE(arguments) &&
	    !strcmp(field->name, "args")) {
		for (size_t i = 0; i < ARRAY_SIZE(arguments); i++)
			ftrace_add_number(
				&binary->event, arguments[i], FORM_HEX,
				read_number(field, bytes + i * step, step));
		return;
	}
	trace_seq_init(&list);
	for (size_t at = 0; at + step <= size; at += step)
		trace_seq_printf(&list, "%s0x%llx", at ? "," : "",
				 tep_read_number(field->event->tep, bytes + at,
						 (int)step));
	ftrace_add_text(&binary->event, field->name,
			keep_text(binary, list.buffer, list.len));
	trace_seq_destroy(&list);
}

static bool add_field(struct binary_event *binary,
		      const struct tep_format_field *field,
		      const struct tep_record *record)
{
	size_t offset = (unsigned int)field->offset, whole = record->size;
	size_t size = (unsigned int)field->size;

	if (offset + size > whole)
		return false;
	if (field->flags & TEP_FIELD_IS_DYNAMIC && size == sizeof(u32)) {
		u32 place = read_number(field, record->data + offset, size);

		offset = field->flags & TEP_FIELD_IS_RELATIVE ? offset + size :
								0;
		offset += (u16)place;
		size = place >> 16;
	} else if (!size) {
		size = whole - offset;
	}
	if (offset + size > whole)
		return false;

	/* Older kernels declare trace_marker's text as a char of size 0. */
	if (field->flags & TEP_FIELD_IS_STRING ||
	    (!field->size && !strncmp(field->type, "char", strlen("char"))))
		ftrace_add_text(&binary->event, field->name,
				keep_text(binary, record->data + offset, size));
	else if (field->flags & TEP_FIELD_IS_ARRAY || !is_number_size(size))
		add_list(binary, field, record->data + offset, size);
	else
		add_number(binary, field,
			   read_number(field, record->data + offset, size));
	return true;
}

static const char *print(struct binary_event *binary, struct tep_handle *tep,
			 struct tep_record *record)
{
	struct trace_seq printed;
	const char *text;

	trace_seq_init(&printed);
	tep_print_event(tep, &printed, record, "%s", TEP_PRINT_INFO);
	text = keep_text(binary, printed.buffer, printed.len);
	trace_seq_destroy(&printed);
	return text;
}

/* Only the event's print format has the names of the reasons. */
static void name_drop_reason(struct binary_event *binary,
			     struct tep_handle *tep, struct tep_record *record)
{
	struct ftrace_field *field =
		(void *)ftrace_find(&binary->event, "reason");
	const char *label = "reason: ";
	const char *name = field ? strstr(print(binary, tep, record), label) :
				   NULL;

	if (name)
		*field = (struct ftrace_field){ field->name,
						name + strlen(label) };
}

static u8 nesting_of(int flags)
{
	if (flags & (FLAG_NMI | FLAG_HARDIRQ))
		return flags & FLAG_NMI ? NESTING_NMI : NESTING_HARDIRQ;
	return flags & FLAG_SOFTIRQ ? NESTING_SOFTIRQ : NESTING_TASK;
}

bool binary_event_read(struct binary_event *binary, struct tep_handle *tep,
		       struct tep_record *record)
{
	struct ftrace_event *event = &binary->event;
	struct tep_event *format =
		record->size < COMMON_SIZE ?
			NULL :
			tep_find_event_by_record(tep, record);

	if (!format || (u32)tep_data_pid(tep, record) >= UNKNOWN_24)
		return false;
	binary->used = 0;
	ftrace_event_reset(event, format->name, record->ts, record->cpu);
	event->tid = tep_data_pid(tep, record);
	event->nesting = nesting_of(tep_data_flags(tep, record));
	event->comm = tep_data_comm_from_pid(tep, (int)event->tid);
	if (!strcmp(event->comm, UNKNOWN_COMM))
		event->comm = NULL;

	/* ftrace's own events mean little until they are printed. */
	if (format->flags & TEP_EVENT_FL_ISFTRACE &&
	    strcmp(format->name, "print") != 0)
		return ftrace_add_text(event, "text",
				       print(binary, tep, record));
	for (const struct tep_format_field *field = format->format.fields;
	     field; field = field->next)
		if (!add_field(binary, field, record))
			return false;
	if (!strcmp(format->name, "kfree_skb"))
		name_drop_reason(binary, tep, record);
	return true;
}
