// SPDX-License-Identifier: MIT
#include <asm/syscall.h>
#include <trace/events/syscalls.h>

#include "compat.h"
#include "probe.h"

#define FIRST_ARGS 2
#define ALL_ARGS 6

static_assert(sizeof(unsigned long) == sizeof(u64));

static noinline void record_begin(struct rtmon_recording *recording,
				  struct pt_regs *regs, long nr,
				  unsigned int count)
{
	unsigned int size = count * sizeof(u64);
	struct rec_syscall_begin *event;
	unsigned long args[ALL_ARGS];

	event = target_event_begin(recording, EV_SYSCALL_BEGIN,
				   sizeof(*event) + size);
	if (!event)
		return;
	syscall_get_arguments(current, regs, args);
	event->nr = nr;
	event->abi = syscall_abi();
	event->args_size = size;
	memcpy(event->args, args, size);
	event_commit(recording);
}

static noinline void record_end(struct rtmon_recording *recording,
				struct pt_regs *regs, long ret)
{
	struct rec_syscall_end *event;

	event = target_event_begin(recording, EV_SYSCALL_END, sizeof(*event));
	if (!event)
		return;
	event->nr = syscall_get_nr(current, regs);
	event->abi = syscall_abi();
	event->ret = ret;
	event_commit(recording);
}

/* The brief records are for the usual call, and only by the quick path. */
static __always_inline struct hot_event
reserve_brief(struct rtmon_recording *recording, unsigned int nr, u8 id,
	      unsigned int size)
{
	if (unlikely(nr >= BRIEF_NR_LIMIT || syscall_abi() != NATIVE_ABI ||
		     !targets_include_process(&recording->targets)))
		return (struct hot_event){};
	return hot_event_reserve(true, recording,
				 &(struct ring_request){ id, size });
}

static void on_enter(void *data, struct pt_regs *regs, long nr)
{
	struct rec_brief_begin *event;
	struct hot_event hot;

	hot = reserve_brief(data, nr, EV_BRIEF_BEGIN, sizeof(*event));
	event = hot.record;
	if (unlikely(!event))
		return record_begin(data, regs, nr, FIRST_ARGS);
	event->call = nr + NATIVE_ABI * BRIEF_NR_LIMIT;
	event->args[0] = native_first_argument(regs);
	event->args[1] = native_second_argument(regs);
	hot_event_commit(hot);
}

static void on_enter_all_args(void *data, struct pt_regs *regs, long nr)
{
	record_begin(data, regs, nr, ALL_ARGS);
}

static void on_exit(void *data, struct pt_regs *regs, long ret)
{
	unsigned int nr = syscall_get_nr(current, regs);
	struct rec_brief_end *event;
	struct hot_event hot = {};

	if (likely(ret == (s32)ret))
		hot = reserve_brief(data, nr, EV_BRIEF_END, sizeof(*event));
	event = hot.record;
	if (unlikely(!event))
		return record_end(data, regs, ret);
	event->call = nr + NATIVE_ABI * BRIEF_NR_LIMIT;
	event->ret = ret;
	hot_event_commit(hot);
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
