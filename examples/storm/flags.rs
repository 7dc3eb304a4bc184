use clap::{Args, Parser, Subcommand, value_parser};
use jiff::fmt::friendly::SpanParser;
use std::ops::RangeInclusive;
use std::path::PathBuf;
use std::time::Duration;

/// Simulates a retry storm: all clients call one service at once, under each strategy in turn.
///
/// An attempt takes 50 ms. In each 50 ms the service serves a twentieth of its capacity, and rejects
/// the rest.
#[derive(Parser)]
#[command(name = "storm", args_conflicts_with_subcommands = true)]
pub struct Flags {
    #[command(flatten)]
    pub burst: Burst,

    /// Also draws the load over time into this file
    #[arg(long, value_name = "FILE")]
    pub svg: Option<PathBuf>,

    /// The same seed gives the same random numbers
    #[arg(long, default_value_t = 1, global = true)]
    pub seed: u64,

    #[command(subcommand)]
    pub command: Option<Command>,
}

#[derive(Args, Clone, Copy, Debug, PartialEq)]
#[command(allow_negative_numbers = true)]
pub struct Burst {
    /// How many clients call at once
    #[arg(long, default_value_t = 1500, value_parser = value_parser!(u32).range(1..=1_000_000))]
    pub clients: u32,

    /// How many requests the service can serve in a second
    #[arg(long, default_value_t = 600, value_parser = value_parser!(u32).range(1..))]
    pub capacity: u32,

    /// The most attempts that a client makes, the first included
    #[arg(long, default_value_t = 6, value_parser = value_parser!(u32).range(1..=1000))]
    pub attempts: u32,

    /// The first wait of an exponential backoff, and every wait of the fixed one
    #[arg(long, default_value = "100ms", value_parser = duration)]
    pub base: Duration,

    /// The longest wait of an exponential backoff
    #[arg(long, default_value = "10s", value_parser = duration)]
    pub cap: Duration,

    /// How long the service is down at the start
    #[arg(long, default_value = "0s", value_parser = duration)]
    pub outage: Duration,
}

/// The ranges keep a run short, and leave time after the stall to see whether the service recovers.
pub const LOAD: RangeInclusive<i64> = 10..=500;
pub const ERRORS: RangeInclusive<i64> = 0..=90;
pub const STALL: RangeInclusive<Duration> = Duration::ZERO..=Duration::from_secs(30);
pub const TIMEOUT: RangeInclusive<Duration> = Duration::from_millis(100)..=Duration::from_secs(10);

#[derive(Args, Clone, Copy, Debug, PartialEq)]
#[command(allow_negative_numbers = true)]
pub struct Overload {
    /// How many calls start in a second, on average
    #[arg(long, default_value_t = 75, value_parser = value_parser!(u32).range(LOAD))]
    pub load: u32,

    /// The percentage of requests that fail after their work is done
    #[arg(long, default_value_t = 0, value_parser = value_parser!(u32).range(ERRORS))]
    pub errors: u32,

    /// How long the service starts no work, from the tenth second on
    #[arg(long, default_value = "5s", value_parser = |text: &str| duration_in(STALL, text))]
    pub stall: Duration,

    /// How long a client waits for one attempt
    #[arg(long, default_value = "1s", value_parser = |text: &str| duration_in(TIMEOUT, text))]
    pub timeout: Duration,
}

#[derive(Debug, PartialEq, Subcommand)]
pub enum Command {
    /// Serves a page with live dials, on loopback
    Serve {
        /// 0 takes any free port
        #[arg(long, default_value_t = 7878, allow_negative_numbers = true)]
        port: u16,
    },
    /// Another scenario: a service that queues has a stall, under plain retries and a Dependency
    Overload(Overload),
    /// Another scenario, from AWS's "Exponential Backoff And Jitter": 100 clients update one row
    Contention,
}

fn duration(text: &str) -> Result<Duration, &'static str> {
    match SpanParser::new().parse_unsigned_duration(text) {
        // The parser would read "1,000ms" as one millisecond.
        Ok(duration) if !text.contains(',') && duration.as_secs() <= 24 * 3600 => Ok(duration),
        _ => Err("expected a duration from 0s to 24h, such as 100ms or 1.5s"),
    }
}

fn duration_in(range: RangeInclusive<Duration>, text: &str) -> Result<Duration, String> {
    let (shortest, longest) = (range.start(), range.end());
    duration(text).ok().filter(|duration| range.contains(duration)).ok_or_else(|| {
        let (shortest, longest) = (literal(*shortest), literal(*longest));
        format!("expected a duration from {shortest} to {longest}, such as 500ms or 1.5s")
    })
}

/// Writes whole milliseconds in a form that both a flag and the attribute accept.
pub fn literal(duration: Duration) -> String {
    match duration.subsec_millis() {
        0 => format!("{}s", duration.as_secs()),
        _ => format!("{}ms", duration.as_millis()),
    }
}

#[test]
fn a_bad_value_for_an_overload_is_refused_by_name() {
    for flag in ["--load=501", "--errors=-1", "--stall=31s", "--timeout=0s", "--timeout=soon"] {
        let error = Flags::try_parse_from(["storm", "overload", flag]).err().expect(flag);
        assert!(error.to_string().contains(flag.split('=').next().unwrap()), "{error}");
    }
}

#[test]
fn a_bad_value_is_refused_by_name() {
    let bad = [
        "--clients=0",
        "--capacity=many",
        "--attempts=-1",
        "--base=100",
        "--cap=1,000ms",
        "--outage=25h",
    ];
    for flag in bad {
        let error = Flags::try_parse_from(["storm", flag]).err().expect(flag).to_string();
        assert!(error.contains(flag.split('=').next().unwrap()), "{error}");
    }
}
