# SPDX-License-Identifier: MIT
# shellcheck shell=bash disable=SC2154 # run sets top
# rtview report: what its page says, and what Chromium makes of it.

# shellcheck source=tests/cli/html/scene.sh
. "$top/tests/cli/html/scene.sh"

# report_of ARGUMENT...: writes run.html, and its words without the markup to run.txt.
report_of() {
	rm -f run.html
	rtview report "$@" -o run.html
	sed -E '/<style>/,/<\/style>/d; s/<(td|dd|th)[^>]*>/ /g; s/<[^>]*>//g' run.html > run.txt
}

# page_lacks REGEX...
page_lacks() {
	local pattern

	for pattern; do
		! grep -qaiE -- "$pattern" run.html || fail "/$pattern/ in the page:" "$(grep -aiE -m 3 -- "$pattern" run.html | cut -c -300)"
	done
}

is_small_and_whole() {
	local anchor

	(($(stat -c %s run.html) < 2000000)) || fail "the page has $(stat -c %s run.html) bytes"
	iconv -f UTF-8 -t UTF-8 run.html > /dev/null
	equal "$(tail -c 8 run.html)" '</html>'
	while read -r anchor; do
		contains run.html "id=\"$anchor\""
	done < <(grep -oP 'href="#\K[^"]+' run.html | sort -u)
}

# in_chromium PAGE OPTION...: its messages go to console.txt.
in_chromium() {
	local options=(--headless --disable-gpu --disable-quic --no-first-run --disable-sync --enable-logging=stderr
		--disable-background-networking --disable-component-update --user-data-dir="$PWD/profile")

	((EUID)) || options+=(--no-sandbox)
	HOME=$PWD chromium "${options[@]}" "${@:2}" "file://$PWD/$1" 2> console.txt
}

# The sum of the counts in the tooltips of the late marks of the first plot.
late_marks() {
	sed -n '/class="plot over-time/,/<\/figure>/{p;/<\/figure>/q}' run.html | tr -d , |
		grep -oP '<circle class="late".*<title>\K\d+' | awk '{ sum += $1 } END { print sum + 0 }'
}

test_a_report_leads_with_the_verdict_the_cause_and_the_cure() {
	{ echo fact host bench; echo fact preemption rt; loops_script cycles=400 every=100; } | mklog run.rtm
	report_of run.rtm --deadline 200us
	sed '/^Threads$/q' run.txt > first.txt
	contains first.txt 'Late: 4 of 400 cycles \(1.0%\)' 'ends over 200 us after it is due' 'host bench' \
		'4 × masked: netmgr, in poll_fifo0 \[card\]' 'servo 100 took 360 us' 'What to change Have poll_fifo0'
	contains run.txt '^ ?latency +10.0 us +10.0 us +10.0 us +310 us +310 us +0.400000 s' 'preemption: rt' \
		'us: 396$' 'us: 4, 4 late$' 'limit 200 us' '^poll_fifo_caller'
	contains run.html '<mark>poll_fifo0 \[card\]</mark>' '<b>CPU 0</b>.* title="netmgr 11: 325 us"'
	is_small_and_whole
}

test_a_report_is_an_all_clear_only_without_a_doubt() {
	loops_script | mklog whole.rtm
	report_of whole.rtm --deadline 200us
	contains run.txt '^✓ Not late: none of 100 cycles' 'The longest cycle that'
	page_lacks 'class="(lost|unrecorded|cut)"' 'cannot tell'
	report_of whole.rtm
	contains run.txt 'No limit was given'

	loops_script lost=50 | mklog lost.rtm
	report_of lost.rtm --deadline 200us
	contains run.txt '^\? Cannot tell' 'lost.rtm lost 30 events' 'events lost: 0.049900 s to 0.054900 s'
	page_lacks '✓'

	{ loops_script; echo 101ms flush; echo 101ms cut; } | mklog cut.rtm
	report_of cut.rtm --deadline 200us
	contains run.txt '^\? Cannot tell' 'cut.rtm is cut short' 'log cut short: 0.10'

	printf '%s\n' 'fact host other' '1ms cpu0 context tid=0' | mklog empty.rtm
	report_of whole.rtm empty.rtm --deadline 200us
	contains run.txt '^\? Cannot tell' 'No cycle was found in 1 of the logs'
	report_of empty.rtm
	contains run.txt '^\? Cannot tell: there is no cycle'
}

test_a_report_of_misses_shows_its_doubts_too() {
	loops_script every=30 lost=50 | mklog run.rtm
	report_of run.rtm --deadline 200us
	contains run.txt '^✗ Late: 3 of' '^\? More may have been late'
}

test_a_report_shows_the_time_between_snapshots() {
	loops_script cycles=1000 every=150 | mklog whole.rtm
	mkdir snapshots
	rtview convert whole.rtm --from 0.1005 --to 0.2005 -o snapshots/a.rtm
	rtview convert whole.rtm --from 0.7005 --to 0.8005 -o snapshots/b.rtm
	report_of snapshots --deadline 200us
	contains run.txt 'Late: 2 of 200 cycles' '200 ms recorded of 700 ms, in 2 logs' \
		'not recorded: 0.100000 s to 0.600000 s' '^1\. servo 100: response 360 us at 0.049500 s of b.rtm'
	equal "$(grep -c '<article id="worst' run.html)" 1
}

test_a_later_log_can_have_a_threads_worst_cause() {
	{ echo fact host one; loops_script every=50; } | mklog one.rtm
	{ echo fact host two; loops_script every=20 hog=other; } | mklog two.rtm
	report_of one.rtm two.rtm --deadline 200us
	equal "$(grep -c '^How often' run.txt)" 1
	contains run.txt '^The worst .* other 11 had' '^1\. .* of two.rtm' '^2\. .* of one.rtm'
}

test_no_late_cycle_vanishes_from_the_plot() {
	loops_script cycles=30000 every=29999 | mklog one.rtm
	report_of one.rtm --deadline 200us
	equal "$(late_marks)" 1
	contains run.txt '1 late: 360 us at 29.999000 s'
	loops_script cycles=30000 every=7 | mklog many.rtm
	report_of many.rtm --deadline 200us
	equal "$(late_marks)" 4285
}

test_a_report_takes_the_options_of_cycles() {
	loops_script threads=2 every=10 | mklog run.rtm
	report_of run.rtm --thread 101 --max-latency 100us --from 0.1 --to 0.15
	contains run.txt 'Late: 3 of 25 cycles' 'starts over 100 us' 'from 0.100000 s to 0.150000 s' '^1\. servo 101: latency 310 us'
	page_lacks 'servo 100'
	refuses 1 "has no thread 'nobody'" rtview report run.rtm --thread nobody -o other.html
	refuses 2 'takes a time' rtview report run.rtm --deadline soon -o other.html
	[[ ! -e other.html ]]
}

test_a_report_is_written_whole_or_not_at_all() {
	loops_script | mklog run.rtm
	cp run.rtm copy.rtm
	report_of run.rtm
	rtview report run.rtm -o - | cmp - run.html
	refuses 2 'report needs -o' rtview report run.rtm
	refuses 1 'cannot create run.html: File exists' rtview report run.rtm -o run.html
	refuses 1 'cannot create run.rtm: File exists' rtview report run.rtm -o run.rtm
	cmp run.rtm copy.rtm
	mkdir empty
	(ulimit -f 4 && refuses 1 'cannot write empty/run.html: File too large' rtview report run.rtm -o empty/run.html)
	refuses 1 'cannot open' rtview report run.rtm absent.rtm -o empty/run.html
	equal "$(ls -A empty)" ''
}

test_a_report_of_many_threads_causes_and_long_names_is_small() {
	local long

	long=$(printf '&%.0s' {1..200})
	{
		printf 'fact %s %s\n' host "$long" cmdline "$long$long$long$long"
		for _ in {1..300}; do echo "fact cpu_quota 1 1 1 /$long$long$long"; done
		loops_script threads=16 cycles=2400 every=3 functions=301 frames=8 victim="${long::15}" hog="${long::15}" code="$long"
	} | mklog causes.rtm
	report_of causes.rtm --deadline 200us
	is_small_and_whole
	contains run.txt 'Late: 12,800 of 38,400 cycles' 'Left out: the plots of [0-9]+ more threads' \
		'Left out: [0-9]+ more causes' 'Left out: the worst cycles of' '13 more threads were late'

	loops_script threads=2000 cycles=20 every=10 | mklog threads.rtm
	report_of threads.rtm --deadline 200us
	is_small_and_whole
	contains run.txt 'in 2,000 of 2,000 threads' 'Left out: the rows of 1,872 more threads, with 1,872 late'
}

test_a_report_of_many_logs_is_small() {
	local number

	mkdir logs
	loops_script cycles=30 every=20 > script
	for number in {1..300}; do
		echo "fact host board$number" | cat - script | mklog "logs/$number.rtm"
	done
	report_of logs --deadline 200us
	is_small_and_whole
	contains run.txt 'Late: 300 of 9,000 cycles' 'the facts of 296 more logs' '250 more logs, 0 with flaws' 'another boot'
	equal "$(late_marks)" 300
}

test_a_cycle_of_a_million_events_has_a_small_timeline() {
	{
		loops_script cycles=40 | head -n -3
		awk 'BEGIN { for (us = 40100; us < 1040100; us += 2) print us "us cpu0 tick name=1\n" us + 1 "us cpu0 intrexit name=1" }'
		echo 1041ms cpu0 switch next=0 next_prio=121 prev_prio=20 prev_state=sleeping
		loops_script cycles=1060 | awk '$1 + 0 > 1042e6 - 1'
	} | mklog run.rtm
	report_of run.rtm --deadline 200us
	contains run.txt 'servo 100 took 1.00 s' 'many changes'
	(($(stat -c %s run.html) < 100000)) || fail "the page has $(stat -c %s run.html) bytes"
	(($(grep -m 1 '<b>CPU 0</b>' run.html | tr -d , | grep -oP '\d+(?= changes)' | jq -s add) > 999900))
}

# secret_log: every name in it has the word "secret".
secret_log() {
	mkdir -p secret-folder
	{
		printf 'fact %s\n' 'host secret-host' 'cmdline secret=1' 'command rtmond -- secret' 'consoles secret0' \
			'cpu_quota 100 5000 100000 /secret' 'kernel 6.12.9' 'missing secret'
		loops_script threads=2 every=30 lost=50 victim=secret-servo hog=secret-hog code=secret_poll |
			sed 's/name=timer/name=secret-timer/; s/\[card\]/[secret_card]/; /tid=101 /s/secret-servo/secret-other/' |
			awk '1
			/next=100 / { print $1, "user100.100 span_begin name=secret-span cpu=0"; open = 1 }
			/next=100 / { print $1, "user100.100 user id=1 cpu=0 qual=" ++pairs ",0,0,0"; next }
			open { print $1, "user100.100 span_end cpu=0"; print $1, "user100.100 user id=2 cpu=0 qual=" pairs ",0,0,0" }
			{ open = 0 }'
	} | mklog secret-folder/secret.rtm
}

test_a_redacted_report_has_no_name_and_the_same_figures() {
	local options

	secret_log
	for options in '' '--thread secret-servo' '--span secret-span' '--between 1,2' '--sysroot secret-folder --deadline 200us'; do
		# shellcheck disable=SC2086 # several words
		report_of secret-folder $options
		contains run.html secret-host secret-servo secret.rtm
		grep -E '^(✗|✓|\?) [A-Z]|^ (latency|response) ' run.txt > figures
		# shellcheck disable=SC2086
		report_of secret-folder $options --redact
		page_lacks secret hrtimer_wakeup
		grep -E '^(✗|✓|\?) [A-Z]|^ (latency|response) ' run.txt | diff figures -
		contains run.txt 'tid 100' 'Linux 6.12.9' 'log 1 lost 30 events' 'are redacted'
	done
	contains run.txt '3 × masked: tid 11'
}

test_a_kernel_thread_without_a_name_can_be_the_culprit() {
	loops_script every=30 | sed '/tid=11 /s/$/ kernel=1/' |
		awk '/prev_prio=121 prev_state=sleeping/ { $1 = ($1 + 45000) "ns" } 1' | mklog run.rtm
	rtview convert run.rtm --redact -o safe.rtm
	rtview why safe.rtm > said
	contains said 'tid 11 had interrupts masked'
	report_of run.rtm --redact
	contains run.txt 'tid 11 had interrupts masked'
}

test_a_redacted_report_does_not_name_the_threads_that_it_leaves_out() {
	loops_script threads=2 victim=secret |
		awk '/target=101 / { sub("prio=20", "prio=121") } /next=101 / { sub("next_prio=20 next_policy=fifo", "next_prio=121"); normal = 1; print; next }
			normal { sub("prev_prio=20", "prev_prio=121"); normal = 0 } 1' | mklog run.rtm
	report_of run.rtm --thread secret --redact
	contains run.txt 'Normal threads'
	page_lacks secret
}

test_a_report_has_the_stages_of_a_chain_and_redacts_them() {
	loops_script victim=secret-first every=40 | awk '
		/note task tid=100/ { print "0 note task tid=200 pid=100 comm=secret-last state=sleeping" }
		/switch next=0/ {
			print $1, "cpu0 waking target=200 prio=30 by=task"
			printf "%dns cpu0 switch next=200 next_prio=30 next_policy=fifo prev_prio=20 prev_state=sleeping\n", $1 + 1000
			$1 = ($1 + 40000) "ns"
			sub("prev_prio=20", "prev_prio=30")
		} 1' | mklog run.rtm
	report_of run.rtm --thread 200 --deadline 200us
	contains run.txt '^ secret-first 100 +55.0 us +55.0%' '^ secret-last 200 +40.0 us +40.0%'
	contains run.html '<b>secret-first 100</b>' '<b>netmgr 11</b>'
	report_of run.rtm --thread 200 --deadline 200us --redact
	contains run.txt '^ thread 100 +55.0 us +55.0%'
	page_lacks secret netmgr
}

hostile_report() {
	local name='<script>"\x27]]>&' path=$'<img src=a onerror=b>"\'&\e\xff\xe2\x80\xae.rtm'

	{
		echo 'fact host </title><script>document.title=1</script>'
		printf 'fact kernel --><img src=x>\e[2J\xff\xe2\x80\xae\n'
		loops_script every=30 victim="$name" hog='\x1b\xff\xe2\x80\xae"><b>' code='</style><iframe>&amp;' |
			sed 's/"\\x27/\\x22\\x27/; s/"><b>/\\x22><b>/; s/name=timer/name=\\x22onclick=\\x22a/' |
			awk '1
			/next=100 / { print $1, "user100.100 span_begin name=<svg/onload=a> cpu=0"; open = 1; next }
			open { print $1, "user100.100 span_end cpu=0"; open = 0 }'
	} | mklog "$path"
	report_of "$path" "$@"
}

test_hostile_names_are_text_in_chromium() {
	local known='html|head|meta|title|style|body|header|nav|main|section|article|footer|h[1-4]|p|a|b|i|br|div|span|code|mark'
	known+='|[duo]l|d[td]|li|table|thead|tbody|t[rhd]|figure|figcaption|svg|defs|pattern|g|rect|path|line|circle|text'

	hostile_report --span '<svg/onload=a>'
	contains run.html '&lt;svg/onload=a&gt;'
	page_lacks '<svg/'
	hostile_report --deadline 200us
	is_small_and_whole
	page_lacks $'\e' $'\xe2\x80\xae'
	in_chromium run.html --dump-dom > dom.html
	contains dom.html 'id="summary"' 'id="threads"' 'id="worst"' 'id="machine"' 'id="terms"' \
		'<title>Late: &lt;img src=a onerror=b&gt;"'\''&amp;\\x1b\\xff\\u202e.rtm</title>' \
		'<h3>&lt;script&gt;"'\'']]&gt;&amp; 100 ' '\\x1b\\xff\\u202e"&gt;&lt;b&gt; 11' \
		'<mark>&lt;/style&gt;&lt;iframe&gt;&amp;amp;0' 'title="interrupt: &quot;onclick=&quot;a' \
		'<dd>&lt;/title&gt;&lt;script&gt;' '<dd>--&gt;&lt;img src=x&gt;\\x1b\[2J\\xff\\u202e'
	sed -E 's/ title="[^"]*"//g' dom.html > tags.html
	equal "$(grep -oP '<\K[a-zA-Z][^ >]*' tags.html | sort -u | grep -vxE "$known")" ''
	equal "$(grep -oP '<[^>]* \K(on\w+|src|srcset|href(?!="#))=?' tags.html)" ''
}

test_a_report_asks_for_nothing_and_may_load_nothing() {
	loops_script every=30 lost=50 | mklog run.rtm
	report_of run.rtm
	page_lacks 'https?:' 'url\([^#]' '@import' '<script' '<link'
	in_chromium run.html --dump-dom > dom.html
	equal "$(grep CONSOLE console.txt)" ''

	# The same check does see an attempt, and the policy stops it.
	echo 'document.title = "ran"' > planted.js
	sed 's|</main>|<script src="planted.js"></script><script>document.title = "ran"</script>&|' run.html > planted.html
	in_chromium planted.html --dump-dom > dom.html
	contains console.txt 'CONSOLE.*planted.js.*Content Security Policy'
	contains dom.html '<title>Late: run.rtm</title>'
}

test_a_report_fits_a_phone() {
	hostile_report --deadline 200us
	sed '/Content-Security-Policy/d
		s|</main>|&<style>html { width: 340px }</style><script>document.title = document.body.scrollWidth</script>|' \
		run.html > measured.html
	in_chromium measured.html --window-size=500,800 --dump-dom > dom.html
	contains dom.html '<title>340</title>'
}

test_a_report_prints() {
	loops_script every=30 functions=2 lost=50 | mklog run.rtm
	report_of run.rtm --deadline 200us
	in_chromium run.html --no-pdf-header-footer --print-to-pdf=run.pdf
	pdftotext -layout -l 1 run.pdf first.txt
	contains first.txt 'Late: 3 of' 'More may have been late' 'What to change' 'median +worst +median +worst' '360 us$'
	pdftotext -layout run.pdf all.txt
	contains all.txt 'time since the release' 'poll_fifo_caller' 'How to read this'
	(($(grep -c $'\f' all.txt) <= 5)) || fail "it takes $(grep -c $'\f' all.txt) pages"
}
