// SPDX-License-Identifier: MIT
#include "convert/import/console.h"

#include <ctype.h>
#include <fnmatch.h>

#include "lib/base/prefix.h"

#define DIGITS "0123456789"
#define MOST_PREFIXES 8
#define LONGEST_BRACKET 48
#define SYSLOG_TAG " kernel"
#define RULE "---------------------------------"

/*
 * Each of these returns the size of one kind of prefix at @text, or 0.
 * This one is for "<4>".
 */
static size_t level_size(const char *text)
{
	size_t digits = *text == '<' ? strspn(text + 1, DIGITS) : 0;

	return digits && text[1 + digits] == '>' ? digits + strlen("<>") : 0;
}

/* This is for "[  101.000001] ", "[Sat Jan  2 12:00:00 2027] " and "[ T12] ". */
static size_t bracket_size(const char *text)
{
	size_t size = *text == '[' ? strcspn(text, "]") : 0;

	if (!size || size > LONGEST_BRACKET || !text[size] ||
	    strcspn(text, DIGITS) > size)
		return 0;
	return size + 1 + (text[size + 1] == ' ');
}

/* This is for "Jan 02 12:00:00 host kernel: ", and dmesg's "kern  :emerg : ". */
static size_t tag_size(const char *text)
{
	const char *colon = strstr(text, ": ");
	size_t size = colon ? colon - text : 0;

	if (colon && (has_prefix(text, "kern  :") ||
		      (size > strlen(SYSLOG_TAG) &&
		       has_prefix(colon - strlen(SYSLOG_TAG), SYSLOG_TAG))))
		return size + strlen(": ");
	return 0;
}

/* This is for "2027-01-02T12:00:00,5+00:00 ", and /dev/kmsg's "0,12,345,-;". */
static size_t stamp_size(const char *text)
{
	size_t size = isdigit(*text) ? strspn(text, DIGITS ",.:+-T") : 0;

	if ((text[size] == ' ' && memchr(text, ':', size) &&
	     isdigit(text[size - 1])) ||
	    (text[size] == ';' && memchr(text, ',', size)))
		return size + 1;
	return 0;
}

const char *console_message(const char *line)
{
	size_t size = 1;

	for (int i = 0; size && i < MOST_PREFIXES; i++) {
		size = level_size(line) ?: bracket_size(line);
		size = size ?: tag_size(line);
		size = size ?: stamp_size(line);
		line += size;
	}
	return line;
}

bool console_begins_dump(const char *line)
{
	line = console_message(line);
	return has_prefix(line, "Dumping ftrace ") && strstr(line, " buffer:");
}

bool console_is_log(const char *line)
{
	return console_message(line) != line || console_begins_dump(line);
}

bool console_is_rule(const char *line)
{
	return has_prefix(console_message(line), RULE);
}

bool console_is_loss(const char *line)
{
	return !fnmatch("*[0-9] printk messages dropped*", line, 0) ||
	       !fnmatch("*Missed [0-9]* kernel messages*", line, 0);
}
