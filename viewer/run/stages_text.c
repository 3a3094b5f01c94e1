// SPDX-License-Identifier: MIT
#include "viewer/run/stages.h"

#include "viewer/text/describe.h"
#include "viewer/text/json.h"

static const char *const kinds[] = {
	[STAGE_TIMER] = "timer",   [STAGE_INTERRUPT] = "interrupt",
	[STAGE_THREAD] = "thread", [STAGE_FURTHER] = "further",
	[STAGE_OWN] = "thread",	   [STAGE_QUEUED] = "queued",
};

void text_stage(struct text *text, const struct stage *stage)
{
	if (stage->kind == STAGE_INTERRUPT && stage->name)
		text_add(text, "interrupt ");
	if (stage->name)
		text_untrusted(text, stage->name, SIZE_MAX);
	else
		text_add(text, kinds[stage->kind]);
	if (stage->kind == STAGE_FURTHER)
		text_add(text, " threads");
	if (stage->tid != NO_TID)
		text_printf(text, " %u", stage->tid);
}

static void json_share(struct text *out, const char *key, int per_mille)
{
	if (per_mille < 0) {
		json_null(out, key);
		return;
	}
	json_key(out, key);
	text_printf(out, "%d.%03d,", per_mille / 1000, per_mille % 1000);
}

static void json_stage(struct text *out, const struct stages *stages,
		       const struct stage *stage)
{
	json_open(out, NULL, '{');
	json_string(out, "kind", kinds[stage->kind]);
	json_string(out, "name", stage->name);
	json_optional(out, "tid", stage->tid, NO_TID);
	json_optional(out, "usual_ns", stages_usual_ns(stages, stage), NO_TIME);
	json_share(out, "usual_share", stages_share(stages, stage, OF_USUAL));
	json_signed(out, "worst_ns", stage->worst_ns);
	json_signed(out, "worst_at_ns", stage->worst_at_ns);
	json_share(out, "late_share", stages_share(stages, stage, OF_LATE));
	json_bool(out, "inferred", stage->is_inferred);
	json_close(out, '}');
}

void json_stages(struct text *out, const struct stages *stages, u64 cycles)
{
	json_open(out, "stages", '[');
	if (stages_are_shown(stages, cycles))
		array_for_each(stage, &stages->all)
			json_stage(out, stages, stage);
	json_close(out, ']');
}
