// SPDX-License-Identifier: MIT
/*
 * Leaves the process's code mappings in its pool, so that callers get names
 * even if it is gone before rtmond looks.  They come from /proc, because a first
 * call may take no lock; but at exit from the dynamic linker, because a seccomp
 * filter may by then allow no system call.
 */
#include <fcntl.h>
#include <link.h>
#include <stdlib.h>
#include <string.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "libtstamp/producer.h"

static bool find_in_notes(const void *notes, const ElfW(Phdr) * segment,
			  struct rec_mapping *mapping)
{
	u64 align = segment->p_align == 8 ? 8 : 4;
	ElfW(Nhdr) note;

	for (u64 at = 0; at + sizeof(note) <= segment->p_filesz;) {
		u64 name = at + sizeof(note), value;

		memcpy(&note, notes + at, sizeof(note));
		value = roundup(name + note.n_namesz, align);
		at = roundup(value + note.n_descsz, align);
		if (value + note.n_descsz > segment->p_filesz ||
		    note.n_type != NT_GNU_BUILD_ID ||
		    note.n_namesz != sizeof(ELF_NOTE_GNU) ||
		    memcmp(notes + name, ELF_NOTE_GNU, note.n_namesz) != 0)
			continue;
		mapping->build_id_size =
			MIN(note.n_descsz, sizeof(mapping->build_id));
		memcpy(mapping->build_id, notes + value,
		       mapping->build_id_size);
		return true;
	}
	return false;
}

static bool fits(u64 offset, u64 size, u64 room)
{
	return offset <= room && size <= room - offset;
}

static void find_in_image(const void *image, size_t size,
			  struct rec_mapping *mapping)
{
	const ElfW(Ehdr) *header = image;
	ElfW(Phdr) segment;

	if (size < sizeof(*header) || memcmp(image, ELFMAG, SELFMAG) != 0 ||
	    !fits(header->e_phoff, header->e_phnum * sizeof(segment), size))
		return;
	for (int i = 0; i < header->e_phnum; i++) {
		memcpy(&segment, image + header->e_phoff + i * sizeof(segment),
		       sizeof(segment));
		if (segment.p_type == PT_NOTE &&
		    fits(segment.p_offset, segment.p_filesz, size) &&
		    find_in_notes(image + segment.p_offset, &segment, mapping))
			return;
	}
}

/*
 * Linkers put the id in the first page.  It is read from the file, since another
 * thread may unmap the memory; and here, since rtmond opens no path on our word.
 */
static void find_build_id(struct producer *producer, const char *path,
			  struct rec_mapping *mapping)
{
	int fd = open(path, O_RDONLY | O_NONBLOCK | O_NOCTTY | O_CLOEXEC);
	ssize_t size;

	if (fd < 0)
		return;
	size = pread(fd, producer->image, sizeof(producer->image), 0);
	close(fd);
	find_in_image(producer->image, MAX(size, 0), mapping);
}

/* Another file may have taken the range: its path or its build id shows that. */
static bool is_noted(const struct producer *producer,
		     const struct rec_mapping *mapping, bool by_path)
{
	const struct rec_mapping *old;

	for (u32 at = 0; at < producer->pool->notes_used;
	     at += sizeof(*old) + old->path_size) {
		at += sizeof(struct rec_time);
		old = (const void *)producer->notes + at;
		if (old->start == mapping->start &&
		    old->size == mapping->size &&
		    (by_path ? old->path_size == mapping->path_size :
			       !memcmp(old->build_id, mapping->build_id,
				       sizeof(old->build_id))))
			return true;
	}
	return false;
}

static void append(struct producer *producer, struct rec_mapping *mapping,
		   const char *path)
{
	struct rec_time time = { .clock = producer->noted_ns };
	u32 used = producer->pool->notes_used;
	u32 size = sizeof(time) + sizeof(*mapping) + mapping->path_size;
	void *to = producer->notes + used;

	if (!fits(used, size, producer->notes_size))
		return;
	record_stamp(&time, EV_TIME, time.clock);
	record_stamp(mapping, EV_MAPPING, time.clock);
	to = mempcpy(to, &time, sizeof(time));
	to = mempcpy(to, mapping, sizeof(*mapping));
	memcpy(to, path, mapping->path_size);
	store_release(&producer->pool->notes_used, used + size);
}

/* "START-END rwxp OFFSET DEVICE INODE PATH" */
static void note_line(struct producer *producer, char *line)
{
	struct rec_mapping mapping = { .pid = producer->pid };
	const char *path = strchr(line, '/');

	if (!path)
		return;
	mapping.start = strtoull(line, &line, 16);
	mapping.size = strtoull(line + 1, &line, 16) - mapping.start;
	if (line[strlen(" rw")] != 'x')
		return;
	mapping.offset = strtoull(line + strlen(" rwxp"), NULL, 16);
	mapping.path_size = strlen(path);
	if (is_noted(producer, &mapping, true))
		return;
	find_build_id(producer, path, &mapping);
	append(producer, &mapping, path);
}

static void note_lines(struct producer *producer)
{
	int fd = open("/proc/self/maps", O_RDONLY | O_CLOEXEC);
	char *text = producer->text, *line, *end;
	size_t held = 0;
	ssize_t size;

	if (fd < 0)
		return;
	while ((size = read(fd, text + held, sizeof(producer->text) - held)) >
	       0) {
		held += size;
		for (line = text; (end = memchr(line, '\n', held));
		     line = end + 1) {
			*end = '\0';
			held -= end + 1 - line;
			note_line(producer, line);
		}
		memmove(text, line, held);
	}
	close(fd);
}

/* One thread may exit while another is in the first call, and neither waits. */
static bool begin_noting(struct producer *producer, u64 now)
{
	if (__atomic_exchange_n(&producer->is_noting, true, __ATOMIC_ACQUIRE))
		return false;
	producer->noted_ns = MAX(producer->noted_ns, now);
	return true;
}

void rtmon_note_mappings(struct producer *producer)
{
	if (!begin_noting(producer, monotonic_now(producer)))
		return;
	note_lines(producer);
	/* glibc's getcwd may call malloc. */
	if (syscall(SYS_getcwd, producer->cwd, sizeof(producer->cwd)) < 0)
		*producer->cwd = '\0';
	store_release(&producer->is_noting, false);
}

/* If the directory has changed since, the build id keeps a wrong file out. */
static const char *absolute_path(struct producer *producer, const char *name)
{
	if (*name == '/' || *producer->cwd != '/' ||
	    strlen(producer->cwd) + 1 + strlen(name) >= sizeof(producer->text))
		return name;
	stpcpy(stpcpy(stpcpy(producer->text, producer->cwd), "/"), name);
	return producer->text;
}

static int note_library(struct dl_phdr_info *library, size_t size, void *arg)
{
	const ElfW(Phdr) * segment,
		*end = library->dlpi_phdr + library->dlpi_phnum;
	struct producer *producer = arg;
	struct rec_mapping mapping = { .pid = producer->pid };
	const char *path = absolute_path(producer, library->dlpi_name);
	u64 page = getpagesize();

	/* The program and the vDSO have no path here, and never change. */
	if (!strchr(library->dlpi_name, '/'))
		return 0;
	for (segment = library->dlpi_phdr; segment < end; segment++)
		if (segment->p_type == PT_NOTE)
			find_in_notes((void *)library->dlpi_addr +
					      segment->p_vaddr,
				      segment, &mapping);
	mapping.path_size = strnlen(path, PATH_MAX);
	for (segment = library->dlpi_phdr; segment < end; segment++) {
		u64 lead = segment->p_vaddr % page;

		if (segment->p_type != PT_LOAD || !(segment->p_flags & PF_X))
			continue;
		mapping.start = library->dlpi_addr + segment->p_vaddr - lead;
		mapping.size = roundup(lead + segment->p_filesz, page);
		mapping.offset = segment->p_offset - lead;
		if (!is_noted(producer, &mapping, false))
			append(producer, &mapping, path);
	}
	return 0;
}

void rtmon_note_libraries(struct producer *producer)
{
	if (!begin_noting(producer, coarse_now(producer)))
		return;
	dl_iterate_phdr(note_library, producer);
	store_release(&producer->is_noting, false);
}
