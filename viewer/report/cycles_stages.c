// SPDX-License-Identifier: MIT
/* The table of a chain's stages. */
#include "viewer/report/cycles.h"

#include "viewer/report/table.h"
#include "viewer/text/wrap.h"

static void add_share(struct report_table *table, int per_mille)
{
	if (per_mille < 0)
		text_char(table_cell(table), '-');
	else
		text_printf(table_cell(table), "%d.%d%%", per_mille / 10,
			    per_mille % 10);
}

static void add_stage(struct report_table *table, const struct stages *stages,
		      const struct stage *stage)
{
	text_stage(&table->cells, stage);
	text_add(&table->cells, stage->is_inferred ? " (inferred)" : "");
	table_duration(table, stage->kind == STAGE_QUEUED ?
				      NO_TIME :
				      stages_usual_ns(stages, stage));
	add_share(table, stages_share(stages, stage, OF_USUAL));
	table_duration(table, stage->worst_ns);
	add_share(table, stages_share(stages, stage, OF_LATE));
}

static void put_remarks(struct text *out, const struct run_thread *thread,
			const char *indent)
{
	const struct stages *stages = &thread->stages;
	struct text words = {};

	if (stages->all.at[stages->all.count - 1].kind == STAGE_QUEUED)
		text_add(
			&words,
			"A queued cycle began behind an earlier one, and is not divided. ");
	if (thread->late > stages->cycles[OF_LATE]) {
		text_add(&words, "The stages leave out ");
		text_grouped(&words, thread->late - stages->cycles[OF_LATE]);
		text_add(&words,
			 " of the late cycles, whose chain is unknown. ");
	}
	if (words.count) {
		words.count--;
		text_add(out, indent);
		wrap_line(out, text_string(&words), wrap_output_width());
	}
	text_free(&words);
}

/* Whether a later thread's table covers @thread, and has at least as many late cycles. */
static bool is_mid_chain(const struct whole_run *run,
			 const struct run_thread *thread)
{
	array_for_each(entry, &run->threads) {
		const struct run_thread *later = *entry;

		if (later->late < thread->late ||
		    later->stages.all.count <= thread->stages.all.count ||
		    !stages_are_shown(&later->stages, later->cycles))
			continue;
		array_for_each(stage, &later->stages.all)
			if (stage->kind == STAGE_THREAD &&
			    stage->tid == thread->tid)
				return true;
	}
	return false;
}

void cycles_put_stages(struct text *out, const struct whole_run *run,
		       const struct run_thread *thread, const char *indent)
{
	const struct stages *stages = &thread->stages;
	struct report_table table = {};

	if (!stages_are_shown(stages, thread->cycles) ||
	    is_mid_chain(run, thread))
		return;
	text_add(table_row(&table), indent);
	text_add(&table.cells, "stage\tusual\tshare\tworst\tshare when late");
	array_for_each(stage, &stages->all) {
		text_add(table_row(&table), indent);
		add_stage(&table, stages, stage);
	}
	table_print(&table, out);
	put_remarks(out, thread, indent);
}
