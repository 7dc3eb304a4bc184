#[derive(resilience::Classify)]
pub enum ShopError {
    #[classify(retry)]
    Down(#[classify(source)] std::fmt::Error),
}

fn main() {
    let _ = resilience::transient::<ShopError>;
}
