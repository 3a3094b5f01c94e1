/* SPDX-License-Identifier: MIT */
/* Which rows the timeline has, in what order, and which the cursor is on. */
#ifndef UI_ROWS_H
#define UI_ROWS_H

#include "lib/base/alloc.h"
#include "viewer/index/index.h"
#include "viewer/ui/prompt.h"

#define NO_NODE UINT32_MAX

/* An explanation pins no more than this. */
#define MOST_PINNED_TASKS 4

struct view;

enum perspective { SHOW_BOTH, SHOW_CPUS, SHOW_CONTEXTS, PERSPECTIVE_COUNT };

enum row_order {
	BY_RELEVANCE,
	BY_RUN_TIME,
	BY_READY_TIME,
	BY_PRIORITY,
	BY_NAME,
	BY_NUMBER,
	ORDER_COUNT
};

/* A node is a row that could be shown.  None is removed, so their numbers last. */
struct row_node {
	struct row row;
	u32 owner; /* the CPU or task that it is a part of, or itself */
	u32 leader; /* its process's main thread, or the owner */
	/* These totals are over the whole log. */
	s64 run_ns;
	s64 ready_ns;
	u64 events;
	s64 unseen_ns; /* until then, the log has not shown the task's state */
	unsigned int unseen_revision;
	bool is_event_lane; /* a task's user events, and not its states */
	bool has_event_lane;
	bool is_response_lane; /* a task's cycles, and not its states */
	bool has_response_lane;
	bool starts_closed;
	bool is_leading; /* it stands before the CPUs, apart from its process */
	bool is_activity; /* of a frame scheduler */
	bool has_parts;
	bool pinned;
	bool hidden;
	bool toggled; /* it is not open or closed as it was at first */
	bool listed; /* it is among the lines */
};

struct rows {
	ARRAY(struct row_node) nodes;
	ARRAY(u32) task_nodes;
	u32 cpu_nodes[MAX_CPUS];
	u32 known_rows; /* how many of the model's rows have nodes */
	unsigned int cycles_revision; /* that the lanes are for */
	s64 measured_ns; /* the totals reach this far */

	ARRAY(u32) sorted; /* every node */
	ARRAY(u32) lines; /* the nodes that are shown */
	int pinned_lines;
	int hidden_count;
	int scroll; /* lines that have gone under the pinned ones */

	enum perspective perspective;
	enum row_order order;
	cpu_set_t cpus;
	char filter[PROMPT_BYTES];
};

static inline bool row_is_of_cpu(struct row row)
{
	return row.kind == ROW_CPU || row.kind == ROW_INTERRUPTS ||
	       row.kind == ROW_LEVEL;
}

static inline bool row_is_interrupts(struct row row)
{
	return row.kind == ROW_INTERRUPTS || row.kind == ROW_LEVEL ||
	       row.kind == ROW_IRQ;
}

static inline bool node_is_open(const struct row_node *node)
{
	return node->toggled == node->starts_closed;
}

/* Whether it is a task's own row, which has its states. */
static inline bool node_is_task(const struct row_node *node)
{
	return node->row.kind == ROW_TASK && !node->is_event_lane &&
	       !node->is_response_lane;
}

/* rows_update.c */
int rows_init(struct rows *rows, const char *cpus, struct error *err);
void rows_free(struct rows *rows);
/* Takes in what the index has found. */
void rows_update(struct view *view);
/* Returns the kinds of event that are shown in @node. */
struct record_set rows_node_kinds(const struct view *view,
				  const struct row_node *node);

/* rows_sort.c */
void rows_sort(struct view *view);
/* Returns the priority of the task's loop, or else the last that it had. */
u8 rows_task_prio(const struct view *view, u32 task);
const char *rows_order_name(enum row_order order);

/* rows_list.c */
void rows_list(struct view *view);
const char *rows_perspective_name(enum perspective perspective);
/* Returns how many of @height lines pinned rows may keep while the others scroll. */
int rows_pinned_room(int height);
/* Returns the line that is @y down the screen, or -1. */
int rows_line_at(const struct view *view, int y);
/* Scrolls to the cursor's line. */
void rows_scroll(struct view *view);

/* rows.c */
struct row_node *rows_selected(const struct view *view);
int rows_selected_line(const struct view *view);
bool rows_select_node(struct view *view, u32 node);
/* Changes the perspective, the filter or the folds, if they hide the row. */
void rows_reveal(struct view *view, u32 node);
/* Until the user moves it, the cursor keeps to the first of the real-time threads. */
void rows_keep_first(struct view *view);
bool rows_select_thread(struct view *view, const char *thread);
/* Goes to the row of the task or interrupt that did @event, if that row is shown. */
void rows_select_actor(struct view *view, const struct event *event);
/*
 * Goes to a row that has @event.  It prefers the cursor's own row, and then a
 * row of the same kind.
 */
void rows_follow_event(struct view *view, const struct event *event);

/* For the key table. */
void rows_move(struct view *view, int lines);
void rows_toggle(struct view *view, int unused);
void rows_next_perspective(struct view *view, int unused);
void rows_next_order(struct view *view, int direction);
void rows_pin(struct view *view, int unused);
void rows_hide(struct view *view, int unused);
void rows_unhide(struct view *view, int unused);
void rows_ask_filter(struct view *view, int unused);

#endif
