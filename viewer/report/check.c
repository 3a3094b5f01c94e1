// SPDX-License-Identifier: MIT
/* rtview check: is the log whole, and does it account for every event? */
#include "viewer/report/report.h"
#include "viewer/text/anomalies.h"
#include "viewer/text/omissions.h"

#define MOST_CHANGES_LISTED 16

struct cpu_account {
	u64 events;
	u64 dropped;
	bool has_total;
	struct rec_total total;
};

struct check {
	struct report *report;
	u64 events; /* these two are of the selection */
	u64 dropped;
	bool has_uncounted; /* a loss that has no count */
	u64 undecodable;
	bool has_hotplug;
	struct cpu_account cpus[MAX_CPUS];
	const struct anomalies *anomalies;
	ARRAY(struct text) problems;
	ARRAY(struct text) remarks; /* findings that do not fail the check */
};

static void take_total(const struct log_record *note, void *arg)
{
	const struct rec_total *total = note->data;
	struct check *check = arg;

	if (note->id != EV_TOTAL || total->cpu >= MAX_CPUS)
		return;
	check->cpus[total->cpu].has_total = true;
	check->cpus[total->cpu].total = *total;
}

static struct text *remark(struct check *check)
{
	return memset(array_push(&check->remarks), 0, sizeof(struct text));
}

static void remark_on_clocksource(struct check *check,
				  const struct event *event)
{
	const struct rec_clocksource *change = event->record.data;
	struct text *text;

	if (check->remarks.count == MOST_CHANGES_LISTED)
		return;
	text = remark(check);
	text_add(text, "by ");
	text_seconds(text, event->record.ns, 6);
	text_add(text, " s the kernel's clocksource changed to ");
	text_untrusted(text, change->name, change->name_size);
}

static void count(struct check *check, const struct event *event)
{
	const struct log_record *record = &event->record;
	const struct rec_dropped *dropped = record->data;

	check->events += report_has_event(check->report, event);
	check->has_hotplug |= record->id == EV_CPU_OFFLINE;
	if (record->id == EV_CLOCKSOURCE) {
		remark_on_clocksource(check, event);
	} else if (record->id == EV_UNKNOWN) {
		check->undecodable++;
	} else if (record->id == EV_DROPPED) {
		check->dropped += report_dropped(check->report, event);
		check->has_uncounted |= !record_dropped_count(dropped) &&
					report_has_loss(check->report, event);
		if (dropped->source == LOSS_CPU && record->cpu != NO_CPU)
			check->cpus[record->cpu].dropped +=
				record_dropped_count(dropped);
	} else if (record->origin == ORIGIN_CPU && record->cpu != NO_CPU) {
		check->cpus[record->cpu].events++;
	}
}

static struct text *problem(struct check *check)
{
	return memset(array_push(&check->problems), 0, sizeof(struct text));
}

/*
 * Whether only one program's times are wrong.  A program can spoil its own
 * pool; and the module reads the same counter, so it would have seen a real
 * fault.
 */
static bool is_programs_own(const struct check *check,
			    const struct anomaly *anomaly)
{
	return anomaly->pid != NO_TID &&
	       fact_has_word(log_fact(model_log(check->report->model),
				      "source"),
			     "module");
}

static void judge_clock(struct check *check)
{
	struct text steps = {}, *text;

	array_for_each(anomaly, &check->anomalies->list) {
		if (anomaly_is_doubt(anomaly)) {
			text = is_programs_own(check, anomaly) ? remark(check) :
								 problem(check);
			text_add(text, "its clock is in doubt: ");
			text_anomaly(text, anomaly);
		} else if (anomaly->cause == ANOMALY_RESTART) {
			text = remark(check);
			text_anomaly(text, anomaly);
			text_add(
				text,
				", as in a short suspend; the times allow for that");
		}
	}
	if (!text_steps_back(&steps, check->anomalies))
		return;
	text_add(&steps, "; the events there are held at the time before");
	*remark(check) = steps;
}

/* Where only a kind of event or a CPU is left out, the log is whole as recorded. */
static bool misses_switches(const struct model *model)
{
	const u64 *counts = model_get_review(model)->contradictions;

	return counts[MISSED_SWITCH] ||
	       (counts[MISSED_RUN] && !model_omits(model, OMITS_CPUS));
}

static void judge_states(struct check *check)
{
	const struct model *model = check->report->model;
	u64 count = model_contradictions(model);
	u64 at_edges = model_get_review(model)->at_edges;
	struct text *text;

	if (count) {
		text = misses_switches(model) ? problem(check) : remark(check);
		text_add(text, "it has ");
		text_grouped(text, count);
		text_printf(
			text,
			" contradiction%s: later events show that it misses ",
			count == 1 ? "" : "s");
		text_contradictions(text, model);
		if (check->has_hotplug)
			text_add(
				text,
				"; the kernel traces nothing on a CPU that is going offline or coming back");
	}
	if (at_edges) {
		text = remark(check);
		text_add(text, "it misses ");
		text_grouped(text, at_edges);
		text_printf(
			text,
			" event%s where its tracer was starting or stopping",
			at_edges == 1 ? "" : "s");
	}
	for_each_omission(omission, model)
		check->remarks.count -=
			!text_omission(remark(check), model, omission);
}

static void judge(struct check *check, const struct log_status *status)
{
	if (status->cut)
		text_add(problem(check),
			 "it is cut short, or is still being written");
	if (status->damaged_chunks)
		text_printf(
			problem(check),
			"it has %u damaged chunk%s, the first at byte %" PRIu64,
			status->damaged_chunks,
			status->damaged_chunks == 1 ? "" : "s",
			status->first_damage_offset);
	if (check->report->input->damaged)
		text_add(problem(check), "one of its files is damaged");
	if (report_is_partial(check->report))
		text_add(problem(check), "not all of it could be imported");
	if (check->undecodable)
		text_printf(
			problem(check),
			"%" PRIu64
			" of its chunks end in a record that no dictionary has",
			check->undecodable);
	if (report_hides_losses(check->report))
		text_add(
			remark(check),
			"perf may not have passed on all its lost events: `perf report --stats` counts them, and `perf script --show-lost-events` places some");
	judge_clock(check);
	judge_states(check);
	for (int cpu = 0; cpu < MAX_CPUS; cpu++) {
		const struct cpu_account *account = &check->cpus[cpu];

		if (account->has_total &&
		    CPU_ISSET(cpu, model_cpus(check->report->model)) &&
		    (account->events + account->dropped !=
			     account->total.produced ||
		     account->dropped != account->total.dropped))
			text_printf(
				problem(check),
				"CPU %d produced %llu events and dropped %llu, but the log has %" PRIu64
				" and counts %" PRIu64 " as dropped",
				cpu, account->total.produced,
				account->total.dropped, account->events,
				account->dropped);
	}
}

static void put_json(struct check *check, const struct log_status *status)
{
	struct text *out = &check->report->out;

	json_open(out, NULL, '{');
	json_bool(out, "ok", !check->problems.count);
	json_bool(out, "cut", status->cut);
	json_unsigned(out, "damaged_chunks", status->damaged_chunks);
	json_unsigned(out, "events", check->events);
	json_unsigned(out, "dropped", check->dropped);
	json_bool(out, "losses_unknown", report_hides_losses(check->report));
	json_open(out, "cpus", '[');
	for_each_cpu(cpu, model_cpus(check->report->model)) {
		const struct cpu_account *account = &check->cpus[cpu];

		if (!report_has_cpu(check->report, cpu))
			continue;
		json_open(out, NULL, '{');
		json_signed(out, "cpu", cpu);
		json_unsigned(out, "events", account->events);
		json_unsigned(out, "dropped", account->dropped);
		json_optional(
			out, "produced",
			account->has_total ? (s64)account->total.produced : -1,
			-1);
		json_close(out, '}');
	}
	json_close(out, ']');
	json_clock(out, check->anomalies);
	json_omissions(out, check->report->model);
	json_open(out, "remarks", '[');
	array_for_each(text, &check->remarks)
		json_string(out, NULL, text_string(text));
	json_close(out, ']');
	json_open(out, "problems", '[');
	array_for_each(text, &check->problems)
		json_string(out, NULL, text_string(text));
	json_close(out, ']');
	json_close(out, '}');
	json_finish(out);
}

static void put_text(struct check *check)
{
	struct text *out = &check->report->out;

	text_untrusted(out, check->report->input->path, SIZE_MAX);
	text_add(out, check->problems.count ? ": FAILED; " : ": ok; ");
	text_grouped(out, check->events);
	text_add(out, check->events == 1 ? " event, " : " events, ");
	report_put_dropped(check->report, check->dropped, check->has_uncounted);
	text_char(out, '\n');
	array_for_each(text, &check->problems)
		text_printf(out, "  %s\n", text_string(text));
	array_for_each(text, &check->remarks)
		text_printf(out, "  %s\n", text_string(text));
}

int report_check(struct report *report, struct error *err)
{
	const struct log *log = model_log(report->model);
	struct replay *replay = replay_new(report->model);
	struct check *check = new_zeroed(struct check, 1);
	const struct event *event;
	struct log_status status;
	bool sound;

	check->report = report;
	log_for_each_note(log, 0, take_total, check);
	while ((event = replay_next(replay)))
		count(check, event);
	replay_free(replay);

	status = log_status(log);
	check->anomalies = log_anomalies(log);
	judge(check, &status);
	if (report->request->json)
		put_json(check, &status);
	else
		put_text(check);
	sound = !check->problems.count;
	array_for_each(text, &check->problems)
		text_free(text);
	array_for_each(text, &check->remarks)
		text_free(text);
	free(check->problems.at);
	free(check->remarks.at);
	free(check);
	return sound ? EXIT_SUCCESS : EXIT_FAILURE;
}
