// SPDX-License-Identifier: MIT
#include <linux/slab.h>
#include <trace/events/kmem.h>

#include "probe.h"

static void record_alloc(struct recording *recording, unsigned long site,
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

static void on_kmalloc(void *data, unsigned long site, const void *memory,
		       size_t wanted, size_t given, gfp_t flags, int node)
{
	record_alloc(data, site, memory, wanted);
}

static void on_cache_alloc(void *data, unsigned long site, const void *memory,
			   struct kmem_cache *cache, gfp_t flags, int node)
{
	record_alloc(data, site, memory, kmem_cache_size(cache));
}

static const struct probe probes[] = {
	PROBE(kmalloc, on_kmalloc),
	PROBE(kmem_cache_alloc, on_cache_alloc),
	{},
};

const struct probe_set alloc_probes = {
	.needs = RTMON_CLASS(CLASS_ALLOC),
	.probes = probes,
};
