// SPDX-License-Identifier: MIT
/*
 * libbabeltrace2 opens nothing of a trace if one file's packets do not add up
 * to its size.  But it believes an index of LTTng's, and then reads up to the
 * very event that is cut.  So a refused trace gets stand-ins, which are
 * directories of links: one for its intact files, and one for each other file,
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
#include "convert/import/ctf/packet_index.h"
#include "convert/import/subprocess.h"

#define MAJOR "tracer_major"

struct ctf_repair {
	struct import *import;
	struct ctf_inputs *repaired;
	const struct ctf_input *trace;
	char *intact; /* the stand-in for the trace's intact files */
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

static int try_to_open(struct import *import, struct subprocess *subprocess,
		       void *tried, struct error *err)
{
	return ctf_graph_run(tried, 1, read_heads, NULL, err);
}

static bool opens(struct ctf_repair *repair, char *directory,
		  struct error *cause)
{
	/*
	 * A blank import keeps the trial from repeating the real import's
	 * messages.
	 */
	struct import quiet = { .log = repair->import->log };
	struct ctf_input tried = { .path = directory };

	return !subprocess_run(&quiet, try_to_open, &tried, "libbabeltrace2",
			       cause);
}

static void check(struct ctf_repair *repair, bool succeeded)
{
	if (!succeeded && !repair->error)
		repair->error = errno;
}

/* Returns NULL, with errno set, if the file cannot be read. */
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

static void write_file(struct ctf_repair *repair, char *path,
		       const struct text *content)
{
	int fd = open(path, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0600);

	check(repair,
	      fd >= 0 && !io_write_all(fd, content->at, content->count));
	if (fd >= 0)
		close(fd);
	free(path);
}

/*
 * The copy hides the tracer's version.  For some versions, the library decodes
 * each stream's last packet as it opens the trace.
 */
static void copy_metadata(struct ctf_repair *repair, const char *directory)
{
	struct text copy = {};
	size_t size;
	char *bytes = map_file(repair->trace->path, CTF_METADATA, &size), *key;

	check(repair, bytes);
	if (!bytes)
		return;
	text_bytes(&copy, bytes, size);
	munmap(bytes, size);
	key = memmem(copy.at, size, MAJOR, strlen(MAJOR));
	if (key)
		memcpy(key, CTF_HIDDEN_MAJOR, sizeof(CTF_HIDDEN_MAJOR) - 1);
	write_file(repair, new_string("%s/" CTF_METADATA, directory), &copy);
	text_free(&copy);
}

static char *new_stand_in(struct ctf_repair *repair)
{
	char *directory = new_string("%s/%u", repair->repaired->scratch,
				     repair->stand_ins++);

	check(repair, !mkdir(directory, 0700));
	copy_metadata(repair, directory);
	return directory;
}

static void link_stream(struct ctf_repair *repair, const char *directory,
			const char *file)
{
	char *from = new_string("%s/%s", repair->trace->path, file);
	char *to = new_string("%s/%s", directory, file);

	check(repair, !symlink(from, to));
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

static void write_index(struct ctf_repair *repair, const char *directory,
			const char *file, const char *bytes, size_t size)
{
	char *folder = new_string("%s/index", directory);
	struct text index = {};

	list_packets(&index, bytes, size);
	check(repair, !mkdir(folder, 0700));
	write_file(repair, new_string("%s/%s.idx", folder, file), &index);
	text_free(&index);
	free(folder);
}

static bool begins_packet(const char *bytes, size_t size)
{
	return size >= CTF_MAGIC_SIZE &&
	       (!memcmp(bytes, CTF_MAGIC_BIG, CTF_MAGIC_SIZE) ||
		!memcmp(bytes, CTF_MAGIC_LITTLE, CTF_MAGIC_SIZE));
}

/* Writes an index for @file.  Returns NULL if it then opens, or else the reason. */
static const char *index_anew(struct ctf_repair *repair, char *directory,
			      const char *file)
{
	const char *why = NULL;
	size_t size;
	char *bytes = map_file(directory, file, &size);

	if (!bytes)
		return strerror(errno);
	if (begins_packet(bytes, size))
		write_index(repair, directory, file, bytes, size);
	else
		why = "it does not begin with a packet of CTF";
	munmap(bytes, size);
	if (!why && !opens(repair, directory, &(struct error){}))
		why = "it is cut short or damaged at the start of its first packet";
	return why;
}

static void repair_stream(void *arg, const char *file, u64 size)
{
	struct ctf_repair *repair = arg;
	const char *name = repair->trace->name, *why;
	char *alone = new_stand_in(repair);

	import_progress(repair->import, repair->bytes_tried += size,
			repair->repaired->bytes);
	link_stream(repair, alone, file);
	if (repair->error || opens(repair, alone, &(struct error){})) {
		link_stream(repair, repair->intact, file);
	} else {
		why = index_anew(repair, alone, file);
		if (why)
			import_flaw(repair->import, "is read without %s%s: %s",
				    name, file, why);
		else
			ctf_inputs_add(repair->repaired, alone, name, true);
	}
	free(alone);
}

static void repair_trace(struct ctf_repair *repair,
			 const struct ctf_input *trace)
{
	struct error cause;

	if (opens(repair, trace->path, &cause)) {
		ctf_inputs_add(repair->repaired, trace->path, trace->name,
			       false);
		return;
	}
	repair->trace = trace;
	repair->intact = new_stand_in(repair);
	if (repair->error || opens(repair, repair->intact, &cause)) {
		ctf_inputs_add(repair->repaired, repair->intact, trace->name,
			       false);
		ctf_for_each_stream(trace->path, repair_stream, repair);
	} else {
		import_flaw(
			repair->import,
			"cannot use %s" CTF_METADATA
			": it is cut short, damaged, or more than libbabeltrace2 can parse",
			trace->name);
	}
	free(repair->intact);
}

int ctf_repair(struct ctf_inputs *inputs, struct import *import,
	       struct error *err)
{
	struct ctf_inputs repaired = { .bytes = inputs->bytes };
	struct ctf_repair repair = { import, &repaired };

	array_for_each(time, &inputs->cut_times)
		*array_push(&repaired.cut_times) = *time;
	repaired.scratch =
		new_string("%s/rtmon-XXXXXX", io_scratch_directory());
	check(&repair, mkdtemp(repaired.scratch));
	if (!repair.error)
		temp_path_register(repaired.scratch);
	array_for_each(trace, &inputs->list)
		if (!repair.error)
			repair_trace(&repair, trace);
	ctf_inputs_free(inputs);
	*inputs = repaired;
	if (repair.error)
		return error_set(
			err, -repair.error,
			"is cut short or damaged, and no temporary directory can be made in %s to read it in: %m",
			io_scratch_directory());
	if (!inputs->list.count)
		return error_set(err, -ENODATA,
				 "has no CTF trace that can be read");
	return 0;
}
