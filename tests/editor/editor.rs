//! What rust-analyzer makes of annotated code. `$0` marks the cursor.

mod analyzer;

use analyzer::{ask, without_cursor};
use serde_json::{Value, json};

const PRELUDE: &str = "use resilience::{resilient, retry, retry_stream};
type Outcome = Result<u8, String>;
struct Order { total: u8 }
async fn send(_: String) -> Outcome { Ok(0) }
fn is_retryable(_: &String) -> bool { true }
";

fn request(method: &str, code: &str, params: Value) -> Value {
    ask(&format!("textDocument/{method}"), &format!("{PRELUDE}{code}"), params)
}

fn completions(code: &str) -> Vec<Value> {
    request("completion", code, json!({}))["items"].as_array().cloned().unwrap_or_default()
}

fn offers(code: &str, name: &str) -> bool {
    completions(code).iter().any(|item| item["filterText"] == name)
}

fn hover(code: &str) -> String {
    request("hover", code, json!({}))["contents"]["value"].as_str().unwrap_or_default().to_owned()
}

/// Where a position is in `code`, or `None` if it is in the prelude.
fn offset(code: &str, position: &Value) -> Option<usize> {
    let [line, column] = ["line", "character"].map(|key| position[key].as_u64().unwrap() as usize);
    let lines_before = code.split_inclusive('\n').take(line.checked_sub(PRELUDE.lines().count())?);
    Some(lines_before.map(str::len).sum::<usize>() + column)
}

fn renamed(code: &str) -> String {
    let answer = request("rename", code, json!({ "newName": "NEW" }));
    let edits = answer["documentChanges"][0]["edits"].as_array().expect(code).iter();
    let mut text = without_cursor(code);
    let mut ranges: Vec<_> = edits
        .map(|edit| ["start", "end"].map(|end| offset(&text, &edit["range"][end]).unwrap()))
        .collect();
    ranges.sort_unstable();
    for [start, end] in ranges.into_iter().rev() {
        text.replace_range(start..end, "NEW");
    }
    text
}

/// The rest of each line that go-to-definition leads to, or the file if that is another.
fn definitions(code: &str) -> Vec<String> {
    let text = format!("{PRELUDE}{}", without_cursor(code));
    let describe = |place: &Value| {
        let (file, start) = (place["uri"].as_str().unwrap(), &place["range"]["start"]);
        let [line, column] = ["line", "character"].map(|key| start[key].as_u64().unwrap() as usize);
        match file.ends_with("/edited/lib.rs") {
            true => text.lines().nth(line).unwrap()[column..].to_owned(),
            false => file.to_owned(),
        }
    };
    request("definition", code, json!({})).as_array().unwrap().iter().map(describe).collect()
}

/// The cases for which `holds` is false.
fn failing<'a>(cases: &[&'a str], holds: impl Fn(&str) -> bool) -> Vec<&'a str> {
    cases.iter().copied().filter(|case| !holds(case)).collect()
}

const NONE: [&str; 0] = [];

fn function(options: &str) -> String {
    format!("#[resilient({options})] async fn post(body: String) -> Outcome {{ send(body).await }}")
}

#[test]
fn option_names_complete_wherever_one_can_stand() {
    let cases = [
        "$0",
        "dea$0",
        "retries = 5, $0",
        "retries = 5, dea$0",
        "dea$0, retries = 5",
        "retries = 5, $0, jitter",
        "retries = 5, dea$0 = 1s",
        "timeout = 1s, $0",
        "retires = 5, dea$0",
        "on_retry = |error, event| drop((error, event)), $0",
        "retries = 5, concurrency = 2, dea$0",
        "crate = ::resilience, $0",
    ];
    assert_eq!(failing(&cases, |options| offers(&function(options), "deadline")), NONE);
}

#[test]
fn option_names_complete_in_methods_blocks_and_streams() {
    let cases = [
        "impl Order { #[resilient($0)] async fn pay(&mut self) -> Outcome { Ok(self.total) } }",
        "#[resilient(blocking, $0)] fn pay() -> Outcome { Ok(1) }",
        "#[async_trait::async_trait] trait Pay { #[resilient(jitter, $0)] async fn pay(&self) -> Outcome { Ok(1) } }",
        "async fn pay() -> Outcome { retry!(max$0, async { Ok(1) }).await }",
        "async fn pay() -> Outcome { retry!(jitter, $0 async { Ok(1) }).await }",
        "async fn pay() -> Outcome { retry!(jitter, max$0 async { Ok(1) }).await }",
        "fn follow() { retry_stream!(jitter, max$0, async { Ok(1) }); }",
    ];
    assert_eq!(failing(&cases, |code| offers(code, "max_elapsed")), NONE);
}

#[test]
fn completion_offers_only_options_and_explains_them() {
    let items = completions(&function("retries = 5, $0"));
    let item = |name| items.iter().find(|item| item["label"] == name);
    assert_eq!(["send", "Order", "Policy", "self::"].map(item), [None; 4]);
    assert!(item("timeout").unwrap()["documentation"].to_string().contains("Drops an attempt"));
}

#[test]
fn hover_explains_every_option_of_the_reference() {
    let reference = include_str!("../../resilience/docs/attribute.md");
    let rows: Vec<_> = reference.lines().filter_map(|line| line.strip_prefix("| `")).collect();
    assert!(rows.len() > 40);
    let is_explained = |row: &str| {
        let (example, meaning) = row.split_once("` | ").unwrap();
        let written = example.replace("\\|", "|").replace("...", "()");
        let shown = hover(&function(&format!("{}$0{}", &written[..1], &written[1..])));
        let first_word = meaning.split(' ').next().unwrap();
        example.starts_with("crate") || shown.contains(&format!("\n{first_word} "))
    };
    assert_eq!(failing(&rows, is_explained), NONE);
}

#[test]
fn hover_shows_the_option_and_nothing_else() {
    let options = "retries = 5, backoff = fixed(1s), jitter, timeout = 1s, deadline = 2s, rate = 5/s, \
                   budget = 10%, breaker(failures = 5, open_for = 1s), concurrency = 2, retry_on = is_retryable";
    let names = [
        "retries",
        "backoff",
        "jitter",
        "timeout",
        "deadline",
        "rate",
        "budget",
        "breaker",
        "concurrency",
        "retry_on",
    ];
    let is_alone = |name: &str| {
        let shown = hover(&function(&options.replace(name, &format!("$0{name}"))));
        shown.contains(&format!("pub const {name}: ()"))
            && shown.matches("resilience::").count() == 1
    };
    assert_eq!(failing(&names, is_alone), NONE);
}

#[test]
fn a_value_and_a_half_typed_body_still_complete() {
    assert!(offers(&function("retry_on = is_re$0"), "is_retryable"));
    let bodies = [
        "order.$0",
        "order.to$0",
        "let sum = order.$0",
        "send(String::new()).await?; order.$0\nOk(1)",
        "if order.$0",
        "Ok(order.$0)",
    ];
    for options in
        ["", "retries = 5, timeout = 1s", "retries = 5, breaker(failures = 5, open_for = 1s)"]
    {
        for parameter in ["&Order", "&mut Order", "Order"] {
            let code = |body: &str| {
                format!(
                    "#[resilient({options})] async fn pay(order: {parameter}) -> Outcome {{ {body} }}"
                )
            };
            assert_eq!(failing(&bodies, |body| offers(&code(body), "total")), NONE, "{}", code(""));
        }
    }
}

#[test]
fn renaming_a_parameter_reaches_the_options_and_the_body() {
    let functions = [
        "#[resilient(keep(old))] async fn f(mut old: u8) -> Outcome { old += 1; Ok(old) }",
        "#[resilient(fresh(old))] async fn f(mut old: String) -> Outcome { old.push('/'); send(old).await }",
        "#[resilient(fresh(old), on_retry = |_, _| drop(old.len()))] async fn f(mut old: String) -> Outcome { send(old).await }",
        "#[resilient(keep(old))] async fn f(mut old: &mut String) -> Outcome { send(std::mem::take(old)).await }",
        "#[resilient(retries = 1, hedge = 1s, fresh(old))] async fn f(mut old: String) -> Outcome { send(old).await }",
        "#[resilient(blocking, keep(old))] fn f(mut old: u8) -> Outcome { old += 1; Ok(old) }",
        "#[resilient(retries = 0, fresh(old))] async fn f(mut old: String) -> Outcome { send(old).await }",
        "#[resilient(retries = old.len())] async fn f(old: String) -> Outcome { send(old).await }",
        "async fn f(old: String) -> Outcome { retry!(fresh(old), async { send(old).await }).await }",
        "async fn f(mut old: u8) -> Outcome { retry!(keep(old), async { old += 1; Ok(old) }).await }",
    ];
    let mut wrong = Vec::new();
    for function in functions {
        for (at, _) in function.match_indices("old") {
            let code = format!("{}$0{}", &function[..at], &function[at..]);
            wrong.extend(Some((renamed(&code), code)).filter(|(text, _)| text.contains("old")));
        }
    }
    assert!(wrong.is_empty(), "{wrong:#?}");
}

#[test]
fn go_to_definition_leads_only_to_the_users_own() {
    let cases = [
        ("", "$0send(body).await", "send(_: String)"),
        ("", "send($0body).await", "body: String"),
        ("", "$0send(body).await?; Ok(1)", "send(_: String)"),
        ("", "Ok($0order.total)", "order: &mut Order"),
        ("", "Ok(order.$0total)", "total: u8"),
        ("", "let sum = 1; Ok($0sum)", "sum = 1"),
        ("retries = 1, timeout = 1s", "send($0body).await", "body: String"),
        ("retries = 1, hedge = 1s", "send($0body).await", "body: String"),
        (
            "retries = 1, breaker(failures = 1, open_for = 1s)",
            "$0send(body).await",
            "send(_: String)",
        ),
        ("attempt = n", "Ok($0n as u8)", "n)]"),
        ("state(sum = 0)", "Ok($0sum)", "sum = 0"),
        ("retry_on = $0is_retryable", "Ok(1)", "is_retryable(_"),
        ("retries = $0order.total", "Ok(1)", "order: &mut Order"),
    ];
    let wrong = cases.into_iter().filter_map(|(options, body, wanted)| {
        let code = format!(
            "#[resilient({options})]\nasync fn f(body: String, order: &mut Order) -> Outcome {{ {body} }}"
        );
        let found = definitions(&code);
        (!matches!(&found[..], [only] if only.starts_with(wanted))).then_some((code, found))
    });
    let wrong: Vec<_> = wrong.collect();
    assert!(wrong.is_empty(), "{wrong:#?}");
}

fn client(defaults: &str, own: &str, body: &str) -> String {
    format!(
        "#[resilient({defaults})]\nimpl Order {{\n#[resilient({own})] async fn pay(&self, note: String) -> Outcome {{ {body} }}\n\
         #[resilient] async fn check(&self) -> Outcome {{ Ok(1) }} }}"
    )
}

#[test]
fn a_block_with_defaults_completes_and_explains() {
    let names = [
        client("jitter, dea$0", "", "Ok(1)"),
        client("$0", "", "Ok(1)"),
        client("jitter", "dea$0", "Ok(1)"),
    ];
    assert_eq!(
        failing(&names.each_ref().map(String::as_str), |code| offers(code, "deadline")),
        NONE
    );
    assert!(offers(&client("retry_on = is_re$0", "", "Ok(1)"), "is_retryable"));
    assert!(offers(&client("jitter", "", "self.$0"), "total"));
    for code in [
        client("retries = 1, $0timeout = 1s", "", "Ok(1)"),
        client("retries = 1", "$0timeout = 1s", "Ok(1)"),
    ] {
        assert!(hover(&code).contains("Drops an attempt"), "{code}");
    }
}

#[test]
fn a_block_with_defaults_renames_and_leads_to_definitions() {
    let code = client("retries = self.total", "fresh(note)", "send($0note).await");
    assert_eq!(renamed(&code), without_cursor(&code).replace("note", "NEW"));
    let cases = [
        (client("retries = self.$0total", "", "Ok(1)"), "total: u8"),
        (client("retry_on = $0is_retryable", "", "Ok(1)"), "is_retryable(_"),
        (client("jitter", "", "$0send(note).await"), "send(_: String)"),
        (client("jitter", "", "send($0note).await"), "note: String"),
    ];
    for (code, wanted) in cases {
        let found = definitions(&code);
        assert!(matches!(&found[..], [only] if only.starts_with(wanted)), "{code}: {found:?}");
    }
}
