# SPDX-License-Identifier: MIT
# shellcheck disable=SC2154 # runs.sh sets guide
# The guide's recipes for CI and for a pipeline run as printed, and say what it claims.

# shellcheck source=tests/guest/runs.sh
. "$(dirname "${BASH_SOURCE[0]}")/../runs.sh"

programs="$guide/ci.md $guide/pipeline.md"
own_modules=tests/guest/kmod

in_guest() {
	insmod /badcard.ko
	follow ci
	follow pipeline
	rmmod badcard
}

check_gating_ci() {
	ran_as_printed ci
	contains "$(said ci 'gate baseline.rtm')" '^PASS: actuator'
	contains "$(said ci 'gate new.rtm')" '^FAIL: .* 4 of 600 cycles' 'behind logger'
	contains "$(said ci 'diff baseline.rtm new.rtm')" '^actuator.*: worse' 'came +preempted, logger'
}

check_debugging_a_pipeline() {
	ran_as_printed pipeline
	contains "$(said pipeline rtmond)" '^pipeline: 10 of 600 outputs were late'
	contains "$(said pipeline 'rtview cycles')" ' 10 over 500 us' '^ +sensor .*%' '^ +filter .*%' \
		' 6 +masked .*badcard_poll_fifo' ' 4 +preempted .*logger'
	contains "$(said pipeline --between)" ' 4 over 500 us'
	contains "$(said pipeline 'rtview why')" 'netmgr.*badcard_poll_fifo'
}
