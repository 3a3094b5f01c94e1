// SPDX-License-Identifier: MIT
/*
 * pingpong ROUNDS: two processes pass a byte to and fro.  On one CPU at one
 * real-time priority, a round is exactly two wake-ups and two sleeps.
 */
#include "workload.h"

static int ping[2], pong[2];

static void play(long rounds)
{
	char ball = 0;

	while (rounds--) {
		MUST(write(ping[1], &ball, 1));
		MUST(read(pong[0], &ball, 1));
	}
}

static void answer(void)
{
	char ball;

	close(ping[1]);
	while (MUST(read(ping[0], &ball, 1)))
		MUST(write(pong[1], &ball, 1));
	_exit(0);
}

int main(int argc, char **argv)
{
	pid_t child;

	MUST(pipe(ping));
	MUST(pipe(pong));
	child = MUST(fork());
	if (!child)
		answer();

	play(1);
	rtmon_mark("rounds", 0);
	play(atol(argv[1]));
	rtmon_mark("end", 0);

	close(ping[1]);
	reap(child);
	fact("parent", getpid());
	fact("child", child);
	return 0;
}
