// SPDX-License-Identifier: MIT
/* Faults, reclaim, allocations, and contention on the kernel's locks. */
#include "lib/ftrace/rules.h"

/* The kernel's LCB_F_*, in the order of their bits. */
static const char *const lock_flag_names[] = { "SPIN", "READ",	 "WRITE",
					       "RT",   "PERCPU", "MUTEX" };
enum { SPIN = 1, READ = 2, WRITE = 4, RT = 8, MUTEX = 32 };

static bool take_fault(struct translator *translator,
		       const struct ftrace_event *event, int in_kernel)
{
	struct rec_fault *record;
	u64 address, code;

	if (!ftrace_hex(event, "address", &address))
		return false;
	translator->traits.x86 = true;
	record = translator_add(translator, event, EV_FAULT);
	record->address = address;
	record->code = !in_kernel && ftrace_hex(event, "ip", &code) ?
			       code :
			       UINT64_MAX;
	record->in_kernel = in_kernel;
	return true;
}

static bool take_reclaim(struct translator *translator,
			 const struct ftrace_event *event, int cgroup)
{
	u8 order = ftrace_below(event, "order", UNKNOWN_8);
	struct rec_reclaim *record;

	if (order == UNKNOWN_8)
		return false;
	record = translator_add(translator, event, EV_RECLAIM);
	record->order = order;
	record->cgroup = cgroup;
	return true;
}

static bool take_reclaim_end(struct translator *translator,
			     const struct ftrace_event *event, int how)
{
	u32 pages = ftrace_below(event, "nr_reclaimed", UNKNOWN_32);
	struct rec_reclaim_end *record;

	if (pages == UNKNOWN_32)
		return false;
	record = translator_add(translator, event, EV_RECLAIM_END);
	record->pages = pages;
	return true;
}

static bool take_compaction(struct translator *translator,
			    const struct ftrace_event *event, int id)
{
	const char *mode = ftrace_text(event, "mode");
	struct rec_compact *record = translator_add(translator, event, id);

	if (id == EV_COMPACT)
		record->sync = mode ? !strcmp(mode, "sync") :
				      ftrace_below(event, "sync", 2) == 1;
	return true;
}

static bool take_victim(struct translator *translator,
			const struct ftrace_event *event, int how)
{
	u32 target = ftrace_tid(event, "pid");
	struct rec_oom_kill *record;

	if (target == UNKNOWN_24)
		return false;
	record = translator_add(translator, event, EV_OOM_KILL);
	record->target = target;
	return true;
}

/* Text may have the caller's name in place of its address. */
static bool take_allocation(struct translator *translator,
			    const struct ftrace_event *event, int how)
{
	u32 bytes = ftrace_below(event, "bytes_req", UNKNOWN_32);
	struct rec_alloc *record;
	u64 site, memory;

	if (bytes == UNKNOWN_32)
		return false;
	record = translator_add(translator, event, EV_ALLOC);
	record->bytes = bytes;
	record->site = ftrace_hex(event, "call_site", &site) ? site :
							       UINT64_MAX;
	record->failed =
		ftrace_hex(event, "ptr", &memory) ?
			!memory :
			!strcmp(ftrace_text(event, "ptr") ?: "", "(nil)");
	return true;
}

static u32 lock_flags(const struct ftrace_event *event)
{
	const char *names = ftrace_text(event, "flags");
	u32 flags = ftrace_below(event, "flags", UNKNOWN_32);

	if (flags != UNKNOWN_32)
		return flags;
	flags = 0;
	for (size_t i = 0; names && i < ARRAY_SIZE(lock_flag_names); i++)
		flags |= !!strstr(names, lock_flag_names[i]) << i;
	return flags;
}

static u8 lock_kind(u32 flags)
{
	if (flags & (RT | MUTEX))
		return flags & RT ? LOCK_RT : LOCK_MUTEX;
	if (flags & (READ | WRITE))
		return flags & SPIN ? LOCK_RWLOCK : LOCK_RWSEM;
	return flags & SPIN ? LOCK_SPIN : LOCK_SEMAPHORE;
}

static bool take_lock_wait(struct translator *translator,
			   const struct ftrace_event *event, int how)
{
	u32 flags = lock_flags(event);
	struct rec_lock_wait *record;
	u64 lock;

	if (!ftrace_hex(event, "lock_addr", &lock))
		return false;
	record = translator_add(translator, event, EV_LOCK_WAIT);
	record->lock = lock;
	record->kind = lock_kind(flags);
	record->shared = !!(flags & READ);
	return true;
}

static bool take_lock_done(struct translator *translator,
			   const struct ftrace_event *event, int how)
{
	struct rec_lock_done *record;
	u64 lock;
	s64 ret;

	if (!ftrace_hex(event, "lock_addr", &lock) ||
	    !ftrace_decimal(event, "ret", &ret))
		return false;
	record = translator_add(translator, event, EV_LOCK_DONE);
	record->lock = lock;
	record->taken = !ret;
	return true;
}

const struct rule memory_rules[] = {
	{ "page_fault_user", take_fault, false },
	{ "page_fault_kernel", take_fault, true },
	{ "mm_vmscan_direct_reclaim_begin", take_reclaim, false },
	{ "mm_vmscan_memcg_reclaim_begin", take_reclaim, true },
	{ "mm_vmscan_direct_reclaim_end", take_reclaim_end },
	{ "mm_vmscan_memcg_reclaim_end", take_reclaim_end },
	{ "mm_compaction_begin", take_compaction, EV_COMPACT },
	{ "mm_compaction_end", take_compaction, EV_COMPACT_END },
	{ "mark_victim", take_victim },
	{ "kmalloc", take_allocation },
	{ "kmem_cache_alloc", take_allocation },
	{ "kmalloc_node", take_allocation },
	{ "kmem_cache_alloc_node", take_allocation },
	{ "contention_begin", take_lock_wait },
	{ "contention_end", take_lock_done },
	{},
};
