/* SPDX-License-Identifier: MIT */
/* How the tail's sorter puts an explained cycle into a group. */
#ifndef RUN_TAIL_GROUPS_H
#define RUN_TAIL_GROUPS_H

#include "viewer/run/tail.h"
#include "viewer/text/why/answer.h"

/*
 * Finds or adds the group of the cycle that @answer is about, which is at @place.  The
 * answer need not be written.  The caller counts the cycle.
 */
struct tail_group *tail_group_of(struct tail *tail, const struct answer *answer,
				 const struct cycle_place *place);

#endif
