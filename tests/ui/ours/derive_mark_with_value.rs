#[derive(resilience::Classify)]
pub enum ShopError {
    #[classify(retry = true)]
    Down,
}

fn main() {
    let _ = resilience::transient::<ShopError>;
}
