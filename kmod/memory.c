// SPDX-License-Identifier: MIT
#include <linux/mm.h>
#include <linux/sched/signal.h>
#include <linux/slab.h>
#include <linux/vmalloc.h>

#include "memory.h"

#define GFP_OR_FAIL (GFP_KERNEL | __GFP_RETRY_MAYFAIL | __GFP_NOWARN)
#define GFP_IF_FREE \
	((GFP_KERNEL & ~__GFP_RECLAIM) | __GFP_NOMEMALLOC | __GFP_NOWARN)

/*
 * Smaller allocations are freed to a list of the CPU's, which Linux 6.1 lets grow to
 * tens of megabytes and then empties in one go, for milliseconds.
 */
#define RUN_ORDER (PAGE_ALLOC_COSTLY_ORDER + 1)
/*
 * To make a run the kernel may move a program's pages.  That is the lesser stall,
 * except on PREEMPT_RT, where emptying the list can be preempted.
 */
#define GFP_RUN (IS_ENABLED(CONFIG_PREEMPT_RT) ? GFP_IF_FREE : GFP_OR_FAIL)

void memory_limit_refill(void)
{
	free_page(__get_free_page(GFP_IF_FREE));
}

static struct page *take_page(int node)
{
	cond_resched();
	memory_limit_refill();
	if (fatal_signal_pending(current))
		return NULL;
	return alloc_pages_node(node, GFP_OR_FAIL | __GFP_ZERO, 0);
}

/* Returns a compound page of at most @wanted pages if it can, or else one page. */
static struct page *take_run(int node, size_t wanted)
{
	struct page *run = NULL;

	cond_resched();
	if (wanted >= BIT(RUN_ORDER))
		run = alloc_pages_node(node,
				       GFP_RUN | __GFP_THISNODE | __GFP_COMP |
					       __GFP_ZERO,
				       RUN_ORDER);
	return run ?: take_page(node);
}

static void give_back(struct page *page)
{
	__free_pages(page, compound_order(page));
	cond_resched();
}

void *memory_alloc_block(size_t size)
{
	size_t count = DIV_ROUND_UP(size, PAGE_SIZE), taken = 0;
	struct page **pages = kmalloc_array(count, sizeof(*pages), GFP_OR_FAIL);
	void *block = NULL;

	if (!pages)
		return NULL;
	while (taken < count && (pages[taken] = take_page(NUMA_NO_NODE)))
		taken++;
	if (taken == count)
		block = vmap(pages, count, VM_MAP, PAGE_KERNEL);
	while (!block && taken)
		give_back(pages[--taken]);
	kfree(pages);
	return block;
}

void memory_free_block(void *block, size_t size)
{
	if (!block)
		return;
	for (size_t at = 0; at < size; at += PAGE_SIZE)
		give_back(vmalloc_to_page(block + at));
	vunmap(block);
}

u8 **memory_alloc_pages(size_t count, int node)
{
	u8 **pages = memory_alloc_block(count * sizeof(*pages));

	for (size_t taken = 0; pages && taken < count;) {
		struct page *run = take_run(node, count - taken);

		if (!run) {
			memory_free_pages(pages, count);
			return NULL;
		}
		for (size_t i = 0; i < compound_nr(run); i++)
			pages[taken++] = page_address(run) + i * PAGE_SIZE;
	}
	return pages;
}

void memory_free_pages(u8 **pages, size_t count)
{
	for (size_t i = 0; pages && i < count && pages[i];) {
		struct page *run = virt_to_page(pages[i]);

		i += compound_nr(run);
		give_back(run);
	}
	memory_free_block(pages, count * sizeof(*pages));
}
