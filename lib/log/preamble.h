/* SPDX-License-Identifier: MIT */
/* The first chunk: provenance and the dictionary, as "key=value" strings. */
#ifndef LOG_PREAMBLE_H
#define LOG_PREAMBLE_H

#include "lib/log/writer.h"

struct preamble {
	char *strings; /* each ends in NUL; the dictionary points into them */
	size_t size;
	struct dictionary dictionary;
};

/* Returns the payload, to free. */
char *preamble_format(const struct log_fact *facts, bool compressed,
		      size_t *size);

/* Adds the log's own records to a dictionary that starts as the built-in. */
int preamble_parse(struct preamble *preamble, struct error *err);

const char *preamble_fact(const struct preamble *preamble, const char *key);
/* False for the keys that the writer adds by itself. */
bool preamble_is_fact(const char *key);

#endif
