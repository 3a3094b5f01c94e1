/* SPDX-License-Identifier: MIT */
/* Libraries compiled for a test, and a log of notes about them. */
#ifndef TESTS_SYMBOLS_FIXTURE_H
#define TESTS_SYMBOLS_FIXTURE_H

#include <criterion/criterion.h>

#include "lib/log/writer.h"
#include "viewer/symbols/symbols.h"

/* A suite's .init and .fini: the test runs in a directory of its own. */
void fixture_enter(void);
void fixture_leave(void);

void fixture_shell(const char *format, ...) __printf(1, 2);
void fixture_file(const char *path, const char *text);
/* Compiles @source, as NAME.c, into NAME.so. */
void fixture_library(const char *name, const char *source, const char *flags);
/* Loads NAME.so, and returns the address of @symbol. */
u64 fixture_load(const char *name, const char *symbol);

/* The clock for a note at @ns. */
u64 fixture_clock(s64 ns);
extern struct run_builder fixture_notes;
/* Notes this process's mappings. */
void fixture_note_self(s64 ns);

/* Writes the notes to a log, and opens it in place of the last. */
struct symbols *fixture_symbols(const char *sysroot);

#endif
