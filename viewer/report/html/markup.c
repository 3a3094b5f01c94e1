// SPDX-License-Identifier: MIT
#include "viewer/report/html/markup.h"

#include <math.h>
#include <stdio.h>

#define ELLIPSIS "…"

static const char *entity_of(char c)
{
	static const char *const entities[] = { ['"'] = "&quot;",
						['&'] = "&amp;",
						['\''] = "&#39;",
						['<'] = "&lt;",
						['>'] = "&gt;" };

	return (u8)c < ARRAY_SIZE(entities) ? entities[(u8)c] : NULL;
}

/* It goes by characters, so that a cut divides neither one of them nor an entity. */
static void escape(char *to, size_t size, const char *string)
{
	const char *end = to + size - sizeof(ELLIPSIS);
	size_t left = strnlen(string, size);
	struct text one = {};
	u32 code;

	for (*to = '\0'; left;) {
		size_t length = utf8_decode(string, left, &code) ?: 1;
		const char *shown;

		text_clear(&one);
		text_untrusted(&one, string, length);
		shown = entity_of(*string) ?: text_string(&one);
		if (strlen(shown) > (size_t)(end - to)) {
			memcpy(to, ELLIPSIS, sizeof(ELLIPSIS));
			break;
		}
		to = stpcpy(to, shown);
		string += length;
		left -= length;
	}
	text_free(&one);
}

struct html_name html_escape_name(const char *string)
{
	struct html_name name;

	escape(name.at, sizeof(name.at), string);
	return name;
}

struct html_prose html_escape_prose(const char *string)
{
	struct html_prose prose;

	escape(prose.at, sizeof(prose.at), string);
	return prose;
}

static struct html_figure take_figure(struct text *text)
{
	struct html_figure figure;

	snprintf(figure.at, sizeof(figure.at), "%s", text_string(text));
	text_free(text);
	return figure;
}

struct html_figure html_duration_figure(s64 ns)
{
	struct text text = {};

	text_duration(&text, ns);
	return take_figure(&text);
}

struct html_figure html_count_figure(u64 count)
{
	struct text text = {};

	text_grouped(&text, count);
	return take_figure(&text);
}

struct html_figure html_seconds_figure(s64 ns)
{
	struct text text = {};

	text_seconds(&text, ns, 6);
	text_add(&text, " s");
	return take_figure(&text);
}

/* It has two significant digits of the distance from none or from all. */
struct html_figure html_share_figure(double part, double whole)
{
	double percent = whole > 0 ? 100 * part / whole : 0;
	double distance = fmin(percent, 100 - percent);
	int decimals = distance > 0 ? 1 - (int)floor(log10(distance)) : 0;
	struct text text = {};

	text_printf(&text, "%.*f%%", decimals, percent);
	return take_figure(&text);
}

void html_paragraph(struct text *out, const char *class, const char *escaped)
{
	if (*escaped)
		text_printf(out, "<p class=\"%s\">%s</p>\n", class, escaped);
}

bool html_room_keep(struct html_room *room)
{
	if (room->out->count > room->most) {
		room->out->count = room->kept;
		return false;
	}
	room->kept = room->out->count;
	return true;
}
