/* SPDX-License-Identifier: MIT */
/* Gives each interrupt one of IRIXview's levels. */
#ifndef RTMOND_SOURCES_LEVELS_H
#define RTMOND_SOURCES_LEVELS_H

#include <rtmon/record.h>

#include "lib/base/alloc.h"

struct device_irq {
	u32 irq;
	u8 level;
};

/* What sysfs says of devices' IRQs, read when first needed.  Starts zeroed. */
struct device_irqs {
	bool loaded;
	ARRAY(struct device_irq) known;
};

u8 levels_find(const struct rec_label *label, struct device_irqs *devices);
void device_irqs_free(struct device_irqs *devices);

#endif
