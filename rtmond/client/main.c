// SPDX-License-Identifier: MIT
/* rtmon-client: asks a service for a recording. */
#include <errno.h>
#include <stdio.h>

#include "lib/base/quote.h"
#include "rtmond/client/fetch.h"
#include "rtmond/report.h"

/* Prints the answer's items, and gives its last line. */
static int ask(struct link *link, const char *request, char **last,
	       struct error *err)
{
	link_send(link, request);
	for (;;) {
		char *line = link_take_line(link), *rest;

		if (!line) {
			if (link_receive(link, err) < 0)
				return -ECONNRESET;
		} else if ((rest = after_verb(line, "item"))) {
			quote_hide_controls(rest);
			puts(rest);
		} else if ((rest = after_verb(line, "error"))) {
			return refusal(rest, err);
		} else if (after_verb(line, "ok")) {
			*last = line;
			return 0;
		}
	}
}

static int list(struct link *link, struct error *err)
{
	char *last;

	return ask(link, "sources", &last, err) ?:
		       ask(link, "programs", &last, err);
}

static int trigger(struct link *link, bool quiet, struct error *err)
{
	char *last = "";
	int ret = ask(link, "trigger-all", &last, err);
	u64 count = number_after(last, "triggered");

	if (!ret && !count)
		return error_set(
			err, -ESRCH,
			"the service is running no flight recorder: start one with rtmon-client --ring SIZE");
	if (!ret && !quiet)
		report("triggered %" PRIu64 " flight recorder%s", count,
		       count == 1 ? "" : "s");
	return ret;
}

static int converse(struct link *link, const struct client_options *options,
		    struct error *err)
{
	int ret;

	if (options->relay)
		return link_relay(link, err);
	ret = link_greet(link, err);
	if (ret < 0)
		return ret;
	if (options->list)
		return list(link, err);
	if (options->trigger)
		return trigger(link, options->quiet, err);
	return fetch_recording(link, options, err);
}

int main(int argc, char **argv)
{
	static struct client_options options;
	static struct link link;
	struct error err;
	int ret;

	ret = client_options_parse(argc, argv, &options, &err);
	if (!ret)
		ret = link_open(&link, &options, &err);
	if (!ret) {
		ret = converse(&link, &options, &err);
		link_close(&link);
	}
	if (!ret)
		return EXIT_SUCCESS;
	report("%s%s", err.text,
	       ret == -EINVAL ? " (see rtmon-client --help)" : "");
	return ret == -EINVAL ? EXIT_USAGE : EXIT_FAILURE;
}
