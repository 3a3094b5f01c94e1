// SPDX-License-Identifier: MIT
/* Opens a log, and keeps its facts and notes. */
#include <errno.h>

#include "lib/base/sorted.h"
#include "lib/model/catalog.h"

static const struct label undefined_label = {
	.irq = UNKNOWN_32,
	.vector = UNKNOWN_16,
	.kind = UNKNOWN_8,
	.level = UNKNOWN_8,
};

static void take_label(struct model *model, const struct rec_label *record)
{
	struct label *label;

	if (record->label == NO_LABEL)
		return;
	while (model->labels.count <= record->label)
		*array_push(&model->labels) = undefined_label;
	label = &model->labels.at[record->label];
	free(label->name);
	*label = (struct label){
		.name = record->name_size ?
				must(strndup(record->name, record->name_size)) :
				NULL,
		.irq = record->irq,
		.vector = record->vector,
		.kind = record->kind,
		.level = record->level,
	};
}

/* A replay may have come as far as end_ns, so no new note is dated before that. */
static void take_task(struct model *model, const struct log_record *note)
{
	const struct rec_task *record = note->data;
	size_t size = sizeof(*record) + record->affinity_size;

	if (!record->tid || record->tid == NO_TID)
		return;
	if (map_get(&model->first_notes, record->tid) == MAP_NONE)
		map_put(&model->first_notes, record->tid, model->notes.count);
	*array_push(&model->notes_by_time) = model->notes.count;
	*array_push(&model->notes) = (struct task_note){
		.ns = MAX(note->ns, model->end_ns),
		.read_ns = model->end_ns,
		.record = memcpy(must(malloc(size)), record, size),
	};
}

static void take_note(const struct log_record *note, void *model)
{
	if (note->id == EV_LABEL)
		take_label(model, note->data);
	else if (note->id == EV_TASK)
		take_task(model, note);
}

static int compare_notes(const void *left, const void *right, void *notes)
{
	u32 a = *(const u32 *)left, b = *(const u32 *)right;
	const struct task_note *all = notes;

	return COMPARE(all[a].ns, all[b].ns) ?: COMPARE(a, b);
}

static void take_opening(const struct log_record *first, void *arg)
{
	struct model *model = arg;
	const struct rec_gap *gap = first->data;
	struct cpu_opening *opening;

	if (first->cpu == NO_CPU)
		return;
	opening = &model->openings[first->cpu];
	CPU_SET(first->cpu, &model->cpus);
	if (first->id == EV_CONTEXT) {
		opening->how = OPENS_WITH_CONTEXT;
		memcpy(&opening->context, first->data,
		       sizeof(opening->context));
	} else if (first->id != EV_GAP || gap->cause != GAP_CUT) {
		opening->how = OPENS_DAMAGED;
	}
}

static bool fact_cpus(const struct model *model, const char *key,
		      cpu_set_t *set)
{
	const char *list = log_fact(model->log, key);
	struct error err;

	if (list && !cpulist_parse(list, set, &err))
		return true;
	CPU_ZERO(set);
	return false;
}

static unsigned long parse_classes(const char *list)
{
	unsigned long classes = BIT(CLASS_META);

	for (int i = 0; i < CLASS_COUNT; i++)
		if (fact_has_word(list, class_name(i)))
			classes |= BIT(i);
	return classes;
}

/* Every replay starts from these facts, so they are read only once. */
static void take_beginning(struct model *model)
{
	fact_cpus(model, "cpus", &model->cpus);
	if (!fact_cpus(model, "online", &model->online))
		model->online = model->cpus;
	model->classes = parse_classes(log_fact(model->log, "classes"));
	model->imported = log_fact(model->log, "imported");
	model->has_woken = log_fact(model->log, FACT_WOKEN);
	model->unended = log_fact(model->log, "unended");
	model->openings = new_zeroed(struct cpu_opening, MAX_CPUS);
	log_for_each_first_record(model->log, take_opening, model);
	review_begin(model);
}

static void take_growth(struct model *model)
{
	struct log_status status = log_status(model->log);
	size_t known = model->notes.count;

	model->notes_read = log_for_each_note(model->log, model->notes_read,
					      take_note, model);
	if (model->notes.count > known)
		qsort_r(model->notes_by_time.at, model->notes.count,
			sizeof(u32), compare_notes, model->notes.at);
	model->end_ns = MAX(model->end_ns, status.end_ns);
	model->growing &= status.cut;
	if (!model->openings && (model->end_ns || !model->growing))
		take_beginning(model);
}

int model_open(const char *path, bool follow, struct model **opened,
	       struct error *err)
{
	struct model *model;
	struct log *log;
	int ret = log_open(path, &log, err);

	if (ret < 0)
		return ret;
	if (follow)
		log_refresh(log);
	model = new_zeroed(struct model, 1);
	model->log = log;
	model->dictionary = log_dictionary(log);
	model->growing = follow;
	catalog_add_track(model, TRACK_NO_CPU, 0, 0);
	take_growth(model);
	*opened = model;
	return 0;
}

bool model_refresh(struct model *model)
{
	if (!model->growing || !log_refresh(model->log))
		return false;
	take_growth(model);
	return true;
}

void model_stop_following(struct model *model)
{
	model_refresh(model);
	if (!model->growing)
		return;
	log_stop_following(model->log);
	model->growing = false;
	take_growth(model);
}

void model_close(struct model *model)
{
	if (!model)
		return;
	log_close(model->log);
	array_for_each(label, &model->labels)
		free(label->name);
	array_for_each(note, &model->notes)
		free(note->record);
#define FREE(type, name) free(model->name.at);
	CATALOG_ARRAYS(FREE)
#undef FREE
	free(model->labels.at);
	free(model->notes.at);
	free(model->notes_by_time.at);
	free(model->openings);
	map_free(&model->first_notes);
	map_free(&model->last_holders);
	map_free(&model->track_numbers);
	map_free(&model->row_numbers);
	map_free(&model->string_numbers);
	free(model);
}

const struct log *model_log(const struct model *model)
{
	return model->log;
}

const struct dictionary *model_dictionary(const struct model *model)
{
	return model->dictionary;
}

s64 model_end_ns(const struct model *model)
{
	return model->end_ns;
}

s64 model_trigger_ns(const struct model *model)
{
	const char *monotonic = log_fact(model->log, "trigger");
	u64 start = log_status(model->log).start_monotonic_ns;

	return monotonic ? (s64)MIN(strtoull(monotonic, NULL, 10) - start,
				    (u64)model_end_ns(model)) :
			   NO_TIME;
}

const cpu_set_t *model_cpus(const struct model *model)
{
	return &model->cpus;
}

bool model_has_class(const struct model *model, enum record_class class)
{
	return model->classes & BIT(class);
}

const struct label *model_label(const struct model *model, u32 label)
{
	return label < model->labels.count ? &model->labels.at[label] :
					     &undefined_label;
}

int model_parse_time(const struct model *model, const char *text, s64 *ns,
		     struct error *err)
{
	u64 start = log_status(model->log).start_monotonic_ns;
	bool monotonic;
	int ret;

	if (!text)
		return 0;
	monotonic = *text == '@';
	ret = time_parse(text + monotonic, ns, err);
	if (ret < 0)
		return ret;
	if (monotonic)
		*ns -= (s64)MIN(start, INT64_MAX / 2);
	return 0;
}
