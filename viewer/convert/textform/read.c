// SPDX-License-Identifier: MIT
#include <errno.h>

#include "viewer/convert/textform/textform.h"

int import_text_form(struct import *import, char *first, struct error *err)
{
	return error_set(err, -ENOTSUP, "is in a form that is not read yet");
}
