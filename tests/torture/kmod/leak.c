// SPDX-License-Identifier: MIT
/* Leaks memory as it loads, to show that a leak would be found. */
#include <linux/module.h>
#include <linux/slab.h>

/* Many, since a stale copy of one pointer may lie on some stack. */
#define LEAKS 16

static void *last;

static int __init plant_leaks(void)
{
	for (int i = 0; i < LEAKS; i++)
		WRITE_ONCE(last, kzalloc(777, GFP_KERNEL));
	return 0;
}

module_init(plant_leaks);
MODULE_DESCRIPTION("Leaks memory");
MODULE_LICENSE("Dual MIT/GPL");
