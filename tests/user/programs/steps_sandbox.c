// SPDX-License-Identifier: MIT
/* Steps by which a program confines itself, and whatever it goes on to run. */
#include <errno.h>
#include <linux/filter.h>
#include <linux/seccomp.h>
#include <stddef.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/syscall.h>

#include "steps.h"

#define DESCRIPTOR_LIMIT 32

static void filter(long call, unsigned int action, unsigned int otherwise)
{
	struct sock_filter code[] = {
		BPF_STMT(BPF_LD | BPF_W | BPF_ABS,
			 offsetof(struct seccomp_data, nr)),
		BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, call, 0, 1),
		BPF_STMT(BPF_RET | BPF_K, action),
		BPF_STMT(BPF_RET | BPF_K, otherwise),
	};
	struct sock_fprog program = { 4, code };

	require(!prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0));
	require(!prctl(PR_SET_SECCOMP, SECCOMP_MODE_FILTER, &program));
}

void allow_only_exit(long unused)
{
	filter(SYS_exit_group, SECCOMP_RET_ALLOW, SECCOMP_RET_KILL_PROCESS);
}

static void deny_socket(long unused)
{
	filter(SYS_socket, SECCOMP_RET_ERRNO | EPERM, SECCOMP_RET_ALLOW);
}

static void deny_memfd(long unused)
{
	filter(SYS_memfd_create, SECCOMP_RET_ERRNO | EPERM, SECCOMP_RET_ALLOW);
}

static void deny_mmap(long unused)
{
	filter(SYS_mmap, SECCOMP_RET_ERRNO | ENOMEM, SECCOMP_RET_ALLOW);
}

static void kill_on_socket(long unused)
{
	filter(SYS_socket, SECCOMP_RET_KILL_PROCESS, SECCOMP_RET_ALLOW);
}

static void kill_on_open(long unused)
{
	filter(SYS_openat, SECCOMP_RET_KILL_PROCESS, SECCOMP_RET_ALLOW);
}

static void jail(long unused)
{
	require(!chroot("."));
}

/* A file capability or a change of uid does this too. */
static void hide(long unused)
{
	require(!prctl(PR_SET_DUMPABLE, 0));
}

static void use_up_descriptors(long unused)
{
	struct rlimit limit = { DESCRIPTOR_LIMIT, DESCRIPTOR_LIMIT };

	require(!setrlimit(RLIMIT_NOFILE, &limit));
	while (dup(STDERR_FILENO) >= 0)
		;
}

const struct program_step sandbox_steps[] = {
	{ "only-exit", allow_only_exit },
	{ "deny-socket", deny_socket },
	{ "deny-memfd", deny_memfd },
	{ "deny-mmap", deny_mmap },
	{ "kill-on-socket", kill_on_socket },
	{ "kill-on-open", kill_on_open },
	{ "jail", jail },
	{ "hide", hide },
	{ "no-descriptors", use_up_descriptors },
	{},
};
