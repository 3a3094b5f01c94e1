# SPDX-License-Identifier: MIT
# shellcheck disable=SC2016,SC2154 # jq has variables of its own, and runs.sh sets guide
# The guide's recipe for qualifying a board, whose histogram must agree with cyclictest's.

# shellcheck source=tests/guest/runs.sh
. "$(dirname "${BASH_SOURCE[0]}")/../runs.sh"

programs="cyclictest stress-ng $guide/qualify.md"
# The offset varies from cycle to cycle, by 0.17 us on Linux 6.1 and by 0.38 us on 7.3.
spread_ns=450

in_guest() {
	follow qualify
	stress-ng -q --cpu 1 --vm 1 --vm-bytes 4M --switch 1 --fork 1 &
	rtmond -q -o two.rtm -- cyclictest -m -t2 -p90 -i200 -h400 -q -l1000 > two.txt
	rtmond -q -o each.rtm -- cyclictest -m -Sp90 -i200 -N -v -l1000 > each.txt
	kill $!
	wait
	rtview cycles two.rtm --thread cyclictest --histogram 1us > two.histogram
}

# On arm64 the offset is 1.5 us, and 3 us more in about one cycle of 100 that has no interrupt.
needs_a_steady_offset() {
	x86_only 'a steady offset to cyclictest'
}

# latencies NAME: prints a list for each measuring thread, in the order of their ids.
latencies() {
	[[ -e $1-rows.json ]] || csv_rows "$1.rtm" --thread cyclictest > "$1-rows.json"
	jq -c 'group_by(.tid) | map(map(.latency_ns))' "$1-rows.json"
}

# Prints, in order, how much more cyclictest measured in each cycle.
offsets() {
	awk -F: '/^ *0: *[0-9]+: *[0-9]+$/ { print $3 }' each.txt |
		jq -sc --argjson ours "$(latencies each)" '[., $ours[0]] | transpose | map(.[0] - .[1]) | sort'
}

# interrupted NAME: counts the interrupts that may have come between a measuring thread's
# start and its reading of the clock.  In one phase, that is every tick.
interrupted() {
	rtview dump --json "$1.rtm" | grep -E '"TSTAMP_EV_(SWITCH|INTRENTRY|CPUCOUNTER_INTR)"' |
		grep -A1 '"next_prio":9,' | grep -vx -- -- | jq -s '[.[:-1], .[1:]] | transpose
			| map(select(.[0].args.next_prio == 9 and .[1].event != "TSTAMP_EV_SWITCH"
				and .[1].ns - .[0].ns < 2000)) | length'
}

# buckets FILE THREAD: takes a thread's column as OSADL's plot script does, and prints it
# as a list of 400 counts.  Every line must have a bucket's number and a count.
buckets() {
	grep -v -e '^#' -e '^$' "$1" | tr ' ' '\t' | cut -f1,$(($2 + 2)) | jq -Rnc '
		[inputs | capture("^(?<us>[0-9]{6})\t(?<count>[0-9]{6})$") // error("bad line: \(.)")
			| map_values(tonumber)]
		| if map(.us) != [range(length)] then error("a bucket is missing") else . end
		| [.[range(400)] | .count // 0]'
}

# footer FILE LABEL: prints that line's figure for each thread.
footer() {
	sed -n "s/^# $2: //p" "$1" | jq -Rc 'split(" ") | map(tonumber)'
}

# histograms_agree NAME THEIRS OURS THREADS: each of our buckets has the cycles that --csv
# puts in it.  Once the offset is added, as many cycles are below each bucket's edge as in
# cyclictest's, but for those within $spread_ns of the edge and those that were interrupted.
histograms_agree() {
	local thread offset interrupted

	needs_a_steady_offset
	latencies "$1" > "$1-latencies.json"
	offset=$(offsets | jq '.[length / 2]') interrupted=$(interrupted "$1")
	for ((thread = 0; thread < $4; thread++)); do
		agree "$1-latencies.json" 'is("threads"; length; $threads), (.[$thread] | sort
			| def below($ns): bsearch($ns - 0.5) | -1 - .;
			is("cycles"; length; ($theirs | add) + $overflows[$thread]),
			is("our buckets"; $ours; [range(400) as $us | below($us * 1000 + 1000) - below($us * 1000)]),
			(range(1; 401) as $us | ($theirs[:$us] | add) as $count
			| [below($us * 1000 - $offset - $spread) - $interrupted, below($us * 1000 - $offset + $spread)]
			| select($count < .[0] or $count > .[1])
			| "cyclictest has \($count) cycles under \($us) us, and we allow \(.)"))' \
			--argjson theirs "$(buckets "$2" $thread)" --argjson ours "$(buckets "$3" $thread)" \
			--argjson overflows "$(footer "$2" 'Histogram Overflows')" --argjson thread $thread \
			--argjson threads "$4" --argjson offset "$offset" --argjson interrupted "$interrupted" \
			--argjson spread $spread_ns
	done
}

check_the_recipe_runs_as_printed() {
	ran_as_printed qualify
	contains "$(said qualify 'rtview cycles')" 'cyclictest .*FIFO 90.* 2,500 cycles'
	contains board.html '<html' cyclictest
}

check_cyclictest_sees_a_microsecond_more_in_each_cycle() {
	needs_a_steady_offset
	offsets > offsets.json
	agree offsets.json '.[length / 2] as $median | is("cycles"; length; 1000),
		near("the offset"; $median; 1000; 500), near("the least offset"; .[0]; $median; $spread),
		near("the largest offset"; .[-1 - $interrupted]; $median; $spread)' \
		--argjson interrupted "$(interrupted each)" --argjson spread $spread_ns
}

check_the_histograms_agree() {
	histograms_agree board cyclictest.txt histogram.txt 1
}

check_the_histograms_of_two_threads_agree() {
	histograms_agree two two.txt two.histogram 2
}

# Plot scripts take these for their labels.  Each of ours is rounded down, as theirs is.
# In one phase a thread's timer interrupts the other in each cycle, so the averages differ.
check_the_footers_agree() {
	local label

	for label in Min Avg Max; do
		footer two.histogram "$label Latencies"
		footer two.txt "$label Latencies"
	done | jq -s . > footers.json
	agree footers.json '(0, 1) as $thread | map(.[$thread])
		| near("the minimum"; .[0]; .[1] - 1; 1),
		near("the average"; .[2]; $latencies[$thread] | add / length / 1000 - 0.5; 0.51),
		is("whether the average is at most theirs"; .[2] <= .[3]; true),
		is("the maximum"; .[4]; $latencies[$thread] | max / 1000 | floor)' \
		--argjson latencies "$(latencies two)"
	[[ $(grep 'Max Latencies' two.histogram | tr ' ' '\n' | sort -n | tail -1 | sed 's/^0*//') == \
		"$(latencies two | jq 'flatten | max / 1000 | floor')" ]] || fail "$(grep '^#' two.histogram)"
}

# cyclictest's own maxima say which way round it is.
across_kernels_preempt_rt_is_better_under_load() {
	needs_kernels 6.1 6.12-rt
	(($(footer 6.1/histogram/cyclictest.txt 'Max Latencies' | jq '.[0]') > \
		5 * $(footer 6.12-rt/histogram/cyclictest.txt 'Max Latencies' | jq '.[0]'))) ||
		fail "the scenario is at fault: the load did not delay 6.1"
	improves cyclictest {6.1,6.12-rt}/histogram/board.rtm
}

summary() {
	offsets | jq -r '"cyclictest measures \(.[length / 2]) ns more"'
}
