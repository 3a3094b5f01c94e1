# SPDX-License-Identifier: MIT
# shellcheck shell=bash disable=SC2154,SC2034 # run sets top; the makers read order
# OCaml's eventlog.

# shellcheck source=tests/cli/import/makers.sh
. "$top/tests/cli/import/makers.sh"

collection() {
	mkeventlog <<- 'END'
		1000 entry 24
		1100 entry 27
		1400 exit 27
		1500 counter 4096 12
		2000 exit 24
		2100 alloc 3 2
		2200 alloc 5 12
		2300 alloc 1 19
		2400 entry 200
		2500 exit 200
		3000 flush 700
	END
}

test_ocaml_eventlog_becomes_spans_counters_marks_and_flushes() {
	collection > gc
	exits 0 rtview convert gc -o gc.rtm
	[[ ! -s said ]]
	expect gc 'distinct([.tid, .pid, .cpu])' '[[77, 77, null]]' \
		'ev("USER_COUNTER") | map(.args)' '[{name: "minor/promoted", value: 4096}]' \
		'ev("USER_MARK") | map(.args | [.name, .value])' \
		'[["alloc 02", "0x3"], ["alloc 30-39", "0x5"], ["alloc large", "0x1"]]' \
		'ev("FLUSH") | map([.ns, .args.duration_ns, .args.bytes])' '[[2700, 700, null]]'
	equal "$(rtview stats --json gc | jq -c '.spans | map([.name, .max_ns])')" \
		'[["minor",1000],["minor/copy",300],["phase 200",100]]'
}

test_ocaml_eventlog_is_the_same_in_any_order_or_wrapping() {
	collection > little
	order=be collection > big
	! cmp -s little big || fail "the byte order changes nothing"
	mkdir beside
	cp little beside
	printf '/* CTF 1.8 */ uint16_t ocaml_trace_version;' > beside/metadata
	rtview dump --json little > expected
	equal "$(wc -l < expected)" 11
	rtview dump --json big | cmp - expected
	gzip < big | rtview dump --json - | cmp - expected
	rtview dump --json beside | cmp - expected
	rtview dump --json beside/little | cmp - expected
	cp big beside
	refuses 1 'holds 2 OCaml eventlogs' rtview dump beside
}

test_ocaml_phases_that_do_not_pair_end_no_others() {
	mkeventlog > gc <<- 'END'
		100 entry 8
		200 exit 24
		300 entry 10
		900 exit 8
	END
	equal "$(rtview stats --json gc | jq -c '.spans | map(select(.max_ns) | [.name, .max_ns])')" \
		'[["major",800]]'
}

test_ocaml_events_written_again_after_a_pause_count_once() {
	mkeventlog > gc <<- 'END'
		100 entry 24
		200 exit 24
		300 flush 10
		100 entry 24
		200 exit 24
		400 entry 8
		500 exit 8
		600 flush 10
	END
	exits 0 rtview convert gc -o gc.rtm
	contains said 'repeats 2 of its events'
	expect gc 'map(.ns)' '[0, 100, 210, 300, 400, 510]'
}

test_ocaml_eventlog_that_is_cut_or_damaged_gives_what_it_can() {
	collection > whole
	head -c -3 whole > short
	exits 0 rtview stats --json short
	contains said 'cut short: it ends inside an event, at byte 238'
	equal "$(jq .events out)" 10
	exits 1 rtview check short
	printf '%s\n' '100 entry 8' '200 other 0' '300 exit 8' | mkeventlog > damaged
	exits 0 rtview stats --json damaged
	contains said 'damaged from byte 26 on: .* type 9'
	equal "$(jq .events out)" 1
	head -c 8 whole > empty
	refuses 1 'OCaml eventlog, but has no event' rtview stats empty
	head -c 6 whole > stub
	refuses 1 'cut short inside its header' rtview stats stub
	printf '\xc1\x1f\xfc\xc1\x00\x01\x00\x00' > multicore
	refuses 1 'another version' rtview stats multicore
}

test_sample_ocaml_eventlog_has_its_counts() {
	need_samples
	equal "$(rtview stats --json "$samples/public/simple.eventlog" | jq -c '[.by_event[]]')" \
		'[1,6,58,58,13]'
}

test_sample_ocaml_names_are_all_ours() {
	local kind number name

	need_samples
	while IFS=$'\t' read -r kind number name; do
		case $kind in
		gc_phase) echo "1 entry $number" ;;
		gc_counter) echo "1 counter 0 $number" ;;
		alloc_bucket) echo "1 alloc 0 $number" ;;
		esac
	done < "$samples/ocaml-eventlog.names" | mkeventlog > all
	rtview dump --json all | jq -r .args.name | diff - <(cut -f3 "$samples/ocaml-eventlog.names")
}
