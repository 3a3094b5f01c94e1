# SPDX-License-Identifier: MIT
# shellcheck shell=bash disable=SC2154 # run sets top
# The makefiles and the tests' own runners.

# The guests' case "clean" does the same with all that Kbuild really leaves.
test_make_clean_works_outside_git() {
	mkdir -p tree/build/bin tree/kmod/probes
	touch tree/build/bin/rtview tree/kmod/{Kbuild,main.c,main.o,rtmon.ko,rtmon.mod.c,features.gen.h} \
		tree/kmod/probes/{task.c,task.o,.task.o.cmd}
	make_clean tree
	equal "$(find tree/* -type f | sort | xargs)" 'tree/kmod/Kbuild tree/kmod/main.c tree/kmod/probes/task.c'
	[[ ! -e tree/build ]]
}

# fake_job JOB: a job's name says how it behaves.
fake_job() {
	case $1 in
	passes) print_verdict passes 0 '' ;;
	skips) print_verdict skips "$SKIPPED" $'chatter\nthe reason' ;;
	fails) print_verdict fails 1 $'ok in its output\nFAIL too' ;;
	breaks)
		false
		print_verdict breaks 0 ''
		;;
	esac
}

# count_fakes JOB...: leaves the output in "out" and the status in "status".  Nothing
# here is under || or if, where bash would ignore set -e.
count_fakes() (
	trap - ERR
	set +e
	in_parallel fake_job "$@" | count_verdicts > out
	echo $? > status
)

test_a_runner_counts_passes_failures_and_skips() {
	count_fakes passes skips passes
	equal "$(tail -1 out), status $(< status)" '2 passed, 0 failed, 1 skipped, status 0'
	contains out '^skip skips \(the reason\)$'
	count_fakes passes fails breaks
	equal "$(tail -1 out), status $(< status)" '1 passed, 2 failed, 0 skipped, status 1'
	contains out '^    FAIL too$' '^FAIL breaks: the runner itself$'
	count_fakes skips
	equal "$(< status)" 1
}

# Each job prints a line, waits until the other has too, and prints another.
meeting_job() {
	echo "$1 first"
	touch "$1"
	await test -e left -a -e right
	echo "$1 second"
}

test_jobs_run_at_once_and_their_output_does_not_mix() {
	JOBS=2 in_parallel meeting_job left right > out
	equal "$(cut -d' ' -f1 out | uniq -c | sort | xargs)" '2 left 2 right'
}
