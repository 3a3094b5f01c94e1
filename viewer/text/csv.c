// SPDX-License-Identifier: MIT
#include "viewer/text/csv.h"

#include "lib/base/prefix.h"

static bool looks_like_formula(const char *text)
{
	static const char *const starts[] = { "=",  "+",  "-",	"@",
					      "＝", "＋", "－", "＠" };

	text += strspn(text, " ");
	for (size_t i = 0; i < ARRAY_SIZE(starts); i++)
		if (*text == *starts[i] && has_prefix(text, starts[i]))
			return true;
	return false;
}

/* An apostrophe keeps a spreadsheet from running a formula. */
void text_csv(struct text *out, const char *cell)
{
	if (!cell || !*cell)
		return;
	text_char(out, '"');
	if (*cell == '\'' || looks_like_formula(cell))
		text_char(out, '\'');
	for (const char *quote; (quote = strchr(cell, '"')); cell = quote + 1) {
		text_untrusted(out, cell, quote + 1 - cell);
		text_char(out, '"');
	}
	text_untrusted(out, cell, SIZE_MAX);
	text_char(out, '"');
}
