# SPDX-License-Identifier: MIT
# A fork storm in which each id is used many times, by targets and by others.

. "${BASH_SOURCE[0]%/*}/../torture.sh"

children=600

in_guest() {
	local limit stranger

	limit=$(< /proc/sys/kernel/pid_max)
	echo 340 > /proc/sys/kernel/pid_max
	ln -s "$(type -P fork-storm)" /tmp/stranger
	/tmp/stranger 1000000 > /dev/null &
	stranger=$!
	record storm -m task,syscall -b 32M -- fork-storm $children
	kill "$stranger"
	echo "$limit" > /proc/sys/kernel/pid_max
}

check_every_child_is_born_and_dies() {
	expect storm 'ev("DROPPED")' '[]' \
		'ev("FORK") | by(fact.main) | [length, (distinct(.args.child) | length < 340)]' \
		"[$children, true]" \
		'ev("EXIT") | map(select(.comm == "fork-storm" and .tid != fact.main) | .args.code) | sort' \
		"[range($children) | . % 256] | sort"
}

check_each_child_is_a_task_of_its_own() {
	rtview stats --json storm.rtm |
		jq -e "[.threads[] | select(.comm == \"fork-storm\")] | length == $children + 1"
}

check_a_reused_id_is_no_target() {
	expect storm 'ev("SYSCALL_BEGIN") | having({name: "getppid"}) | map(select(.comm != "rtmond")) | tally(.comm)' \
		"[[\"fork-storm\", $children]]" \
		'(ev("FORK") | by(fact.main) | distinct(.args.child)) as $ids
		 | ev("FORK") | any(.comm == "stranger" and (.args.child | IN($ids[])))' true
}
