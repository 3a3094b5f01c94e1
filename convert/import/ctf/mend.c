// SPDX-License-Identifier: MIT
/*
 * libbabeltrace2 opens nothing of a trace if one file's packets do not add up
 * to its size.  But it believes an index of LTTng's, and then reads up to the
 * very event that is cut.  So a refused trace gets stand-ins, which are
 * directories of links: one for its sound files, and one for each other file,
 * with an index of the places where packets begin.
 */
#include <endian.h>
#include <fcntl.h>
#include <stdio.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include "lib/base/io.h"
#include "lib/base/temp_path.h"
#include "convert/import/ctf/graph.h"
#include "convert/import/ctf/magic.h"
#include "convert/import/shelter.h"

#define INDEX_MAGIC 0xc1f1dcc1
#define MAJOR "tracer_major"

/* LTTng's index, version 1.0.  It is big-endian. */
struct index_header {
	u32 magic;
	u32 major;
	u32 minor;
	u32 entry_size;
};

struct index_entry {
	u64 offset;
	u64 packet_bits;
	u64 unread[5];
};

struct mender {
	struct import *import;
	struct ctf_inputs *mended;
	const struct ctf_input *trace;
	char *sound; /* the stand-in for its sound files */
	unsigned int stand_ins;
	u64 bytes_tried;
	int error; /* the first errno from the scratch directory */
};

/* An error is met again later, and reported then; only a crash matters here. */
static int read_heads(void *arg, const struct ctf_port *ports, size_t count,
		      struct error *err)
{
	ctf_mute(true);
	for (size_t i = 0; i < count; i++) {
		bt_message_array_const messages;
		u64 fetched = 0;

		for (u64 sum = 0; sum < CTF_FETCHED_AT_ONCE; sum += fetched)
			if (bt_message_iterator_next(ports[i].iterator,
						     &messages, &fetched))
				break;
		bt_current_thread_clear_error();
	}
	return 0;
}

static int try_to_open(struct import *import, struct shelter *shelter,
		       void *tried, struct error *err)
{
	return ctf_graph_run(tried, 1, read_heads, NULL, err);
}

static bool opens(struct mender *mender, char *directory, struct error *cause)
{
	/* The shelter would say again what the real import has to say. */
	struct import quiet = { .log = mender->import->log };
	struct ctf_input tried = { .path = directory };

	return !shelter_run(&quiet, try_to_open, &tried, "libbabeltrace2",
			    cause);
}

static void check(struct mender *mender, bool succeeded)
{
	if (!succeeded && !mender->error)
		mender->error = errno;
}

/* NULL, with errno, if it cannot be read. */
static char *map_file(const char *directory, const char *file, size_t *size)
{
	char *path = new_string("%s/%s", directory, file), *bytes = MAP_FAILED;
	int fd = open(path, O_RDONLY | O_CLOEXEC);
	struct stat status = {};

	if (fd >= 0 && !fstat(fd, &status))
		bytes = mmap(NULL, status.st_size, PROT_READ, MAP_PRIVATE, fd,
			     0);
	if (fd >= 0)
		close(fd);
	free(path);
	*size = status.st_size;
	return bytes == MAP_FAILED ? NULL : bytes;
}

static void write_file(struct mender *mender, char *path,
		       const struct text *content)
{
	int fd = open(path, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0600);

	check(mender,
	      fd >= 0 && !io_write_all(fd, content->at, content->count));
	if (fd >= 0)
		close(fd);
	free(path);
}

/* For some tracers' versions, the library decodes each last packet as it opens. */
static void copy_metadata(struct mender *mender, const char *directory)
{
	struct text copy = {};
	size_t size;
	char *bytes = map_file(mender->trace->path, CTF_METADATA, &size), *key;

	check(mender, bytes);
	if (!bytes)
		return;
	text_bytes(&copy, bytes, size);
	munmap(bytes, size);
	key = memmem(copy.at, size, MAJOR, strlen(MAJOR));
	if (key)
		memcpy(key, CTF_HIDDEN_MAJOR, sizeof(CTF_HIDDEN_MAJOR) - 1);
	write_file(mender, new_string("%s/" CTF_METADATA, directory), &copy);
	text_free(&copy);
}

static char *new_stand_in(struct mender *mender)
{
	char *directory = new_string("%s/%u", mender->mended->scratch,
				     mender->stand_ins++);

	check(mender, !mkdir(directory, 0700));
	copy_metadata(mender, directory);
	return directory;
}

static void link_stream(struct mender *mender, const char *directory,
			const char *file)
{
	char *from = new_string("%s/%s", mender->trace->path, file);
	char *to = new_string("%s/%s", directory, file);

	check(mender, !symlink(from, to));
	free(from);
	free(to);
}

static void list_packets(struct text *index, const char *bytes, size_t size)
{
	struct index_header header = { htobe32(INDEX_MAGIC), htobe32(1), 0,
				       htobe32(sizeof(struct index_entry)) };
	const char *end = bytes + size, *next;

	text_bytes(index, &header, sizeof(header));
	for (const char *at = bytes; at < end; at = next) {
		struct index_entry entry = { htobe64(at - bytes) };

		next = memmem(at + 1, end - at - 1, bytes, CTF_MAGIC_SIZE) ?:
									     end;
		entry.packet_bits = htobe64((u64)(next - at) * CHAR_BIT);
		text_bytes(index, &entry, sizeof(entry));
	}
}

static void write_index(struct mender *mender, const char *directory,
			const char *file, const char *bytes, size_t size)
{
	char *folder = new_string("%s/index", directory);
	struct text index = {};

	list_packets(&index, bytes, size);
	check(mender, !mkdir(folder, 0700));
	write_file(mender, new_string("%s/%s.idx", folder, file), &index);
	text_free(&index);
	free(folder);
}

static bool begins_packet(const char *bytes, size_t size)
{
	return size >= CTF_MAGIC_SIZE &&
	       (!memcmp(bytes, CTF_MAGIC_BIG, CTF_MAGIC_SIZE) ||
		!memcmp(bytes, CTF_MAGIC_LITTLE, CTF_MAGIC_SIZE));
}

/* Returns NULL if it then opens, or else why it does not. */
static const char *index_anew(struct mender *mender, char *directory,
			      const char *file)
{
	const char *why = NULL;
	size_t size;
	char *bytes = map_file(directory, file, &size);

	if (!bytes)
		return strerror(errno);
	if (begins_packet(bytes, size))
		write_index(mender, directory, file, bytes, size);
	else
		why = "it does not begin with a packet of CTF";
	munmap(bytes, size);
	if (!why && !opens(mender, directory, &(struct error){}))
		why = "it is cut short or damaged at the start of its first packet";
	return why;
}

static void mend_stream(void *arg, const char *file, u64 size)
{
	struct mender *mender = arg;
	const char *name = mender->trace->name, *why;
	char *alone = new_stand_in(mender);

	import_progress(mender->import, mender->bytes_tried += size,
			mender->mended->bytes);
	link_stream(mender, alone, file);
	if (mender->error || opens(mender, alone, &(struct error){})) {
		link_stream(mender, mender->sound, file);
	} else {
		why = index_anew(mender, alone, file);
		if (why)
			import_flaw(mender->import, "is read without %s%s: %s",
				    name, file, why);
		else
			ctf_inputs_add(mender->mended, alone, name, true);
	}
	free(alone);
}

static void mend_trace(struct mender *mender, const struct ctf_input *trace)
{
	struct error cause;

	if (opens(mender, trace->path, &cause)) {
		ctf_inputs_add(mender->mended, trace->path, trace->name, false);
		return;
	}
	mender->trace = trace;
	mender->sound = new_stand_in(mender);
	if (mender->error || opens(mender, mender->sound, &cause)) {
		ctf_inputs_add(mender->mended, mender->sound, trace->name,
			       false);
		ctf_for_each_stream(trace->path, mend_stream, mender);
	} else {
		import_flaw(
			mender->import,
			"cannot use %s" CTF_METADATA
			": it is cut short, damaged, or more than libbabeltrace2 can parse",
			trace->name);
	}
	free(mender->sound);
}

int ctf_mend(struct ctf_inputs *inputs, struct import *import,
	     struct error *err)
{
	struct ctf_inputs mended = { .bytes = inputs->bytes };
	struct mender mender = { import, &mended };

	mended.scratch = new_string("%s/rtmon-XXXXXX", io_scratch_directory());
	check(&mender, mkdtemp(mended.scratch));
	if (!mender.error)
		temp_path_register(mended.scratch);
	array_for_each(trace, &inputs->list)
		if (!mender.error)
			mend_trace(&mender, trace);
	ctf_inputs_free(inputs);
	*inputs = mended;
	if (mender.error)
		return error_set(
			err, -mender.error,
			"is cut short or damaged, and no temporary directory can be made in %s to read it in: %m",
			io_scratch_directory());
	if (!inputs->list.count)
		return error_set(err, -ENODATA,
				 "has no CTF trace that can be read");
	return 0;
}
