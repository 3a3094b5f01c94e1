/* SPDX-License-Identifier: MIT */
/*
 * The out-of-memory killer picks its next victim as soon as the last one's address
 * space is gone, and a recording's rings outlive that by some grace periods.  This
 * makes it wait for them, or killing rtmond would not save the next program.
 */
#ifndef RTMON_OOM_H
#define RTMON_OOM_H

#include <linux/list.h>

struct oom_watch {
	struct list_head node;
	struct pid *owner;
	bool given_up;
};

void oom_init(void);
void oom_exit(void);

/* The current process holds memory that is freed only after it has exited. */
void oom_watch_begin(struct oom_watch *watch);
/* That memory has been freed. */
void oom_watch_end(struct oom_watch *watch);

#endif
