/* SPDX-License-Identifier: MIT */
/* The one table behind the keys, the help, the hints and the manual. */
#ifndef UI_KEYS_H
#define UI_KEYS_H

#include "viewer/ui/input.h"
#include "viewer/ui/view.h"

#define KEY_CHOICES 3

/* An urgency says how much a key's hint deserves room on the status line now. */
enum urgency {
	HINT_NEVER = 0,
	HINT_IF_ROOM = 1,
	HINT_USUAL = 2,
	HINT_NOW = 3,
	HINT_ALWAYS = 4,
};

/* A binding is an action and its opposite, or else the heading of a group. */
struct binding {
	const char *help;
	int keys[KEY_CHOICES]; /* these call run() with a direction of 1 */
	int opposite[KEY_CHOICES]; /* and these with -1 */
	void (*run)(struct view *view, int direction);
	const struct pane *pane; /* if set, the keys toggle it and run nothing */
	const char *hint;
	enum urgency (*urgency)(struct view *view);
};

extern const struct binding bindings[];
extern const size_t binding_count;

struct short_text keys_name(int key);
struct short_text
keys_of_binding(const struct binding *binding); /* "n / p N" */
struct short_text keys_of_hint(const struct binding *binding,
			       bool ascii); /* "n/p" */
enum urgency keys_urgency(const struct binding *binding, struct view *view);
struct short_text keys_of_pane(const struct pane *pane);

void keys_dispatch(struct view *view, struct input input);
void mouse_dispatch(struct view *view, struct input input);

#endif
