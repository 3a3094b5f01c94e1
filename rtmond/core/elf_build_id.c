// SPDX-License-Identifier: MIT
#include "rtmond/core/elf_build_id.h"

#include <elf.h>
#include <fcntl.h>
#include <unistd.h>

#define MAX_SEGMENTS 64
#define MAX_NOTES_SIZE 1024

/* An ELF image, in a file or in our own memory. */
struct elf_file {
	int fd;
	off_t base;
};

static bool image_read(const struct elf_file *image, void *to, size_t size,
		       u64 offset)
{
	return pread(image->fd, to, size, image->base + offset) == size;
}

static bool find_in_notes(const struct elf_file *image,
			  const Elf64_Phdr *segment, struct build_id *id)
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
static size_t read_segments(const struct elf_file *image, Elf64_Phdr *segments)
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

struct build_id elf_build_id(int fd, off_t base)
{
	struct elf_file image = { fd, base };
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

struct build_id elf_build_id_of_notes(const char *path)
{
	struct elf_file image = { .fd = open(path, O_RDONLY | O_CLOEXEC) };
	struct build_id id = {};

	if (image.fd < 0)
		return id;
	find_in_notes(&image, &(Elf64_Phdr){ .p_filesz = MAX_NOTES_SIZE }, &id);
	close(image.fd);
	return id;
}
