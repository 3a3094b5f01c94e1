/* SPDX-License-Identifier: MIT */
/* The first chunk: provenance and the dictionary, as "key=value" strings. */
#ifndef LOG_PREAMBLE_H
#define LOG_PREAMBLE_H

#include "lib/log/writer.h"

struct preamble {
	char *strings; /* each ends in NUL; the dictionary points into them */
	size_t size;
	struct facts facts;
	struct dictionary dictionary;
};

/* Returns the payload, to free. */
char *preamble_format(const struct log_fact *facts,
		      const struct dictionary *dictionary, bool compressed,
		      size_t *size);

/* Finds the facts, and adds the log's own records to the built-in ones. */
int preamble_parse(struct preamble *preamble, struct error *err);

#endif
