/* SPDX-License-Identifier: MIT */
/* The return from a signal handler, which no tracepoint marks. */
#ifndef RTMON_SIGRETURN_H
#define RTMON_SIGRETURN_H

struct rtmon_recording;

/* A kernel that cannot have the hook goes without. */
void sigreturn_init(void);
void sigreturn_exit(void);

/* Returns -ENOENT if there is no hook. */
int sigreturn_attach(struct rtmon_recording *recording);
/* On return the hook has left the recording.  It need not have been attached. */
void sigreturn_detach(struct rtmon_recording *recording);

#endif
