// SPDX-License-Identifier: MIT
#include "viewer/why/explainer.h"

struct explainer {
	const struct cycle_scan *scan;
	struct explanation explanation;
	/* These are copies, since an explanation takes its measure from its loop. */
	struct loop loop;
	struct cycle_options options;
};

struct explainer *explainer_new(const struct cycle_scan *scan)
{
	struct explainer *explainer = new_zeroed(struct explainer, 1);

	explainer->scan = scan;
	return explainer;
}

void explainer_free(struct explainer *explainer)
{
	if (!explainer)
		return;
	explanation_free(&explainer->explanation);
	free(explainer);
}

const struct explanation *explainer_explain(struct explainer *explainer,
					    const struct loop *loop,
					    const struct cycle *cycle,
					    enum cycle_measure measure)
{
	explanation_free(&explainer->explanation);
	explainer->explanation = (struct explanation){};
	explainer->options = *loop->options;
	explainer->options.measure = measure;
	explainer->loop = *loop;
	explainer->loop.options = &explainer->options;
	explain_cycle_of(&explainer->explanation, explainer->scan,
			 &explainer->loop, cycle);
	return &explainer->explanation;
}
