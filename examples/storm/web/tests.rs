use super::*;
use crate::flags::{Command, Flags};
use clap::Parser;
use rand::{RngExt, SeedableRng, rngs::SmallRng};
use std::net::TcpStream;
use std::time::Duration;
use tokio::sync::mpsc;

fn address(query: &str) -> Address {
    Address::parse(Some(query))
}

fn flags_of(answer: &Value) -> Flags {
    let (_, flags) = answer["command"].as_str().unwrap().split_once(" -- ").unwrap();
    Flags::parse_from(["storm"].into_iter().chain(flags.split(' ')))
}

#[test]
fn the_dials_start_at_the_defaults_of_the_flags() {
    assert_eq!(burst::settings(&address("")).unwrap(), Flags::parse_from(["storm"]).burst);
    let overload = Command::Overload(overload::settings(&address("")).unwrap());
    assert_eq!(Some(overload), Flags::parse_from(["storm", "overload"]).command);
}

#[test]
fn the_html_holds_a_range_input_for_each_dial() {
    let html = page();
    for Dial { name, min, max, .. } in dials::BURST.into_iter().chain(dials::OVERLOAD) {
        let input = format!(r#"type="range" id="{name}" name="{name}" min="{min}" max="{max}""#);
        assert!(html.contains(&input), "{input}");
    }
}

#[test]
fn a_bad_value_is_refused_with_its_dial_and_range() {
    for dial in dials::BURST.into_iter().chain(dials::OVERLOAD) {
        let too_large = (dial.max + 1).to_string();
        for bad in ["", "many", "-1", "1.5", "1e3", "%ff", "99999999999999999999", &too_large] {
            let address = address(&format!("{}={bad}", dial.name));
            let refusal = burst::settings(&address).err().or(overload::settings(&address).err());
            let Refusal { dials: blamed, message } = refusal.expect(bad);
            let rule =
                format!("{} must be a whole number from {} to {}", dial.label, dial.min, dial.max);
            assert!(blamed == [dial.name] && message.starts_with(&rule), "{message}");
        }
    }
}

#[tokio::test]
async fn other_refusals_say_what_would_do() {
    let message = async |query: &str| burst::answer(&address(query), 1).await.unwrap_err().message;
    assert_eq!(
        message("base=500&cap=200").await,
        "Backoff base must be from 10 ms to the cap of 200 ms, not “500”."
    );
    let unknown = message(&format!("beside={}", "é".repeat(5000))).await;
    assert!(unknown.starts_with("Beside must be one of no-backoff, fixed,"), "{unknown}");
    assert!(unknown.len() < 300 && unknown.ends_with("é…”."), "{unknown}");
}

#[tokio::test]
async fn a_burst_has_the_figures_of_the_command_that_it_shows() {
    let query = "clients=95&capacity=70&attempts=4&base=250&cap=1500&outage=100&beside=fixed";
    let answer = burst::answer(&address(query), 7).await.unwrap();
    let flags = flags_of(&answer);
    assert_eq!((flags.burst, flags.seed), (burst::settings(&address(query)).unwrap(), 7));

    let run = async move { crate::burst::run(&flags.burst, 7, Strategy::FullJitter).await };
    let run = simulate::simulate(run).await;
    assert_eq!(answer["runs"][0]["figures"], json!(crate::terminal::burst_figures(&run)));
    let sentence = answer["sentence"].as_str().unwrap();
    let start = format!("With full jitter, {} of 95 clients were served", run.served);
    assert!(sentence.starts_with(&start) && sentence.contains("with a fixed wait"), "{sentence}");
}

#[tokio::test]
async fn an_overload_shows_the_command_for_its_settings() {
    let address = address("load=15&errors=5&stall=1500&timeout=700");
    let answer = overload::answer(&address, 7).await.unwrap();
    let (flags, settings) = (flags_of(&answer), overload::settings(&address).unwrap());
    assert_eq!((flags.command, flags.seed), (Some(Command::Overload(settings)), 7));
    let sentence = answer["sentence"].as_str().unwrap();
    assert!(sentence.starts_with("With a stall of 1.5 s at 15 calls/s"), "{sentence}");
}

#[tokio::test]
async fn a_port_in_use_is_named() {
    let taken = listen(0).await.unwrap();
    let address = taken.local_addr().unwrap();
    assert!(address.ip().is_loopback());
    let message = listen(address.port()).await.unwrap_err();
    assert!(message.starts_with(&format!("port {} is in use", address.port())), "{message}");
}

#[tokio::test]
async fn a_run_stops_when_its_reader_hangs_up() {
    let (events, mut happened) = mpsc::unbounded_channel();
    let endless = async move || {
        simulate::simulate(async move {
            let _on_drop = SendOnDrop(events.clone(), "stopped");
            events.send("started").unwrap();
            while !events.is_closed() {
                tokio::time::sleep(Duration::from_secs(1)).await;
            }
        })
        .await;
    };
    let listener = listen(0).await.unwrap();
    let mut reader = TcpStream::connect(listener.local_addr().unwrap()).unwrap();
    tokio::spawn(axum::serve(listener, Router::new().route("/", get(endless))).into_future());

    reader.write_all(b"GET / HTTP/1.1\r\nHost: localhost\r\n\r\n").unwrap();
    assert_eq!(happened.recv().await, Some("started"));
    drop(reader);
    // The limit only turns a hang into a failure.
    let next = tokio::time::timeout(Duration::from_secs(60), happened.recv()).await;
    assert_eq!(next, Ok(Some("stopped")));
}

struct SendOnDrop(mpsc::UnboundedSender<&'static str>, &'static str);

impl Drop for SendOnDrop {
    fn drop(&mut self) {
        // The receiver is gone if the test has already failed.
        self.0.send(self.1).ok();
    }
}

#[tokio::test]
async fn the_picture_of_a_burst_shows_as_many_served_as_its_sentence() {
    for query in ["capacity=10&attempts=1", "capacity=30&clients=50", "outage=300&clients=200"] {
        let run = &burst::answer(&address(query), 1).await.unwrap()["runs"][0];
        let served = run["load"].as_array().unwrap().iter().map(|slot| slot[2].as_u64().unwrap());
        let served = served.sum::<u64>() / crate::burst::SLOTS_PER_SECOND;
        assert_eq!(run["figures"][1], served.to_string(), "{query}");
    }
}

#[tokio::test]
async fn a_sentence_gives_a_reason_only_where_it_holds() {
    let says = |answer: Value, words| answer["sentence"].as_str().unwrap().contains(words);
    for (query, has_helped) in
        [("clients=300", true), ("clients=10", false), ("clients=300&beside=equal-jitter", false)]
    {
        let answer = burst::answer(&address(query), 1).await.unwrap();
        assert_eq!(says(answer, "Jitter spreads"), has_helped, "{query}");
    }
    for (query, is_too_much) in [("load=120&stall=0", true), ("load=10", false)] {
        let answer = overload::answer(&address(query), 1).await.unwrap();
        assert_eq!(says(answer, "more than the capacity"), is_too_much, "{query}");
    }
}

/// Each dial at a random value, within a part of its range that simulates quickly.
fn random_query(dials: &[Dial], random: &mut SmallRng) -> String {
    let setting = |dial: &Dial| {
        let most = match dial.name {
            "load" => 160,
            "clients" | "capacity" => 800,
            "base" => 100,
            "errors" | "outage" | "stall" if random.random_bool(0.4) => 0,
            _ => dial.max,
        };
        format!("{}={}&", dial.name, random.random_range(dial.min..=most))
    };
    dials.iter().map(setting).collect()
}

fn figures(run: &Value) -> Vec<&str> {
    run["figures"].as_array().unwrap().iter().map(|figure| figure.as_str().unwrap()).collect()
}

#[tokio::test]
async fn at_random_dials_a_bursts_sentence_agrees_with_its_table() {
    let mut random = SmallRng::seed_from_u64(1);
    for _ in 0..40 {
        let [chosen, other] =
            [(); 2].map(|()| Strategy::ALL[random.random_range(0..Strategy::ALL.len())]);
        let [first, second] = [chosen, other].map(address::key_of);
        let query =
            format!("{}strategy={first}&beside={second}", random_query(&dials::BURST, &mut random));
        let answer = burst::answer(&address(&query), 1).await.unwrap();
        let sentence = answer["sentence"].as_str().unwrap();
        let (first, second) = sentence.split_once("; ").unwrap();
        let mut runs = [(first, chosen, 0), (second, other, 1)].map(|(clause, strategy, index)| {
            let [sent, served, gave_up, _, drained] = figures(&answer["runs"][index])[..] else {
                panic!()
            };
            let parts = [
                format!(", {served} "),
                format!("{gave_up} gave up, after {sent} "),
                format!(" in {drained}"),
            ];
            assert!(parts.iter().all(|part| clause.contains(part)), "{query}: {sentence}");
            (served.parse::<u32>().unwrap(), sent.parse::<u32>().unwrap(), strategy.has_jitter())
        });
        runs.sort_unstable();
        let [(_, worse_sent, worse_has_jitter), (_, better_sent, better_has_jitter)] = runs;
        for (reason, holds) in [
            ("spares the service", worse_sent < better_sent),
            ("Jitter spreads", better_has_jitter && !worse_has_jitter),
            ("shortens the waits", worse_has_jitter && !query.contains("outage=0&")),
        ] {
            assert!(holds || !sentence.contains(reason), "{query}: {sentence}");
        }
    }
}

#[tokio::test]
async fn at_random_dials_an_overloads_sentence_agrees_with_its_table() {
    let mut random = SmallRng::seed_from_u64(1);
    for _ in 0..12 {
        let query = random_query(&dials::OVERLOAD, &mut random);
        let answer = overload::answer(&address(&query), 1).await.unwrap();
        let sentence = answer["sentence"].as_str().unwrap();
        for (clause, run) in sentence.split("; ").zip(answer["runs"].as_array().unwrap()) {
            let [_, _, failed, _, goodput, back_in] = figures(run)[..] else { panic!() };
            let state = match back_in {
                "-" => String::new(),
                "never" => "stays down".to_owned(),
                "in part" => "comes back only in part".to_owned(),
                "not yet" => "still working off".to_owned(),
                time => format!("is back within {time}"),
            };
            assert!(
                clause.contains(&state) && clause.contains(&format!("goodput of {goodput} call")),
                "{query}: {sentence}"
            );
            let refused = clause
                .split("refused ")
                .nth(1)
                .and_then(|rest| rest.split(' ').next()?.parse::<u32>().ok());
            assert!(refused <= failed.parse().ok(), "{query}: {sentence}");
        }
    }
}
