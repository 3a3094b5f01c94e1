/* SPDX-License-Identifier: MIT */
/*
 * One pass over events.def.  Define the macros that matter and include this:
 * the others expand to nothing, and all are undefined afterwards.
 */
#ifndef EVENT
#define EVENT(...)
#endif
#ifndef NOTE
#define NOTE(...)
#endif
#ifndef ENUM
#define ENUM(...)
#endif

#include "../../events.def"

#undef EVENT
#undef NOTE
#undef ENUM
#undef F
#undef V
