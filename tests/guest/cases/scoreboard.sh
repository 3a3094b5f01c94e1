# SPDX-License-Identifier: MIT
# rtview why agrees with each workload's own clock.  ../scoreboard.sh explains the columns.

# shellcheck source=tests/guest/scoreboard.sh
. "$(dirname "${BASH_SOURCE[0]}")/../scoreboard.sh"

scenarios << 'END'
# name               deadline cause           culprit  asked  workload
absolute-hog              150 preempted       hog      both   absolute 1000 50 hog:200
absolute-100us             90 preempted       hog      both   absolute 250 30 mid-work-hog:100
absolute-thrice           200 preempted       hog      both   absolute 500 50 hog:250@60 hog:380@140 hog:300@230
absolute-nap              200 timer           loop     both   absolute 1000 50 nap:400
absolute-signal           200 signal          loop     both   absolute 1000 50 signal:300
signal-in-the-sleep       200 signal          loop     both   absolute 1000 50 early-signal:400
catching-up               400 running         loop     both   absolute 500 50 compute:2000
catching-up-late          360 preempted       hog      both   absolute 250 50 hog:1000
skipping                  400 running         loop     both   skipping 500 50 compute:1700
relative-hog              150 preempted       hog      both   relative 500 50 hog:300
relative-lock             200 lock            holder   both   relative 1000 50 pi-lock:500
poll-compute              120 running         loop     both   poll 500 50 compute:150
epoll-hog                 300 preempted       hog      both   epoll 1000 50 mid-work-hog:700
timedwait-hog             200 preempted       hog      both   timedwait 500 50 hog:300
timedwait-lock            200 lock            holder   both   timedwait 1000 50 lock:400
timerfd-hog               200 preempted/timer hog      both   timerfd 1000 50 hog:400
timerfd-overrun           400 running         loop     both   timerfd 500 50 compute:1700
epoll-timerfd             120 running         loop     both   epoll-timerfd 250 40 compute:150
posix-timer-hog           200 preempted       hog      both   posix-timer 1000 50 mid-work-hog:300
posix-timer-late          400 preempted/timer hog      both   posix-timer 500 50 hog:1200
interrupt-hog             200 preempted/-     hog      both   hpet 1000 50 hog:500
interrupt-compute         150 running         loop     both   hpet 500 50 compute:200
condition-hog             200 preempted       hog      both   condition 1000 50 hog:400
condition-source          200 waiting         source   both   condition 1000 50 slow-source:500
semaphore-compute         150 running         loop     both   semaphore 500 40 compute:200
semaphore-top-hog         250 -               hog      named  semaphore 1000 50 top-hog:500
pipe-hog                  130 preempted       hog      both   pipe 250 30 hog:170
socket-nap                200 timer           loop     both   socket 1000 50 nap:300
eventfd-inversion         300 inversion       medium   both   eventfd 1000 50 inversion:600
pipeline-filter           300 waiting         filter   both   pipeline 1000 50 slow-filter:400
pipeline-queue            780 preempted       hog      both   pipeline 500 50 hog:1800
pipeline-top-hog          600 -               hog      named  pipeline 1000 50 top-hog:1900
request                   300 waiting         server   both   absolute 1000 50 request slow-server:500
free-producer             150 running         loop     both   free-producer 500 50 compute:250
batch-producer            150 timer           loop     both   batch-producer 500 50 nap:150@175
deadline-throttled       1000 throttled       loop     both   deadline 1000 100 compute:700
slow-start                150 preempted       hog      both   absolute 1000 50 main startup hog:200
poller                    100 preempted       hog      both   poller 500 0 hog:200
starved                  1500 preempted/timer hog      both   skipping 1000 50 normal hog:2000
periodic-culprit          200 preempted       mixer    both   absolute 1000 50 periodic-hog:400
inversion                 300 inversion       medium   both   absolute 1000 50 inversion:800
among-long-cycles         400 preempted       hog      both   absolute 1000 50 tenth hog:600
among-jitter              400 lock            holder   both   absolute 1000 50 jitter pi-lock:600
healthy                   150 healthy         -        both   absolute 1000 50
healthy-main              150 healthy         -        both   relative 250 50 main
healthy-tenth             600 healthy         -        both   absolute 1000 100 tenth
healthy-jitter            500 healthy         -        both   timerfd 1000 100 jitter
healthy-preempted         800 healthy         -        both   absolute 1000 300 faster-loop:60
healthy-pipeline          300 healthy         -        both   pipeline 500 50
healthy-request           300 healthy         -        both   absolute 500 50 request
healthy-interrupt         150 healthy         -        both   hpet 1000 50
healthy-deadline         1000 healthy         -        both   deadline 1000 100
healthy-poller            100 healthy         -        both   poller 500 0
END

in_guest() {
	with_hrtick record_scenarios
}
