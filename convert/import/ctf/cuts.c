// SPDX-License-Identifier: MIT
/* Finds, in the files themselves, the signs of a cut between two packets. */
#include <dirent.h>
#include <endian.h>
#include <fcntl.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

#include "lib/base/prefix.h"
#include "convert/import/ctf/inputs.h"
#include "convert/import/ctf/magic.h"
#include "convert/import/ctf/packet_index.h"

#define INDEX_SUFFIX ".idx"
/* Where LTTng puts a packet's sizes: before release 2.8, and from it on. */
#define OLD_SIZES_OFFSET 40
#define SIZES_OFFSET 48
/* A packet with less room than this may have been too full for the next event. */
#define USUAL_EVENT_LIMIT 256

struct size_check {
	struct ctf_inputs *inputs;
	struct import *import;
	const char *directory;
	const char *name;
};

/*
 * Counts the packets that begin at @size or later, and gives the time at which
 * the one before them ends.  A cut inside a packet counts as none: the library
 * finds that.
 */
static u64 count_missing(FILE *index, u64 size, u64 *end_time)
{
	struct index_header header;
	struct index_entry entry;
	u64 missing = 0;

	if (!fread(&header, sizeof(header), 1, index) ||
	    be32toh(header.magic) != INDEX_MAGIC ||
	    be32toh(header.entry_size) < sizeof(entry))
		return 0;
	while (fread(&entry, sizeof(entry), 1, index)) {
		if (missing || be64toh(entry.offset) == size)
			missing++;
		else
			*end_time = be64toh(entry.end_time);
		fseeko(index,
		       (off_t)(be32toh(header.entry_size) - sizeof(entry)),
		       SEEK_CUR);
	}
	return missing;
}

static void check_index(void *arg, const char *file, u64 unused)
{
	const struct size_check *check = arg;
	int stem = (int)MAX(strlen(file), strlen(INDEX_SUFFIX)) -
		   (int)strlen(INDEX_SUFFIX);
	char *path = new_string("%s/index/%s", check->directory, file);
	char *stream = new_string("%s/%.*s", check->directory, stem, file);
	FILE *index = strcmp(file + stem, INDEX_SUFFIX) ? NULL :
							  fopen(path, "re");
	u64 missing = 0, end_time = 0;
	struct stat status = {};

	if (index) {
		stat(stream, &status);
		missing = count_missing(index, status.st_size, &end_time);
		fclose(index);
	}
	if (missing) {
		import_flaw(check->import,
			    "is cut short: the stream %s%.*s lacks %" PRIu64
			    " of the packets that its index lists",
			    check->name, stem, file, missing);
		*array_push(&check->inputs->cut_times) = end_time;
	}
	free(stream);
	free(path);
}

/* perf makes a stream's file only when it has an event for it. */
static void check_perf_streams(const struct size_check *check)
{
	DIR *directory = opendir(check->directory);
	const struct dirent *entry;
	struct stat status;

	while (directory && (entry = readdir(directory)))
		if (has_prefix(entry->d_name, "perf_stream_") &&
		    !fstatat(dirfd(directory), entry->d_name, &status, 0) &&
		    !status.st_size)
			import_flaw(check->import,
				    "is cut short: the stream %s%s is empty",
				    check->name, entry->d_name);
	if (directory)
		closedir(directory);
}

void ctf_check_sizes(struct ctf_inputs *inputs, struct import *import,
		     const char *directory, const char *name)
{
	struct size_check check = { inputs, import, directory, name };
	char *folder = new_string("%s/index", directory);

	ctf_for_each_stream(folder, check_index, &check);
	check_perf_streams(&check);
	free(folder);
}

/* A packet that is flushed is padded only to a page, and seldom fills even that. */
static enum ctf_ending walk_packets(int fd, off_t sizes_offset)
{
	u64 end = lseek(fd, 0, SEEK_END), at = 0, largest = 0, bits[2] = {};
	char magic[CTF_MAGIC_SIZE];

	while (at < end && pread(fd, magic, sizeof(magic), (off_t)at) > 0 &&
	       pread(fd, bits, sizeof(bits), (off_t)at + sizes_offset) ==
		       sizeof(bits)) {
		bool is_big = !memcmp(magic, CTF_MAGIC_BIG, sizeof(magic));

		for (size_t i = 0; i < ARRAY_SIZE(bits); i++)
			bits[i] = is_big ? be64toh(bits[i]) : le64toh(bits[i]);
		if (bits[0] > bits[1] || bits[1] / CHAR_BIT < sizes_offset)
			return ENDING_UNKNOWN;
		largest = MAX(largest, bits[1]);
		at += bits[1] / CHAR_BIT;
	}
	if (at != end)
		return ENDING_UNKNOWN;
	return powerof2(largest) && (largest - bits[0]) / CHAR_BIT <
					    USUAL_EVENT_LIMIT ?
		       ENDING_FULL :
		       ENDING_FLUSHED;
}

enum ctf_ending ctf_ending_of(const char *path, bool is_old)
{
	int fd = open(path, O_RDONLY | O_CLOEXEC);
	enum ctf_ending ending;

	if (fd < 0)
		return ENDING_UNKNOWN;
	ending = walk_packets(fd, is_old ? OLD_SIZES_OFFSET : SIZES_OFFSET);
	close(fd);
	return ending;
}
