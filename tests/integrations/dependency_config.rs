use config::{Config, Environment, File, FileFormat};
use rand::seq::IndexedRandom;
use rand::{RngExt, SeedableRng, rngs::SmallRng};
use resilience::{Backoff, CircuitBreaker, Dependency, DependencyConfig, WhenOpen};
use resilience_tests::{any_duration, any_policy, millis};
use serde_json::json;
use std::collections::BTreeMap;

fn tuned() -> DependencyConfig {
    let breaker = CircuitBreaker::new(5, millis(30_000));
    DependencyConfig::new()
        .retries(5)
        .backoff(Backoff::fixed(millis(50)))
        .timeout(millis(1000))
        .deadline(millis(5000))
        .concurrency(20)
        .rate(100, millis(1000))
        .queue_timeout(millis(200))
        .share_retry_after(true)
        .budget(0.1)
        .breaker(breaker.slow(millis(2000)).failure_rate(0.5, 20, millis(10_000)))
        .faults(0.05, 0.1, millis(2000))
}

#[test]
fn stored_configs_open_whole_and_are_written_alike() {
    let off = DependencyConfig::new().retries(0).timeout(None).deadline(None).concurrency(None);
    let off = off.share_retry_after(false).budget(None).breaker(None);
    // Releases have written their default time limits into the file, and those stay as written.
    let written = DependencyConfig::new().timeout(millis(10_000)).deadline(millis(30_000));
    let defaults = written.clone().share_retry_after(true);
    let bursting = written.rate(60, millis(60_000)).burst(60);
    let expected = [
        ("defaults", defaults),
        ("off", off),
        ("tuned", tuned()),
        ("bursting", bursting),
        ("unwritten", DependencyConfig::new()),
    ];
    let expected = BTreeMap::from(expected.map(|(name, config)| (name.to_owned(), config)));
    let stored = include_str!("stored_dependencies.toml");
    assert_eq!(toml::from_str::<BTreeMap<_, _>>(stored).unwrap(), expected);
    assert_eq!(toml::Table::try_from(expected).unwrap(), stored.parse().unwrap());
}

#[test]
fn it_reads_alike_from_every_source() {
    const YAML: &str = "
retries: 5
backoff: { type: fixed, delay: 50ms }
timeout: 1s
deadline: 5 s
concurrency: 20
rate: 100/s
queue-timeout: 200ms
share_retry_after: yes
budget: 10%
breaker: { failures: 5, open_for: 30s, slow: 2s, failure_rate: 0.5 }
faults: { fail: 5%, slow: 10%, delay: 2s }
";
    const VARIABLES: &str = "RETRIES=5 BACKOFF__TYPE=fixed BACKOFF__DELAY=50ms TIMEOUT=1s \
        DEADLINE=5s CONCURRENCY=20 RATE=100/s QUEUE_TIMEOUT=200ms SHARE_RETRY_AFTER=true BUDGET=0.1 \
        BREAKER__FAILURES=5 BREAKER__OPEN_FOR=30s BREAKER__SLOW=2s BREAKER__FAILURE_RATE=50% \
        FAULTS__FAIL=5% FAULTS__SLOW=10% FAULTS__DELAY=2s";
    let file = |text: &str, format| Config::builder().add_source(File::from_str(text, format));
    let environment = |parses| {
        let pairs = VARIABLES.split(' ').filter_map(|pair| pair.split_once('='));
        let pairs = pairs.map(|(name, value)| (format!("SHOP__{name}"), value.to_owned()));
        let source = Environment::with_prefix("SHOP").separator("__").try_parsing(parses);
        Config::builder().add_source(source.source(Some(pairs.collect())))
    };
    for source in [
        file(&toml::to_string(&tuned()).unwrap(), FileFormat::Toml),
        file(&serde_json::to_string(&tuned()).unwrap(), FileFormat::Json),
        file(YAML, FileFormat::Yaml),
        environment(false),
        environment(true),
    ] {
        assert_eq!(source.build().unwrap().try_deserialize::<DependencyConfig>().unwrap(), tuned());
    }
}

#[test]
fn other_spellings_mean_the_same() {
    let read = |text: &str| toml::from_str::<DependencyConfig>(text).unwrap();
    for (clean, typed) in [
        ("rate = '100/s'", "rate = '100 per second'"),
        ("rate = '100/s'", "rate = ' 100 RPS '"),
        ("rate = '5000/min'", "rate = '5_000 req / minute'"),
        ("rate = '1/2s'", "rate = '0.5/s'"),
        ("budget = '10%'", "budget = '10 %'"),
        ("concurrency = 20", "concurrency = '20'"),
        ("concurrency = 'adaptive'", "concurrency = 'Adaptive'"),
        ("concurrency = 'adaptive'", "concurrency = { min = 1, max = 'unlimited' }"),
        ("concurrency = { min = 4, max = 2000 }", "[concurrency]\nmax = '2_000'\nmin = 4.0"),
        ("when_open = 'give_up'", "when-open = ' Give Up'"),
        ("when_open = 'give_up'", "when_open = 'GiveUp'"),
        ("breaker = 'off'", "breaker = false"),
        ("timeout = 'off'", "timeout = false"),
    ] {
        assert_eq!(read(typed), read(clean), "{typed}");
    }
}

#[test]
fn a_mistake_names_its_key() {
    for (text, key) in [
        ("timeout = 5", "`timeout`"),
        ("timeout = '0s'", "`timeout`"),
        ("timout = '1s'", "`timout`"),
        ("concurrency = 0", "`concurrency`"),
        ("concurrency = { min = 9, max = 4 }", "`concurrency.min`"),
        ("concurrency = { max = 0 }", "`concurrency.max`"),
        ("concurrency = { maximum = 4 }", "maximum"),
        ("when_open = 'off'", "`when_open`"),
        ("rate = 100", "`rate`"),
        ("rate = '0/s'", "`rate`"),
        ("budget = 10", "`budget`"),
        ("budget = 'none'", "`budget`"),
        ("breaker = 5", "`breaker`"),
        ("breaker = { failures = 5 }", "`breaker.open_for`"),
        ("breaker = { failures = 5, open_for = '1s', window = '1s' }", "`breaker.failure_rate`"),
        ("faults = { fail = '105%' }", "`faults.fail`"),
        ("faults = { slow = '5%' }", "`faults.delay`"),
    ] {
        let error = toml::from_str::<DependencyConfig>(text).unwrap_err();
        assert!(error.message().contains(key), "{text}: {error}");
    }
}

#[test]
fn any_config_survives_a_round_trip() {
    let random = &mut SmallRng::seed_from_u64(1);
    for _ in 0..2000 {
        let breaker = CircuitBreaker::new(random.random_range(0..9), any_duration(random))
            .slow(any_duration(random))
            .failure_rate(random.random(), random.random(), any_duration(random));
        let config = DependencyConfig::new()
            .policy(any_policy(random).0)
            .timeout(any_duration(random))
            .deadline(any_duration(random))
            .queue_timeout(any_duration(random))
            .concurrency(random.random::<u64>() as usize >> random.random_range(0..32))
            .rate(random.random(), any_duration(random))
            .budget(random.random_range(-0.1..1.1))
            .breaker(breaker)
            .faults(random.random(), random.random(), any_duration(random));
        let when_open =
            *[WhenOpen::GiveUp, WhenOpen::Wait, WhenOpen::Retry].choose(random).unwrap();
        let [min, max] =
            [(); 2].map(|()| random.random::<u64>() as usize >> random.random_range(0..64));
        let newer = config.clone().concurrency_between(min, max).when_open(when_open);
        for config in [config, newer.share_retry_after(random.random())] {
            let text = toml::to_string(&config).unwrap();
            assert_eq!(toml::from_str(&text), Ok(config), "{text}");
        }
    }
}

#[test]
fn no_text_panics_the_parser_or_the_dependency_made_from_it() {
    let pieces: Vec<_> =
        "0|1|9|4294967296|1e308|1e-320|nan|inf|.|-|+|/|%| |_| per |rps|s|ms|h|d|µ|\0|off|0x"
            .split('|')
            .collect();
    let keys = ["timeout", "deadline", "concurrency", "rate", "queue_timeout", "budget", "breaker"];
    let (random, mut accepted) = (&mut SmallRng::seed_from_u64(2), 0);
    for _ in 0..60_000 {
        let length = random.random_range(0..6);
        let text: String = (0..length).map(|_| *pieces.choose(random).unwrap()).collect();
        if let Ok(config) = serde_json::from_value(json!({ *keys.choose(random).unwrap(): text })) {
            accepted += usize::from(Dependency::new("", config).status().in_flight == 0);
        }
    }
    assert!(accepted > 500, "{accepted}");
}

#[test]
fn a_status_serializes_for_a_health_page() {
    let status = Dependency::new("shop", tuned()).status();
    let expected = json!({
        "name": "shop", "key": null, "circuit": "closed",
        "concurrency_limit": 20, "in_flight": 0, "waiting": 0, "budget_left": 100,
    });
    assert_eq!(serde_json::to_value(status).unwrap(), expected);
}

#[tokio::test(start_paused = true)]
async fn a_status_shows_a_pause_while_there_is_one() {
    let shop = Dependency::new("shop", DependencyConfig::new().share_retry_after(true));
    let hint = |_: &String| resilience::Verdict::After(millis(1500));
    let call = resilience::retry!(dependency = shop, retries = 0, retry_on = hint, async {
        Err::<(), _>(String::new())
    });
    assert!(call.await.is_err());
    assert_eq!(serde_json::to_value(shop.status()).unwrap()["paused_for"], "1s 500ms");
}

#[test]
fn keys_that_are_not_set_are_not_written() {
    let written = toml::Table::try_from(DependencyConfig::new()).unwrap();
    assert!(!written.contains_key("share_retry_after") && !written.contains_key("when_open"));
}

#[test]
fn forever_is_the_same_in_code_and_in_a_file() {
    assert_eq!(toml::from_str("retries = 'forever'"), Ok(DependencyConfig::new().forever()));
}

#[test]
fn a_window_that_is_not_written_is_written_and_compared_as_its_value() {
    let read = |text: &str| toml::from_str::<DependencyConfig>(text).unwrap();
    let long = read("timeout = '60s'\nbreaker = { failure_rate = '50%', open_for = '5s' }");
    let written = toml::Table::try_from(&long).unwrap();
    assert_eq!(written["breaker"]["window"].as_str(), Some("10s"));
    assert_eq!(read(&written.to_string()), long);
    assert_ne!(long.clone().deadline(millis(30_000)), long);
}

#[test]
fn a_burst_needs_a_rate_in_either_order() {
    let read = toml::from_str::<DependencyConfig>;
    let expected = DependencyConfig::new().burst(1000).rate(5, millis(1000));
    assert_eq!(read("burst = '1000'\nrate = '5/s'").unwrap(), expected);
    for (text, cause) in
        [("burst = 5", "`rate` is missing"), ("rate = '5/s'\nburst = 0", "`burst`")]
    {
        assert!(read(text).unwrap_err().to_string().contains(cause), "{text}");
    }
    let without_rate = DependencyConfig::new().burst(5);
    assert_eq!(read(&toml::to_string(&without_rate).unwrap()).unwrap(), without_rate);
}

#[test]
fn a_rate_of_zero_is_written_as_a_word_that_reads_back() {
    let config = DependencyConfig::new().rate(0, std::time::Duration::from_secs(60)).burst(5);
    let text = toml::to_string(&config).unwrap();
    assert!(text.contains(r#"rate = "closed""#), "{text}");
    assert_eq!(toml::from_str::<DependencyConfig>(&text).unwrap(), config);
}
