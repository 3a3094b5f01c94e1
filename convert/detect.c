// SPDX-License-Identifier: MIT
#include "convert/detect.h"

#include <errno.h>
#include <stdio.h>
#include <unistd.h>

#include "convert/import/importer.h"

#define LOG_MAGIC "\x89RTM"
#define GZIP_MAGIC "\x1f\x8b"
#define ATRACE_MARK "TRACE:"
#define ZLIB_MAGIC "\x78\x9c"
#define TAR_MAGIC_OFFSET 257
#define LOOK_SIZE 512
/* systrace's pages have megabytes of script above the trace. */
#define PREAMBLE_LIMIT (16UL * 1024 * 1024)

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

/* Skips the preamble: all before the first line that an importer knows. */
static int import_text(struct import *import, struct error *err)
{
	struct byte_reader *in = &import->in;
	size_t skipped = 0;
	char *line;

	while (skipped < PREAMBLE_LIMIT && (line = byte_reader_line(in))) {
		const struct importer *importer = find_by_line(line);

		if (importer) {
			import->first_line = line;
			return importer->run(import, err);
		}
		/* `atrace -z` compresses all that follows its mark. */
		if (ends_with(line, ATRACE_MARK) && !in->packed &&
		    byte_reader_starts_with(in, ZLIB_MAGIC))
			byte_reader_unpack(in);
		skipped += in->line_size + 1;
	}
	return error_set(
		err, -EINVAL,
		"is not an rtmon log or a trace: no line%s is an event or a header of ftrace's text, or of ours",
		skipped < PREAMBLE_LIMIT ? "" : " in its first 16 MiB");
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
	if (byte_reader_starts_with(in, "\xff\xfe") ||
	    byte_reader_starts_with(in, "\xfe\xff"))
		return error_set(
			err, -EILSEQ,
			"is UTF-16 text: pipe it through `iconv -f UTF-16 -t UTF-8`");
	if (byte_reader_peek(in, LOOK_SIZE) >= LOOK_SIZE &&
	    !memcmp(in->at + TAR_MAGIC_OFFSET, "ustar", strlen("ustar")))
		return error_set(
			err, -EINVAL,
			"is a tar archive: unpack it, and name the trace that is inside");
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
