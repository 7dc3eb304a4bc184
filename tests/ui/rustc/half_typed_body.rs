use resilience::resilient;

#[resilient(attempt = n)]
async fn fetch(path: String) -> Result<(), String> {
    let size = path.;
    Err(format!("{n} {size}"))
}

fn main() {
    let _ = fetch(String::new());
}
