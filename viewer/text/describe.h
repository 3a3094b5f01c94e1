/* SPDX-License-Identifier: MIT */
/* Events and the things in them, in words that are safe for a terminal. */
#ifndef TEXT_DESCRIBE_H
#define TEXT_DESCRIBE_H

#include "lib/model/row.h"
#include "viewer/symbols/symbols.h"
#include "viewer/text/field.h"
#include "viewer/text/text.h"

/* TSTAMP_EV_SIGRECV 0.294700S[1] bash: received signal SIGCHLD (handler ...) */
void text_event(struct text *text, const struct model *model,
		struct symbols *symbols, const struct event *event);
/* The part of text_event() before the colon: "bash". */
void text_context(struct text *text, const struct model *model,
		  const struct event *event);
/* The part of text_event() after the colon. */
void text_description(struct text *text, const struct model *model,
		      struct symbols *symbols, const struct event *event);
/* A field's value as the description has it, or "unknown". */
void text_field(struct text *text, const struct model *model,
		struct symbols *symbols, const struct event *event,
		const struct field_def *field);

/* Where a USER_CODE or KERNEL_CODE field points. */
static inline struct location event_location(struct symbols *symbols,
					     const struct event *event,
					     const struct field_def *field,
					     unsigned int flags)
{
	return symbols_field(symbols, &event->record, event->record.pid, field,
			     flags);
}

/* @name is from model_task_name(). */
void text_comm(struct text *text, const char *name);
/* "victim", "idle", or "tid 183" for a task with no name. */
void text_task_name(struct text *text, const struct model *model, u32 task,
		    s64 ns);
/* "victim 183" */
void text_task(struct text *text, const struct model *model, u32 task, s64 ns);
void text_label(struct text *text, const struct model *model, u32 label);
void text_prio(struct text *text, u8 prio); /* "RT 80", "nice 0", "deadline" */
void text_policy(struct text *text, u8 policy, u8 prio); /* "FIFO 80" */
/* @prio, after @first has been shown: between real-time ones, a bare number. */
void text_second_prio(struct text *text, u8 first, u8 prio);
void text_signal(struct text *text, unsigned int signal); /* "SIGCHLD" */
void text_syscall(struct text *text, const struct model *model, u32 call);

/* "CPU 1", "victim 183", "system calls" */
void text_row(struct text *text, const struct model *model, struct row row);
/* The `who` of one of the row's cells or stretches, for the inside of a bar. */
void text_who(struct text *text, const struct model *model, struct row row,
	      s64 who, s64 ns);

#endif
