# SPDX-License-Identifier: MIT
# shellcheck shell=bash disable=SC2154,SC2016 # run sets top; $ is also jq's
# Reads exports back with other people's programs, and compares them with
# `rtview stats`.  Each *_agrees takes LOG [OPTION...], and leaves its export.

same() {
	[[ $2 == "$3" ]] || fail "$1: is  $2" "not $3"
}

# export_as NAME LOG [OPTION...]: also makes stats.json, for the same interval.
export_as() {
	rm -rf "$1"
	rtview convert -o "$1" "${@:2}"
	rtview stats --json "${@:2}" > stats.json
}

stated() {
	jq -c "$1" stats.json
}

switch_count() {
	stated '.by_event.TSTAMP_EV_SWITCH // 0'
}

# read_ctf DIRECTORY: gives ctf.txt, with times in nanoseconds, and ctf.said.
read_ctf() {
	babeltrace2 --clock-cycles --no-delta "$1" > ctf.txt 2> ctf.said ||
		fail "babeltrace2:" "$(< ctf.said)"
}

# Prints the exits, under LTTng's names, that have no entry before them.
unpaired_in_ctf() {
	awk -v with_calls="$1" '{
		match($0, / [a-z0-9_]+: \{/)
		name = substr($0, RSTART + 1, RLENGTH - 4)
		match($0, name ~ /syscall_/ ? " tid = [0-9]+" : "cpu_id = [0-9]+")
		key = name substr($0, RSTART, RLENGTH)
	}
	name !~ /irq_/ && !(with_calls && name ~ /syscall_/) { next }
	sub(/syscall_entry_[a-z0-9_]*/, "", key) || sub(/_entry/, "", key) { sub(/^compat_/, "", key); open[key]++; next }
	sub(/syscall_exit_[a-z0-9_]*/, "", key) || sub(/_exit/, "", key) { sub(/^compat_/, "", key); if (open[key]-- < 1) print }' ctf.txt
}

ctf_agrees() {
	local carried cut=0

	export_as out.ctf "$@"
	read_ctf out.ctf
	[[ $* != *--from* ]] || cut=1
	# A loss that reaches into the interval is not one of its events.
	carried=$(($(grep -ac ' TSTAMP_EV_DROPPED: ' ctf.txt || true) - $(stated '.by_event.TSTAMP_EV_DROPPED // 0')))
	same events "$(($(grep -avc '"added"' ctf.txt) - carried))" "$(stated .events)"
	same switches "$(grep -av '"added"' ctf.txt | grep -ac ' sched_switch: ' || true)" "$(switch_count)"
	same discarded "$(awk '/discarded [0-9]+ event/ { n += $4 } END { print n + 0 }' ctf.said)" "$(stated .dropped)"
	same "exits without entries" "$(unpaired_in_ctf $cut)" ""
}

# read_perfetto FILE: gives perfetto.txt, and perfetto.json in order of time.
read_perfetto() {
	local here=$top/tests/cli/export

	protoc -I"$here" --decode=Trace perfetto.proto < "$1" > perfetto.txt 2> protoc.said
	same "protoc's remarks" "$(< protoc.said)" ""
	awk -f "$here/flatten.awk" perfetto.txt |
		jq -cs 'to_entries | sort_by(.value.ns, .key) | map(.value)' > perfetto.json
}

in_perfetto() {
	jq -c 'def kind($k): map(select(.kind == $k));
		def marks($t): kind("mark") | map(select(.type == $t));
		def chains: kind("sched_switch") | group_by(.cpu)[];
		'"$1" perfetto.json
}

# Makes [[tid, ns]...] of a stream of {tid, ns}, leaving out idle and zeros.
by_tid='def by_tid(parts): [parts] | group_by(.tid) | map([.[0].tid, (map(.ns) | add)])
	| map(select(.[0] > 0 and .[1] > 0));'

perfetto_agrees() {
	export_as out.pftrace "$@"
	read_perfetto out.pftrace
	same switches "$(in_perfetto '(kind("sched_switch") | length) - (map(select(.name == "added switch")) | length)')" \
		"$(switch_count)"
	same "breaks in a chain of switches" \
		"$(in_perfetto '[chains | . as $c | range(1; length) | select($c[.].prev_pid != $c[. - 1].next_pid)]')" '[]'
	same "time on a CPU" "$(in_perfetto "$by_tid"'.[-1].ns as $last | by_tid(
		(chains | . as $c | range(length) | {tid: $c[.].next_pid, ns: (($c[. + 1].ns // $last) - $c[.].ns)}),
		((marks("begin") | map(select(.category == "export"))[]) as $first
		 | {tid: ($first.name | split(" ")[-1] | tonumber),
		    ns: (first(marks("end")[] | select(.uuid == $first.uuid and .ns >= $first.ns)).ns - $first.ns)}))')" \
		"$(stated "$by_tid"'by_tid(.threads[] | {tid, ns: (.run_ns + .interrupted_ns)})')"
	same "slices that do not pair" "$(in_perfetto '
		map(if .kind == "mark" then [.uuid, {begin: 1, end: -1}[.type]]
		    elif .kind | startswith("sys_") then [[.common_pid], {sys_enter: 1, sys_exit: -1}[.kind]]
		    else [[.cpu, .kind[:4]], {irq_handler_entry: 1, irq_handler_exit: -1,
					      softirq_entry: 1, softirq_exit: -1}[.kind]] end | select(.[1]))
		| to_entries | group_by(.value[0]) | map(sort_by(.key) | map(.value)
		| select([foreach .[] as $e (0; . + $e[1])] | min < 0 or .[-1] != 0) | .[0][0])')" '[]'
	same "marks on no track" "$(in_perfetto '(kind("mark") | map(.uuid) | unique) - (kind("track") | map(.uuid))')" '[]'
}

in_chrome() {
	jq -c 'def ns: . * 1000 | round;
		def slices($c): map(select(.ph == "X" and .cat == $c)) | sort_by(.ts, -.dur);
		def brief: map([.name, (.ts | ns), (.dur | ns)]);
		.traceEvents | '"$1" out.json
}

chrome_agrees() {
	export_as out.json "$@"
	same switches "$(in_chrome 'slices("switch") | length')" "$(switch_count)"
	same "run times" "$(in_chrome '[slices("state") | map(select(.name == "running")) | group_by(.tid)[]
		| map(.dur | ns) | add] | sort')" "$(stated '[.threads[].run_ns | select(. > 0)] | sort')"
	same "slices that do not nest" "$(in_chrome '[map(select(.ph == "X")) | group_by([.pid, .tid])[]
		| map({name, from: (.ts | ns), to: ((.ts | ns) + (.dur | ns))}) | sort_by(.from, -.to)
		| foreach .[] as $s ([]; map(select(. > $s.from)) + [$s.to]; select(length > 1 and .[-2] < .[-1]) | $s)]')" '[]'
}

in_csv() {
	sqlite3 :memory: '.import --csv out.csv events' "$@" 2>&1
}

# Two records may have one name.
counts_by_name() {
	jq -cnS --stream 'reduce (inputs | select(.[0][0] == "by_event" and (.[1] | numbers))) as [$path, $n]
		({}; .[$path[1]] += $n)' stats.json
}

csv_agrees() {
	export_as out.csv "$@"
	same "events by name" \
		"$(in_csv "select json_group_object(event, n) from (select event, count(*) n from events
			where cast(ns as bigint) >= $(stated .from_ns) group by 1)" | jq -cS .)" \
		"$(counts_by_name)"
	same dropped "$(in_csv "select cast(total(arg_count) as bigint) from events
		where event = 'TSTAMP_EV_DROPPED'")" "$(stated .dropped)"
}

all_agree() {
	ctf_agrees "$@"
	perfetto_agrees "$@"
	chrome_agrees "$@"
	csv_agrees "$@"
}
