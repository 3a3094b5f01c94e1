/* SPDX-License-Identifier: MIT */
/* What our export to CTF and its import agree on. */
#ifndef CONVERT_CTF_TERMS_H
#define CONVERT_CTF_TERMS_H

#include <rtmon/record.h>

/* After the log's own origins: an event that only the export has. */
#define ORIGIN_ADDED 255
#define LTTNG_PRIO_0 RECORD_PRIO(100)

/* A log's facts, and their keys in the trace's environment. */
static const struct {
	const char *fact;
	const char *key;
} ctf_facts[] = {
	{ "host", "hostname" },		  { "kernel", "kernel_release" },
	{ "arch", "rtmon_arch" },	  { "recorder", "rtmon_recorder" },
	{ "classes", "rtmon_classes" },	  { "cpus", "rtmon_cpus" },
	{ "online", "rtmon_online" },	  { "isolated", "rtmon_isolated" },
	{ "imported", "rtmon_imported" }, { "partial", "rtmon_partial" },
	{ "unended", "rtmon_unended" },	  { "redacted", "rtmon_redacted" },
};

#endif
