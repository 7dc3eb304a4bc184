use super::*;
use crate::flags::{Command, Flags};
use clap::Parser;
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
            let Refusal { dial: blamed, message } = refusal.expect(bad);
            let rule =
                format!("{} must be a whole number from {} to {}", dial.name, dial.min, dial.max);
            assert!(blamed == dial.name && message.starts_with(&rule), "{message}");
        }
    }
}

#[tokio::test]
async fn other_refusals_say_what_would_do() {
    let message = async |query: &str| burst::answer(&address(query), 1).await.unwrap_err().message;
    assert_eq!(
        message("base=500&cap=200").await,
        "base must be from 10 ms to the cap of 200 ms, not “500”."
    );
    let unknown = message(&format!("beside={}", "é".repeat(5000))).await;
    assert!(unknown.starts_with("beside must be one of no-backoff, fixed,"), "{unknown}");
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
    assert!(sentence.starts_with("After a stall of 1.5 s at 15 calls/s"), "{sentence}");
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
