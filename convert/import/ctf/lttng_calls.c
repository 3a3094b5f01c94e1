// SPDX-License-Identifier: MIT
/* LTTng has an event for each system call, and one for all that it lacks. */
#include "lib/base/prefix.h"
#include "convert/import/ctf/lttng.h"

#define COMPAT "compat_"
#define ENTRY "syscall_entry_"
#define NO_NUMBER (-1)

static const struct {
	const char *prefix;
	u8 edge;
} forms[] = {
	{ ENTRY, EV_SYSCALL_BEGIN },
	{ "syscall_exit_", EV_SYSCALL_END },
	/* These two are from before LTTng 2.6. */
	{ "sys_", EV_SYSCALL_BEGIN },
	{ "exit_syscall", EV_SYSCALL_END },
};

/*
 * LTTng names a call after the kernel's function, and for these that is another
 * name.
 */
static const char *const aliases[][2] = {
	{ "sync_file_range2", "arm_sync_file_range" },
	{ "sysctl", "_sysctl" },
	{ "old_mmap", "mmap" },
	{ "old_select", "select" },
	{ "old_readdir", "readdir" },
	{ "old_getrlimit", "getrlimit" },
};

/*
 * From 2.6 on, LTTng leaves an output's address out of a call's entry, and adds
 * fields of its own to a few.  Entry N here has the calls of which only the first
 * N fields are the arguments in their places, as of LTTng 2.13.
 */
static const char *const calls_by_args_in_place[] = {
	"get_mempolicy getcpu getcwd pipe2 poll ppoll rt_sigpending rt_sigtimedwait",
	("accept accept4 epoll_pwait epoll_wait flistxattr getdents getdents64 "
	 "getpeername getsockname lookup_dcookie mq_timedreceive msgrcv pread64 "
	 "preadv process_vm_readv pselect6 read recvfrom recvmmsg select syslog wait4"),
	"rt_sigaction rt_sigprocmask waitid",
	"connect epoll_ctl getsockopt io_getevents",
	"move_pages",
};

static u8 args_in_place(const char *event)
{
	if (!has_prefix(event, ENTRY))
		return CALL_ARGS;
	for (size_t count = 0; count < ARRAY_SIZE(calls_by_args_in_place);
	     count++)
		if (fact_has_word(calls_by_args_in_place[count],
				  event + strlen(ENTRY)))
			return count;
	return CALL_ARGS;
}

static char *name_in_ftrace(const char *call, bool begins)
{
	size_t size;

	for (size_t i = 0; i < ARRAY_SIZE(aliases); i++)
		if (!strcmp(call, aliases[i][0]))
			call = aliases[i][1];
	size = strlen(call);
	if (!size || !strcmp(call, "unknown"))
		return must(strdup(""));
	/* The kernel's getuid16 is the call getuid, and so on. */
	if (size > 2 && !strcmp(call + size - 2, "16"))
		size -= 2;
	return new_string("sys_%s_%.*s", begins ? "enter" : "exit", (int)size,
			  call);
}

/* A call that has no name gets the plan's name "". */
bool lttng_plan_call(struct lttng_plan *plan, const char *name)
{
	bool is_compat = has_prefix(name, COMPAT);

	name += is_compat ? strlen(COMPAT) : 0;
	for (size_t i = 0; i < ARRAY_SIZE(forms); i++) {
		size_t size = strlen(forms[i].prefix);

		if (strncmp(name, forms[i].prefix, size) != 0)
			continue;
		plan->call_edge = forms[i].edge;
		plan->is_compat = is_compat;
		plan->args_in_place = args_in_place(name);
		plan->name = name_in_ftrace(name + size,
					    forms[i].edge == EV_SYSCALL_BEGIN);
		return true;
	}
	return false;
}

/* The machine's own ABI is filled in at the end, when it is best known. */
static bool choose_abi(struct lttng *lttng, bool is_compat, u8 *abi)
{
	const struct kernel_traits *traits = &lttng->translator->traits;

	*abi = !is_compat ? UNKNOWN_8 : traits->x86 ? ABI_I386 : ABI_ARM;
	lttng->has_numbered_calls |= !is_compat;
	return !is_compat || traits->x86 || traits->arm;
}

static bool begin_unnamed(struct lttng *lttng, const struct ctf_event *event,
			  bool is_compat)
{
	struct rec_syscall_begin *record;
	u64 nr, args[CALL_ARGS];
	size_t count = ctf_member_list(event->payload, "args", args, CALL_ARGS);
	u8 abi;

	if (!ctf_member_number(event->payload, "id", &nr) ||
	    !choose_abi(lttng, is_compat, &abi))
		return false;
	record = translator_add_tail(lttng->translator, &lttng->adapted,
				     EV_SYSCALL_BEGIN, args,
				     count * sizeof(*args));
	record->nr = (s32)nr;
	record->abi = abi;
	return true;
}

/* An exit with no number ends whichever call the task is in. */
static bool end_unnamed(struct lttng *lttng, const struct ctf_event *event,
			bool is_compat)
{
	struct rec_syscall_end *record;
	u64 nr = NO_NUMBER, ret;
	u8 abi = ABI_NAMED;

	if (!ctf_member_number(event->payload, "ret", &ret) ||
	    (ctf_member_number(event->payload, "id", &nr) &&
	     (s32)nr != NO_NUMBER && !choose_abi(lttng, is_compat, &abi)))
		return false;
	record = translator_add(lttng->translator, &lttng->adapted,
				EV_SYSCALL_END);
	record->nr = (s32)nr;
	record->abi = abi;
	record->ret = (s64)ret;
	return true;
}

/* A record has room for numbers only, and they must keep their places. */
static void copy_numbers(struct lttng *lttng, const struct ctf_event *event,
			 size_t most)
{
	const struct ftrace_field *field = event->flat.fields;

	for (; field < event->flat.fields + MIN(event->payload_count, most) &&
	       field->form != FORM_TEXT;
	     field++)
		ctf_event_copy_field(&lttng->adapted, field, "arg");
}

bool lttng_take_call(struct lttng *lttng, const struct ctf_event *event,
		     const struct lttng_plan *plan)
{
	const struct ftrace_field *ret = ftrace_find(&event->flat, "ret");
	bool begins = plan->call_edge == EV_SYSCALL_BEGIN;

	if (!begins && !lttng->long_bits && !plan->is_compat)
		lttng->long_bits = ctf_member_bits(event->payload, "ret");
	if (!*plan->name)
		return begins ? begin_unnamed(lttng, event, plan->is_compat) :
				end_unnamed(lttng, event, plan->is_compat);
	if (begins)
		copy_numbers(lttng, event, plan->args_in_place);
	else if (ret)
		ctf_event_copy_field(&lttng->adapted, ret, "ret");
	return translator_take(lttng->translator, &lttng->adapted) ==
	       TRANSLATED;
}
