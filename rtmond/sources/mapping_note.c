// SPDX-License-Identifier: MIT
#include "rtmond/sources/mapping_note.h"

#include <elf.h>
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <sys/auxv.h>
#include <unistd.h>

#include "rtmond/machine.h"

#define MAX_SEGMENTS 64
#define MAX_NOTES_SIZE 1024

/* An ELF image, in a file or in our own memory. */
struct image {
	int fd;
	off_t base;
};

static bool image_read(const struct image *image, void *to, size_t size,
		       u64 offset)
{
	return pread(image->fd, to, size, image->base + offset) == size;
}

static bool find_in_notes(const struct image *image, const Elf64_Phdr *segment,
			  struct build_id *id)
{
	u64 align = segment->p_align == 8 ? 8 : 4;
	u8 notes[MAX_NOTES_SIZE];
	ssize_t size = pread(image->fd, notes,
			     MIN(segment->p_filesz, sizeof(notes)),
			     image->base + segment->p_offset);
	Elf64_Nhdr note; /* the same in both classes */

	if (size < 0)
		return false;
	for (u64 at = 0; at + sizeof(note) <= size;) {
		u64 name = at + sizeof(note), value;

		memcpy(&note, notes + at, sizeof(note));
		value = roundup(name + note.n_namesz, align);
		if (value + note.n_descsz > size)
			break;
		if (note.n_type == NT_GNU_BUILD_ID &&
		    note.n_namesz == sizeof(ELF_NOTE_GNU) &&
		    !memcmp(notes + name, ELF_NOTE_GNU, note.n_namesz)) {
			*id = build_id_of(notes + value, note.n_descsz);
			return true;
		}
		at = roundup(value + note.n_descsz, align);
	}
	return false;
}

/* Returns how many segments the image has; a 32-bit one's are widened. */
static size_t read_segments(const struct image *image, Elf64_Phdr *segments)
{
	Elf32_Phdr narrow[MAX_SEGMENTS];
	union {
		Elf32_Ehdr narrow;
		Elf64_Ehdr wide;
	} header;
	size_t count;

	if (!image_read(image, &header, sizeof(header), 0) ||
	    memcmp(header.wide.e_ident, ELFMAG, SELFMAG) != 0)
		return 0;
	if (header.wide.e_ident[EI_CLASS] == ELFCLASS64) {
		count = MIN(header.wide.e_phnum, MAX_SEGMENTS);
		return image_read(image, segments, count * sizeof(*segments),
				  header.wide.e_phoff) ?
			       count :
			       0;
	}
	count = MIN(header.narrow.e_phnum, MAX_SEGMENTS);
	if (!image_read(image, narrow, count * sizeof(*narrow),
			header.narrow.e_phoff))
		return 0;
	for (size_t i = 0; i < count; i++)
		segments[i] = (Elf64_Phdr){
			.p_type = narrow[i].p_type,
			.p_offset = narrow[i].p_offset,
			.p_filesz = narrow[i].p_filesz,
			.p_align = narrow[i].p_align,
		};
	return count;
}

/* Closes the image. */
static struct build_id read_build_id(struct image image)
{
	Elf64_Phdr segments[MAX_SEGMENTS];
	struct build_id id = {};
	size_t count;

	if (image.fd < 0)
		return id;
	count = read_segments(&image, segments);
	for (size_t i = 0; i < count; i++)
		if (segments[i].p_type == PT_NOTE &&
		    find_in_notes(&image, &segments[i], &id))
			break;
	close(image.fd);
	return id;
}

struct build_id build_id_in_notes(const char *path)
{
	struct image image = { .fd = open(path, O_RDONLY | O_CLOEXEC) };
	struct build_id id = {};

	if (image.fd < 0)
		return id;
	find_in_notes(&image, &(Elf64_Phdr){ .p_filesz = MAX_NOTES_SIZE }, &id);
	close(image.fd);
	return id;
}

static int open_if_mapped(const char *path, const struct mapping *mapping)
{
	return machine_open_inode(AT_FDCWD, path, mapping->inode, O_RDONLY);
}

static int open_mapped_file(const struct mapping *mapping)
{
	char path[PATH_MAX + 32];
	int fd;

	/* The file itself, even if deleted; but only for root. */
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
	struct image image = { .fd = -1 };

	if (mapping->inode) {
		image.fd = open_mapped_file(mapping);
	} else if (!strcmp(mapping->path, "[vdso]") &&
		   (mapping->start > UINT32_MAX) == (sizeof(long) == 8)) {
		/* All processes of one word size have the same. */
		image.fd = open("/proc/self/mem", O_RDONLY | O_CLOEXEC);
		image.base = getauxval(AT_SYSINFO_EHDR);
	}
	return read_build_id(image);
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
