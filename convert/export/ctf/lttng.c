// SPDX-License-Identifier: MIT
/* Gives our events the classes of LTTng's, which Trace Compass goes by. */
#include "convert/export/ctf/ctf.h"

#include "viewer/text/names.h"

u32 ctf_added_class(struct ctf *ctf, enum lttng_kind kind,
		    enum stream_class stream)
{
	return ctf_class(ctf, lttng_events[kind].name, EV_PADDING, stream,
			 lttng_events[kind].fields);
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

/* These two put the event's name in @name, and return its family. */
static enum lttng_kind name_interrupt(struct text *name,
				      const struct model *model, u32 number,
				      bool is_exit)
{
	const struct label *label = model_label(model, number);
	enum lttng_kind kind = LTTNG_HANDLER;

	if (label->kind == LABEL_SOFTIRQ) {
		kind = LTTNG_SOFTIRQ;
		text_add(name, "irq_softirq");
	} else if (is_x86_vector(model, label)) {
		kind = LTTNG_VECTOR;
		text_add(name, "x86_irq_vectors_");
		title_identifier(name, label->name ?: "local_timer");
	} else {
		text_add(name, "irq_handler");
	}
	text_add(name, is_exit ? "_exit" : "_entry");
	return kind;
}

static enum lttng_kind name_call(struct text *name, const struct model *model,
				 u32 call, bool is_exit)
{
	bool compat = strstr(arch_of(model), "64") &&
		      (CALL_ABI(call) == ABI_I386 || CALL_ABI(call) == ABI_ARM);

	text_printf(name, "%ssyscall_%s_%s", compat ? "compat_" : "",
		    is_exit ? "exit" : "entry",
		    syscall_name(call) ?: "unknown");
	return is_exit ? LTTNG_CALL_EXIT : LTTNG_CALL_ENTRY;
}

/* @variant is an interrupt's label or a call. */
static u32 make_class(struct ctf *ctf, u8 id, u32 variant)
{
	enum lttng_kind kind = lttng_kind_of_record(id);
	const struct model *model = ctf->walk.model;
	struct text *name = &ctf->name;

	text_clear(name);
	if (is_interrupt_edge(id))
		kind = name_interrupt(name, model, variant, id == EV_INTREXIT);
	else if (is_call_edge(id))
		kind = name_call(name, model, variant, id == EV_SYSCALL_END);
	else if (kind != LTTNG_OTHER)
		text_add(name, lttng_events[kind].name);
	else
		return ctf_rtmon_class(ctf, id, STREAM_OF_CPU);
	/*
	 * TICK and INTRENTRY have the same fields, so one name has one class
	 * for both.
	 */
	return ctf_class(ctf, text_string(name),
			 id == EV_TICK ? EV_INTRENTRY : id, STREAM_OF_CPU,
			 lttng_events[kind].fields);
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
