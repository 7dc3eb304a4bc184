#[derive(resilience::Classify)]
pub enum ShopError {
    #[classify(unsent)]
    Down,
}

fn main() {
    let _ = resilience::transient::<ShopError>;
}
