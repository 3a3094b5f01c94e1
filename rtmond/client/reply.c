// SPDX-License-Identifier: MIT
#include "rtmond/client/reply.h"

#include <errno.h>

#include "lib/base/alloc.h"

char *reply_after_verb(char *line, const char *verb)
{
	size_t length = strlen(verb);

	if (strncmp(line, verb, length) != 0 ||
	    (line[length] && line[length] != ' '))
		return NULL;
	return line + length + !!line[length];
}

u64 reply_number(const char *line, const char *key)
{
	char *word = new_string(" %s=", key);
	const char *at = strstr(line, word);
	u64 number = at ? strtoull(at + strlen(word), NULL, 10) : 0;

	free(word);
	return number;
}

int reply_error(char *rest, struct error *err)
{
	const char *code = strsep(&rest, " ");

	return error_set(err, !strcmp(code, "setting") ? -EINVAL : -EPERM, "%s",
			 rest ?: code);
}
