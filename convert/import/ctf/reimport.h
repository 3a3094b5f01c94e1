/* SPDX-License-Identifier: MIT */
/* Reads our own export back into the records that it was made of. */
#ifndef CONVERT_IMPORT_CTF_REIMPORT_H
#define CONVERT_IMPORT_CTF_REIMPORT_H

#include "convert/ctf/schema.h"
#include "convert/import/ctf/extra_runs.h"
#include "convert/import/ctf/event.h"
#include "convert/import/subprocess.h"

/* Says which member of a class of events holds each field of its record. */
struct reimport_plan {
	u8 id; /* EV_PADDING if it stands for no record */
	bool is_lttng; /* it has LTTng's name, and so its priorities */
	/* A member is NULL for a field that the class lacks. */
	const char *members[MAX_FIELDS];
};

struct reimport_reader {
	struct translator *translator;
	u64 start_ns; /* of the log that was exported */
	u8 level; /* of the interrupt being read */
	ARRAY(struct reimport_plan) plans;
	struct map plan_places;
	struct text tail;
};

/* reimport.c */
int reimport_run(struct ctf_merge *merge, struct subprocess *subprocess,
		 u64 bytes, struct error *err);

/* reimport_fields.c */
const struct reimport_plan *reimport_plan_of(struct reimport_reader *reader,
					     const struct ctf_event *event);
/* Fills reader->tail, and all but the head of @record, which must be zeroed. */
void reimport_read_fields(struct reimport_reader *reader,
			  const struct ctf_event *event,
			  const struct reimport_plan *plan, void *record);

#endif
