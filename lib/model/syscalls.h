/* SPDX-License-Identifier: MIT */
/* The names of system calls, in each ABI that a log may come from. */
#ifndef MODEL_SYSCALLS_H
#define MODEL_SYSCALLS_H

#include "lib/base/base.h"

/* @call is a CALL().  NULL if it has no name. */
const char *syscall_name(u32 call);
/* The same call, in an ABI that has a table. */
u32 syscall_in_table(u32 call);
/* A slow search; -1 if @abi has no such call. */
s32 syscall_number(u8 abi, const char *name);

#endif
