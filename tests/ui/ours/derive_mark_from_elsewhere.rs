#[derive(resilience::Classify)]
pub enum ShopError {
    #[classify(transient)]
    Down,
}

fn main() {
    let _ = resilience::transient::<ShopError>;
}
