/* SPDX-License-Identifier: MIT */
/* What sysfs and /proc say of this machine. */
#ifndef RTMOND_CORE_MACHINE_H
#define RTMOND_CORE_MACHINE_H

#include "lib/base/cpulist.h"

/* The file's first line, to free; empty if it cannot be read. */
char *machine_read_line(const char *path);
char *machine_clocksource(void);

/* To free; empty if there is no such task. */
char *machine_task_name(u32 tid);
/* As fnmatch; but a name that the kernel has cut short matches its whole. */
bool machine_name_matches(const char *pattern, const char *name);

/* @list is "online", "present" or another list of the kernel's. */
cpu_set_t machine_cpus(const char *list);
/* Those in isolcpus= or nohz_full=. */
cpu_set_t machine_isolated_cpus(void);

/* Moves this process off the isolated CPUs. */
void machine_avoid_isolated_cpus(void);

/* For where an exit may have been lost, or not recorded. */
bool machine_task_is_gone(u32 tid);

/* These return a descriptor, or -1.  The first is a new open file description. */
int machine_reopen(int fd, int access);
/* Looks before opening: by now @path may be a FIFO's or a device's. */
int machine_open_inode(int directory, const char *path, u64 inode, int access);

#endif
