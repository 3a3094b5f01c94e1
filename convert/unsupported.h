/* SPDX-License-Identifier: MIT */
/* Files that rtview knows by name and does not read. */
#ifndef CONVERT_UNSUPPORTED_H
#define CONVERT_UNSUPPORTED_H

#include "convert/import/import.h"

/*
 * If the input is such a file, says what it is and how to convert it, and
 * returns a negative errno.  Otherwise returns 0.  It takes none of the input.
 */
int unsupported_refuse(struct import *import, struct error *err);

#endif
