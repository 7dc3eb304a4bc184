#[derive(resilience::Classify)]
pub enum ShopError {
    #[classify(after = seconds)]
    Throttled { seconds: u64 },
}

fn main() {
    let _ = resilience::transient::<ShopError>;
}
