//! Checks the guards with loom, over every interleaving of their threads.
//!
//! It compiles their own source files, with loom's primitives in place of `crate::platform`.

mod breaker_and_budget;
#[path = "../../resilience/src/context"]
#[expect(dead_code)]
mod context {
    pub mod holders;
    #[path = "../platform/with_std/probes.rs"]
    pub mod probes;
}
#[path = "../../resilience/src/guard/mod.rs"]
#[expect(dead_code, unused_imports)]
mod guard;
mod limits;
mod observe;
mod platform;
#[path = "../../resilience/src/policy"]
#[expect(dead_code)]
mod policy {
    pub mod reason;
}

use loom::thread::{JoinHandle, spawn};
use std::rc::Rc;

fn on_thread<S: 'static, T: 'static>(shared: &Rc<S>, work: fn(&S) -> T) -> JoinHandle<T> {
    let shared = Rc::clone(shared);
    spawn(move || work(&shared))
}
