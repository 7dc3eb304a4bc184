//! Every number that the self-tuning guards go by. The rules that use them name them in their docs.
//!
//! The adaptive limit measures its times in *targets*. A target is the queueing delay that it aims
//! for at the service: a share of the callers' timeout.

use std::time::Duration;

// The adaptive limit.

/// The target is the timeout divided by this. Slow requests then still beat the timeout.
pub(crate) const TARGETS_PER_TIMEOUT: f64 = 10.0;
/// Without a timeout the target is the usual latency, but no less than a busy machine's noise.
pub(crate) const LEAST_TARGET: f64 = 0.005;
/// A difference in latency below this is the timer's or the machine's.
pub(crate) const NOISE: f64 = 0.001;
/// A response that is quicker than this many targets may have bypassed the queue, as a cache hit does.
pub(crate) const BYPASS: f64 = 0.1;
/// A queueing delay, or a rise in one, of fewer targets than this is no sign of an overload.
pub(crate) const SLIGHT_DELAY: f64 = 0.5;
/// A round lasts for at least so many targets, and then until it has enough samples.
pub(crate) const SHORTEST_ROUND: f64 = 0.5;
pub(crate) const LONGEST_ROUND: f64 = 5.0;
/// The quickest of so many responses is close to the quickest that there could be.
pub(crate) const ENOUGH_SAMPLES: u32 = 6;
/// The callers have grown in number once they are this many times what they were.
pub(crate) const GROWN: f64 = 1.2;
/// An open limit lets a burst of so many attempts start, or twice what the service has been seen to take.
pub(crate) const BURST: usize = 256;
/// Or as many as the service has been seen to finish in this many targets, if that is more.
pub(crate) const BURST_TARGETS: f64 = 3.0;
/// An open limit reports at least this.
pub(crate) const LEAST_SHOWN: usize = 20;
/// A cut to this share of the limit must lower a queueing delay.
pub(crate) const DEEP_CUT: f64 = 0.5;
/// A delay within this share of another is unchanged.
pub(crate) const UNCHANGED: f64 = 0.2;
/// While a high delay stays unchanged, each round cuts to this share, so that the deep cut comes soon.
pub(crate) const FURTHER_CUT: f64 = 0.8;
/// So many rounds at a deep cut give other processes the time to cut too.
pub(crate) const ROUNDS_AT_DEEP_CUT: u32 = 3;
/// So many attempts with no response, and none to any later attempt, are no chance.
pub(crate) const UNANSWERED: usize = 8;
/// A silent service gets a probe for each target, but no sooner than this. One that has stalled must
/// work them all off later.
pub(crate) const LEAST_PROBE_GAP: Duration = Duration::from_millis(250);
/// An attempt that ends without a response after this many times the usual latency has timed out.
pub(crate) const OVERDUE: f64 = 2.0;
/// No attempt is overdue sooner, since a caller may be too impatient for any service.
pub(crate) const FAIR_CHANCE: Duration = Duration::from_millis(100);
/// A service may be shedding if it tells more than this share of first attempts "busy".
pub(crate) const MOSTLY_BUSY: f64 = 0.5;
/// That share is a moving mean over about so many of them.
pub(crate) const BUSY_MEMORY: f64 = 32.0;
/// So many such rounds start a trial of a limit.
pub(crate) const ROUNDS_OF_BUSY: u32 = 2;
/// A trial gives other processes so many rounds to start theirs.
pub(crate) const ROUNDS_IN_VAIN: u32 = 6;
/// One that helps ends after this long.
pub(crate) const LONGEST_TRIAL: Duration = Duration::from_secs(60);
/// After a trial that has failed, there is no other for so many rounds.
pub(crate) const ROUNDS_CLEARED: u32 = 60;
/// Each "busy" takes a permit away, and so many responses bring one back.
pub(crate) const RESPONSES_PER_BUSY: f64 = 8.0;
/// A limit that has held nobody back for this many targets opens again.
pub(crate) const CALM: f64 = 10.0;
/// So does one that has had no news of the queue for this many.
pub(crate) const NO_NEWS: f64 = 30.0;

// A backlog, for callers with a `queue_timeout` and no other time limit.

/// A response is like those before if its latency is within this factor of theirs.
pub(crate) const ALIKE: f64 = 2.5;
/// Those before are a moving mean over about so many.
pub(crate) const RUN_MEMORY: f64 = 4.0;
/// Each response that is unlike them adds so much doubt, and each other takes 1 away. Above the most, a
/// run ends.
pub(crate) const DOUBT_PER_OUTLIER: u32 = 4;
pub(crate) const MOST_DOUBT: u32 = 8;
/// A backlog has raised the latency to this many times its lowest, over so many responses at least.
pub(crate) const BACKLOG_RISE: f64 = 2.5;
pub(crate) const BACKLOG_RESPONSES: u32 = 16;
/// Chance often makes shorter queues than this.
pub(crate) const LEAST_BACKLOG: f64 = 8.0;
/// It seldom makes one of this length plus so much for each response since it began, or one of the longest.
pub(crate) const CHANCE_QUEUE: f64 = 12.0;
pub(crate) const CHANCE_GROWTH: f64 = 0.6;
pub(crate) const LONGEST_CHANCE_QUEUE: f64 = 24.0;
/// The attempts in flight have risen by what Little's law says, within this factor.
pub(crate) const LITTLE: f64 = 0.7;
/// A straight line explains this share of the latency's variance. For a single step it explains three quarters.
pub(crate) const STRAIGHT: f64 = 0.92;
/// They wait in the limit's queue as well, so their target is only this share of the usual latency.
pub(crate) const SHORTER_TARGET: f64 = 0.5;
/// Their limit stays for at least so many seconds after it was last needed.
pub(crate) const LEAST_CALM: f64 = 0.5;
/// Their rounds are this many times as long as others, in targets.
pub(crate) const LONGER_ROUNDS: f64 = 12.0;

// Background work.

/// Background waiters get at least one grant in so many.
pub(crate) const GRANTS_PER_BACKGROUND_GRANT: u32 = 20;
/// An adaptive limit lets so many background attempts run at first.
pub(crate) const FIRST_ALLOWANCE: f64 = 2.0;
/// It then aims for this many times the latency without a queue. That keeps the service busy, and adds half
/// an attempt's time to an urgent call.
pub(crate) const BACKGROUND_LATENCY: f64 = 1.6;
/// A round of background attempts ends once the error of its mean latency is below this share of that,
/// with a number of responses within these bounds.
pub(crate) const CERTAIN_MEAN: f64 = 0.1;
pub(crate) const FEWEST_IN_ROUND: u32 = 4;
pub(crate) const MOST_IN_ROUND: u32 = 64;
/// It ends anyway with so many responses for each attempt in flight.
pub(crate) const LONGEST_BACKGROUND_ROUND: usize = 6;
/// One round in so many lets only half as many run, and measures the latency without a queue.
pub(crate) const ROUNDS_PER_DRAIN: u32 = 8;
/// The service sheds load if the share of "busy" is this much above twice what it is without a queue.
pub(crate) const MORE_BUSY: f64 = 0.02;
/// Until its first cut, the allowance grows by that factor with each round whose latency is below this many
/// times the one without a queue.
pub(crate) const SLOW_START_LATENCY: f64 = 1.25;
/// After shedding, the allowance grows only by this share in a round, for so many rounds.
pub(crate) const CAUTIOUS_GROWTH: f64 = 0.05;
pub(crate) const CAUTIOUS_ROUNDS: u32 = 32;
/// A background caller whose `queue_timeout` is shorter cannot wait for the allowance to grow, and is not
/// held to it.
pub(crate) const LEAST_BACKGROUND_PATIENCE: Duration = Duration::from_millis(100);

// The order of a self-tuning queue.

/// The callers are counted this often within a deadline.
pub(crate) const COUNTS_PER_DEADLINE: u32 = 15;
/// Their number must change by one in so many, and by more than one, to have changed at all.
pub(crate) const NOTICEABLE: usize = 32;
/// So many rises make a crowd. A batch rises once, when it starts.
pub(crate) const RISES_FOR_CROWD: u8 = 2;
/// After so many counts without a rise, it is no crowd any more.
pub(crate) const COUNTS_TO_DISPERSE: u8 = 3;
/// A crowd's waiters are refused once they have waited for their deadline divided by this.
pub(crate) const CROWD_PATIENCE: u32 = 5;

// A dependency's operations.

/// The most operations that a dependency or a limit remembers.
pub(crate) const OPERATIONS: usize = 256;
/// A run is this many times the usual number of attempts for one success. Chance makes one in e¹².
pub(crate) const RUN: u32 = 12;
/// A pending attempt no longer ends a run once so many have been sent after it.
pub(crate) const LONGEST_WAIT_IN_RUN: usize = 4096;
/// A run of "busy" tells of a quota if nothing was served for this long. Shedding has shorter gaps.
pub(crate) const DRY_SPELL: Duration = Duration::from_millis(250);
/// A moving mean gives each new value the weight of one in so many.
pub(crate) const MEMORY: u32 = 8;
/// Failures are an outage after this long without a success.
pub(crate) const OUTAGE: Duration = Duration::from_secs(1);
/// "Busy" gets longer, since it may be a quota whose window has to pass.
pub(crate) const BUSY_OUTAGE: Duration = Duration::from_secs(15);
/// An outage or a pause that no call has met for this long is forgotten.
pub(crate) const STALE: Duration = Duration::from_secs(2);
/// In an outage a probe is due after this long, or after so many calls were refused or held.
pub(crate) const PROBE_GAP: Duration = Duration::from_millis(500);
pub(crate) const CALLS_PER_PROBE: u32 = 16;
/// Where failures are slow, up to so many probes that are due by time may hang at once.
pub(crate) const HANGING_PROBES: u32 = 5;
/// An attempt that is held looks again this often.
pub(crate) const HOLD_STEP: Duration = Duration::from_millis(50);
/// In a pause the gap between probes is half the pause so far, within these bounds. With fewer early
/// probes, a pause would make a dry spell of its own at a service that only sheds.
pub(crate) const SHORTEST_PAUSE_GAP: Duration = Duration::from_millis(10);
pub(crate) const LONGEST_PAUSE_GAP: Duration = Duration::from_secs(1);
/// The pace is this many times the recent successes, so that it finds a quota that has grown.
pub(crate) const PACE: f64 = 1.1;
/// Those are counted over at least this long, and not across pauses that are further apart.
pub(crate) const SHORTEST_PERIOD: Duration = Duration::from_millis(750);
pub(crate) const LONGEST_PERIOD: Duration = Duration::from_secs(30);
/// A pace changes only after so many successes, or after this long, since fewer are mostly chance.
pub(crate) const SUCCESSES_PER_PERIOD: u32 = 24;
pub(crate) const SLOW_PERIOD: Duration = Duration::from_secs(5);
/// The pace is enough to serve those who wait within this long, up to so many in a second.
pub(crate) const BACKLOG_TIME: Duration = Duration::from_secs(8);
pub(crate) const HIGHEST_FLOOR: f64 = 10.0;
/// A pace that has fallen to this share of its peak is not up against a quota.
pub(crate) const USELESS_PACE: f64 = 0.3;
/// What counts as the usual latency until one has been measured.
pub(crate) const UNKNOWN_LATENCY: Duration = Duration::from_millis(500);
/// A withheld attempt waits at least this long, so that a call without a backoff does not spin.
pub(crate) const WITHHELD_WAIT: Duration = Duration::from_millis(5);
/// An attempt that times out this much too late was not being polled, or its process was frozen.
pub(crate) const LATE_TIMEOUT: f64 = 1.1;

// A dependency's budget.

/// Each success pays for this many retries, which covers a service that fails two in three attempts.
pub(crate) const RETRIES_PER_SUCCESS: u8 = 2;
/// A call's later retries leave so many in the budget for the first retries of other calls.
pub(crate) const KEPT_FOR_FIRST_RETRIES: u32 = 50;
/// An empty budget withholds so many of a call's attempts in a row, and then lets one through.
pub(crate) const MOST_WITHHELD: u8 = 2;
