/* SPDX-License-Identifier: MIT */
/* Says what is wrong with a log's clock. */
#ifndef TEXT_ANOMALIES_H
#define TEXT_ANOMALIES_H

#include "lib/log/anomaly.h"
#include "viewer/text/text.h"

/* "CPU 0's time steps back by 1.00 ms, between 0.600652 and 0.800770 s" */
void text_anomaly(struct text *text, const struct anomaly *anomaly);
/* The worst doubt, and how many more there are.  There must be one. */
void text_doubts(struct text *text, const struct anomalies *anomalies);
/* "time steps back 3 times, by up to 4.00 us"; false if it never does. */
bool text_steps_back(struct text *text, const struct anomalies *anomalies);

/* Adds the key "clock" to an open object. */
void json_clock(struct text *out, const struct anomalies *anomalies);

#endif
