// SPDX-License-Identifier: MIT
#include <linux/slab.h>
#include <trace/events/kmem.h>

#include "probe.h"

static void record_alloc(struct rtmon_recording *recording, unsigned long site,
			 const void *memory, size_t bytes)
{
	struct rec_alloc *event;

	event = target_event_begin(recording, EV_ALLOC, sizeof(*event));
	if (!event)
		return;
	event->bytes = min_t(size_t, bytes, U32_MAX);
	event->site = site;
	event->failed = !memory;
	event_commit(recording);
}

ADAPT(kmalloc, record_alloc)
ADAPT(kmem_cache_alloc, record_alloc)
ADAPT(kmalloc_node, record_alloc)
ADAPT(kmem_cache_alloc_node, record_alloc)

static const struct probe probes[] = {
	ADAPTED_PROBE(kmalloc),
	ADAPTED_PROBE(kmem_cache_alloc),
#ifdef HAVE_NODE_ALLOC_EVENTS
	ADAPTED_PROBE(kmalloc_node),
	ADAPTED_PROBE(kmem_cache_alloc_node),
#endif
	{},
};

const struct probe_set alloc_probes = {
	.needs = RTMON_CLASS(CLASS_ALLOC),
	.probes = probes,
};
