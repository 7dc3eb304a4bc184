use resilience::resilient;

static BUDGET: resilience::RetryBudget = resilience::RetryBudget::new(0.1);

#[resilient(retries = 1, breaker = BUDGET)]
async fn fetch() -> Result<(), String> {
    Ok(())
}

fn main() {
    let _ = fetch();
}
