/* SPDX-License-Identifier: MIT */
/* Unix sockets with names.  A failure is a negative errno. */
#ifndef RTMOND_CORE_SOCKETS_H
#define RTMOND_CORE_SOCKETS_H

#include <stdbool.h>
#include <sys/socket.h>

/* Anyone who can reach @path may connect. */
int socket_listen(const char *path, int type, int backlog);
int socket_connect(const char *path, int type);

bool socket_exists(const char *path);
/* Removes @path if it is a socket at which nobody listens, as after a kill -9. */
void socket_remove_stale(const char *path);

#endif
