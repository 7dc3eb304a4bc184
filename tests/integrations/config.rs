use rand::seq::IndexedRandom;
use rand::{RngExt, SeedableRng, rngs::SmallRng};
use resilience::{Backoff, Jitter, Policy};
use resilience_tests::{any_duration, any_policy, millis};
use std::collections::BTreeMap;
use std::time::Duration;

const fn seconds(count: u64) -> Duration {
    Duration::from_secs(count)
}

fn read(text: &str) -> Policy {
    toml::from_str(text).unwrap_or_else(|error| panic!("{text}: {error}"))
}

#[test]
fn stored_policies_open_whole_and_are_written_alike() {
    let policy = |retries, backoff| Policy::new().retries(retries).backoff(backoff);
    let expected = BTreeMap::from(
        [
            ("defaults", Policy::new()),
            ("share_and_total", Policy::new().jitter_share(0.2).max_total_delay(seconds(10))),
            ("none", policy(0, Backoff::none()).jitter(Jitter::None)),
            (
                "fixed",
                policy(0, Backoff::fixed(millis(1500)))
                    .forever()
                    .jitter(Jitter::Full)
                    .max_retry_after(Duration::MAX),
            ),
            (
                "linear",
                policy(4, Backoff::linear(millis(250), seconds(60)))
                    .jitter(Jitter::Equal)
                    .max_elapsed(seconds(5400)),
            ),
            (
                "fibonacci",
                policy(5, Backoff::fibonacci(millis(1) / 100, seconds(86_400)))
                    .jitter(Jitter::Decorrelated)
                    .reset_after(seconds(120)),
            ),
            (
                "exponential",
                policy(6, Backoff::exponential(millis(100), seconds(10)).factor(1.5))
                    .max_retry_after(seconds(5)),
            ),
        ]
        .map(|(name, policy)| (name.to_owned(), policy)),
    );
    let stored = include_str!("stored_policies.toml");
    assert_eq!(toml::from_str::<BTreeMap<_, _>>(stored).unwrap(), expected);
    assert_eq!(toml::Table::try_from(expected).unwrap(), stored.parse().unwrap());
}

#[test]
fn any_policy_survives_a_round_trip() {
    let mut random = SmallRng::seed_from_u64(1);
    for _ in 0..3000 {
        let policy = any_policy(&mut random).0.max_elapsed(any_duration(&mut random));
        let policy = policy.max_retry_after(any_duration(&mut random));
        let policy = policy.max_total_delay(any_duration(&mut random));
        let policy = if random.random() { policy.jitter_share(random.random()) } else { policy };
        assert_eq!(read(&toml::to_string(&policy).unwrap()), policy);
        let json = serde_json::to_string(&policy).unwrap();
        assert_eq!(serde_json::from_str::<Policy>(&json).unwrap(), policy, "{json}");
    }
}

#[test]
fn files_as_people_type_them() {
    let clean = Policy::new()
        .retries(5)
        .backoff(Backoff::exponential(millis(100), seconds(90)))
        .jitter(Jitter::Full);
    for typed in [
        "retries = 5\nbackoff = { type = 'exponential', base = '100ms', max = '90s' }\njitter = 'full'",
        "\u{feff}jitter = true\r\nretries = '5' # enough\r\n[backoff]\r\nmax = '1.5 min'\r\ntype = 'Exponential'",
        "retries = 5.0\njitter = ' FULL '\nbackoff.type = 'exponential'\nbackoff.base = '0.1 s'\nbackoff.max = '1m 30s'",
        "retries = 5\njitter = 'True'\nbackoff = { type = 'exponential', max = '90\u{a0}Seconds', factor = 2 }",
    ] {
        assert_eq!(read(typed), clean);
    }
    assert_eq!(read(""), Policy::new());
    assert_eq!(read("backoff = 'none'"), Policy::new().backoff(Backoff::none()));
    assert_eq!(read("max_elapsed = '5M'"), Policy::new().max_elapsed(seconds(300)));
    let nulls = r#"{ "retries": null, "backoff": null, "max_elapsed": null }"#;
    assert_eq!(serde_json::from_str::<Policy>(nulls).unwrap(), Policy::new());
}

#[test]
fn spellings_from_rust_toml_and_yaml() {
    let table: &[(&str, &str, &[&str])] = &[
        ("retries", "1000", &["'1_000'", "'+1000'", "'1e3'", "'1000.0'", "'1000_u32'", "'0x3E8'"]),
        ("retries", "5", &["'5usize'", "'0o5'", "'0b101'", "'5.'"]),
        ("retries", "'forever'", &["inf", "'.inf'", "'Infinity'", "'unlimited'"]),
        ("jitter", "'full'", &["'yes'", "'On'", "'Y'", "1", "'Jitter::Full'"]),
        ("jitter", "'none'", &["'NO'", "'off'", "'n'", "0", "'None'"]),
        ("backoff", "'none'", &["false", "'off'"]),
        (
            "backoff",
            "{ type = 'exponential', factor = 1.5 }",
            &["{ type = 'exponential', factor = '1.5_f64' }"],
        ),
        (
            "max_elapsed",
            "'1s'",
            &["'1_000ms'", "'1_000_ms'", "'1e3 ms'", "'+1s'", "'1.s'", "'PT1S'"],
        ),
        ("max_elapsed", "'500ms'", &["'.5s'", "'500_000μs'", "{ secs = 0, nanos = 500_000_000 }"]),
        (
            "max_elapsed",
            "'1.5s'",
            &["'Duration::from_millis(1_500)'", "'std::time::Duration::from_secs_f64(1.5)'"],
        ),
        ("max_elapsed", "'36h'", &["'1.5d'", "'1.5 days'", "'1d 12h'", "'P1DT12H'"]),
        ("max_elapsed", "'24h'", &["'Duration::from_days(1)'", "'Duration::new(86_400, 0)'"]),
        ("reset_after", "'unlimited'", &["'never'", "'off'", "'None'", "false"]),
        ("retries", "4294967295", &["'u32::MAX'", "'0xffff_ffff'"]),
        ("max_retry_after", "'unlimited'", &["inf", "'.inf'", "'Duration::MAX'"]),
    ];
    for (key, clean, spellings) in table {
        for spelling in *spellings {
            assert_eq!(
                read(&format!("{key} = {spelling}")),
                read(&format!("{key} = {clean}")),
                "{spelling}"
            );
        }
    }
    assert_eq!(read("max-elapsed = '1s'"), read("max_elapsed = '1s'"));
}

#[test]
fn each_error_names_its_key() {
    for (json, expected) in [
        (r#"{"retrys": 5}"#, "unknown key `retrys`; the keys are `retries`,"),
        (r#"{"a\nb": 5}"#, r"unknown key `a\nb`"),
        (r#"{"retries": 1, "retries": 2}"#, "`retries` is given twice"),
        (r#"{"retries": -1}"#, "`retries` must be a whole number"),
        (r#"{"retries": 1e99}"#, "`retries` must be a whole number"),
        (r#"{"retries": [1]}"#, "expected `retries` to be a whole number"),
        (r#"{"retries": "1,000"}"#, "`retries` must be a whole number"),
        (r#"{"retries": "2.5"}"#, "`retries` must be a whole number"),
        (r#"{"retries": true}"#, "`retries` must be a whole number"),
        (r#"{"retries": {"secs": 1, "nanos": 0}}"#, "`retries` must be a whole number"),
        (r#"{"jitter": 1.0}"#, "`jitter` must be true, false,"),
        (r#"{"backoff": true}"#, "expected `backoff` to be a table"),
        (r#"{"max_elapsed": "1e3"}"#, "`max_elapsed` must be a duration with a unit"),
        (r#"{"max_elapsed": "-1d"}"#, "`max_elapsed` must be a duration with a unit"),
        (r#"{"max_elapsed": "60 * Duration::from_secs(1)"}"#, "`max_elapsed` must be a duration"),
        (r#"{"max_elapsed": "Duration::from_secs(1) * (60)"}"#, "`max_elapsed` must be a duration"),
        (r#"{"max_retry_after": "off"}"#, "`max_retry_after` must be a duration"),
        (r#"{"max_elapsed": "1:30"}"#, "`max_elapsed` must be a duration with a unit"),
        (r#"{"max_elapsed": "1 month"}"#, "`max_elapsed` must be a duration with a unit"),
        (r#"{"max_elapsed": {"minutes": 1}}"#, "expected `max_elapsed` to be a duration"),
        (r#"{"jitter": 0.5}"#, "`jitter` must be true, false,"),
        (r#"{"max_elapsed": 30}"#, "`max_elapsed` must be a duration with a unit"),
        (r#"{"max_elapsed": "30"}"#, "`max_elapsed` must be a duration with a unit"),
        (r#"{"max_elapsed": 0}"#, "`max_elapsed` must be a duration with a unit"),
        (r#"{"max_elapsed": "1,000ms"}"#, "`max_elapsed` must be a duration"),
        (r#"{"max_elapsed": "1 5s"}"#, "`max_elapsed` must be a duration"),
        (r#"{"reset_after": "-1s"}"#, "`reset_after` must be a duration"),
        (r#"{"backoff": "1s"}"#, "expected `backoff` to be a table"),
        (r#"{"backoff": {"delay": "1s"}}"#, "`backoff.type` is missing"),
        (r#"{"backoff": {"type": "fixed"}}"#, "`backoff.delay` is missing"),
        (r#"{"backoff": {"type": "fixed", "delay": 100}}"#, "`backoff.delay` must be a duration"),
        (r#"{"backoff": {"type": "fixed", "max": "1s"}}"#, "`backoff.max` does not apply"),
        (
            r#"{"backoff": {"type": "exponential", "base": "1h"}}"#,
            "`backoff.base` (3600s) is above",
        ),
        (r#"{"backoff": {"type": "exponential", "factor": "NaN"}}"#, "`backoff.factor` must be"),
    ] {
        let error = serde_json::from_str::<Policy>(json).expect_err(json).to_string();
        assert!(error.contains(expected), "{json}: {error}");
    }
}

#[test]
fn absurd_durations_never_panic() {
    let numbers = [
        "0",
        "1",
        "0.5",
        "1.",
        ".",
        "1000000000",
        "999999999.9999999999",
        "18446744073709551615",
        "9e99",
        "-",
        "½",
    ];
    let units = ["", " ", "ns", "us", "µs", "ms", "s", "s ", "m", "h", "d", "years"];
    let mut random = SmallRng::seed_from_u64(2);
    let accepted = (0..30_000).filter(|_| {
        let parts = random.random_range(1..4);
        let mut part = || [*numbers.choose(&mut random).unwrap(), *units.choose(&mut random).unwrap()].concat();
        let duration: String = (0..parts).map(|_| part()).collect();
        let json = serde_json::json!({ "backoff": { "type": "linear", "step": duration, "max": "unlimited" } });
        serde_json::from_value::<Policy>(json).is_ok_and(|policy| policy.delays().count() == 3)
    });
    assert!(accepted.count() > 1000);
}
