/* SPDX-License-Identifier: MIT */
#ifndef MODEL_REVIEW_H
#define MODEL_REVIEW_H

#include "lib/model/row.h"

void model_review(struct model *model);
bool model_infers(const struct model *model, enum activity activity);
bool model_infers_ready_cpu(const struct model *model);
u64 model_contradictions(const struct model *model);

#endif
