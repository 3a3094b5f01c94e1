// SPDX-License-Identifier: MIT
/* rtmon-client: asks a service for a recording. */
#include <errno.h>
#include <stdio.h>

#include "lib/base/quote.h"
#include "rtmond/client/fetch.h"
#include "rtmond/client/reply.h"
#include "rtmond/core/report.h"

/* Prints the answer's items, and gives its last line. */
static int ask(struct service_connection *connection, const char *request,
	       char **last, struct error *err)
{
	connection_send(connection, request);
	for (;;) {
		char *line = connection_take_line(connection), *rest;

		if (!line) {
			if (connection_receive(connection, err) < 0)
				return -ECONNRESET;
		} else if ((rest = reply_after_verb(line, "item"))) {
			quote_hide_controls(rest);
			puts(rest);
		} else if ((rest = reply_after_verb(line, "error"))) {
			return reply_error(rest, err);
		} else if (reply_after_verb(line, "ok")) {
			*last = line;
			return 0;
		}
	}
}

static int list(struct service_connection *connection, struct error *err)
{
	char *last;

	return ask(connection, "sources", &last, err) ?:
		       ask(connection, "programs", &last, err);
}

static int trigger(struct service_connection *connection, bool quiet,
		   struct error *err)
{
	char *last = "";
	int ret = ask(connection, "trigger-all", &last, err);
	u64 count = reply_number(last, "triggered");

	if (!ret && !count)
		return error_set(
			err, -ESRCH,
			"the service is running no flight recorder: start one with rtmon-client --ring SIZE");
	if (!ret && !quiet)
		report_line("triggered %" PRIu64 " flight recorder%s", count,
			    count == 1 ? "" : "s");
	return ret;
}

static int converse(struct service_connection *connection,
		    const struct client_options *options, struct error *err)
{
	int ret;

	if (options->relay)
		return connection_relay(connection, err);
	ret = connection_await_banner(connection, err);
	if (ret < 0)
		return ret;
	if (options->list)
		return list(connection, err);
	if (options->trigger)
		return trigger(connection, options->quiet, err);
	return fetch_recording(connection, options, err);
}

int main(int argc, char **argv)
{
	static struct client_options options;
	static struct service_connection connection;
	struct error err;
	int ret;

	ret = client_options_parse(argc, argv, &options, &err);
	if (!ret)
		ret = connection_open(&connection, &options, &err);
	if (!ret) {
		ret = converse(&connection, &options, &err);
		connection_close(&connection);
	}
	if (!ret)
		return EXIT_SUCCESS;
	report_line("%s%s", err.text,
		    ret == -EINVAL ? " (see rtmon-client --help)" : "");
	return ret == -EINVAL ? EXIT_USAGE : EXIT_FAILURE;
}
