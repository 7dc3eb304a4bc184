//! A stream that breaks anywhere, read by a consumer that gives up anywhere.

use futures::{StreamExt, stream};
use rand::{RngExt, SeedableRng, rngs::SmallRng};
use resilience::{ConcurrencyLimit, retry_stream};
use resilience_tests::{Fault, Outcome, millis};
use std::cell::{Cell, RefCell};
use std::rc::Rc;
use tokio::time::{sleep, timeout};

const LENGTH: u32 = 30;

struct Server {
    random: RefCell<SmallRng>,
    /// How many items have been read from any connection.
    sent: Cell<u32>,
}

impl Server {
    fn draw(&self, below: u64) -> u64 {
        self.random.borrow_mut().random_range(0..below)
    }

    /// Fails, hangs, takes a while or goes on at once.
    async fn step(&self) -> Outcome {
        match self.draw(10) {
            0 | 1 => return Err(Fault::Down(0)),
            2 => std::future::pending().await,
            3 | 4 => sleep(millis(self.draw(90))).await,
            _ => {}
        }
        Ok(())
    }

    /// Each connection holds a clone of the server, so that open ones can be counted.
    async fn open(self: Rc<Self>, from: u32) -> Outcome<impl futures::Stream<Item = Outcome<u32>>> {
        self.step().await?;
        Ok(stream::iter(from..LENGTH).then(move |item| {
            let server = Rc::clone(&self);
            async move {
                server.step().await?;
                server.sent.set(server.sent.get() + 1);
                Ok(item)
            }
        }))
    }
}

#[tokio::test(start_paused = true)]
async fn no_item_is_lost_repeated_or_read_ahead_and_nothing_is_left_behind() {
    let mut finished = 0;
    for seed in 0..300 {
        let server =
            Rc::new(Server { random: SmallRng::seed_from_u64(seed).into(), sent: 0.into() });
        let slots = ConcurrencyLimit::new(1);
        let mut items = retry_stream!(
            retries = forever, backoff = fixed(5ms), timeout = 100ms, concurrency = slots,
            state(next: u32 = 0), on_item = |item| next = item + 1,
            async { Rc::clone(&server).open(next).await }
        );
        let mut received = 0;
        for _ in 0..server.draw(120) {
            match timeout(millis(server.draw(60)), items.next()).await {
                Ok(Some(item)) => {
                    assert_eq!(item, Ok(received), "seed {seed}");
                    received += 1;
                }
                Ok(None) => {
                    assert_eq!(received, LENGTH, "seed {seed}");
                    finished += 1;
                    break;
                }
                Err(_) => {}
            }
            assert_eq!(server.sent.get(), received, "seed {seed}");
        }
        drop(items);
        assert_eq!((Rc::strong_count(&server), slots.in_flight()), (1, 0), "seed {seed}");
    }
    assert!((30..270).contains(&finished), "the seeds must reach both endings: {finished}");
}
