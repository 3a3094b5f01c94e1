// SPDX-License-Identifier: MIT
#include "tests/unit/symbols_fixture.h"

#include <dlfcn.h>
#include <fcntl.h>
#include <stdarg.h>
#include <stdio.h>
#include <sys/utsname.h>
#include <time.h>
#include <unistd.h>

#include "rtmond/sources/mapping_note.h"

struct run_builder fixture_notes;

static char directory[] = "/tmp/rtmon-symbols-XXXXXX";
static struct symbols *symbols;
static struct log *opened;
static u64 start_realtime;

void fixture_enter(void)
{
	cr_assert(mkdtemp(directory) && !chdir(directory));
}

static void close_log(void)
{
	symbols_close(symbols);
	if (opened)
		log_close(opened);
}

void fixture_leave(void)
{
	close_log();
	run_free(&fixture_notes);
	fixture_shell("rm -r %s", directory);
}

void fixture_shell(const char *format, ...)
{
	char command[1024];
	va_list args;

	va_start(args, format);
	vsnprintf(command, sizeof(command), format, args);
	va_end(args);
	cr_assert_eq(system(command), 0, "%s", command); /* NOLINT */
}

void fixture_file(const char *path, const char *text)
{
	FILE *file = fopen(path, "we");

	cr_assert(file && fputs(text, file) >= 0 && !fclose(file), "%s", path);
}

void fixture_library(const char *name, const char *source, const char *flags)
{
	fixture_file("code.c", source);
	fixture_shell(
		"mv code.c %s.c && cc -g -O1 -fPIC -shared -Wl,--build-id %s -o new.so %s.c && mv new.so %s.so",
		name, flags, name, name);
}

u64 fixture_load(const char *name, const char *symbol)
{
	char *path = new_string("./%s.so", name);
	void *library = dlopen(path, RTLD_NOW), *address;

	cr_assert(library, "%s", dlerror());
	address = dlsym(library, symbol);
	cr_assert(address, "%s", symbol);
	free(path);
	return (uintptr_t)address;
}

u64 fixture_clock(s64 ns)
{
	return NSEC_PER_SEC + ns;
}

void fixture_note_self(s64 ns)
{
	struct timespec now;

	clock_gettime(CLOCK_REALTIME, &now);
	start_realtime = now.tv_sec * NSEC_PER_SEC + now.tv_nsec - ns;
	cr_assert_gt(mapping_notes_from_proc(&fixture_notes, fixture_clock(ns),
					     getpid()),
		     0);
}

static void write_log(const char *path, const char *host)
{
	const struct log_fact facts[] = { { "host", host },
					  { "kernel", "6.1.0-test" },
					  {} };
	struct origin origin = { ORIGIN_NOTES, RTMON_CLOCK_MONOTONIC, NO_CPU,
				 NO_TID, NO_TID };
	int fd = open(path, O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0600);
	struct log_writer *writer = log_writer_new(fd, facts, false);
	struct run run = run_built(&fixture_notes);

	log_write_sync(writer,
		       &(struct rec_sync){ .monotonic = fixture_clock(0),
					   .realtime = start_realtime });
	log_write_run(writer, &origin, &run);
	log_write_end(writer);
	log_writer_free(writer);
	close(fd);
}

struct symbols *fixture_symbols(const char *sysroot)
{
	struct utsname here;
	struct error err;

	close_log();
	uname(&here);
	write_log("notes.rtm", here.nodename);
	cr_assert_eq(log_open("notes.rtm", &opened, &err), 0, "%s", err.text);
	symbols = symbols_open(opened, sysroot);
	return symbols;
}
