// SPDX-License-Identifier: MIT
/* Lines are parsed here and not by the importer, which is under test. */
#include "tests/unit/states/recording.h"

#include <zlib.h>

#include "tests/unit/scratch.h"

/* Returns the index of the first @size bytes of @name in an ARRAY(char *). */
#define intern(names, name, size)                                             \
	({                                                                    \
		size_t index = find((names)->at, (names)->count, name, size); \
                                                                              \
		if (index == (names)->count)                                  \
			*array_push(names) = must(strndup(name, size));       \
		index;                                                        \
	})

static size_t find(char **names, size_t count, const char *name, size_t size)
{
	size_t i = 0;

	while (i < count &&
	       (*names[i] != *name || strncmp(names[i], name, size) != 0 ||
		names[i][size]))
		i++;
	return i;
}

u32 recording_slot(struct recording *recording, u32 tid)
{
	for (u32 slot = 0; slot < recording->tid_count; slot++)
		if (recording->tids[slot] == tid)
			return slot;
	check(recording->tid_count < MOST_TIDS, "too many tids");
	recording->tids[recording->tid_count] = tid;
	return recording->tid_count++;
}

static u32 kind_of(struct recording *recording, const char *body)
{
	size_t size = strcspn(body, ": ");

	if (body[size] != ':') {
		body = *body == '<' ? STACK_LINE : FUNCTION_LINE;
		size = strlen(body);
	}
	return intern(&recording->kinds, body, size);
}

static u32 target_of(const char *kind, const char *body)
{
	static const struct {
		const char *kind;
		const char *field;
	} targets[] = {
		{ "sched_switch", " next_pid=" },
		{ "sched_waking", " pid=" },
		{ "sched_wakeup", " pid=" },
		{ "sched_wakeup_new", " pid=" },
		{ "sched_migrate_task", " pid=" },
		{ "sched_process_fork", " child_pid=" },
		{ "task_newtask", " pid=" },
	};

	for (size_t i = 0; i < ARRAY_SIZE(targets); i++)
		if (!strcmp(kind, targets[i].kind))
			return strtoul(strstr(body, targets[i].field) +
					       strlen(targets[i].field),
				       NULL, 10);
	return 0;
}

/* An entry and its exit share their first field: "irq=", "vec=" or "vector=". */
static void find_interrupt(struct recording *recording, struct trace_line *line,
			   const char *kind, const char *body)
{
	const char *edge = strrchr(kind, '_') ?: "";
	const char *field = body + strlen(kind) + strlen(": ");
	u64 *bits = !strcmp(edge, "_entry") ? &line->enters :
		    !strcmp(edge, "_exit")  ? &line->exits :
					      NULL;

	if (bits && (!strncmp(field, "irq=", 4) || !strncmp(field, "vec", 3)))
		*bits = BIT(intern(&recording->interrupts, field,
				   strcspn(field, " \n")));
}

void recording_add(struct recording *recording, char *text)
{
	struct trace_line line = { .text = text };
	char *at = strstr(text, " [0");
	const char *kind;

	check(at, "not an event: %s", text);
	line.tid = strtoul((char *)memrchr(text, '-', at - text) + 1, NULL, 10);
	line.cpu = strtoul(at + strlen(" ["), &at, 10);
	at += strlen("] ");
	line.flags_at = at - text;
	line.ns = strtol(strchr(at, ' '), &at, 10) * NSEC_PER_SEC;
	line.ns += strtol(at + strlen("."), &at, 10) * NSEC_PER_USEC;
	at += strlen(": ");
	line.kind = kind_of(recording, at);
	kind = recording->kinds.at[line.kind];
	line.target = target_of(kind, at);
	find_interrupt(recording, &line, kind, at);
	recording->cpus = MAX(recording->cpus, line.cpu + 1);
	*array_push(&recording->lines) = line;
}

void recording_read(struct recording *recording, const char *path)
{
	gzFile file = gzopen(path, "r");
	char text[512];

	check(file, "cannot open %s", path);
	while (gzgets(file, text, sizeof(text)))
		if (*text != '#')
			recording_add(recording, must(strdup(text)));
	gzclose(file);
}

void recording_free(struct recording *recording)
{
	array_for_each(line, &recording->lines)
		free(line->text);
	array_for_each(name, &recording->kinds)
		free(*name);
	array_for_each(name, &recording->interrupts)
		free(*name);
	free(recording->lines.at);
	free(recording->kinds.at);
	free(recording->interrupts.at);
	free(recording->truth.at);
}
