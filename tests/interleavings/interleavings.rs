//! Checks the guards with loom, over every interleaving of their threads.

mod breaker_and_budget;
mod limits;

use loom::thread::{JoinHandle, spawn};
use on_loom::{Call, Settings};
use std::rc::Rc;

const SETTINGS: &Settings<'static> = &Settings::DEFAULT;

fn call() -> Call<(), ()> {
    Call::start(SETTINGS)
}

fn on_thread<S: 'static, T: 'static>(shared: &Rc<S>, work: fn(&S) -> T) -> JoinHandle<T> {
    let shared = Rc::clone(shared);
    spawn(move || work(&shared))
}
