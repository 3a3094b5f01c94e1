/* SPDX-License-Identifier: MIT */
/* The two ways to come by a program's pool: it is offered, or it is found. */
#ifndef RTMOND_SOURCES_USER_SOCKET_H
#define RTMOND_SOURCES_USER_SOCKET_H

#include <sys/socket.h>

#include "lib/base/alloc.h"
#include "lib/base/error.h"

struct pool_offer {
	int fd; /* the callee's to close; or -1, and then @problem says why */
	pid_t pid; /* by the kernel's word; 0 if outside our pid namespace */
	uid_t uid;
	bool greeted; /* so it is counted in the pool, and must be answered */
	const char *problem;
};

typedef void pool_offer_fn(const struct pool_offer *offer, void *arg);

struct listener {
	int fd;
	char *path;
};

/* A program that has connected and not yet spoken. */
struct caller {
	int fd;
	struct ucred who;
};

struct greeter {
	int fd; /* readable when there is something to receive */
	ARRAY(struct listener) listeners;
	ARRAY(struct caller) callers; /* oldest first */
	char *environment; /* "RTMON_SOCKET=PATH", or NULL */
	bool overflowed; /* a program may have been turned away unheard */
};

/* How many connections may wait to be accepted, and then to speak. */
#define GREETER_BACKLOG 4096
#define GREETER_CALLERS 128

int greeter_open(struct greeter *greeter, struct error *err);
void greeter_watch(struct greeter *greeter, int fd);
/* Calls @fn for each greeting that has come.  Never blocks. */
void greeter_receive(struct greeter *greeter, pool_offer_fn *fn, void *arg);
/* Takes the sockets' names away; what has come can still be received. */
void greeter_withdraw(struct greeter *greeter);
void greeter_close(struct greeter *greeter);

/* user_scan.c: calls @fn for each pool that /proc lets us see. */
void scan_for_pools(pool_offer_fn *fn, void *arg);

#endif
