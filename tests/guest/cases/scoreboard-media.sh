# SPDX-License-Identifier: MIT
# shellcheck disable=SC2016,SC2154 # jq has variables of its own, and run sets kernel
# rtview why finds the cycles of a JACK client and of a GStreamer pipeline.

# shellcheck source=tests/guest/scoreboard.sh
. "$(dirname "${BASH_SOURCE[0]}")/../scoreboard.sh"

full_only=yes
libraries=/usr/lib/x86_64-linux-gnu
if [[ ${kernel:-} != *-arm64 ]]; then
	programs="chrt jackd jack_wait $libraries/jack/jack_dummy.so gst-launch-1.0"
	programs+=" $libraries/gstreamer-1.0/libgstcoreelements.so"
	programs+=" $libraries/gstreamer-1.0/libgstaudiotestsrc.so"
fi

record_jack() {
	local server

	JACK_NO_AUDIO_RESERVATION=1 jackd -R -P 70 -d dummy -r 32000 -p 32 > jackd.said 2>&1 &
	server=$!
	jack_wait -w > /dev/null 2>&1
	record jack -q -- jack-client 50 400
	kill $server
	wait $server
}

record_gstreamer() {
	local pipeline=(audiotestsrc samplesperbuffer=48 num-buffers=600 ! 'audio/x-raw,rate=48000'
		! fakesink sync=true)

	# The first run lists the plugins.
	export GST_REGISTRY=/tmp/registry GST_REGISTRY_FORK=no
	export GST_PLUGIN_SYSTEM_PATH=$libraries/gstreamer-1.0
	gst-launch-1.0 -q "${pipeline[@]}"
	beside_bursts gstreamer 'fifo 1900 400000' chrt -f 50 gst-launch-1.0 -q "${pipeline[@]}"
}

in_guest() {
	is_x86 || return 0
	record_jack
	record_gstreamer
}

# The client's clock leaves out the least latency, which includes the server's own work.
# That is 20 us, on top of the usual tolerance.
check_jack() {
	x86_only "JACK in its guests"
	score jack jack-client 250 preempted hog same --argjson tolerance 28000
}

# The sink waits for each buffer on a condition variable, and for the last 500 us in
# clock_nanosleep.  It does not wait for the first buffer, nor for those that the burst makes
# late, so a log cannot show those passes.
check_gstreamer() {
	x86_only "GStreamer in its guests"
	ask gstreamer '' '--thread audiotestsrc*'
	judge gstreamer 'report({buffers: 600} + $fact;
		wrong_thread("audiotestsrc0:s"), wrong_length, wrong_verdict("preempted"; "bursts"),
		need("cycles"; .threads[0].cycles | . >= 597 and . <= 600),
		need("period_ns"; .threads[0].period_ns | near(1000000)),
		wrong_place($fact.bursts; $log_start; 1000000))'
}
