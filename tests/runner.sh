# SPDX-License-Identifier: MIT
# shellcheck shell=bash
# What the suites' runners share.  A runner prints a verdict for each test: a line that
# begins with "ok", "skip" or "FAIL", and below a failure its output, indented.

readonly SKIPPED=77

# print_verdict NAME STATUS OUTPUT: the last line of a skipped test's output is its reason.
print_verdict() {
	case $2 in
	0) echo "ok   $1" ;;
	"$SKIPPED") echo "skip $1 (${3##*$'\n'})" ;;
	*) printf 'FAIL %s\n    %s\n' "$1" "${3//$'\n'/$'\n'    }" ;;
	esac
}

# Passes verdicts on, and ends with their count.  A run in which nothing passed fails.
count_verdicts() {
	local line passed=0 failed=0 skipped=0

	while IFS= read -r line; do
		printf '%s\n' "$line"
		case $line in
		'ok '*) passed=$((passed + 1)) ;;
		'skip '*) skipped=$((skipped + 1)) ;;
		'FAIL '*) failed=$((failed + 1)) ;;
		esac
	done
	echo "$passed passed, $failed failed, $skipped skipped"
	((passed && !failed))
}

# take_jobs DIRECTORY FUNCTION JOB...: runs each job that no other worker has claimed.
take_jobs() {
	local job status place=0

	# Bash makes a background process ignore these, and every test would inherit that.
	trap - INT QUIT
	# The status is read without ||, under which bash would ignore set -e in the job.
	set +e
	for job in "${@:3}"; do
		mkdir "$1/$((++place))" 2> /dev/null || continue
		(set -e; "$2" "$job") > "$1/$place/output" 2>&1
		status=$?
		((status == 0)) || echo "FAIL $job: the runner itself" >> "$1/$place/output"
		flock "$1" cat "$1/$place/output"
	done
}

# in_parallel FUNCTION JOB...: calls FUNCTION with each JOB, in order and $JOBS at a time.
# What a call prints comes out in one piece when it ends.
in_parallel() (
	claims=$(mktemp -d) workers=()
	trap 'rm -rf "$claims"' EXIT
	for _ in $(seq "${JOBS:-$(nproc)}"); do
		take_jobs "$claims" "$@" &
		workers+=($!)
	done
	for worker in "${workers[@]}"; do
		wait "$worker" || echo "FAIL the runner itself: a worker ended with status $?"
	done
)

# tests_matching PATTERN: the NAME of each such function test_NAME.
tests_matching() {
	compgen -A function test_ | cut -d_ -f2- | grep -E -- "$1" || true
}

# run_sandboxed NAME DIRECTORY COMMAND...: runs a test in a sandbox and in DIRECTORY,
# which stays only if the test fails.
run_sandboxed() {
	local seconds=300 began=$SECONDS status=0 output

	rm -rf "$2"
	mkdir -p "$2"
	# shellcheck disable=SC2154 # scripts/common.sh sets these
	output=$(cd "$2" && BUILD=$build timeout -s KILL $seconds "$top/tests/host/sandbox" \
		"${@:3}" 2>&1 < /dev/null) || status=$?
	if ((status == 0 || status == SKIPPED)); then
		rm -rf "$2"
		print_verdict "${1//_/ }" $status "$output"
		return
	fi
	((SECONDS - began < seconds)) || output+=$'\n'"still running after $seconds s"
	print_verdict "${1//_/ } (in $2)" $status "$output"
}
