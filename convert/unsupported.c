// SPDX-License-Identifier: MIT
#include "convert/unsupported.h"

#include <ctype.h>
#include <errno.h>
#include <unistd.h>

#include "lib/base/quote.h"

#define LOOK_SIZE 4096
#define TAR_MAGIC_OFFSET 257
/* The field `packet` of Perfetto's message Trace. */
#define PACKET_TAG 0x0a
#define LONGEST_VARINT 5
/* A longer name would push the command out of the message. */
#define LONGEST_NAME 100
#define SOME_FILE "FILE"

static bool holds(struct byte_reader *in, size_t offset, const char *magic)
{
	size_t size = strlen(magic);

	return byte_reader_peek(in, offset + size) >= offset + size &&
	       !memcmp(in->at + offset, magic, size);
}

static bool is_tar(struct byte_reader *in)
{
	return holds(in, TAR_MAGIC_OFFSET, "ustar") &&
	       memchr(in->at, '\0', TAR_MAGIC_OFFSET);
}

/* A digit for the block size comes between the two magic numbers. */
static bool is_bzip2(struct byte_reader *in)
{
	return holds(in, 0, "BZh") && holds(in, strlen("BZh9"), "1AY&SY");
}

/* `perf record -o -` writes a header of 16 bytes, and `perf data` fails on that. */
static bool is_piped_perf_data(struct byte_reader *in)
{
	return holds(in, 0, "PERFILE2\x10") ||
	       (holds(in, 0, "2ELIFREP") && holds(in, 15, "\x10"));
}

static bool has_control_byte(const char *bytes, size_t size)
{
	for (size_t i = 0; i < size; i++)
		if (iscntrl(bytes[i]) && !isspace(bytes[i]))
			return true;
	return false;
}

/* Returns where the packet at @at ends, which may be past @held. */
static u64 packet_end(const u8 *bytes, size_t at, size_t held)
{
	u64 size = 0;

	for (int i = 0; i < LONGEST_VARINT && ++at < held; i++) {
		size |= (u64)(bytes[at] & 0x7f) << 7 * i;
		if (!(bytes[at] & 0x80))
			break;
	}
	return at + 1 + size;
}

/*
 * The format has no magic number, but is a chain of packets.  Their tag is a
 * line feed, so text must be told apart.
 */
static bool is_perfetto(struct byte_reader *in)
{
	size_t held, packets = 0;
	u64 at = 0;

	if (!holds(in, 0, "\n"))
		return false;
	held = byte_reader_peek(in, BYTE_READER_LIMIT);
	for (; at < held && in->at[at] == PACKET_TAG; packets++)
		at = packet_end((const u8 *)in->at, at, held);
	return at >= MIN(held, LOOK_SIZE) && (packets > 1 || at == held) &&
	       has_control_byte(in->at, MIN(held, LOOK_SIZE));
}

static bool mentions(struct byte_reader *in, const char *words)
{
	size_t held = byte_reader_peek(in, BYTE_READER_LIMIT);

	return memmem(in->at, held, words, strlen(words));
}

/* It is an object that has the events under a key, or a bare array of them. */
static bool is_chrome_json(struct byte_reader *in)
{
	size_t held = byte_reader_peek(in, TAR_MAGIC_OFFSET);
	size_t at = holds(in, 0, BYTE_ORDER_MARK) ? strlen(BYTE_ORDER_MARK) : 0;
	bool is_array = false;

	for (; at < held && (isspace(in->at[at]) || in->at[at] == '['); at++)
		is_array |= in->at[at] == '[';
	if (at == held || in->at[at] != '{')
		return false;
	if (is_array)
		return mentions(in, "\"ph\"");
	return mentions(in, "\"traceEvents\"") ||
	       mentions(in, "\"systemTraceEvents\"");
}

#define PERF_SCRIPT                                                    \
	"is a perf.data file: run `perf script -i FILE --header --ns " \
	"--show-lost-events | rtview -`"
#define PERF_DATA                                                 \
	PERF_SCRIPT ", or open the output of `perf data convert " \
		    "-i FILE --all --to-ctf run.ctf`"
#define UTF_16 "is UTF-16 text: run `iconv -f UTF-16 -t UTF-8 FILE | rtview -`"
#define LZ4 "is lz4 data: run `unlz4 -c FILE | rtview -`"
#define AND_NAME_IT "`, and name the trace that is inside"

static const struct file_kind {
	const char *verdict;
	const char *magic;
	bool (*matches)(struct byte_reader *in); /* if it has no @magic */
} kinds[] = {
	{ PERF_SCRIPT, NULL, is_piped_perf_data },
	{ PERF_DATA, "PERFILE2" },
	{ PERF_DATA, "2ELIFREP" },
	{ PERF_DATA, "PERFFILE" },
	{ UTF_16, "\xff\xfe" },
	{ UTF_16, "\xfe\xff" },
	{ "is xz data: run `unxz -c FILE | rtview -`", "\3757zXZ" },
	{ "is zstd data: run `unzstd -c FILE | rtview -`", "\x28\xb5\x2f\xfd" },
	{ LZ4, "\x04\x22\x4d\x18" },
	{ LZ4, "\x02\x21\x4c\x18" },
	{ "is bzip2 data: run `bunzip2 -c FILE | rtview -`", NULL, is_bzip2 },
	{ "is a zip archive: run `unzip FILE" AND_NAME_IT, "PK\3\4" },
	{ "is a 7z archive: run `7z x FILE" AND_NAME_IT, "7z\xbc\xaf\x27\x1c" },
	{ "is a tar archive: run `tar -xf FILE" AND_NAME_IT, NULL, is_tar },
	{ "is a Perfetto trace: run `traceconv systrace FILE trace.txt`, and open that",
	  NULL, is_perfetto },
	{ "is a trace in Chrome's JSON: if it holds a kernel's trace, run `jq -r .systemTraceEvents FILE | rtview -`",
	  NULL, is_chrome_json },
};

/* The command gets the file's name, if it can read that file as it is. */
static int refuse(const struct import *import, const struct file_kind *kind,
		  struct error *err)
{
	bool is_named = import->in.seekable && !access(import->path, R_OK) &&
			strlen(import->path) <= LONGEST_NAME &&
			(!import->in.packed || kind->matches == is_tar);
	const char *verdict = kind->verdict;
	char *name = quote_shell_word(is_named ? import->path : SOME_FILE);
	struct text words = {};

	if (import->in.packed)
		text_add(&words, "is gzip data; unpacked, it ");
	for (const char *at; (at = strstr(verdict, SOME_FILE));
	     verdict = at + strlen(SOME_FILE))
		text_printf(&words, "%.*s%s", (int)(at - verdict), verdict,
			    name);
	error_set(err, -EINVAL, "%s%s", text_string(&words), verdict);
	text_free(&words);
	free(name);
	return -EINVAL;
}

int unsupported_refuse(struct import *import, struct error *err)
{
	for (const struct file_kind *kind = kinds;
	     kind < kinds + ARRAY_SIZE(kinds); kind++)
		if (kind->magic ? holds(&import->in, 0, kind->magic) :
				  kind->matches(&import->in))
			return refuse(import, kind, err);
	return 0;
}
