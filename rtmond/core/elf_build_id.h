/* SPDX-License-Identifier: MIT */
/* Reads GNU build ids without libelf.  One that is not found has size 0. */
#ifndef RTMOND_CORE_ELF_BUILD_ID_H
#define RTMOND_CORE_ELF_BUILD_ID_H

#include <sys/types.h>

#include "lib/log/build_id.h"

/* Reads the ELF image at offset @base of @fd, and closes @fd, which may be -1. */
struct build_id elf_build_id(int fd, off_t base);

/* Reads a file of bare ELF notes, such as /sys/kernel/notes. */
struct build_id elf_build_id_of_notes(const char *path);

#endif
