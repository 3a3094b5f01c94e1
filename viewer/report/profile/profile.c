// SPDX-License-Identifier: MIT
#include "viewer/report/profile/profile.h"

#include <errno.h>

#define DEFAULT_TOP 25

static void take_note(const struct log_record *record, void *arg)
{
	const struct rec_sampler *note = record->data;
	struct profile *profile = arg;
	char *rest;

	if (record->id != EV_SAMPLER)
		return;
	profile->sampler_count++;
	if (note->sampler != profile->sampler || profile->names)
		return;
	profile->period = note->period;
	profile->call_graph = note->call_graph;
	profile->names = rest =
		must(strndup(note->counters, note->counters_size));
	while (rest && profile->counter_count < PROFILE_MAX_COUNTERS)
		profile->counters[profile->counter_count++] =
			strsep(&rest, "+");
}

static int find_sampler(struct profile *profile, const struct report *report,
			struct error *err)
{
	log_for_each_note(model_log(report->model), 0, take_note, profile);
	if (!profile->sampler_count)
		return error_set(
			err, -ENOENT,
			"%s has no samples: record with rtmond -m +profile, or with --sample",
			report->input->path);
	if (!profile->names)
		return error_set(err, -ENOENT, "%s has only samplers 0 to %u",
				 report->input->path,
				 profile->sampler_count - 1);
	return 0;
}

static void take_sample(struct profile *profile, const struct report *report,
			const struct event *event)
{
	const struct rec_sample_user *sample = event->record.data;
	size_t read = MIN(sample->counts_size / sizeof(u64),
			  profile->counter_count - 1);
	struct location frames[MAX_STACK_FRAMES];
	size_t count;

	if (sample->sampler != profile->sampler)
		return;
	count = symbols_stack(report->symbols, &event->record,
			      profile->tally.by_line ? LOOKUP_LINE : 0, frames);
	tally_add(&profile->tally,
		  model_task_name(report->model, event->task, event->record.ns),
		  frames, count);
	for (size_t i = 0; i < read; i++)
		profile->sums[i + 1] += sample->counts[i];
}

static void take_events(struct profile *profile, const struct report *report)
{
	struct replay *replay = replay_new(report->model);
	const struct event *event;

	while ((event = replay_next(replay)) &&
	       event->record.ns <= report->to_ns) {
		u8 id = event->record.id;

		if (id == EV_DROPPED && event->record.origin == ORIGIN_SAMPLER)
			profile->lost += report_dropped(report, event);
		else if ((id == EV_SAMPLE_USER || id == EV_SAMPLE_KERNEL) &&
			 report_has_event(report, event))
			take_sample(profile, report, event);
	}
	replay_free(replay);
	tally_sort(&profile->tally);
}

static size_t count_or(const char *text, size_t otherwise)
{
	return text ? MIN(strtoul(text, NULL, 10), INT32_MAX) : otherwise;
}

int report_profile(struct report *report, struct error *err)
{
	const struct request *request = report->request;
	struct profile profile = {
		.sampler = count_or(request->sampler, 0),
		.top = count_or(request->top,
				request->json ? SIZE_MAX : DEFAULT_TOP),
		.tally.by_line = request->lines,
	};
	int ret = find_sampler(&profile, report, err);

	if (ret < 0)
		return ret;
	take_events(&profile, report);
	profile.top = MIN(profile.top, profile.tally.entries.count);
	if (request->json)
		profile_print_json(&profile, report, &report->out);
	else if (request->folded)
		profile_print_folded(&profile, &report->out);
	else
		profile_print_top(&profile, &report->out);
	tally_free(&profile.tally);
	free(profile.names);
	return 0;
}
