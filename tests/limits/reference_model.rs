//! Random calls, costs, refunds, pauses and drops, against token buckets that are stepped by the
//! millisecond.

use crate::after;
use futures::future::join_all;
use futures::join;
use rand::seq::IndexedRandom;
use rand::{RngExt, SeedableRng, rngs::SmallRng};
use resilience::{RateLimit, Verdict, retry};
use resilience_tests::{Service, millis};
use std::cell::RefCell;
use tokio::time::timeout;

/// Every limit earns a token in a multiple of this many milliseconds, and calls start on such multiples.
/// Arrivals, drops, refunds and hints each have their own offset, so no two things happen at once.
const STEP: u64 = 10;

#[derive(Debug)]
struct Call {
    arrives: u64,
    leaves: u64,
    /// The cost at each limit, or `None` if the call does not list it.
    costs: [Option<u32>; 2],
    /// After how long the body ends, with what it has used of the second limit, and with what hint.
    runs_for: u64,
    used: u32,
    hint: Option<u64>,
}

#[derive(Debug)]
struct World {
    /// The milliseconds for a token, and the burst.
    limits: [(u64, u32); 2],
    calls: Vec<Call>,
}

fn any_world(random: &mut SmallRng, lists: &[[bool; 2]]) -> World {
    let limits =
        [5, 40].map(|most| (STEP * random.random_range(1..4), random.random_range(1..most)));
    let mut arrives = 0;
    let call = |_| {
        arrives += STEP * random.random_range(1..30);
        let (listed, costs) = (lists.choose(random).unwrap(), [1, random.random_range(0..50)]);
        Call {
            arrives,
            leaves: arrives + STEP * random.random_range(0..300) + 5,
            costs: [0, 1].map(|limit| listed[limit].then_some(costs[limit])),
            runs_for: STEP * random.random_range(1..50),
            used: random.random_range(0..50),
            hint: random.random_ratio(1, 8).then(|| STEP * random.random_range(1..100)),
        }
    };
    World { limits, calls: (0..25).map(call).collect() }
}

#[derive(Clone, Copy, Debug, PartialEq)]
enum Event {
    Start(usize),
    End(usize),
}

/// What the library does, with the time of each event.
async fn run(world: &World) -> Vec<(u64, Event)> {
    let [first, second] =
        &world.limits.map(|(gap, burst)| RateLimit::new(1, millis(gap)).burst(burst));
    let (clock, events) = (Service::default(), RefCell::new(Vec::new()));
    let note = |event| events.borrow_mut().push((clock.clock(), event));
    let one = async |(index, call): (usize, &Call)| {
        let (sender, started) = futures::channel::oneshot::channel();
        let mut sender = Some(sender);
        let mut body = async || {
            note(Event::Start(index));
            sender.take().map(|sender| sender.send(()));
            after(call.runs_for, async { note(Event::End(index)) }).await;
            call.costs[1].inspect(|paid| second.settle(*paid, call.used));
            call.hint.map_or(Ok(()), Err)
        };
        macro_rules! under {
            ($rate:expr) => {
                retry!(
                    retries = 0,
                    rate = $rate,
                    retry_on = |hint| Verdict::After(millis(*hint)),
                    async { body().await }
                )
                .await
            };
        }
        let calling = async {
            let _ = match call.costs {
                [Some(a), Some(b)] if index % 2 == 0 => under!([first.cost(a), second.cost(b)]),
                [Some(a), Some(b)] => under!([second.cost(b), first.cost(a)]),
                [Some(a), None] => under!(first.cost(a)),
                [None, b] => under!(second.cost(b.unwrap())),
            };
        };
        // A caller leaves only while it still waits.
        let leaving = async {
            if timeout(millis(call.leaves - call.arrives), started).await.is_ok() {
                std::future::pending::<()>().await;
            }
        };
        after(call.arrives, async {
            tokio::select! { () = calling => {}, () = leaving => {} }
        })
        .await;
    };
    join!(join_all(world.calls.iter().enumerate().map(one)));
    events.take()
}

/// Its tokens are counted in the milliseconds that it takes to earn them.
struct Bucket {
    gap: i64,
    full: i64,
    level: i64,
    pause_ends: Option<i64>,
}

impl Bucket {
    fn needs(&self, cost: u32) -> i64 {
        self.full.min(self.gap * i64::from(cost))
    }

    fn allows(&self, cost: u32, now: i64) -> bool {
        self.level >= self.needs(cost) && self.pause_ends.is_none_or(|end| end <= now)
    }

    fn take(&mut self, cost: u32, now: i64) {
        if let Some(end) = self.pause_ends.take() {
            self.level = self.level.min(self.needs(cost) + now - end);
        }
        self.level -= self.gap * i64::from(cost);
    }
}

/// Replays the events. No call may start before its limits allow it. With `is_one_queue`, the oldest
/// waiter must start as soon as they do, and nobody before it.
fn check(world: &World, events: &[(u64, Event)], is_one_queue: bool) {
    let mut buckets = world.limits.map(|(gap, burst)| {
        let full = gap as i64 * i64::from(burst);
        Bucket { gap: gap as i64, full, level: full, pause_ends: None }
    });
    let mut has_started = vec![false; world.calls.len()];
    let last = world.calls.iter().map(|call| call.leaves + call.runs_for).max().unwrap();
    let mut events = events.iter().peekable();
    for time in 0..=last {
        let now = time as i64;
        let oldest_waiter = |has_started: &[bool]| {
            let waits = |call: &Call| (call.arrives..call.leaves).contains(&time);
            (0..has_started.len()).find(|&index| !has_started[index] && waits(&world.calls[index]))
        };
        let allow = |buckets: &[Bucket; 2], call: &Call| {
            buckets
                .iter()
                .zip(call.costs)
                .all(|(bucket, cost)| cost.is_none_or(|cost| bucket.allows(cost, now)))
        };
        while let Some((_, event)) = events.next_if(|(at, _)| *at == time) {
            let (Event::Start(index) | Event::End(index)) = *event;
            let call = &world.calls[index];
            if let Event::Start(_) = event {
                assert!(
                    allow(&buckets, call),
                    "call {index} starts too soon, at {time}: {world:?}"
                );
                let is_oldest = oldest_waiter(&has_started) == Some(index);
                assert!(
                    is_oldest || !is_one_queue || call.leaves == time,
                    "call {index} overtakes at {time}: {world:?}"
                );
                has_started[index] = true;
            }
            for (limit, (bucket, cost)) in buckets.iter_mut().zip(call.costs).enumerate() {
                match (event, cost) {
                    (Event::Start(_), Some(cost)) => bucket.take(cost, now),
                    (Event::End(_), Some(paid)) => {
                        let refund =
                            if limit == 1 { i64::from(paid) - i64::from(call.used) } else { 0 };
                        bucket.level = bucket.full.min(bucket.level + refund * bucket.gap);
                        if call.hint.is_some() {
                            // A throttled call gets back its debt, in whole tokens.
                            let debt = (bucket.gap - 1 - bucket.level) / bucket.gap;
                            let beyond_burst = i64::from(paid) - bucket.full / bucket.gap;
                            bucket.level += debt.min(beyond_burst).max(0) * bucket.gap;
                        }
                        bucket.pause_ends =
                            bucket.pause_ends.max(call.hint.map(|hint| now + hint as i64));
                    }
                    (_, None) => {}
                }
            }
        }
        if let Some(index) = oldest_waiter(&has_started) {
            assert!(
                !allow(&buckets, &world.calls[index]),
                "call {index} still waits at {time}: {world:?}"
            );
        }
        buckets.iter_mut().for_each(|bucket| bucket.level = bucket.full.min(bucket.level + 1));
    }
    assert_eq!(events.next(), None);
}

#[tokio::test(start_paused = true)]
async fn each_call_starts_exactly_when_the_model_says() {
    let mut random = SmallRng::seed_from_u64(28);
    let (mut started, mut waited, mut dropped) = (0, 0, 0);
    for lists in
        [&[[false, true]][..], &[[true, true]], &[[true, true], [true, false], [false, true]]]
    {
        for _ in 0..60 {
            let world = any_world(&mut random, lists);
            let events = run(&world).await;
            check(&world, &events, lists.len() == 1);
            let is_late = |(at, event): &&_| matches!(event, Event::Start(index) if *at > world.calls[*index].arrives);
            waited += events.iter().filter(is_late).count();
            (started, dropped) =
                (started + events.len() / 2, dropped + world.calls.len() - events.len() / 2);
        }
    }
    assert!(
        started - waited > 200 && waited > 1000 && dropped > 1000,
        "{started} {waited} {dropped}"
    );
}
