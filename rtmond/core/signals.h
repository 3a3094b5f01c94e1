/* SPDX-License-Identifier: MIT */
#ifndef RTMOND_CORE_SIGNALS_H
#define RTMOND_CORE_SIGNALS_H

#include <signal.h>

#include "lib/base/error.h"

/* Returns a signalfd for SIGINT, SIGTERM, SIGHUP, SIGCHLD and SIGUSR1. */
int signals_catch(sigset_t *original, struct error *err);

/* Writes a newline to --ready-fd, if there is one. */
void signals_say_ready(int fd);

#endif
