// SPDX-License-Identifier: MIT
/* What a sleeping task waited for, in words. */
#include "viewer/text/why/phrase.h"

void say_call(const struct phrase *phrase)
{
	const struct call *call = &phrase->finding->sleep.call;

	if (call->kind == CALL_UNSEEN)
		return;
	text_add(phrase->text, " in ");
	text_syscall(phrase->text, phrase->explanation->model, call->number);
	if (call->kind == CALL_DESCRIPTOR || call->kind == CALL_FILE_LOCK) {
		text_printf(phrase->text, "(%" PRIu64 ")", call->object);
	} else if (call->kind == CALL_FUTEX) {
		text_char(phrase->text, ' ');
		text_data(phrase->text, phrase->explanation->model,
			  phrase->part, call->object);
	}
}

void say_lock(const struct phrase *phrase)
{
	const struct sleep *sleep = &phrase->finding->sleep;
	enum call_kind kind = sleep->call.kind;
	struct text *text = phrase->text;

	verb(phrase, sleep->state == STATE_RUNNABLE ? "spun" : "was blocked");
	if (sleep->state == STATE_BLOCKED || !call_is_lock(&sleep->call)) {
		text_add(text, sleep->state == STATE_BLOCKED ?
				       " on a kernel lock" :
				       " on a priority-inheriting lock");
		say_call(phrase);
	} else if (kind == CALL_FILE_LOCK) {
		text_add(text, " on a file lock");
		say_call(phrase);
	} else {
		text_add(text, kind == CALL_MUTEX ? " on plain futex " :
						    " on PI futex ");
		text_data(text, phrase->explanation->model, phrase->part,
			  sleep->call.object);
	}
	times(phrase);
	other(phrase, ", held by ");
	if (sleep->boosted != NO_TASK &&
	    sleep->boosted == phrase->finding->is.other &&
	    sleep->boosted_to < sleep->boosted_from) {
		text_add(text, " (boosted from ");
		text_prio(text, sleep->boosted_from);
		text_add(text, " to ");
		second_prio(text, sleep->boosted_from, sleep->boosted_to);
		text_char(text, ')');
	}
}

void say_waiting(const struct phrase *phrase)
{
	const struct sleep *sleep = &phrase->finding->sleep;

	text_add(phrase->text, "waited");
	duration(phrase, " ");
	say_call(phrase);
	if (phrase->part->count > 1) {
		times(phrase);
		text_char(phrase->text, ',');
	}
	text_add(phrase->text, " for ");
	if (sleep->signal && phrase->finding->is.reason == FOR_TASK) {
		text_signal(phrase->text, sleep->signal);
		text_add(phrase->text, " from ");
	}
}

void say_disk(const struct phrase *phrase)
{
	const struct disk_wait *request = &phrase->finding->sleep.disk;
	struct text *text = phrase->text;

	say_waiting(phrase);
	if (request->done_ns == NO_TIME) {
		text_add(text, "I/O");
		return;
	}
	text_label(text, phrase->explanation->model, request->device);
	text_printf(text, " (%sa %s",
		    phrase->part->count > 1 ? "at worst " : "",
		    request->direction == DIRECTION_OTHER	   ? "command" :
		    enum_name(MEANS_DIRECTION, request->direction) ?:
								     "command");
	if (request->bytes) {
		text_add(text, " of ");
		text_grouped(text, request->bytes);
		text_add(text, " bytes");
	}
	if (request->bytes && request->sector != UINT64_MAX)
		text_printf(text, " at sector %" PRIu64, request->sector);
	if (request->latency_ns != NO_TIME) {
		text_add(text, " that took ");
		text_duration(text, request->latency_ns);
	}
	text_char(text, ')');
}

void say_late_timer(const struct phrase *phrase)
{
	text_add(phrase->text, "waited");
	duration(phrase, " ");
	if (phrase->finding->is.reason == FOR_TIMER_THREAD) {
		other(phrase, " for its overdue timer to be run by ");
		return;
	}
	text_add(phrase->text, " for an overdue timer interrupt");
	on_cpu(phrase);
	other(phrase, ", which was running ");
}
