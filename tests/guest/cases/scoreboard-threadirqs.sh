# SPDX-License-Identifier: MIT
# The scoreboard's interrupts, threaded on every kernel and not only on PREEMPT_RT.

# shellcheck source=tests/guest/scoreboard.sh
. "$(dirname "${BASH_SOURCE[0]}")/../scoreboard.sh"

full_only=yes
machine+=' -b threadirqs'

scenarios << 'END'
# name               deadline cause           culprit  unnamed workload
interrupt-hog             200 -               hog      same    hpet 1000 50 hog:500
interrupt-compute         150 running         loop     same    hpet 500 50 compute:200
healthy-interrupt         150 healthy         -        same    hpet 1000 50
END

in_guest() {
	record_scenarios
}
