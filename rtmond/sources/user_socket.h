/* SPDX-License-Identifier: MIT */
/* Two ways to come by a program's pool: it is offered, or it is found. */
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
	u64 inode; /* of the pool, if that is known without @fd; or 0 */
	const char *name; /* what the program calls itself, or NULL */
};

typedef void pool_offer_fn(const struct pool_offer *offer, void *arg);

struct listener {
	int fd;
	char *path; /* NULL if it is abstract, or withdrawn */
	bool is_private; /* it hears only rtmond's own user */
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
	bool is_public; /* any user may reach the socket in its directory */
	bool overflowed; /* a program may have been turned away unheard */
};

/* How many connections may wait to be accepted, and then to speak. */
#define GREETER_BACKLOG 4096
#define GREETER_CALLERS 128

/* Tells this recorder's names from those of another that has the same pid. */
u32 greeter_unique_number(void);
/* Puts into words the errno that a program sent in place of a pool. */
void greeter_describe_failure(u32 error, struct error *problem);

int greeter_open(struct greeter *greeter, struct error *err);
void greeter_watch(struct greeter *greeter, int fd);
/* Adds a socket that a chroot does not hide.  @name is in the abstract namespace. */
void greeter_listen_abstract(struct greeter *greeter, const char *name);
/* Calls @fn for each greeting that has come.  Never blocks. */
void greeter_receive(struct greeter *greeter, pool_offer_fn *fn, void *arg);
/* Takes the sockets' names away; what has come can still be received. */
void greeter_withdraw(struct greeter *greeter);
void greeter_close(struct greeter *greeter);

/* user_scan.c: calls @fn for each pool that /proc lets us see. */
void user_scan_for_pools(pool_offer_fn *fn, void *arg);
bool user_scan_has_exited(pid_t pid);
/* Offers, as if it had greeted us, the pool that @notice describes. */
void user_scan_for_pool(const struct pool_offer *notice, pool_offer_fn *fn,
			void *arg);

#endif
