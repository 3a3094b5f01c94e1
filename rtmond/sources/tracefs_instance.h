/* SPDX-License-Identifier: MIT */
/* An ftrace instance of rtmond's own, with a recording's events enabled. */
#ifndef RTMOND_SOURCES_TRACEFS_INSTANCE_H
#define RTMOND_SOURCES_TRACEFS_INSTANCE_H

#include <tracefs.h>

#include "lib/log/dictionary.h"
#include "rtmond/config.h"

struct instance {
	struct tracefs_instance *files;
	struct tep_handle *formats; /* of the enabled events */
	int lifeline;
	/* The class of each enabled event, by its id; see instance_class_of(). */
	ARRAY(u8) classes;
	char *lacks; /* the events that this kernel has not; or NULL */
};

/* Whether this process could open one.  It mounts and makes nothing. */
int instance_check(struct error *err);

/* It is not tracing yet.  A failure leaves nothing behind. */
int instance_open(struct instance *instance,
		  const struct recording_config *config, struct error *err);
/* Every CPU's buffer must be closed first. */
void instance_close(struct instance *instance);

static inline enum record_class
instance_class_of(const struct instance *instance, unsigned int id)
{
	return id < instance->classes.count ? instance->classes.at[id] :
					      CLASS_META;
}

#endif
