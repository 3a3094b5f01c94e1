/* SPDX-License-Identifier: MIT */
#ifndef RTMOND_CLIENT_FETCH_H
#define RTMOND_CLIENT_FETCH_H

#include "rtmond/client/connection.h"

/* Has the service make a recording, and writes its logs. */
int fetch_recording(struct service_connection *connection,
		    const struct client_options *options, struct error *err);

#endif
