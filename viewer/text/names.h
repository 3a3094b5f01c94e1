/* SPDX-License-Identifier: MIT */
/* The kernel's names for its numbers. */
#ifndef TEXT_NAMES_H
#define TEXT_NAMES_H

#include "lib/model/syscalls.h"

/* A system call that fails returns -1 to minus this. */
#define MAX_ERRNO 4095
/* The kernel's, which the C library's SIGRTMIN is not. */
#define FIRST_REALTIME_SIGNAL 32

/* NULL for a number that has none. */
const char *errno_name(u64 number);

#endif
