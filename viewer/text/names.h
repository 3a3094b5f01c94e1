/* SPDX-License-Identifier: MIT */
/* The kernel's names for its numbers.  Each gives NULL for one with none. */
#ifndef TEXT_NAMES_H
#define TEXT_NAMES_H

#include "lib/base/base.h"

/* A system call that fails returns -1 to minus this. */
#define MAX_ERRNO 4095
/* The kernel's, which the C library's SIGRTMIN is not. */
#define FIRST_REALTIME_SIGNAL 32

/* @call is a CALL(). */
const char *syscall_name(u32 call);
/* The same call, in an ABI that has a table. */
u32 syscall_in_table(u32 call);
/* A slow search; -1 if @abi has no such call. */
s32 syscall_number(u8 abi, const char *name);
const char *errno_name(u64 number);

#endif
