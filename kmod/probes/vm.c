// SPDX-License-Identifier: MIT
/* What a shortage of memory makes a task do.  Faults are in faults.c. */
#include <linux/mm.h>
#include <linux/swap.h>

/* Private to mm/, and only pointed to here. */
struct compact_control;
struct reclaim_stat;

#include <trace/events/compaction.h>
#include <trace/events/oom.h>
#include <trace/events/vmscan.h>

#include "probe.h"

static void record_reclaim(struct rtmon_recording *recording, int order,
			   bool cgroup)
{
	struct rec_reclaim *event;

	event = target_event_begin(recording, EV_RECLAIM, sizeof(*event));
	if (!event)
		return;
	event->order = order;
	event->cgroup = cgroup;
	event_commit(recording);
}

static void on_reclaim(void *data, int order)
{
	record_reclaim(data, order, false);
}

static void on_cgroup_reclaim(void *data, int order)
{
	record_reclaim(data, order, true);
}

static void on_reclaim_end(void *data, unsigned long pages)
{
	struct rec_reclaim_end *event;

	event = target_event_begin(data, EV_RECLAIM_END, sizeof(*event));
	if (!event)
		return;
	event->pages = min_t(unsigned long, pages, U32_MAX);
	event_commit(data);
}

static void on_compact(void *data, bool sync)
{
	struct rec_compact *event;

	event = target_event_begin(data, EV_COMPACT, sizeof(*event));
	if (!event)
		return;
	event->sync = sync;
	event_commit(data);
}

static void on_compact_end(void *data)
{
	struct rtmon_recording *recording = data;

	if (targets_include_current(&recording->targets))
		event_bare(recording, EV_COMPACT_END);
}

/*
 * This event is never narrowed: the victim may be a target when the killer is
 * not.
 */
static void on_victim(void *data, int tid)
{
	struct rec_oom_kill *event;

	event = event_begin(data, EV_OOM_KILL, sizeof(*event));
	if (!event)
		return;
	event->target = tid;
	event_commit(data);
}

ADAPT(mm_vmscan_direct_reclaim_begin, on_reclaim)
ADAPT(mm_vmscan_direct_reclaim_end, on_reclaim_end)
ADAPT(mm_vmscan_memcg_reclaim_begin, on_cgroup_reclaim)
ADAPT(mm_vmscan_memcg_reclaim_end, on_reclaim_end)
ADAPT(mm_compaction_begin, on_compact)
ADAPT(mm_compaction_end, on_compact_end)
ADAPT(mark_victim, on_victim)

static const struct probe probes[] = {
	ADAPTED_PROBE(mm_vmscan_direct_reclaim_begin),
	ADAPTED_PROBE(mm_vmscan_direct_reclaim_end),
#ifdef CONFIG_MEMCG
	ADAPTED_PROBE(mm_vmscan_memcg_reclaim_begin),
	ADAPTED_PROBE(mm_vmscan_memcg_reclaim_end),
#endif
#ifdef CONFIG_COMPACTION
	ADAPTED_PROBE(mm_compaction_begin),
	ADAPTED_PROBE(mm_compaction_end),
#endif
	ADAPTED_PROBE(mark_victim),
	{},
};

const struct probe_set vm_probes = {
	.needs = RTMON_CLASS(CLASS_VM),
	.probes = probes,
};
