// SPDX-License-Identifier: MIT
#include "rtmond/recorder/standalone.h"

#include <errno.h>
#include <sys/signalfd.h>
#include <unistd.h>

#include "lib/base/quote.h"
#include "rtmond/core/machine.h"
#include "rtmond/core/memory.h"
#include "rtmond/core/messages.h"
#include "rtmond/core/signals.h"
#include "rtmond/recorder/command.h"
#include "rtmond/recorder/recorder.h"
#include "rtmond/sinks/files.h"

#define STATUS_PERIOD_NS (200 * NSEC_PER_MSEC)

struct standalone {
	struct standalone_options *options;
	struct recorder recorder;
	struct child_command command;
	struct files *files;
	bool recording;
	int signal_fd;
};

/* Waits for a signal, and returns whether it asks for the stop. */
static bool take_signal(void *arg)
{
	struct standalone *standalone = arg;
	struct signalfd_siginfo info;

	if (read(standalone->signal_fd, &info, sizeof(info)) != sizeof(info))
		return false;
	if (info.ssi_signo == SIGCHLD) {
		command_reap(&standalone->command);
		return false;
	}
	if (info.ssi_signo == SIGUSR1) {
		if (!standalone->recording ||
		    !recorder_trigger(&standalone->recorder, TRIGGER_SIGNAL))
			report_line(
				"SIGUSR1 triggers only a flight recorder (--ring) that is running");
		return false;
	}
	/* The terminal's Ctrl-C has reached the command already. */
	if (standalone->command.pid &&
	    (info.ssi_signo != SIGINT || info.ssi_code != SI_KERNEL))
		kill(standalone->command.pid, (int)info.ssi_signo);
	standalone->command.signalled = true;
	return true;
}

static int fork_command(struct standalone *standalone, struct error *err)
{
	const struct source *user = standalone->recorder.user;
	struct standalone_options *options = standalone->options;
	struct child_command *command = &standalone->command;
	int ret;

	command->argv = options->command;
	command->private_fd = options->ready_fd;
	command->stdout_is_log = files_are_piped(&options->files);
	ret = command_fork(command, user ? user_source_environment(user) : NULL,
			   err);
	if (!ret && !options->settings.all_tasks)
		*array_push(&options->settings.config.targets.processes) =
			command->pid;
	return ret;
}

static int start(struct standalone *standalone, struct error *err)
{
	const struct standalone_options *options = standalone->options;
	const struct recording_config *config = &options->settings.config;
	struct recorder *recorder = &standalone->recorder;
	int ret = recorder_open(recorder, config, err);

	ret = ret   ?:
		      recorder_open_logs(recorder, &standalone->files->output,
					 err);
	if (!ret && options->command)
		ret = fork_command(standalone, err);
	if (ret < 0)
		return ret;

	ret = recorder_start(recorder, err);
	if (ret < 0 && options->command)
		command_abandon(&standalone->command);
	else if (options->command)
		ret = command_release(&standalone->command, err);
	if (!ret)
		files_commit(standalone->files, options->ready_fd);
	return ret;
}

static bool is_over(const struct standalone *standalone)
{
	return recorder_is_done(&standalone->recorder) ||
	       files_are_full(standalone->files) ||
	       (standalone->options->command && !standalone->command.pid);
}

static void record(struct standalone *standalone)
{
	struct recorder *recorder = &standalone->recorder;
	/* The program that reads the pipe may be using the terminal. */
	bool silent = standalone->options->quiet ||
		      files_are_piped(&standalone->options->files);
	u64 shown_at = recorder->polled_at;

	while (!is_over(standalone)) {
		struct recording_progress progress;

		if (recorder_step(recorder, standalone->signal_fd) &&
		    take_signal(standalone)) {
			files_note_stop(standalone->files);
			return;
		}
		if (silent || recorder->polled_at < shown_at + STATUS_PERIOD_NS)
			continue;
		shown_at = recorder->polled_at;
		progress = recorder_progress(recorder);
		report_progress(&progress);
	}
}

static struct recording_progress stop(struct standalone *standalone)
{
	if (files_are_full(standalone->files))
		files_report_full();
	files_note_end(standalone->files);
	recorder_stop(&standalone->recorder);
	if (!standalone->options->quiet && !standalone->files->output.error)
		recorder_summarize(&standalone->recorder);
	return recorder_progress(&standalone->recorder);
}

static int record_to_files(struct standalone *standalone, struct error *err)
{
	const struct standalone_options *options = standalone->options;
	char *command_line =
		quote_shell_words((const char *const *)options->argv);
	struct recording_progress progress = {};
	int ret, written;

	standalone->files->output.command = command_line;
	ret = start(standalone, err);
	if (!ret) {
		standalone->recording = true;
		record(standalone);
		standalone->recording = false;
		progress = stop(standalone);
	}
	/*
	 * The probes are detached first, since the disk or a reader may take
	 * long.
	 */
	recorder_close(&standalone->recorder);
	written = files_finish(standalone->files,
			       ret || options->quiet ? NULL : &progress, err);
	free(command_line);
	return ret ?: written;
}

static int run(struct standalone *standalone, struct error *err)
{
	const struct standalone_options *options = standalone->options;
	struct files_owner owner = { -1, take_signal, standalone,
				     options->settings.config.duration_ns,
				     options->quiet };

	standalone->signal_fd =
		signals_catch(&standalone->command.signal_mask, err);
	if (standalone->signal_fd < 0)
		return standalone->signal_fd;
	sched_getaffinity(0, sizeof(standalone->command.affinity),
			  &standalone->command.affinity);
	machine_avoid_isolated_cpus();
	memory_set_policy();
	if (messages_start(err) < 0)
		return -EAGAIN;
	owner.signal_fd = standalone->signal_fd;
	standalone->files = files_new(&options->files, &owner, err);
	return standalone->files ? record_to_files(standalone, err) : -EIO;
}

/* The end of a recording is no reason to kill what may be driving a machine. */
static void wait_for_command(struct standalone *standalone)
{
	struct child_command *command = &standalone->command;

	if (!command_reap(command) && command->pid && !command->signalled &&
	    !command->failed)
		report_line("the recording is over; waiting for %s to exit",
			    command->argv[0]);
	while (command->pid)
		take_signal(standalone);
}

int standalone_run(struct standalone_options *options)
{
	struct standalone standalone = { .options = options };
	struct error err;
	int ret = run(&standalone, &err);

	if (ret < 0)
		report_line("%s", err.text);
	if (!options->command)
		return ret < 0 ? EXIT_FAILURE : EXIT_SUCCESS;
	wait_for_command(&standalone);
	return ret < 0 && !standalone.command.failed ?
		       EXIT_RECORDER_FAILED :
		       standalone.command.status;
}
