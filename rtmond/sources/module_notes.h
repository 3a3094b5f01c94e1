/* SPDX-License-Identifier: MIT */
/* Logs the module's names for tasks, interrupts, functions and devices. */
#ifndef RTMOND_SOURCES_MODULE_NOTES_H
#define RTMOND_SOURCES_MODULE_NOTES_H

#include "rtmond/core/recording.h"
#include "rtmond/sources/processes.h"

struct module_notes {
	ARRAY(u8) fetched;
	struct run_builder run;
	u8 levels[UINT16_MAX + 1]; /* by label, plus one; 0 until it is written */
};

void module_notes_write_tasks(struct module_notes *notes, int fd,
			      struct recording *recording);
/* Writes the labels that are new; or with @again, all of them. */
void module_notes_write_labels(struct module_notes *notes, int fd, bool again,
			       struct recording *recording);
/* Kernel threads are left out. */
void module_notes_list_processes(int fd, process_fn *fn, void *arg);
void module_notes_free(struct module_notes *notes);

#endif
