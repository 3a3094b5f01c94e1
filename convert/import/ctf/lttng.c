// SPDX-License-Identifier: MIT
#include "convert/import/ctf/lttng.h"

#include <fnmatch.h>

#include "lib/base/prefix.h"

/* LTTng's RWBS_FLAG_*. */
enum {
	RWBS_WRITE = 0x1,
	RWBS_DISCARD = 0x2,
	RWBS_READ = 0x4,
	RWBS_FLUSH = 0x100,
};

#define STATEDUMP_KERNEL_THREAD 1
#define STATEDUMP_ZOMBIE 4
#define STATEDUMP_DEAD 7

struct ftrace_field *lttng_field(struct lttng *lttng, const char *name)
{
	return (struct ftrace_field *)ftrace_find(&lttng->said, name);
}

/* A kernel thread is told by its lack of memory, which the dead share. */
static bool dump_task(struct lttng *lttng, const struct ctf_event *event)
{
	const struct ftrace_event *said = &lttng->said;
	enum lttng_kind kind = LTTNG_STATEDUMP;
	u32 tid = ftrace_tid(said, lttng_name_from(kind, FROM_OTHER_TID));
	u32 pid = ftrace_tid(said, lttng_name_from(kind, FROM_OTHER_PID));
	u32 status = ftrace_below(
		said, lttng_name_from(kind, FROM_OTHER_STATUS), UNKNOWN_32);

	if (!tid || tid == UNKNOWN_24)
		return false;
	translator_task(lttng->translator, tid)->kernel |=
		ftrace_below(said, "type", UNKNOWN_32) ==
			STATEDUMP_KERNEL_THREAD &&
		status != STATEDUMP_ZOMBIE && status != STATEDUMP_DEAD;
	translator_name_task(
		lttng->translator, said->ns, tid,
		pid == UNKNOWN_24 ? NO_TID : pid,
		ftrace_text(said, lttng_name_from(kind, FROM_OTHER_COMM)));
	return false;
}

static bool dump_disk(struct lttng *lttng, const struct ctf_event *event)
{
	const char *name = ftrace_text(&lttng->said, "diskname");
	u64 device;

	/* A name that reads as a number would be taken for the device's. */
	if (name && !strchr("0123456789", *name) &&
	    ftrace_hex(&lttng->said, "dev", &device))
		*array_push(&lttng->disks) =
			(struct lttng_disk){ device, must(strdup(name)) };
	return false;
}

static char operation_of(u64 flags, bool has_data)
{
	if (flags & RWBS_DISCARD)
		return 'D';
	if (flags & RWBS_FLUSH && !has_data)
		return 'F';
	return flags & RWBS_WRITE ? 'W' : flags & RWBS_READ ? 'R' : 'N';
}

static bool adapt_transfer(struct lttng *lttng, const struct ctf_event *event)
{
	struct ftrace_field *rwbs = lttng_field(lttng, "rwbs");
	struct ftrace_field *device = lttng_field(lttng, "dev");

	if (rwbs && !rwbs->text) {
		lttng->rwbs[0] = operation_of(
			rwbs->number,
			ftrace_below(&lttng->said, "nr_sector", UNKNOWN_32));
		rwbs->text = lttng->rwbs;
	}
	array_for_each(disk, &lttng->disks)
		if (device && device->number == disk->device)
			device->text = disk->name;
	return true;
}

/* The reason is an enumeration, whose label is wanted without its number. */
static bool adapt_drop(struct lttng *lttng, const struct ctf_event *event)
{
	const char *reason = ftrace_text(&event->flat, "reason");

	if (reason) {
		text_clear(&lttng->text);
		text_bytes(&lttng->text, reason, strcspn(reason, " "));
		lttng_field(lttng, "reason")->text = text_string(&lttng->text);
	}
	return true;
}

/* What is written to /proc/lttng-logger is as to trace_marker. */
static bool adapt_logger(struct lttng *lttng, const struct ctf_event *event)
{
	const char *message = ftrace_text(&lttng->said, "msg");

	if (!message)
		return false;
	text_clear(&lttng->text);
	text_add(&lttng->text, message);
	lttng->text.count -= *message && strchr(message, '\0')[-1] == '\n';
	return ftrace_add_text(&lttng->said, "buf", text_string(&lttng->text));
}

static bool keep(struct lttng *lttng, const struct ctf_event *event)
{
	return false;
}

static lttng_adapt_fn *const adapters[LTTNG_KINDS] = {
	[LTTNG_SWITCH] = lttng_switch,	 [LTTNG_WAKING] = lttng_waking,
	[LTTNG_MIGRATE] = lttng_migrate, [LTTNG_BOOST] = lttng_boost,
	[LTTNG_FORK] = lttng_fork,	 [LTTNG_EXEC] = lttng_exec,
	[LTTNG_EXIT] = lttng_exit,	 [LTTNG_STATEDUMP] = dump_task,
};

/* These are events of LTTng's that the export never writes. */
static const struct {
	const char *name;
	lttng_adapt_fn *adapt;
	const char *in_ftrace; /* if that is another */
} rules[] = {
	{ "sched_wakeup", lttng_waking },
	{ "sched_wakeup_new", lttng_waking },
	{ "lttng_statedump_block_device", dump_disk },
	{ "lttng_logger", adapt_logger, "print" },
	{ "block_getrq", adapt_transfer },
	{ "block_rq_issue", adapt_transfer },
	{ "block_rq_complete", adapt_transfer },
	{ "skb_kfree", adapt_drop, "kfree_skb" },
	{ "net_dev_xmit", NULL, "net_dev_start_xmit" },
	{ "net_if_receive_skb", NULL, "netif_receive_skb" },
	{ "kmem_kmalloc", NULL, "kmalloc" },
	{ "power_cpu_idle", NULL, "cpu_idle" },
	{ "x86_irq_vectors_ipi_entry", NULL, "x86_platform_ipi_entry" },
	{ "x86_irq_vectors_ipi_exit", NULL, "x86_platform_ipi_exit" },
	/* It would make two events. */
	{ "nmi_handler", keep },
};

/* Later versions put the subsystem before the kernel's name. */
static const char *without_subsystem(const char *name)
{
	static const char *const prefixes[][2] = {
		{ "x86_irq_vectors_", "x86_irq_vectors_" },
		{ "x86_exceptions_", "x86_exceptions_" },
		{ "irq_softirq_", "irq_" },
		{ "timer_hrtimer_", "timer_" },
	};

	for (size_t i = 0; i < ARRAY_SIZE(prefixes); i++)
		if (has_prefix(name, prefixes[i][0]))
			return name + strlen(prefixes[i][1]);
	return name;
}

static struct lttng_plan make_plan(const struct ctf_event *event)
{
	const char *name = event->flat.name;
	struct lttng_plan plan = { .adapt = adapters[lttng_kind_named(name)] };

	if (event->trace->tracer != TRACER_OTHER &&
	    lttng_plan_call(&plan, name))
		return plan;
	for (size_t i = 0; i < ARRAY_SIZE(rules); i++)
		if (!strcmp(name, rules[i].name))
			return (struct lttng_plan){
				must(strdup(rules[i].in_ftrace ?: name)),
				rules[i].adapt
			};
	plan.name = must(strdup(without_subsystem(name)));
	return plan;
}

static const struct lttng_plan *plan_of(struct lttng *lttng,
					const struct ctf_event *event)
{
	u32 place = map_get(&lttng->plan_places, (uintptr_t)event->class);

	if (place == MAP_NONE) {
		place = lttng->plans.count;
		map_put(&lttng->plan_places, (uintptr_t)event->class, place);
		*array_push(&lttng->plans) = make_plan(event);
	}
	return &lttng->plans.at[place];
}

static bool take_kernel_event(struct lttng *lttng,
			      const struct ctf_event *event)
{
	const struct lttng_plan *plan = plan_of(lttng, event);
	const struct ftrace_field *fields = event->flat.fields;

	ctf_event_begin_copy(&lttng->said, event, plan->name);
	if (plan->call_edge)
		return lttng_take_call(lttng, event, plan);
	for (unsigned int i = 0; i < event->payload_count; i++)
		ctf_event_copy_field(&lttng->said, &fields[i], fields[i].name);
	return (!plan->adapt || plan->adapt(lttng, event)) &&
	       translator_take(lttng->translator, &lttng->said) == TRANSLATED;
}

void lttng_take(struct lttng *lttng, struct ctf_event *event)
{
	lttng_find_owner(lttng, event);
	if (event->trace->tracer == TRACER_LTTNG_USER ?
		    !lttng_take_user(lttng, event) :
		    !take_kernel_event(lttng, event))
		translator_keep(lttng->translator, &event->flat);
	if (lttng->new_name)
		translator_name_task(lttng->translator, event->flat.ns,
				     lttng->said.tid, NO_TID, lttng->new_name);
	lttng->new_name = NULL;
}

/* No entry names the machine, but the tracer declares that machine's events. */
static void learn_from_classes(struct kernel_traits *traits,
			       const bt_stream_class *stream)
{
	for (u64 i = 0; i < bt_stream_class_get_event_class_count(stream);
	     i++) {
		const char *name = bt_event_class_get_name(
			bt_stream_class_borrow_event_class_by_index_const(
				stream, i));

		traits->x86 |= name && !fnmatch("@(x86_*|*_arch_prctl)", name,
						FNM_EXTMATCH);
		traits->arm |= name && !fnmatch("@(sys|syscall_entry)_arm_*",
						name, FNM_EXTMATCH);
	}
}

void lttng_open(struct lttng *lttng, struct assembly *assembly,
		const struct ctf_traces *traces)
{
	const struct ctf_trace *leader = traces->leader;
	const bt_trace_class *class =
		bt_trace_borrow_class_const(leader->handle);
	struct kernel_traits *traits = &assembly->translator->traits;
	s64 major = ctf_env_number(leader, "tracer_major",
				   ctf_env_number(leader, CTF_HIDDEN_MAJOR, 0));

	lttng->assembly = assembly;
	lttng->translator = assembly->translator;
	lttng->traces = traces;
	if (!traces->kernel || leader->tracer == TRACER_PERF)
		return;
	lttng->translator->monotonic =
		!leader->shift_ns && leader->clock &&
		!strcmp(bt_clock_class_get_name(leader->clock) ?: "",
			"monotonic");
	lttng->kernel_version =
		learn_kernel_version(traits, ctf_kernel_release(leader));
	if (major > 2 ||
	    (major == 2 && ctf_env_number(leader, "tracer_minor", 0) > 12))
		lttng->wakeups = WAKEUPS_LESS_100;
	for (u64 i = 0; i < bt_trace_class_get_stream_class_count(class); i++)
		learn_from_classes(
			traits,
			bt_trace_class_borrow_stream_class_by_index_const(class,
									  i));
}

static void name_machine(struct lttng *lttng)
{
	static const char *const names[] = {
		[ABI_X86_64] = "x86_64",
		[ABI_I386] = "i686",
		[ABI_AARCH64] = "aarch64",
		[ABI_ARM] = "arm",
	};
	struct kernel_traits *traits = &lttng->translator->traits;
	u8 abi;

	traits->wide = lttng->long_bits == 64;
	abi = translator_evident_abi(lttng->translator);
	if (abi < ARRAY_SIZE(names) && !lttng->assembly->arch)
		lttng->assembly->arch = must(strdup(names[abi]));
}

void lttng_close(struct lttng *lttng)
{
	/* Only now, or the translator would refuse the calls that have names. */
	lttng->translator->traits.numbered_calls |= lttng->has_numbered_calls;
	if (lttng->long_bits)
		name_machine(lttng);
	array_for_each(plan, &lttng->plans)
		free(plan->name);
	array_for_each(disk, &lttng->disks)
		free(disk->name);
	free(lttng->plans.at);
	free(lttng->disks.at);
	map_free(&lttng->plan_places);
	map_free(&lttng->exited);
	map_free(&lttng->threads);
	text_free(&lttng->text);
}
