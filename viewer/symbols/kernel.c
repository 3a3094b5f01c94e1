// SPDX-License-Identifier: MIT
#include "viewer/symbols/kernel.h"

#include "lib/base/sorted.h"

void kernel_add_object(struct kernel *kernel, u16 number, struct object *object)
{
	while (kernel->objects.count <= number)
		*array_push(&kernel->objects) = NULL;
	kernel->objects.at[number] = object;
}

void kernel_add_function(struct kernel *kernel,
			 const struct rec_kernel_symbol *note)
{
	*array_push(&kernel->functions) = (struct kernel_function){
		.start = note->start,
		.size = note->size,
		.name = must(strndup(note->name, note->name_size)),
		.object = note->object < kernel->objects.count ?
				  kernel->objects.at[note->object] :
				  NULL,
	};
	kernel->sorted = false;
}

static bool is_same(const struct kernel_function *a,
		    const struct kernel_function *b)
{
	return a->start == b->start && a->object == b->object &&
	       !strcmp(a->name, b->name);
}

/*
 * Functions that overlap are marked as disputed, because a module can be loaded
 * where another was, and no note says when.
 */
static void sort_functions(struct kernel *kernel)
{
	struct kernel_function *end =
		kernel->functions.at + kernel->functions.count;

	array_sort(&kernel->functions, sorted_compare_ranges);
	array_for_each(function, &kernel->functions) {
		for (struct kernel_function *next = function + 1;
		     next < end &&
		     next->start - function->start < function->size;
		     next++)
			if (!is_same(function, next))
				function->disputed = next->disputed = true;
	}
	kernel->sorted = true;
}

/*
 * The function is found in the debug file by name, so that we need not know
 * where each section was loaded.
 */
static const char *find_line(struct kernel_function *function,
			     struct objects *objects, u64 address,
			     unsigned int *line)
{
	struct elf_image *image = objects_image(objects, function->object);
	u64 offset = address - function->start;

	if (image && !function->searched)
		function->debug = image_function_named(image, function->name,
						       function->start);
	function->searched = true;
	if (!function->debug || offset >= function->debug->size)
		return NULL;
	return image_line(image, function->debug->start + offset, line);
}

struct location kernel_locate(struct kernel *kernel, struct objects *objects,
			      u64 address, unsigned int flags)
{
	struct location found = { .address = address,
				  .object = "[kernel]",
				  .kernel = true };
	u64 inside = address - !!(flags & LOOKUP_RETURN);
	struct kernel_function *function;

	if (!kernel->functions.count) {
		objects_notice(objects, "the log has no kernel symbols");
		return found;
	}
	if (!kernel->sorted)
		sort_functions(kernel);
	function = array_find_range(&kernel->functions, inside);
	if (!function || function->disputed)
		return found;
	found.function = function->name;
	found.offset = address - function->start;
	if (function->object)
		found.object = function->object->path;
	if (function->object && flags & LOOKUP_LINE)
		found.file = find_line(function, objects, inside, &found.line);
	return found;
}

void kernel_free(struct kernel *kernel)
{
	array_for_each(function, &kernel->functions)
		free(function->name);
	free(kernel->functions.at);
	free(kernel->objects.at);
}
