#[derive(resilience::Classify)]
pub enum ShopError {
    Down(#[classify(retry)] String),
}

fn main() {
    let _ = resilience::transient::<ShopError>;
}
