/* SPDX-License-Identifier: MIT */
/* One ELF file with its debug information: its functions and its lines. */
#ifndef SYMBOLS_IMAGE_H
#define SYMBOLS_IMAGE_H

#include <elfutils/libdwfl.h>

#include "lib/log/build_id.h"
#include "lib/log/run.h"

struct image;

/* Addresses are the file's own, as nm shows them. */
struct function {
	u64 start;
	u64 size;
	const char *symbol;
	char *demangled;
	int rank; /* the lowest names it, among aliases */
};

/* NULL unless @path is an ELF file. */
struct image *image_open(const char *path);
void image_close(struct image *image);

struct build_id image_build_id(const struct image *image);
/* The name in its .gnu_debuglink section, or NULL. */
const char *image_debug_link(const struct image *image);
/* EM_X86_64 and the like. */
unsigned int image_machine(const struct image *image);
/* The addresses that it takes up when loaded. */
void image_bounds(const struct image *image, u64 *start, u64 *end);
/* Call this before any look-up. */
void image_use_debug_file(struct image *image, const char *path);

/* The address of the code at @offset in the file; false if there is none. */
bool image_address(const struct image *image, u64 offset, u64 *address);

/* The same for a mapping of code, whose first page may hold something else. */
bool image_code_start(const struct image *image, u64 offset, u64 size,
		      u64 *address);

/* NULL between functions. */
struct function *image_function(struct image *image, u64 address);
/* NULL unless one has that name, or one of several has that page offset. */
struct function *image_function_named(struct image *image, const char *symbol,
				      u64 loaded_at);
const char *function_name(struct function *function);

/* NULL unless a variable is there. */
const char *image_variable(struct image *image, u64 address, u64 *offset);

/* The source file, or NULL. */
const char *image_line(struct image *image, u64 address, unsigned int *line);

/* A session that opens only the files it is given, and never the network. */
Dwfl *image_session_new(void);
/* Puts @image in @session, @bias above its own addresses. */
Dwfl_Module *image_report(struct image *image, Dwfl *session, u64 bias);

#endif
