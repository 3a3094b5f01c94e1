#!/bin/bash
# SPDX-License-Identifier: MIT
# Usage: run.sh BUILD [PATTERN]
# Runs each test_* function of *.test.sh whose name matches PATTERN.
set -u

HERE=$(dirname "$(realpath "$0")")
BUILD=$(realpath "$1")
WORK=$(mktemp -d)
export LC_ALL=C.UTF-8 PATH=$BUILD/bin:$BUILD/tests:$PATH XDG_CACHE_HOME=$WORK
unset TMUX COLUMNS LINES

# shellcheck source=tests/screen/terminal.sh
. "$HERE/terminal.sh"
# shellcheck source=tests/screen/scenes.sh
. "$HERE/scenes.sh"
for file in "$HERE"/*.test.sh; do
	# shellcheck source=/dev/null
	. "$file"
done

trap 'term kill-server; rm -rf "$WORK"' EXIT
cd "$WORK" || exit
term start-server \; set -g exit-empty off \; set -g status off || exit
for scene in $(compgen -A function scene_); do
	"$scene" | mklog "${scene#scene_}.rtm" || exit
done
bench-log long.rtm 2000000 4 40 >/dev/null || exit
bench-log wide.rtm 1 256 10240 >/dev/null || exit

passed=0
failed=0
for TEST in $(compgen -A function test_ | grep -E "${2:-.}"); do
	if output=$("$TEST" 2>&1); then
		passed=$((passed + 1))
	else
		failed=$((failed + 1))
		printf 'FAIL %s: %s\n' "$TEST" "$output"
	fi
	term kill-session -t "$TEST" 2>/dev/null
done
echo "$passed passed, $failed failed"
((passed > 0 && failed == 0))
