// SPDX-License-Identifier: MIT
/* A session's loop.  It never waits for its client. */
#include "rtmond/service/session.h"

#include <errno.h>
#include <poll.h>
#include <sys/epoll.h>
#include <sys/signalfd.h>
#include <unistd.h>

/* When the service ends, a client has this long to read the rest. */
#define LAST_SEND_NS (5 * NSEC_PER_SEC)

/*
 * A client this far behind is given up.  Even a recording that is held up
 * grows, since it counts each program that comes and goes.
 */
#define MAX_UNREAD_BYTES (64UL << 20)

static struct session session;

static void notify(const char *line)
{
	send_buffer_line(&session.outgoing, "notice %s", line);
}

static bool is_behind(void)
{
	return send_buffer_waiting(&session.outgoing) > session.outgoing_limit;
}

/* Requests wait while the client is behind, since each adds an answer. */
static void answer_lines(void)
{
	char *end;

	while (!is_behind() &&
	       (end = memchr(session.input, '\n', session.input_size))) {
		size_t size = end + 1 - session.input;

		end[end > session.input && end[-1] == '\r' ? -1 : 0] = '\0';
		session_answer(&session, session.input);
		session.input_size -= size;
		memmove(session.input, end + 1, session.input_size);
	}
	if (session.input_size == sizeof(session.input) && !is_behind()) {
		send_buffer_line(&session.outgoing,
				 "error request a line is longer than %d bytes",
				 PROTOCOL_LINE_MAX);
		session.leaving = true;
	}
}

static bool wants_input(void)
{
	return !session.input_ended && !is_behind() &&
	       session.input_size < sizeof(session.input);
}

static void read_input(void)
{
	ssize_t size = read(session.outgoing.fd,
			    session.input + session.input_size,
			    sizeof(session.input) - session.input_size);

	if (size > 0)
		session.input_size += size;
	else if (!size || errno != EAGAIN)
		session.input_ended = true;
}

static void take_signal(void)
{
	struct signalfd_siginfo info;

	if (read(session.signal_fd, &info, sizeof(info)) != sizeof(info))
		return;
	if (info.ssi_signo != SIGUSR1) {
		report_line("the service is ending");
		session.leaving = true;
	} else if (session.state == RECORDING) {
		recorder_trigger(&session.recorder,
				 info.ssi_int == TRIGGER_CLIENT ?
					 TRIGGER_CLIENT :
					 TRIGGER_SIGNAL);
	}
}

static void handle_events(int timeout)
{
	struct epoll_event events[2];
	int count = epoll_wait(session.epoll_fd, events, ARRAY_SIZE(events),
			       timeout);

	for (int i = 0; i < count; i++) {
		if (events[i].data.fd == session.signal_fd)
			take_signal();
		else if (events[i].events & (EPOLLHUP | EPOLLERR))
			session.leaving = true;
		else if (events[i].events & EPOLLIN)
			read_input();
	}
}

static void watch(int operation, int fd, u32 events)
{
	epoll_ctl(session.epoll_fd, operation, fd,
		  &(struct epoll_event){ events, { .fd = fd } });
}

static void record_a_while(void)
{
	struct recorder *recorder = &session.recorder;

	recorder->recording.held_up = is_behind();
	if (recorder_step(recorder, session.epoll_fd))
		handle_events(0);
	if (send_buffer_waiting(&session.outgoing) >
	    session.slot->memory + MAX_UNREAD_BYTES) {
		report_line(
			"the recording was stopped, because its client did not read it");
		session_stop(&session);
	} else if (recorder_is_done(recorder)) {
		session_stop(&session);
	}
}

/* A client that has closed its sending side still gets its recording. */
static bool is_over(void)
{
	return session.leaving || session.outgoing.broken ||
	       (session.input_ended && session.state != RECORDING &&
		!send_buffer_waiting(&session.outgoing));
}

static void send_the_rest(void)
{
	u64 deadline = clock_now(RTMON_CLOCK_MONOTONIC) + LAST_SEND_NS;
	struct pollfd client = { session.outgoing.fd, POLLOUT };

	if (session.state == RECORDING)
		session_stop(&session);
	do
		send_buffer_flush(&session.outgoing);
	while (send_buffer_waiting(&session.outgoing) &&
	       clock_now(RTMON_CLOCK_MONOTONIC) < deadline &&
	       poll(&client, 1, 100) >= 0);
}

static void end_session(void)
{
	report_elsewhere = NULL;
	settings_free(&session.settings);
	free(session.command);
	free(session.outgoing.output.series);
	free(session.outgoing.bytes.at);
	close(session.epoll_fd);
}

void session_run(int fd, int signal_fd, struct clients *clients,
		 struct client_slot *slot, enum kernel_source source)
{
	session = (struct session){ .clients = clients,
				    .slot = slot,
				    .source = source,
				    .signal_fd = signal_fd,
				    .epoll_fd = epoll_create1(EPOLL_CLOEXEC) };
	if (session.epoll_fd < 0)
		return;
	send_buffer_init(&session.outgoing, fd);
	report_elsewhere = notify;
	session_reset(&session);
	watch(EPOLL_CTL_ADD, signal_fd, EPOLLIN);
	watch(EPOLL_CTL_ADD, fd, 0);
	send_buffer_line(&session.outgoing, "rtmon %d " RTMON_VERSION,
			 PROTOCOL_VERSION);

	for (;;) {
		send_buffer_flush(&session.outgoing);
		answer_lines();
		if (is_over())
			break;
		watch(EPOLL_CTL_MOD, fd,
		      (wants_input() ? EPOLLIN : 0) |
			      (send_buffer_waiting(&session.outgoing) ?
				       EPOLLOUT :
				       0));
		if (session.state == RECORDING)
			record_a_while();
		else
			handle_events(-1);
	}
	send_the_rest();
	end_session();
}
