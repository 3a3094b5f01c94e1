// SPDX-License-Identifier: MIT
/* rtmond: makes one recording. */
#include <errno.h>
#include <sys/signalfd.h>
#include <unistd.h>

#include "rtmond/command.h"
#include "rtmond/machine.h"
#include "rtmond/output.h"
#include "rtmond/recorder.h"

#define STATUS_PERIOD_NS (200 * NSEC_PER_MSEC)

struct daemon {
	struct options options;
	struct recorder recorder;
	struct command command;
	struct log_writer *writer;
	int log_fd;
	int signal_fd;
};

/*
 * SIGPIPE and SIGXFSZ are blocked and never read, so that the write fails
 * instead.  Under nohup, a hang-up stays ignored.
 */
static int catch_signals(sigset_t *original, struct error *err)
{
	struct sigaction hangup;
	sigset_t signals;
	int fd;

	sigemptyset(&signals);
	sigaddset(&signals, SIGINT);
	sigaddset(&signals, SIGTERM);
	sigaddset(&signals, SIGCHLD);
	sigaction(SIGHUP, NULL, &hangup);
	if (hangup.sa_handler != SIG_IGN)
		sigaddset(&signals, SIGHUP);
	/* If it were left ignored, the command's status would be lost. */
	signal(SIGCHLD, SIG_DFL);
	fd = signalfd(-1, &signals, SFD_CLOEXEC);
	if (fd < 0)
		return error_set(err, -errno, "cannot catch signals: %m");
	sigaddset(&signals, SIGPIPE);
	sigaddset(&signals, SIGXFSZ);
	sigprocmask(SIG_BLOCK, &signals, original);
	return fd;
}

/* Waits for one, and returns whether it ends the recording. */
static bool take_signal(struct daemon *daemon)
{
	struct signalfd_siginfo info;

	if (read(daemon->signal_fd, &info, sizeof(info)) != sizeof(info))
		return false;
	if (info.ssi_signo == SIGCHLD)
		return command_reap(&daemon->command);
	/* The terminal's Ctrl-C has reached the command already. */
	if (daemon->command.pid &&
	    (info.ssi_signo != SIGINT || info.ssi_code != SI_KERNEL))
		kill(daemon->command.pid, (int)info.ssi_signo);
	daemon->command.signalled = true;
	return true;
}

static int check_writer(const struct daemon *daemon, struct error *err)
{
	int ret = log_writer_error(daemon->writer);

	if (!ret)
		return 0;
	return error_set(err, ret, "cannot write %s: %m; %s",
			 daemon->options.path,
			 daemon->recorder.recording.own_events ?
				 "what was written before can be read" :
				 "nothing was recorded");
}

static int fork_command(struct daemon *daemon, struct error *err)
{
	struct options *options = &daemon->options;
	struct command *command = &daemon->command;
	int ret;

	command->argv = options->command;
	command->private_fd = options->ready_fd;
	command->stdout_is_log = daemon->log_fd == STDOUT_FILENO;
	ret = command_fork(command, daemon->recorder.environment, err);
	if (!ret && !options->all_tasks)
		*array_push(&options->config.targets.processes) = command->pid;
	return ret;
}

static void say_ready(int fd)
{
	if (write(fd, "\n", 1) < 0)
		report("cannot write to --ready-fd %d: %m", fd);
	if (fd > STDERR_FILENO)
		close(fd);
}

static int start(struct daemon *daemon, struct error *err)
{
	const struct options *options = &daemon->options;
	struct recorder *recorder = &daemon->recorder;
	int ret;

	ret = recorder_open(recorder, &options->config, err);
	if (ret < 0)
		return ret;
	daemon->log_fd = output_open(options->path, err);
	if (daemon->log_fd < 0)
		return daemon->log_fd;
	if (options->command && fork_command(daemon, err) < 0)
		return -ECHILD;

	daemon->writer =
		output_begin(daemon->log_fd, options, recorder->missing);
	ret = recorder_start(recorder, daemon->writer, err) ?:
		      check_writer(daemon, err);
	if (ret < 0 && options->command)
		command_abandon(&daemon->command);
	if (ret < 0)
		return ret;

	if (options->ready_fd >= 0)
		say_ready(options->ready_fd);
	if (options->command)
		command_release(&daemon->command);
	return 0;
}

static void record(struct daemon *daemon)
{
	const struct options *options = &daemon->options;
	struct recorder *recorder = &daemon->recorder;
	u64 shown_at = clock_now(RTMON_CLOCK_MONOTONIC);
	u64 deadline = options->duration_ns ? shown_at + options->duration_ns :
					      UINT64_MAX;

	while (recorder->polled_at < deadline &&
	       !log_writer_error(daemon->writer)) {
		struct progress progress;

		if (recorder_step(recorder, daemon->signal_fd, deadline) &&
		    take_signal(daemon))
			return;
		if (options->quiet ||
		    recorder->polled_at < shown_at + STATUS_PERIOD_NS)
			continue;
		shown_at = recorder->polled_at;
		progress = recorder_progress(recorder);
		report_progress(&progress);
	}
}

static int finish(struct daemon *daemon, struct error *err)
{
	const struct options *options = &daemon->options;
	struct progress progress;
	bool is_file;

	recorder_stop(&daemon->recorder);
	if (check_writer(daemon, err) < 0)
		return -EIO;
	is_file = daemon->log_fd != STDOUT_FILENO &&
		  lseek(daemon->log_fd, 0, SEEK_CUR) > 0;
	/* A network file system reports a full disk only now. */
	if (close(daemon->log_fd) < 0)
		return error_set(err, -errno, "cannot write %s: %m",
				 options->path);
	if (clock_choose() < daemon->recorder.recording.clock)
		report("the kernel has stopped trusting the cycle counter, so the log's times may be wrong");
	if (options->quiet)
		return 0;
	progress = recorder_progress(&daemon->recorder);
	report_summary(&progress, options->path);
	recorder_summarize(&daemon->recorder);
	if (is_file)
		report_how_to_view(options->path);
	return 0;
}

static int run(struct daemon *daemon, struct error *err)
{
	int ret;

	daemon->signal_fd = catch_signals(&daemon->command.signal_mask, err);
	if (daemon->signal_fd < 0)
		return daemon->signal_fd;
	sched_getaffinity(0, sizeof(daemon->command.affinity),
			  &daemon->command.affinity);
	machine_avoid_isolated_cpus();

	ret = start(daemon, err);
	if (!ret) {
		record(daemon);
		ret = finish(daemon, err);
	}
	recorder_close(&daemon->recorder);
	return ret;
}

/* The end of a recording is no reason to kill what may be driving a machine. */
static void wait_for_command(struct daemon *daemon)
{
	struct command *command = &daemon->command;

	if (!command_reap(command) && command->pid && !command->signalled)
		report("the recording is over; waiting for %s to exit",
		       command->argv[0]);
	while (command->pid)
		take_signal(daemon);
}

int main(int argc, char **argv)
{
	static struct daemon daemon;
	struct error err;
	int ret;

	if (options_parse(argc, argv, &daemon.options, &err) < 0) {
		report("%s (see rtmond --help)", err.text);
		return EXIT_USAGE;
	}
	ret = run(&daemon, &err);
	if (ret < 0)
		report("%s", err.text);
	if (!daemon.options.command)
		return ret < 0 ? EXIT_FAILURE : EXIT_SUCCESS;
	wait_for_command(&daemon);
	return ret < 0 ? EXIT_RECORDER_FAILED : daemon.command.status;
}
