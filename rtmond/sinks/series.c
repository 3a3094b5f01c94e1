// SPDX-License-Identifier: MIT
#include "rtmond/sinks/series.h"

#include <unistd.h>

#include "lib/base/quote.h"
#include "lib/log/peek.h"
#include "rtmond/core/report.h"
#include "rtmond/sinks/log_output.h"
#include "rtmond/sinks/old_log.h"
#include "rtmond/sinks/paths.h"

/* A number further ahead than this is a date or the like, and is left alone. */
#define LOOK_AHEAD 100000

/* A day of rotation must not push out last week's snapshots of the same name. */
enum member_kind { NOT_A_MEMBER, ROTATED_LOG, SNAPSHOT };

/* The mark may have to fit a line of the service's protocol. */
char *series_mark(const char *stem)
{
	char *mark = must(strdup(path_file_name(stem)));

	quote_hide_controls(mark);
	return mark;
}

static enum member_kind kind_of(const char *stem, unsigned int number)
{
	char *path = log_output_numbered_name(stem, number),
	     *expected = series_mark(path);
	int fd = old_log_open(path, &(struct error){});
	enum member_kind kind = NOT_A_MEMBER;
	struct facts facts = {};
	const char *mark;

	if (fd >= 0) {
		log_peek_facts(fd, &facts);
		close(fd);
	}
	mark = fact_find(facts_list(&facts), FACT_SERIES);
	if (mark && !strcmp(mark, expected))
		kind = fact_find(facts_list(&facts), "trigger") ? SNAPSHOT :
								  ROTATED_LOG;
	facts_free(&facts);
	free(expected);
	free(path);
	return kind;
}

static struct path_numbers numbers_of(const char *stem)
{
	char *prefix = new_string("%s-", stem);
	struct path_numbers used =
		path_numbers_in_use(prefix, LOG_DIGITS, LOG_SUFFIX);

	free(prefix);
	return used;
}

unsigned int series_first_number(const char *stem)
{
	struct path_numbers used = numbers_of(stem);
	unsigned int next = 1;

	array_for_each(number, &used.each)
		if (*number < next + LOOK_AHEAD || kind_of(stem, *number))
			next = *number + 1;
	free(used.each.at);
	return next;
}

static void remove_member(const char *stem, unsigned int number,
			  unsigned int keep)
{
	char *path = log_output_numbered_name(stem, number);

	if (unlink(path) < 0)
		report_line("cannot remove %s: %m", path);
	else
		report_line("removed %s, to keep only %u (--keep)", path, keep);
	free(path);
}

/*
 * Logs of earlier runs count too, or a service that restarts would fill the
 * disk.
 */
void series_prune(const char *stem, unsigned int newest, unsigned int keep)
{
	enum member_kind kind = kind_of(stem, newest);
	struct path_numbers used = numbers_of(stem);
	unsigned int kept = 0;

	for (size_t i = used.each.count;
	     kind && used.each.count > keep && i--;) {
		unsigned int number = used.each.at[i];

		if (number <= newest && kind_of(stem, number) == kind &&
		    ++kept > keep)
			remove_member(stem, number, keep);
	}
	free(used.each.at);
}
