// SPDX-License-Identifier: MIT
/* What a client can ask.  Each request gets one "ok" or one "error". */
#include <errno.h>
#include <stdio.h>

#include "lib/base/quote.h"
#include "rtmond/core/memory.h"
#include "rtmond/service/session.h"

#define SEND_BUFFER_BYTES (8UL << 20)
/* The command in a log's provenance is limited: a client may set for ever. */
#define COMMAND_MAX 4096

struct request_def {
	const char *name;
	void (*answer)(struct session *session, char *rest);
	unsigned int states;
	bool has_words;
};

#define ok(session, ...) \
	send_buffer_line(&(session)->outgoing, "ok" __VA_ARGS__)

static void fail(struct session *session, const char *code, const char *text)
{
	send_buffer_line(&session->outgoing, "error %s %s", code, text);
}

static const char *state_name(enum session_state state)
{
	if (state == IDLE)
		return "idle";
	return state == RECORDING ? "recording" : "stopped";
}

static void give_progress(struct session *session, const char *verb,
			  const struct recording_progress *progress)
{
	char unrecorded[32] = "";

	if (progress->unrecorded)
		snprintf(unrecorded, sizeof(unrecorded), " unrecorded=%u",
			 progress->unrecorded);
	send_buffer_line(&session->outgoing,
			 "%s state=%s ns=%" PRId64 " events=%" PRIu64
			 " dropped=%" PRIu64 " bytes=%" PRIu64
			 " fill=%u waiting=%zu%s",
			 verb, state_name(session->state), progress->elapsed_ns,
			 progress->events, progress->dropped, progress->bytes,
			 progress->fill,
			 send_buffer_waiting(&session->outgoing), unrecorded);
}

static void release(struct session *session)
{
	recorder_close(&session->recorder);
	session->slot->has_flight_recorder = false;
	session->slot->memory = 0;
}

void session_stop(struct session *session)
{
	recorder_stop(&session->recorder);
	recorder_summarize(&session->recorder);
	session->last = recorder_progress(&session->recorder);
	release(session);
	session->state = STOPPED;
	give_progress(session, "stopped", &session->last);
}

void session_reset(struct session *session)
{
	settings_free(&session->settings);
	settings_init(&session->settings);
	session->settings.config.kernel = session->source;
	free(session->command);
	session->command = must(strdup("rtmon-client"));
	free(session->outgoing.output.series);
	session->outgoing.output.series = NULL;
	session->last = (struct recording_progress){};
	session->outgoing_limit = SEND_BUFFER_BYTES;
	session->state = IDLE;
}

static void note_in_command(struct session *session, const char *name,
			    const char *value)
{
	char *before = session->command, *quoted;

	if (strlen(before) > COMMAND_MAX)
		return;
	quoted = value ? quote_shell_word(value) : NULL;
	session->command = new_string("%s --%s%s%s", before, name,
				      value ? " " : "", quoted ?: "");
	free(quoted);
	free(before);
}

static int set_cgroup(struct session *session, const struct flag *flag,
		      const char *name, struct error *err)
{
	char *found = catalog_find_cgroup(name);
	int ret = found ? flag_set(&session->settings, flag, found, err) :
			  error_set(err, -ENOENT, "/sys/fs/cgroup has no %s",
				    name);

	free(found);
	return ret;
}

static int apply(struct session *session, const struct flag *flag,
		 const char *value, struct error *err)
{
	bool is_switch = flag->parse == flag_parse_switch;

	if (is_switch ? value != NULL : !value || !*value)
		return error_set(err, -EINVAL,
				 is_switch ? "takes no value" :
					     "needs a value");
	if (value && !strcmp(flag->name, "cgroup"))
		return set_cgroup(session, flag, value, err);
	if (value && !strcmp(flag->name, "source") && !session->source &&
	    strcmp(value, "none") != 0)
		return error_set(err, -EINVAL,
				 "this service was started with --source none");
	if (session->state == RECORDING &&
	    !session->settings.config.producers.count)
		return error_set(err, -EINVAL,
				 "this recording has no filter to add to");
	return flag_set(&session->settings, flag, value, err);
}

static void on_set(struct session *session, char *rest)
{
	const char *name = strsep(&rest, " ") ?: "";
	const struct flag *flag = flag_find(settings_flags, name);
	struct error err;

	if (!flag) {
		send_buffer_line(&session->outgoing,
				 "error setting there is no setting \"%s\"",
				 name);
	} else if (session->state == RECORDING &&
		   strcmp(name, "producer") != 0) {
		fail(session, "state",
		     "only producer can be set while recording");
	} else if (apply(session, flag, rest, &err) < 0) {
		send_buffer_line(&session->outgoing, "error setting --%s: %s",
				 name, err.text);
	} else {
		if (session->state == RECORDING)
			user_source_widen(session->recorder.user);
		else
			note_in_command(session, name, rest);
		ok(session);
	}
}

static void on_series(struct session *session, char *rest)
{
	struct log_output *output = &session->outgoing.output;
	const char *name = rest ?: "";
	int number = flag_take_number(&name);

	if (number < 1 || *name != ' ') {
		fail(session, "setting", "series takes a number and a name");
		return;
	}
	free(output->series);
	output->series = must(strdup(name + 1));
	output->next_number = number;
	ok(session);
}

/* Each buffer is counted twice, since all of it may be waiting for the client. */
static u64 memory_needed(const struct recording_config *config)
{
	return 2 * (recorder_buffer_bytes(config) + config->flight.size) +
	       SEND_BUFFER_BYTES;
}

static int start_recorder(struct session *session, struct error *err)
{
	struct log_output *output = &session->outgoing.output;
	struct recorder *recorder = &session->recorder;
	int ret = recorder_open(recorder, &session->settings.config, err);

	output->command = session->command;
	output->bytes = 0;
	output->error = 0;
	ret = ret ?: recorder_open_logs(recorder, output, err);
	return ret ?: recorder_start(recorder, err);
}

static void on_start(struct session *session, char *rest)
{
	const struct recording_config *config = &session->settings.config;
	struct error err;

	if (settings_finish(&session->settings, &err) < 0) {
		fail(session, "setting", err.text);
	} else if (clients_reserve_memory(session->clients, session->slot,
					  memory_needed(config), &err) < 0 ||
		   memory_check(memory_needed(config), "-b or --ring", &err) <
			   0) {
		session->slot->memory = 0;
		fail(session, "limit", err.text);
	} else if (start_recorder(session, &err) < 0) {
		release(session);
		fail(session, "failed", err.text);
	} else {
		session->state = RECORDING;
		session->outgoing_limit =
			SEND_BUFFER_BYTES + config->flight.size;
		session->slot->has_flight_recorder = config->flight.size;
		ok(session);
	}
}

static void on_status(struct session *session, char *rest)
{
	struct recording_progress progress = session->last;

	if (session->state == RECORDING) {
		progress = recorder_progress(&session->recorder);
		progress.fill = recorder_fill(&session->recorder);
	}
	give_progress(session, "ok", &progress);
}

static void on_flush(struct session *session, char *rest)
{
	recorder_flush(&session->recorder);
	ok(session);
}

static void on_trigger(struct session *session, char *rest)
{
	if (recorder_trigger(&session->recorder, TRIGGER_CLIENT))
		ok(session);
	else
		fail(session, "state", "this recording has no ring");
}

static void on_trigger_all(struct session *session, char *rest)
{
	ok(session, " triggered=%u",
	   clients_trigger(session->clients, TRIGGER_CLIENT));
}

static void on_stop(struct session *session, char *rest)
{
	if (session->state == RECORDING)
		session_stop(session);
	on_status(session, rest);
}

static void on_reset(struct session *session, char *rest)
{
	session_reset(session);
	ok(session);
}

static void on_sources(struct session *session, char *rest)
{
	catalog_list_sources(session);
	ok(session);
}

static void on_programs(struct session *session, char *rest)
{
	catalog_list_programs(session);
	ok(session);
}

#define ANY (IDLE | RECORDING | STOPPED)

static const struct request_def requests[] = {
	{ "sources", on_sources, ANY },
	{ "programs", on_programs, ANY },
	{ "set", on_set, IDLE | RECORDING, true },
	{ "series", on_series, IDLE, true },
	{ "start", on_start, IDLE },
	{ "status", on_status, ANY },
	{ "flush", on_flush, RECORDING },
	{ "trigger", on_trigger, RECORDING },
	{ "trigger-all", on_trigger_all, ANY },
	/* The time may run out just as the client asks. */
	{ "stop", on_stop, RECORDING | STOPPED },
	{ "reset", on_reset, IDLE | STOPPED },
};

void session_answer(struct session *session, char *line)
{
	const char *name = strsep(&line, " ");
	const struct request_def *request = requests;

	while (request < requests + ARRAY_SIZE(requests) &&
	       strcmp(request->name, name) != 0)
		request++;
	if (request == requests + ARRAY_SIZE(requests))
		send_buffer_line(&session->outgoing,
				 "error request there is no request \"%s\"",
				 name);
	else if (line && !request->has_words)
		send_buffer_line(&session->outgoing,
				 "error request nothing may follow %s", name);
	else if (!(request->states & session->state))
		send_buffer_line(&session->outgoing,
				 "error state cannot %s while %s", name,
				 state_name(session->state));
	else
		request->answer(session, line);
}
