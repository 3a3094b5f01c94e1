// SPDX-License-Identifier: MIT
#include <asm/syscall.h>
#include <trace/events/syscalls.h>

#include "compat.h"
#include "probe.h"

#define FIRST_ARGS 2
#define ALL_ARGS 6

static __always_inline void record_begin(struct recording *recording,
					 struct pt_regs *regs, long nr,
					 unsigned int count)
{
	struct rec_syscall_begin *event;
	unsigned long args[ALL_ARGS];

	event = target_event_begin(recording, EV_SYSCALL_BEGIN,
				   sizeof(*event) + count * sizeof(u64));
	if (!event)
		return;
	syscall_get_arguments(current, regs, args);
	event->nr = nr;
	event->abi = syscall_abi();
	event->args_size = count * sizeof(u64);
	for (unsigned int i = 0; i < count; i++)
		event->args[i] = args[i];
	event_commit(recording);
}

static void on_enter(void *data, struct pt_regs *regs, long nr)
{
	record_begin(data, regs, nr, FIRST_ARGS);
}

static void on_enter_all_args(void *data, struct pt_regs *regs, long nr)
{
	record_begin(data, regs, nr, ALL_ARGS);
}

static void on_exit(void *data, struct pt_regs *regs, long ret)
{
	struct rec_syscall_end *event;

	event = target_event_begin(data, EV_SYSCALL_END, sizeof(*event));
	if (!event)
		return;
	event->nr = syscall_get_nr(current, regs);
	event->abi = syscall_abi();
	event->ret = ret;
	event_commit(data);
}

const struct probe_set syscall_probes = {
	.needs = RTMON_CLASS(CLASS_SYSCALL),
	.unless = RTMON_ALL_ARGS,
	.probes = (const struct probe[]){ PROBE(sys_enter, on_enter),
					  PROBE(sys_exit, on_exit),
					  {} },
};

const struct probe_set syscall_all_args_probes = {
	.needs = RTMON_CLASS(CLASS_SYSCALL) | RTMON_ALL_ARGS,
	.probes = (const struct probe[]){ PROBE(sys_enter, on_enter_all_args),
					  PROBE(sys_exit, on_exit),
					  {} },
};
