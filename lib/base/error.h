/* SPDX-License-Identifier: MIT */
/* A failure is described where it happens, and shown once by the caller. */
#ifndef BASE_ERROR_H
#define BASE_ERROR_H

#include "lib/base/base.h"

struct error {
	char text[512];
};

/* Returns @code, a negative errno.  %m in @format is that error's text. */
int error_set(struct error *err, int code, const char *format, ...)
	__printf(3, 4);

#endif
