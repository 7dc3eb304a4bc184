use resilience::resilient;

#[resilient(into_error = |error| error.to_string())]
async fn fetch() -> Result<(), String> {
    Ok(())
}

fn main() {
    let _ = fetch();
}
