use resilience::resilient;

#[resilient]
async fn fetch() {
    println!("fetching");
}

fn main() {
    let _ = fetch();
}
