// SPDX-License-Identifier: MIT
#include "convert/textform/syntax.h"

#define ORDINARY_PRIO RECORD_PRIO(120)

enum { TASKS = ORIGIN_SAMPLER + 1, LABELS, SAMPLERS, STACKS, CODE };

const struct textform_section syntax_sections[] = {
	[ORIGIN_NOTES] = { "notes", ORIGIN_NOTES, "totals and the like" },
	[ORIGIN_CPU] = { "kernel", ORIGIN_CPU, "what each CPU did" },
	[ORIGIN_USER] = { "user", ORIGIN_USER, "programs' own events" },
	[ORIGIN_USER_NS] = { "nsuser", ORIGIN_USER_NS,
			     "programs' events, with a namespace's tids" },
	[ORIGIN_DAEMON] = { "daemon", ORIGIN_DAEMON, "the recorder's events" },
	[ORIGIN_SAMPLER] = { "samples", ORIGIN_SAMPLER, "profile samples" },
	[TASKS] = { "tasks", ORIGIN_NOTES, "referred to by tid" },
	[LABELS] = { "labels", ORIGIN_NOTES, "referred to by label" },
	[SAMPLERS] = { "samplers", ORIGIN_NOTES, "referred to by sampler" },
	[STACKS] = { "stacks", ORIGIN_NOTES,
		     "referred to by stack, copy and block" },
	[CODE] = { "code", ORIGIN_NOTES, "referred to by address and object" },
	{},
};

const char *const syntax_encodings[ENCODING_COUNT] = {
	[BY_DEFAULT] = "default",
	[BY_PLAIN] = "plain",
	[BY_DELTA] = "delta",
	[BY_STRIDE] = "stride",
};

const struct field_flag_word syntax_field_flags[] = {
	{ FIELD_SAFE, "safe" },
	{ FIELD_OPTIONAL, "optional" },
	{ FIELD_HIDDEN, "hidden" },
	{},
};

const struct textform_section *syntax_section_of(u8 origin, u8 id)
{
	static const u8 of_note[RECORD_IDS] = {
		[EV_TASK] = TASKS,	   [EV_LABEL] = LABELS,
		[EV_SAMPLER] = SAMPLERS,   [EV_STACK] = STACKS,
		[EV_STACK_COPY] = STACKS,  [EV_STACK_BLOCK] = STACKS,
		[EV_MAPPING] = CODE,	   [EV_MAPPINGS_LOST] = CODE,
		[EV_SPACE] = CODE,	   [EV_VDSO] = CODE,
		[EV_KERNEL_OBJECT] = CODE, [EV_KERNEL_SYMBOL] = CODE,
	};

	if (origin > ORIGIN_SAMPLER)
		return NULL;
	return &syntax_sections[origin == ORIGIN_NOTES ? of_note[id] : origin];
}

bool syntax_may_be_unknown(const struct field_def *field)
{
	return field->type->count == 1 && (field->flags & FIELD_OPTIONAL ||
					   (field->meaning == MEANS_TID &&
					    field->type->size == sizeof(u32)));
}

u64 syntax_usual_value(const struct field_def *field)
{
	if (field->flags & FIELD_REDACTED || field->type->count != 1)
		return 0;
	if (syntax_may_be_unknown(field))
		return field_mask(field);
	return field_is_prio(field) ? ORDINARY_PRIO : 0;
}

bool syntax_in_columns(const struct dictionary *dictionary,
		       const struct log_entry *entry,
		       const struct field_def *field, u64 *number)
{
	u8 id = record_id(entry->data);
	size_t place = field - dictionary->records[id].fields;

	if (entry->origin == ORIGIN_NOTES)
		return false;
	if (place == 0 && dictionary->shapes[id].has_cpu)
		*number = (u16)entry->cpu;
	else if (place == 0 && (record_is_sample(id) || id == EV_CONTEXT))
		*number = entry->tid;
	else if (place == 1 && record_is_sample(id))
		*number = entry->pid;
	else
		return false;
	return true;
}
