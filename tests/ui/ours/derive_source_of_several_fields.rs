#[derive(resilience::Classify)]
pub enum ShopError {
    #[classify(source)]
    Down(u16, std::fmt::Error),
}

fn main() {
    let _ = resilience::transient::<ShopError>;
}
