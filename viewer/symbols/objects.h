/* SPDX-License-Identifier: MIT */
/* The files that a log names, and the search for each on this machine. */
#ifndef SYMBOLS_OBJECTS_H
#define SYMBOLS_OBJECTS_H

#include "lib/log/reader.h"
#include "viewer/symbols/image.h"

struct object {
	char *path; /* on the recording machine, or "[module]" */
	struct build_id build_id;
	bool kernel;
	s64 first_ns; /* when it was first seen mapped */
	bool searched;
	struct elf_image *image;
};

struct objects {
	const struct log *log;
	char *sysroot; /* "" for none */
	int vdso_fd; /* or -1 */
	void *tree;
	ARRAY(char *) notices;
};

void objects_init(struct objects *objects, const struct log *log,
		  const char *sysroot);
void objects_free(struct objects *objects);

/* Returns the one object that has @like's path and build id, adding it if need be. */
struct object *objects_get(struct objects *objects, const struct object *like);
void objects_set_vdso(struct objects *objects, const void *bytes, size_t size);

/*
 * Returns the file that ran.  If that is not found, it returns NULL, and the
 * first such call adds a notice.
 */
struct elf_image *objects_image(struct objects *objects, struct object *object);

/* Adds a notice, unless the same one has been added before. */
void objects_notice(struct objects *objects, const char *format, ...)
	__printf(2, 3);

#endif
