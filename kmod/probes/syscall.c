// SPDX-License-Identifier: MIT
#include <asm/syscall.h>
#include <trace/events/syscalls.h>

#include "compat.h"
#include "probe.h"

#define FIRST_ARGS 2
#define ALL_ARGS 6

static_assert(sizeof(unsigned long) == sizeof(u64));

static __always_inline void *reserve(bool quick, struct recording *recording,
				     u8 id, unsigned int size)
{
	const struct targets *targets = &recording->targets;

	if (quick ? !targets_include_process(targets) :
		    !targets_include_current(targets))
		return NULL;
	return hot_event_reserve(quick, recording,
				 &(struct ring_request){ id, size });
}

static __always_inline bool record_begin(bool quick,
					 struct recording *recording,
					 struct pt_regs *regs, long nr,
					 unsigned int count)
{
	struct rec_syscall_begin *event;

	event = reserve(quick, recording, EV_SYSCALL_BEGIN,
			sizeof(*event) + count * sizeof(u64));
	if (!event)
		return false;
	event->nr = nr;
	event->abi = syscall_abi();
	event->args_size = count * sizeof(u64);
	if (count == ALL_ARGS)
		syscall_get_arguments(current, regs, (void *)event->args);
	else
		syscall_get_two_arguments(regs, event);
	event_commit(recording);
	return true;
}

HOT_PROBE(on_enter, TP_PROTO(void *data, struct pt_regs *regs, long nr),
	  TP_ARGS(data, regs, nr))
{
	return record_begin(quick, data, regs, nr, FIRST_ARGS);
}

HOT_PROBE(on_enter_all_args,
	  TP_PROTO(void *data, struct pt_regs *regs, long nr),
	  TP_ARGS(data, regs, nr))
{
	return record_begin(quick, data, regs, nr, ALL_ARGS);
}

HOT_PROBE(on_exit, TP_PROTO(void *data, struct pt_regs *regs, long ret),
	  TP_ARGS(data, regs, ret))
{
	struct rec_syscall_end *event;

	event = reserve(quick, data, EV_SYSCALL_END, sizeof(*event));
	if (!event)
		return false;
	event->nr = syscall_get_nr(current, regs);
	event->abi = syscall_abi();
	event->ret = ret;
	event_commit(data);
	return true;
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
