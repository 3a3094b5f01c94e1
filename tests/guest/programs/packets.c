// SPDX-License-Identifier: MIT
/* On loopback: 100 datagrams, one to a closed port, and a TCP retransmission. */
#include <linux/filter.h>
#include <netinet/in.h>
#include <netinet/tcp.h>
#include "workload.h"

static char payload[100] = "secret payload";

/* Returns a client, and the socket that it is connected to in @server. */
static int connect_pair(int type, int *server)
{
	struct sockaddr_in address = {
		.sin_family = AF_INET,
		.sin_addr.s_addr = htonl(INADDR_LOOPBACK),
	};
	socklen_t size = sizeof(address);
	int client = MUST(socket(AF_INET, type, 0));

	*server = MUST(socket(AF_INET, type, 0));
	MUST(bind(*server, &address, size));
	MUST(getsockname(*server, &address, &size));
	if (type == SOCK_STREAM)
		MUST(listen(*server, 1));
	MUST(connect(client, &address, size));
	if (type == SOCK_STREAM) {
		*server = MUST(accept(*server, NULL, NULL));
		fact("port", ntohs(address.sin_port));
	}
	return client;
}

static void send_datagrams(void)
{
	int server, client = connect_pair(SOCK_DGRAM, &server);

	rtmon_mark("udp", 0);
	for (int i = 0; i < 100; i++) {
		MUST(write(client, payload, sizeof(payload)));
		MUST(read(server, payload, sizeof(payload)));
	}
	/* Lets the last poll end, if it is ksoftirqd's. */
	usleep(20000);

	rtmon_mark("closed", 0);
	close(server);
	MUST(write(client, payload, sizeof(payload)));
	if (read(client, payload, 1) != -1 || errno != ECONNREFUSED)
		errx(1, "the port is not closed");
	usleep(20000);
}

static struct tcp_info tcp_state(int fd)
{
	struct tcp_info info;
	socklen_t size = sizeof(info);

	usleep(10000);
	MUST(getsockopt(fd, IPPROTO_TCP, TCP_INFO, &info, &size));
	return info;
}

static void lose_a_segment(void)
{
	struct sock_filter drop = BPF_STMT(BPF_RET | BPF_K, 0);
	struct sock_fprog filter = { .len = 1, .filter = &drop };
	int server, client;

	rtmon_mark("tcp", 0);
	client = connect_pair(SOCK_STREAM, &server);
	MUST(setsockopt(server, SOL_SOCKET, SO_ATTACH_FILTER, &filter,
			sizeof(filter)));
	MUST(write(client, payload, sizeof(payload)));
	while (!tcp_state(client).tcpi_total_retrans)
		;
	MUST(setsockopt(server, SOL_SOCKET, SO_DETACH_FILTER, &filter,
			sizeof(filter)));
	while (tcp_state(client).tcpi_unacked)
		;
	fact("retransmitted", tcp_state(client).tcpi_total_retrans);
}

int main(void)
{
	pin(1);
	send_datagrams();
	lose_a_segment();
	return 0;
}
