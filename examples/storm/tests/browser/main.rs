//! Uses the page in a real browser, and compares it with the command line. `.ci/browser` runs this.

mod browser;
mod process;
mod storm;

use browser::Browser;
use fantoccini::key::Key;
use process::Server;
use serde_json::json;

const DESKTOP: u32 = 1280;
const PHONE: u32 = 320;
const STRATEGIES: [&str; 2] = ["full jitter", "exponential"];
const CLIENTS: [&str; 2] = ["plain retries", "Dependency"];

fn open(width: u32, query: &str) -> (Server, Browser) {
    let (server, browser) = (storm::serve(), Browser::with_width(width));
    browser.open(&format!("{}?{query}", server.url()));
    wait_for_answers(&browser);
    (server, browser)
}

fn wait_for_answers(browser: &Browser) {
    browser.wait_until("document.querySelectorAll('[aria-busy=false]').length === 2");
}

fn press_on(browser: &Browser, selector: &str, key: Key) {
    browser.tab_to(selector);
    browser.press(key);
    wait_for_answers(browser);
}

#[test]
#[ignore = "needs Chromium"]
fn a_burst_follows_the_keyboard_and_agrees_with_the_command_line() {
    let (_server, browser) = open(DESKTOP, "");
    let picture = || browser.run("return document.querySelector('#burst figure .over').outerHTML");
    assert_eq!(browser.texts("#burst tbody tr"), storm::rows("", STRATEGIES));
    let first_picture = picture();

    press_on(&browser, "#attempts", Key::Left);
    assert_eq!(browser.texts("#burst tbody tr"), storm::rows("--attempts 5", STRATEGIES));
    assert_ne!(picture(), first_picture);
    assert_eq!(
        browser.texts("#burst .code code")[0],
        "#[resilient(retries = 4, backoff = exponential(100ms, 10s), jitter = full)]"
    );

    press_on(&browser, "#burst [type=reset]", Key::Enter);
    assert_eq!(picture(), first_picture);

    press_on(&browser, "#strategy", Key::Down);
    assert_eq!(browser.texts("#burst tbody tr"), storm::rows("", ["equal jitter", "exponential"]));
}

#[test]
#[ignore = "needs Chromium"]
fn an_overload_agrees_with_the_command_that_it_shows() {
    let (_server, browser) = open(DESKTOP, "");
    assert_eq!(browser.texts("#overload tbody tr"), storm::rows("overload", CLIENTS));
    let sentence = &browser.texts("#overload .sentence")[0];
    assert!(sentence.contains("retries stays down") && sentence.contains("is back"), "{sentence}");

    press_on(&browser, "#stall", Key::Right);
    let flags = "overload --load 75 --errors 0 --stall 5250ms --timeout 1s --seed 1";
    let command = format!("cargo run --example storm -- {flags}");
    assert_eq!(browser.texts("#overload .command code"), [command]);
    assert_eq!(browser.texts("#overload tbody tr"), storm::rows(flags, CLIENTS));
}

#[test]
#[ignore = "needs Chromium"]
fn the_address_holds_the_settings() {
    let (_server, browser) = open(DESKTOP, "clients=333&load=10");
    press_on(&browser, "#capacity", Key::Right);
    browser.wait_until("location.search.includes('capacity=610')");

    browser.open(&browser.address());
    wait_for_answers(&browser);
    let expected = storm::rows("--clients 333 --capacity 610", STRATEGIES);
    assert_eq!(browser.texts("#burst tbody tr"), expected);
    assert_eq!(browser.run("return document.getElementById('capacity').value"), "610");
}

#[test]
#[ignore = "needs Chromium"]
fn a_slow_run_shows_that_it_is_working_and_gives_way_to_a_newer_one() {
    let (_server, browser) = open(DESKTOP, "load=10");
    browser.run(include_str!("hold_answer.js"));
    browser.tab_to("#clients");
    browser.press(Key::Right);
    browser.wait_until("window.held");
    browser.wait_until(
        "getComputedStyle(document.querySelector('#burst .working')).visibility === 'visible'",
    );

    browser.press(Key::Right);
    browser.wait_until("held.signal.aborted");
    browser.run("held.release()");
    wait_for_answers(&browser);
    assert_eq!(browser.texts("#burst tbody tr"), storm::rows("--clients 1520", STRATEGIES));
    assert_eq!(browser.run("return sentences"), json!(browser.texts("#burst .sentence")));
    assert_eq!(browser.texts("#burst .working"), [""]);
}

#[test]
#[ignore = "needs Chromium"]
fn a_bad_address_is_refused_as_text_until_its_dial_moves() {
    let (_server, browser) = open(DESKTOP, "clients=<b id=markup>1</b>&load=1000000");
    assert_eq!(
        browser.texts("section .refusal"),
        [
            "clients must be a whole number from 10 to 20000, not “<b id=markup>1</b>”.",
            "load must be a whole number from 10 to 500 calls/s, not “1000000”.",
        ]
    );
    assert_eq!(browser.run("return document.getElementById('markup') === null"), true);

    press_on(&browser, "#clients[aria-invalid=true]", Key::Home);
    assert_eq!(browser.texts("#burst .refusal"), [""]);
    assert_eq!(browser.texts("#burst tbody tr"), storm::rows("--clients 10", STRATEGIES));
}

#[test]
#[ignore = "needs Chromium"]
fn nothing_is_wider_than_a_phone() {
    let (_server, browser) = open(PHONE, "strategy=full-jitter-breaker&beside=decorrelated-jitter");
    let too_wide = browser.run(&format!(
        "return [...document.querySelectorAll('body *')]
             .filter((element) => element.getBoundingClientRect().right > {PHONE})
             .map((element) => element.outerHTML)"
    ));
    assert_eq!(too_wide, json!([]));
}

#[test]
#[ignore = "needs Chromium"]
fn the_page_says_when_the_server_has_gone() {
    let (server, browser) = open(DESKTOP, "load=10");
    drop(server);
    press_on(&browser, "#clients", Key::Right);
    let refusal = &browser.texts("#burst .refusal")[0];
    assert!(refusal.starts_with("The simulator did not answer"), "{refusal}");
}
