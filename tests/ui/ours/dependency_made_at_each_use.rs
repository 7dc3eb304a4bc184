use resilience::resilient;

#[resilient(dependency = resilience::Dependency::new("shop", Default::default()))]
async fn fetch() -> Result<(), String> {
    Ok(())
}

fn main() {
    let _ = fetch();
}
