/* SPDX-License-Identifier: MIT */
/* One client of the service, in a process of its own. */
#ifndef RTMOND_SERVICE_SESSION_H
#define RTMOND_SERVICE_SESSION_H

#include "rtmond/recorder.h"
#include "rtmond/service/outbox.h"
#include "rtmond/service/protocol.h"
#include "rtmond/service/seats.h"
#include "rtmond/settings.h"

enum session_state { IDLE = BIT(0), RECORDING = BIT(1), STOPPED = BIT(2) };

struct session {
	enum session_state state;
	struct seats *seats;
	struct seat *seat;
	enum kernel_source source; /* that the service was given */
	struct settings settings;
	char *command; /* the settings as options, for the log's provenance */
	struct recorder recorder;
	struct progress last; /* once it has stopped */

	struct outbox outbox;
	size_t outbox_limit; /* beyond it, the recording is held up */
	char input[PROTOCOL_LINE_MAX];
	size_t input_size;
	bool input_ended;
	bool leaving;
	int signal_fd;
	int epoll_fd;
};

void session_run(int fd, int signal_fd, struct seats *seats, struct seat *seat,
		 enum kernel_source source);

/* requests.c */
void session_answer(struct session *session, char *line);
void session_stop(struct session *session);
void session_reset(struct session *session);

/* catalog.c: each adds "item" lines. */
void list_sources(struct session *session);
void list_programs(struct session *session);
/* Returns the machine's own name for the cgroup that @name means, or NULL. */
char *find_cgroup(const char *name);

#endif
