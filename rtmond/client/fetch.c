// SPDX-License-Identifier: MIT
#include "rtmond/client/fetch.h"

#include <errno.h>
#include <poll.h>
#include <sys/signalfd.h>
#include <sys/socket.h>
#include <unistd.h>

#include "lib/base/cpulist.h"
#include "lib/base/flags.h"
#include "rtmond/client/reply.h"
#include "rtmond/core/clock.h"
#include "rtmond/core/memory.h"
#include "rtmond/core/messages.h"
#include "rtmond/core/signals.h"
#include "rtmond/sinks/files.h"

#define STATUS_PERIOD_NS (500 * NSEC_PER_MSEC)
#define SILENCE_NS (3 * NSEC_PER_SEC)
#define NOT_A_LOG (LOG_NUMBERED - 1)

struct fetch {
	struct service_connection *connection;
	const struct client_options *options;
	struct files *files;
	int signal_fd;
	bool is_naming; /* the answer to "series" is awaited */
	size_t answered; /* of the settings, and then the start */
	bool stop_asked;
	bool stopped;
	struct recording_progress progress;
	u64 status_due; /* or 0 while an answer is awaited */
	u64 silent_from; /* since the stop was due; 0 once that has been said */
	int data_for; /* which log the bytes that follow belong to */
	size_t data_left;
};

static bool has_started(const struct fetch *fetch)
{
	return fetch->answered > fetch->options->requests.count;
}

/* Requests go one at a time, so that nothing starts after a refused setting. */
static void ask_next(struct fetch *fetch)
{
	const struct client_options *options = fetch->options;

	if (fetch->answered < options->requests.count)
		connection_send(fetch->connection,
				options->requests.at[fetch->answered]);
	else if (!has_started(fetch))
		connection_send(fetch->connection, "start");
	else
		files_commit(fetch->files, options->ready_fd);
}

/* The service writes the marks by which --keep knows a log, so it needs the names. */
static void ask_first(struct fetch *fetch)
{
	const struct log_output *output = &fetch->files->output;
	char *request;

	if (!output->series) {
		ask_next(fetch);
		return;
	}
	request =
		new_string("series %u %s", output->next_number, output->series);
	connection_send(fetch->connection, request);
	fetch->is_naming = true;
	free(request);
}

static int take_error(struct fetch *fetch, char *rest, struct error *err)
{
	if (fetch->is_naming) {
		report_line(
			"--keep will remove none of these logs, since the service is too old to mark them");
		fetch->is_naming = false;
		ask_next(fetch);
	} else if (!has_started(fetch)) {
		return reply_error(rest, err);
	} else {
		report_line("%s",
			    strchr(rest, ' ') ? strchr(rest, ' ') + 1 : rest);
	}
	return 0;
}

static void ask_to_stop(struct fetch *fetch)
{
	if (!fetch->stop_asked)
		connection_send(fetch->connection, "stop");
	fetch->stop_asked = true;
}

static void take_progress(struct fetch *fetch, const char *line)
{
	fetch->progress = (struct recording_progress){
		.elapsed_ns = (s64)reply_number(line, "ns"),
		.events = reply_number(line, "events"),
		.dropped = reply_number(line, "dropped"),
		.bytes = reply_number(line, "bytes"),
		.unrecorded = reply_number(line, "unrecorded"),
		.fill = reply_number(line, "fill"),
	};
}

static void take_ok(struct fetch *fetch, const char *line)
{
	if (!has_started(fetch)) {
		fetch->answered += !fetch->is_naming;
		fetch->is_naming = false;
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
	const struct file_options *files = &fetch->options->files;
	int cpu;

	if (!strcmp(name, NAME_OF_WHOLE))
		return LOG_WHOLE;
	if (!strcmp(name, NAME_OF_NUMBERED) && files_are_numbered(files))
		return LOG_NUMBERED;
	cpu = flag_take_number(&name);
	return files->per_cpu && cpu >= 0 && cpu < MAX_CPUS ? cpu : NOT_A_LOG;
}

static int take_log_line(struct fetch *fetch, const char *verb, char *rest,
			 struct error *err)
{
	struct log_output *output = &fetch->files->output;
	int which = which_log(fetch, strsep(&rest, " "));
	bool opens = !strcmp(verb, "open");

	if (which == NOT_A_LOG || fetch->files->open[LOG_SLOT(which)] == opens)
		return error_set(err, -EPROTO,
				 "the service broke the protocol, at \"%s\"",
				 verb);
	if (opens) {
		output->error = output->ops->open(output, which);
	} else if (!strcmp(verb, "close")) {
		output->error = output->ops->close(output, which);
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
		if ((rest = reply_after_verb(line, log_verbs[i])))
			return take_log_line(fetch, log_verbs[i], rest, err);
	if (reply_after_verb(line, "ok")) {
		take_ok(fetch, line);
	} else if ((rest = reply_after_verb(line, "error"))) {
		return take_error(fetch, rest, err);
	} else if ((rest = reply_after_verb(line, "notice"))) {
		report_line("%s", rest);
	} else if (reply_after_verb(line, "stopped")) {
		take_progress(fetch, line);
		fetch->stopped = true;
	}
	return 0;
}

static void take_data(struct fetch *fetch)
{
	struct iovec parts[] = { connection_take_bytes(fetch->connection,
						       fetch->data_left),
				 { "", 0 } };
	struct log_output *output = &fetch->files->output;

	output->error = output->ops->write(output, fetch->data_for, parts);
	output->bytes += parts[0].iov_len;
	fetch->data_left -= parts[0].iov_len;
}

static int take_what_came(struct fetch *fetch, struct error *err)
{
	const struct log_output *output = &fetch->files->output;
	int ret = 0;

	while (!ret && !output->error && !fetch->stopped) {
		char *line;

		if (fetch->data_left)
			take_data(fetch);
		if (fetch->data_left || output->error ||
		    !(line = connection_take_line(fetch->connection)))
			break;
		ret = take_line(fetch, line, err);
	}
	return ret;
}

/* Reads one signal, and returns whether it asks for the stop. */
static bool take_signal(void *arg)
{
	struct signalfd_siginfo info;
	struct fetch *fetch = arg;

	if (read(fetch->signal_fd, &info, sizeof(info)) != sizeof(info) ||
	    info.ssi_signo == SIGCHLD)
		return false;
	if (info.ssi_signo == SIGUSR1 && has_started(fetch))
		connection_send(fetch->connection, "trigger");
	return info.ssi_signo != SIGUSR1;
}

static int interrupt(struct fetch *fetch, struct error *err)
{
	files_note_stop(fetch->files);
	if (fetch->stop_asked || !has_started(fetch))
		return error_set(err, -EINTR, "interrupted");
	ask_to_stop(fetch);
	return 0;
}

static void ask_what_is_due(struct fetch *fetch)
{
	if (files_are_full(fetch->files) && !fetch->stop_asked) {
		files_report_full();
		ask_to_stop(fetch);
	}
	if (fetch->options->verbose && has_started(fetch) &&
	    fetch->status_due &&
	    clock_now(RTMON_CLOCK_MONOTONIC) >= fetch->status_due) {
		connection_send(fetch->connection, "status");
		fetch->status_due = 0;
	}
}

/* A network may come back after a long silence, so this only reports it. */
static void note_silence(struct fetch *fetch, bool heard)
{
	u64 now = clock_now(RTMON_CLOCK_MONOTONIC);

	if (heard || now < fetch->files->stop_at) {
		fetch->silent_from = now;
	} else if (fetch->silent_from &&
		   now > fetch->silent_from + SILENCE_NS) {
		report_line(
			"the service does not answer; waiting for the rest of the log, until a%s signal",
			fetch->stop_asked ? " further" : " second");
		fetch->silent_from = 0;
	}
}

static int follow(struct fetch *fetch, struct error *err)
{
	struct pollfd fds[] = { { fetch->signal_fd, POLLIN },
				{ fetch->connection->fd, POLLIN } };
	struct log_output *output = &fetch->files->output;
	int ret = 0;

	ask_first(fetch);
	while (!ret && !output->error && !fetch->stopped) {
		poll(fds, ARRAY_SIZE(fds), STATUS_PERIOD_NS / NSEC_PER_MSEC);
		if (fds[0].revents && take_signal(fetch))
			ret = interrupt(fetch, err);
		if (!ret && fds[1].revents)
			ret = connection_receive(fetch->connection, err) ?:
				      take_what_came(fetch, err);
		output->ops->flush(output);
		ask_what_is_due(fetch);
		note_silence(fetch, fds[1].revents);
	}
	return ret;
}

int fetch_recording(struct service_connection *connection,
		    const struct client_options *options, struct error *err)
{
	struct fetch fetch = { connection, options,
			       .signal_fd = signals_catch(NULL, err) };
	const struct files_owner owner = { fetch.signal_fd, take_signal, &fetch,
					   options->duration_ns,
					   options->quiet };
	/* The program that reads the pipe may be using the terminal. */
	bool silent = options->quiet ||
		      (!options->verbose && files_are_piped(&options->files));
	struct error cause;
	int ret;

	if (fetch.signal_fd < 0)
		return fetch.signal_fd;
	memory_set_policy();
	if (messages_start(err) < 0)
		return -EAGAIN;
	fetch.files = files_new(&options->files, &owner, err);
	if (!fetch.files)
		return -EIO;
	ret = follow(&fetch, err);
	/* The service is not kept waiting for our disk. */
	shutdown(connection->fd, SHUT_RDWR);
	if ((ret == -ECONNRESET || ret == -EINTR) && has_started(&fetch)) {
		cause = *err;
		error_set(
			err, ret, "%s; %s", cause.text,
			options->files.flight &&
					!fetch.files->open[LOG_SLOT(LOG_WHOLE)] ?
				"what was still in the ring is lost" :
				"what had come is saved, and can be read");
	}
	if (files_finish(fetch.files, ret || silent ? NULL : &fetch.progress,
			 err) < 0)
		return -EIO;
	return ret;
}
