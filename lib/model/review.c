// SPDX-License-Identifier: MIT
#include "lib/model/review.h"

void model_review(struct model *model)
{
}

bool model_infers(const struct model *model, enum activity activity)
{
	return false;
}

bool model_infers_ready_cpu(const struct model *model)
{
	return false;
}

u64 model_contradictions(const struct model *model)
{
	return 0;
}
