// SPDX-License-Identifier: MIT
#include "viewer/ui/inspector_stack.h"

#include "lib/log/call_stack.h"
#include "viewer/text/stack.h"

/* Other CPUs' events, and an interrupt's, can come between a stack's records. */
#define SEARCH_LIMIT 512

/* The seq of each of a stack's records, or NO_SEQ. */
struct stack_records {
	u64 kernel;
	u64 user;
	u64 lock;
};

static void draw_name(struct view *view, const char *title, const char *name,
		      u64 offset, struct pen *pen)
{
	struct text *text = view_text(view);

	text_untrusted(text, name, SIZE_MAX);
	if (offset != NO_OFFSET) {
		text_add(text, *name ? "+" : "");
		text_hex(text, offset);
	}
	pen_styled(pen, STYLE(INK_ACCENT, 0), "%-*s ",
		   INSPECTOR_NAME_COLUMNS - 1, title);
	pen_wrap(pen, text_string(text));
}

/* Ends a frame's line with its module, its file, or its source if @line is not 0. */
static void draw_place(struct view *view, const char *place, unsigned int line,
		       struct pen *pen)
{
	struct text *text = view_text(view);

	text_untrusted(text, place, SIZE_MAX);
	if (line)
		text_printf(text, ":%u", line);
	pen_styled(pen, FAINT, "  %s", text_string(text));
	pen_newline(pen);
}

/*
 * A frame of a stripped file is given as addr2line takes it, for a copy with symbols.
 * Without the file only the offset in it is known, which may be another number.
 */
static void draw_frame(struct view *view, const char *title,
		       const struct location *frame, struct pen *pen)
{
	const char *place = frame->object ?: "";

	if (frame->function) {
		draw_name(view, title, frame->function, frame->offset, pen);
	} else if (frame->object_address && *place) {
		draw_name(view, title, basename(place), frame->object_address,
			  pen);
		place = "";
	} else if (frame->file_offset && *place) {
		draw_name(view, title, basename(place), frame->file_offset,
			  pen);
		place = "offset in the file";
	} else {
		draw_name(view, title, "", frame->address, pen);
	}
	draw_place(view, basename(frame->file ?: place),
		   frame->file ? frame->line : 0, pen);
}

static void draw_located(struct view *view, const struct event *event,
			 const char *title, struct pen *pen)
{
	struct location frames[MAX_STACK_FRAMES];
	size_t count = symbols_stack(view->symbols, &event->record, LOOKUP_LINE,
				     frames);

	for (size_t i = 0; i < count; i++)
		draw_frame(view, i ? "" : title, &frames[i], pen);
}

void inspector_draw_sample_stack(struct view *view, const struct event *event,
				 struct pen *pen)
{
	if (record_is_sample(event->record.id))
		draw_located(view, event, "stack", pen);
}

static void draw_kernel_frames(struct view *view, const struct event *event,
			       struct pen *pen)
{
	struct call_frames frames = call_frames_of(event->record.data);
	struct call_frame frame;

	for (const char *title = "kernel"; call_frames_next(&frames, &frame);
	     title = "") {
		draw_name(view, title, frame.function, frame.offset, pen);
		draw_place(view, frame.module, 0, pen);
	}
}

static void draw_moment(struct view *view, const struct event *event,
			struct pen *pen)
{
	struct text *text = view_text(view);

	text_stack_moment(text, event->record.data);
	pen_styled(pen, STYLE(INK_ACCENT, 0), "%-*s ",
		   INSPECTOR_NAME_COLUMNS - 1, "shows");
	pen_wrap(pen, text_string(text));
	pen_newline(pen);
}

static void draw_lock(struct view *view, const struct event *event,
		      struct pen *pen)
{
	const struct rec_lock_name *record = event->record.data;
	char *name = must(strndup(record->lock, record->lock_size));

	draw_name(view, "lock", *name ? name : "unnamed", NO_OFFSET, pen);
	pen_newline(pen);
	free(name);
}

static void note_record(struct stack_records *records,
			const struct event *event)
{
	if (event->record.id == EV_CALL_STACK)
		records->kernel = event->seq;
	else if (event->record.id == EV_USER_STACK)
		records->user = event->seq;
	else if (event->record.id == EV_LOCK_NAME)
		records->lock = event->seq;
}

/* Looks for the other records of @own's stack, in steps of 1 or -1. */
static void search(struct view *view, const struct event *own, int step,
		   struct stack_records *records)
{
	u64 seq = own->seq + step;

	for (int i = 0; i < SEARCH_LIMIT; i++, seq += step) {
		const struct event *event = index_event(view->index, seq);

		if (!event)
			return;
		if (event->record.cpu != own->record.cpu)
			continue;
		if (event->record.id == EV_DROPPED ||
		    (event->record.id == EV_CALL_STACK && step > 0))
			return;
		if (event->task == own->task)
			note_record(records, event);
		if (event->record.id == EV_CALL_STACK)
			return;
	}
}

void inspector_draw_call_stack(struct view *view, u64 seq, struct pen *pen)
{
	struct stack_records records = { NO_SEQ, NO_SEQ, NO_SEQ };
	const struct event *event = index_event(view->index, seq);
	struct event own;

	if (!event)
		return;
	own = *event;
	note_record(&records, &own);
	if (own.record.id != EV_CALL_STACK)
		search(view, &own, -1, &records);
	search(view, &own, 1, &records);

	if ((event = index_event(view->index, records.kernel)))
		draw_moment(view, event, pen);
	if ((event = index_event(view->index, records.lock)))
		draw_lock(view, event, pen);
	if ((event = index_event(view->index, records.kernel)))
		draw_kernel_frames(view, event, pen);
	if ((event = index_event(view->index, records.user)))
		draw_located(view, event, "program", pen);
}
