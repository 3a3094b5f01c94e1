// SPDX-License-Identifier: MIT
#include "tests/unit/misses/ask.h"

#include "tests/unit/scratch.h"
#include "viewer/cmdline.h"
#include "viewer/subcommands.h"

/* rtview's JSON has no blanks between its tokens, so these skip none. */
static const char *string_end(const char *at)
{
	for (at++; *at != '"'; at++)
		at += *at == '\\';
	return at;
}

const char *ask_next_item(const char *at)
{
	for (int depth = 0; depth || !strchr(",]}", *at); at++) {
		if (*at == '"')
			at = string_end(at);
		depth +=
			(*at == '[' || *at == '{') - (*at == ']' || *at == '}');
	}
	return at + (*at == ',');
}

#define for_each_item(item, container)                                 \
	for (const char *item = (container) + 1; !strchr("]}", *item); \
	     item = ask_next_item(item))

const char *ask_member(const char *object, const char *key)
{
	size_t size = strlen(key);

	for_each_item(item, object)
		if (string_end(item) == item + 1 + size &&
		    !memcmp(item + 1, key, size))
			return item + size + strlen("\"\":");
	cr_assert_fail("no %s in %s", key, object);
	return NULL;
}

s64 ask_number(const char *object, const char *key)
{
	const char *value = ask_member(object, key);

	switch (*value) {
	case 'n':
		return JSON_NULL;
	case 'f':
		return JSON_FALSE;
	case 't':
		return JSON_TRUE;
	default:
		return strtoll(value, NULL, 10);
	}
}

static void read_answer(struct reply *reply, const char *object)
{
	const char *verdict = ask_member(object, "verdict");

	*array_push(&reply->answers) = (struct explained_cycle){
		.tid = ask_number(ask_member(object, "thread"), "tid"),
		.from_ns = ask_number(object, "from_ns"),
		.to_ns = ask_number(object, "to_ns"),
		.unusual = ask_number(object, "unusual"),
		.verdict = must(strndup(verdict + 1,
					string_end(verdict) - verdict - 1)),
	};
}

static void read_reply(struct reply *reply, const char *json)
{
	read_answer(reply, json);
	for_each_item(object, ask_member(json, "next_worst"))
		read_answer(reply, object);
	for_each_item(object, ask_member(json, "threads"))
		*array_push(&reply->threads) = (struct ranked_thread){
			.tid = ask_number(object, "tid"),
			.cycles = ask_number(object, "cycles"),
			.worst_ns = ask_number(object, "worst_ns"),
			.missed = ask_number(object, "missed"),
		};
}

static int run_report(struct reply *reply, const struct cmdline *cmdline,
		      struct error *err)
{
	struct input_log input = { cmdline->logs[0], cmdline->logs[0] };
	FILE *real_stdout = stdout;
	char *json = NULL;
	size_t size;
	int ret;

	stdout = must(open_memstream(&json, &size));
	ret = report_run(&input, &cmdline->request, cmdline->command->report,
			 err);
	fclose(stdout);
	stdout = real_stdout;
	if (ret >= 0)
		read_reply(reply, json);
	reply->json = json;
	return ret;
}

void ask_why(struct reply *reply, const char *path, const char *options)
{
	char *line = new_string("rtview why --json %s", options), *rest;
	ARRAY(char *) words = {};
	struct cmdline cmdline;
	struct error err;

	for (char *word = strtok_r(line, " ", &rest); word;
	     word = strtok_r(NULL, " ", &rest))
		*array_push(&words) = word;
	*array_push(&words) = (char *)path;
	*array_push(&words) = NULL;
	*reply = (struct reply){};
	reply->is_misuse =
		cmdline_parse(words.count - 1, words.at, &cmdline, &err) < 0;
	if (reply->is_misuse || run_report(reply, &cmdline, &err) < 0)
		reply->refusal = must(strdup(err.text));
	free(words.at);
	free(line);
}

void ask_free(struct reply *reply)
{
	array_for_each(answer, &reply->answers)
		free(answer->verdict);
	free(reply->refusal);
	free(reply->json);
	free(reply->answers.at);
	free(reply->threads.at);
	*reply = (struct reply){};
}
