// SPDX-License-Identifier: MIT
/* Lends the recording a table of kernel symbols, if its classes need one. */
#include "rtmond/sources/kallsyms.h"
#include "rtmond/sources/source.h"

#define MODULE_CHECK_NS (NSEC_PER_SEC / 4)

struct namer {
	struct source source;
	u64 checked;
};

static int namer_start(struct source *source, struct error *err)
{
	return 0;
}

static void namer_poll(struct source *source)
{
	struct namer *namer = container_of(source, struct namer, source);
	u64 now;

	if (!source->recording->kallsyms)
		return;
	now = clock_now(RTMON_CLOCK_MONOTONIC);
	if (now - namer->checked >= MODULE_CHECK_NS) {
		kallsyms_refresh(source->recording->kallsyms);
		namer->checked = now;
	}
}

/* The notes are written with the runs that need them. */
static void namer_idle(struct source *source)
{
}

static void namer_close(struct source *source)
{
	kallsyms_close(source->recording->kallsyms);
	source->recording->kallsyms = NULL;
	free(source->missing);
	free(container_of(source, struct namer, source));
}

int kallsyms_source_open(struct recording *recording, struct source **source,
			 struct error *err)
{
	static const struct source_ops ops = {
		.start = namer_start,
		.poll = namer_poll,
		.flush = namer_idle,
		.stop = namer_idle,
		.close = namer_close,
	};
	struct namer *namer = new_zeroed(struct namer, 1);
	struct error why;

	namer->source = (struct source){ &ops, recording, .fd = -1 };
	recording->kallsyms = kallsyms_open("", &why);
	if (!recording->kallsyms && recording->config->kernel)
		namer->source.missing = new_string(
			"not recorded: kernel function names: %s", why.text);
	*source = &namer->source;
	return 0;
}
