// SPDX-License-Identifier: MIT
#include "convert/import/ctf/event.h"

#include <float.h>
#include <limits.h>

/* No record holds more text than this. */
#define TEXT_LIMIT UINT16_MAX
#define NOWHERE SIZE_MAX
#define USUAL_HEADER_SIZE 6
#define DOUBLE_DIGITS 17

static bool is_a(const bt_field *field, bt_field_class_type type)
{
	return field &&
	       bt_field_class_type_is(bt_field_get_class_type(field), type);
}

static u64 number_of(const bt_field *field)
{
	return is_a(field, BT_FIELD_CLASS_TYPE_SIGNED_INTEGER) ?
		       (u64)bt_field_integer_signed_get_value(field) :
		       bt_field_integer_unsigned_get_value(field);
}

static unsigned int bits_of(const bt_field *field)
{
	return bt_field_class_integer_get_field_value_range(
		bt_field_borrow_class_const(field));
}

static enum ftrace_form form_of(const bt_field *field)
{
	if (is_a(field, BT_FIELD_CLASS_TYPE_SIGNED_INTEGER))
		return FORM_SIGNED;
	return bt_field_class_integer_get_preferred_display_base(
		       bt_field_borrow_class_const(field)) ==
			       BT_FIELD_CLASS_INTEGER_PREFERRED_DISPLAY_BASE_HEXADECIMAL ?
		       FORM_HEX :
		       FORM_UNSIGNED;
}

static u64 member_count(const bt_field *structure)
{
	return structure ? bt_field_class_structure_get_member_count(
				   bt_field_borrow_class_const(structure)) :
			   0;
}

static const char *member_name(const bt_field *structure, u64 index)
{
	return bt_field_class_structure_member_get_name(
		bt_field_class_structure_borrow_member_by_index_const(
			bt_field_borrow_class_const(structure), index));
}

static const bt_field *member_at(const bt_field *structure, u64 index)
{
	return bt_field_structure_borrow_member_field_by_index_const(structure,
								     index);
}

u64 ctf_number(const bt_field *field)
{
	return is_a(field, BT_FIELD_CLASS_TYPE_INTEGER) ? number_of(field) : 0;
}

u64 ctf_list_length(const bt_field *field)
{
	return is_a(field, BT_FIELD_CLASS_TYPE_ARRAY) ?
		       bt_field_array_get_length(field) :
		       0;
}

const bt_field *ctf_member(const bt_field *structure, const char *name)
{
	if (!is_a(structure, BT_FIELD_CLASS_TYPE_STRUCTURE))
		return NULL;
	return bt_field_structure_borrow_member_field_by_name_const(structure,
								    name);
}

bool ctf_member_number(const bt_field *structure, const char *name, u64 *number)
{
	const bt_field *field = ctf_member(structure, name);

	if (!is_a(field, BT_FIELD_CLASS_TYPE_INTEGER))
		return false;
	*number = number_of(field);
	return true;
}

const char *ctf_member_text(const bt_field *structure, const char *name)
{
	const bt_field *field = ctf_member(structure, name);

	return is_a(field, BT_FIELD_CLASS_TYPE_STRING) ?
		       bt_field_string_get_value(field) :
		       NULL;
}

unsigned int ctf_member_bits(const bt_field *structure, const char *name)
{
	const bt_field *field = ctf_member(structure, name);

	return is_a(field, BT_FIELD_CLASS_TYPE_INTEGER) ? bits_of(field) : 0;
}

size_t ctf_member_list(const bt_field *structure, const char *name,
		       u64 *numbers, size_t room)
{
	const bt_field *list = ctf_member(structure, name);
	size_t count = MIN(ctf_list_length(list), room);

	for (size_t i = 0; i < count; i++)
		numbers[i] = ctf_number(
			bt_field_array_borrow_element_field_by_index_const(list,
									   i));
	return count;
}

static void format_value(struct ctf_event *event, const bt_field *field);

static void format_integer(struct text *out, const bt_field *field)
{
	if (form_of(field) == FORM_SIGNED)
		text_signed(out, (s64)number_of(field));
	else if (form_of(field) == FORM_HEX)
		text_hex(out, number_of(field));
	else
		text_unsigned(out, number_of(field));
}

/* A label may stand for a range of numbers, so both are written: "label (7)". */
static void format_enumeration(struct text *out, const bt_field *field)
{
	bt_field_class_enumeration_mapping_label_array labels;
	u64 count = 0;

	if (is_a(field, BT_FIELD_CLASS_TYPE_SIGNED_INTEGER))
		bt_field_enumeration_signed_get_mapping_labels(field, &labels,
							       &count);
	else
		bt_field_enumeration_unsigned_get_mapping_labels(field, &labels,
								 &count);
	for (u64 i = 0; i < count; i++) {
		text_add(out, labels[i]);
		text_add(out, i + 1 < count ? "|" : " (");
	}
	format_integer(out, field);
	text_add(out, count ? ")" : "");
}

/* Writes the fewest digits that give the same number back. */
static void format_real(struct text *out, const bt_field *field)
{
	bool single = is_a(field, BT_FIELD_CLASS_TYPE_SINGLE_PRECISION_REAL);
	double real = single ? bt_field_real_single_precision_get_value(field) :
			       bt_field_real_double_precision_get_value(field);
	size_t start = out->count;

	for (int digits = FLT_DIG; digits <= DOUBLE_DIGITS; digits++) {
		double read;

		out->count = start;
		text_printf(out, "%.*g", digits, real);
		read = strtod(text_string(out) + start, NULL);
		if ((single ? (float)read : read) == real)
			break;
	}
}

static void format_members(struct ctf_event *event, const bt_field *structure,
			   u64 first)
{
	text_char(&event->texts, '{');
	for (u64 i = first; i < member_count(structure); i++) {
		text_add(&event->texts, i > first ? ", " : "");
		text_add(&event->texts, member_name(structure, i));
		text_char(&event->texts, '=');
		format_value(event, member_at(structure, i));
	}
	text_char(&event->texts, '}');
}

static void format_elements(struct ctf_event *event, const bt_field *array)
{
	u64 count = bt_field_array_get_length(array);

	text_char(&event->texts, '[');
	for (u64 i = 0; i < count && event->texts.count < TEXT_LIMIT; i++) {
		text_add(&event->texts, i ? ", " : "");
		format_value(event,
			     bt_field_array_borrow_element_field_by_index_const(
				     array, i));
	}
	text_char(&event->texts, ']');
}

static void format_value(struct ctf_event *event, const bt_field *field)
{
	struct text *out = &event->texts;

	if (is_a(field, BT_FIELD_CLASS_TYPE_INTEGER))
		event->bytes += bits_of(field) / CHAR_BIT;
	if (is_a(field, BT_FIELD_CLASS_TYPE_ENUMERATION))
		format_enumeration(out, field);
	else if (is_a(field, BT_FIELD_CLASS_TYPE_INTEGER))
		format_integer(out, field);
	else if (is_a(field, BT_FIELD_CLASS_TYPE_REAL))
		format_real(out, field);
	else if (is_a(field, BT_FIELD_CLASS_TYPE_STRING))
		text_add(out, bt_field_string_get_value(field));
	else if (is_a(field, BT_FIELD_CLASS_TYPE_STRUCTURE))
		format_members(event, field, 0);
	else if (is_a(field, BT_FIELD_CLASS_TYPE_ARRAY))
		format_elements(event, field);
	else if (is_a(field, BT_FIELD_CLASS_TYPE_VARIANT))
		format_value(
			event,
			bt_field_variant_borrow_selected_option_field_const(
				field));
}

/* event->texts moves as it grows, so fields hold offsets into it until the end. */
static struct ftrace_field *add_field(struct ctf_event *event,
				      const char *prefix, const char *name)
{
	unsigned int index = event->flat.count++;

	event->flat.fields[index] = (struct ftrace_field){ name };
	event->text_places[index] = NOWHERE;
	event->name_places[index] = prefix ? event->texts.count : NOWHERE;
	if (prefix) {
		text_add(&event->texts, prefix);
		text_bytes(&event->texts, name, strlen(name) + 1);
	}
	return &event->flat.fields[index];
}

static void set_value(struct ctf_event *event, struct ftrace_field *flat,
		      const bt_field *field)
{
	bt_field_class_type type = bt_field_get_class_type(field);

	if (type == BT_FIELD_CLASS_TYPE_STRING) {
		flat->text = bt_field_string_get_value(field);
		event->bytes += bt_field_string_get_length(field) + 1;
		return;
	}
	if (bt_field_class_type_is(type, BT_FIELD_CLASS_TYPE_INTEGER)) {
		flat->number = number_of(field);
		flat->form = form_of(field);
		if (!bt_field_class_type_is(type,
					    BT_FIELD_CLASS_TYPE_ENUMERATION)) {
			event->bytes += bits_of(field) / CHAR_BIT;
			return;
		}
	}
	event->text_places[flat - event->flat.fields] = event->texts.count;
	format_value(event, field);
	text_char(&event->texts, '\0');
}

static bool take_owner(struct ctf_owner *owner, const char *name,
		       const bt_field *field)
{
	u32 *id = !strcmp(name, "tid")	? &owner->tid :
		  !strcmp(name, "pid")	? &owner->pid :
		  !strcmp(name, "vtid") ? &owner->vtid :
		  !strcmp(name, "vpid") ? &owner->vpid :
					  NULL;

	if (id && is_a(field, BT_FIELD_CLASS_TYPE_INTEGER)) {
		*id = number_of(field) < UNKNOWN_24 ? number_of(field) : NO_TID;
		return true;
	}
	if (strcmp(name, "procname") != 0 ||
	    !is_a(field, BT_FIELD_CLASS_TYPE_STRING))
		return false;
	owner->procname = bt_field_string_get_value(field);
	return true;
}

/* The last field takes all the members that there is no room for. */
static void add_members(struct ctf_event *event, const bt_field *structure,
			const char *prefix)
{
	u64 count = member_count(structure);

	for (u64 i = 0; i < count && event->flat.count < FTRACE_MAX_FIELDS;
	     i++) {
		const bt_field *field = member_at(structure, i);
		const char *name = member_name(structure, i);

		if (prefix && take_owner(&event->owner, name, field))
			continue;
		if (event->flat.count < FTRACE_MAX_FIELDS - 1) {
			set_value(event, add_field(event, prefix, name), field);
			continue;
		}
		add_field(event, prefix, "more");
		event->text_places[FTRACE_MAX_FIELDS - 1] = event->texts.count;
		format_members(event, structure, i);
		text_char(&event->texts, '\0');
	}
}

static void settle_texts(struct ctf_event *event)
{
	for (unsigned int i = 0; i < event->flat.count; i++) {
		struct ftrace_field *field = &event->flat.fields[i];

		if (event->name_places[i] != NOWHERE)
			field->name = event->texts.at + event->name_places[i];
		if (event->text_places[i] != NOWHERE)
			field->text = event->texts.at + event->text_places[i];
	}
}

void ctf_event_read(struct ctf_event *event, const struct ctf_item *item)
{
	const bt_event *source = item->event;

	event->trace = item->trace;
	event->class = bt_event_borrow_class_const(source);
	event->payload = bt_event_borrow_payload_field_const(source);
	event->owner = (struct ctf_owner){ NO_TID, NO_TID, NO_TID, NO_TID };
	event->bytes += USUAL_HEADER_SIZE;
	text_clear(&event->texts);
	ftrace_event_reset(&event->flat,
			   bt_event_class_get_name(event->class) ?: "",
			   item->ns, item->cpu);
	add_members(event, event->payload, NULL);
	event->payload_count = event->flat.count;
	add_members(event, bt_event_borrow_common_context_field_const(source),
		    "context.");
	add_members(event, bt_event_borrow_specific_context_field_const(source),
		    "context.");
	settle_texts(event);
}

void ctf_event_begin_copy(struct ftrace_event *copy,
			  const struct ctf_event *event, const char *name)
{
	memcpy(copy, &event->flat, offsetof(struct ftrace_event, fields));
	copy->name = name;
	copy->count = 0;
}

void ctf_event_copy_field(struct ftrace_event *copy,
			  const struct ftrace_field *field, const char *name)
{
	if (field->form == FORM_TEXT)
		ftrace_add_text(copy, name, field->text);
	else
		ftrace_add_number(copy, name, field->form, field->number);
}
