/* SPDX-License-Identifier: MIT */
/* The forms in which `rtview cycles` prints a run. */
#ifndef REPORT_CYCLES_H
#define REPORT_CYCLES_H

#include "viewer/report/run_commands.h"

/* cycles_text.c.  Adds a thread's line, its times, its tail and its notes. */
/* Adds nothing unless the thread is at the end of a chain. */
void cycles_put_stages(struct text *out, const struct whole_run *run,
		       const struct run_thread *thread, const char *indent);
void cycles_text_thread(struct text *out, const struct whole_run *run,
			struct run_thread *thread);
void cycles_put_text(struct text *out, struct whole_run *run);

/* These read the run themselves, since they need each cycle. */
int cycles_read_as_csv(struct run_command *command, struct whole_run *run,
		       struct error *err);
int cycles_read_as_histogram(struct run_command *command, struct whole_run *run,
			     struct error *err);

#endif
