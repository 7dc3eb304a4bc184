use resilience::resilient;

#[resilient(attempt = n, state(sum = 0), idempotency_key = key, jiter)]
async fn fetch() -> Result<(), String> {
    sum += n;
    Err(format!("{key} {sum}"))
}

fn main() {
    let _ = fetch();
}
