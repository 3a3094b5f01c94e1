// SPDX-License-Identifier: MIT
#include "viewer/why/reasons.h"

const struct reason_def reason_defs[REASON_COUNT] = {
#define REASON(tag, cause, blame, traits, ...) \
	[REASON_##tag] = { cause, blame, traits },
#include "reasons.def"
};
