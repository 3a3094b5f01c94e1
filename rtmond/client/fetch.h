/* SPDX-License-Identifier: MIT */
#ifndef RTMOND_CLIENT_FETCH_H
#define RTMOND_CLIENT_FETCH_H

#include "rtmond/client/link.h"

/* Has the service make a recording, and writes its logs. */
int fetch_recording(struct link *link, const struct client_options *options,
		    struct error *err);

#endif
