/* SPDX-License-Identifier: MIT */
/* A temporary file that lives long must leave room on its disk for others. */
#ifndef BASE_HEADROOM_H
#define BASE_HEADROOM_H

#include "lib/base/base.h"

/* A twentieth of @fd's disk, 256 MiB or half of what is free: the least. */
u64 headroom_for(int fd);

/* As io_write_all(), but -ENOSPC if that would leave less than @headroom free. */
int headroom_write(int fd, const void *bytes, size_t size, u64 headroom);

#endif
