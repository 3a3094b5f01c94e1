/* SPDX-License-Identifier: MIT */
#ifndef WHY_STOLEN_H
#define WHY_STOLEN_H

#include "viewer/why/explain.h"

/* Gives a late timer to firmware or a hypervisor, where their counters show it. */
void stolen_name(struct explanation *explanation,
		 struct state_history *history);

#endif
