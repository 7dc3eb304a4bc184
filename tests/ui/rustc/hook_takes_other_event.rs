use resilience::resilient;

fn log(_: &String, _: &resilience::event::GiveUp) {}

#[resilient(on_retry = log)]
async fn fetch() -> Result<(), String> {
    Ok(())
}

fn main() {
    let _ = fetch();
}
