// SPDX-License-Identifier: MIT
#include "convert/recognise.h"

#include <errno.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

#include "lib/base/prefix.h"
#include "convert/import/ctf/inputs.h"
#include "convert/import/ctf/magic.h"
#include "convert/import/importers.h"
#include "convert/textform/textform.h"

#define LOG_MAGIC "\x89RTM"
#define GZIP_MAGIC "\x1f\x8b"
#define DAT_MAGIC "\x17\x08\x44tracing"
#define ATRACE_MARK "TRACE:"
#define ZLIB_MAGIC "\x78\x9c"
#define TAR_MAGIC_OFFSET 257
#define LOOK_SIZE 512
/* systrace's pages have megabytes of script above the trace. */
#define CHATTER_LIMIT (16UL * 1024 * 1024)

/* Returns 1, as import_any() does. */
static int run(struct import *import, import_fn *importer, struct error *err)
{
	import->log = import_scratch(err);
	return import->log < 0 ? import->log : importer(import, err) ?: 1;
}

/* libtracecmd seeks, so what comes down a pipe or out of gzip needs a file. */
static int import_dat_copy(struct import *import, struct error *err)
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
	ret = ret ?: import_trace_dat(import, err);
	import->file = NULL;
	close(copy);
	return ret;
}

static bool is_directory(int fd)
{
	struct stat status;

	return !fstat(fd, &status) && S_ISDIR(status.st_mode);
}

/* Text may be damaged, or go on compressed, so a mark of it counts for more. */
static bool is_text(struct feed *feed)
{
	static const char *const marks[] = { TEXT_FORM_MAGIC, ATRACE_MARK,
					     "# tracer: " };
	size_t held = feed_peek(feed, LOOK_SIZE), size = MIN(held, LOOK_SIZE);

	for (size_t i = 0; i < ARRAY_SIZE(marks); i++)
		if (memmem(feed->at, size, marks[i], strlen(marks[i])))
			return true;
	return size && !memchr(feed->at, '\0', size);
}

static bool ends_with(const char *text, const char *end)
{
	size_t size = strlen(text), wanted = strlen(end);

	return size >= wanted && !strcmp(text + size - wanted, end);
}

/* What comes before the first line that one of the forms knows is chatter. */
static int import_text(struct import *import, struct error *err)
{
	struct feed *feed = &import->feed;
	size_t chatter = 0;
	char *line;

	while (chatter < CHATTER_LIMIT && (line = feed_line(feed))) {
		char *start = line + strspn(line, " \t");

		if (has_prefix(start, TEXT_FORM_MAGIC))
			return import_text_form(import, start, err);
		if (ftrace_text_begins(line))
			return import_ftrace_text(import, line, err);
		/* atrace -z */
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

	if (is_directory(feed->fd) ||
	    (import->file && ctf_has_file(import->file, feed)))
		return run(import, import_ctf, err);
	if (feed_starts_with(feed, GZIP_MAGIC)) {
		feed_unpack(feed);
		import->file = NULL;
	}
	if (feed_starts_with(feed, LOG_MAGIC))
		return 0;
	if (feed_starts_with(feed, DAT_MAGIC))
		return run(import,
			   import->file ? import_trace_dat : import_dat_copy,
			   err);
	if (feed_starts_with(feed, CTF_MAGIC_BIG) ||
	    feed_starts_with(feed, CTF_MAGIC_LITTLE))
		return run(import, import_ocaml_eventlog, err);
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
		return run(import, import_text, err);
	/* The log's reader names other kinds by their start: no more is copied. */
	feed->ended = true;
	return 0;
}
