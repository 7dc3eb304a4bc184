//! The generated code and the user's do not see each other's names.

use resilience::resilient;
use resilience_tests::{Fault, Outcome, Service};

#[tokio::test(start_paused = true)]
async fn the_users_names_may_be_ours() {
    struct Client(u32);
    impl Client {
        #[resilient(retries = __call, on_retry = |_, _| *__delay += __result)]
        async fn call(
            &mut self,
            __call: u32,
            __result: u32,
            __delay: &mut u32,
            this: u32,
            __spare0: String,
        ) -> Outcome {
            let moved = self;
            moved.0 += this;
            Err(Fault::Down(__spare0.into_bytes().len() as u32))
        }
    }
    let (mut client, mut sum) = (Client(0), 0);
    assert_eq!(client.call(2, 10, &mut sum, 1, "abc".into()).await, Err(Fault::Down(3)));
    assert_eq!((client.0, sum), (3, 20));
}

#[tokio::test(start_paused = true)]
async fn macro_rules_may_supply_any_part() {
    macro_rules! method {
        ($(#[$attribute:meta])* fn $name:ident($receiver:ident, $pattern:pat, $argument:ident: $type:ty) -> $result:ty $body:block retries $count:expr, waits $wait:literal, $backoff:ident, $predicate:path, $hook:expr) => {
            $(#[$attribute])*
            #[resilient(
                retries = $count * 2,
                backoff = $backoff($wait),
                retry_on = $predicate,
                on_retry = $hook,
            )]
            async fn $name(&mut $receiver, $pattern: (String,), $argument: $type) -> $result $body
        };
    }
    struct Client(Service);
    impl Client {
        method! {
            #[inline]
            fn call(self, (text,), out: &mut Vec<String>) -> Outcome {
                let (client, out) = (self, out);
                out.push(text);
                client.0.down()
            }
            retries 2 - 1, waits 5s, fixed, Fault::may_pass, |_, event| self.0.log(event.attempt)
        }
    }
    let (mut client, mut out) = (Client(Service::default()), Vec::new());
    assert!(client.call(("t".into(),), &mut out).await.is_err());
    assert_eq!((client.0.waits(), out.concat()), (vec![5000, 5000], "ttt".into()));
    assert_eq!(client.0.logged(), ["1", "2"]);
}

#[tokio::test(start_paused = true)]
async fn a_macro_and_its_caller_may_each_have_an_argument_of_one_name() {
    macro_rules! function {
        ($theirs:ident, $body:expr) => {
            #[resilient(retries = 1)]
            async fn call(text: String, $theirs: String) -> Result<(), String> {
                Err(text + &$body)
            }
        };
    }
    function!(text, text + "!");
    assert_eq!(call("a".into(), "b".into()).await.unwrap_err(), "ab!");
}

#[tokio::test(start_paused = true)]
#[deny(unused_parens)]
async fn fragments_keep_their_precedence_in_the_body() {
    macro_rules! function {
        ($sum:expr, $negative:expr, $closure:expr, $small:pat, $low:literal) => {
            #[resilient]
            async fn call() -> Outcome<Vec<i32>> {
                let whole = $sum;
                let matched = matches!(whole, _all @ $small) && matches!(whole, $low..=3);
                Ok(vec![$sum * 2, $negative.pow(2), $closure(1), matched.into()])
            }
        };
    }
    function!(1 + 2, -3_i32, |n| n + 1, 1 | 3, -1);
    assert_eq!(call().await, Ok(vec![6, 9, 2, 1]));
}

mod facade {
    pub use resilience as retrying;
}

#[tokio::test(start_paused = true)]
async fn the_crate_may_be_re_exported() {
    #[facade::retrying::resilient(crate = self::facade::retrying, retries = 1)]
    async fn call(service: &Service) -> Outcome {
        service.down()
    }
    assert_eq!(call(&Service::default()).await, Err(Fault::Down(2)));
}

#[tokio::test(start_paused = true)]
async fn a_macros_local_does_not_hide_its_callers_parameter() {
    macro_rules! function {
        ($restarted:ident, $consumed:ident, $body:block) => {
            #[resilient(retries = 2, fresh($restarted))]
            async fn call(mut $restarted: Vec<u8>, $consumed: String) -> Result<(), String> {
                let (list, mut text) = (Box::new(0), String::new());
                text += &list.to_string();
                drop((list, text));
                $body
            }
        };
    }
    function!(list, text, {
        list.push(1);
        Err(text + &list.len().to_string())
    });
    assert_eq!(call(Vec::new(), "t".into()).await.unwrap_err(), "t1");
}

#[tokio::test(start_paused = true)]
async fn a_macro_and_its_caller_may_choose_differently_for_one_spelling() {
    macro_rules! function {
        ($theirs:ident) => {
            #[resilient(retries = 2, fresh(count))]
            async fn call(mut count: u8, $theirs: String) -> Result<(), (u8, String)> {
                count += 1;
                Err((count, $theirs))
            }
        };
    }
    function!(count);
    assert_eq!(call(0, "c".into()).await, Err((1, "c".into())));
}
