// SPDX-License-Identifier: MIT
#include "rtmond/single.h"

#include <errno.h>
#include <sys/signalfd.h>
#include <unistd.h>

#include "lib/base/quote.h"
#include "rtmond/command.h"
#include "rtmond/sinks/files.h"
#include "rtmond/machine.h"
#include "rtmond/memory.h"
#include "rtmond/messages.h"
#include "rtmond/recorder.h"
#include "rtmond/signals.h"

#define STATUS_PERIOD_NS (200 * NSEC_PER_MSEC)

struct daemon {
	struct options *options;
	struct recorder recorder;
	struct command command;
	struct files *files;
	bool recording;
	int signal_fd;
};

/* Waits for one, and returns whether it asks for the stop. */
static bool take_signal(void *arg)
{
	struct daemon *daemon = arg;
	struct signalfd_siginfo info;

	if (read(daemon->signal_fd, &info, sizeof(info)) != sizeof(info))
		return false;
	if (info.ssi_signo == SIGCHLD) {
		command_reap(&daemon->command);
		return false;
	}
	if (info.ssi_signo == SIGUSR1) {
		if (!daemon->recording ||
		    !recorder_trigger(&daemon->recorder, TRIGGER_SIGNAL))
			report("SIGUSR1 triggers only a flight recorder (--ring) that is running");
		return false;
	}
	/* The terminal's Ctrl-C has reached the command already. */
	if (daemon->command.pid &&
	    (info.ssi_signo != SIGINT || info.ssi_code != SI_KERNEL))
		kill(daemon->command.pid, (int)info.ssi_signo);
	daemon->command.signalled = true;
	return true;
}

static int fork_command(struct daemon *daemon, struct error *err)
{
	const struct source *user = daemon->recorder.user;
	struct options *options = daemon->options;
	struct command *command = &daemon->command;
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

static int start(struct daemon *daemon, struct error *err)
{
	const struct options *options = daemon->options;
	const struct recording_config *config = &options->settings.config;
	struct recorder *recorder = &daemon->recorder;
	int ret = recorder_open(recorder, config, err);

	ret = ret ?: recorder_open_logs(recorder, &daemon->files->outlet, err);
	if (!ret && options->command)
		ret = fork_command(daemon, err);
	if (ret < 0)
		return ret;

	ret = recorder_start(recorder, err);
	if (ret < 0 && options->command)
		command_abandon(&daemon->command);
	else if (options->command)
		ret = command_release(&daemon->command, err);
	if (!ret)
		files_commit(daemon->files, options->ready_fd);
	return ret;
}

static bool is_over(const struct daemon *daemon)
{
	return recorder_is_done(&daemon->recorder) ||
	       files_are_full(daemon->files) ||
	       (daemon->options->command && !daemon->command.pid);
}

static void record(struct daemon *daemon)
{
	struct recorder *recorder = &daemon->recorder;
	/* What reads a pipe may have the terminal. */
	bool silent = daemon->options->quiet ||
		      files_are_piped(&daemon->options->files);
	u64 shown_at = recorder->polled_at;

	while (!is_over(daemon)) {
		struct progress progress;

		if (recorder_step(recorder, daemon->signal_fd) &&
		    take_signal(daemon)) {
			files_note_stop(daemon->files);
			return;
		}
		if (silent || recorder->polled_at < shown_at + STATUS_PERIOD_NS)
			continue;
		shown_at = recorder->polled_at;
		progress = recorder_progress(recorder);
		report_progress(&progress);
	}
}

static struct progress stop(struct daemon *daemon)
{
	if (files_are_full(daemon->files))
		files_report_full();
	files_note_end(daemon->files);
	recorder_stop(&daemon->recorder);
	if (!daemon->options->quiet && !daemon->files->outlet.error)
		recorder_summarize(&daemon->recorder);
	return recorder_progress(&daemon->recorder);
}

static int record_to_files(struct daemon *daemon, struct error *err)
{
	const struct options *options = daemon->options;
	char *command_line =
		quote_shell_words((const char *const *)options->argv);
	struct progress progress = {};
	int ret, written;

	daemon->files->outlet.command = command_line;
	ret = start(daemon, err);
	if (!ret) {
		daemon->recording = true;
		record(daemon);
		daemon->recording = false;
		progress = stop(daemon);
	}
	/* The probes go first, since the disk or a reader may take long. */
	recorder_close(&daemon->recorder);
	written = files_finish(daemon->files,
			       ret || options->quiet ? NULL : &progress, err);
	free(command_line);
	return ret ?: written;
}

static int run(struct daemon *daemon, struct error *err)
{
	const struct options *options = daemon->options;
	struct files_owner owner = { -1, take_signal, daemon,
				     options->settings.config.duration_ns,
				     options->quiet };

	daemon->signal_fd = catch_signals(&daemon->command.signal_mask, err);
	if (daemon->signal_fd < 0)
		return daemon->signal_fd;
	sched_getaffinity(0, sizeof(daemon->command.affinity),
			  &daemon->command.affinity);
	machine_avoid_isolated_cpus();
	memory_set_policy();
	if (messages_start(err) < 0)
		return -EAGAIN;
	owner.signal_fd = daemon->signal_fd;
	daemon->files = files_new(&options->files, &owner, err);
	return daemon->files ? record_to_files(daemon, err) : -EIO;
}

/* The end of a recording is no reason to kill what may be driving a machine. */
static void wait_for_command(struct daemon *daemon)
{
	struct command *command = &daemon->command;

	if (!command_reap(command) && command->pid && !command->signalled &&
	    !command->failed)
		report("the recording is over; waiting for %s to exit",
		       command->argv[0]);
	while (command->pid)
		take_signal(daemon);
}

int record_once(struct options *options)
{
	struct daemon daemon = { .options = options };
	struct error err;
	int ret = run(&daemon, &err);

	if (ret < 0)
		report("%s", err.text);
	if (!options->command)
		return ret < 0 ? EXIT_FAILURE : EXIT_SUCCESS;
	wait_for_command(&daemon);
	return ret < 0 && !daemon.command.failed ? EXIT_RECORDER_FAILED :
						   daemon.command.status;
}
