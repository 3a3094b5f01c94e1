/* SPDX-License-Identifier: MIT */
/* One client of the service, in a process of its own. */
#ifndef RTMOND_SERVICE_SESSION_H
#define RTMOND_SERVICE_SESSION_H

#include "rtmond/core/settings.h"
#include "rtmond/recorder/recorder.h"
#include "rtmond/service/clients.h"
#include "rtmond/service/protocol.h"
#include "rtmond/service/send_buffer.h"

enum session_state { IDLE = BIT(0), RECORDING = BIT(1), STOPPED = BIT(2) };

struct session {
	enum session_state state;
	struct clients *clients;
	struct client_slot *slot;
	enum kernel_source source; /* that the service was given */
	struct settings settings;
	char *command; /* the settings as options, for the log's provenance */
	struct recorder recorder;
	struct recording_progress last; /* once it has stopped */

	struct send_buffer outgoing;
	size_t outgoing_limit; /* beyond it, the recording is held up */
	char input[PROTOCOL_LINE_MAX];
	size_t input_size;
	bool input_ended;
	bool leaving;
	int signal_fd;
	int epoll_fd;
};

void session_run(int fd, int signal_fd, struct clients *clients,
		 struct client_slot *slot, enum kernel_source source);

/* requests.c */
void session_answer(struct session *session, char *line);
void session_stop(struct session *session);
void session_reset(struct session *session);

/* catalog.c: each adds "item" lines. */
void catalog_list_sources(struct session *session);
void catalog_list_programs(struct session *session);
/* Returns the machine's own name for the cgroup that @name means, or NULL. */
char *catalog_find_cgroup(const char *name);

#endif
