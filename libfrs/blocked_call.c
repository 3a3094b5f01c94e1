// SPDX-License-Identifier: MIT
#include "libfrs/blocked_call.h"

#include <errno.h>
#include <stdlib.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

#include "libfrs/task.h"

/* Of the interrupted code. */
struct registers {
	unsigned long args[SYSCALL_ARGS];
	long number;
	long result;
	unsigned long stack;
	unsigned long next_instruction;
};

#if defined(__x86_64__) && !defined(__ILP32__)

#define SYSCALL_INSTRUCTION_SIZE 2
#define ARGS_UNDER_RESULT 0

static struct registers registers_of(const mcontext_t *machine)
{
	const greg_t *r = machine->gregs;

	return (struct registers){
		.args = { r[REG_RDI], r[REG_RSI], r[REG_RDX], r[REG_R10],
			  r[REG_R8], r[REG_R9] },
		.number = r[REG_RAX],
		.result = r[REG_RAX],
		.stack = r[REG_RSP],
		.next_instruction = r[REG_RIP],
	};
}

static void return_to(mcontext_t *machine, unsigned long address, long result)
{
	machine->gregs[REG_RIP] = (greg_t)address;
	machine->gregs[REG_RAX] = result;
}

#elif defined(__aarch64__) && !defined(__ILP32__)

#define SYSCALL_INSTRUCTION_SIZE 4
#define ARGS_UNDER_RESULT 1 /* x0 holds both */

static struct registers registers_of(const mcontext_t *machine)
{
	const unsigned long long *x = machine->regs;

	return (struct registers){
		.args = { x[0], x[1], x[2], x[3], x[4], x[5] },
		.number = (long)x[8],
		.result = (long)x[0],
		.stack = machine->sp,
		.next_instruction = machine->pc,
	};
}

static void return_to(mcontext_t *machine, unsigned long address, long result)
{
	machine->pc = address;
	machine->regs[0] = result;
}

#endif

#ifdef SYSCALL_INSTRUCTION_SIZE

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
			       const struct registers *now, size_t first)
{
	for (size_t i = first; i < SYSCALL_ARGS; i++)
		if (now->args[i] != call->args[i])
			return false;
	return now->stack == call->stack;
}

static bool has_failed(const struct blocked_call *call,
		       const struct registers *now)
{
	return now->next_instruction == call->next_instruction &&
	       now->result == -EINTR &&
	       has_same_arguments(call, now, ARGS_UNDER_RESULT);
}

/* The kernel has put everything back as it was before the call. */
static bool will_restart(const struct blocked_call *call,
			 const struct registers *now)
{
	return now->next_instruction + SYSCALL_INSTRUCTION_SIZE ==
		       call->next_instruction &&
	       now->number == call->number && has_same_arguments(call, now, 0);
}

/* These keep their deadline in the kernel until the handler returns. */
static bool has_restart_block(const struct blocked_call *call)
{
	switch (call->number) {
	case SYS_clock_nanosleep:
		return !(call->args[1] & TIMER_ABSTIME);
#ifdef SYS_poll
	case SYS_poll:
#endif
	case SYS_nanosleep:
	case SYS_futex:
	case SYS_restart_syscall:
		return true;
	default:
		return false;
	}
}

void blocked_call_finish(const struct blocked_call *call, ucontext_t *context)
{
	struct registers now = registers_of(&context->uc_mcontext);
	const unsigned long *args = call->args;
	long result;

	if (!call->is_known)
		return;
	if (has_failed(call, &now) && has_restart_block(call))
		result = syscall(SYS_restart_syscall);
	else if (has_failed(call, &now) || will_restart(call, &now))
		result = syscall(call->number, args[0], args[1], args[2],
				 args[3], args[4], args[5]);
	else
		return;
	return_to(&context->uc_mcontext, call->next_instruction,
		  result == -1 ? -errno : result);
}

#else /* SA_RESTART covers most calls, and the others fail with EINTR. */

void blocked_call_find(pid_t tid, struct blocked_call *call)
{
}

void blocked_call_finish(const struct blocked_call *call, ucontext_t *context)
{
}

#endif
