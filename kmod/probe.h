/* SPDX-License-Identifier: MIT */
/* Tables of probes, and attaching those that a recording asks for. */
#ifndef RTMON_PROBE_H
#define RTMON_PROBE_H

#include <linux/tracepoint.h>

#include "event.h"

struct probe {
	const char *tracepoint;
	void *function; /* its first argument is the recording */
};

/*
 * These build only if the function has the tracepoint's prototype in this
 * kernel's headers.  Where prototypes have changed, the compiler picks the one
 * that fits, whatever the version number says.
 */
#define PROBE_CASE(function) void (*)(typeof(&function)) : function
#define PROBE_OF(name, ...)                                        \
	{                                                          \
#name, _Generic(&check_trace_callback_type_##name, \
				__VA_ARGS__)                       \
	}
#define PROBE(name, function) PROBE_OF(name, PROBE_CASE(function))
#define PROBE_EITHER(name, one, other) \
	PROBE_OF(name, PROBE_CASE(one), PROBE_CASE(other))

struct probe_set {
	u32 needs; /* all of these features */
	u32 unless; /* and none of these */
	const struct probe *probes; /* ends with an empty one */
	/* For what is not a tracepoint.  -ENOENT reports @name as missing. */
	const char *name;
	int (*attach)(struct recording *recording);
	/* Called once no tracepoint can fire, whether or not attach was. */
	void (*detach)(struct recording *recording);
};

extern const struct probe_set intr_probes, vector_probes, task_probes,
	rename_probes, target_probes, lock_probes, signal_probes, timer_probes,
	syscall_probes, syscall_all_args_probes, vm_probes, fault_probes,
	disk_probes, net_probes, alloc_probes;

int probes_attach(struct recording *recording, struct rtmon_setup *setup);
void probes_detach(struct recording *recording);

/* Keeps the count that the module's parameter `probes` shows. */
void probes_count(int change);

int faults_init(void);
void faults_exit(void);

#endif
