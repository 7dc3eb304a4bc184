use resilience::resilient;

#[resilient]
struct Client;

fn main() {
    let _ = Client;
}
