/* SPDX-License-Identifier: MIT */
/*
 * Values for text_printf() to put in a page.  Each is escaped, so it may stand in an
 * element or in a quoted attribute, and each has a greatest size.
 */
#ifndef HTML_MARKUP_H
#define HTML_MARKUP_H

#include "viewer/text/text.h"

struct html_name {
	char at[160];
};

struct html_prose {
	char at[2048];
};

/* The string may be untrusted.  One that does not fit ends in an ellipsis. */
struct html_name html_escape_name(const char *string);
struct html_prose html_escape_prose(const char *string);

#define html_escaped_output(escape, text_fn, ...)        \
	({                                               \
		struct text words_ = {};                 \
		typeof(escape("")) escaped_;             \
                                                         \
		text_fn(&words_, __VA_ARGS__);           \
		escaped_ = escape(text_string(&words_)); \
		text_free(&words_);                      \
		escaped_;                                \
	})

/* Each of these strings lasts until the end of the statement that makes it. */
#define html_name(string) (html_escape_name(string).at)
#define html_prose(string) (html_escape_prose(string).at)
/* These take what a function such as text_task() would add to a text. */
#define html_name_of(...) \
	(html_escaped_output(html_escape_name, __VA_ARGS__).at)
#define html_prose_of(...) \
	(html_escaped_output(html_escape_prose, __VA_ARGS__).at)

struct html_figure {
	char at[32];
};

struct html_figure html_duration_figure(s64 ns);
struct html_figure html_count_figure(u64 count);
struct html_figure html_seconds_figure(s64 ns);
struct html_figure html_share_figure(double part, double whole);

#define html_duration(ns) (html_duration_figure(ns).at) /* "45.2 ms" */
#define html_count(count) (html_count_figure(count).at) /* "1,204" */
#define html_seconds(ns) (html_seconds_figure(ns).at) /* "0.586228 s" */
/* "0.83%".  It is "0%" only for none, and "100%" only for all. */
#define html_share(part, whole) \
	(html_share_figure((double)(part), (double)(whole)).at)

static inline const char *html_plural(u64 count)
{
	return count == 1 ? "" : "s";
}

/* Adds a paragraph of @class, unless the @escaped words are none. */
void html_paragraph(struct text *out, const char *class, const char *escaped);

/* The room for a list whose length the log decides. */
struct html_room {
	struct text *out;
	size_t kept; /* the size of @out after the last item that fitted */
	size_t most;
};

static inline struct html_room html_room_of(struct text *out, size_t bytes)
{
	return (struct html_room){ out, out->count, out->count + bytes };
}

/* Call it after each item.  It takes back one that does not fit, and returns false. */
bool html_room_keep(struct html_room *room);

#endif
