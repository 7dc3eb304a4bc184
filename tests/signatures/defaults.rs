//! Options on an `impl` block mean what they would on each marked method.

use async_trait::async_trait;
use resilience::resilient;
use resilience_tests::{Fault, Outcome, Service, millis};
use tracing::{Span, instrument};

/// What a call did: its result, when its requests came, what it logged, and the size of its future.
type Trace = (Outcome, Vec<u64>, Vec<String>, usize);

async fn trace(service: &Service, call: impl Future<Output = Outcome>) -> Trace {
    let size = size_of_val(&call);
    (call.await, service.arrivals(), service.logged(), size)
}

struct Client<T = ()> {
    service: Service,
    retries: u32,
    extra: T,
}

fn client<T>(extra: T) -> Client<T> {
    Client { service: Service::default(), retries: 2, extra }
}

/// Runs a method under a block's defaults and under the written-out options, and gives what both did.
macro_rules! compared {
    (($($default:tt)*) + ($($own:tt)*) == ($($written:tt)*), |$service:ident| $body:expr) => {{
        struct Inherits;
        #[resilient($($default)*)]
        impl Inherits {
            #[resilient($($own)*)]
            async fn call($service: &Service) -> Outcome { $body }
        }
        struct Written;
        impl Written {
            #[resilient($($written)*)]
            async fn call($service: &Service) -> Outcome { $body }
        }
        let service = Service::default();
        let inherited = trace(&service, Inherits::call(&service)).await;
        let service = Service::default();
        assert_eq!(inherited, trace(&service, Written::call(&service)).await);
        inherited
    }};
}

#[tokio::test(start_paused = true)]
async fn a_method_inherits_every_default_and_its_own_options_win() {
    let all = compared!(
        (retries = 2, backoff = fixed(1s), on_retry = |_, event| service.log(event.name)) + ()
            == (retries = 2, backoff = fixed(1s), on_retry = |_, event| service.log(event.name)),
        |service| service.down()
    );
    assert_eq!((all.1, all.2), (vec![0, 1000, 2000], vec!["call".into(), "call".into()]));
    let own = compared!(
        (retries = 2, backoff = none, timeout = 1s) + (retries = 1, timeout = 3s)
            == (retries = 1, backoff = none, timeout = 3s),
        |service| service.hang().await
    );
    assert_eq!((own.0, own.1), (Err(Fault::TimedOut), vec![0, 3000]));
}

#[tokio::test(start_paused = true)]
async fn an_own_option_replaces_a_default_that_cannot_stand_beside_it() {
    let judged = compared!(
        (backoff = none, retry_on = |_| false) + (retry_if = Result::is_err)
            == (backoff = none, retry_if = Result::is_err),
        |service| service.down()
    );
    assert_eq!(judged.1.len(), 4);
    let scheduled = compared!(
        (retries = 1, jitter = decorrelated) + (backoff = |_| millis(7))
            == (retries = 1, backoff = |_| millis(7)),
        |service| service.down()
    );
    assert_eq!(scheduled.1, [0, 7]);
}

#[resilient(retries = self.retries, backoff = fixed(1s), deadline = 1min)]
impl<T: ToString> Client<T>
where
    T: Sync,
{
    const LABEL: &'static str = "label";

    #[resilient]
    async fn generic<U: ToString>(&self, other: U) -> Outcome {
        self.service.log(self.extra.to_string() + &other.to_string() + Self::LABEL);
        self.service.down()
    }

    /// A blocking method cannot have a deadline, so it does not inherit one.
    #[resilience::resilient(blocking, backoff = none)]
    fn blocking(&self) -> Outcome {
        self.service.down()
    }

    async fn unmarked(&self) -> Outcome {
        self.service.hang().await
    }

    #[cfg(test)]
    #[cfg_attr(test, inline, resilient(retries = 1))]
    async fn marked_by_cfg(&self) -> Outcome {
        self.service.down()
    }

    #[cfg(not(test))]
    #[resilient]
    async fn marked_by_cfg(&self) -> NoSuchType {}

    #[cfg_attr(not(test), resilient)]
    async fn unmarked_by_cfg(&self) -> Outcome {
        self.service.down()
    }
}

#[tokio::test(start_paused = true)]
async fn a_generic_block_reaches_only_the_methods_that_are_marked() {
    let generic = client(1);
    assert_eq!(generic.generic('a').await, Err(Fault::Down(3)));
    assert_eq!(generic.service.logged(), ["1alabel"; 3]);
    assert_eq!(client(1).blocking(), Err(Fault::Down(3)));
    assert!(tokio::time::timeout(millis(3_600_000), client(1).unmarked()).await.is_err());

    let configured = client(1);
    assert_eq!(configured.marked_by_cfg().await, Err(Fault::Down(2)));
    assert_eq!(configured.service.waits(), [1000]);
    assert_eq!(client(1).unmarked_by_cfg().await, Err(Fault::Down(1)));
}

/// The requests and the distinct spans of a trait's method, under these attributes.
macro_rules! in_trait {
    ($(#[$on_trait:meta])* trait; $(#[$($on_block:tt)*])* impl; $(#[$($on_method:tt)*])*) => {{
        $(#[$on_trait])*
        trait Store {
            async fn put(&mut self, key: String) -> Outcome;
        }
        $(#[$($on_block)*])*
        impl Store for Client<Vec<tracing::Id>> {
            $(#[$($on_method)*])*
            async fn put(&mut self, key: String) -> Outcome {
                self.extra.extend(Span::current().id());
                self.service.log(key);
                self.service.down()
            }
        }
        let _subscriber = tracing::subscriber::set_default(tracing_subscriber::fmt().with_test_writer().finish());
        let mut client = client(Vec::new());
        assert!(client.put("key".into()).await.is_err());
        client.extra.dedup();
        (client.service.arrivals(), client.extra.len())
    }};
}

#[tokio::test(start_paused = true)]
async fn trait_blocks_with_async_trait_in_either_order() {
    let written = in_trait!(trait; impl; #[resilient(retries = 2, backoff = fixed(1s))]);
    assert_eq!(written.0, [0, 1000, 2000]);
    let inherited = [
        in_trait!(trait; #[resilient(retries = self.retries)] impl; #[resilient(backoff = fixed(1s))]),
        in_trait!(#[async_trait] trait; #[async_trait] #[resilient(retries = self.retries)] impl; #[resilient(backoff = fixed(1s))]),
        in_trait!(#[async_trait] trait; #[resilient(retries = self.retries)] #[async_trait] impl; #[resilient(backoff = fixed(1s))]),
    ];
    assert!(inherited.iter().all(|inherited| *inherited == written), "{inherited:?}");
}

#[tokio::test(start_paused = true)]
async fn instrument_keeps_its_place_above_or_below() {
    let spans = [
        in_trait!(trait; #[resilient(retries = 2)] impl; #[instrument(skip(self))] #[resilient]).1,
        in_trait!(trait; impl; #[instrument(skip(self))] #[resilient(retries = 2)]).1,
        in_trait!(trait; #[resilient(retries = 2)] impl; #[resilient] #[instrument(skip(self))]).1,
        in_trait!(trait; impl; #[resilient(retries = 2)] #[instrument(skip(self))]).1,
    ];
    assert_eq!(spans, [3, 3, 1, 1]);
}

macro_rules! with_defaults {
    ($($method:item)*) => {
        #[resilient(retries = self.retries, backoff = none)]
        impl Client<u8> {
            $($method)*
            generated!();
        }
    };
}

macro_rules! generated {
    () => {
        #[resilient]
        async fn generated(&self) -> Outcome {
            self.service.down()
        }
    };
}

with_defaults! {
    #[resilient]
    async fn passed_in(&self) -> Outcome {
        self.service.down()
    }
}

#[tokio::test(start_paused = true)]
async fn a_method_that_a_macro_passes_in_inherits_and_one_that_it_generates_does_not() {
    assert_eq!(client(0_u8).passed_in().await, Err(Fault::Down(3)));
    assert_eq!(client(0_u8).generated().await, Err(Fault::Down(4)));
}

macro_rules! unchanged {
    ($($method:item)*) => { $($method)* };
}

#[resilient(retries = self.retries, backoff = none)]
impl Client<i8> {
    unchanged! {
        #[resilient]
        async fn inside_a_macro_call(&self) -> Outcome {
            self.service.down()
        }
    }
}

#[tokio::test(start_paused = true)]
async fn a_method_that_is_written_in_a_macro_call_inherits() {
    assert_eq!(client(0_i8).inside_a_macro_call().await, Err(Fault::Down(3)));
}

use resilience::resilient as retried;

#[resilient(retries = self.retries, backoff = none)]
impl Client<u16> {
    #[resilient]
    async fn by_name(&self) -> Outcome {
        self.service.down()
    }

    /// Other attributes may stand on both sides.
    #[instrument(skip_all)]
    #[retried]
    #[inline]
    pub(crate) async fn by_alias(&self) -> Outcome {
        self.service.down()
    }

    #[cfg_attr(all(), retried(retries = 1))]
    async fn with_its_own(&self) -> Outcome {
        self.service.down()
    }

    #[instrument(skip_all)]
    async fn only_traced(&self) -> Outcome {
        self.service.down()
    }
}

#[tokio::test(start_paused = true)]
async fn a_method_inherits_under_any_name_for_the_attribute() {
    let results = [
        client(0_u16).by_name().await,
        client(0_u16).by_alias().await,
        client(0_u16).with_its_own().await,
        client(0_u16).only_traced().await,
    ];
    assert_eq!(results, [3, 3, 2, 1].map(|requests| Err(Fault::Down(requests))));
}
