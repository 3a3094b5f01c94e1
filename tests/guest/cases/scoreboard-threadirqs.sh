# SPDX-License-Identifier: MIT
# The scoreboard's interrupts, threaded on every kernel and not only on PREEMPT_RT.

# shellcheck source=tests/guest/scoreboard.sh
. "$(dirname "${BASH_SOURCE[0]}")/../scoreboard.sh"

full_only=yes
machine+=' -b threadirqs'

scenarios << 'END'
# name               deadline cause           culprit  asked  workload
interrupt-hog             200 -               hog      both   hpet 1000 50 hog:500
interrupt-compute         150 running         loop     both   hpet 500 50 compute:200
healthy-interrupt         150 healthy         -        both   hpet 1000 50
END

in_guest() {
	record_scenarios
}
