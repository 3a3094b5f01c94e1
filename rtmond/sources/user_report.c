// SPDX-License-Identifier: MIT
#include "rtmond/sources/user_report.h"

#include <stdio.h>

#include "lib/base/quote.h"
#include "lib/base/sorted.h"
#include "rtmond/core/machine.h"
#include "rtmond/core/report.h"

/* Programs decide how much there is to say, so each list has a limit. */
#define NAMED_LIMIT 32
#define LOSSES_LIMIT 1024
#define LOSSES_SHOWN 8

struct named_problem {
	u32 pid;
	char *text;
};

enum loss_kind {
	LOST_TO_LAP,
	LOST_TO_THREADS,
	LOST_TO_NESTING,
	LOST_AS_INVALID
};

/* Processes with the same name and size of pool share one entry. */
struct program_loss {
	char name[RECORD_COMM_SIZE];
	enum loss_kind kind;
	size_t pool_size;
	u32 lanes;
	u32 pid; /* of the first */
	unsigned int processes;
	u64 count;
	u64 most_bytes; /* logged between two of rtmond's reads */
};

/* Returns a string to free. */
static char *describe_program(u32 pid, const char *name)
{
	char *found, *text;

	if (pid == NO_TID)
		return must(strdup(name && *name ? name : "some program"));
	found = name && *name ? must(strdup(name)) : machine_task_name(pid);
	text = *found ? new_string("pid %u (%s)", pid, found) :
			new_string("pid %u", pid);
	free(found);
	return text;
}

static void write_note(struct recording *recording, const char *text)
{
	struct run_builder notes = {};

	run_add_tail(&notes, EV_MISSING, clock_now(RTMON_CLOCK_MONOTONIC), text,
		     strlen(text));
	recording_write_notes(recording, RTMON_CLOCK_MONOTONIC, &notes);
	run_free(&notes);
}

/* With this K15, no reader takes the log for one that has lost nothing. */
static void write_uncounted_loss(struct recording *recording, u32 pid)
{
	struct origin origin = { ORIGIN_USER, recording->clock, NO_CPU, pid,
				 NO_TID };
	u64 now = clock_now(recording->clock);

	recording_write_loss(recording, &origin, UINT64_MAX, now, now);
}

static bool was_said(const struct user_report *user, const char *text)
{
	array_for_each(named, &user->named)
		if (!strcmp(named->text, text))
			return true;
	return false;
}

void user_report_missing(struct user_report *user, u32 pid, const char *name,
			 const char *problem)
{
	char *whose = describe_program(pid ?: NO_TID, name);
	char *text =
		new_string("user events of %s are missing: %s", whose, problem);

	free(whose);
	user->problems++;
	if (was_said(user, text)) {
		free(text);
		return;
	}
	user->source->unrecorded += !user_report_has_named(user, pid);
	write_uncounted_loss(user->source->recording, pid ?: NO_TID);
	if (user->named.count == NAMED_LIMIT) {
		free(text);
		return;
	}
	*array_push(&user->named) = (struct named_problem){ pid, text };
	write_note(user->source->recording, text);
	report_line("%s", text);
}

bool user_report_has_named(const struct user_report *user, u32 pid)
{
	array_for_each(named, &user->named)
		if (named->pid == pid)
			return true;
	return false;
}

static const char *size_fault_text(u8 fault)
{
	static const char *const texts[] = {
		[POOL_SIZE_UNREADABLE] = "is not a size, such as 64M",
		[POOL_SIZE_TOO_SMALL] = "is less than the least, 128K",
		[POOL_SIZE_TOO_LARGE] = "is more than the most, 1G",
		[POOL_SIZE_FILE_LIMIT] = "is more than its ulimit -f",
		[POOL_SIZE_LOCK_LIMIT] = "does not fit in its ulimit -l",
		[POOL_SIZE_NO_MEMORY] = "does not fit in its address space",
	};

	_Static_assert(POOL_SIZE_MIN == 128 << 10 && POOL_SIZE_MAX == 1 << 30,
		       "the texts give the range");
	return fault < ARRAY_SIZE(texts) ? texts[fault] : "could not be had";
}

/* A program that is run many times is named once. */
static bool is_new_warning(struct user_report *user, const char *name,
			   const char *reason)
{
	char *warning = new_string("%s %s", name, reason);
	bool is_new = user->size_warnings.count < NAMED_LIMIT;

	array_for_each(old, &user->size_warnings)
		is_new &= strcmp(*old, warning) != 0;
	if (is_new)
		*array_push(&user->size_warnings) = warning;
	else
		free(warning);
	return is_new;
}

void user_report_size(struct user_report *user, const struct pool *pool)
{
	const struct pool_header *layout = &pool->layout;
	char *reason, *whose;

	if (layout->size_fault == POOL_SIZE_AS_ASKED)
		return;
	reason = new_string("a pool of %s, because " POOL_SIZE_VARIABLE
			    "=%.*s %s",
			    figure_bytes(pool->size).text,
			    (int)sizeof(layout->size_setting),
			    layout->size_setting,
			    size_fault_text(layout->size_fault));
	whose = describe_program(pool->pid, pool->name);
	if (is_new_warning(user, pool->name, reason))
		report_line("%s has %s", whose, reason);
	free(whose);
	free(reason);
}

static struct program_loss *find_loss(struct user_report *user,
				      const struct pool *pool,
				      enum loss_kind kind)
{
	struct program_loss *loss;

	array_for_each(old, &user->losses)
		if (old->kind == kind && old->pool_size == pool->size &&
		    !strcmp(old->name, pool->name))
			return old;
	if (user->losses.count == LOSSES_LIMIT)
		return NULL;
	loss = array_push(&user->losses);
	*loss = (struct program_loss){ .kind = kind,
				       .pool_size = pool->size,
				       .lanes = pool->layout.lane_count,
				       .pid = pool->pid };
	memcpy(loss->name, pool->name, sizeof(loss->name));
	return loss;
}

static void add_loss(struct user_report *user, const struct pool *pool,
		     enum loss_kind kind, u64 count)
{
	/* A corrupt pool is reported as that, and its figures would mislead. */
	struct program_loss *loss =
		count && !pool->corrupt ? find_loss(user, pool, kind) : NULL;

	if (!loss)
		return;
	loss->processes++;
	loss->count += count;
	loss->most_bytes =
		MAX(loss->most_bytes, MIN(pool->most_tickets, UINT32_MAX) *
					      pool->layout.chunk_size);
}

/* A chunk is safe for half a lap, and a thread is refused only if no lane is left. */
void user_report_losses(struct user_report *user, const struct pool *pool)
{
	bool has_lapped = pool->most_tickets >= pool->layout.chunk_count / 2;
	bool has_no_lane = pool->lanes.count == pool->layout.lane_count;

	add_loss(user, pool, has_no_lane ? LOST_TO_THREADS : LOST_TO_NESTING,
		 pool->refused);
	add_loss(user, pool, has_lapped ? LOST_TO_LAP : LOST_AS_INVALID,
		 pool->lost - pool->refused - pool->discarded);
}

/* Names the least power of two that is twice @bytes, if a pool can be so large. */
static void advise_size(FILE *out, const struct program_loss *loss, u64 bytes,
			const char *otherwise)
{
	u64 size = POOL_SIZE_MIN;

	while (size < 2 * MAX(bytes, loss->pool_size) && size < POOL_SIZE_MAX)
		size *= 2;
	if (size <= MAX(bytes, loss->pool_size))
		fprintf(out, "no pool is large enough, so %s", otherwise);
	else if (size < 1 << 20)
		fprintf(out, "try " POOL_SIZE_VARIABLE "=%" PRIu64 "K",
			size >> 10);
	else
		fprintf(out, "try " POOL_SIZE_VARIABLE "=%" PRIu64 "M",
			size >> 20);
}

static void advise(FILE *out, const struct program_loss *loss)
{
	switch (loss->kind) {
	case LOST_TO_LAP:
		fprintf(out,
			"its pool of %s overflowed, with %s logged between two reads; ",
			figure_bytes(loss->pool_size).text,
			figure_bytes(loss->most_bytes).text);
		advise_size(out, loss, loss->most_bytes, "log less");
		break;
	case LOST_TO_THREADS:
		fprintf(out,
			"too many threads logged for its pool of %s, which has room for %s; ",
			figure_bytes(loss->pool_size).text,
			figure_count(loss->lanes).text);
		advise_size(out, loss, 0, "log from fewer threads");
		break;
	case LOST_TO_NESTING:
		fputs("signal handlers that log were nested more than three deep in a call, or left calls by longjmp",
		      out);
		break;
	case LOST_AS_INVALID:
		fputs("they were damaged, or had times outside the recording",
		      out);
		break;
	}
}

static void describe_loss(FILE *out, const struct program_loss *loss)
{
	char *whose = describe_program(loss->pid, loss->name);

	quote_hide_controls(whose);
	fputs(whose, out);
	if (loss->processes > 1)
		fprintf(out, " and %u more like it", loss->processes - 1);
	fprintf(out, " lost %s event%s: ", figure_count(loss->count).text,
		loss->count == 1 ? "" : "s");
	advise(out, loss);
	free(whose);
}

static int compare_losses(const void *left, const void *right)
{
	const struct program_loss *a = left, *b = right;

	return COMPARE(b->count, a->count);
}

static char *summarize(struct user_report *user)
{
	size_t shown = MIN(user->losses.count, LOSSES_SHOWN), size;
	char *text;
	FILE *out = must(open_memstream(&text, &size));

	array_sort(&user->losses, compare_losses);
	for (size_t i = 0; i < shown; i++) {
		fputs(i ? "\n" : "", out);
		describe_loss(out, &user->losses.at[i]);
	}
	if (user->losses.count > shown)
		fputs("\nother programs lost fewer", out);
	fclose(out);
	return must(text);
}

void user_report_finish(struct user_report *user)
{
	struct source *source = user->source;

	if (user->losses.count && !source->summary)
		source->summary = summarize(user);
	if (user->problems == user->named.count || source->missing)
		return;
	source->missing = new_string("%s (and %u more problems)",
				     user->named.at[0].text,
				     user->problems - 1);
	write_note(source->recording, source->missing);
}

void user_report_free(struct user_report *user)
{
	array_for_each(named, &user->named)
		free(named->text);
	array_for_each(warning, &user->size_warnings)
		free(*warning);
	free(user->named.at);
	free(user->size_warnings.at);
	free(user->losses.at);
	free(user->source->missing);
	free(user->source->summary);
}
