//! One caller for each older edition. It has no prelude, and knows the crate by another name.

#![cfg(test)]
#![no_implicit_prelude]
#![deny(warnings)]

use ::renamed::{resilient, retry};
use ::std::cell::Cell;
use ::std::result::Result;
use ::std::string::String;

#[derive(::std::clone::Clone)]
struct Client {
    name: String,
    calls: u32,
}

impl Client {
    #[resilient(
        crate = ::renamed,
        retries = self.calls + 2,
        backoff = exponential(1s, 1min),
        retry_on = |error| !error.is_empty(),
        before_retry = async |_| self.calls += 10,
        fallback = |error, _| Result::Err(error + "!"),
        attempt = n,
        idempotency_key = _key,
        timeout = 1s,
        deadline = 1h,
        breaker(failures = 9, open_for = 1s),
        budget = 10%,
    )]
    async fn call(&mut self, other: Client, gen: Client, cell: Cell<u32>) -> Result<(), String> {
        ::tokio::task::yield_now().await;
        self.calls += n + cell.get() + ::std::convert::identity(gen).calls;
        Result::Err(other.name)
    }

    #[resilient(crate = ::renamed, blocking, backoff = none)]
    fn into_name(self) -> Result<String, ()> {
        Result::Ok(self.name)
    }
}

fn sendable<T: ::std::marker::Send>(value: T) -> T {
    value
}

#[::std::prelude::v1::test]
fn the_attribute_and_the_block_work() {
    let mut builder = ::tokio::runtime::Builder::new_current_thread();
    let runtime = builder.enable_time().start_paused(true).build().unwrap();
    let mut client = Client { name: ::std::convert::From::from("name"), calls: 0 };
    let [other, whole] = [(); 2].map(|()| ::std::clone::Clone::clone(&client));

    let result = runtime.block_on(sendable(client.call(other, whole, Cell::new(0))));
    ::std::assert_eq!((&*result.unwrap_err(), client.calls), ("name!", 26));
    ::std::assert_eq!(client.into_name().unwrap(), "name");

    let third = retry!(crate = ::renamed, attempt = n, retry_if = |n| *n < 3, async { n });
    ::std::assert_eq!(runtime.block_on(third), 3);
}
