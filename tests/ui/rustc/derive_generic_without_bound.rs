#[derive(resilience::Classify)]
pub enum ShopError<T> {
    Other(T),
}

fn main() {
    let _ = resilience::transient::<ShopError<u8>>;
}
