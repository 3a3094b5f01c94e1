// SPDX-License-Identifier: MIT
/* LTTng's names and fields for our events, which Trace Compass goes by. */
#include "convert/export/ctf/ctf.h"

#include "viewer/text/names.h"

#define FIELDS(...) ((const struct lttng_field[]){ __VA_ARGS__, {} })
#define TARGET                            \
	{ "comm", FROM_OTHER_COMM },      \
	{                                 \
		"tid", FROM_INT, "target" \
	}

/* clang-format off */
static const struct {
	const char *name;
	const struct lttng_field *fields;
} lttng_events[RECORD_IDS] = {
	[EV_SWITCH] = { "sched_switch", FIELDS(
		{ "prev_comm", FROM_OWN_COMM }, { "prev_tid", FROM_INT, "prev" },
		{ "prev_prio", FROM_PRIO, "prev_prio" },
		{ "prev_state", FROM_STATE, "prev_state" },
		{ "next_comm", FROM_OTHER_COMM }, { "next_tid", FROM_INT, "next" },
		{ "next_prio", FROM_PRIO, "next_prio" }) },
	[EV_WAKING] = { "sched_waking", FIELDS(
		TARGET, { "prio", FROM_PRIO, "prio" },
		{ "target_cpu", FROM_INT, "target_cpu" }) },
	[EV_MIGRATE] = { "sched_migrate_task", FIELDS(
		TARGET, { "orig_cpu", FROM_INT, "from_cpu" },
		{ "dest_cpu", FROM_INT, "to_cpu" }) },
	[EV_BOOST] = { "sched_pi_setprio", FIELDS(
		TARGET, { "oldprio", FROM_PRIO, "old_prio" },
		{ "newprio", FROM_PRIO, "new_prio" }) },
	[EV_FORK] = { "sched_process_fork", FIELDS(
		{ "parent_comm", FROM_OWN_COMM }, { "parent_tid", FROM_OWN_TID },
		{ "parent_pid", FROM_OWN_PID }, { "child_comm", FROM_FIELD, "comm" },
		{ "child_tid", FROM_INT, "child" }, { "child_pid", FROM_OTHER_PID }) },
	[EV_EXEC] = { "sched_process_exec", FIELDS(
		{ "filename", FROM_FIELD, "path" }, { "tid", FROM_OWN_TID },
		{ "old_tid", FROM_INT, "old_tid" }) },
	[EV_EXIT] = { "sched_process_exit", FIELDS(
		{ "comm", FROM_OWN_COMM }, { "tid", FROM_OWN_TID }) },
	[EV_SIGSEND] = { "signal_generate", FIELDS(
		{ "sig", FROM_INT, "sig" }, { "comm", FROM_OTHER_COMM },
		{ "pid", FROM_INT, "target" }, { "group", FROM_INT, "group" },
		{ "result", FROM_INT, "result" }) },
	[EV_SIGRECV] = { "signal_deliver", FIELDS(
		{ "sig", FROM_INT, "sig" }, { "sa_handler", FROM_FIELD, "handler" }) },
};

static const struct lttng_field *const statedump_fields = FIELDS(
	{ "tid", FROM_OTHER_TID }, { "pid", FROM_OTHER_PID }, { "ppid", FROM_OTHER_PPID },
	{ "name", FROM_OTHER_COMM }, { "status", FROM_OTHER_STATUS });
static const struct lttng_field *const free_fields = FIELDS(
	{ "comm", FROM_OWN_COMM }, { "tid", FROM_OWN_TID });
static const struct lttng_field *const handler_fields = FIELDS(
	{ "irq", FROM_INT, "irq" }, { "name", FROM_FIELD, "name" });
static const struct lttng_field *const softirq_fields = FIELDS({ "vec", FROM_INT, "vector" });
static const struct lttng_field *const vector_fields = FIELDS({ "vector", FROM_INT, "vector" });
static const struct lttng_field *const result_fields = FIELDS({ "ret", FROM_FIELD, "ret" });
static const struct lttng_field no_fields[1];
/* clang-format on */

u32 ctf_statedump_class(struct ctf *ctf, enum stream_class stream)
{
	return ctf_class(ctf, "lttng_statedump_process_state", EV_PADDING,
			 stream, statedump_fields);
}

u32 ctf_free_class(struct ctf *ctf)
{
	return ctf_class(ctf, "sched_process_free", EV_PADDING, STREAM_OF_CPU,
			 free_fields);
}

static const char *arch_of(const struct model *model)
{
	return log_fact(model_log(model), "arch") ?: "";
}

/* LTTng has an event for each of x86's vectors; any other is a handler. */
static bool is_x86_vector(const struct model *model, const struct label *label)
{
	return label->irq == UNKNOWN_32 && label->vector != UNKNOWN_16 &&
	       label->kind != LABEL_NMI &&
	       (label->name || label->kind == LABEL_TICK) &&
	       (!*arch_of(model) || strstr(arch_of(model), "86"));
}

/* These two put the name in @name, and return the fields. */
static const struct lttng_field *name_interrupt(struct text *name,
						const struct model *model,
						u32 number, bool is_exit)
{
	const struct label *label = model_label(model, number);
	const struct lttng_field *fields = handler_fields;

	if (label->kind == LABEL_SOFTIRQ) {
		fields = softirq_fields;
		text_add(name, "irq_softirq");
	} else if (is_x86_vector(model, label)) {
		fields = vector_fields;
		text_add(name, "x86_irq_vectors_");
		text_identifier(name, label->name ?: "local_timer");
	} else {
		text_add(name, "irq_handler");
	}
	text_add(name, is_exit ? "_exit" : "_entry");
	return fields;
}

static const struct lttng_field *
name_call(struct text *name, const struct model *model, u32 call, bool is_exit)
{
	bool compat = strstr(arch_of(model), "64") &&
		      (CALL_ABI(call) == ABI_I386 || CALL_ABI(call) == ABI_ARM);

	text_printf(name, "%ssyscall_%s_%s", compat ? "compat_" : "",
		    is_exit ? "exit" : "entry",
		    syscall_name(call) ?: "unknown");
	return is_exit ? result_fields : no_fields;
}

/* @variant is an interrupt's label or a call. */
static u32 make_class(struct ctf *ctf, u8 id, u32 variant)
{
	const struct lttng_field *fields = lttng_events[id].fields;
	const struct model *model = ctf->walk.model;
	struct text *name = &ctf->name;

	text_clear(name);
	if (is_interrupt_edge(id))
		fields =
			name_interrupt(name, model, variant, id == EV_INTREXIT);
	else if (is_call_edge(id))
		fields = name_call(name, model, variant, id == EV_SYSCALL_END);
	else if (fields)
		text_add(name, lttng_events[id].name);
	if (!fields)
		return ctf_own_class(ctf, id, STREAM_OF_CPU);
	/* The two entries have the same fields, and a name should be one class. */
	return ctf_class(ctf, text_string(name),
			 id == EV_TICK ? EV_INTRENTRY : id, STREAM_OF_CPU,
			 fields);
}

u32 ctf_lttng_class(struct ctf *ctf, const struct event *event)
{
	const struct rec_intrentry *interrupt = event->record.data;
	u8 id = event->record.id;
	u32 variant = is_interrupt_edge(id) ? interrupt->name :
		      is_call_edge(id)	    ? event->who :
					      0;
	u64 key = (u64)id << 32 | variant;
	u32 class = map_get(&ctf->lttng_ids, key);

	if (class == MAP_NONE) {
		class = make_class(ctf, id, variant);
		map_put(&ctf->lttng_ids, key, class);
	}
	return class;
}

void ctf_declare_dictionary(struct ctf *ctf)
{
	const struct dictionary *dictionary = model_dictionary(ctf->walk.model);

	for (int id = 0; id < RECORD_IDS; id++)
		if (dictionary->records[id].is_event)
			make_class(ctf, id, UNKNOWN_32);
}
