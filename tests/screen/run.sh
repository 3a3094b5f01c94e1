#!/bin/bash
# SPDX-License-Identifier: MIT
# Usage: tests/screen/run.sh [PATTERN]
# Runs each function test_NAME of *.test.sh whose name matches, with a sandbox and a
# tmux of its own, in the directory build/screen/NAME.  JOBS says how many run at once.

# shellcheck source=scripts/common.sh
. "$(dirname "$0")/../../scripts/common.sh"
# shellcheck source=tests/runner.sh
. "$top/tests/runner.sh"

HERE=$top/tests/screen BUILD=$build
logs=$build/screen/logs
export LC_ALL=C.UTF-8 PATH=$build/bin:$build/tests:$PATH
unset TMUX COLUMNS LINES

# shellcheck source=tests/screen/terminal.sh
. "$HERE/terminal.sh"
# shellcheck source=tests/screen/scenes.sh
. "$HERE/scenes.sh"
for file in "$HERE"/*.test.sh; do
	# shellcheck source=/dev/null
	. "$file"
done

# Each test gets a copy of every small log, and a symbolic link to each large one.
make_logs() (
	# A scene's last command may be a test that fails.
	set +e +o pipefail
	rm -rf "$logs"
	mkdir -p "$logs/large"
	cd "$logs" || exit
	for scene in $(compgen -A function scene_); do
		"$scene" | mklog "${scene#scene_}.rtm" || exit
	done
	bench-log large/long.rtm 2000000 4 40 >/dev/null || exit
	bench-log large/wide.rtm 1 256 10240 >/dev/null
)

run_test() {
	run_sandboxed "$1" "$build/screen/$1" "$HERE/run.sh" --inside "$1"
}

if [[ ${1:-} == --inside ]]; then
	TEST=test_$2 WORK=$PWD
	export XDG_CACHE_HOME=$WORK
	cp "$logs"/*.rtm .
	ln -s "$logs"/large/*.rtm .
	term start-server \; set -g exit-empty off \; set -g status off
	# These tests end themselves with `fail`, and expect a plain shell.
	set +e +o pipefail
	shopt -u nullglob
	"$TEST"
	exit
fi

make_logs
mapfile -t names < <(tests_matching "${1:-}")
in_parallel run_test "${names[@]}" | count_verdicts
