/* SPDX-License-Identifier: MIT */
/*
 * A redacted report is judged on the whole logs, because the finder needs names and
 * addresses: a redacted log can have shorter cycles, or none.  Only numbers come from
 * that judgement.  All words about a cycle come from a redacted copy of its log.
 */
#ifndef HTML_REDACTION_H
#define HTML_REDACTION_H

#include "viewer/report/html/explained.h"

/* All zeros is a closed one. */
struct html_redacted_log {
	int fd;
	struct model *model;
	struct symbols *symbols;
	struct cycle_scan *scan;
	struct explainer *explainer;
	struct explanation interval;
};

int html_redacted_log_open(struct html_redacted_log *copy,
			   const struct run_part *part, struct error *err);
/* Sets what @sources show, which is good until the next call. */
void html_redacted_log_explain(struct html_redacted_log *copy,
			       const struct cycle_place *place,
			       struct html_sources *sources);
void html_redacted_log_close(struct html_redacted_log *copy);

/* Takes every name out of a run that has been read, with its paths and its options. */
void html_redact_run(struct whole_run *run);

#endif
