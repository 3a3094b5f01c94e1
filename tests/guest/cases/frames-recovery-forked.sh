# SPDX-License-Identifier: MIT
# The case frames-recovery, with processes for activities.

# shellcheck source=tests/guest/cases/frames-recovery.sh
. "$(dirname "${BASH_SOURCE[0]}")/frames-recovery.sh"
mode=processes
