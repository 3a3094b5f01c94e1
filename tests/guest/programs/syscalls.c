// SPDX-License-Identifier: MIT
/*
 * Calls getppid 300 times, and 50 more in a thread; then one of each oddity.
 * `syscalls late` first stops, with a second thread, which then execs it.
 */
#include <sys/syscall.h>
#include "workload.h"

#define I386_GETPID 20

static void *call_getppid(void *times)
{
	for (intptr_t i = 0; i < (intptr_t)times; i++)
		getppid();
	return NULL;
}

static void on_signal(int number)
{
}

static void *exec_late(void *program)
{
	raise(SIGSTOP);
	execl("/proc/self/exe", program, NULL);
	err(1, "exec");
}

static void getpid_as_i386(void)
{
#ifdef __x86_64__
	long number = I386_GETPID;

	__asm__ __volatile__("int $0x80" : "+a"(number));
#endif
}

int main(int argc, char **argv)
{
	if (argc > 1)
		pthread_join(spawn(exec_late, argv[0]), NULL);
	fact("main", getpid());
	rtmon_mark("getppid", 0);
	call_getppid((void *)299);
	fact("parent", getppid());
	pthread_join(spawn(call_getppid, (void *)50), NULL);

	rtmon_mark("oddities", 0);
	syscall(SYS_splice, 101L, 102L, NULL, NULL, 5L, 6L);
	usleep(20000);
	signal(SIGUSR1, on_signal);
	raise(SIGUSR1);

	rtmon_mark("int80", 0);
	getpid_as_i386();
	rtmon_mark("end", 0);
	return 0;
}
