use resilience::resilient;

#[resilient]
async fn fetch(path: String) -> Result<(), ()> {
    path.push('/');
    Ok(())
}

fn main() {
    let _ = fetch(String::new());
}
