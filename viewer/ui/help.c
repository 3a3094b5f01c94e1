// SPDX-License-Identifier: MIT
#include "viewer/ui/keys.h"

#define KEY_COLUMNS 20
#define PAGE_COLUMNS 80

static void draw_entry(struct pen *pen, const char *keys, const char *help)
{
	pen->style = STRONG;
	pen_fit(pen, keys, KEY_COLUMNS);
	pen->style = PLAIN;
	pen_wrap(pen, help);
	pen_newline(pen);
}

static void draw_heading(struct pen *pen, const char *title)
{
	pen_styled(pen, HEADING, "%s", title);
	pen_newline(pen);
}

static void draw_help(struct view *view, struct pen *pen)
{
	struct pen pages[2] = { *pen, *pen }, *page = pages;
	bool two_pages = pen->clip.width >= 2 * PAGE_COLUMNS;

	pages[1].clip.x += PAGE_COLUMNS;
	pages[1].clip.width -= PAGE_COLUMNS;
	for (size_t i = 0; i < binding_count; i++) {
		const struct binding *binding = &bindings[i];

		if (binding->keys[0]) {
			draw_entry(page, keys_of_binding(binding).text,
				   binding->help);
			continue;
		}
		if (two_pages && i > binding_count / 2)
			page = &pages[1];
		draw_heading(page, binding->help);
	}
	draw_heading(page, "Lanes");
	draw_entry(page, "▂▃▅", "Responses of cycles that were on time");
	draw_entry(page, "!", "A late cycle, in a lane or in the overview");
	draw_heading(page, "Mouse");
	draw_entry(page, "click",
		   "Go to a cell, row, tab, line or overview's time");
	draw_entry(page, "drag", "Select an interval");
	draw_entry(page, "wheel", "Zoom over the bars; scroll elsewhere");
	pen->y = MAX(pages[0].y, pages[1].y);
}

const struct pane help_pane = { .title = "Help",
				.draw = draw_help,
				.takes_focus = true };
