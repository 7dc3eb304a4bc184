//! Uses the page in a real browser, and compares it with the command line. `.ci/browser` runs this.

mod browser;
mod process;
mod storm;

use browser::Browser;
use fantoccini::key::Key;
use process::Server;
use serde_json::{Value, json};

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
    let picture =
        || browser.run("return document.querySelector('#burst figure .rejected').outerHTML");
    assert_eq!(browser.texts("#burst tbody tr"), storm::rows("", STRATEGIES));
    let first_picture = picture();

    press_on(&browser, "#attempts", Key::Left);
    assert_eq!(browser.texts("#burst tbody tr"), storm::rows("--attempts 5", STRATEGIES));
    assert_ne!(picture(), first_picture);
    assert_eq!(
        browser.texts("#burst .code code")[0],
        "use resilience::resilient; #[resilient(retries = 4, backoff = exponential(100ms, 10s), jitter = full)]"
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
            "Clients must be a whole number from 10 to 20000, not “<b id=markup>1</b>”.",
            "Load must be a whole number from 10 to 500 calls/s, not “1000000”.",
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

fn value_of(browser: &Browser, id: &str) -> Value {
    browser.run(&format!("return document.getElementById('{id}').value"))
}

/// A script that moves a dial through these values, as a drag does, and lets go.
fn drag(id: &str, values: &[u32]) -> String {
    format!(
        "const dial = document.getElementById('{id}');
         for (dial.value of {values:?}) dial.dispatchEvent(new Event('input', {{ bubbles: true }}));
         dial.dispatchEvent(new Event('change', {{ bubbles: true }}));"
    )
}

#[test]
#[ignore = "needs Chromium"]
fn the_dials_stay_through_a_link_back_and_a_reload() {
    let (_server, browser) = open(DESKTOP, "load=10");
    let dial_and_address_have_stayed = |section: &str| {
        browser.wait_until(&format!(
            "location.hash === '{section}' && location.search.includes('stall=5250')"
        ));
        wait_for_answers(&browser);
        assert_eq!(value_of(&browser, "stall"), "5250");
        assert_eq!(
            browser.texts("#overload tbody tr"),
            storm::rows("overload --load 10 --stall 5250ms", CLIENTS)
        );
    };
    press_on(&browser, "a[href='#overload']", Key::Enter);
    press_on(&browser, "#stall", Key::Right);
    dial_and_address_have_stayed("#overload");
    browser.back();
    dial_and_address_have_stayed("");
    browser.reload();
    dial_and_address_have_stayed("");
    browser.run("history.forward()");
    dial_and_address_have_stayed("#overload");
}

#[test]
#[ignore = "needs Chromium"]
fn the_address_has_the_last_value_as_soon_as_a_drag_ends() {
    let (_server, browser) = open(DESKTOP, "load=10");
    let address = browser.run(&(drag("clients", &[100, 200, 300]) + "return location.search"));
    assert_eq!(address, "?load=10&clients=300");
    browser.reload();
    wait_for_answers(&browser);
    assert_eq!(value_of(&browser, "clients"), "300");
}

#[test]
#[ignore = "needs Chromium"]
fn the_backoffs_base_and_cap_push_each_other() {
    let (_server, browser) = open(DESKTOP, "load=10&clients=100&base=1000");
    for (dragged, pushed, value) in [("cap", "base", 400), ("base", "cap", 1500)] {
        browser.run(&drag(dragged, &[value]));
        wait_for_answers(&browser);
        assert_eq!(value_of(&browser, pushed), value.to_string());
        let flags = format!("--clients 100 --base {value}ms --cap {value}ms");
        assert_eq!(browser.texts("#burst tbody tr"), storm::rows(&flags, STRATEGIES));
    }
}

#[test]
#[ignore = "needs Chromium"]
fn a_number_can_be_typed() {
    let (_server, browser) = open(DESKTOP, "load=10");
    browser.tab_to("#clients-typed");
    "333".chars().for_each(|digit| browser.press(digit));
    browser.press(Key::Enter);
    wait_for_answers(&browser);
    assert_eq!(browser.texts("#burst tbody tr"), storm::rows("--clients 333", STRATEGIES));
}

#[test]
#[ignore = "needs Chromium"]
fn a_refusal_is_in_view_and_only_code_that_matches_the_dials_can_be_copied() {
    let (_server, browser) = open(PHONE, "stall=-5");
    let is_in_view = "const { top, bottom } = document.querySelector('#overload .refusal').getBoundingClientRect();
                      return top >= 0 && bottom <= innerHeight";
    assert_eq!(browser.run(is_in_view), true);
    let can_copy = |id| format!("return !document.querySelector('#{id} .snippet button').disabled");
    assert_eq!(["burst", "overload"].map(|id| browser.run(&can_copy(id))), [true, false]);
}

#[test]
#[ignore = "needs Chromium"]
fn the_code_for_a_dependency_compiles_in_a_new_crate() {
    let (_server, browser) = open(DESKTOP, "load=10");
    let code =
        browser.run("return document.querySelectorAll('#overload .code code')[1].textContent");
    storm::check_as_new_crate(code.as_str().unwrap());
}

#[test]
#[ignore = "needs Chromium"]
fn a_dial_that_was_pushed_follows_back_within_one_drag() {
    let (_server, browser) = open(DESKTOP, "load=10&clients=100&base=580");
    browser.run(&drag("cap", &[500, 100, 400, 9000]));
    assert_eq!(["base", "cap"].map(|id| value_of(&browser, id)), ["580", "9000"]);
}

#[test]
#[ignore = "needs Chromium"]
fn a_typed_number_counts_without_enter_and_copy_waits_for_its_code() {
    let (_server, browser) = open(DESKTOP, "load=10");
    browser.run("navigator.clipboard.writeText = async (text) => { window.copied = text }");
    browser.run(include_str!("hold_answer.js"));
    browser.tab_to("#attempts-typed");
    browser.press('9');
    browser.wait_until("window.held");
    browser.run("document.querySelector('#burst .snippet button').click()");
    browser.run("held.release()");
    browser.wait_until("window.copied");
    let copied = browser.run("return copied");
    assert!(
        copied
            .as_str()
            .unwrap()
            .starts_with("use resilience::resilient;\n\n#[resilient(retries = 8,"),
        "{copied}"
    );
}

#[test]
#[ignore = "needs Chromium"]
fn a_sentence_names_only_causes_that_the_run_shows() {
    let (server, browser) = open(DESKTOP, "load=10");
    for (query, section, words) in [
        ("load=150", "overload", "plain retries is down even before the stall"),
        ("load=105&stall=0&timeout=10000", "overload", "has refused none"),
        ("load=10&outage=3000", "burst", "before the outage ends"),
    ] {
        browser.open(&format!("{}?{query}", server.url()));
        wait_for_answers(&browser);
        let sentence = &browser.texts(&format!("#{section} .sentence"))[0];
        assert!(sentence.contains(words), "{sentence}");
    }
    browser.open(&format!("{}?load=110&timeout=10000", server.url()));
    wait_for_answers(&browser);
    let (sentence, rows) =
        (&browser.texts("#overload .sentence")[0], browser.texts("#overload tbody tr"));
    assert!(
        sentence.contains("only in part") && rows[0].ends_with("in part"),
        "{sentence} {rows:?}"
    );
}

#[test]
#[ignore = "needs Chromium"]
fn no_hatching_covers_those_who_were_served() {
    let (_server, browser) = open(DESKTOP, "load=10&capacity=10&attempts=20");
    let on_top = browser.run(
        "const served = document.querySelector('#burst figure .served');
         served.scrollIntoView({ block: 'center' });
         const { left, right, bottom } = served.getBoundingClientRect();
         const stacks = Array.from({ length: right - left }, (_, x) => document.elementsFromPoint(left + x, bottom - 3));
         const bars = stacks.filter((stack) => stack.includes(served)).map((stack) => stack.find((bar) => bar.matches('.served, .rejected')));
         return [...new Set(bars.map((bar) => bar.getAttribute('class')))]",
    );
    assert_eq!(on_top, json!(["served"]));
}

#[test]
#[ignore = "needs Chromium"]
fn all_bad_values_are_named_by_their_labels_and_a_separator_is_not_one() {
    let (_server, browser) = open(DESKTOP, "load=10&clients=1,500&base=1,5&outage=long");
    assert_eq!(
        browser.texts("#burst .refusal"),
        ["Backoff base must be a whole number from 10 to 2000 ms, not “1,5”. \
          Outage must be a whole number from 0 to 10000 ms, not “long”."]
    );
    assert_eq!(browser.run("return document.querySelectorAll('[aria-invalid=true]').length"), 2);
    assert_eq!(value_of(&browser, "clients"), "1500");
}
