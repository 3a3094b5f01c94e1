/* SPDX-License-Identifier: MIT */
/* The kernel's functions, which the log itself names. */
#ifndef SYMBOLS_KERNEL_H
#define SYMBOLS_KERNEL_H

#include "viewer/symbols/objects.h"
#include "viewer/symbols/symbols.h"

struct kernel_function {
	u64 start;
	u64 size;
	char *name;
	struct object *object; /* or NULL */
	bool disputed; /* another module's function had the address too */
	bool searched;
	struct elf_function *debug; /* the same function in the debug file */
};

/* A zeroed struct kernel is valid, and has no functions. */
struct kernel {
	ARRAY(struct object *) objects;
	ARRAY(struct kernel_function) functions;
	bool sorted;
};

void kernel_add_object(struct kernel *kernel, u16 number,
		       struct object *object);
void kernel_add_function(struct kernel *kernel,
			 const struct rec_kernel_symbol *note);
struct location kernel_locate(struct kernel *kernel, struct objects *objects,
			      u64 address, unsigned int flags);
void kernel_free(struct kernel *kernel);

#endif
