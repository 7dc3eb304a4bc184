//! loom's primitives behind a `const fn new`, which they lack. Each is made at its first use, so a
//! model uses it once before it spawns.

pub use loom::sync::{Arc, MutexGuard};
use std::cell::{Cell, OnceCell};
pub use std::sync::OnceLock;

pub fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap()
}

pub fn locked<T, R>(mutex: &Mutex<T>, work: impl FnOnce(&mut T) -> R) -> R {
    work(&mut lock(mutex))
}

pub struct Lazy<Value, Primitive> {
    initial: Cell<Option<Value>>,
    primitive: OnceCell<Primitive>,
}

pub type AtomicU64 = Lazy<u64, loom::sync::atomic::AtomicU64>;
pub type Mutex<T> = Lazy<T, loom::sync::Mutex<T>>;

impl<Value, Primitive> Lazy<Value, Primitive> {
    pub const fn new(initial: Value) -> Self {
        Self { initial: Cell::new(Some(initial)), primitive: OnceCell::new() }
    }
}

impl<Value, Primitive: From<Value>> std::ops::Deref for Lazy<Value, Primitive> {
    type Target = Primitive;

    fn deref(&self) -> &Primitive {
        self.primitive.get_or_init(|| self.initial.take().unwrap().into())
    }
}

impl<Value, Primitive: std::fmt::Debug> std::fmt::Debug for Lazy<Value, Primitive> {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        self.primitive.fmt(formatter)
    }
}
