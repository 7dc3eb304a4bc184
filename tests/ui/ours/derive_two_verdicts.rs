#[derive(resilience::Classify)]
pub enum ShopError {
    #[classify(retry, stop)]
    Down,
}

fn main() {
    let _ = resilience::transient::<ShopError>;
}
