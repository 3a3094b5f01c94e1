// SPDX-License-Identifier: MIT
#include "libfrs/blocked_call.h"

#include <errno.h>
#include <stdlib.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

#include "libfrs/task.h"

#if defined(__x86_64__) && !defined(__ILP32__)

#define SYSCALL_INSTRUCTION_SIZE 2

/* The file has "NUMBER ARG... SP PC", or else "running" or "-1 SP PC". */
void blocked_call_find(pid_t tid, struct blocked_call *call)
{
	char text[256], *at;

	task_read_file(tid, "syscall", text, sizeof(text));
	call->number = strtol(text, &at, 10);
	call->is_known = at != text && call->number >= 0;
	for (size_t i = 0; i < ARRAY_SIZE(call->args); i++)
		call->args[i] = strtoul(at, &at, 16);
	call->stack = strtoul(at, &at, 16);
	call->next_instruction = strtoul(at, &at, 16);
}

static bool has_same_arguments(const struct blocked_call *call,
			       const greg_t *registers)
{
	static const int places[] = { REG_RDI, REG_RSI, REG_RDX,
				      REG_R10, REG_R8,	REG_R9 };

	for (size_t i = 0; i < ARRAY_SIZE(places); i++)
		if (registers[places[i]] != call->args[i])
			return false;
	return registers[REG_RSP] == call->stack;
}

/* These keep their deadline in the kernel until the handler returns. */
static bool has_restart_block(const struct blocked_call *call)
{
	switch (call->number) {
	case SYS_clock_nanosleep:
		return !(call->args[1] & TIMER_ABSTIME);
	case SYS_nanosleep:
	case SYS_poll:
	case SYS_futex:
	case SYS_restart_syscall:
		return true;
	default:
		return false;
	}
}

void blocked_call_finish(const struct blocked_call *call, ucontext_t *context)
{
	greg_t *registers = context->uc_mcontext.gregs;
	const unsigned long *args = call->args;
	bool has_failed, will_restart;
	long result;

	if (!call->is_known || !has_same_arguments(call, registers))
		return;
	has_failed = registers[REG_RIP] == call->next_instruction &&
		     registers[REG_RAX] == -EINTR;
	will_restart = registers[REG_RIP] == call->next_instruction -
						     SYSCALL_INSTRUCTION_SIZE &&
		       registers[REG_RAX] == call->number;
	if (has_failed && has_restart_block(call))
		result = syscall(SYS_restart_syscall);
	else if (has_failed || will_restart)
		result = syscall(call->number, args[0], args[1], args[2],
				 args[3], args[4], args[5]);
	else
		return;
	registers[REG_RAX] = result == -1 ? -errno : result;
	registers[REG_RIP] = call->next_instruction;
}

#else /* SA_RESTART covers most calls, and the others fail with EINTR. */

void blocked_call_find(pid_t tid, struct blocked_call *call)
{
}

void blocked_call_finish(const struct blocked_call *call, ucontext_t *context)
{
}

#endif
