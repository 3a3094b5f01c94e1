// SPDX-License-Identifier: MIT
#include "viewer/ui/keys.h"

struct short_text keys_name(int key)
{
	static const struct {
		int key;
		const char *name;
	} names[] = {
		{ ' ', "Space" },	 { K_TAB, "Tab" },
		{ K_ENTER, "Enter" },	 { K_ESCAPE, "Esc" },
		{ K_LEFT, "Left" },	 { K_RIGHT, "Right" },
		{ K_UP, "Up" },		 { K_DOWN, "Down" },
		{ K_PAGE_UP, "PgUp" },	 { K_PAGE_DOWN, "PgDn" },
		{ K_HOME, "Home" },	 { K_END, "End" },
		{ K_BACKSPACE, "Bksp" },
	};
	struct short_text result = { { key } };

	if (key < ' ')
		result = (struct short_text){ { '^', key + '@' } };
	for (size_t i = 0; i < ARRAY_SIZE(names); i++)
		if (names[i].key == key)
			snprintf(result.text, sizeof(result.text), "%s",
				 names[i].name);
	return result;
}

static void add_keys(struct text *text, const int *keys)
{
	for (int i = 0; i < KEY_CHOICES && keys[i]; i++)
		text_printf(text, i ? " %s" : "%s", keys_name(keys[i]).text);
}

struct short_text keys_of_binding(const struct binding *binding)
{
	struct text text = { 0 };

	add_keys(&text, binding->keys);
	if (binding->opposite[0])
		text_add(&text, " / ");
	add_keys(&text, binding->opposite);
	return format_from_text(&text);
}

struct short_text keys_of_hint(const struct binding *binding, bool ascii)
{
	struct text text = { 0 };

	/* The stand-ins for arrows, <> and ^v, are keys that do other things. */
	if (binding->keys[0] == K_RIGHT)
		return ascii ? (struct short_text){ "h/l" } :
			       (struct short_text){ "←→" };
	if (binding->keys[0] == K_DOWN)
		return ascii ? (struct short_text){ "k/j" } :
			       (struct short_text){ "↑↓" };
	text_add(&text, keys_name(binding->keys[0]).text);
	if (binding->opposite[0])
		text_printf(&text, "/%s", keys_name(binding->opposite[0]).text);
	return format_from_text(&text);
}

enum urgency keys_urgency(const struct binding *binding, struct view *view)
{
	return binding->hint ? binding->urgency(view) : HINT_NEVER;
}

struct short_text keys_of_pane(const struct pane *pane)
{
	const struct binding *binding = bindings;

	while (binding->pane != pane)
		binding++;
	return keys_name(binding->keys[0]);
}

static int direction_of(const struct binding *binding, int key)
{
	for (int i = 0; i < KEY_CHOICES; i++) {
		if (binding->keys[i] == key)
			return 1;
		if (binding->opposite[i] == key)
			return -1;
	}
	return 0;
}

static void run_key(struct view *view, int key)
{
	for (size_t i = 0; i < binding_count; i++) {
		int direction = direction_of(&bindings[i], key);

		if (!direction)
			continue;
		if (bindings[i].pane)
			pane_toggle(view, bindings[i].pane);
		else
			bindings[i].run(view, direction);
		return;
	}
	view_say(view, "That key does nothing; %s lists the keys",
		 keys_of_pane(&help_pane).text);
}

static void answer_key(struct view *view, int key)
{
	const struct question *question = view->question;
	char text[PROMPT_BYTES];

	if (key != K_ENTER && key != K_ESCAPE) {
		prompt_edit(&view->prompt, key);
		return;
	}
	prompt_get(&view->prompt, text);
	view->question = NULL;
	if (key == K_ENTER && question->answer(view, text, &view->message) < 0)
		view->question = question;
}

void keys_dispatch(struct view *view, struct input input)
{
	struct cursor before = view->cursor;

	if (input.key == K_NONE)
		return;
	if (input.key != K_RELEASE)
		view->message.text[0] = '\0';
	view->wanted_thread = NULL;
	view->may_be_on_namesake = false;
	view->wants_first_event = false;
	if (input.key == CONTROL('C'))
		view->quit = true;
	else if (view->question)
		answer_key(view, input.key);
	else if (input.key >= K_PRESS)
		mouse_dispatch(view, input);
	else
		run_key(view, input.key);
	view->has_moved |= view->cursor.node != before.node ||
			   view->cursor.ns != before.ns;
}
