#[derive(resilience::Classify)]
pub enum ShopError {
    #[classify(retry)]
    #[classify(retry)]
    Down,
}

fn main() {
    let _ = resilience::transient::<ShopError>;
}
