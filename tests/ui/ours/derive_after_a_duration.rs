#[derive(resilience::Classify)]
pub enum ShopError {
    #[classify(after = 5s)]
    Throttled,
}

fn main() {
    let _ = resilience::transient::<ShopError>;
}
