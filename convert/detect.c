// SPDX-License-Identifier: MIT
#include "convert/detect.h"

#include <errno.h>
#include <stdio.h>
#include <unistd.h>

#include "convert/import/console.h"
#include "convert/import/importer.h"
#include "convert/unsupported.h"

#define LOG_MAGIC "\x89RTM"
#define GZIP_MAGIC "\x1f\x8b"
#define ATRACE_MARK "TRACE:"
#define ZLIB_MAGIC "\x78\x9c"
#define LOOK_SIZE 512
/* systrace's pages have megabytes of script above the trace. */
#define PREAMBLE_LIMIT (16UL * 1024 * 1024)
/* A prompt and a login's banner are less than this. */
#define USUAL_PREAMBLE_LINES 10

static const struct importer *const importers[] = {
#define IMPORTER(name) &name,
#include "convert/import/importers.def"
#undef IMPORTER
};

static int run_on_copy(const struct importer *importer, struct import *import,
		       struct error *err)
{
	int copy = import_scratch(err), ret;
	char file[32];

	if (copy < 0)
		return copy;
	snprintf(file, sizeof(file), "/proc/self/fd/%d", copy);
	import->file = file;
	ret = byte_reader_copy(&import->in, copy);
	if (ret < 0)
		import_scratch_failed(ret, err);
	ret = ret ?: importer->run(import, err);
	import->file = NULL;
	close(copy);
	return ret;
}

/* Returns 1 or a negative errno, as detect_and_import() does. */
static int run(const struct importer *importer, struct import *import,
	       struct error *err)
{
	import->log = import_scratch(err);
	if (import->log < 0)
		return import->log;
	if (importer->needs_file && !import->file)
		return run_on_copy(importer, import, err) ?: 1;
	return importer->run(import, err) ?: 1;
}

/* Text may be damaged, or go on compressed, so a signature outweighs a NUL. */
static bool is_text(struct byte_reader *in)
{
	size_t held = byte_reader_peek(in, LOOK_SIZE),
	       size = MIN(held, LOOK_SIZE);

	for (size_t i = 0; i < ARRAY_SIZE(importers); i++) {
		const char *signature = importers[i]->text_signature;

		if (signature &&
		    memmem(in->at, size, signature, strlen(signature)))
			return true;
	}
	return memmem(in->at, size, ATRACE_MARK, strlen(ATRACE_MARK)) ||
	       (size && !memchr(in->at, '\0', size));
}

static bool ends_with(const char *text, const char *end)
{
	size_t size = strlen(text), wanted = strlen(end);

	return size >= wanted && !strcmp(text + size - wanted, end);
}

static const struct importer *find_by_line(const char *line)
{
	for (size_t i = 0; i < ARRAY_SIZE(importers); i++)
		if (importers[i]->matches_line &&
		    importers[i]->matches_line(line))
			return importers[i];
	return NULL;
}

/* What comes before the first line that an importer knows. */
struct skipped_text {
	size_t size;
	u64 lines; /* that are neither blank nor comments */
	u64 first_number;
	char first[80];
};

static void add_to_preamble(struct skipped_text *preamble,
			    const struct byte_reader *in, const char *line)
{
	preamble->size += in->line_size + 1;
	line += strspn(line, " \t");
	if (!*line || *line == '#' || preamble->lines++)
		return;
	preamble->first_number = in->line_number;
	snprintf(preamble->first, sizeof(preamble->first), "%s", line);
}

/* So much text may be events in an unknown form, unless it is a web page. */
static void warn_of_preamble(struct import *import,
			     const struct skipped_text *preamble)
{
	if (preamble->lines <= USUAL_PREAMBLE_LINES ||
	    strcasestr(preamble->first, "<!DOCTYPE html") ||
	    strcasestr(preamble->first, "<html"))
		return;
	import_warn(
		import,
		"has %" PRIu64
		" lines before the first that can be read, which are skipped; the first is line %" PRIu64
		": %s",
		preamble->lines, preamble->first_number, preamble->first);
}

static int import_text(struct import *import, struct error *err)
{
	struct byte_reader *in = &import->in;
	struct skipped_text preamble = {};
	char *line;

	while (preamble.size < PREAMBLE_LIMIT &&
	       (line = byte_reader_line(in))) {
		const struct importer *importer = find_by_line(line);

		if (importer) {
			/* A dump follows whatever else the kernel has said. */
			if (!console_is_log(line))
				warn_of_preamble(import, &preamble);
			import->first_line = line;
			return importer->run(import, err);
		}
		/* `atrace -z` compresses all that follows its mark. */
		if (ends_with(line, ATRACE_MARK) && !in->packed &&
		    byte_reader_starts_with(in, ZLIB_MAGIC))
			byte_reader_unpack(in);
		add_to_preamble(&preamble, in, line);
	}
	return error_set(
		err, -EINVAL,
		"is not an rtmon log or a trace: no line%s is an event or a header of ftrace's text, of perf script's, or of ours",
		preamble.size < PREAMBLE_LIMIT ? "" : " in its first 16 MiB");
}

int detect_and_import(struct import *import, struct error *err)
{
	struct byte_reader *in = &import->in;

	if (!in->is_directory) {
		if (byte_reader_starts_with(in, GZIP_MAGIC)) {
			byte_reader_unpack(in);
			import->file = NULL;
		}
		if (byte_reader_starts_with(in, LOG_MAGIC))
			return 0;
	}
	for (size_t i = 0; i < ARRAY_SIZE(importers); i++)
		if (importers[i]->matches && importers[i]->matches(import))
			return run(importers[i], import, err);
	if (unsupported_refuse(import, err))
		return -EINVAL;
	if (is_text(in))
		return run(&(struct importer){ .run = import_text }, import,
			   err);
	/*
	 * The log's reader needs only a file's start to say what it is, so no
	 * more is copied.
	 */
	in->ended = true;
	return 0;
}
