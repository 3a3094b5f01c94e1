// SPDX-License-Identifier: MIT
#include "viewer/symbols/symbols.h"

#include <limits.h>
#include <stdio.h>

#include "viewer/symbols/kernel.h"
#include "viewer/symbols/unwind.h"

struct symbols {
	const struct log *log;
	u32 notes_read;
	struct objects objects;
	struct address_spaces spaces;
	struct kernel kernel;
	struct stacks stacks;
	struct unwinder *unwinder;
};

static void take_mapping(struct symbols *symbols,
			 const struct rec_mapping *note, s64 ns)
{
	char path[PATH_MAX];
	struct object like = {
		.path = path,
		.build_id = build_id_of(note->build_id, note->build_id_size),
		.first_ns = ns,
	};
	struct region region = { note->start, note->size, note->offset, NULL };

	snprintf(path, sizeof(path), "%.*s", note->path_size, note->path);
	region.object = objects_get(&symbols->objects, &like);
	address_spaces_map(&symbols->spaces, note->pid, ns, &region);
}

static void take_kernel_object(struct symbols *symbols,
			       const struct rec_kernel_object *note)
{
	char name[NAME_MAX];
	struct object like = {
		.path = name,
		.build_id = build_id_of(note->build_id, note->build_id_size),
		.kernel = true,
	};

	snprintf(name, sizeof(name), "[%.*s]", note->name_size, note->name);
	kernel_add_object(&symbols->kernel, note->object,
			  objects_get(&symbols->objects, &like));
}

static void take_loss(struct symbols *symbols, const struct log_record *record)
{
	const struct rec_mappings_lost *note = record->data;

	address_spaces_forget(&symbols->spaces, record->ns,
			      log_clock_to_ns(symbols->log, record,
					      note->to_ns));
	objects_notice(
		&symbols->objects,
		"rtmond missed some changes to mappings: addresses from those moments have no names");
}

static void take_note(const struct log_record *record, void *arg)
{
	const struct rec_space *space = record->data;
	const struct rec_vdso *vdso = record->data;
	struct symbols *symbols = arg;

	switch (record->id) {
	case EV_MAPPING:
		take_mapping(symbols, record->data, record->ns);
		break;
	case EV_SPACE:
		address_spaces_begin(&symbols->spaces, space->pid, record->ns,
				     space->parent);
		break;
	case EV_MAPPINGS_LOST:
		take_loss(symbols, record);
		break;
	case EV_VDSO:
		objects_set_vdso(&symbols->objects, vdso->image,
				 vdso->image_size);
		break;
	case EV_KERNEL_OBJECT:
		take_kernel_object(symbols, record->data);
		break;
	case EV_KERNEL_SYMBOL:
		kernel_add_function(&symbols->kernel, record->data);
		break;
	case EV_STACK:
	case EV_STACK_COPY:
	case EV_STACK_BLOCK:
		stacks_add(&symbols->stacks, record->data,
			   record_size(log_dictionary(symbols->log),
				       record->data, SIZE_MAX));
		break;
	default:
		break;
	}
}

static void read_new_notes(struct symbols *symbols)
{
	symbols->notes_read = log_for_each_note(
		symbols->log, symbols->notes_read, take_note, symbols);
}

struct symbols *symbols_open(const struct log *log, const char *sysroot)
{
	struct symbols *symbols = new_zeroed(struct symbols, 1);

	symbols->log = log;
	objects_init(&symbols->objects, log, sysroot);
	symbols->unwinder = unwinder_new(&symbols->objects, &symbols->spaces,
					 &symbols->stacks);
	return symbols;
}

void symbols_close(struct symbols *symbols)
{
	if (!symbols)
		return;
	unwinder_free(symbols->unwinder);
	stacks_free(&symbols->stacks);
	kernel_free(&symbols->kernel);
	address_spaces_free(&symbols->spaces);
	objects_free(&symbols->objects);
	free(symbols);
}

struct location symbols_user(struct symbols *symbols, u32 pid, s64 ns,
			     u64 address, unsigned int flags)
{
	u64 inside = address - !!(flags & LOOKUP_RETURN), own;
	struct location found = { .address = address };
	const struct region *region;
	struct elf_function *function;
	struct elf_image *image;

	read_new_notes(symbols);
	region = address_spaces_find(&symbols->spaces, pid, ns, inside);
	if (!region)
		return found;
	found.object = *region->object->path ? region->object->path : NULL;
	found.file_offset = address - region->start + region->offset;
	image = objects_image(&symbols->objects, region->object);
	if (!image ||
	    !image_address(image, inside - region->start + region->offset,
			   &own))
		return found;
	found.object_address = own + (address - inside);
	function = image_function(image, own);
	if (function) {
		found.function = image_function_name(function);
		found.is_reserved = function->is_reserved;
		found.offset = found.object_address - function->start;
	}
	if (flags & LOOKUP_LINE)
		found.file = image_line(image, own, &found.line);
	return found;
}

/* Only code's mappings are logged, but a file's data lies above its code. */
const char *symbols_variable(struct symbols *symbols, u32 pid, s64 ns,
			     u64 address, u64 *offset)
{
	const struct region *region;
	struct elf_image *image;
	u64 own;

	read_new_notes(symbols);
	region = address_spaces_find_below(&symbols->spaces, pid, ns, address);
	image = region ? objects_image(&symbols->objects, region->object) :
			 NULL;
	if (!image ||
	    !image_code_start(image, region->offset, region->size, &own))
		return NULL;
	return image_variable(image, own + address - region->start, offset);
}

struct location symbols_kernel(struct symbols *symbols, u64 address,
			       unsigned int flags)
{
	read_new_notes(symbols);
	return kernel_locate(&symbols->kernel, &symbols->objects, address,
			     flags);
}

/* The address of a signal handler, a fault or a sample is not a return address. */
static bool follows_call(const struct symbols *symbols,
			 const struct log_record *record,
			 const struct field_def *field)
{
	if (field->meaning == MEANS_KERNEL_CODE)
		return record->id != EV_SAMPLE_KERNEL;
	return log_dictionary(symbols->log)->records[record->id].class ==
	       CLASS_USER;
}

struct location symbols_field(struct symbols *symbols,
			      const struct log_record *record, u32 pid,
			      const struct field_def *field, unsigned int flags)
{
	const struct rec_sample_user *sample = record->data;
	u64 address = field_number(field, record->data, 0);

	if (follows_call(symbols, record, field))
		flags |= LOOKUP_RETURN;
	if (field->meaning == MEANS_KERNEL_CODE)
		return symbols_kernel(symbols, address, flags);
	if (record->id == EV_SAMPLE_USER)
		pid = sample->pid;
	return symbols_user(symbols, pid, record->ns, address, flags);
}

/* Returns how many stack frames the note itself lists. */
static size_t locate_listed(struct symbols *symbols,
			    const struct rec_stack *stack, u32 pid, s64 ns,
			    unsigned int flags, struct location *frames)
{
	size_t count = MIN(stack->frames_size / sizeof(u64), MAX_STACK_FRAMES);

	for (size_t i = 0; i < count; i++) {
		bool is_first = !i || i == stack->kernel_frames;
		unsigned int how = flags | (is_first ? 0 : LOOKUP_RETURN);
		u64 address = stack->frames[i];

		frames[i] =
			i < stack->kernel_frames ?
				symbols_kernel(symbols, address, how) :
				symbols_user(symbols, pid, ns, address, how);
	}
	return count;
}

static void locate_unwound(struct symbols *symbols, u32 pid, s64 ns,
			   unsigned int flags,
			   const struct stack_frame *unwound, size_t count,
			   struct location *frames)
{
	for (size_t i = 0; i < count; i++)
		frames[i] = symbols_user(
			symbols, pid, ns, unwound[i].address,
			flags | (unwound[i].is_return ? LOOKUP_RETURN : 0));
}

static size_t locate_copied(struct symbols *symbols, u32 number, u32 pid,
			    s64 ns, unsigned int flags, struct location *frames,
			    size_t max)
{
	const struct rec_stack_copy *copy =
		stacks_find(&symbols->stacks, EV_STACK_COPY, number);
	struct stack_frame unwound[MAX_STACK_FRAMES];
	size_t count;

	if (!copy || !max)
		return 0;
	count = unwind_stack(symbols->unwinder, pid, ns, copy, unwound, max);
	locate_unwound(symbols, pid, ns, flags, unwound, count, frames);
	return count;
}

size_t symbols_user_stack(struct symbols *symbols, u32 pid, s64 ns,
			  const struct rec_user_stack *stack,
			  unsigned int flags,
			  struct location frames[MAX_STACK_FRAMES])
{
	struct stack_frame unwound[MAX_STACK_FRAMES];
	size_t count;

	if (log_fact(symbols->log, FACT_REDACTED))
		return 0;
	read_new_notes(symbols);
	count = unwind_user_stack(symbols->unwinder, pid, ns, stack, unwound,
				  MAX_STACK_FRAMES);
	locate_unwound(symbols, pid, ns, flags, unwound, count, frames);
	return count;
}

size_t symbols_stack(struct symbols *symbols, const struct log_record *record,
		     unsigned int flags,
		     struct location frames[MAX_STACK_FRAMES])
{
	/* A kernel sample has the same layout as a user sample. */
	const struct rec_sample_user *sample = record->data;
	const struct rec_stack *stack;
	size_t count = 0;

	if (record->id == EV_USER_STACK)
		return symbols_user_stack(symbols, record->pid, record->ns,
					  record->data, flags, frames);
	read_new_notes(symbols);
	if (record->id != EV_SAMPLE_USER && record->id != EV_SAMPLE_KERNEL)
		return 0;
	stack = stacks_find(&symbols->stacks, EV_STACK, sample->stack);
	if (stack) {
		count = locate_listed(symbols, stack, sample->pid, record->ns,
				      flags, frames);
		count += locate_copied(symbols, stack->copy, sample->pid,
				       record->ns, flags, frames + count,
				       MAX_STACK_FRAMES - count);
	}
	if (count)
		return count;
	frames[0] = record->id == EV_SAMPLE_KERNEL ?
			    symbols_kernel(symbols, sample->address, flags) :
			    symbols_user(symbols, sample->pid, record->ns,
					 sample->address, flags);
	return 1;
}

const char *symbols_notice(const struct symbols *symbols, size_t index)
{
	return index < symbols->objects.notices.count ?
		       symbols->objects.notices.at[index] :
		       NULL;
}
