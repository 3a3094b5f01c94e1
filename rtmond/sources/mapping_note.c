// SPDX-License-Identifier: MIT
#include "rtmond/sources/mapping_note.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <sys/auxv.h>
#include <unistd.h>

#include "rtmond/core/elf_build_id.h"
#include "rtmond/core/machine.h"

static int open_if_mapped(const char *path, const struct mapping *mapping)
{
	return machine_open_inode(AT_FDCWD, path, mapping->inode, O_RDONLY);
}

static int open_mapped_file(const struct mapping *mapping)
{
	char path[PATH_MAX + 32];
	int fd;

	/*
	 * map_files has the file even if it was deleted, but only root may open
	 * it.
	 */
	snprintf(path, sizeof(path), "/proc/%u/map_files/%" PRIx64 "-%" PRIx64,
		 mapping->pid, mapping->start, mapping->start + mapping->size);
	fd = open_if_mapped(path, mapping);
	if (fd >= 0)
		return fd;
	snprintf(path, sizeof(path), "/proc/%u/root%s", mapping->pid,
		 mapping->path);
	fd = open_if_mapped(path, mapping);
	return fd >= 0 ? fd : open_if_mapped(mapping->path, mapping);
}

static struct build_id find_build_id(const struct mapping *mapping)
{
	off_t base = 0;
	int fd = -1;

	if (mapping->inode) {
		fd = open_mapped_file(mapping);
	} else if (!strcmp(mapping->path, "[vdso]") &&
		   (mapping->start > UINT32_MAX) == (sizeof(long) == 8)) {
		/*
		 * All processes of one word size have the same vDSO, so ours is
		 * read.
		 */
		fd = open("/proc/self/mem", O_RDONLY | O_CLOEXEC);
		base = getauxval(AT_SYSINFO_EHDR);
	}
	return elf_build_id(fd, base);
}

void mapping_note_add(struct run_builder *notes, u64 clock,
		      const struct mapping *mapping)
{
	struct build_id id = mapping->build_id.size ? mapping->build_id :
						      find_build_id(mapping);
	struct rec_mapping *note = run_add_tail(
		notes, EV_MAPPING, clock, mapping->path, strlen(mapping->path));

	note->pid = mapping->pid;
	note->start = mapping->start;
	note->size = mapping->size;
	note->offset = mapping->offset;
	note->build_id_size = id.size;
	memcpy(note->build_id, id.bytes, id.size);
}

/* Returns whether @line, of /proc/PID/maps, is an executable mapping. */
static bool parse_line(char *line, struct mapping *mapping)
{
	int path_at = 0;
	char access[5];
	u64 end;

	line[strcspn(line, "\n")] = '\0';
	if (sscanf(line,
		   "%" SCNx64 "-%" SCNx64 " %4s %" SCNx64 " %*s %" SCNu64 " %n",
		   &mapping->start, &end, access, &mapping->offset,
		   &mapping->inode, &path_at) != 5)
		return false;
	mapping->size = end - mapping->start;
	mapping->path = line + path_at;
	return strchr(access, 'x') && strcmp(mapping->path, "[vsyscall]") != 0;
}

int mapping_notes_from_proc(struct run_builder *notes, u64 clock, u32 pid)
{
	char path[32], *line = NULL;
	size_t room = 0;
	int count = 0;
	FILE *maps;

	snprintf(path, sizeof(path), "/proc/%u/maps", pid);
	maps = fopen(path, "re");
	if (!maps)
		return -errno;
	while (getline(&line, &room, maps) > 0) {
		struct mapping mapping = { .pid = pid };

		if (parse_line(line, &mapping)) {
			mapping_note_add(notes, clock, &mapping);
			count++;
		}
	}
	free(line);
	fclose(maps);
	return count;
}
