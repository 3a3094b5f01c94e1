/* SPDX-License-Identifier: MIT */
/* Explains many cycles of one scan, at less cost than each by itself would have. */
#ifndef WHY_EXPLAINER_H
#define WHY_EXPLAINER_H

#include "viewer/why/explain.h"

struct explainer;

struct explainer *explainer_new(const struct cycle_scan *scan);
void explainer_free(struct explainer *explainer);

/*
 * As explain_cycle(), for a cycle of any of the scan's loops, over the part that
 * @measure names.  It is quickest if the cycles come in the order of their releases.
 * The result is good until the next call.
 */
const struct explanation *explainer_explain(struct explainer *explainer,
					    const struct loop *loop,
					    const struct cycle *cycle,
					    enum cycle_measure measure);

#endif
