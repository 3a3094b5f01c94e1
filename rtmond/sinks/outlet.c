// SPDX-License-Identifier: MIT
#include "rtmond/sinks/outlet.h"

#include <sys/utsname.h>

#include "rtmond/classes.h"
#include "rtmond/config.h"
#include "rtmond/machine.h"

static int write_through(void *arg, const struct iovec parts[2])
{
	struct outgoing *log = arg;
	struct outlet *outlet = log->outlet;

	if (!outlet->error)
		outlet->error = outlet->ops->write(outlet, log->which, parts);
	if (!outlet->error)
		outlet->bytes += parts[0].iov_len + parts[1].iov_len;
	return outlet->error;
}

static char *recorded_cpus(const struct recording_config *config, int which)
{
	if (!config->kernel)
		return NULL;
	return which < 0 ? cpulist_format(&config->cpus) :
			   new_string("%d", which);
}

void outgoing_begin(struct outgoing *log, struct outlet *outlet, int which,
		    const char *trigger)
{
	const struct recording_config *config = outlet->config;
	cpu_set_t isolated = machine_isolated_cpus();
	cpu_set_t online = machine_cpus("online");
	struct utsname system;
	char *made[] = {
		machine_clocksource(),
		cpulist_format(&isolated),
		cpulist_format(&online),
		recorded_cpus(config, which),
		classes_format(config->classes),
		machine_read_line("/proc/sys/kernel/random/boot_id"),
		which == LOG_NUMBERED && outlet->series ?
			numbered_name(outlet->series, outlet->next_number++) :
			NULL,
	};
	const struct log_fact facts[] = {
		{ "recorder", "rtmond " RTMON_VERSION },
		{ "host", system.nodename },
		{ "boot", *made[5] ? made[5] : NULL },
		{ "kernel", system.release },
		{ "arch", system.machine },
		{ "command", outlet->command },
		{ "clocksource", made[0] },
		{ "isolated", made[1] },
		{ "online", made[2] },
		{ "cpus", made[3] },
		{ "classes", made[4] },
		{ "source", source_name(config->kernel) },
		{ "unended", config->kernel == SOURCE_TRACEFS ? "yes" : NULL },
		{ "missing", outlet->missing },
		{ "trigger", trigger },
		{ FACT_SERIES, made[6] },
		{},
	};

	uname(&system);
	*log = (struct outgoing){ outlet, which };
	if (!outlet->error)
		outlet->error = outlet->ops->open(outlet, which);
	log->writer = log_writer_new_through(write_through, log, facts,
					     config->compress);
	for (size_t i = 0; i < ARRAY_SIZE(made); i++)
		free(made[i]);
}

void outgoing_end(struct outgoing *log)
{
	struct outlet *outlet = log->outlet;

	log_write_end(log->writer);
	log_writer_free(log->writer);
	log->writer = NULL;
	if (!outlet->error)
		outlet->error = outlet->ops->close(outlet, log->which);
}
