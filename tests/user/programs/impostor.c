// SPDX-License-Identifier: MIT
/* impostor SOCKET HOW: greets a test's recorder as no librtmon would. */
#include <fcntl.h>
#include <rtmon/pool.h>
#include <signal.h>
#include <stdbool.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/socket.h>
#include <sys/un.h>

#include "steps.h"

static const char *socket_path, *how;

static bool is(const char *name)
{
	return !strcmp(how, name);
}

static int call(void)
{
	struct sockaddr_un address = { .sun_family = AF_UNIX };
	int fd = socket(AF_UNIX, SOCK_SEQPACKET, 0);

	strncpy(address.sun_path, socket_path, sizeof(address.sun_path) - 1);
	require(!connect(fd, (void *)&address, sizeof(address)));
	return fd;
}

static void greet(int connection, int fd, size_t copies)
{
	struct greeting greeting = { GREETING_MAGIC, is("greeting") ? 9 : 1,
				     0 };
	struct iovec part = { &greeting, is("short") ? 3 : sizeof(greeting) };
	int fds[] = { fd, fd, fd };
	struct cmsghdr control[3] = { { .cmsg_len =
						CMSG_LEN(copies * sizeof(int)),
					.cmsg_level = SOL_SOCKET,
					.cmsg_type = SCM_RIGHTS } };
	struct msghdr message = { .msg_iov = &part,
				  .msg_iovlen = 1,
				  .msg_control = control,
				  .msg_controllen = control->cmsg_len };

	memcpy(control + 1, fds, sizeof(fds));
	require(sendmsg(connection, &message, 0) > 0);
	close(connection);
}

static int make_pool(void)
{
	struct flock alive = { F_RDLCK, SEEK_SET, POOL_OWNER_LOCK, 1, 0 };
	int fd = memfd_create("impostor", MFD_ALLOW_SEALING);
	struct pool_header header = {
		.magic = POOL_MAGIC,
		.version = is("version") ? 9 : POOL_VERSION,
		.lanes_offset = 1024,
		.notes_offset = 2048,
		.chunks_offset = 4096,
		.chunk_size = 2048,
		.chunk_count = is("sizes") ? ~0U : 1,
	};

	require(!ftruncate(fd, is("huge") ? 1LL << 40 : POOL_SIZE_MIN));
	require(is("blank") || write(fd, &header, sizeof(header)) > 0);
	require(is("unsealed") || !fcntl(fd, F_ADD_SEALS, F_SEAL_SHRINK));
	require(!fcntl(fd, F_OFD_SETLK, &alive));
	return fd;
}

int main(int argc, char **argv)
{
	int ends[2];

	require(argc == 3 && !pipe(ends));
	socket_path = argv[1];
	how = argv[2];
	if (is("silent")) {
		for (int i = 0; i < 500; i++)
			call();
		raise(SIGSTOP);
	} else if (is("many")) {
		for (int i = 0; i < 1030; i++)
			greet(call(), make_pool(), 1);
		raise(SIGSTOP);
	} else if (is("pipe")) {
		greet(call(), ends[0], 3);
	} else {
		greet(call(), make_pool(), is("empty") ? 0 : 1);
	}
	return 0;
}
