# SPDX-License-Identifier: MIT
# shellcheck shell=bash disable=SC2034,SC2154 # the cases and in-guest have the other ends
# What the cases share that check a log's record of the machine's settings.

# The logs that every_kind_of_log makes.
kinds_of_log=(plain traced rotated-0001 rotated-0002 flight-0001 served)

every_kind_of_log() {
	local service

	record plain -m task -t 0.01
	record traced -m task -t 0.01 --source tracefs
	record rotated -m task -t 0.25 --rotate-time 0.1s
	start flight -m task --ring 1M --after 0.01
	kill -USR1 "$recorder"
	await test -s flight-0001.rtm
	stop
	rtmond --serve &
	service=$!
	await test -S /run/rtmon.sock
	rtmon-client -f served.rtm -m task -t 0.01
	stop "$service"
}

# shows_under HEADINGS LOG REGEX...: each is a whole line that stats shows under a heading.
shows_under() {
	local line

	rtview stats --all "$2" | sed -En "s/^($1) +//p" > "$2.settings"
	for line in "${@:3}"; do
		contains "$2.settings" "^$line\$"
	done
}
