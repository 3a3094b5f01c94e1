# SPDX-License-Identifier: MIT
# rtview why agrees with each workload's own clock.  ../scoreboard.sh explains the columns.

# shellcheck source=tests/guest/scoreboard.sh
. "$(dirname "${BASH_SOURCE[0]}")/../scoreboard.sh"

scenarios << 'END'
# name               deadline cause           culprit  unnamed workload
absolute-hog              150 preempted       hog      same    absolute 1000 50 hog:200
absolute-100us             90 preempted       hog      same    absolute 250 30 mid-work-hog:100
absolute-thrice           200 preempted       hog      same    absolute 500 50 hog:250@60 hog:380@140 hog:300@230
absolute-nap              200 timer           loop     same    absolute 1000 50 nap:400
absolute-signal           200 signal          loop     same    absolute 1000 50 signal:300
signal-in-the-sleep       200 signal          loop     same    absolute 1000 50 early-signal:400
catching-up               400 running         loop     same    absolute 500 50 compute:2000
catching-up-late          360 preempted       hog      same    absolute 250 50 hog:1000
skipping                  400 running         loop     same    skipping 500 50 compute:1700
relative-hog              150 preempted       hog      same    relative 500 50 hog:300
relative-lock             200 lock            holder   same    relative 1000 50 pi-lock:500
poll-compute              120 running         loop     same    poll 500 50 compute:150
epoll-hog                 300 preempted       hog      same    epoll 1000 50 mid-work-hog:700
timedwait-hog             200 preempted       hog      same    timedwait 500 50 hog:300
timedwait-lock            200 lock            holder   same    timedwait 1000 50 lock:400
timerfd-hog               200 preempted/timer hog      same    timerfd 1000 50 hog:400
timerfd-overrun           400 running         loop     same    timerfd 500 50 compute:1700
epoll-timerfd             120 running         loop     same    epoll-timerfd 250 40 compute:150
posix-timer-hog           200 preempted       hog      same    posix-timer 1000 50 mid-work-hog:300
posix-timer-late          400 preempted/timer hog      same    posix-timer 500 50 hog:1200
interrupt-hog             200 preempted/-     hog      same    hpet 1000 50 hog:500
interrupt-compute         150 running         loop     same    hpet 500 50 compute:200
condition-hog             200 preempted       hog      same    condition 1000 50 hog:400
condition-source          200 waiting         source   same    condition 1000 50 slow-source:500
semaphore-compute         150 running         loop     same    semaphore 500 40 compute:200
semaphore-top-hog         250 -               hog      any     semaphore 1000 50 top-hog:500
pipe-hog                  130 preempted       hog      same    pipe 250 30 hog:170
socket-nap                200 timer           loop     same    socket 1000 50 nap:300
eventfd-inversion         300 inversion       medium   same    eventfd 1000 50 inversion:600
pipeline-filter           300 waiting         filter   same    pipeline 1000 50 slow-filter:400
pipeline-queue            780 preempted       hog      same    pipeline 500 50 hog:1800
pipeline-top-hog          600 -               hog      any     pipeline 1000 50 top-hog:1900
request                   300 waiting         server   same    absolute 1000 50 request slow-server:500
free-producer             150 running         loop     same    free-producer 500 50 compute:250
batch-producer            150 timer           loop     same    batch-producer 500 50 nap:150@175
deadline-throttled       1000 throttled       loop     same    deadline 1000 100 compute:700
slow-start                150 preempted       hog      same    absolute 1000 50 main startup hog:200
poller                    100 preempted       hog      same    poller 500 0 hog:200
starved                  1500 preempted/timer hog      same    skipping 1000 50 normal hog:2000
periodic-culprit          200 preempted       mixer    same    absolute 1000 50 periodic-hog:400
inversion                 300 inversion       medium   same    absolute 1000 50 inversion:800
among-long-cycles         400 preempted       hog      same    absolute 1000 50 tenth hog:600
among-jitter              400 lock            holder   same    absolute 1000 50 jitter pi-lock:600
healthy                   150 healthy         -        same    absolute 1000 50
healthy-main              150 healthy         -        same    relative 250 50 main
healthy-tenth             600 healthy         -        same    absolute 1000 100 tenth
healthy-jitter            500 healthy         -        same    timerfd 1000 100 jitter
healthy-preempted         800 healthy         -        any     absolute 1000 300 faster-loop:60
healthy-pipeline          300 healthy         -        any     pipeline 500 50
healthy-request           300 healthy         -        any     absolute 500 50 request
healthy-interrupt         150 healthy         -        same    hpet 1000 50
healthy-deadline         1000 healthy         -        same    deadline 1000 100
healthy-poller            100 healthy         -        same    poller 500 0
END

in_guest() {
	with_hrtick record_scenarios
}
