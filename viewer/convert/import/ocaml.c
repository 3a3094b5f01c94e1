// SPDX-License-Identifier: MIT
#include <errno.h>

#include "viewer/convert/import/importers.h"

int import_ocaml_eventlog(struct import *import, struct error *err)
{
	return error_set(err, -ENOTSUP, "is in a form that is not read yet");
}
