# SPDX-License-Identifier: MIT
# The case frames, with processes for activities.

# shellcheck source=tests/guest/cases/frames.sh
. "$(dirname "${BASH_SOURCE[0]}")/frames.sh"
mode=processes
