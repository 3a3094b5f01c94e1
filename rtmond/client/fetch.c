// SPDX-License-Identifier: MIT
#include "rtmond/client/fetch.h"

#include <errno.h>
#include <poll.h>
#include <sys/signalfd.h>
#include <unistd.h>

#include "lib/base/cpulist.h"
#include "rtmond/clock.h"
#include "rtmond/flags.h"
#include "rtmond/signals.h"

#define STATUS_PERIOD_NS (500 * NSEC_PER_MSEC)
#define NOT_A_LOG (LOG_NUMBERED - 1)

struct fetch {
	struct link *link;
	const struct client_options *options;
	struct files files;
	int signal_fd;
	size_t answered; /* of the settings, and then the start */
	bool stop_asked;
	bool stopped;
	struct progress progress;
	u64 status_due; /* or 0 while an answer is awaited */
	int data_for; /* which log the bytes that follow belong to */
	size_t data_left;
};

static bool has_started(const struct fetch *fetch)
{
	return fetch->answered > fetch->options->requests.count;
}

/* One at a time: nothing must start after a setting was refused. */
static void ask_next(struct fetch *fetch)
{
	const struct client_options *options = fetch->options;

	if (fetch->answered < options->requests.count)
		link_send(fetch->link, options->requests.at[fetch->answered]);
	else if (!has_started(fetch))
		link_send(fetch->link, "start");
	else
		say_ready(options->ready_fd);
}

static void ask_to_stop(struct fetch *fetch)
{
	if (!fetch->stop_asked)
		link_send(fetch->link, "stop");
	fetch->stop_asked = true;
}

static void take_progress(struct fetch *fetch, const char *line)
{
	fetch->progress = (struct progress){
		.elapsed_ns = (s64)number_after(line, "ns"),
		.events = number_after(line, "events"),
		.dropped = number_after(line, "dropped"),
		.bytes = number_after(line, "bytes"),
		.fill = number_after(line, "fill"),
	};
}

static void take_ok(struct fetch *fetch, const char *line)
{
	if (!has_started(fetch)) {
		fetch->answered++;
		ask_next(fetch);
	} else if (strstr(line, " state=")) {
		take_progress(fetch, line);
		report_progress(&fetch->progress);
	}
	fetch->status_due = clock_now(RTMON_CLOCK_MONOTONIC) + STATUS_PERIOD_NS;
}

/* The service may be anyone's, and gets only the files that were asked for. */
static int which_log(const struct fetch *fetch, const char *name)
{
	int cpu;

	if (!strcmp(name, NAME_OF_WHOLE))
		return LOG_WHOLE;
	if (!strcmp(name, NAME_OF_NUMBERED) && fetch->options->numbered)
		return LOG_NUMBERED;
	cpu = take_number(&name);
	return fetch->options->per_cpu && cpu >= 0 && cpu < MAX_CPUS ?
		       cpu :
		       NOT_A_LOG;
}

static int take_log_line(struct fetch *fetch, const char *verb, char *rest,
			 struct error *err)
{
	struct outlet *outlet = &fetch->files.outlet;
	int which = which_log(fetch, strsep(&rest, " "));
	bool opens = !strcmp(verb, "open");

	if (which == NOT_A_LOG || files_is_open(&fetch->files, which) == opens)
		return error_set(err, -EPROTO,
				 "the service broke the protocol, at \"%s\"",
				 verb);
	if (opens) {
		outlet->error = outlet->ops->open(outlet, which);
	} else if (!strcmp(verb, "close")) {
		outlet->error = outlet->ops->close(outlet, which);
	} else {
		fetch->data_for = which;
		fetch->data_left = strtoul(rest ?: "", NULL, 10);
	}
	return 0;
}

/* Lines of other kinds are a later version's. */
static int take_line(struct fetch *fetch, char *line, struct error *err)
{
	static const char *const log_verbs[] = { "data", "open", "close" };
	char *rest;

	for (size_t i = 0; i < ARRAY_SIZE(log_verbs); i++)
		if ((rest = after_verb(line, log_verbs[i])))
			return take_log_line(fetch, log_verbs[i], rest, err);
	if (after_verb(line, "ok")) {
		take_ok(fetch, line);
	} else if ((rest = after_verb(line, "error"))) {
		if (!has_started(fetch))
			return refusal(rest, err);
		report("%s", strchr(rest, ' ') ? strchr(rest, ' ') + 1 : rest);
	} else if ((rest = after_verb(line, "notice"))) {
		report("%s", rest);
	} else if (after_verb(line, "stopped")) {
		take_progress(fetch, line);
		fetch->stopped = true;
	}
	return 0;
}

static void take_data(struct fetch *fetch)
{
	struct iovec parts[] = { link_take_bytes(fetch->link, fetch->data_left),
				 { "", 0 } };
	struct outlet *outlet = &fetch->files.outlet;

	outlet->error = outlet->ops->write(outlet, fetch->data_for, parts);
	outlet->bytes += parts[0].iov_len;
	fetch->data_left -= parts[0].iov_len;
}

static int take_what_came(struct fetch *fetch, struct error *err)
{
	const struct outlet *outlet = &fetch->files.outlet;
	int ret = 0;

	while (!ret && !outlet->error && !fetch->stopped) {
		char *line;

		if (fetch->data_left)
			take_data(fetch);
		if (fetch->data_left || outlet->error ||
		    !(line = link_take_line(fetch->link)))
			break;
		ret = take_line(fetch, line, err);
	}
	if (!outlet->error)
		return ret;
	*err = outlet->cause;
	return -EIO;
}

static int take_signal(struct fetch *fetch, struct error *err)
{
	struct signalfd_siginfo info;

	if (read(fetch->signal_fd, &info, sizeof(info)) != sizeof(info) ||
	    info.ssi_signo == SIGCHLD)
		return 0;
	if (info.ssi_signo == SIGUSR1) {
		if (has_started(fetch))
			link_send(fetch->link, "trigger");
		return 0;
	}
	if (fetch->stop_asked || !has_started(fetch))
		return error_set(err, -EINTR, "interrupted");
	ask_to_stop(fetch);
	return 0;
}

static void ask_what_is_due(struct fetch *fetch)
{
	if (files_are_full(&fetch->files) && !fetch->stop_asked) {
		files_report_full();
		ask_to_stop(fetch);
	}
	if (fetch->options->verbose && has_started(fetch) &&
	    fetch->status_due &&
	    clock_now(RTMON_CLOCK_MONOTONIC) >= fetch->status_due) {
		link_send(fetch->link, "status");
		fetch->status_due = 0;
	}
}

static int follow(struct fetch *fetch, struct error *err)
{
	struct pollfd fds[] = { { fetch->signal_fd, POLLIN },
				{ fetch->link->fd, POLLIN } };
	int ret = 0;

	ask_next(fetch);
	while (!ret && !fetch->stopped) {
		poll(fds, ARRAY_SIZE(fds), STATUS_PERIOD_NS / NSEC_PER_MSEC);
		if (fds[0].revents)
			ret = take_signal(fetch, err);
		if (!ret && fds[1].revents)
			ret = link_receive(fetch->link, err) ?:
				      take_what_came(fetch, err);
		ask_what_is_due(fetch);
	}
	return ret;
}

int fetch_recording(struct link *link, const struct client_options *options,
		    struct error *err)
{
	struct fetch fetch = { link, options,
			       .signal_fd = catch_signals(NULL, err) };
	struct error cause;
	int ret;

	if (fetch.signal_fd < 0)
		return fetch.signal_fd;
	files_init(&fetch.files, &options->files, options->quiet);
	ret = options->numbered ? files_check_directory(&fetch.files, err) : 0;
	ret = ret ?: follow(&fetch, err);
	/* What reads a pipe may have the terminal. */
	if (!ret && !options->quiet &&
	    (options->verbose || !files_are_piped(&options->files)))
		files_report(&fetch.files, &fetch.progress);
	if ((ret == -ECONNRESET || ret == -EINTR) && fetch.files.outlet.bytes) {
		cause = *err;
		error_set(err, ret,
			  "%s; what had come is saved, and can be read",
			  cause.text);
	}
	files_free(&fetch.files);
	return ret;
}
