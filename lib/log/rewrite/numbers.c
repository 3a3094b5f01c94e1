// SPDX-License-Identifier: MIT
#include "lib/log/rewrite/numbers.h"

#include "lib/log/format.h"

struct joint_note {
	u8 *record; /* NULL for a number that is used and never named */
	u32 size;
	u32 sum; /* of what follows the number */
	u32 holder; /* the last log to have it */
};

static const struct {
	u8 id; /* of the note, whose first field is the number */
	u32 limit;
	const char *name;
} kinds[NUMBERING_STACKS] = {
	[NUMBERING_LABELS] = { EV_LABEL, UNKNOWN_16, "labels" },
	[NUMBERING_SAMPLERS] = { EV_SAMPLER, UINT8_MAX, "samplers" },
	[NUMBERING_OBJECTS] = { EV_KERNEL_OBJECT, UINT16_MAX,
				"kernel modules" },
};

static u32 renumber_stack(u32 number, renumber_fn *fn, void *arg)
{
	return number == UNKNOWN_32 ? number :
				      fn(NUMBERING_STACKS, number, arg);
}

static void renumber_copy(struct rec_stack_copy *copy, renumber_fn *fn,
			  void *arg)
{
	u32 block;

	copy->copy = renumber_stack(copy->copy, fn, arg);
	copy->registers = renumber_stack(copy->registers, fn, arg);
	for (size_t at = 0; at + sizeof(block) <= copy->blocks_size;
	     at += sizeof(block)) {
		memcpy(&block, copy->blocks + at, sizeof(block));
		block = renumber_stack(block, fn, arg);
		memcpy(copy->blocks + at, &block, sizeof(block));
	}
}

static void renumber_labels(void *record, const struct record_def *def,
			    renumber_fn *fn, void *arg)
{
	for_each_field(field, def) {
		if (field->meaning != MEANS_LABEL ||
		    field->type->size < sizeof(u16))
			continue;
		for (unsigned int i = 0; i < field_count(field, record); i++) {
			u64 label = field_number(field, record, i);

			if (label < UNKNOWN_16)
				field_store(field, record, i,
					    fn(NUMBERING_LABELS, label, arg));
		}
	}
}

void record_renumber(void *record, const struct dictionary *dictionary,
		     renumber_fn *fn, void *arg)
{
	struct rec_kernel_symbol *symbol = record;
	struct rec_sample_user *sample = record;
	struct rec_stack_block *block = record;
	struct rec_stack *stack = record;

	switch (record_id(record)) {
	case EV_SAMPLE_KERNEL:
	case EV_SAMPLE_USER:
		sample->sampler = fn(NUMBERING_SAMPLERS, sample->sampler, arg);
		sample->stack = renumber_stack(sample->stack, fn, arg);
		break;
	case EV_STACK:
		stack->stack = renumber_stack(stack->stack, fn, arg);
		stack->copy = renumber_stack(stack->copy, fn, arg);
		break;
	case EV_STACK_COPY:
		renumber_copy(record, fn, arg);
		break;
	case EV_STACK_BLOCK:
		block->block = renumber_stack(block->block, fn, arg);
		break;
	case EV_KERNEL_SYMBOL:
		symbol->object = fn(NUMBERING_OBJECTS, symbol->object, arg);
		break;
	default:
		renumber_labels(record, &dictionary->records[record_id(record)],
				fn, arg);
	}
}

static int numbering_of(u8 id)
{
	for (int numbering = 0; numbering < ARRAY_SIZE(kinds); numbering++)
		if (kinds[numbering].id == id)
			return numbering;
	return -1;
}

bool numbers_hold(u8 id)
{
	return numbering_of(id) >= 0;
}

static const struct field_def *number_field(enum numbering numbering)
{
	return dictionary_builtin()->records[kinds[numbering].id].fields;
}

static size_t content_offset(enum numbering numbering)
{
	return number_field(numbering)->offset +
	       number_field(numbering)->type->size;
}

/* Labels that were redacted look alike, unless the interrupt's number tells. */
static bool is_anonymous(const struct joint_note *note)
{
	const struct rec_label *label = (const void *)note->record;

	return record_id(label) == EV_LABEL && !label->name_size &&
	       label->irq == UNKNOWN_32 && label->vector == UNKNOWN_16;
}

static bool say_the_same(enum numbering numbering, const struct joint_note *a,
			 const struct joint_note *b)
{
	size_t skip = content_offset(numbering);

	return a->sum == b->sum && a->size == b->size && a->record &&
	       b->record &&
	       !memcmp(a->record + skip, b->record + skip, a->size - skip) &&
	       !is_anonymous(a);
}

/*
 * Returns @note's number in the merged log, and takes over its record.  Two
 * notes of one log never share a number, even if they are equal.
 */
static u32 enter(struct own_numbers *own, enum numbering numbering,
		 struct joint_note note)
{
	typeof(own->joint->notes[0]) *notes = &own->joint->notes[numbering];

	for (u32 number = 0; own->log && number < notes->count; number++) {
		struct joint_note *old = &notes->at[number];

		if (old->holder != own->log &&
		    say_the_same(numbering, old, &note)) {
			old->holder = own->log;
			free(note.record);
			return number;
		}
	}
	if (notes->count == kinds[numbering].limit) {
		own->joint->exhausted = kinds[numbering].name;
		free(note.record);
		return 0;
	}
	note.holder = own->log;
	if (note.record)
		field_store(number_field(numbering), note.record, 0,
			    notes->count);
	*array_push(notes) = note;
	return notes->count - 1;
}

static u32 *slot_of(struct own_numbers *own, enum numbering numbering,
		    u32 number)
{
	while (own->of[numbering].count <= number)
		*array_push(&own->of[numbering]) = 0;
	return &own->of[numbering].at[number];
}

u32 numbers_translate(enum numbering numbering, u32 number, void *arg)
{
	struct own_numbers *own = arg;
	u32 *slot;

	if (numbering == NUMBERING_STACKS) {
		/* A stack that its own log lacks must not become another's. */
		return number < own->stacks ? own->first_stack + number :
					      UNKNOWN_32;
	}
	slot = slot_of(own, numbering, number);
	if (!*slot)
		*slot = 1 + enter(own, numbering, (struct joint_note){});
	return *slot - 1;
}

/* One log's notes by their own numbers.  A later one replaces an earlier. */
struct log_notes {
	ARRAY(struct joint_note) notes[NUMBERING_STACKS];
	u64 stacks;
};

static void gather(const struct log_record *record, void *arg)
{
	const struct rec_stack *stack = record->data;
	int numbering = numbering_of(record->id);
	struct log_notes *found = arg;
	struct joint_note *note;
	u32 number;

	if (record_is_stack_note(record->id))
		found->stacks = MAX(found->stacks, stack->stack + 1ULL);
	if (numbering < 0)
		return;
	number = field_number(number_field(numbering), record->data, 0);
	while (found->notes[numbering].count <= number)
		*array_push(&found->notes[numbering]) = (struct joint_note){};
	note = &found->notes[numbering].at[number];
	free(note->record);
	note->size = record_size(dictionary_builtin(), record->data, SIZE_MAX);
	note->record =
		memcpy(must(malloc(note->size)), record->data, note->size);
	note->sum = chunk_checksum(note->record + content_offset(numbering),
				   note->size - content_offset(numbering));
}

void numbers_join(struct joint_numbers *joint, struct own_numbers *own,
		  const struct log *log)
{
	struct log_notes found = {};

	log_for_each_note(log, 0, gather, &found);
	*own = (struct own_numbers){ .joint = joint,
				     .first_stack = joint->next_stack,
				     .stacks = found.stacks,
				     .log = joint->logs++ };
	joint->next_stack += found.stacks;
	if (joint->next_stack > UNKNOWN_32)
		joint->exhausted = "stacks";
	for (int numbering = 0; numbering < ARRAY_SIZE(kinds); numbering++) {
		array_for_each(note, &found.notes[numbering])
			if (note->record)
				*slot_of(own, numbering,
					 note - found.notes[numbering].at) =
					1 + enter(own, numbering, *note);
		free(found.notes[numbering].at);
	}
}

void numbers_for_each_note(const struct joint_numbers *joint, joint_note_fn *fn,
			   void *arg)
{
	for (int numbering = 0; numbering < ARRAY_SIZE(kinds); numbering++)
		array_for_each(note, &joint->notes[numbering])
			if (note->record)
				fn(note->record, note->size, arg);
}

void own_numbers_free(struct own_numbers *own)
{
	for (int numbering = 0; numbering < ARRAY_SIZE(kinds); numbering++)
		free(own->of[numbering].at);
}

void joint_numbers_free(struct joint_numbers *joint)
{
	for (int numbering = 0; numbering < ARRAY_SIZE(kinds); numbering++) {
		array_for_each(note, &joint->notes[numbering])
			free(note->record);
		free(joint->notes[numbering].at);
	}
}
