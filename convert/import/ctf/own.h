/* SPDX-License-Identifier: MIT */
/* Reads our own export back into the records that it was made of. */
#ifndef CONVERT_IMPORT_CTF_OWN_H
#define CONVERT_IMPORT_CTF_OWN_H

#include "convert/ctf/schema.h"
#include "convert/import/ctf/aside.h"
#include "convert/import/ctf/event.h"
#include "convert/import/shelter.h"

/* Where a class of events has each field of its record. */
struct own_plan {
	u8 id; /* EV_PADDING if it stands for no record */
	bool is_lttng; /* it has LTTng's name, and so its priorities */
	const char *members[MAX_FIELDS]; /* NULL for one that it lacks */
};

struct own_reader {
	struct translator *translator;
	u64 start_ns; /* of the log that was exported */
	u8 level; /* of the interrupt being read */
	ARRAY(struct own_plan) plans;
	struct map plan_places;
	struct text tail;
};

/* own.c */
int own_import(struct ctf_merge *merge, struct shelter *shelter, u64 bytes,
	       struct error *err);

/* own_fields.c */
const struct own_plan *own_plan_of(struct own_reader *reader,
				   const struct ctf_event *event);
/* Fills @record, which is all zeros, but for its head; and reader->tail. */
void own_read_fields(struct own_reader *reader, const struct ctf_event *event,
		     const struct own_plan *plan, void *record);

#endif
