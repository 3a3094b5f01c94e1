// SPDX-License-Identifier: MIT
/* System calls and signals. */
#include <xxhash.h>

#include "lib/ftrace/rules.h"

#define CALL_ARGS 6
#define LOWEST_ERROR ((u32)-4095)
#define NAMED_ENTER "sys_enter_"
#define NAMED_EXIT "sys_exit_"

/* The events have the names of the kernel's functions, not of the calls. */
static const char *const aliases[][2] = {
	{ "newfstat", "fstat" },      { "newlstat", "lstat" },
	{ "newstat", "stat" },	      { "newuname", "uname" },
	{ "sendfile64", "sendfile" }, { "umount", "umount2" },
	{ "mmap_pgoff", "mmap2" },    { "llseek", "_llseek" },
};

u8 translator_evident_abi(const struct translator *translator)
{
	const struct kernel_traits *traits = &translator->traits;

	if (traits->x86)
		return traits->wide ? ABI_X86_64 : ABI_I386;
	if (traits->arm)
		return traits->wide ? ABI_AARCH64 : ABI_ARM;
	return UNKNOWN_8;
}

static bool is_call_number(const struct ftrace_field *field)
{
	return !strcmp(field->name, "id") || !strcmp(field->name, "nr") ||
	       !strcmp(field->name, "__syscall_nr");
}

/* Its arguments are its fields, but for a number at their head. */
static bool add_begin(struct translator *translator,
		      const struct ftrace_event *event, u8 abi, s32 nr,
		      unsigned int first)
{
	struct rec_syscall_begin *record;
	u64 args[CALL_ARGS];
	size_t count = 0;

	while (count < CALL_ARGS && first + count < event->count &&
	       ftrace_field_number(&event->fields[first + count], 16,
				   &args[count]))
		translator->traits.wide |= args[count++] > UINT32_MAX;
	record = translator_add_tail(translator, event, EV_SYSCALL_BEGIN, args,
				     count * sizeof(*args));
	record->nr = nr;
	record->abi = abi;
	return true;
}

static bool add_end(struct translator *translator,
		    const struct ftrace_event *event, u8 abi, s32 nr)
{
	struct rec_syscall_end *record;
	s64 ret;

	if (!ftrace_decimal(event, "ret", &ret))
		return false;
	record = translator_add(translator, event, EV_SYSCALL_END);
	record->nr = nr;
	record->abi = abi;
	/* A 32-bit kernel prints an error without its sign. */
	record->ret = ret >= LOWEST_ERROR && ret <= UINT32_MAX ? (s32)ret : ret;
	return true;
}

/* With both kinds of event on, each call comes twice: the first kind counts. */
static bool take_numbered_call(struct translator *translator,
			       const struct ftrace_event *event, int id)
{
	s64 nr;

	if (translator->traits.named_calls || !ftrace_decimal(event, "id", &nr))
		return false;
	translator->traits.numbered_calls = true;
	if (id == EV_SYSCALL_END)
		return add_end(translator, event, translator->abi, (s32)nr);
	return add_begin(translator, event, translator->abi, (s32)nr, 1);
}

static s32 call_by_name(struct translator *translator, const char *name)
{
	u64 key = XXH3_64bits(name, strlen(name));
	u32 known = map_get(&translator->calls, key);
	s32 nr;

	if (known != MAP_NONE)
		return (s32)known - 1;
	for (size_t i = 0; i < ARRAY_SIZE(aliases); i++)
		if (!strcmp(name, aliases[i][0]))
			name = aliases[i][1];
	nr = translator->ops->call_by_name(name);
	map_put(&translator->calls, key, nr + 1);
	return nr;
}

static bool take_named_call(struct translator *translator,
			    const struct ftrace_event *event, int how)
{
	bool begins = !strncmp(event->name, NAMED_ENTER, strlen(NAMED_ENTER));
	const char *prefix = begins ? NAMED_ENTER : NAMED_EXIT;
	s32 nr;

	if (!translator->ops->call_by_name ||
	    translator->traits.numbered_calls ||
	    strncmp(event->name, prefix, strlen(prefix)) != 0)
		return false;
	nr = call_by_name(translator, event->name + strlen(prefix));
	if (nr < 0)
		return false;
	translator->traits.named_calls = true;
	if (!begins)
		return add_end(translator, event, ABI_NAMED, nr);
	return add_begin(translator, event, ABI_NAMED, nr,
			 event->count && event->fields->form == FORM_SIGNED &&
				 is_call_number(event->fields));
}

static bool take_send(struct translator *translator,
		      const struct ftrace_event *event, int how)
{
	u8 sig = ftrace_below(event, "sig", UNKNOWN_8);
	u8 result = ftrace_below(event, "res|result", UNKNOWN_8);
	u32 target = ftrace_tid(event, "pid");
	struct rec_sigsend *record;

	if (sig == UNKNOWN_8 || target == UNKNOWN_24)
		return false;
	translator_name_task(translator, event->ns, target, NO_TID,
			     ftrace_text(event, "comm"));
	record = translator_add(translator, event, EV_SIGSEND);
	record->sig = sig;
	record->target = target;
	record->result = result <= SEND_LOST_INFO ? result : UNKNOWN_8;
	record->group = ftrace_below(event, "grp|group", UNKNOWN_8);
	record->by = event->nesting;
	return true;
}

static bool take_delivery(struct translator *translator,
			  const struct ftrace_event *event, int how)
{
	u8 sig = ftrace_below(event, "sig", UNKNOWN_8);
	struct rec_sigrecv *record;
	u64 handler;

	if (sig == UNKNOWN_8 || !ftrace_hex(event, "sa_handler", &handler))
		return false;
	record = translator_add(translator, event, EV_SIGRECV);
	record->sig = sig;
	record->handler = handler;
	/* SIG_DFL is 0 and SIG_IGN is 1, as they are for us. */
	record->action = MIN(handler, DISPOSITION_HANDLER);
	return true;
}

const struct rule named_call_rule = { .apply = take_named_call };

const struct rule call_rules[] = {
	{ "sys_enter", take_numbered_call, EV_SYSCALL_BEGIN },
	{ "sys_exit", take_numbered_call, EV_SYSCALL_END },
	{ "signal_generate", take_send },
	{ "signal_deliver", take_delivery },
	{},
};
