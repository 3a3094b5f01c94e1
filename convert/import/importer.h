/* SPDX-License-Identifier: MIT */
/*
 * A format that rtview imports.  A new one needs a file, and a line of
 * importers.def.
 */
#ifndef CONVERT_IMPORT_IMPORTER_H
#define CONVERT_IMPORT_IMPORTER_H

#include "convert/import/import.h"

/* A binary format sets @matches, and a text format sets @matches_line. */
struct importer {
	/* It may peek at import->in, but must take nothing from it. */
	bool (*matches)(struct import *import);
	/* The first line that matches becomes import->first_line. */
	bool (*matches_line)(const char *line);
	/* A file with this near its start is text, even if it has a NUL.  Optional. */
	const char *text_signature;
	/*
	 * A binary format's @run opens import->file, so a pipe is first copied
	 * to one.
	 */
	bool needs_file;
	/* Writes import->log.  The reason for a failure is printed after the path. */
	int (*run)(struct import *import, struct error *err);
};

#define IMPORTER(name) extern const struct importer name;
#include "convert/import/importers.def"
#undef IMPORTER

#endif
