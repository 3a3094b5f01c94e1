// SPDX-License-Identifier: MIT
/* Lends the recording a table of kernel symbols, if its classes need one. */
#include "rtmond/core/kallsyms.h"
#include "rtmond/sources/source.h"

#define MODULE_CHECK_NS (NSEC_PER_SEC / 4)

struct kallsyms_source {
	struct source source;
	u64 checked;
};

static int symbols_start(struct source *source, struct error *err)
{
	return 0;
}

static void symbols_poll(struct source *source)
{
	struct kallsyms_source *symbols =
		container_of(source, struct kallsyms_source, source);
	u64 now;

	if (!source->recording->kallsyms)
		return;
	now = clock_now(RTMON_CLOCK_MONOTONIC);
	if (now - symbols->checked >= MODULE_CHECK_NS) {
		kallsyms_refresh(source->recording->kallsyms);
		symbols->checked = now;
	}
}

/* The notes are written with the runs that need them. */
static void symbols_idle(struct source *source)
{
}

static void symbols_close(struct source *source)
{
	kallsyms_close(source->recording->kallsyms);
	source->recording->kallsyms = NULL;
	free(source->missing);
	free(container_of(source, struct kallsyms_source, source));
}

int kallsyms_source_open(struct recording *recording, struct source **source,
			 struct error *err)
{
	static const struct source_ops ops = {
		.start = symbols_start,
		.poll = symbols_poll,
		.flush = symbols_idle,
		.stop = symbols_idle,
		.close = symbols_close,
	};
	struct kallsyms_source *symbols = new_zeroed(struct kallsyms_source, 1);
	struct error why;

	symbols->source = (struct source){ &ops, recording, .fd = -1 };
	recording->kallsyms = kallsyms_open("", &why);
	if (!recording->kallsyms && recording->config->kernel)
		symbols->source.missing = new_string(
			"not recorded: kernel function names: %s", why.text);
	*source = &symbols->source;
	return 0;
}
