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
#define CHATTER_LIMIT (16UL * 1024 * 1024)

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
	ret = feed_copy(&import->feed, copy);
	if (ret < 0)
		import_scratch_failed(ret, err);
	ret = ret ?: importer->run(import, err);
	import->file = NULL;
	close(copy);
	return ret;
}

/* Returns 1 or a negative errno, as import_any() does. */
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
static bool is_text(struct feed *feed)
{
	size_t held = feed_peek(feed, LOOK_SIZE), size = MIN(held, LOOK_SIZE);

	for (size_t i = 0; i < ARRAY_SIZE(importers); i++) {
		const char *signature = importers[i]->text_signature;

		if (signature &&
		    memmem(feed->at, size, signature, strlen(signature)))
			return true;
	}
	return memmem(feed->at, size, ATRACE_MARK, strlen(ATRACE_MARK)) ||
	       (size && !memchr(feed->at, '\0', size));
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
	struct feed *feed = &import->feed;
	size_t chatter = 0;
	char *line;

	while (chatter < CHATTER_LIMIT && (line = feed_line(feed))) {
		const struct importer *importer = find_by_line(line);

		if (importer) {
			import->first_line = line;
			return importer->run(import, err);
		}
		/* `atrace -z` compresses all that follows its mark. */
		if (ends_with(line, ATRACE_MARK) && !feed->packed &&
		    feed_starts_with(feed, ZLIB_MAGIC))
			feed_unpack(feed);
		chatter += feed->line_size + 1;
	}
	return error_set(
		err, -EINVAL,
		"is not an rtmon log or a trace: no line%s is an event or a header of ftrace's text, or of ours",
		chatter < CHATTER_LIMIT ? "" : " in its first 16 MiB");
}

int import_any(struct import *import, struct error *err)
{
	struct feed *feed = &import->feed;

	if (!feed->is_directory) {
		if (feed_starts_with(feed, GZIP_MAGIC)) {
			feed_unpack(feed);
			import->file = NULL;
		}
		if (feed_starts_with(feed, LOG_MAGIC))
			return 0;
	}
	for (size_t i = 0; i < ARRAY_SIZE(importers); i++)
		if (importers[i]->matches && importers[i]->matches(import))
			return run(importers[i], import, err);
	if (feed_starts_with(feed, "\xff\xfe") ||
	    feed_starts_with(feed, "\xfe\xff"))
		return error_set(
			err, -EILSEQ,
			"is UTF-16 text: pipe it through `iconv -f UTF-16 -t UTF-8`");
	if (feed_peek(feed, LOOK_SIZE) >= LOOK_SIZE &&
	    !memcmp(feed->at + TAR_MAGIC_OFFSET, "ustar", strlen("ustar")))
		return error_set(
			err, -EINVAL,
			"is a tar archive: unpack it, and name the trace that is inside");
	if (is_text(feed))
		return run(&(struct importer){ .run = import_text }, import,
			   err);
	/* The log's reader names other kinds by their start: no more is copied. */
	feed->ended = true;
	return 0;
}
