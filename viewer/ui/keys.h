/* SPDX-License-Identifier: MIT */
/* The one table behind the keys, the help, the hints and the manual. */
#ifndef UI_KEYS_H
#define UI_KEYS_H

#include "viewer/ui/input.h"
#include "viewer/ui/view.h"

#define KEY_CHOICES 3

/* How much a key deserves the status line now. */
enum urgency { HINT_NEVER, HINT_IF_ROOM, HINT_USUAL, HINT_NOW, HINT_ALWAYS };

/* An action and its opposite, or else the heading of a group. */
struct binding {
	const char *help;
	int keys[KEY_CHOICES]; /* they run it with 1 */
	int opposite[KEY_CHOICES]; /* with -1 */
	void (*run)(struct view *view, int direction);
	const struct pane *pane; /* to toggle, in place of running */
	const char *hint;
	enum urgency (*urgency)(struct view *view);
};

extern const struct binding bindings[];
extern const size_t binding_count;

struct word key_name(int key);
struct word binding_keys(const struct binding *binding); /* "n / p N" */
struct word hint_keys(const struct binding *binding, bool ascii); /* "n/p" */
enum urgency binding_urgency(const struct binding *binding, struct view *view);
struct word pane_key(const struct pane *pane);

void keys_dispatch(struct view *view, struct input input);
void mouse_dispatch(struct view *view, struct input input);

#endif
