/* SPDX-License-Identifier: MIT */
/*
 * The frame scheduler: a cyclic executive.  Link with -lfrs.
 *
 * A call that fails returns -1 or NULL and sets errno.  An activity is a thread,
 * or a process forked after the scheduler was made, and a pid_t is its tid.  The
 * library takes SIGURG for itself.
 */
#ifndef SYS_FRS_H
#define SYS_FRS_H

#include <pthread.h>
#include <sys/types.h>

#ifdef __cplusplus
extern "C" {
#endif

#define FRS_MAX_MINORS 4096
#define FRS_MAX_ACTIVITIES 128 /* of one scheduler */

/* Time bases, and what the qualifier is for each. */
#define FRS_INTRSOURCE_CCTIMER 1 /* a minor frame's microseconds */
#define FRS_INTRSOURCE_USER 2 /* ignored; frs_userintr ends each frame */
#define FRS_INTRSOURCE_FD 3 /* a descriptor, readable at each tick */

/* Disciplines.  The middle three are added to FRS_DISC_RT. */
#define FRS_DISC_RT 0x01 /* must run, and yield, in the minor frame */
#define FRS_DISC_UNDERRUNNABLE 0x02 /* need not run */
#define FRS_DISC_OVERRUNNABLE 0x04 /* need not yield */
#define FRS_DISC_CONT 0x08 /* "ran" and "yielded" carry into the next minor */
#define FRS_DISC_BACKGROUND 0x10 /* runs once the rest have yielded */

typedef struct frs frs_t;

typedef enum {
	FRS_ATTR_RECOVERY =
		1, /* frs_recv_info_t, shared with master and slaves */
	FRS_ATTR_SIGNALS, /* frs_signal_info_t */
	FRS_ATTR_OVERRUNS, /* frs_overrun_info_t; cannot be set */
	FRS_ATTR_FRAME /* frs_frame_info_t; cannot be set */
} frs_attr_t;

typedef enum {
	MFBERM_NOACTION, /* signal the controller and go on */
	MFBERM_INJECTFRAME, /* repeat the minor frame */
	MFBERM_EXTENDFRAME_STRETCH, /* lengthen it by xtime */
	MFBERM_EXTENDFRAME_STEAL /* the same, at the next frame's cost */
} mfbe_rmode_t;

typedef enum { EFT_FIXED } mfbe_tmode_t;

typedef struct frs_recv_info {
	mfbe_rmode_t rmode;
	mfbe_tmode_t tmode;
	/* More errors in a row end the scheduler; with NOACTION, 0 is no limit. */
	unsigned int maxcerr;
	unsigned int xtime; /* microseconds */
} frs_recv_info_t;

/* 0 sends none.  A signal that would kill its receiver is not sent. */
typedef struct frs_signal_info {
	int sig_underrun; /* to the controller; SIGUSR1 */
	int sig_overrun; /* to the controller; SIGUSR2 */
	int sig_dequeue; /* to an activity that is taken off a queue; 0 */
	int sig_unframesched; /* to one that leaves the scheduler; SIGRTMIN */
} frs_signal_info_t;

/* Of one activity in one minor frame. */
typedef struct frs_overrun_info {
	unsigned int overruns;
	unsigned int underruns;
} frs_overrun_info_t;

/* The latest minor frame to begin.  Each number counts from 0. */
typedef struct frs_frame_info {
	unsigned long long frame;
	unsigned long long major;
	long long due_ns; /* when it was to begin, on CLOCK_MONOTONIC; or 0 */
	int minor;
} frs_frame_info_t;

/* The calling thread becomes the controller, and the scheduler ends with it. */
frs_t *frs_create_master(int cpu, int intr_source, int intr_qualifier,
			 int n_minors, int num_slaves);
frs_t *frs_create_slave(int cpu, frs_t *master);

/* Adds an activity at the end of a minor frame's queue. */
int frs_enqueue(frs_t *frs, pid_t pid, int minor, unsigned int discipline);
int frs_pthread_enqueue(frs_t *frs, pthread_t thread, int minor,
			unsigned int discipline);
/* Adds one after @base, or at the head if that is 0. */
int frs_pinsert(frs_t *frs, int minor, pid_t pid, int discipline, pid_t base);
int frs_premove(frs_t *frs, int minor, pid_t pid);
/* Both return the queue's length.  It is at most FRS_MAX_ACTIVITIES. */
int frs_getqueuelen(frs_t *frs, int minor);
int frs_readqueue(frs_t *frs, int minor, pid_t *pids);

/*
 * For activities.  Both return 0 at the next dispatch, or fail with ECANCELED
 * once the caller is no longer scheduled.
 */
int frs_join(frs_t *frs);
int frs_yield(void);

/* Frames begin once master and slaves are all started, and all have joined. */
int frs_start(frs_t *frs);
/* The minor frame finishes, and no other begins until frs_resume. */
int frs_stop(frs_t *frs);
int frs_resume(frs_t *frs);
/* Ends the minor frame, and returns when that has been dealt with. */
int frs_userintr(frs_t *frs);
/* Ends master and slaves, and gives each activity its old scheduling back. */
int frs_destroy(frs_t *frs);

/* Only FRS_ATTR_OVERRUNS looks at @minor and @pid. */
int frs_getattr(frs_t *frs, int minor, pid_t pid, frs_attr_t attribute,
		void *value);
int frs_setattr(frs_t *frs, int minor, pid_t pid, frs_attr_t attribute,
		void *value);

#ifdef __cplusplus
}
#endif

#endif
