//! Recognises a queue that is building up, for callers who would be refused on a false alarm.
//!
//! Latency alone cannot tell a queue from a change to slower requests. A queue has a signature, though.
//! Each response is about as slow as the last, and both the latency and the attempts that it found in flight
//! rise together, as Little's law says: by the throughput for each second of delay. They do so all the
//! way, along a straight line. After a change to slower requests, one rises first and the other follows.
//!
//! Chance gives a server with room to spare such a queue too, but one that grows slowly and stays short. So a
//! queue is only *suspected* of being an overload, until an attempt arrives that would make it longer than that.
//! The arrival decides, and not the next response, since a busy executor takes its requests in by batches.
//!
//! A *run* is a series of responses that are each about like those before.

use super::line::Line;
use super::sample::{Sample, Seconds};
use crate::limits::tuning::*;
use crate::platform::clock::Instant;
use std::time::Duration;

#[derive(Default)]
pub(super) struct Backlog(Option<Run>);

/// What a run has shown of a queue, and of the service behind it.
#[derive(Clone, Copy)]
pub(super) struct Suspicion {
    /// An attempt that finds so many in flight confirms it, if it arrives by the time `until`.
    pub(super) ceiling: usize,
    pub(super) until: Instant,
    /// Without the queue.
    pub(super) latency: Seconds,
    pub(super) quickest: Seconds,
    pub(super) throughput: f64,
    /// Attempts in flight that are no part of the queue, such as long polls.
    pub(super) bystanders: f64,
}

struct Run {
    /// Moving means.
    now: Point,
    /// The last point before the latency began to rise.
    start: Point,
    lowest: Seconds,
    quickest: Seconds,
    /// The last point at which the latency had risen further.
    peak: Point,
    /// The latency against the attempts in flight, since `start`.
    line: Line,
    doubt: u32,
}

#[derive(Clone, Copy)]
struct Point {
    at: Instant,
    responses: u32,
    latency: Seconds,
    in_flight: f64,
}

impl Backlog {
    pub(super) fn record(&mut self, sample: &Sample) -> Option<Suspicion> {
        let (latency, in_flight) =
            (sample.latency.as_secs_f64().max(NOISE), sample.in_flight as f64);
        let point = Point { at: sample.ended, responses: 0, latency, in_flight };
        if !self.0.as_mut().is_some_and(|run| run.goes_on_with(point)) {
            // A run that breaks off while the queue is building up hands on what it saw before that.
            let is_building_up = |run: &&Run| {
                in_flight >= run.start.in_flight + LEAST_BACKLOG / 2.0
                    && run.now.latency > GROWN * run.lowest
            };
            let earlier = self.0.as_ref().filter(is_building_up).map(|run| run.quickest);
            self.0 = Some(Run::new(point, earlier.map_or(latency, |earlier| earlier.min(latency))));
        }
        self.0.as_ref()?.suspicion()
    }
}

impl Run {
    fn new(first: Point, quickest: Seconds) -> Self {
        let (lowest, line) = (first.latency, Line::default());
        Self { now: first, start: first, lowest, quickest, peak: first, line, doubt: 0 }
    }

    fn goes_on_with(&mut self, point: Point) -> bool {
        let now = &mut self.now;
        let ratio = point.latency / now.latency;
        // In a queue, the order of the responses differs from that of the requests by a few workers' worth.
        let leeway = ALIKE + now.in_flight / ALIKE;
        if !(1.0 / ALIKE..=ALIKE).contains(&ratio)
            || (point.in_flight - now.in_flight).abs() > leeway
        {
            self.doubt += DOUBT_PER_OUTLIER;
            return self.doubt <= MOST_DOUBT;
        }
        self.doubt = self.doubt.saturating_sub(1);
        (now.at, now.responses) = (point.at, now.responses.saturating_add(1));
        now.latency += (point.latency - now.latency) / RUN_MEMORY;
        now.in_flight += (point.in_flight - now.in_flight) / RUN_MEMORY;
        (self.lowest, self.quickest) =
            (self.lowest.min(now.latency), self.quickest.min(point.latency));
        // A latency that was low by chance is slowly forgotten.
        self.lowest +=
            (now.latency - self.lowest) / (f64::from(BACKLOG_RESPONSES) * now.in_flight.max(1.0));
        if now.latency <= GROWN * self.lowest {
            (self.start, self.line) = (*now, Line::default());
        }
        self.line.add(now.in_flight, now.latency);
        if now.latency > (1.0 + UNCHANGED / 2.0) * self.peak.latency {
            self.peak = *now;
        }
        // A latency that has risen and stays is the service's own.
        let level_for = f64::from(now.responses - self.peak.responses);
        level_for <= f64::from(BACKLOG_RESPONSES) + 2.0 * now.in_flight
    }

    fn suspicion(&self) -> Option<Suspicion> {
        let Self { now, start, lowest, quickest, peak, .. } = *self;
        let (responses, delay) = (now.responses - start.responses, now.latency - start.latency);
        // After a step, the moving mean rises for only a few responses.
        let rising_for = peak.responses.saturating_sub(start.responses);
        if rising_for < BACKLOG_RESPONSES
            || now.latency < BACKLOG_RISE * lowest
            || delay < LEAST_TARGET
        {
            return None;
        }
        let throughput =
            f64::from(responses) / now.at.saturating_duration_since(start.at).as_secs_f64();
        let queued = now.in_flight - start.in_flight;
        let obeys_little = |delay_per_attempt: Seconds| {
            (LITTLE..=1.0 / LITTLE).contains(&(throughput * delay_per_attempt))
        };
        let bystanders = (now.in_flight - throughput * now.latency).max(0.0);
        // Among many bystanders, the count says little about the queue.
        let is_queue = obeys_little(delay / queued)
            && self.line.slope(STRAIGHT).is_some_and(obeys_little)
            && queued >= bystanders.max(LEAST_BACKLOG);
        let by_chance =
            (CHANCE_QUEUE + CHANCE_GROWTH * f64::from(responses)).min(LONGEST_CHANCE_QUEUE);
        is_queue.then(|| Suspicion {
            ceiling: (start.in_flight + by_chance.max(queued)) as usize,
            until: now.at + Duration::from_secs_f64(now.latency),
            latency: lowest,
            quickest,
            throughput,
            bystanders,
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::call::outcome::Ending;
    use crate::limits::adaptive::Caller;
    use crate::platform::clock::Clock;

    /// One response comes every 10 ms. `shape` gives the nth's milliseconds, and what it found in flight.
    /// A suspicion counts once the attempts in flight reach its ceiling.
    fn first_alarm(shape: impl Fn(usize) -> (usize, usize)) -> Option<Suspicion> {
        let (mut backlog, start) = (Backlog::default(), Clock::System.now());
        (0..200).find_map(|number| {
            let (milliseconds, in_flight) = shape(number);
            let latency = Duration::from_millis(milliseconds as u64);
            let ended = start + Duration::from_millis(10_000 + 10 * number as u64);
            let (caller, ending, sent) = (Caller::default(), Ending::Response, ended - latency);
            let sample = Sample { caller, ending, sent, ended, latency, in_flight };
            backlog.record(&sample).filter(|suspicion| shape(number + 2).1 >= suspicion.ceiling)
        })
    }

    #[test]
    fn a_growing_queue_shows_the_capacity() {
        let found = first_alarm(|number| (100 + 10 * number, 10 + number)).unwrap();
        assert_eq!((found.throughput.round(), found.quickest), (100.0, 0.1));
    }

    #[test]
    fn a_queue_that_stays_short_may_be_chance() {
        let is_found = |responses_per_rise: usize, most: usize| {
            let queue = |number: usize| (4 + number / responses_per_rise).min(most);
            first_alarm(|number| (10 * queue(number), queue(number))).is_some()
        };
        assert_eq!([is_found(2, 24), is_found(1, 24), is_found(2, 40)], [false, false, true]);
    }

    #[test]
    fn a_latency_that_rises_in_steps_is_no_queue() {
        let latency =
            |number: usize| [200, 260, 620][(number / 4).min(1) + usize::from(number >= 30)];
        assert!(first_alarm(|number| (latency(number), 20 + number.min(40))).is_none());
    }
}
