// SPDX-License-Identifier: MIT
#include "lib/cycles/releases.h"

#include "lib/cycles/thresholds.h"

/* A thread asks about its first releases only once its loop is learned. */
#define RECENT_RELEASES (2 * LEARNING_WAITS)

struct release_source *releases_source(struct releases *releases, u32 source)
{
	if (source <= NO_LABEL) {
		while (unlikely(releases->of_labels.count <= source))
			*array_push(&releases->of_labels) =
				(struct release_source){};
		return &releases->of_labels.at[source];
	}
	source -= SOURCE_OF_TASK(0);
	while (unlikely(releases->of_tasks.count <= source))
		*array_push(&releases->of_tasks) = (struct release_source){};
	return &releases->of_tasks.at[source];
}

u64 releases_add(struct releases *releases, u32 id, s64 ns)
{
	struct release_source *source = releases_source(releases, id);

	if (source->recent.count < RECENT_RELEASES)
		array_push(&source->recent);
	source->recent.at[source->count % RECENT_RELEASES] = ns;
	return ++source->count;
}

void releases_free(struct releases *releases)
{
	array_for_each(source, &releases->of_labels)
		free(source->recent.at);
	array_for_each(source, &releases->of_tasks)
		free(source->recent.at);
	free(releases->of_labels.at);
	free(releases->of_tasks.at);
}

s64 releases_time(const struct release_source *source, u64 number)
{
	return source->recent.at[(number - 1) % RECENT_RELEASES];
}

struct release releases_after(struct releases *releases,
			      const struct release *earlier, u64 count)
{
	const struct release_source *source =
		releases_source(releases, earlier->source);
	u64 oldest = releases_oldest(source);
	struct release later = *earlier;

	later.number += count;
	later.behind = true;
	later.may_be_stop = false;
	later.inferences = 0;
	if (later.number >= oldest) {
		later.ns = releases_time(source, later.number);
		return later;
	}
	later.ns += (releases_time(source, oldest) - earlier->ns) /
		    (s64)(oldest - earlier->number) * (s64)count;
	later.inferences = INFERS_PERIOD;
	return later;
}
